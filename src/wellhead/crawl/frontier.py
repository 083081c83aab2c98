"""Which host is served next, and when.

A host with work is in exactly one place: leased, resting in a heap by time, or ready in a heap by
its best URL's priority. Times are this process's monotonic clock.
"""

import heapq
import itertools
import math
from dataclasses import dataclass

LONGEST_RETRY_SECONDS = 60.0
"""A host or a page that has to wait longer after a failure is left for a later run."""
_MAX_FAILURES = 5
_FIRST_BACKOFF_SECONDS = 0.5


@dataclass(eq=False, slots=True)
class Host:
    name: str
    delay_seconds: float
    last_request: float
    best: float | None = None
    """The priority of its best waiting URL; None when it has none."""
    not_before: float = -math.inf
    failures: int = 0
    leased: bool = False
    resting: bool = False
    ticket: int = 0
    """Names its one live entry in the ready heap; the others are stale."""
    worker: int | None = None
    fetched: int = 0
    seconds_a_page: float = 0.0

    def ready_at(self) -> float:
        return max(self.last_request + self.delay_seconds, self.not_before)


class Frontier:
    def __init__(self, delay_seconds: float, last_request: float, fair_share: float) -> None:
        """`last_request` is the latest that an earlier run can have sent one to any host.

        A host's merit halves once it has had `fair_share` pages.
        """
        self._delay_seconds = delay_seconds
        self._last_request = last_request
        self._fair_share = fair_share
        self._hosts: dict[str, Host] = {}
        self._resting: list[tuple[float, int, Host]] = []
        self._ready: list[tuple[float, int, Host]] = []
        self._tickets = itertools.count(1)
        self.active: set[Host] = set()
        """The hosts that are leased, or that have work within this run."""
        self.postponed: set[Host] = set()

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._delay_seconds, self._last_request)
        return self._hosts[name]

    def offer(self, name: str, priority: float) -> None:
        """The host has a waiting URL of this priority."""
        host = self.host(name)
        if host.best is None or priority > host.best:
            host.best = priority
            if host.ticket:
                self._make_ready(host)
            elif not (host.leased or host.resting):
                self._rest(host)

    def merit(self, host: Host) -> float:
        return (host.best or 0.0) / (1 + (host.fetched / self._fair_share) ** 2)

    def ready_count(self) -> int:
        return len(self._ready)

    def lease(self, now: float, least_merit: float = 0.0) -> Host | None:
        """The best host whose delay has passed. It is the caller's until `release`."""
        while self._resting and self._resting[0][0] <= now:
            host = heapq.heappop(self._resting)[2]
            host.resting = False
            self._make_ready(host)
        while self._ready:
            _, ticket, host = self._ready[0]
            if ticket == host.ticket and self.merit(host) < least_merit:
                return None
            heapq.heappop(self._ready)
            if ticket == host.ticket:
                host.ticket, host.leased = 0, True
                return host
        return None

    def release(self, host: Host) -> None:
        assert host.leased
        host.leased = False
        if host.best is None:
            self.active.discard(host)
        else:
            self._rest(host)

    def fail(self, host: Host, now: float, retry_after_seconds: float | None) -> None:
        """The leased host is in trouble: leave it alone, for longer each time."""
        host.failures += 1
        backoff = _FIRST_BACKOFF_SECONDS * 2 ** min(host.failures - 1, _MAX_FAILURES)
        self.hold(host, now, max(backoff, retry_after_seconds or 0))
        if host.failures >= _MAX_FAILURES:
            self.postponed.add(host)

    def hold(self, host: Host, now: float, seconds: float) -> None:
        host.not_before = max(host.not_before, now + seconds)
        if seconds > LONGEST_RETRY_SECONDS:
            self.postponed.add(host)

    def give_last_chance(self, host: Host) -> None:
        host.failures = _MAX_FAILURES - 1

    def resume_postponed(self, now: float) -> None:
        """Give another chance to the hosts that have waited long enough."""
        for host in [h for h in self.postponed if now > h.not_before + LONGEST_RETRY_SECONDS]:
            self.postponed.remove(host)
            if host.best is not None and not host.leased:
                self._rest(host)

    def next_wake(self) -> float:
        return self._resting[0][0] if self._resting else math.inf

    def _rest(self, host: Host) -> None:
        if host in self.postponed:
            self.active.discard(host)
        else:
            host.resting = True
            self.active.add(host)
            heapq.heappush(self._resting, (host.ready_at(), next(self._tickets), host))

    def _make_ready(self, host: Host) -> None:
        host.ticket = next(self._tickets)
        heapq.heappush(self._ready, (-self.merit(host), host.ticket, host))
