"""All that passes between the owner and a worker, as msgpack. Nothing names a file."""

import msgspec
from msgspec import Struct

from wellhead.fetch import Policy
from wellhead.settings.site import SiteSettings
from wellhead.store.outcomes import Kind, Outcome
from wellhead.topic import Topic


class Reading(Struct, frozen=True):
    """How pages are read, judged and made ready for the index."""

    sites: tuple[SiteSettings, ...]
    topics: tuple[Topic, ...]
    marks: dict[str, dict[str, bool]]
    classifier: bytes | None
    for_index: bool
    """False when the pages are not going to an index yet."""


class Task(Struct, array_like=True, gc=False):
    url: str
    kind: Kind
    anchor: str = ""
    site: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    stamp: int | None = None
    """That of the stored page, if there is one."""
    first_crawled: float | None = None
    suspect: bool = False
    """A worker died while it held this task, so the next says when it starts to read it."""


class Finished(Struct, array_like=True, gc=False):
    """An outcome, with the bytes that each store wants of it."""

    outcome: Outcome
    raw: bytes = b""
    parsed: bytes = b""
    prepared: bytes = b""


class Brief(Struct, tag=True):
    reading: Reading
    policy: Policy
    delay_seconds: float
    per_host: int


class Permit(Struct, tag=True):
    """No request may start after this time on the worker's own clock.

    The owner keeps renewing it, and waits for it to run out before it hands a lost worker's hosts
    to another. So a worker that was frozen or cut off cannot break a host's delay.
    """

    until: float


class Lease(Struct, tag=True):
    """A fetchlist of one host, which is this worker's alone until it is returned."""

    host: str
    tasks: list[Task]
    robots: dict[str, tuple[str, bool]]
    """By origin: the last known robots.txt, and whether it is still fresh."""
    idle_seconds: float
    """Since the host's last request ended."""


class Halt(Struct, tag=True):
    """Start nothing more, and return every lease."""


class Returned(Struct, array_like=True):
    host: str
    idle_seconds: float
    delay_seconds: float


class Report(Struct, array_like=True):
    clock: float
    finished: list[Finished] = []
    returned: list[Returned] = []
    """Each comes after all that its lease finished."""
    reading: str | None = None
    """The suspect URL that the worker is about to read."""


Order = Brief | Permit | Lease | Halt
encode = msgspec.msgpack.encode
read_order = msgspec.msgpack.Decoder(Order).decode
read_report = msgspec.msgpack.Decoder(Report).decode
