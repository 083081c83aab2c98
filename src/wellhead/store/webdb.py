"""The web DB: every known URL, its state, and the pages and links found there.

Only the owner writes, in one long transaction a commit. Other processes read the last commit.
"""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from msgspec.structs import astuple

from wellhead import urls
from wellhead.store import sqlite
from wellhead.store.outcomes import Kind
from wellhead.store.rows import PageRow, State, UrlRow

FORMAT = 1
NAME = "webdb.sqlite"

_URL_SLOTS = ", ".join("?" * len(UrlRow.__struct_fields__))
# OR FAIL spares SQLite a journal for undoing each statement; any failure ends the transaction.
_INSERT_URL = f"INSERT OR FAIL INTO urls VALUES ({_URL_SLOTS})"
_UPDATE_URL = "UPDATE OR FAIL urls SET {} WHERE key = ?1".format(
    ", ".join(f"{name} = ?{n}" for n, name in enumerate(UrlRow.__struct_fields__[1:], 2))
)
_SAVE_PAGE = f"REPLACE INTO pages VALUES ({', '.join('?' * len(PageRow.__struct_fields__))})"
_COUNT_HOST = "INSERT INTO hosts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET " + ", ".join(
    f"{name} = {name} + excluded.{name}" for name in map(str.lower, State.__members__)
)
AMONG = "key IN (SELECT value FROM json_each(?))"
_ROWS_AT_ONCE = 5000

Standing = tuple[str, int, str] | None


def standing(row: UrlRow) -> Standing:
    """What a row adds to the counts. Sitemaps are the crawler's own business, and add nothing."""
    return None if row.kind == Kind.SITEMAP else (row.host, row.state, row.reason)


def delete(collection: Path) -> None:
    """The log goes first: beside a new file it would corrupt it."""
    for ending in ("-wal", "-shm", ""):
        (collection / (NAME + ending)).unlink(missing_ok=True)


class WebDb:
    def __init__(self, collection: Path | None) -> None:
        """With no collection, an empty one in memory."""
        schema = files("wellhead.store").joinpath("webdb.sql").read_text("utf-8")
        self.sql = sqlite.connect(
            collection / NAME if collection else Path(":memory:"), schema, FORMAT
        )
        try:
            # The index's marker must never name a commit that a power cut could undo.
            self.sql.execute("PRAGMA synchronous = FULL")
            self.sql.execute("PRAGMA cache_size = -65536")
            self.sql.execute("PRAGMA wal_autocheckpoint = 16384")
            if self.get("id") is None:
                with self.sql:
                    self.sql.execute("INSERT OR IGNORE INTO meta VALUES ('id', hex(randomblob(8)))")
            self.id: str = self.get("id")
            self.revision: int = self.get("revision")
            self.shown: int = self.get("shown")
            self.link_changes: int = self.get("link_changes")
        except BaseException:
            self.sql.close()
            raise
        self.arrivals: dict[str, float] = {}
        """Hosts that got waiting URLs, with the best priority; the frontier takes these away."""
        self._moves: Counter[Standing] = Counter()

    def close(self) -> None:
        self.sql.close()

    def commit(self) -> None:
        self._moves.pop(None, None)
        hosts: dict[str, list[int]] = defaultdict(lambda: [0] * len(State))
        reasons: Counter[tuple[int, str]] = Counter()
        for moved, change in self._moves.items():
            if moved and change:
                host, state, reason = moved
                hosts[host][state] += change
                reasons[state, reason] += change
        self._moves.clear()
        self.sql.executemany(_COUNT_HOST, [(host, *counts) for host, counts in hosts.items()])
        self.sql.executemany(
            "INSERT INTO reasons VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + ?3",
            [(*reason, change) for reason, change in reasons.items()],
        )
        if self.sql.in_transaction:
            self.put("revision", self.revision)
            self.put("shown", self.shown)
            self.put("link_changes", self.link_changes)
        self.sql.commit()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.sql.execute(query, parameters).fetchone()
        return row and row[0]

    def get(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def put(self, name: str, value: object) -> None:
        self.sql.execute("REPLACE INTO meta VALUES (?, ?)", (name, value))

    def url(self, key: int) -> UrlRow | None:
        row = self.sql.execute("SELECT * FROM urls WHERE key = ?", (key,)).fetchone()
        return row and UrlRow(*row)

    def rows(self, condition: str, *parameters: object) -> list[UrlRow]:
        rows = self.sql.execute(f"SELECT * FROM urls WHERE {condition}", parameters)
        return [UrlRow(*row) for row in rows]

    def urls_among(self, keys: Iterable[int]) -> list[UrlRow]:
        return self.rows(AMONG, json.dumps(list(keys)))

    def walk(self, condition: str = "1", *parameters: object) -> Iterator[UrlRow]:
        """The matching rows, a few at a time, so that each may be saved on the way."""
        found = self.sql.execute(f"SELECT key FROM urls WHERE {condition}", parameters)
        return self._rows(array("q", (key for (key,) in found)))

    def rows_of(self, known_urls: Iterable[str]) -> Iterator[UrlRow]:
        return self._rows(urls.keys(known_urls))

    def _rows(self, keys: Sequence[int]) -> Iterator[UrlRow]:
        for start in range(0, len(keys), _ROWS_AT_ONCE):
            yield from self.urls_among(keys[start : start + _ROWS_AT_ONCE])

    def redirect_chain(self, key: int) -> list[UrlRow]:
        """A URL and the known ones that it redirects through, each once."""
        chain: dict[int, UrlRow] = {}
        while key not in chain and (row := self.url(key)):
            chain[key] = row
            key = urls.key(row.target) if row.target else key
        return list(chain.values())

    def add_urls(self, rows: Sequence[UrlRow]) -> None:
        self.sql.executemany(_INSERT_URL, map(astuple, rows))
        for row in rows:
            self._count(row, None)

    def save_url(self, row: UrlRow, before: Standing) -> None:
        """Write a changed row; `before` is its `standing` as it was read."""
        self.sql.execute(_UPDATE_URL, astuple(row))
        self._count(row, before)

    def forget(self, rows: Iterable[UrlRow]) -> None:
        """Only for URLs that were never fetched, of which no segment knows."""
        for row in rows:
            self.sql.execute("DELETE FROM urls WHERE key = ?", (row.key,))
            self._moves[standing(row)] -= 1

    def move(self, rows: Sequence[UrlRow], state: State, reason: str = "") -> None:
        """Put rows into the waiting or the processing state."""
        self.sql.executemany(
            "UPDATE urls SET state = ?, reason = ?, detail = '' WHERE key = ?",
            [(int(state), reason, row.key) for row in rows],
        )
        for row in rows:
            before = standing(row)
            row.state, row.reason, row.detail = state, reason, ""
            self._count(row, before)

    def move_where(self, state: State, reason: str, condition: str, *parameters: object) -> int:
        moved = 0
        for row in self.walk(condition, *parameters):
            self.move([row], state, reason)
            moved += 1
        return moved

    def set_priorities(self, priorities: Iterable[tuple[int, float]]) -> None:
        """Reorder waiting URLs; seeds stay ahead."""
        for key, priority in priorities:
            for (host,) in self.sql.execute(
                "UPDATE urls SET priority = ? WHERE key = ? AND state = 0 AND seed = 0"
                " AND kind = 1 RETURNING host",
                (priority, key),
            ).fetchall():
                self._arrive(host, priority)

    def best_waiting(
        self, host: str, count: int, above: float = -1.0, *, untried: bool = False
    ) -> list[UrlRow]:
        """`untried` leaves out the URLs whose last fetch failed."""
        condition = f"state = 0 AND host = ? AND priority > ?{' AND tries = 0' * untried}"
        return self.rows(f"{condition} ORDER BY priority DESC LIMIT ?", host, above, count)

    def waiting_hosts(self) -> Iterator[tuple[str, float]]:
        """Each host that has waiting URLs, and its best priority: one index seek a host."""
        query = (
            "SELECT host, priority FROM urls WHERE state = 0 AND host > ?"
            " ORDER BY host, priority DESC LIMIT 1"
        )
        host = ""
        while row := self.sql.execute(query, (host,)).fetchone():
            host = row[0]
            yield row

    def page(self, key: int) -> PageRow | None:
        row = self.sql.execute("SELECT * FROM pages WHERE key = ?", (key,)).fetchone()
        return row and PageRow(*row)

    def stored_page(self, key: int) -> PageRow | None:
        page = self.page(key)
        return page if page and page.segment else None

    def pages(self, condition: str, *parameters: object) -> Iterator[PageRow]:
        rows = self.sql.execute(f"SELECT * FROM pages WHERE {condition}", parameters)
        return (PageRow(*row) for row in rows)

    def save_page(self, page: PageRow, *, shown: bool, changed: bool = False) -> None:
        """Write a page, with a new revision if the index has to follow."""
        if shown != page.shown or (shown and changed):
            self.revision += 1
            self.shown += shown - page.shown
            page.shown, page.revision = int(shown), self.revision
            page.first_revision = page.first_revision or self.revision
        self.sql.execute(_SAVE_PAGE, astuple(page))

    def _count(self, row: UrlRow, before: Standing) -> None:
        self._moves[before] -= 1
        self._moves[standing(row)] += 1
        if row.state == State.WAITING:
            self._arrive(row.host, row.priority)

    def _arrive(self, host: str, priority: float) -> None:
        if priority > self.arrivals.get(host, -1.0):
            self.arrivals[host] = priority
