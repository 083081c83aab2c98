"""Where the dispatcher gets its URLs: the web DB's waiting ones, or a segment's fetchlists."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable

from wellhead import urls
from wellhead.crawl import reasons
from wellhead.crawl.focus import Focus
from wellhead.crawl.frontier import LONGEST_RETRY_SECONDS
from wellhead.crawl.messages import Task
from wellhead.crawl.states import MAX_TRIES
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State, UrlRow
from wellhead.store.webdb import WebDb

# "state > 1" lets SQLite use its partial index.
_DUE = "state > 1 AND state IN (2, 3, 4) AND due <= ?"
_RETRY = f"state > 1 AND state = 4 AND due <= ? AND tries BETWEEN 1 AND {MAX_TRIES - 1}"


def queue_due(db: WebDb, by: float) -> int:
    return db.move_where(State.WAITING, reasons.DUE, _DUE, by)


def queue_retries(db: WebDb, by: float) -> int:
    return db.move_where(State.WAITING, reasons.DUE, _RETRY, by)


def retry_is_near(db: WebDb) -> bool:
    soon = time.time() + LONGEST_RETRY_SECONDS
    return bool(db.value(f"SELECT 1 FROM urls WHERE {_RETRY} LIMIT 1", soon))


def task_for(db: WebDb, row: UrlRow) -> Task:
    task = Task(row.url, Kind(row.kind), row.anchor, row.site, row.etag, row.last_modified)
    if row.fetched_at is not None and (page := db.page(row.key)):
        task.stamp, task.first_crawled = page.stamp if page.segment else None, page.first_crawled
    return task


class WaitingUrls:
    def __init__(
        self, db: WebDb, focus: Focus | None, above: float, hosts: frozenset[str] | None
    ) -> None:
        """Only URLs with a priority `above` this, and on these `hosts` if any are given."""
        self._db = db
        self._focus = focus
        self._above = above
        self._hosts = hosts
        self.handed_out: list[str] = []
        db.arrivals = dict(db.waiting_hosts())

    def take(self, host: str, count: int, failing: bool = False) -> tuple[list[Task], float | None]:
        rows = self._db.best_waiting(host, count + 1, self._above)
        is_retry = failing and rows and rows[0].tries
        if is_retry and (untried := self._db.best_waiting(host, 1, self._above, untried=True)):
            rows, count = [*untried, rows[0]], 1
        taken = rows[:count]
        self._db.move(taken, State.PROCESSING, reasons.FETCHING)
        self.handed_out += (row.url for row in taken)
        best_left = rows[count].priority if len(rows) > count else None
        return [task_for(self._db, row) for row in taken], best_left

    def put_back(self, host: str, tasks: list[Task]) -> None:
        for row in self._db.rows_of(task.url for task in tasks):
            if row.state == State.PROCESSING:
                self._db.move([row], State.WAITING, reasons.DUE if row.fetched_at else reasons.NEW)

    def arrivals(self) -> dict[str, float]:
        if self._focus:
            self._focus.reorder_if_worthwhile()
        arrivals, self._db.arrivals = self._db.arrivals, {}
        return {h: p for h, p in arrivals.items() if self._hosts is None or h in self._hosts}


class ListedUrls:
    def __init__(self, db: WebDb, listed: Iterable[str]) -> None:
        self._db = db
        self._queues: dict[str, deque[str]] = defaultdict(deque)
        for url in listed:
            self._queues[urls.host(url)].append(url)
        self._arrivals = dict.fromkeys(self._queues, 1.0)

    def take(self, host: str, count: int, failing: bool = False) -> tuple[list[Task], float | None]:
        queue = self._queues[host]
        rows = (self._db.url(urls.key(queue.popleft())) for _ in range(min(count, len(queue))))
        # A URL that has been barred or removed since `generate` is no longer being processed.
        tasks = [task_for(self._db, row) for row in rows if row and row.state == State.PROCESSING]
        return tasks, 1.0 if queue else None

    def put_back(self, host: str, tasks: list[Task]) -> None:
        if tasks:
            self._queues[host].extendleft(task.url for task in reversed(tasks))
            self._arrivals[host] = 1.0

    def arrivals(self) -> dict[str, float]:
        arrivals, self._arrivals = self._arrivals, {}
        return arrivals
