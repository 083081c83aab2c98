"""The crawl a step at a time, through the same functions that `crawl` runs side by side."""

import heapq
import time
from collections.abc import Iterator
from contextlib import closing

from wellhead import index
from wellhead.crawl import backlog, keywords, ranking, reasons, session
from wellhead.crawl.backlog import ListedUrls
from wellhead.crawl.dispatch import Dispatcher
from wellhead.crawl.frontier import LONGEST_RETRY_SECONDS
from wellhead.crawl.messages import Finished
from wellhead.crawl.options import Ending
from wellhead.crawl.owner import Owner
from wellhead.crawl.session import Course
from wellhead.errors import InputError
from wellhead.links.pagerank import Run
from wellhead.store import linkdb
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State
from wellhead.store.segment import Segment, SegmentWriter
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb


def generate(owner: Owner, top: int | None, per_host: int | None, lists: int) -> str | None:
    """Write the best due URLs as a new segment's fetchlists. None when nothing is due."""
    db, now = owner.db, time.time()
    keywords.judge_seeds_again(owner)
    backlog.queue_due(db, now)
    backlog.queue_retries(db, now + LONGEST_RETRY_SECONDS)
    # Leaving out a host that has just failed lets a loop over the steps come to an end.
    query = "SELECT host FROM troubles WHERE max(at + ?1, not_before - ?1) > ?2"
    resting = {host for (host,) in db.sql.execute(query, (LONGEST_RETRY_SECONDS, now))}
    hosts = [(host, best) for host, best in db.waiting_hosts() if host not in resting]
    if top:
        hosts = heapq.nlargest(top, hosts, key=lambda entry: entry[1])
    most = min(filter(None, (top, per_host)), default=-1)
    due = (entry for host, _ in hosts for entry in _queue(owner, host, most))
    by_host: dict[str, list[str]] = {}
    for _, _, url, host in heapq.nsmallest(top, due) if top else due:
        by_host.setdefault(host, []).append(url)
    if not by_host:
        return None
    fetchlists: list[list[str]] = [[] for _ in range(min(lists, len(by_host)))]
    for urls in sorted(by_host.values(), key=len, reverse=True):
        min(fetchlists, key=len).extend(urls)
    segment = owner.segments.create(fetchlists)
    for row in db.rows_of(url for urls in fetchlists for url in urls):
        db.move([row], State.PROCESSING, reasons.FETCHING)
    return segment.name


def _queue(owner: Owner, host: str, most: int) -> Iterator[tuple[float, int, str, str]]:
    """A host's waiting URLs, best first. Among equals, hosts take turns."""
    rows = owner.db.sql.execute(
        "SELECT priority, url FROM urls WHERE state = 0 AND host = ?"
        " ORDER BY priority DESC LIMIT ?",
        (host, most),
    )
    return ((-priority, turn, url, host) for turn, (priority, url) in enumerate(rows))


def unfinished(db: WebDb, segments: Segments) -> dict[str, str]:
    closed = {name for (name,) in db.sql.execute("SELECT name FROM segments WHERE closed")}
    manifests = ((s.name, s.manifest()) for s in segments if s.name not in closed)
    return {name: "updatedb" if m.sealed else "fetch" for name, m in manifests if m.generated}


def awaiting(owner: Owner, name: str | None, *, fetched: bool) -> list[Segment]:
    """The named segment or all segments, as far as they await `fetch` or `updatedb`."""
    pending = owner.pending
    if name is not None:
        named = owner.segments.named(name)
        pending = [segment for segment in pending if segment.name == named.name]
        if fetched and pending and named.manifest().sealed is None:
            raise InputError(f"segment {named.name} is not fetched yet: run `wellhead fetch` first")
    return [segment for segment in pending if bool(segment.manifest().sealed) == fetched]


def fetch(owner: Owner, segment: Segment, course: Course) -> Ending:
    """Fill a segment. The web DB is left as it is, for `updatedb`."""
    with closing(SegmentWriter(segment)) as writer:
        done = {outcome.url for outcome, _ in segment.records() if outcome.kind != Kind.ROBOTS}
        listed = (url for urls in segment.fetchlists() for url in urls if url not in done)
        ending = session.run(owner, course, ListedUrls(owner.db, listed), _SegmentSink(writer))
    if ending == Ending.FINISHED:
        segment.seal()
    return ending


class _SegmentSink:
    def __init__(self, writer: SegmentWriter) -> None:
        self._writer = writer

    def accept(self, finished: Finished) -> None:
        self._writer.append(finished.outcome, finished.raw, finished.parsed)

    def tend(self, dispatcher: Dispatcher) -> None:
        self._writer.commit()

    def expects_work(self) -> bool:
        return False


def updatedb(owner: Owner, name: str | None) -> int:
    folded = owner.fold_pending(awaiting(owner, name, fetched=True))
    if keywords.are_missing(owner.plan.settings):
        keywords.learn_missing(owner)
    return folded


def updatesegs(owner: Owner, run: Run | None) -> int:
    weight = owner.plan.settings.links.internal_weight
    scored = ranking.score_links(owner.db, owner.folder, weight, run)
    ranking.store_scores(owner.db, owner.folder, scored)
    _publish_if_indexed(owner)
    return len(scored.keys)


def dedup(owner: Owner) -> int:
    """Returns the number of pages that another now stands for."""
    groups = ranking.group_copies(owner.db, owner.segments, linkdb.load(owner.folder))
    ranking.store_groups(owner.db, groups)
    _publish_if_indexed(owner)
    return sum(key != original for key, original in groups.items())


def index_pages(owner: Owner) -> int:
    owner.open_index()
    keywords.judge_seeds_again(owner)
    owner.publish_signals(linkdb.load(owner.folder))
    return owner.db.shown


def _publish_if_indexed(owner: Owner) -> None:
    owner.db.put("ranked", "")  # Only half of the ranking is new: a crawl must do it all again.
    if index.is_index(owner.folder / "index"):
        index_pages(owner)
