"""Running crawls: once, or again whenever something falls due."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from wellhead.collection import access
from wellhead.crawl import crawling
from wellhead.crawl.live import Progress
from wellhead.crawl.options import CrawlSummary, RunOptions, checked_options
from wellhead.crawl.plan import Plan
from wellhead.crawl.session import Course
from wellhead.errors import BusyError, InputError, WellheadError
from wellhead.settings.file import SettingsFile

_LOOK_SECONDS = 1.0
_TROUBLED_HOST_SECONDS = 600.0
_PAUSE_SECONDS = 60.0
"""After a full disk or a damaged store; the server beside us goes on."""


def course(
    options: RunOptions,
    on_progress: Callable[[Progress], None] | None,
    stop: threading.Event | None,
) -> Course:
    return Course(checked_options(**options), on_progress, stop or threading.Event())


def crawl(folder: Path, course: Course) -> CrawlSummary:
    with access.locked(folder):
        plan = Plan.load(folder)
        name = course.options.only_topic
        if name is not None:
            plan.settings.topic(name)
        return crawling.crawl(plan, course)


def keep_fresh(folder: Path, first: Course) -> Iterator[CrawlSummary | WellheadError]:
    """Between crawls the lock is free, so that the console and other commands can write."""
    options = msgspec.structs.replace(first.options, refresh=False, revisit=True)
    file = SettingsFile(folder)
    version, crawled_at = file.version(), time.time()
    paused_until = 0.0
    outcome: CrawlSummary | WellheadError
    while not first.stop.wait(_LOOK_SECONDS):
        seen = file.version()
        try:
            if seen == version and (time.time() < paused_until or not _is_due(folder, crawled_at)):
                continue
            outcome = crawl(folder, Course(options, first.on_progress, first.stop))
            paused_until = 0.0
        except BusyError:
            continue
        except WellheadError as error:
            outcome = error
            is_in_settings = isinstance(error, InputError)
            paused_until = math.inf if is_in_settings else time.time() + _PAUSE_SECONDS
        version, crawled_at = seen, time.time()
        yield outcome


def _is_due(folder: Path, crawled_at: float) -> bool:
    now = time.time()
    with access.looking(folder) as db:
        query = "SELECT 1 FROM urls WHERE state > 1 AND state IN (2, 3, 4) AND due <= ? LIMIT 1"
        if db.value(query, now):
            return True
        troubled = {host for (host,) in db.sql.execute("SELECT host FROM troubles")}
        if now > crawled_at + _TROUBLED_HOST_SECONDS:
            troubled.clear()
        return any(host not in troubled for host, _ in db.waiting_hosts())
