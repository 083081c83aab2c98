"""The web DB's two main rows."""

from enum import IntEnum

import msgspec
from msgspec import Struct

from wellhead.store.outcomes import Judgement, Place


class State(IntEnum):
    WAITING = 0
    PROCESSING = 1
    DONE = 2
    DISCARDED = 3
    ERROR = 4


class UrlRow(Struct, gc=False):
    key: int
    url: str
    """For an imported record, its id."""
    host: str
    kind: int
    priority: float = 0.0
    state: int = 0
    reason: str = ""
    """A fixed phrase, which `status` counts."""
    detail: str = ""
    seed: int = 0
    parent: int | None = None
    anchor: str = ""
    site: str | None = None
    """The site rule that asked for this entry, list or suggestion."""
    depth: int = 0
    drift: int = 0
    """Off-topic pages passed through since the last page on a topic."""
    hops: int = 0
    """Redirects followed to get here."""
    repeats: int = 0
    parent_skeleton: int = 0
    due: float | None = None
    interval_seconds: float | None = None
    tries: int = 0
    """Failures in a row."""
    fetched_at: float | None = None
    etag: str | None = None
    last_modified: str | None = None
    target: str | None = None
    history: bytes = b""


class PageRow(Struct, gc=False):
    key: int
    first_crawled: float
    changed_at: float = 0.0
    shown: int = 0
    """Whether the page belongs in the index."""
    revision: int = 0
    """The web DB's revision when what the index should hold of this page last changed."""
    first_revision: int = 0
    title: str = ""
    digest: int = 0
    stamp: int = 0
    refusal: str = ""
    canonical: str | None = None
    rule: str | None = None
    unmatched: str = ""
    judgement: bytes = b""
    segment: str | None = None
    serial: int = 0
    raw_offset: int = 0
    raw_length: int = 0
    parsed_offset: int = 0
    parsed_length: int = 0
    signature: bytes = b""

    def place(self) -> Place:
        return Place(
            self.segment or "",
            self.serial,
            self.raw_offset,
            self.raw_length,
            self.parsed_offset,
            self.parsed_length,
        )

    def move_to(self, place: Place) -> None:
        self.segment, self.serial = place.segment, place.serial
        self.raw_offset, self.raw_length = place.raw_offset, place.raw_length
        self.parsed_offset, self.parsed_length = place.parsed_offset, place.parsed_length

    def judged(self) -> Judgement:
        return msgspec.msgpack.decode(self.judgement, type=Judgement)


class Attempt(Struct, array_like=True, gc=False):
    """One line of a URL's history."""

    at: float
    result: int
    status: int
    reason: str
    detail: str


_read_history = msgspec.msgpack.Decoder(list[Attempt]).decode


def history(row: UrlRow) -> list[Attempt]:
    return _read_history(row.history) if row.history else []
