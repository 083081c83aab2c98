"""Keeping the index level with the web DB.

The index's marker names the revision that it holds, so catching up is the same job after a second,
after a crash and from nothing: hand it every page with a later revision.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice

from wellhead import index
from wellhead.crawl import chores
from wellhead.crawl.messages import Task
from wellhead.crawl.plan import Plan
from wellhead.errors import DamageError
from wellhead.store.outcomes import Kind
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_CHANGES_AT_ONCE = 1000
_MOST_JOBS_WAITING = 6

# A page's key, its prepared form or None to remove it, and whether the index may hold it already.
_Change = tuple[int, bytes | None, bool]


class Indexer:
    def __init__(self, db: WebDb, segments: Segments, plan: Plan, *, rebuild: bool = False) -> None:
        self._db = db
        self._segments = segments
        self._reading = plan.reading({}, for_index=True)
        self._patience_seconds = plan.settings.limits.worker_seconds
        folder, profile = plan.folder / "index", plan.profile()
        self._writer = index.Writer(folder, profile, rebuild=rebuild)
        database, self._handed = self._writer.marker
        if database not in ("", db.id) or self._handed > db.revision:
            self._writer.abandon()
            self._writer = index.Writer(folder, profile, rebuild=True)
            self._handed, rebuild = 0, True
        self.is_aside = rebuild
        """Searchers see none of it until `close`."""
        self.is_new = not self._handed
        self._committed = self._handed
        self._each_page_once = False
        self._prepared: dict[int, bytes] = {}
        # A commit can block for seconds, so the writer has a thread of its own.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="index")
        self._jobs: deque[Future[None]] = deque()
        self._failed = False

    def expect_every_page(self) -> None:
        """For a new generation: each page is about to get a new revision, so skip the old ones."""
        self._handed, self._each_page_once = self._db.revision, True

    def hold(self, key: int, prepared: bytes) -> None:
        """Keep what a worker prepared until the next `catch_up`."""
        if prepared:
            self._prepared[key] = prepared

    def catch_up(self) -> None:
        """Hand over all that changed. The web DB must commit it before `commit` is called."""
        changes = self._changes()
        while some := list(islice(changes, _CHANGES_AT_ONCE)):
            self.submit(partial(_apply, some))
        self._handed = self._db.revision
        self._prepared.clear()

    def commit(self) -> None:
        if self._committed != self._handed:
            self._committed = self._handed
            marker = self._db.id, self._handed
            self.submit(lambda writer: writer.commit(marker))

    def submit(self, job: Callable[[index.Writer], None]) -> None:
        """Waits while the index lags, and raises what an earlier job met."""
        while self._jobs and (self._jobs[0].done() or len(self._jobs) >= _MOST_JOBS_WAITING):
            self._jobs.popleft().result()
        self._jobs.append(self._thread.submit(self._run, job))

    def wait(self) -> None:
        while self._jobs:
            self._jobs.popleft().result()

    def close(self) -> None:
        self.commit()
        self.wait()
        self._thread.shutdown()
        self._writer.close()

    def abandon(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._writer.abandon()

    def _run(self, job: Callable[[index.Writer], None]) -> None:
        # After a failure, a later commit would put the marker past pages that were dropped.
        if not self._failed:
            self._failed = True
            job(self._writer)
            self._failed = False

    def _changes(self) -> Iterator[_Change]:
        unprepared: list[tuple[int, bool]] = []
        for key, shown, first_revision in self._db.sql.execute(
            "SELECT key, shown, first_revision FROM pages WHERE revision > ? ORDER BY revision",
            (self._handed,),
        ):
            held = first_revision <= self._handed and not self._each_page_once
            if not shown:
                if held:
                    yield key, None, True
            elif prepared := self._prepared.get(key):
                yield key, prepared, held
            else:
                unprepared.append((key, held))
        if unprepared:
            work = (self._chore(key) for key, _ in unprepared)
            results = chores.run(self._reading, work, self._patience_seconds)
            for (key, held), finished in zip(unprepared, results, strict=True):
                if not finished.prepared:
                    raise DamageError("a stored page is damaged: run `wellhead check --repair`")
                yield key, finished.prepared, held

    def _chore(self, key: int) -> chores.Prepare:
        page = self._db.page(key)
        assert page is not None
        parsed = self._segments.parsed(page.place())
        return chores.Prepare(Task("", Kind.PAGE), parsed, page.judged())


def _apply(changes: list[_Change], writer: index.Writer) -> None:
    for key, prepared, held in changes:
        if prepared is None:
            writer.remove(key)
        else:
            writer.add(key, prepared, replaces=held)
