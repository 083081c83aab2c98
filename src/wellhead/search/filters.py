"""`site:`, `topic:`, `category:`, `lang:`, dates, and the fields that the user named."""

import re
from datetime import UTC, datetime, timedelta

from tantivy import FieldType, Query

from wellhead.index import schema, terms
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries, wording

_TAGS = {
    "site": "site",
    "topic": "topic",
    "category": "category",
    "lang": "lang",
    "language": "lang",
}
_DATES = ("date", "after", "before")
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")


def is_field(snapshot: Snapshot, name: str) -> bool:
    built_in = name == "title" or name in _TAGS or name in _DATES
    return built_in or snapshot.tantivy.doc_freq(schema.TAGS, terms.field_tag(name)) > 0


def build(name: str, value: str) -> Query | None:
    """None for a date that is none."""
    if name in _DATES:
        return _date_filter(name, value)
    if name in _TAGS:
        return queries.having(schema.TAGS, terms.tag(_TAGS[name], value))
    wanted = [term for word in wording.pieces(value) for term in queries.terms_of(word)] or [""]
    return queries.all_of([queries.having(schema.TAGS, terms.field_tag(name, t)) for t in wanted])


def _date_filter(name: str, value: str) -> Query | None:
    first, dots, last = value.partition("..")
    try:
        if name == "after":
            start, end = _period(value)[0], None
        elif name == "before":
            start, end = None, _period(value)[0]
        elif dots:
            start, end = _period(first)[0] if first else None, _period(last)[1] if last else None
        else:
            start, end = _period(value)
    except ValueError, OverflowError:
        return None
    return Query.range_query(
        schema.SCHEMA,
        schema.RECENCY,
        FieldType.Integer,
        schema.recency(int(start.timestamp()) if start else schema.UNDATED + 1),
        schema.recency(int(end.timestamp()) if end else -schema.UNDATED) - 1,
    )


def _period(text: str) -> tuple[datetime, datetime]:
    """The start of a year, month or day, and the start of the next."""
    match = _DATE.fullmatch(text)
    if match is None:
        raise ValueError(text)
    year, month, day = (int(part or 1) for part in match.groups())
    start = datetime(year, month, day, tzinfo=UTC)
    if match[3]:
        return start, start + timedelta(days=1)
    if match[2]:
        return start, (start + timedelta(days=31)).replace(day=1)
    return start, start.replace(year=year + 1)
