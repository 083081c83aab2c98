"""What a running crawl shows of itself: to its caller, and through `live.json` to others."""

from pathlib import Path

import msgspec
from msgspec import Struct

from wellhead.store import lock

_NAME = "live.json"
_LAST_NAME = "last-crawl.json"


class WorkerView(Struct):
    number: int
    node: str
    fetched: int
    hosts: int
    fetching: list[str]
    """The next URL of a few of its hosts."""


class Sample(Struct):
    seconds: float
    pages_per_second: float
    harvest_rate: float | None


class Progress(Struct, kw_only=True):
    process: int
    seconds: float
    fetched: int
    pages_per_second: float
    counts: dict[str, int]
    """URLs in each of the five states, and `indexed`."""
    hosts: int
    harvest_rate: float | None
    cluster: str | None = None
    workers: list[WorkerView]
    samples: list[Sample]
    """Spread evenly over the run; at most a few hundred."""


def publish(collection: Path, progress: Progress) -> None:
    # No fsync: it means nothing once the process has gone.
    draft = collection / f".{_NAME}"
    draft.write_bytes(msgspec.json.encode(progress))
    draft.replace(collection / _NAME)


def withdraw(collection: Path) -> None:
    (collection / _NAME).replace(collection / _LAST_NAME)


def current(collection: Path) -> Progress | None:
    """The crawl that is running on the collection now, if one is."""
    progress = _read(collection / _NAME)
    return progress if progress and lock.holder(collection) == progress.process else None


def last(collection: Path) -> Progress | None:
    """How the latest crawl that ended stood at its end."""
    return _read(collection / _LAST_NAME)


def _read(path: Path) -> Progress | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Progress)
    except FileNotFoundError, msgspec.DecodeError:
        return None


def last_seen(collection: Path) -> tuple[float, bool] | None:
    """When a crawl that was killed last showed itself, and whether it ran on a cluster."""
    path = collection / _NAME
    if not path.exists():
        return None
    progress = _read(path)
    return path.stat().st_mtime, bool(progress and progress.cluster)
