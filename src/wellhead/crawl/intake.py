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

OLDER = "older than the stored copy"

# Keys are hashes, so a commit rewrites much of the web DB: few and large ones are far cheaper.
_COMMIT_RECORDS = 50_000
_LINKS_A_RECORD = 10
"""So many links take about as much memory as a record."""
_COMMIT_SECONDS = 30.0
_INDEX_RECORDS = 200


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
    left_out: Counter[str] = Counter()
    summary = _take_in(owner, _Import(owner, left_out).results(sources), left_out)
    owner.rank()
    return summary


def reindex(owner: Owner) -> IntakeSummary:
    """Read every stored page under today's settings, into an index swapped in at the end."""
    inbox.drain(owner)
    owner.open_index(rebuild=True).expect_every_page()
    query = "SELECT key FROM pages WHERE segment IS NOT NULL ORDER BY segment, serial"
    keys = [key for (key,) in owner.db.sql.execute(query)]
    results = owner.do_chores(filter(None, map(owner.rereading, keys)))
    summary = _take_in(owner, _reread_only(owner, results), Counter())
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


class _Import:
    def __init__(self, owner: Owner, left_out: Counter[str]) -> None:
        self._owner = owner
        self._left_out = left_out
        self._under_way: dict[str, tuple[int, float]] = {}
        """How many records with each id the workers hold, and the time of the first."""

    def results(self, sources: Iterable[Capture | Page]) -> Iterator[Finished]:
        under_way = self._under_way
        for finished in self._owner.do_chores(self._chores(filter(self._is_to_read, sources))):
            yield finished
            held, first_at = under_way.pop(finished.outcome.url)
            if held > 1:
                under_way[finished.outcome.url] = held - 1, first_at

    def _chores(self, sources: Iterable[Capture | Page]) -> Iterator[chores.Chore]:
        for source in sources:
            task = Task(source.id if isinstance(source, Page) else source.url, Kind.IMPORT)
            at = time.time() if isinstance(source, Page) else source.fetched_at
            ahead, first_at = self._under_way.get(task.url, (0, at))
            self._under_way[task.url] = ahead + 1, first_at
            task.first_crawled = first_at
            if stored := self._owner.db.stored_page(urls.key(task.url)):
                # A record that is under way may be about to replace what is stored.
                task.stamp = None if ahead else stored.stamp
                task.first_crawled = stored.first_crawled
            if isinstance(source, Page):
                yield chores.Take(task, source, at)
            else:
                yield chores.Read(task, source.member)

    def _is_to_read(self, source: Capture | Page) -> bool:
        """An archive also holds its crawler's redirects, failures and robots.txt files."""
        if isinstance(source, Page):
            return True
        url, status = source.url, source.status
        if source.location:
            redirect = Outcome(url, Kind.IMPORT, Result.REDIRECT, source.fetched_at, status)
            redirect.target = source.location
            self._owner.accept(Finished(redirect))
            self._left_out[reasons.REDIRECT] += 1
        elif status != 200:
            self._left_out[f"HTTP {status}"] += 1
        elif url != f"{urls.origin(url)}/robots.txt":
            return True
        return False


def _take_in(owner: Owner, results: Iterable[Finished], left_out: Counter[str]) -> IntakeSummary:
    db, indexer, summary = owner.db, owner.open_index(), IntakeSummary()
    held, commit_at = 0, time.monotonic() + _COMMIT_SECONDS
    for count, finished in enumerate(results, 1):
        outcome, revision = finished.outcome, db.revision
        owner.accept(finished)
        if outcome.result == Result.UNCHANGED:
            summary.unchanged += 1
        elif outcome.content and not outcome.content.refusal and db.revision > revision:
            summary.kept += 1
        else:
            left_out[_why_left_out(owner, outcome)] += 1
        held += 1 + len(outcome.links or ()) // _LINKS_A_RECORD
        if held >= _COMMIT_RECORDS or time.monotonic() >= commit_at:
            owner.commit()
            indexer.commit()
            held, commit_at = 0, time.monotonic() + _COMMIT_SECONDS
        elif count % _INDEX_RECORDS == 0:
            indexer.catch_up()
    summary.left_out, summary.indexed = dict(left_out.most_common()), db.shown
    return summary


def _why_left_out(owner: Owner, outcome: Outcome) -> str:
    if outcome.content is None:
        return outcome.reason or (reasons.REDIRECT if outcome.target else reasons.LISTING)
    if outcome.content.refusal:
        return outcome.content.refusal
    row = owner.db.url(urls.key(outcome.url))
    return row.reason if row and row.reason in reasons.BY_RULE else OLDER
