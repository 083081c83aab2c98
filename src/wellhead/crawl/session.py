"""One stretch of fetching, for `crawl` and for the `fetch` step: workers, clock and progress."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol

from wellhead.crawl import live, reasons, tally
from wellhead.crawl.dispatch import PERMIT_SECONDS, Backlog, Dispatcher, Terms
from wellhead.crawl.frontier import Frontier
from wellhead.crawl.live import Progress, Sample
from wellhead.crawl.local import LocalPool, cores
from wellhead.crawl.messages import Brief, Finished
from wellhead.crawl.options import Ending, Options, require_ray
from wellhead.crawl.owner import Owner
from wellhead.crawl.pool import Pool
from wellhead.crawl.robots_cache import RobotsCache
from wellhead.fetch.proxies import Proxies

_TEND_SECONDS = 1.0
_TURN_SECONDS = 0.1
_HALT_SECONDS = 5.0
_MOST_SAMPLES = 240
_UNSEEN_SECONDS = 2.0
"""How long a killed crawl may have run after it last showed itself."""


@dataclass
class Course:
    """What lasts through a whole command, though new settings may restart its fetching."""

    options: Options
    on_progress: Callable[[Progress], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    started: float = field(default_factory=time.monotonic)
    started_at: float = field(default_factory=time.time)
    fetched: int = 0
    samples: list[Sample] = field(default_factory=list)
    sample_seconds: float = 1.0

    def seconds(self) -> float:
        return time.monotonic() - self.started


class Sink(Protocol):
    """Where a session's results go."""

    def accept(self, finished: Finished) -> None: ...

    def tend(self, dispatcher: Dispatcher) -> Ending | None:
        """Called once a second and at the end, to commit. May end the session."""

    def expects_work(self) -> bool:
        """Asked when no host has work: is some about to come?"""


def open_pool(owner: Owner, options: Options) -> Pool:
    crawl = owner.plan.settings.crawl
    workers = options.workers or crawl.workers
    if address := options.cluster or crawl.cluster:
        require_ray()
        from wellhead.crawl.cluster import ClusterPool

        return ClusterPool(address, workers)
    return LocalPool(workers or cores(), "fetch")


def run(owner: Owner, course: Course, backlog: Backlog, sink: Sink) -> Ending:
    """Fetch until there is nothing left, or until something says to end."""
    _check_tools(owner)
    with closing(open_pool(owner, course.options)) as pool:
        dispatcher = _dispatcher(owner, course, pool, backlog, sink)
        meter = _Meter(owner, course, dispatcher)
        meter.show()
        ending = _drive(course, dispatcher, sink, meter)
        dispatcher.halt()
        deadline = time.monotonic() + _HALT_SECONDS
        while dispatcher.has_leases and time.monotonic() < deadline:
            dispatcher.turn(_TURN_SECONDS)
        dispatcher.abandon()
    owner.db.put("last_request", time.time())
    sink.tend(dispatcher)
    owner.commit()
    meter.show()
    live.withdraw(owner.folder)
    course.fetched += dispatcher.fetched
    return ending


def _drive(course: Course, dispatcher: Dispatcher, sink: Sink, meter: _Meter) -> Ending:
    tend_at = time.monotonic() + _TEND_SECONDS
    while dispatcher.has_work() or sink.expects_work():
        if course.stop.is_set():
            return Ending.STOPPED
        if dispatcher.budget_spent:
            return Ending.PAGE_BUDGET
        if course.seconds() > (course.options.seconds or math.inf):
            return Ending.TIME
        dispatcher.turn(_TURN_SECONDS)
        if time.monotonic() >= tend_at:
            if ending := sink.tend(dispatcher):
                return ending
            meter.show()
            tend_at = time.monotonic() + _TEND_SECONDS
    return Ending.FINISHED


def _check_tools(owner: Owner) -> None:
    """Refuse here what every worker would trip over."""
    Proxies()
    if any(site.browser for site in owner.plan.settings.sites):
        from wellhead.fetch.browser import require_browser

        require_browser()


def _dispatcher(
    owner: Owner, course: Course, pool: Pool, backlog: Backlog, sink: Sink
) -> Dispatcher:
    plan, options = owner.plan, course.options
    crawl = plan.settings.crawl
    delay = crawl.delay_seconds if options.delay_seconds is None else options.delay_seconds
    budget = options.max_pages or crawl.max_pages
    now, wall = time.monotonic(), time.time()
    last_request = min(wall, owner.db.get("last_request") or 0)
    if killed := live.last_seen(owner.folder):
        seen, on_cluster = killed  # where workers outlive their owner, until their permits end
        last_request = min(wall, seen + _UNSEEN_SECONDS) + (PERMIT_SECONDS if on_cluster else 0)
    fair_share = max(10, (budget or 0) / 10) if crawl.scope == "web" else math.inf
    frontier = Frontier(delay, now - (wall - last_request), fair_share)
    for host, why, until in owner.db.sql.execute("SELECT host, reason, not_before FROM troubles"):
        frontier.hold(frontier.host(host), now, until - wall)
        if why in reasons.NO_SERVER:  # One dead seed must not hold up every later run.
            frontier.give_last_chance(frontier.host(host))
    policy = plan.policy(frozenset(owner.discovery.scope.named_origins))
    return Dispatcher(
        pool,
        Brief(owner.reading(), policy, delay, options.per_host or crawl.per_host),
        Terms(
            crawl.hosts_per_worker,
            plan.settings.limits.worker_seconds,
            budget - course.fetched if budget else math.inf,
            focused=bool(plan.topics),
        ),
        frontier,
        backlog,
        RobotsCache(owner.db, not_older_than=course.started_at if options.refresh else 0),
        sink.accept,
    )


class _Meter:
    def __init__(self, owner: Owner, course: Course, dispatcher: Dispatcher) -> None:
        self._owner = owner
        self._course = course
        self._dispatcher = dispatcher
        self._recent: deque[tuple[float, int]] = deque(maxlen=6)

    def show(self) -> None:
        course, dispatcher, db = self._course, self._dispatcher, self._owner.db
        seconds, fetched = course.seconds(), course.fetched + dispatcher.fetched
        self._recent.append((seconds, fetched))
        since, fetched_then = self._recent[0]
        rate = round((fetched - fetched_then) / max(seconds - since, 0.1), 1)
        harvest = tally.harvest_rate(db) if self._owner.plan.topics else None
        if not course.samples or seconds - course.samples[-1].seconds >= course.sample_seconds:
            course.samples.append(Sample(round(seconds, 1), rate, harvest))
        if len(course.samples) > _MOST_SAMPLES:
            course.samples, course.sample_seconds = course.samples[::2], course.sample_seconds * 2
        progress = Progress(
            process=os.getpid(),
            seconds=seconds,
            fetched=fetched,
            pages_per_second=rate,
            counts=tally.counts(db),
            hosts=len(dispatcher.frontier.active),
            harvest_rate=harvest,
            cluster=course.options.cluster or self._owner.plan.settings.crawl.cluster,
            workers=dispatcher.views(),
            samples=course.samples,
        )
        live.publish(self._owner.folder, progress)
        if course.on_progress:
            course.on_progress(progress)
