"""Leasing hosts to workers, and taking back what a lost worker held."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from wellhead import urls
from wellhead.crawl import chores, messages, reasons
from wellhead.crawl.frontier import Frontier, Host
from wellhead.crawl.live import WorkerView
from wellhead.crawl.messages import Brief, Finished, Halt, Lease, Permit, Report, Task
from wellhead.crawl.pool import Pool
from wellhead.crawl.robots_cache import RobotsCache
from wellhead.errors import WellheadError
from wellhead.store.outcomes import Kind, Outcome, Result

PERMIT_SECONDS = 4.0
"""The longest that a worker fetches on without word from the owner."""
_LEASE_SECONDS = 10.0
"""A host stands idle between leases while the owner lags, so a lease spans many delays."""
_MOST_URLS = 128
_FIRST_URLS_FOCUSED = 4
_FOCUSED_GROWTH = 1 / 16
"""Short leases let what the topic learns count at once; it learns less as it sees more."""
_WORTHWHILE_MERIT = 0.5
"""A focused crawl spends its budget only on hosts with this share of the best host's merit."""
_SURVEY_SECONDS_A_HOST = 1e-5
"""Finding the best host looks at all, so it is done less often among many."""
_NOTABLE_DELAY_SECONDS = 5.0
_FEW_HOSTS = 10
"""Among so few, one with a long Crawl-delay makes the whole crawl look stuck."""
_STRIKES = 2
_MOST_LOSSES_IN_A_ROW = 100

_log = logging.getLogger(__name__)


class Backlog(Protocol):
    """The URLs to fetch: the web DB's waiting ones, or a segment's fetchlists."""

    def take(self, host: str, count: int, failing: bool = False) -> tuple[list[Task], float | None]:
        """The host's best tasks, and the priority of the best that is left.

        A `failing` host gets a URL that has not failed, so that two bad pages do not postpone it.
        """

    def put_back(self, host: str, tasks: list[Task]) -> None: ...

    def arrivals(self) -> dict[str, float]:
        """The hosts that got work since the last call, each with its best new priority."""


@dataclass(frozen=True)
class Terms:
    hosts_per_worker: int
    silence_seconds: float
    max_pages: float
    focused: bool


@dataclass
class _Held:
    host: Host
    tasks: dict[str, Task]
    size: int
    since: float


@dataclass
class _Worker:
    heard_at: float
    permit_sent_at: float = -math.inf
    leases: dict[str, _Held] = field(default_factory=dict)
    reading: str | None = None
    fetched: int = 0


class Dispatcher:
    def __init__(
        self,
        pool: Pool,
        brief: Brief,
        terms: Terms,
        frontier: Frontier,
        backlog: Backlog,
        robots: RobotsCache,
        accept: Callable[[Finished], None],
    ) -> None:
        self._pool = pool
        self._brief = messages.encode(brief)
        self._terms = terms
        self._permit_seconds = min(terms.silence_seconds / 2, PERMIT_SECONDS)
        self.frontier = frontier
        self._backlog = backlog
        self.robots = robots
        self._accept = accept
        self._workers: dict[int, _Worker] = {}
        self._suspects: Counter[str] = Counter()
        self._pages_out = 0
        self._losses_in_a_row = 0
        self._halted = False
        self._best_merit = self._survey_at = 0.0
        self.fetched = 0

    @property
    def budget_spent(self) -> bool:
        return self.fetched >= self._terms.max_pages

    @property
    def has_leases(self) -> bool:
        return any(worker.leases for worker in self._workers.values())

    def has_work(self) -> bool:
        self._take_arrivals()
        return bool(self.frontier.active)

    def turn(self, seconds: float) -> None:
        """Hand out what can be fetched, then take in what comes within `seconds`."""
        self._lease()
        now = time.monotonic()
        if (wake := self.frontier.next_wake()) > now:
            seconds = min(seconds, wake - now)
        for number, message in self._pool.poll(seconds):
            if message is None:
                self._lose(number)
            else:
                self._hear(number, messages.read_report(message))
        if time.monotonic() - now < self._permit_seconds:  # else it was we who were frozen
            for number, worker in list(self._workers.items()):
                if now - worker.heard_at > self._terms.silence_seconds:
                    self._lose(number)

    def halt(self) -> None:
        self._halted = True
        for number in self._workers:
            self._pool.send(number, messages.encode(Halt()))

    def abandon(self) -> None:
        for worker in self._workers.values():
            for held in worker.leases.values():
                self._end(held)
        self._workers.clear()

    def views(self) -> list[WorkerView]:
        return [
            WorkerView(
                number,
                self._pool.node(number),
                worker.fetched,
                len(worker.leases),
                [url for held in list(worker.leases.values())[:5] for url in list(held.tasks)[:1]],
            )
            for number, worker in self._workers.items()
        ]

    def _take_arrivals(self) -> None:
        for host, priority in self._backlog.arrivals().items():
            self.frontier.offer(host, priority)

    def _lease(self) -> None:
        if self._halted or not self._has_room():
            return
        self._take_arrivals()
        now = time.monotonic()
        least_merit = self._least_merit(now)
        while self._has_room() and (host := self.frontier.lease(now, least_merit)):
            size = self._lease_size(host)
            tasks, host.best = self._backlog.take(host.name, size, failing=host.failures > 0)
            if tasks:
                self._grant(host, tasks, now)
            else:
                self.frontier.release(host)

    def _least_merit(self, now: float) -> float:
        if self._terms.focused and self._terms.max_pages < math.inf and now >= self._survey_at:
            hosts = self.frontier.active
            self._best_merit = max(map(self.frontier.merit, hosts), default=0.0)
            self._survey_at = now + _SURVEY_SECONDS_A_HOST * len(hosts)
        return _WORTHWHILE_MERIT * self._best_merit

    def _has_room(self) -> bool:
        most = self._terms.hosts_per_worker
        return self._budget() > 0 and any(len(w.leases) < most for w in self._workers.values())

    def _budget(self) -> float:
        return self._terms.max_pages - self.fetched - self._pages_out

    def _lease_size(self, host: Host) -> int:
        most = _MOST_URLS
        if self._terms.focused:
            most = min(most, _FIRST_URLS_FOCUSED + int(host.fetched * _FOCUSED_GROWTH))
        in_time = _LEASE_SECONDS / max(host.seconds_a_page or 0.25, host.delay_seconds, 1e-6)
        share = self._budget() / len(self.frontier.active)
        return max(1, int(min(most, in_time, share)))

    def _grant(self, host: Host, tasks: list[Task], now: float) -> None:
        number = min(self._workers, key=lambda n: len(self._workers[n].leases))
        usual = self._workers.get(host.worker or 0)
        # The usual worker has the host's connection, and keeps it unless another has less to do.
        if host.worker and usual and len(usual.leases) <= len(self._workers[number].leases) * 1.1:
            number = host.worker if len(usual.leases) < self._terms.hosts_per_worker else number
        for task in tasks:
            task.suspect = task.url in self._suspects
        host.worker = number
        self._workers[number].leases[host.name] = _Held(
            host, {task.url: task for task in tasks}, len(tasks), now
        )
        self._pages_out += len(tasks)
        lease = Lease(host.name, tasks, self.robots.of(host.name), now - host.last_request)
        self._pool.send(number, messages.encode(lease))

    def _hear(self, number: int, report: Report) -> None:
        now = time.monotonic()
        if number not in self._workers:
            self._workers[number] = _Worker(now)
            self._pool.send(number, self._brief)
        worker = self._workers[number]
        worker.heard_at, worker.reading = now, report.reading
        if now - worker.permit_sent_at > self._permit_seconds / 8:
            worker.permit_sent_at = now
            self._pool.send(number, messages.encode(Permit(report.clock + self._permit_seconds)))
        for finished in report.finished:
            self._finish(worker, finished, now)
        for returned in report.returned:
            held = worker.leases.pop(returned.host)
            host = held.host
            host.last_request = now - returned.idle_seconds
            if returned.delay_seconds > host.delay_seconds:
                self._tell_of_delay(host.name, returned.delay_seconds)
            host.delay_seconds = returned.delay_seconds
            if done := held.size - len(held.tasks):
                host.seconds_a_page = (now - held.since) / done
            self._end(held)

    def _tell_of_delay(self, host: str, seconds: float) -> None:
        if seconds >= _NOTABLE_DELAY_SECONDS and len(self.frontier.active) <= _FEW_HOSTS:
            _log.warning("%s: robots.txt asks for %g s between requests", host, seconds)

    def _finish(self, worker: _Worker, finished: Finished, now: float) -> None:
        outcome = finished.outcome
        self._losses_in_a_row = 0
        held = worker.leases[urls.host(outcome.url)]
        if outcome.result == Result.HOST_FAILED:
            self.frontier.fail(held.host, now, outcome.retry_after_seconds)
        elif outcome.kind == Kind.ROBOTS:
            self.robots.note(outcome)
            held.host.failures = 0
        elif outcome.status:
            held.host.failures = 0
        if outcome.kind != Kind.ROBOTS:
            del held.tasks[outcome.url]
            self._pages_out -= 1
            self._suspects.pop(outcome.url, None)
            if _is_page_fetch(outcome):
                self.fetched += 1
                worker.fetched += 1
                held.host.fetched += 1
        self._accept(finished)

    def _end(self, held: _Held) -> None:
        self._pages_out -= len(held.tasks)
        self._backlog.put_back(held.host.name, list(held.tasks.values()))
        self.frontier.release(held.host)

    def _lose(self, number: int) -> None:
        is_dead = self._pool.dismiss(number)
        if not (worker := self._workers.pop(number, None)):
            return
        self._losses_in_a_row += bool(worker.leases)
        if self._losses_in_a_row > _MOST_LOSSES_IN_A_ROW:
            raise WellheadError("workers keep being lost before they finish a page")
        now = time.monotonic()
        permit_ends = now if is_dead else worker.permit_sent_at + self._permit_seconds
        for held in worker.leases.values():
            self._suspects.update(dict.fromkeys(held.tasks, 0))
            if task := held.tasks.get(worker.reading or ""):
                self._suspects[task.url] += 1
                if self._suspects[task.url] >= _STRIKES:
                    self._finish(worker, Finished(chores.crashed(task)), now)
            held.host.last_request = max(now, permit_ends)
            self._end(held)


def _is_page_fetch(outcome: Outcome) -> bool:
    """Whether the outcome counts against `--max-pages`."""
    return (
        outcome.kind < Kind.SITEMAP
        and outcome.result not in (Result.REDIRECT, Result.GUARDED)
        and outcome.reason != reasons.ROBOTS
    )
