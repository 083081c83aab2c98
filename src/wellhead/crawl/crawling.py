"""`crawl`: generate, fetch, update and index side by side, with no barrier between them."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec

from wellhead import urls
from wellhead.crawl import backlog, inbox, keywords, ranking, reasons, session, staleness, tally
from wellhead.crawl.backlog import WaitingUrls
from wellhead.crawl.dispatch import Dispatcher
from wellhead.crawl.messages import Finished
from wellhead.crawl.options import CrawlSummary, Ending
from wellhead.crawl.owner import Owner, owning
from wellhead.crawl.plan import Plan
from wellhead.crawl.session import Course
from wellhead.errors import InputError
from wellhead.settings.file import SettingsFile
from wellhead.store.linkdb import LinkDb
from wellhead.store.rows import State
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_COMMIT_REST = 80
_MOST_COMMIT_SECONDS = 2.9
"""With the index's own commit, a page is still searchable within 5 s."""
_INDEX_COMMIT_SECONDS = 1.9
_SAVE_FOCUS_SECONDS = 15.0
_RANK_SECONDS = 30.0
_RANK_REST = 40
"""Link analysis rests this many times as long as it last took."""
_SEEDS_ONLY = 1.0

_Ranking = tuple[LinkDb, dict[int, int], str]
_log = logging.getLogger(__name__)


def crawl(plan: Plan, course: Course) -> CrawlSummary:
    """The caller holds the writer's lock."""
    is_first = True
    may_learn = True
    while True:
        with owning(plan, steer=course.options.only_topic) as owner:
            owner.fold_pending(owner.pending)
            owner.open_index()
            inbox.drain(owner)
            if is_first:
                if _came_to_nothing(owner.db):
                    course.options = msgspec.structs.replace(course.options, refresh=True)
                backlog.queue_due(owner.db, math.inf if course.options.refresh else time.time())
            keywords.judge_seeds_again(owner)
            learning = may_learn and keywords.are_missing(plan.settings)
            with closing(_Crawl(owner, course, _SEEDS_ONLY if learning else -1.0)) as fetching:
                ending = fetching.run()
            is_first = False
            if ending == Ending.NEW_SETTINGS:
                plan, may_learn = fetching.next_plan, True
            elif learning and ending != Ending.STOPPED:
                keywords.learn_missing(owner)
                plan, may_learn = Plan.load(plan.folder), False
            else:
                if ending != Ending.STOPPED:
                    owner.rank()
                return _summary(owner, course, ending)


def _came_to_nothing(db: WebDb) -> bool:
    """Whoever runs such a crawl again has mended its cause, and should not wait for a revisit."""
    return not staleness.has_pages(db) and not any(db.waiting_hosts())


class _Crawl:
    def __init__(self, owner: Owner, course: Course, above: float) -> None:
        self._owner = owner
        self._course = course
        hosts = _topic_hosts(owner, course.options.only_topic)
        self._backlog = WaitingUrls(owner.db, owner.focus, above, hosts)
        self.next_plan = owner.plan
        self._settings_version = owner.plan.version
        now = time.monotonic()
        self._commit_at = self._index_at = now
        self._focus_at = now + _SAVE_FOCUS_SECONDS
        self._rank_at = now + _RANK_SECONDS
        self._ranker = ThreadPoolExecutor(1, thread_name_prefix="rank")
        self._ranking: Future[_Ranking] | None = None

    def run(self) -> Ending:
        if not self._owner.db.arrivals and not self.expects_work():
            return Ending.FINISHED
        return session.run(self._owner, self._course, self._backlog, self)

    def close(self) -> None:
        self._ranker.shutdown()

    def accept(self, finished: Finished) -> None:
        self._owner.accept(finished)

    def expects_work(self) -> bool:
        db = self._owner.db
        return bool(backlog.queue_retries(db, time.time())) or backlog.retry_is_near(db)

    def tend(self, dispatcher: Dispatcher) -> Ending | None:
        owner, now = self._owner, time.monotonic()
        backlog.queue_retries(owner.db, time.time())
        if self._course.options.revisit:
            backlog.queue_due(owner.db, time.time())
        dispatcher.frontier.resume_postponed(now)
        if owner.note_fetchlist(self._backlog.handed_out):
            self._backlog.handed_out = []
        dispatcher.robots.forget_noted()
        self._commit_when_due(now)
        if owner.focus and now >= self._focus_at:
            self._focus_at = now + _SAVE_FOCUS_SECONDS
            owner.focus.save()
        self._rank_now_and_then(now)
        if inbox.drain(owner):
            return Ending.STOPPED
        return Ending.NEW_SETTINGS if self._has_new_settings() else None

    def _commit_when_due(self, now: float) -> None:
        """Keys are hashes, so a commit rewrites much of the web DB: a busy crawl makes fewer."""
        owner, indexer = self._owner, self._owner.open_index()
        if now < self._commit_at:
            indexer.catch_up()
            return
        owner.commit()
        self._commit_at = now + min(_COMMIT_REST * (time.monotonic() - now), _MOST_COMMIT_SECONDS)
        if now >= self._index_at:
            self._index_at = now + _INDEX_COMMIT_SECONDS
            indexer.commit()

    def _rank_now_and_then(self, now: float) -> None:
        owner = self._owner
        if self._ranking and self._ranking.done():
            owner.adopt_ranking(*self._ranking.result())
            took = time.monotonic() - self._rank_at
            self._ranking, self._rank_at = None, now + max(_RANK_SECONDS, _RANK_REST * (took - 1))
        elif not self._ranking and now >= self._rank_at:
            self._rank_at = now
            if owner.ranking_version() != owner.db.get("ranked"):
                weight = owner.plan.settings.links.internal_weight
                self._ranking = self._ranker.submit(_rank_aside, owner.folder, weight)

    def _has_new_settings(self) -> bool:
        folder = self._owner.folder
        if (version := SettingsFile(folder).version()) == self._settings_version:
            return False
        self._settings_version = version
        try:
            self.next_plan = Plan.load(folder)
        except InputError as error:
            _log.warning("going on with the earlier settings: %s", error)
            return False
        return True


def _rank_aside(folder: Path, internal_weight: float) -> _Ranking:
    with closing(WebDb(folder)) as db:
        db.sql.execute("PRAGMA cache_size = -4096")  # it reads most pages only once
        db.sql.execute("BEGIN")  # one snapshot throughout
        version = ranking.version(db, internal_weight)
        scored = ranking.score_links(db, folder, internal_weight)
        return scored, ranking.group_copies(db, Segments(folder), scored), version


def _topic_hosts(owner: Owner, name: str | None) -> frozenset[str] | None:
    """A crawl for one topic stays on the hosts of that topic's seeds, as far as the scope does."""
    settings = owner.plan.settings
    seeds = [seed for table in settings.topics if table.name == name for seed in table.seeds]
    if not seeds or settings.crawl.scope in ("domain", "web"):
        return None
    chains = (owner.db.redirect_chain(urls.key(urls.from_user(seed))) for seed in seeds)
    hosts = {row.host for chain in chains for row in chain}
    return frozenset(hosts | {f"www.{host}" for host in hosts})


def _summary(owner: Owner, course: Course, ending: Ending) -> CrawlSummary:
    db = owner.db
    db.commit()
    discarded = tally.by_reason(db, State.DISCARDED)
    traps = (reasons.ENDLESS, reasons.REPEATING_PATH, reasons.TOO_DEEP)
    errors, postponed = tally.by_reason(db, State.ERROR), tally.troubles(db)
    return CrawlSummary(
        ending=ending,
        fetched=course.fetched,
        seconds=course.seconds(),
        counts=tally.counts(db),
        errors=errors,
        traps={reason: discarded[reason] for reason in traps if reason in discarded},
        postponed=postponed,
        why_empty=None if db.shown else _why_empty(db),
        failed=bool(errors or postponed) and not staleness.has_pages(db),
        needs_reindex=staleness.needs_reindex(db, owner.folder, owner.plan.settings),
    )


def _why_empty(db: WebDb) -> str:
    if off_topic := tally.by_reason(db, State.DISCARDED).get(reasons.OFF_TOPIC):
        return f"all {off_topic} fetched pages were off topic; add keywords or lower the threshold"
    for trouble in tally.troubles(db, 1):
        return str(trouble)
    for start in db.rows("seed > 0 LIMIT 1") or db.rows("kind IN (2, 3) LIMIT 1"):
        row = db.redirect_chain(start.key)[-1]
        if row.reason == reasons.LISTING and row.site:
            return f"the lists of the rule {row.site} led to no entry: check lists.entries"
        return f"{row.url}: {row.reason}. {row.detail}".strip()
    return "there are no seeds or terms"
