"""Pages that need no fetching: `import` takes them from files, `reindex` from the segments."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from wellhead import urls
from wellhead.crawl import chores, inbox, reasons, staleness
from wellhead.crawl.messages import Finished, Task
from wellhead.crawl.owner import Owner, damaged
from wellhead.formats.warc import Capture
from wellhead.records import Page
from wellhead.store.outcomes import Kind, Outcome, Result

_COMMIT_SECONDS = 1.0
_INDEX_COMMIT_SECONDS = 10.0


class IntakeSummary(Struct):
    kept: int = 0
    """New or changed pages that are now in the index."""
    unchanged: int = 0
    left_out: dict[str, int] = {}
    """By reason."""
    indexed: int = 0
    """The pages in the index afterwards."""


def import_sources(owner: Owner, sources: Iterable[Capture | Page]) -> IntakeSummary:
    owner.open_index()
    inbox.drain(owner)
    summary = _take_in(owner, owner.do_chores(_import_chores(owner, sources)))
    owner.rank()
    return summary


def reindex(owner: Owner) -> IntakeSummary:
    """Read every stored page under today's settings, into an index swapped in at the end."""
    inbox.drain(owner)
    owner.open_index(rebuild=True).expect_every_page()
    query = "SELECT key FROM pages WHERE segment IS NOT NULL ORDER BY segment, serial"
    keys = [key for (key,) in owner.db.sql.execute(query)]
    results = owner.do_chores(filter(None, map(owner.rereading, keys)))
    summary = _take_in(owner, _reread_only(owner, results))
    staleness.note_reading(owner.db, owner.folder, owner.plan.settings)
    owner.db.put("ranked", "")
    owner.rank()
    return summary


def _reread_only(owner: Owner, results: Iterator[Finished]) -> Iterator[Finished]:
    for finished in results:
        if finished.outcome.result == Result.REREAD:
            yield finished
        elif finished.outcome.reason == reasons.DAMAGED:
            raise damaged(owner.plan, f"the stored copy of {finished.outcome.url} is damaged")
        elif page := owner.db.stored_page(urls.key(finished.outcome.url)):
            # It now crashes the parser, so its earlier reading goes into the new index.
            owner.db.save_page(page, shown=bool(page.shown), changed=True)


def _import_chores(owner: Owner, sources: Iterable[Capture | Page]) -> Iterator[chores.Chore]:
    met: set[int] = set()
    for source in sources:
        task = Task(source.id if isinstance(source, Page) else source.url, Kind.IMPORT)
        key = urls.key(task.url)
        if known := owner.db.stored_page(key):
            # An earlier record of this import may be about to replace what is stored.
            task.stamp = None if key in met else known.stamp
            task.first_crawled = known.first_crawled
            met.add(key)
        if isinstance(source, Page):
            yield chores.Take(task, source)
        elif source.location:
            at, target = source.fetched_at, source.location
            redirect = Outcome(
                task.url, task.kind, Result.REDIRECT, at, source.status, target=target
            )
            owner.accept(Finished(redirect))
        elif source.status == 200:
            yield chores.Read(task, source.member)


def _take_in(owner: Owner, results: Iterable[Finished]) -> IntakeSummary:
    summary = IntakeSummary()
    left_out: Counter[str] = Counter()
    commit_at = index_at = time.monotonic() + _COMMIT_SECONDS
    for finished in results:
        outcome = finished.outcome
        if outcome.result == Result.UNCHANGED:
            summary.unchanged += 1
        elif outcome.content and not outcome.content.refusal:
            summary.kept += 1
        else:
            reason = outcome.content.refusal if outcome.content else outcome.reason
            left_out[reason or (reasons.REDIRECT if outcome.target else reasons.LISTING)] += 1
        owner.accept(finished)
        if (now := time.monotonic()) >= commit_at:
            owner.commit()
            commit_at = time.monotonic() + _COMMIT_SECONDS
            if now >= index_at:
                owner.open_index().commit()
                index_at = now + _INDEX_COMMIT_SECONDS
    summary.left_out, summary.indexed = dict(left_out.most_common()), owner.db.shown
    return summary
