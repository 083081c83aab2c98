"""Bringing the web DB in line with the seeds and the rules, when either has changed."""

from itertools import islice

from wellhead import urls
from wellhead.crawl import reasons
from wellhead.crawl.discovery import SEED_PRIORITY, Discovery, new_row
from wellhead.crawl.plan import Plan
from wellhead.crawl.scope import Scope, root_of
from wellhead.records import Seed
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State, UrlRow
from wellhead.store.webdb import WebDb, standing

_SEEDS_AT_ONCE = 20_000


def plant(db: WebDb, plan: Plan, removals: list[str]) -> Discovery:
    seeds_version, rules_version = plan.seeds_version(), plan.rules_version()
    roots = {url: bool(named) for url, named in db.sql.execute("SELECT * FROM roots")}
    if seeds_version == db.get("seeds_version"):
        discovery = Discovery(db, plan, Scope(plan, roots.items(), removals))
    else:
        discovery = _plant_seeds(db, plan, removals, roots)
        db.put("seeds_version", seeds_version)
    if rules_version != db.get("rules_version"):
        if db.get("rules_version"):
            discovery.reconsider()
            _retry_guarded(db)
        db.put("rules_version", rules_version)
    return discovery


def add_root(db: WebDb, discovery: Discovery, url: str, scope: str) -> None:
    """A seed has redirected here. The address guard still treats the host as a stranger."""
    root, host = root_of(url, scope), urls.host(url)
    db.sql.execute("INSERT OR IGNORE INTO roots VALUES (?, 0)", (root,))
    # Most seeds go only to https or to www: that must not cost a pass over the known URLs each.
    if discovery.scope.is_widened_by(root):
        is_near = scope != "domain" or discovery.scope.has_site(host)
        discovery.scope.add_root(root, named=False)
        discovery.reconsider_hosts({host} if is_near else _hosts_near(db, {host}, scope))


def _plant_seeds(db: WebDb, plan: Plan, removals: list[str], old: dict[str, bool]) -> Discovery:
    scope = plan.settings.crawl.scope
    seeds = {seed.url: seed for seed in plan.seeds()}
    roots = {root_of(url, scope): True for url in seeds}
    redirects = dict(db.sql.execute("SELECT url, target FROM urls WHERE target IS NOT NULL"))
    for url in redirects.keys() & seeds.keys():
        while (url := redirects.get(url)) and url not in seeds:
            seeds[url] = Seed(url)
            roots.setdefault(root_of(url, scope), False)
    db.sql.execute("DELETE FROM roots")
    db.sql.executemany("INSERT INTO roots VALUES (?, ?)", roots.items())
    discovery = Discovery(db, plan, Scope(plan, roots.items(), removals))

    for row in db.walk("seed > 0"):
        seed = seeds.get(row.url)
        if seed is None:
            before = standing(row)
            row.seed = 0
            discovery.settle(row)
            db.save_url(row, before)
        elif row.priority == _priority(seed) and seed.interval_seconds is None:
            del seeds[row.url]
    changed = {urls.host(root) for root, _ in roots.items() ^ old.items()}
    discovery.reconsider_hosts(_hosts_near(db, changed, scope))
    _retry_guarded(db)
    rows = map(_seed_row, seeds.values())
    while some := list(islice(rows, _SEEDS_AT_ONCE)):
        discovery.offer(some)
    return discovery


def _priority(seed: Seed) -> float:
    """Nutch's default score is 1; a score of 0 leaves a seed just ahead of every link."""
    return SEED_PRIORITY + max(0.0, 1.0 if seed.score is None else seed.score) - 1 + 1e-9


def _seed_row(seed: Seed) -> UrlRow:
    row = new_row(seed.url, Kind.PAGE, _priority(seed))
    row.seed, row.interval_seconds = 1, seed.interval_seconds
    return row


def _hosts_near(db: WebDb, hosts: set[str], scope: str) -> set[str]:
    """The hosts whose standing may depend on a root on one of these."""
    if scope != "domain":
        return hosts
    sites = set(map(urls.site, hosts))
    rows = db.sql.execute("SELECT DISTINCT host FROM urls")
    return {host for (host,) in rows if urls.site(host) in sites}


def _retry_guarded(db: WebDb) -> None:
    """The user may just have named the host or the network that the address guard refused."""
    if db.value("SELECT count FROM reasons WHERE state = 3 AND reason = ?", reasons.GUARDED):
        db.move_where(State.WAITING, reasons.DUE, "state = 3 AND reason = ?", reasons.GUARDED)
