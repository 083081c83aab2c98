"""Taking URLs into the web DB, and keeping each one's state true to the rules."""

import json
from array import array
from collections.abc import Iterable, Sequence

from wellhead import links, urls
from wellhead.crawl import reasons, states
from wellhead.crawl.plan import Plan
from wellhead.crawl.scope import Scope, is_other_file
from wellhead.store.outcomes import Kind
from wellhead.store.rows import State, UrlRow
from wellhead.store.webdb import AMONG, WebDb, standing

SEED_PRIORITY = 2.0
"""Links get priorities from 0 to 1."""
_MOST_SEEN = 400_000
_UNSEEN = 1 << 40


def new_row(url: str, kind: Kind, priority: float) -> UrlRow:
    return UrlRow(urls.key(url), url, urls.host(url), int(kind), priority, reason=reasons.NEW)


class Discovery:
    def __init__(self, db: WebDb, plan: Plan, scope: Scope) -> None:
        self._db = db
        self.scope = scope
        self._focused = bool(plan.topics)
        self._counts_depth = plan.settings.crawl.depth is not None
        self._seen: dict[int, int] = {}
        """Nearly every link is a known one: this answers for those without asking SQLite.

        The value ranks the best way that led there, as far as the rules care; lower is better.
        """

    def follow(
        self, source: UrlRow, targets: list[str], keys: Sequence[int], anchors: bytes, way: UrlRow
    ) -> None:
        """Take a page's links. `way` holds what each inherits: depth, drift, priority and so on."""
        rank = way.drift * self._focused << 20 | way.depth * self._counts_depth
        seen = self._seen
        fresh = [n for n, key in enumerate(keys) if seen.get(key, _UNSEEN) > rank]
        if not fresh:
            return
        texts = links.unpack_anchors(anchors) if anchors and self._focused else None
        self.offer(
            UrlRow(
                keys[n],
                targets[n],
                urls.host(targets[n]),
                way.kind,
                way.priority,
                reason=reasons.NEW,
                parent=source.key,
                anchor=texts[n] if texts else "",
                depth=way.depth,
                drift=way.drift,
                repeats=way.repeats,
                parent_skeleton=way.parent_skeleton,
            )
            for n in fresh
        )
        if len(seen) > _MOST_SEEN:
            seen.clear()
        if not way.repeats:  # A URL behind a trap may yet be reached in a better way.
            seen.update({keys[n]: rank for n in fresh})

    def offer(self, offered: Iterable[UrlRow]) -> None:
        """Add the URLs that are new; a known one keeps the better of the two ways to it."""
        rows = {row.key: row for row in offered}
        improved = [
            known for known in self._db.urls_among(rows) if self._merge(known, rows.pop(known.key))
        ]
        for row in rows.values():
            self._apply_bar(row)
        self._db.add_urls(list(rows.values()))
        while improved:
            improved = [row for source in improved for row in self._pass_on(source)]

    def settle(self, row: UrlRow) -> None:
        """Bar or admit a row and its page, as the rules say now. The caller saves the row."""
        was_barred = row.reason in reasons.BY_RULE
        barred = self._apply_bar(row)
        if barred == was_barred:
            return
        page = self._db.stored_page(row.key)
        if page:
            self._db.save_page(page, shown=not barred and not page.refusal)
        if page and not barred:
            states.rest(row, page.refusal)
            if row.fetched_at and row.interval_seconds:
                row.due = row.fetched_at + row.interval_seconds
        elif not barred:
            row.state, row.reason, row.detail = State.WAITING, reasons.NEW, ""

    def reconsider(self, condition: str = "1", *parameters: object) -> None:
        """Hold known URLs against rules that have changed."""
        for row in self._db.walk(condition, *parameters):
            before, detail = standing(row), row.detail
            was = row.state, row.reason
            self.settle(row)
            if (row.state, row.reason) != was or row.detail != detail:
                self._db.save_url(row, before)

    def reconsider_hosts(self, hosts: Iterable[str]) -> None:
        condition = "state IN (0, 1, 2, 3, 4) AND host IN (SELECT value FROM json_each(?))"
        self.reconsider(condition, json.dumps(list(hosts)))

    def waiting_among(self, keys: Sequence[int]) -> set[int]:
        query = f"SELECT key FROM urls WHERE {AMONG} AND +state = 0"
        return {key for (key,) in self._db.sql.execute(query, (json.dumps(list(keys)),))}

    def _apply_bar(self, row: UrlRow) -> bool:
        if bar := self.scope.bar(row):
            row.reason, row.detail = bar
            failed = row.reason == reasons.TOO_MANY_REDIRECTS
            row.state, row.due = State.ERROR if failed else State.DISCARDED, None
        return bar is not None

    def _merge(self, row: UrlRow, offered: UrlRow) -> bool:
        """Returns whether the way to the row got better in a manner that its links inherit."""
        shorter = self._counts_depth and offered.depth < row.depth
        closer = offered.drift < row.drift
        kind = _joint_kind(row, offered)
        if row.kind == Kind.IMPORT and (not kind or self.scope.bar(offered)):
            return False  # An imported page stays one unless the crawl may fetch it.
        if not (
            shorter
            or closer
            or offered.seed
            or kind != row.kind
            or offered.repeats < row.repeats
            or offered.hops < row.hops
            or (offered.depth < row.depth and row.reason == reasons.TOO_DEEP)
        ):
            return False
        before = standing(row)
        if row.kind == Kind.IMPORT:
            row.depth, row.parent = offered.depth, offered.parent
        row.depth, row.drift = min(row.depth, offered.depth), min(row.drift, offered.drift)
        row.repeats, row.hops = min(row.repeats, offered.repeats), min(row.hops, offered.hops)
        row.priority = offered.priority if offered.seed else max(row.priority, offered.priority)
        row.seed, row.site = row.seed or offered.seed, offered.site or row.site
        row.interval_seconds = offered.interval_seconds or row.interval_seconds
        if reads_differently(row.kind, kind) and row.state > State.PROCESSING:
            row.etag = row.last_modified = None
            if row.reason not in reasons.BY_RULE:
                row.state, row.reason, row.detail = State.WAITING, reasons.NEW, ""
        row.kind = kind
        self.settle(row)
        self._db.save_url(row, before)
        return (shorter or closer) and row.fetched_at is not None

    def _pass_on(self, source: UrlRow) -> list[UrlRow]:
        """Hand a better way on to the links that were taken from this page before."""
        stored = self._db.value("SELECT targets FROM links WHERE key = ?", source.key)
        keys = [urls.key(source.target)] if source.target else array("q", stored or b"")
        way = UrlRow(0, "", "", Kind.IMPORT, repeats=_UNSEEN, hops=_UNSEEN)
        way.depth = source.depth + (source.target is None)
        way.drift = source.drift if source.target else drift_after(source)
        return [row for row in self._db.urls_among(keys) if self._merge(row, way)]


def drift_after(source: UrlRow) -> int:
    return source.drift + 1 if source.reason == reasons.OFF_TOPIC else 0


def reads_differently(one: int, other: int) -> bool:
    return one != other and {one, other} != {Kind.PAGE, Kind.ENTRY}


def _joint_kind(row: UrlRow, offered: UrlRow) -> int:
    # Any page may name any URL as its feed, so that must never hide a page.
    if offered.kind == Kind.SITEMAP:
        return offered.kind if row.reason == reasons.FILE_TYPE else row.kind
    if row.kind == Kind.SITEMAP:
        is_page = offered.kind and row.reason != reasons.LISTING and not is_other_file(row.url)
        return offered.kind if is_page else row.kind
    return max(row.kind, offered.kind)
