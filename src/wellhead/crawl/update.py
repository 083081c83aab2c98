"""Folding outcomes into the web DB: Nutch's updatedb. A crawl, a step and a repair all use this."""

from collections.abc import Sequence

import msgspec

from wellhead import urls
from wellhead.crawl import reasons, seeding, states, terms, traps
from wellhead.crawl.discovery import Discovery, drift_after, new_row, reads_differently
from wellhead.crawl.focus import Focus
from wellhead.crawl.plan import Plan
from wellhead.store.outcomes import Content, Kind, Outcome, Place, Result
from wellhead.store.rows import PageRow, State, UrlRow
from wellhead.store.webdb import WebDb, standing

_FEED_DEPTH = 1
"""Deeper pages mostly name feeds of their own comments."""
_SITEMAP_PRIORITY = 0.4


class Updater:
    def __init__(self, db: WebDb, plan: Plan, discovery: Discovery, focus: Focus | None) -> None:
        self._db = db
        self._crawl = plan.settings.crawl
        self._discovery = discovery
        self._focus = focus
        self._repeats = traps.Repeats()
        self.term_finder = terms.TermFinder(db, plan, discovery)
        self._troubled = {host for (host,) in db.sql.execute("SELECT host FROM troubles")}
        # A sitemap's URLs are no number of links from a seed, so a depth leaves sitemaps out.
        self._uses_sitemaps = self._crawl.sitemaps and self._crawl.depth is None

    def fold(self, outcome: Outcome, place: Place, clues: bytes) -> int:
        """Returns the URL's key."""
        key = urls.key(outcome.url)
        if outcome.kind == Kind.ROBOTS:
            self._note_trouble(urls.host(outcome.url), outcome)
            self._fold_robots(outcome)
        elif outcome.result == Result.MOVED:
            if page := self._db.stored_page(key):
                page.move_to(place)
                self._db.save_page(page, shown=bool(page.shown))
        else:
            self._fold_url(key, outcome, place, clues)
        return key

    def withdraw(self, page: PageRow) -> None:
        """Forget a page's content. Its row stays, to tell the index that it has gone."""
        page.segment, page.rule, page.signature = None, None, b""
        self._db.save_page(page, shown=False)
        self._db.sql.execute("DELETE FROM links WHERE key = ?", (page.key,))
        self._keep_relevance(page.key, {}, replaces=True)
        self._db.link_changes += 1

    def _fold_url(self, key: int, outcome: Outcome, place: Place, clues: bytes) -> None:
        db = self._db
        known = db.url(key)
        row = known or UrlRow(key, outcome.url, _host_of(outcome.url), int(outcome.kind))
        if outcome.kind == Kind.IMPORT and row.host and outcome.at < (row.fetched_at or 0):
            return  # An archive's older capture must not replace a newer one.
        before = standing(row)
        bar = None
        if known is None or row.reason in reasons.BY_RULE:
            if outcome.kind == Kind.IMPORT:
                row.kind = Kind.IMPORT
            bar = self._discovery.scope.bar(row)
        page = None if row.fetched_at is None else db.page(key)
        if outcome.target and page and page.segment:
            outcome = states.as_outage(row, outcome)
        page = self._fold_page(row, page, outcome, place, barred=bar is not None)
        refusal = page.refusal if page and page.segment else None
        if outcome.result != Result.REREAD:
            states.advance(row, outcome, refusal, self._crawl)
            self._note_trouble(row.host, outcome)
            if outcome.kind and reads_differently(outcome.kind, row.kind):
                row.state, row.reason, row.etag, row.last_modified = 0, reasons.NEW, None, None
        elif row.state in (State.DONE, State.DISCARDED):
            states.rest(row, refusal)
        if bar:
            self._discovery.settle(row)
        if known:
            db.save_url(row, before)
        else:
            db.add_urls([row])
        if outcome.target:
            self._fold_redirect(row, outcome.target)
        elif outcome.links is not None:
            self._fold_links(row, outcome, outcome.links, clues)
        elif outcome.kind == Kind.SUGGESTION and outcome.result == Result.READ:
            self.term_finder.take_suggestions(row, outcome.terms)
        if self._focus and not clues:
            self._focus.note_no_page(key, outcome.target)

    def _fold_page(
        self, row: UrlRow, page: PageRow | None, outcome: Outcome, place: Place, *, barred: bool
    ) -> PageRow | None:
        db = self._db
        if content := outcome.content:
            if page is None or page.segment is None:
                self._credit_leads(row, content)
            self._keep_relevance(row.key, content.judgement.scores, replaces=page is not None)
            page = page or PageRow(row.key, first_crawled=outcome.at)
            if outcome.result == Result.READ:
                page.changed_at = outcome.at
            if place.parsed_length:
                page.move_to(place)
            page.title, page.digest, page.stamp = content.title, content.digest, content.stamp
            page.refusal, page.canonical = content.refusal, content.canonical
            page.rule, page.unmatched = content.rule, "\n".join(content.unmatched)
            page.signature = content.signature
            page.judgement = msgspec.msgpack.encode(content.judgement)
            shown = bool(page.segment) and not (content.refusal or barred)
            db.save_page(page, shown=shown, changed=True)
        elif page and page.segment and states.withdraws_page(outcome):
            self.withdraw(page)
        return page

    def _keep_relevance(self, key: int, scores: dict[str, float], *, replaces: bool) -> None:
        if replaces:
            self._db.sql.execute("DELETE FROM relevance WHERE key = ?", (key,))
        for name, score in scores.items():
            self._db.sql.execute("INSERT INTO relevance VALUES (?, ?, ?)", (key, name, score))

    def _credit_leads(self, row: UrlRow, content: Content) -> None:
        if not (content.judgement.topics and row.parent):
            return
        if parent := self._db.value("SELECT url FROM urls WHERE key = ? AND kind < 4", row.parent):
            self._db.sql.executemany(
                "INSERT INTO leads VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET pages = pages + 1",
                [
                    (name, is_host, url)
                    for name in content.judgement.topics
                    for is_host, url in enumerate((parent, urls.origin(parent) + "/"))
                ],
            )

    def _fold_links(self, row: UrlRow, outcome: Outcome, targets: list[str], clues: bytes) -> None:
        keys = urls.keys(targets)
        # Only pages have a skeleton, and only their links vouch for their targets.
        if outcome.skeleton and outcome.kind <= Kind.ENTRY:
            self._db.link_changes += self._db.sql.execute(
                "INSERT INTO links VALUES (NULL, ?, ?, ?) ON CONFLICT (key) DO UPDATE"
                " SET targets = ?2, anchors = ?3 WHERE targets != ?2 OR anchors != ?3",
                (row.key, keys.tobytes(), outcome.anchors),
            ).rowcount
        if row.kind == Kind.IMPORT or row.reason in reasons.BY_RULE:
            return
        repeats = self._repeats.after(row, outcome.skeleton)
        if outcome.kind == Kind.LIST:
            self.term_finder.note_yield(row, bool(targets))
            self._offer_asked(row, outcome, targets, repeats)
            return
        way = UrlRow(0, "", "", int(Kind.PAGE), self._priority(row, outcome), depth=row.depth + 1)
        way.drift, way.repeats, way.parent_skeleton = drift_after(row), repeats, outcome.skeleton
        self._discovery.follow(row, targets, keys, outcome.anchors, way)
        if outcome.listings and row.seed and not outcome.skeleton:
            # The user named this sitemap index, so its parts are read whatever the settings.
            self._offer_sitemaps(outcome.listings, row.key, row.depth)
        elif self._uses_sitemaps and (row.depth <= _FEED_DEPTH or not outcome.skeleton):
            self._offer_sitemaps(outcome.listings, row.key, row.depth + 1)
        if self._focus and clues:
            self._focus.learn(row, clues, keys)

    def _priority(self, source: UrlRow, outcome: Outcome) -> float:
        """Breadth first. With a topic, only the order among links that it has not scored."""
        breadth_first = 1 / (2 + source.depth)
        if self._focus is None:
            return breadth_first
        relevance = outcome.content.judgement.relevance if outcome.content else None
        return 1e-3 * (relevance or 0) + 1e-6 * breadth_first

    def _offer_asked(
        self, source: UrlRow, outcome: Outcome, entries: Sequence[str], repeats: int
    ) -> None:
        rows = [terms.asked_by(source.site, url, Kind.ENTRY) for url in entries]
        for url in outcome.listings:
            rows.append(row := terms.asked_by(source.site, url, Kind.LIST))
            row.repeats, row.parent_skeleton = repeats, outcome.skeleton
        for row in rows:
            row.parent, row.depth = source.key, source.depth + (row.kind == Kind.LIST)
        self._discovery.offer(rows)

    def _offer_sitemaps(self, sitemaps: Sequence[str], parent: int | None, depth: int) -> None:
        if not sitemaps:
            return
        rows = [new_row(url, Kind.SITEMAP, _SITEMAP_PRIORITY) for url in sitemaps]
        for row in rows:
            row.parent, row.depth = parent, depth
        self._discovery.offer(r for r in rows if not self._discovery.scope.closing_rule(r.host))

    def _fold_redirect(self, row: UrlRow, target: str) -> None:
        self._db.link_changes += 1
        chain = self._db.redirect_chain(row.key)
        if chain[-1].target == row.url:
            self._fail_loop(chain)
            return
        if row.kind == Kind.IMPORT or row.reason in reasons.BY_RULE:
            return
        if row.seed:
            seeding.add_root(self._db, self._discovery, target, self._crawl.scope)
        hop = new_row(target, Kind(row.kind), row.priority)
        hop.seed, hop.parent, hop.anchor, hop.site = row.seed, row.parent, row.anchor, row.site
        hop.depth, hop.drift, hop.hops = row.depth, row.drift, row.hops + 1
        hop.repeats, hop.parent_skeleton = row.repeats, row.parent_skeleton
        hop.interval_seconds = row.interval_seconds if row.seed else None
        self._discovery.offer([hop])

    def _fail_loop(self, chain: list[UrlRow]) -> None:
        detail = " → ".join(row.url for row in (*chain, chain[0]))
        for row in chain:
            if row.state == State.DONE:
                before = standing(row)
                row.state, row.reason, row.detail = State.ERROR, reasons.REDIRECT_LOOP, detail
                self._db.save_url(row, before)

    def _fold_robots(self, outcome: Outcome) -> None:
        if outcome.result != Result.READ:
            return
        db, origin = self._db, urls.origin(outcome.url)
        earlier = db.value("SELECT text FROM robots WHERE origin = ?", origin)
        db.sql.execute("REPLACE INTO robots VALUES (?, ?, ?)", (origin, outcome.detail, outcome.at))
        if earlier not in (None, outcome.detail):
            condition = "state = 3 AND host = ? AND reason = ?"
            db.move_where(State.WAITING, reasons.DUE, condition, urls.host(origin), reasons.ROBOTS)
        if self._uses_sitemaps:
            guessed = [] if self._crawl.scope == "web" else [f"{origin}/sitemap.xml"]
            self._offer_sitemaps(outcome.listings or guessed, None, 0)

    def _note_trouble(self, host: str, outcome: Outcome) -> None:
        if outcome.result == Result.HOST_FAILED:
            self._troubled.add(host)
            not_before = outcome.at + (outcome.retry_after_seconds or 0)
            self._db.sql.execute(
                "REPLACE INTO troubles VALUES (?, ?, ?, ?, ?)",
                (host, outcome.reason, outcome.detail, outcome.at, not_before),
            )
        elif host in self._troubled and outcome.kind and outcome.result != Result.SKIPPED:
            self._troubled.remove(host)
            self._db.sql.execute("DELETE FROM troubles WHERE host = ?", (host,))


def _host_of(page_id: str) -> str:
    """An imported record's id need not be a URL."""
    return urls.host(page_id) if page_id.startswith(("http://", "https://")) else ""
