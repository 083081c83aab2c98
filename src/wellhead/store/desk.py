"""`desk.sqlite`: people's decisions, which nothing can derive, and requests for the owner."""

import sqlite3
from collections import defaultdict
from pathlib import Path

import msgspec

from wellhead.errors import WellheadError
from wellhead.store import sqlite

_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS removals (target TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (
    page TEXT, topic TEXT, relevant INTEGER NOT NULL, PRIMARY KEY (page, topic)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS inbox (number INTEGER PRIMARY KEY AUTOINCREMENT, request BLOB NOT NULL)
"""


class Retry(msgspec.Struct, tag=True):
    """Queue failed URLs again: one URL, one host's, or all."""

    target: str | None = None


class Marked(msgspec.Struct, tag=True):
    page: str
    relevant: bool


class Removed(msgspec.Struct, tag=True):
    """A page or a host was removed or restored."""

    target: str


class Stop(msgspec.Struct, tag=True):
    process: int


Request = Retry | Marked | Removed | Stop
_read_request = msgspec.json.Decoder(Request).decode


class Desk:
    def __init__(self, collection: Path) -> None:
        path = collection / "desk.sqlite"
        try:
            self._sql = sqlite.connect(path, _SCHEMA, _FORMAT)
        except sqlite3.DatabaseError as error:
            raise WellheadError(
                f"{path} is damaged ({error}), and nothing can rebuild it: restore it from a"
                " backup, or delete it and lose the removals and marks"
            ) from error

    def close(self) -> None:
        self._sql.close()

    def removals(self) -> list[str]:
        """The page ids and hosts that are kept out of the results for good."""
        return [target for (target,) in self._sql.execute("SELECT target FROM removals")]

    def set_removed(self, target: str, removed: bool) -> None:
        with self._sql:
            self._sql.execute("DELETE FROM removals WHERE target = ?", (target,))
            if removed:
                self._sql.execute("INSERT INTO removals VALUES (?)", (target,))
            self.post(Removed(target))

    def marks(self) -> dict[str, dict[str, bool]]:
        """By page id and topic: whether a person judged the page to be on that topic."""
        marks: dict[str, dict[str, bool]] = defaultdict(dict)
        for page, topic, relevant in self._sql.execute("SELECT * FROM marks"):
            marks[page][topic] = bool(relevant)
        return dict(marks)

    def mark(self, page: str, topics: list[str], relevant: bool) -> None:
        with self._sql:
            rows = [(page, topic, relevant) for topic in topics]
            self._sql.executemany("REPLACE INTO marks VALUES (?, ?, ?)", rows)
            self.post(Marked(page, relevant))

    def post(self, request: Request) -> None:
        with self._sql:
            self._sql.execute("INSERT INTO inbox VALUES (NULL, ?)", (msgspec.json.encode(request),))

    def requests(self) -> list[tuple[int, Request]]:
        rows = self._sql.execute("SELECT * FROM inbox ORDER BY number")
        return [(number, _read_request(request)) for number, request in rows]

    def clear_through(self, number: int) -> None:
        with self._sql:
            self._sql.execute("DELETE FROM inbox WHERE number <= ?", (number,))
