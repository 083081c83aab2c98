"""All the work that indexing a page takes, done in a worker."""

from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import urlsplit

import msgspec

from wellhead import urls
from wellhead.index import terms
from wellhead.index.pagefile import Record, make_record
from wellhead.index.schema import UNDATED
from wellhead.records import Page
from wellhead.text.folding import shadow

_MAX_FIELD_LENGTH = 1000


class Prepared(msgspec.Struct, array_like=True, gc=False):
    record: Record
    title: str
    abstract: str
    modified_seconds: int
    body_terms: str
    character_terms: str
    title_terms: str
    tag_terms: str


_encode = msgspec.msgpack.Encoder().encode
decode_prepared = msgspec.msgpack.Decoder(Prepared).decode


def prepare(page: Page) -> bytes:
    """What `Writer.add` takes."""
    return _encode(analyse_page(page))


def analyse_page(page: Page) -> Prepared:
    text = page.text.encode()
    folded = shadow(text)
    of_title = _analyse(page.title)
    searched = [of_title, terms.analyse(folded)]
    if not _is_excerpt(page.abstract, page.text):
        searched.append(_analyse(page.abstract))
    return Prepared(
        record=make_record(page, text, folded),
        title=page.title,
        abstract=page.abstract,
        modified_seconds=_seconds(page.modified),
        body_terms=" ".join([words for words, _ in searched]),
        character_terms=terms.join_characters(*[characters for _, characters in searched]),
        title_terms=" ".join(of_title),
        tag_terms=" ".join(_tags(page)),
    )


def _is_excerpt(abstract: str, text: str) -> bool:
    abstract = abstract.removesuffix("…")
    return abstract in text or abstract in text[: 2 * len(abstract)].replace("\n", " ")


def field_terms(text: str) -> str:
    return " ".join(_analyse(text))


def _analyse(text: str) -> tuple[str, str]:
    return terms.analyse(shadow(text.encode())) if text else ("", "")


def _seconds(date: str | None) -> int:
    if date is None:
        return UNDATED
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        return UNDATED
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _tags(page: Page) -> list[str]:
    origin = "/".join(page.url.split("/", 3)[:3]) if page.url else ""
    tags = terms.title_names(page.title)
    tags.append(_filter_tags(origin, page.site, page.language, page.category, *page.topics))
    for name, value in page.fields.items():
        words = field_terms(value[:_MAX_FIELD_LENGTH]).split()
        prefix = terms.field_tag(name)
        tags += [prefix, *(prefix + word for word in words)]
    return tags


@lru_cache(4096)
def _filter_tags(origin: str, site: str, language: str, category: str | None, *topics: str) -> str:
    filters = [("site", name) for name in (site, *_host_names(origin))]
    filters += [("lang", language), ("lang", language.partition("-")[0])]
    filters += [("category", category or ""), *(("topic", topic) for topic in topics)]
    return " ".join({terms.tag(name, value) for name, value in filters if value})


def _host_names(origin: str) -> list[str]:
    """The host with and without its port, and the domains above it."""
    normal = urls.normalise(origin)
    if normal is None:
        return []
    labels = (urlsplit(normal).hostname or "").split(".")
    above = 1 if labels[-1].isdigit() else len(labels)
    return [urls.host(normal), *(".".join(labels[at:]) for at in range(above))]
