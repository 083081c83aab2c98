"""Finding encyclopedia entries by term, by suggestion and by list."""

from collections.abc import Iterable

from wellhead import urls
from wellhead.crawl.discovery import Discovery, new_row
from wellhead.crawl.plan import Plan
from wellhead.store.outcomes import Kind
from wellhead.store.rows import UrlRow
from wellhead.store.webdb import WebDb

ENTRY_PRIORITY = 0.99
LISTING_PRIORITY = 0.98
"""Below entries, so that a crawl with a budget has pages to show for it."""


class TermFinder:
    def __init__(self, db: WebDb, plan: Plan, discovery: Discovery) -> None:
        self._db = db
        self._plan = plan
        self._discovery = discovery

    def plant(self) -> None:
        """Queue what the rules and the user's terms ask for, if either has changed."""
        version = self._plan.terms_version()
        if version == self._db.get("terms_version"):
            return
        self._db.put("terms_version", version)
        self._db.sql.execute("DELETE FROM lookups")
        self._db.sql.execute("DELETE FROM terms WHERE round = 0")
        own = [(term,) for term in self._plan.terms]
        self._db.sql.executemany("REPLACE INTO terms VALUES (?, 0, NULL)", own)
        self._look_up(self._db.sql.execute("SELECT term, round FROM terms").fetchall())
        self._discovery.offer(
            asked_by(site.name, urls.from_user(start), Kind.LIST)
            for site in self._plan.settings.sites
            for start in site.lists.start
        )

    def take_suggestions(self, asked: UrlRow, terms: list[str]) -> None:
        """`asked.depth` is the round of the term that was sent."""
        query = "INSERT OR IGNORE INTO terms VALUES (?, ?, ?)"
        found = asked.depth + 1
        new = [t for t in terms if self._db.sql.execute(query, (t, found, asked.site)).rowcount]
        self._look_up((term, found) for term in new)

    def _look_up(self, terms: Iterable[tuple[str, int]]) -> None:
        lookups, rows = [], []
        for term, found_in_round in terms:
            for rule in self._plan.rules:
                suggests = found_in_round < rule.settings.suggest_rounds
                for kind, url in (
                    (Kind.ENTRY, rule.entry_url(term)),
                    (Kind.SUGGESTION, rule.suggest_url(term) if suggests else None),
                ):
                    if url:
                        row = asked_by(rule.name, url, kind)
                        row.anchor = term
                        row.depth = found_in_round if kind == Kind.SUGGESTION else 0
                        rows.append(row)
                        lookups.append((term, rule.name, int(kind), row.key))
        self._db.sql.executemany("REPLACE INTO lookups VALUES (?, ?, ?, ?)", lookups)
        self._discovery.offer(rows)


def asked_by(site: str | None, url: str, kind: Kind) -> UrlRow:
    row = new_row(url, kind, ENTRY_PRIORITY if kind == Kind.ENTRY else LISTING_PRIORITY)
    row.site = site
    return row
