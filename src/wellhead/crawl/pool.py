"""What the owner needs of a set of workers, be they local processes or a cluster's actors."""

from typing import NamedTuple, Protocol


class Event(NamedTuple):
    worker: int
    """Never used again once the worker is lost."""
    message: bytes | None
    """None: the worker is lost."""


class Pool(Protocol):
    """Keeps its number of workers up by itself. A new worker makes itself known by a message."""

    def poll(self, seconds: float) -> list[Event]:
        """What has come in, each worker's in order, waiting up to `seconds` for the first."""

    def send(self, worker: int, message: bytes) -> None:
        """Deliver in order. A failure shows as a lost worker in a later `poll`."""

    def dismiss(self, worker: int) -> bool:
        """End a worker and hear no more of it. True if it is certainly dead, not just cut off."""

    def node(self, worker: int) -> str:
        """The machine that a worker runs on."""

    def close(self) -> None: ...
