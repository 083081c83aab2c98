"""How a collection stands. Nothing here takes longer as the web DB grows."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from wellhead import urls
from wellhead.collection import access
from wellhead.crawl import live, staleness, tally, terms
from wellhead.crawl.live import Progress
from wellhead.crawl.options import Trouble
from wellhead.settings import Settings
from wellhead.settings.file import SettingsFile
from wellhead.settings.site import SiteSettings
from wellhead.store import lock
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State
from wellhead.store.webdb import WebDb

_HOSTS = 50
_LEADS = 5
_RECENT_PAGES = 10
_EMPTY_RUN = 100
"""Rare terms have no suggestions, so a path that once worked is doubted only after so many."""


class HostCounts(Struct):
    host: str
    waiting: int
    processing: int
    done: int
    discarded: int
    error: int


class Lead(Struct):
    """A hub page or a host that would make a good seed."""

    topic: str
    url: str
    is_host: bool
    pages: int
    """How many pages on the topic it led to."""


class Status(Struct, kw_only=True):
    waiting: int
    processing: int
    done: int
    discarded: int
    error: int
    indexed: int
    reasons: dict[str, dict[str, int]]
    """By state."""
    hosts: list[HostCounts]
    """The largest."""
    postponed: list[Trouble]
    harvest_rate: float | None
    suggested_seeds: list[Lead]
    warnings: list[str]
    needs_reindex: bool
    """Topics, rules or the classifier have changed since the stored pages were read."""
    writer: int | None
    """The id of the process that is writing to the collection."""
    crawl: Progress | None
    last_crawl: Progress | None
    nodes: dict[str, int]
    """The running crawl's workers on each machine."""


def status(folder: Path) -> Status:
    with access.looking(folder) as db:
        settings = SettingsFile(folder).read()
        progress = live.current(folder)
        counts, needs_reindex = tally.counts(db), staleness.needs_reindex(db, folder, settings)
        is_over = any(counts.values()) and not counts["waiting"] + counts["processing"]
        return Status(
            **counts,
            reasons={state.name.lower(): tally.by_reason(db, state) for state in State},
            hosts=hosts(db, _HOSTS),
            postponed=tally.troubles(db),
            harvest_rate=tally.harvest_rate(db) if settings.topics else None,
            suggested_seeds=_leads(db, settings),
            warnings=_rule_warnings(db, settings, is_settled=is_over and not needs_reindex),
            needs_reindex=needs_reindex,
            writer=lock.holder(folder),
            crawl=progress,
            last_crawl=live.last(folder),
            nodes=dict(Counter(worker.node for worker in progress.workers)) if progress else {},
        )


def hosts(db: WebDb, n: int, offset: int = 0) -> list[HostCounts]:
    query = "SELECT * FROM hosts ORDER BY waiting + processing + done + error DESC LIMIT ? OFFSET ?"
    return [HostCounts(*row) for row in db.sql.execute(query, (n, offset)) if any(row[1:])]


def _leads(db: WebDb, settings: Settings) -> list[Lead]:
    query = (
        "SELECT url, pages FROM leads WHERE topic = ? AND is_host = ? ORDER BY pages DESC LIMIT ?"
    )
    leads: dict[tuple[str, str], Lead] = {}
    for table in settings.topics:
        for is_host in (False, True):
            best = db.sql.execute(query, (table.name, is_host, 4 * _LEADS))
            unused = [(url, pages) for url, pages in best if not _is_seed(db, url, table.seeds)]
            for url, pages in unused[:_LEADS]:
                leads.setdefault((table.name, url), Lead(table.name, url, is_host, pages))
    return list(leads.values())


def _is_seed(db: WebDb, url: str, just_added: tuple[str, ...]) -> bool:
    return url in just_added or bool(db.value("SELECT seed FROM urls WHERE key = ?", urls.key(url)))


def _rule_warnings(db: WebDb, settings: Settings, *, is_settled: bool) -> list[str]:
    """A field that one page lacks is ordinary; one that all the latest pages lack is not.

    `is_settled`: a crawl has run to its end under today's rules.
    """
    warnings = []
    for site in settings.sites:
        query = "SELECT unmatched FROM pages WHERE rule = ? ORDER BY changed_at DESC LIMIT ?"
        recent = [
            lines.split("\n") for (lines,) in db.sql.execute(query, (site.name, _RECENT_PAGES))
        ]
        if not recent and (site.entry_url or site.lists.start) and is_settled:
            warnings.append(
                f"The rule {site.name} has found no entry:"
                " check its terms, entry_url, term_encoding, missing and lists."
            )
        else:
            warnings += _fruitless_paths(db, site, is_settled=is_settled)
        lacking = Counter(field for fields in recent for field in fields if field)
        if fields := [field for field, pages in lacking.items() if pages == len(recent)]:
            warnings.append(
                f"The rule {site.name} has stopped matching: its paths for {', '.join(fields)}"
                f" found nothing on the last {len(recent)} pages."
            )
    return warnings


def _fruitless_paths(db: WebDb, site: SiteSettings, *, is_settled: bool) -> Iterator[str]:
    for kind, is_used, lack in (
        (Kind.SUGGESTION, site.suggest_url, "suggest_path found no term in the last {} answers"),
        (Kind.LIST, site.lists.start, "lists.entries found no link on the last {} lists"),
    ):
        so_far = terms.yield_of(db, site.name, kind)
        enough = _EMPTY_RUN if so_far.ever_found else 1 if is_settled else _RECENT_PAGES
        if is_used and so_far.empty_in_a_row >= enough:
            yield f"Check the rule {site.name}: its {lack.format(so_far.empty_in_a_row)}."
