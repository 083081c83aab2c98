"""A cluster as the crawl and the link analysis see it: a `Pool` and a `Run`."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from wellhead.crawl.cluster.connection import PATIENCE_SECONDS, Connection
from wellhead.crawl.cluster.notes import (
    Dismiss,
    Done,
    Hire,
    Hired,
    Lost,
    Order,
    Place,
    Reported,
    Spread,
)
from wellhead.crawl.pool import Event
from wellhead.links.columns import Column
from wellhead.links.pagerank import Partition, Run, Step

_log = logging.getLogger(__name__)


class ClusterPool:
    def __init__(self, address: str, workers: int | None) -> None:
        """With no number, there is a worker for each of the cluster's CPUs."""
        self._connection = Connection(address)
        self._connection.send(Hire(workers))
        self._nodes: dict[int, str] = {}
        self._warn_at = time.monotonic() + 2 * PATIENCE_SECONDS

    def poll(self, seconds: float) -> list[Event]:
        events = []
        for news in self._connection.poll(seconds):
            match news:
                case Hired(worker, node):
                    self._nodes[worker] = node
                    self._warn_at = math.inf
                case Reported(worker, reports) if worker in self._nodes:
                    events += [Event(worker, report) for report in reports]
                case Lost(worker, traceback) if worker in self._nodes:
                    if traceback:
                        _log.warning("a worker on %s failed: %s", self._nodes[worker], traceback)
                    events.append(Event(worker, None))
        if time.monotonic() > self._warn_at:
            self._warn_at = math.inf
            _log.warning("still waiting for a free CPU on the cluster; see `ray status`")
        return events

    def send(self, worker: int, message: bytes) -> None:
        self._connection.send(Order(worker, message))

    def dismiss(self, worker: int) -> bool:
        self._nodes.pop(worker, None)
        self._connection.send(Dismiss(worker))
        return False  # Ray also calls an actor dead when its node has only stopped answering.

    def node(self, worker: int) -> str:
        return self._nodes[worker]

    def close(self) -> None:
        self._connection.close()


def pagerank_run(address: str) -> Run:
    @contextmanager
    def run(partitions: Sequence[Partition]) -> Iterator[Step]:
        with closing(Connection(address)) as connection:

            def step(scores: Column) -> Column:
                sums = _ask(connection, Spread(scores)).sums
                assert sums is not None
                return sums

            for partition in partitions:
                _ask(connection, Place(partition[:-1]))
            yield step

    return run


def _ask(connection: Connection, request: Place | Spread) -> Done:
    connection.send(request)
    while True:
        for news in connection.poll(0.5):
            if isinstance(news, Done):
                return news
