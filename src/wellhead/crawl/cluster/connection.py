"""The owner's hold on its driver. Whatever goes wrong with the cluster becomes one error here."""

import pickle
import re
import socket
import time

from wellhead.crawl.cluster import notes
from wellhead.crawl.cluster.notes import Beat, Failure, Join, News, Request
from wellhead.crawl.local import LocalPool
from wellhead.errors import InputError, WellheadError

PATIENCE_SECONDS = 20.0
"""How long the head may be silent, or the cluster have no CPU."""
_JOIN_SECONDS = 45.0
_KNOCK_SECONDS = 5.0
_DRIVER = 1
_ADDRESS = re.compile(r"(?:(?P<name>[\w.-]+)|\[(?P<ipv6>[\da-fA-F:.]+)\]):(?P<port>\d{1,5})")


class Connection:
    def __init__(self, address: str) -> None:
        self._address = address
        self._joined = False
        self._silent_seconds = self._seconds_without_cpus = 0.0
        if address != "auto":
            self._knock()
        self._child = LocalPool(1, "cluster")
        try:
            self.send(Join(address))
            while not self._joined:
                self.poll(0.5)
        except BaseException:
            self.close()
            raise

    def send(self, request: Request) -> None:
        self._child.send(_DRIVER, notes.encode(request))

    def poll(self, seconds: float) -> list[News]:
        began = time.monotonic()
        events = self._child.poll(seconds)
        # Only time spent listening counts, since the owner may itself be busy or suspended.
        waited = min(time.monotonic() - began, seconds)
        self._silent_seconds += waited
        self._seconds_without_cpus += waited * self._joined
        news: list[News] = []
        for _, message in events:
            match pickle.loads(message) if message else Failure("Ray ended the connection"):
                case Failure(problem):
                    raise self._error(problem)
                case Beat(cpus):
                    self._joined, self._silent_seconds = True, 0.0
                    self._seconds_without_cpus *= not cpus
                case other:
                    news.append(other)
        limit = PATIENCE_SECONDS if self._joined else _JOIN_SECONDS
        if self._silent_seconds > limit:
            raise self._error(f"its head has not answered for {limit:.0f} s")
        if self._seconds_without_cpus > limit and not self._silent_seconds:
            raise self._error(f"none of its nodes has offered a CPU for {limit:.0f} s")
        return news

    def close(self) -> None:
        """Ray ends the actors and frees the objects of a driver that has gone."""
        self._child.close()

    def _knock(self) -> None:
        """Ray would try a dead address for minutes, and take `local` as a call to start a head."""
        parts = _ADDRESS.fullmatch(self._address)
        if not parts or not 0 < int(parts["port"]) < 65536:
            raise InputError(
                f"{self._address!r} is not a cluster's address: give its head as HOST:PORT,"
                " such as 10.0.0.1:6379, or `auto`"
            )
        try:
            head = parts["name"] or parts["ipv6"], int(parts["port"])
            socket.create_connection(head, _KNOCK_SECONDS).close()
        except (OSError, UnicodeError) as error:
            raise self._error(getattr(error, "strerror", None) or str(error)) from error

    def _error(self, problem: str) -> WellheadError:
        if not self._joined:
            return WellheadError(f"cannot join the cluster at {self._address}: {problem}")
        return WellheadError(
            f"lost the cluster at {self._address}: {problem}."
            " Nothing committed is lost: run the command again, with or without the cluster"
        )
