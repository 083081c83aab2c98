"""Pages as JSON Lines."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from wellhead import urls
from wellhead.records import Page
from wellhead.userfiles import jsonlines
from wellhead.userfiles.jsonlines import as_text
from wellhead.userfiles.reading import fault, shown

_WEB_SCHEME = re.compile("https?://", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})(?![0-9])")
_OTHER_DATES = (
    *("%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
    "%a, %d %b %Y %H:%M:%S GMT",
)

Scalar = str | int | float | None


class _Record(msgspec.Struct, gc=False):
    """Other programs use the optional names too, so a value of another shape is ignored."""

    text: Scalar
    title: Scalar = None
    id: Scalar = None
    other_id: Scalar = msgspec.field(default=None, name="_id")
    url: str | None = None
    abstract: Any = None
    modified: Any = None
    first_crawled: Any = None
    size: Any = None
    language: Any = None
    site: Any = None
    topics: Any = None
    category: Any = None
    relevance: Any = None
    fields: Any = None


def write_jsonl(pages: Iterable[Page], file: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode
    for page in pages:
        file.write(encode(page) + b"\n")


def read_jsonl(file: io.BufferedReader, path: Path) -> Iterator[Page]:
    for line, record in jsonlines.records(file, path, _Record):
        text, title = record.text, record.title
        text = text if type(text) is str else as_text(text)
        title = title.strip() if type(title) is str else as_text(title)
        page = Page(id=_own_id(record), title=title, text=text)
        if record.url:
            _add_url(page, record.url.strip())
        if not page.id:
            raise fault(path, line, "the record has no `url`, `id` or `_id`")
        _add_optional(page, record)
        try:
            page.modified = _iso_date(record.modified)
            page.first_crawled = _iso_date(record.first_crawled)
        except ValueError as error:
            raise fault(path, line, str(error)) from None
        yield page


def _own_id(record: _Record) -> str:
    value = record.other_id if record.id is None or record.id == "" else record.id
    return value if type(value) is str else as_text(value)


def _add_url(page: Page, url: str) -> None:
    """Only a web address may become a link; `javascript:` and the rest can only be an id."""
    normal = urls.normalise(url) if _WEB_SCHEME.match(url) else None
    if normal is None:
        page.id = page.id or url
        return
    page.url = url if url.isprintable() else normal
    page.site = urls.host(normal)
    if not page.id:
        # As a crawl would name it; but records for the sections of one page stay apart.
        fragment = url.partition("#")[2]
        page.id = f"{normal}#{fragment}" if fragment else normal


def _add_optional(page: Page, record: _Record) -> None:
    is_size = type(record.size) is int and 0 <= record.size < 2**53
    page.size = record.size if is_size else len(page.text.encode())
    if type(record.abstract) is str:
        page.abstract = record.abstract
    if type(record.language) is str:
        page.language = record.language
    if type(record.site) is str and record.site:
        page.site = record.site
    if type(record.category) is str:
        page.category = record.category or None
    if type(record.relevance) in (int, float) and 0 <= record.relevance <= 1:
        page.relevance = float(record.relevance)
    if type(record.topics) is list:
        page.topics = [topic for topic in record.topics if type(topic) is str]
    if type(record.fields) is dict:
        page.fields = {
            name: value if type(value) is str else msgspec.json.encode(value).decode()
            for name, value in record.fields.items()
            if value is not None
        }


def _iso_date(value: object) -> str | None:
    """Forms with two meanings, such as 01/02/2024, are refused with a ValueError."""
    text = value.strip() if type(value) is str else ""
    if not text:
        return None
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        if _YEAR_FIRST.match(text) and text[10:11] in ("", "T"):
            return text
        return moment.isoformat() if len(text) > 10 else moment.date().isoformat()
    if found := _YEAR_FIRST.match(text):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    for form in _OTHER_DATES:
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()
    raise ValueError(f"write the date {shown(text)} as year-month-day, such as 2024-01-31")
