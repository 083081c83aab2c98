"""What the owner and its driver tell each other. Pickled: both ends of the socket are ours."""

import pickle
from typing import NamedTuple

from wellhead.links.columns import Column


class Join(NamedTuple):
    address: str


class Hire(NamedTuple):
    workers: int | None
    """None: one for each of the cluster's CPUs, as they come and go."""


class Order(NamedTuple):
    worker: int
    message: bytes


class Dismiss(NamedTuple):
    worker: int


class Place(NamedTuple):
    columns: tuple[Column, ...]
    """A partition of the links, without its `ones`."""


class Spread(NamedTuple):
    scores: Column


class Beat(NamedTuple):
    """The head has just answered."""

    cpus: int


class Failure(NamedTuple):
    """The driver's last words."""

    problem: str


class Hired(NamedTuple):
    worker: int
    node: str


class Reported(NamedTuple):
    worker: int
    reports: list[bytes]


class Lost(NamedTuple):
    worker: int
    traceback: str | None
    """Set when an exception in our own code ended the worker."""


class Done(NamedTuple):
    """Answers `Place`, and with the sums `Spread`."""

    sums: Column | None = None


Request = Join | Hire | Order | Dismiss | Place | Spread
News = Beat | Failure | Hired | Reported | Lost | Done


def encode(note: Request | News) -> bytes:
    return pickle.dumps(note, pickle.HIGHEST_PROTOCOL)
