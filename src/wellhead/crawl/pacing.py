"""When a worker may send a request: each host's turn, and the owner's permit."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from wellhead import urls

# Servers log to the millisecond; a gap must not round down to less than the delay.
_MARGIN_SECONDS = 0.002


class HaltedError(Exception):
    """The crawl is stopping, so the request was not sent."""


class Turns:
    """One host's queue. The delay runs from the end of a request to the start of the next."""

    def __init__(self, delay_seconds: float, connections: int) -> None:
        self.delay_seconds = delay_seconds
        self.last_request = -math.inf
        self.connections = asyncio.Semaphore(connections)
        self.users = 0

    def wait_seconds(self) -> float:
        margin = _MARGIN_SECONDS if self.delay_seconds else 0
        return self.last_request + self.delay_seconds + margin - time.monotonic()


class Pacer:
    def __init__(self, delay_seconds: float, connections: int) -> None:
        self._delay_seconds = delay_seconds
        self._connections = connections
        self._turns: dict[str, Turns] = {}
        self._permit = -math.inf
        self._news = asyncio.Event()
        self._halted = asyncio.Event()

    def turns(self, host: str) -> Turns:
        if host not in self._turns:
            self._turns[host] = Turns(self._delay_seconds, self._connections)
        return self._turns[host]

    def forget_idle_hosts(self) -> None:
        self._turns = {h: t for h, t in self._turns.items() if t.users or t.wait_seconds() > 0}

    def permit(self, until: float) -> None:
        self._permit = until
        self._news.set()

    def halt(self) -> None:
        self._halted.set()
        self._news.set()

    @asynccontextmanager
    async def __call__(self, url: str) -> AsyncIterator[None]:
        turns = self.turns(urls.host(url))
        turns.users += 1
        try:
            async with turns.connections:
                await self._wait(turns)
                turns.last_request = time.monotonic()
                try:
                    yield
                finally:
                    turns.last_request = time.monotonic()
        finally:
            turns.users -= 1

    async def _wait(self, turns: Turns) -> None:
        while not self._halted.is_set():
            if (seconds := turns.wait_seconds()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await self._halted.wait()
            elif time.monotonic() > self._permit:
                self._news.clear()
                await self._news.wait()
            else:
                return
        raise HaltedError
