"""Finding encyclopedia entries by term, by suggestion and by list."""

import json
from collections.abc import Iterable
from itertools import islice

import msgspec

from wellhead import extract, urls
from wellhead.crawl import reasons
from wellhead.crawl.discovery import Discovery, new_row
from wellhead.crawl.plan import Plan
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State, UrlRow
from wellhead.store.webdb import WebDb, standing

ENTRY_PRIORITY = 0.99
LISTING_PRIORITY = 0.98
"""Below entries, so that a crawl with a budget has pages to show for it."""

_TERMS_AT_ONCE = 2000
_ON_HOSTS = "state IN (0, 1, 2, 3, 4) AND host IN (SELECT value FROM json_each(?))"
_DISCOVER = """
INSERT INTO terms VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET round = ?2, source = ?3
WHERE round > ?2
"""
_NO_LONGER_ASKED = """
state = 0 AND kind = ? AND site = ? AND fetched_at IS NULL AND parent IS NULL AND NOT seed
AND key NOT IN (SELECT key FROM lookups)
AND url NOT IN (SELECT target FROM urls WHERE target IS NOT NULL)
"""


class Yield(msgspec.Struct):
    """What a rule's present paths have made of its lists, or of its suggestion answers."""

    ever_found: bool = False
    empty_in_a_row: int = 0


def yield_of(db: WebDb, site: str | None, kind: Kind) -> Yield:
    return msgspec.json.decode(db.get(_yield_key(site, kind)) or "{}", type=Yield)


def _yield_key(site: str | None, kind: int) -> str:
    return f"{Kind(kind).name.lower()} yield of {site}"


class TermFinder:
    """The user's terms are round 0; what is suggested for a term is of the next round."""

    def __init__(self, db: WebDb, plan: Plan, discovery: Discovery) -> None:
        self._db = db
        self._plan = plan
        self._discovery = discovery

    def plant(self) -> None:
        """Queue what the rules and the user's terms ask for, if either has changed."""
        db, version = self._db, self._plan.terms_version()
        if version == db.get("terms_version"):
            return
        db.put("terms_version", version)
        db.sql.execute("DELETE FROM lookups")
        db.sql.execute("DELETE FROM terms WHERE round = 0")
        db.sql.executemany("REPLACE INTO terms VALUES (?, 0, NULL)", zip(self._plan.terms))
        self._look_up(db.sql.execute("SELECT term, round FROM terms"))
        for rule in self._plan.rules:
            starts = list(map(urls.from_user, rule.settings.lists.start))
            self._discovery.offer(asked_by(rule.name, url, Kind.LIST) for url in starts)
            named = filter(None, [rule.entry_url("a"), rule.suggest_url("a"), *starts])
            hosts = list(map(urls.host, named))
            self._follow_renaming(rule, hosts)
            self._drop_unasked(rule, hosts)
            site = rule.settings
            self._reread(rule, Kind.LIST, (site.lists.entries, site.lists.branches, site.browser))
            self._reread(rule, Kind.SUGGESTION, (site.suggest_path, site.term_encoding))

    def note_yield(self, asked: UrlRow, found: bool) -> None:
        was = yield_of(self._db, asked.site, Kind(asked.kind))
        now = Yield(True, 0) if found else Yield(was.ever_found, was.empty_in_a_row + 1)
        self._db.put(_yield_key(asked.site, asked.kind), msgspec.json.encode(now))

    def take_suggestions(self, asked: UrlRow, terms: list[str]) -> None:
        self.note_yield(asked, bool(terms))
        query = "SELECT round + 1 FROM terms JOIN lookups USING (term) WHERE term = ?"
        found = self._db.value(
            f"{query} AND site = ? AND kind = ?", asked.anchor, asked.site, int(Kind.SUGGESTION)
        )
        if found:  # The term may have left the list since it was sent.
            add = self._db.sql.execute
            new = [term for term in terms if add(_DISCOVER, (term, found, asked.site)).rowcount]
            self._look_up((term, found) for term in new)

    def _look_up(self, terms: Iterable[tuple[str, int]]) -> None:
        terms = iter(terms)
        while some := list(islice(terms, _TERMS_AT_ONCE)):
            rows = [row for term in some for rule in self._plan.rules for row in _asks(rule, *term)]
            lookups = [(row.anchor, row.site, row.kind, row.key) for row in rows]
            self._db.sql.executemany("REPLACE INTO lookups VALUES (?, ?, ?, ?)", lookups)
            self._discovery.offer(rows)

    def _follow_renaming(self, rule: extract.Rule, hosts: list[str]) -> None:
        """A URL names the rule that asked for it, and a list cannot be read without one."""
        self._db.sql.execute(
            f"UPDATE urls SET site = ? WHERE {_ON_HOSTS}"
            " AND site IS NOT NULL AND site NOT IN (SELECT value FROM json_each(?))",
            (rule.name, json.dumps(hosts), json.dumps([each.name for each in self._plan.rules])),
        )

    def _drop_unasked(self, rule: extract.Rule, hosts: list[str]) -> None:
        """A wrong address or list, once put right, must not leave its requests in the queue."""
        kinds = [Kind.SUGGESTION]
        # Otherwise a list or a link may have led to the same entry.
        if not rule.settings.lists.start and all(map(self._discovery.scope.closing_rule, hosts)):
            kinds.append(Kind.ENTRY)
        for kind in kinds:
            self._db.forget(self._db.walk(_NO_LONGER_ASKED, int(kind), rule.name))

    def _reread(self, rule: extract.Rule, kind: Kind, paths: object) -> None:
        """Fetch the lists or suggestions again if they were read by other paths."""
        db, name = self._db, f"{kind.name.lower()} paths of {rule.name}"
        earlier, version = db.get(name), msgspec.json.encode(paths)
        db.put(name, version)
        if earlier in (None, version):
            return
        db.put(_yield_key(rule.name, kind), None)
        for row in db.walk("kind = ? AND site = ? AND fetched_at", int(kind), rule.name):
            before = standing(row)
            row.etag = row.last_modified = None  # A 304 would bring nothing to read.
            if row.state > State.PROCESSING and row.reason not in reasons.BY_RULE:
                row.state, row.reason, row.detail = State.WAITING, reasons.DUE, ""
            db.save_url(row, before)


def _asks(rule: extract.Rule, term: str, found_in_round: int) -> list[UrlRow]:
    addresses = {Kind.ENTRY: rule.entry_url(term)}
    if found_in_round < rule.settings.suggest_rounds:
        addresses[Kind.SUGGESTION] = rule.suggest_url(term)
    return [asked_by(rule.name, url, kind, term) for kind, url in addresses.items() if url]


def asked_by(site: str | None, url: str, kind: Kind, term: str = "") -> UrlRow:
    row = new_row(url, kind, ENTRY_PRIORITY if kind == Kind.ENTRY else LISTING_PRIORITY)
    row.site, row.anchor = site, term
    return row
