"""The owner: a collection's only writer.

It commits in one order: segment, web DB, index. After a crash each later store is at most behind
the one before it, and opening rolls it forward.
"""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from wellhead.crawl import chores, ranking, reasons, seeding, staleness
from wellhead.crawl.focus import Focus
from wellhead.crawl.indexing import Indexer
from wellhead.crawl.messages import Finished, Reading, Task
from wellhead.crawl.plan import Plan
from wellhead.crawl.update import Updater
from wellhead.errors import DamageError, WellheadError
from wellhead.store import checkpoint, linkdb, webdb
from wellhead.store.desk import Desk
from wellhead.store.linkdb import LinkDb
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State
from wellhead.store.segment import JOURNAL, Segment, SegmentWriter
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_SEGMENT_BYTES = 1 << 30
_FOLDS_A_COMMIT = 20_000


@contextmanager
def owning(plan: Plan, *, steer: str | None = None) -> Iterator[Owner]:
    """The caller holds the lock. Leaving by an exception is like a crash: no commit is made."""
    try:
        with ExitStack() as resources:
            owner = Owner(plan, steer, resources)
            yield owner
            owner.finish()
    except (OSError, sqlite3.OperationalError) as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise WellheadError(
            f"cannot write to {plan.folder}: {getattr(error, 'strerror', None) or error}."
            " Nothing committed is lost: mend that and run the same command again"
        ) from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise damaged(plan, f"a database is damaged ({error})") from error


def damaged(plan: Plan, problem: str) -> DamageError:
    return DamageError(f"{problem}: run `wellhead check {plan.folder} --repair`")


class Owner:
    def __init__(self, plan: Plan, steer: str | None, resources: ExitStack) -> None:
        self.plan = plan
        self.folder = folder = plan.folder
        self.segments = Segments(folder)
        manifests = [(segment, segment.manifest()) for segment in self.segments]
        is_rebuilt = not (folder / webdb.NAME).exists()
        if is_rebuilt:
            webdb.delete(folder)
            if saved := self.segments.checkpoint():
                checkpoint.restore(saved, folder)
        shutil.rmtree(ranking.scratch(folder), ignore_errors=True)
        self.db = db = resources.enter_context(closing(WebDb(folder)))
        self.desk = resources.enter_context(closing(Desk(folder)))
        self.indexer: Indexer | None = None
        self._writer: SegmentWriter | None = None
        resources.callback(self._abandon)

        if not staleness.has_pages(db):
            staleness.note_reading(db, folder, plan.settings)
        self.discovery = seeding.plant(db, plan, self.desk.removals())
        self.focus = Focus(db, plan, self.discovery, steer) if plan.topics else None
        self.updater = Updater(db, plan, self.discovery, self.focus)
        self.updater.term_finder.plant()
        if is_rebuilt:
            db.put("rebuilding", 1)
        closed = {name for (name,) in db.sql.execute("SELECT name FROM segments WHERE closed")}
        self.pending: list[Segment] = []
        """Made by `generate`, and still to be fetched or folded in."""
        for segment, manifest in manifests:
            if segment.name in closed:
                continue
            if manifest.generated and not (manifest.sealed and db.get("rebuilding")):
                self.pending.append(segment)
            else:
                self.fold_segment(segment)
        if db.get("rebuilding"):
            self.discovery.reconsider()
            db.put("rebuilding", 0)
        self._reclaim()
        self.commit()

    def reading(self) -> Reading:
        return self.plan.reading(self.desk.marks(), for_index=self.indexer is not None)

    def accept(self, finished: Finished) -> None:
        """Store one result and fold it in. It lasts once `commit` has returned."""
        outcome = finished.outcome
        if self._writer is None:
            self._writer = SegmentWriter(self.segments.create())
        clues, outcome.clues = outcome.clues, b""
        place = self._writer.append(outcome, finished.raw, finished.parsed)
        revision = self.db.revision
        key = self.updater.fold(outcome, place, clues)
        if self.indexer and self.db.revision > revision:  # An older capture changes nothing.
            self.indexer.hold(key, finished.prepared)

    def note_fetchlist(self, urls: list[str]) -> bool:
        """False while there is no segment to note them in."""
        if self._writer:
            self._writer.note_fetchlist(urls)
        return self._writer is not None

    def commit(self) -> None:
        if self._writer:
            self._note_folded(self._writer.segment, self._writer.commit(), closed=False)
        if self.focus:
            self.focus.reorder()
        self.db.commit()
        if self._writer and self._writer.size > _SEGMENT_BYTES:
            self.seal()
        if self.indexer:
            self.indexer.catch_up()

    def seal(self) -> Segment | None:
        """End the segment that is being written, if there is one."""
        if not (writer := self._writer):
            return None
        size = writer.commit()
        self._writer = None
        writer.close()
        writer.segment.seal()
        self._note_folded(writer.segment, size, closed=True)
        self.db.commit()
        return writer.segment

    def fold_segment(self, segment: Segment) -> int:
        """Seal a segment and fold in what the web DB has not seen of it; returns how much."""
        if segment.manifest().sealed is None:
            segment.cut_torn_end()
            segment.seal()
        start = self.db.value("SELECT folded FROM segments WHERE name = ?", segment.name) or 0
        folded = committed = 0
        for end, records in segment.batches(start):
            for outcome, place in records or ():
                self.updater.fold(outcome, place, outcome.clues)
                folded += 1
            if folded > committed + _FOLDS_A_COMMIT:
                self._note_folded(segment, end, closed=False)
                self.db.commit()
                committed = folded
        self._note_folded(segment, segment.size(JOURNAL), closed=True)
        return folded

    def fold_pending(self, segments: Iterable[Segment]) -> int:
        """What was not fetched of their fetchlists waits again."""
        folded = 0
        for segment in list(segments):
            folded += self.fold_segment(segment)
            self.pending = [other for other in self.pending if other.name != segment.name]
        self._reclaim()
        self.commit()
        return folded

    def open_index(self, *, rebuild: bool = False) -> Indexer:
        """The index, level with the web DB; with `rebuild`, an empty one aside."""
        if self.indexer is None:
            self.indexer = indexer = Indexer(self.db, self.segments, self.plan, rebuild=rebuild)
            if not rebuild:
                self.commit()
                indexer.commit()
                if indexer.is_new and self.db.shown:
                    self.publish_signals(linkdb.load(self.folder))
                if indexer.is_aside:
                    indexer.close()
                    self.indexer = Indexer(self.db, self.segments, self.plan)
            self.db.put("has_index", 1)
        return self.indexer

    def publish_signals(self, scored: LinkDb | None) -> None:
        signals = ranking.signals(self.db, scored)
        self.commit()
        indexer = self.open_index()
        indexer.commit()
        indexer.submit(lambda writer: writer.set_signals(signals))

    def adopt_ranking(self, scored: LinkDb, groups: dict[int, int], version: str) -> None:
        ranking.store_scores(self.db, self.folder, scored)
        ranking.store_groups(self.db, groups)
        self.publish_signals(scored)
        self.open_index().wait()
        self.db.put("ranked", version)

    def ranking_version(self) -> str:
        return ranking.version(self.db, self.plan.settings.links.internal_weight)

    def rank(self) -> None:
        """Analyse the links and group the duplicates, if anything has changed since last time."""
        self.commit()
        self.open_index().commit()
        if (version := self.ranking_version()) != self.db.get("ranked"):
            self.open_index().submit(lambda writer: writer.merge_small_segments())
            weight = self.plan.settings.links.internal_weight
            scored = ranking.score_links(self.db, self.folder, weight)
            self.adopt_ranking(
                scored, ranking.group_copies(self.db, self.segments, scored), version
            )

    def do_chores(self, work: Iterable[chores.Chore]) -> Iterator[Finished]:
        return chores.run(self.reading(), work, self.plan.settings.limits.worker_seconds)

    def rereading(self, key: int) -> chores.Reread | None:
        """The chore that reads a stored page again."""
        row, page = self.db.url(key), self.db.stored_page(key)
        if not (row and page):
            return None
        kind = Kind(min(row.kind, Kind.ENTRY))
        task = Task(row.url, kind, row.anchor, row.site, first_crawled=page.first_crawled)
        place = page.place()
        return chores.Reread(task, self.segments.raw(place), self.segments.parsed(place))

    def finish(self) -> None:
        self.seal()
        self.commit()
        if self.focus:
            self.focus.save()
        if self.indexer:
            self.indexer.close()
            self.indexer = None
        shutil.rmtree(ranking.scratch(self.folder), ignore_errors=True)

    def _note_folded(self, segment: Segment, size: int, *, closed: bool) -> None:
        self.db.sql.execute("REPLACE INTO segments VALUES (?, ?, ?)", (segment.name, size, closed))

    def _reclaim(self) -> None:
        """A URL is being processed exactly if it is on a pending fetchlist."""
        listed = {url for segment in self.pending for urls in segment.fetchlists() for url in urls}
        for row in self.db.walk("state = 1"):
            if row.url in listed:
                listed.remove(row.url)
            else:
                self.db.move([row], State.WAITING, reasons.DUE if row.fetched_at else reasons.NEW)
        for row in self.db.rows_of(listed):
            if row.state == State.WAITING:
                self.db.move([row], State.PROCESSING, reasons.FETCHING)

    def _abandon(self) -> None:
        if self._writer:
            with suppress(OSError):
                self._writer.close()
        if self.indexer:
            with suppress(OSError, WellheadError):
                self.indexer.abandon()
