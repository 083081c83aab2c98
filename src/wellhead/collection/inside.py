"""Looking inside the web DB and the segments, as `readdb` and `readseg` do."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from wellhead import urls
from wellhead.collection import access, status
from wellhead.crawl import naming, tally
from wellhead.errors import InputError
from wellhead.records import Page, iso
from wellhead.store.outcomes import Kind, Outcome, Place
from wellhead.store.rows import State, UrlRow
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_QUICK_ROWS = 500
"""A quick look for in-links reads this many pages' links."""
_QUEUE_ROWS = 20_000
"""A queue is searched this far for one reason."""


class Link(Struct):
    url: str
    anchor: str


class UrlRecord(Struct, kw_only=True):
    url: str
    kind: str
    state: str
    reason: str
    detail: str
    depth: int
    priority: float
    fetched: str | None
    next_due: str | None
    title: str | None = None
    digest: str | None = None
    score: float | None = None
    segment: str | None = None
    serial: int | None = None


class Judged(Struct):
    url: str
    title: str
    relevance: float


class Term(Struct):
    term: str
    discovered: bool
    suggested_by: str | None
    sites: list[str]
    """Those that have an entry for it."""


class SegmentRecord(Struct):
    serial: int
    url: str
    fetched: str
    result: str
    status: int
    reason: str


class WebDbView:
    """Each call sees the web DB's latest commit, also while a crawl runs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def statistics(self) -> dict[str, int]:
        with access.looking(self._folder) as db:
            return tally.counts(db) | {
                "hosts": db.value("SELECT count(*) FROM hosts"),
                "pages": db.value("SELECT count(*) FROM pages WHERE segment IS NOT NULL"),
                "links": db.value("SELECT ifnull(sum(length(targets)), 0) / 8 FROM links"),
                "copies": db.value("SELECT count(*) FROM copies WHERE key != original"),
                "segments": len(list(Segments(self._folder))),
            }

    def url(self, url: str) -> UrlRecord:
        with access.looking(self._folder) as db:
            return _record(db, known_row(db, url))

    def with_digest(self, digest: str) -> list[UrlRecord]:
        if not re.fullmatch("[0-9a-fA-F]{16}", digest):
            raise InputError(f"{digest!r} is no digest: one has 16 hexadecimal digits")
        number = int.from_bytes(bytes.fromhex(digest), signed=True)
        condition = "key IN (SELECT key FROM pages WHERE digest = ? AND segment IS NOT NULL)"
        return self._records(condition, number)

    def in_links(self, url: str) -> list[Link]:
        with access.looking(self._folder) as db:
            return in_links(db, known_row(db, url))

    def out_links(self, url: str) -> list[Link]:
        with access.looking(self._folder) as db:
            key = known_row(db, url).key
            stored = db.sql.execute("SELECT targets, anchors FROM links WHERE key = ?", (key,))
            anchors = _anchors(*(stored.fetchone() or (b"", b"")))
            names = {row.key: row.url for row in db.urls_among(anchors)}
            return [Link(names[key], anchor) for key, anchor in anchors.items() if key in names]

    def top(self, n: int) -> list[UrlRecord]:
        best = (
            "key IN (SELECT key FROM scores JOIN pages USING (key) WHERE shown"
            " ORDER BY pagerank DESC LIMIT ?)"
        )
        return sorted(self._records(best, n), key=lambda record: (-(record.score or 0), record.url))

    def dump(self, state: str | None = None) -> Iterator[UrlRecord]:
        with access.looking(self._folder) as db:
            for row in db.sql.execute(
                f"SELECT * FROM urls WHERE {_in_state(state) if state else 1}"
            ):
                yield _record(db, UrlRow(*row))

    def queue(
        self,
        state: str,
        *,
        host: str | None = None,
        reason: str | None = None,
        n: int = 50,
        offset: int = 0,
    ) -> list[UrlRecord]:
        """The URLs in one of the five states, by host and then best first."""
        where = f"{_in_state(state)} AND " + ("host = ?1" if host else "?1 IS NULL")
        if reason is not None and not host and State[state.upper()] > State.PROCESSING:
            # "state > 1" lets SQLite use its partial index of reasons.
            rows_of_state = f"SELECT * FROM urls WHERE state > 1 AND {where} AND reason = ?2"
        else:
            best_first = f"ORDER BY host, priority DESC LIMIT {_QUEUE_ROWS}"
            rows_of_state = f"SELECT * FROM urls WHERE {where} {best_first}"
        query = f"SELECT * FROM ({rows_of_state}) WHERE ifnull(reason = ?2, 1) LIMIT ?3 OFFSET ?4"
        with access.looking(self._folder) as db:
            rows = db.sql.execute(query, (host or None, reason, n, offset)).fetchall()
            return [_record(db, UrlRow(*row)) for row in rows]

    def hosts(self, n: int = 50, offset: int = 0) -> list[status.HostCounts]:
        """The largest first."""
        with access.looking(self._folder) as db:
            return status.hosts(db, n, offset)

    def near(self, topic: str, threshold: float, n: int = 10) -> tuple[list[Judged], list[Judged]]:
        """The stored pages just above a threshold and just below it, the most relevant first."""
        query = (
            "SELECT url, title, score FROM relevance CROSS JOIN pages USING (key)"
            " CROSS JOIN urls USING (key) WHERE topic = ? AND score {} ? ORDER BY score {} LIMIT ?"
        )
        with access.looking(self._folder) as db:
            above, below = (
                [Judged(*row) for row in db.sql.execute(query.format(*side), (topic, threshold, n))]
                for side in ((">=", "ASC"), ("<", "DESC"))
            )
        return above[::-1], below

    def terms(self) -> Iterator[Term]:
        """The user's terms, then the discovered ones."""
        with access.looking(self._folder) as db:
            sites_with = naming.site_finder(db)
            for term, round_, source in db.sql.execute("SELECT * FROM terms ORDER BY round, rowid"):
                yield Term(term, round_ > 0, source, sites_with(term))

    def _records(self, condition: str, *parameters: object) -> list[UrlRecord]:
        with access.looking(self._folder) as db:
            return [_record(db, row) for row in db.rows(condition, *parameters)]


class SegmentView:
    """A record is named by its serial number or by its URL."""

    def __init__(self, folder: Path, name: str) -> None:
        access.require(folder)
        self._segments = Segments(folder)
        self._segment = self._segments.named(name)

    def fetchlists(self) -> list[list[str]]:
        return self._segment.fetchlists()

    def records(self) -> Iterator[SegmentRecord]:
        for outcome, place in self._segment.records():
            result = outcome.result.name.lower().replace("_", " ")
            yield SegmentRecord(
                place.serial, outcome.url, iso(outcome.at), result, outcome.status, outcome.reason
            )

    def raw(self, record: int | str) -> bytes:
        """The response's body."""
        from wellhead.formats import warc

        return warc.read_record(self._segments.raw(self._find(record, "raw_length"))).body

    def parsed(self, record: int | str) -> Page:
        return self._segments.page(self._find(record, "parsed_length"))

    def _find(self, record: int | str, part: str) -> Place:
        names = {record, urls.normalise(record)} if isinstance(record, str) else {record}

        def is_named(outcome: Outcome, place: Place) -> bool:
            return bool(getattr(place, part)) and not names.isdisjoint((outcome.url, place.serial))

        places = [place for outcome, place in self._segment.records() if is_named(outcome, place)]
        if not places:
            raise InputError(f"segment {self._segment.name} holds no such content for {record}")
        return places[-1]


def page_id(db: WebDb, typed: str) -> str:
    """An imported record's id as it stands, else the URL that was meant."""
    is_text = typed == typed.encode(errors="replace").decode()
    return typed if is_text and db.url(urls.key(typed)) else urls.from_user(typed)


def known_row(db: WebDb, typed: str) -> UrlRow:
    with suppress(InputError):
        if row := db.url(urls.key(page_id(db, typed))):
            return row
    raise InputError(f"{typed} is not in the web DB")


def in_links(db: WebDb, row: UrlRow, most: int | None = None, *, quick: bool = False) -> list[Link]:
    """Links are stored by their source, so this is a scan; `quick` starts at the first finder."""
    first = db.value("SELECT number FROM links WHERE key = ?", row.parent) or 0
    numbers = (first, first + _QUICK_ROWS) if quick else (0, 2**62)
    candidates = db.sql.execute(
        "SELECT url, targets, anchors FROM links CROSS JOIN urls USING (key)"
        " WHERE number BETWEEN ? AND ? AND instr(targets, ?)",
        (*numbers, array("q", [row.key]).tobytes()),
    )
    found = ((url, _anchors(*packed).get(row.key)) for url, *packed in candidates)
    return list(islice((Link(url, anchor) for url, anchor in found if anchor is not None), most))


def _in_state(name: str) -> str:
    if name.upper() not in State.__members__:
        raise InputError(f"there is no state {name!r}")
    return f"state = {State[name.upper()]:d} AND kind != {Kind.SITEMAP:d}"


def _anchors(targets: bytes, packed: bytes) -> dict[int, str]:
    from wellhead.links.anchors import unpack_anchors

    return dict(zip(array("q", targets), unpack_anchors(packed), strict=True))


def _record(db: WebDb, row: UrlRow) -> UrlRecord:
    record = UrlRecord(
        url=row.url,
        kind=Kind(row.kind).name.lower(),
        state=State(row.state).name.lower(),
        reason=row.reason,
        detail=row.detail,
        depth=row.depth,
        priority=row.priority,
        fetched=iso(row.fetched_at) if row.fetched_at else None,
        next_due=iso(row.due) if row.due else None,
    )
    if row.fetched_at and (page := db.stored_page(row.key)):
        record.title, record.digest = page.title, page.digest.to_bytes(8, signed=True).hex()
        record.segment, record.serial = page.segment, page.serial
        record.score = db.value("SELECT pagerank FROM scores WHERE key = ?", row.key)
    return record
