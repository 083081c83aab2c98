"""Trying site rules on saved or stored pages, and learning one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct

from wellhead import extract, urls
from wellhead.collection import access, editing, inside
from wellhead.crawl.reading import page_of
from wellhead.errors import InputError
from wellhead.formats import warc
from wellhead.records import Page
from wellhead.settings import Settings, edits
from wellhead.settings.file import SettingsFile
from wellhead.settings.site import SiteSettings
from wellhead.store.segments import Segments
from wellhead.userfiles.reading import DOCUMENT_TYPES, opened

_COMPARED_PAGES = 40


class Template(Struct):
    name: str
    match: str
    fields: dict[str, list[str]]
    remove: list[str]

    def write_to(self, document: Any) -> None:
        table = edits.named_table(document, "site", self.name)
        table.setdefault("match", self.match)
        if isinstance(table.get("remove"), str):
            table["remove"] = [table["remove"]]
        edits.extend(table, "remove", self.remove)
        table.setdefault("fields", tomlkit.table()).update(self.fields)

    def toml(self) -> str:
        document = tomlkit.document()
        self.write_to(document)
        return tomlkit.dumps(document)


def extract_saved(folder: Path, paths: Sequence[Path], url: str | None) -> Iterator[Page]:
    """`extract_files` by a collection's settings, in which a bad rule is named by its line."""
    return extract_files(SettingsFile(folder).read(_compiled), paths, url)


def extract_files(settings: Settings, paths: Sequence[Path], url: str | None) -> Iterator[Page]:
    """With no `url`, a rule is chosen by the page's canonical URL, or for being the only one."""
    rules = _compiled(settings)
    address = urls.from_user(url) if url else None
    most_bytes = int(settings.limits.body_megabytes * 2**20)
    for path in paths:
        with opened(path) as file:
            body = file.read(most_bytes + 1)
        if len(body) > most_bytes:
            raise InputError(f"{path} is larger than limits.body_megabytes")
        content_type = DOCUMENT_TYPES.get(path.suffix.lower(), "")
        own = address or path.absolute().as_uri()
        try:
            yield _read(body, content_type, own, _rule(rules, body, content_type, own))
        except extract.Unreadable as error:
            raise InputError(f"{path}: {error}") from error


def extract_stored(folder: Path, url: str, site: SiteSettings) -> Page:
    with access.looking(folder) as db:
        row = inside.known_row(db, url)
        page = db.stored_page(row.key)
    if not (page and page.raw_length):
        raise InputError(f"there is no stored copy of {url}")
    capture = warc.read_record(Segments(folder).raw(page.place()))
    return _read(capture.body, capture.content_type, row.url, extract.Rule(site))


def read_document(path: Path) -> str:
    (page,) = extract_files(Settings(), [path], None)
    return f"{page.title}\n{page.text}"


def learn(folder: Path, typed_host: str, *, save: bool) -> Template:
    from wellhead.extract.template import learn_template

    host = urls.host(urls.from_user(typed_host))
    segments = Segments(folder)
    with access.looking(folder) as db:
        # Keys are hashes, so the first few by key are a fair sample.
        pages = db.pages(
            "segment IS NOT NULL AND raw_length AND key IN"
            " (SELECT key FROM urls WHERE state IN (0, 1, 2, 3, 4) AND host = ?) LIMIT ?",
            host,
            _COMPARED_PAGES,
        )
        captures = [warc.read_record(segments.raw(page.place())) for page in pages]
    if not captures:
        raise InputError(f"{folder} has no stored page of {host}: crawl some first")
    learned = learn_template([(c.url, c.content_type, c.body) for c in captures])
    if not learned.fields:
        raise InputError(f"the pages of {host} share no markup that a rule could name")
    sites = SettingsFile(folder).read().sites
    known = next((s for s in sites if any(urls.glob(s.match)(c.url) for c in captures)), None)
    if known:
        template = Template(known.name, known.match, *learned)
    else:
        template = Template(host, f"{urls.origin(captures[0].url)}/*", *learned)
    if save:
        editing.edit(folder, template.write_to)
    return template


def _compiled(settings: Settings) -> list[extract.Rule]:
    return [extract.Rule(site) for site in settings.sites]


def _rule(
    rules: list[extract.Rule], body: bytes, content_type: str, url: str
) -> extract.Rule | None:
    if rules and url.startswith("file:"):
        if len(rules) == 1:
            return rules[0]
        url = extract.extract_page(body, content_type, url).canonical or url
    return next((rule for rule in rules if rule.matches(url)), None)


def _read(body: bytes, content_type: str, url: str, rule: extract.Rule | None) -> Page:
    return page_of(extract.extract_page(body, content_type, url, rule=rule), url, len(body), rule)
