"""What visitors searched for: counts only, and nothing about who asked.

Counting is a dictionary update. A background thread adds the counts to `visits.sqlite`, which
every server process shares, so no search waits for the disk.
"""

import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from wellhead.errors import FormatError

Kind = Literal["entry", "query", "wanted"]

FORMAT = 1
FILE_NAME = "visits.sqlite"
FLUSH_SECONDS = 1.0
BUSY_FLUSH_SECONDS = 5.0
BUSY_ROWS = 300
"""After a batch this large the next waits longer: writing takes its time from searches."""
MAX_ROWS = 10_000
"""Of each kind, on disk and in memory."""

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS counts (
    kind TEXT, text TEXT, count INTEGER NOT NULL, last_seen INTEGER NOT NULL,
    dismissed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, text)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
# One statement for a whole batch: a row at a time would wrestle searches for the interpreter.
ADD = """
INSERT INTO counts (kind, text, count, last_seen) SELECT ?, key, value, ? FROM json_each(?) WHERE 1
ON CONFLICT DO UPDATE SET count = count + excluded.count, last_seen = excluded.last_seen
"""
# The newest rows stay beside the largest, or a full store would never admit a rising query.
PRUNE = """
DELETE FROM counts WHERE kind = :kind AND text NOT IN (
    SELECT * FROM (SELECT text FROM counts WHERE kind = :kind ORDER BY count DESC LIMIT :keep)
    UNION
    SELECT * FROM (SELECT text FROM counts WHERE kind = :kind ORDER BY last_seen DESC LIMIT :keep)
)
"""

log = logging.getLogger(__name__)


class Visits:
    """Counts that cannot be written (a read-only folder, a full disk) wait in memory."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._pending: dict[Kind, Counter[str]] = {}
        self._closed = threading.Event()
        self._flusher: threading.Thread | None = None
        self._warned = False

    def count(self, kind: Kind, text: str, times: int = 1) -> None:
        with self._lock:
            pending = self._pending.get(kind)
            if pending is None:
                pending = self._pending[kind] = Counter()
            if len(pending) < MAX_ROWS or text in pending:
                pending[text] = pending.get(text, 0) + times
            if self._flusher is None:
                self._flusher = threading.Thread(target=self._keep_flushing, daemon=True)
                self._flusher.start()

    def top(self, kind: Kind, n: int) -> list[tuple[str, int]]:
        """The `n` largest counts, this process's latest included."""
        with self._flushing:
            with self._lock:
                counts = Counter(self._pending.get(kind))
            for text, count, dismissed in self._stored(kind, n, list(counts)[:n]):
                counts[text] = 0 if dismissed else counts[text] + count
        return sorted((+counts).items(), key=lambda row: (-row[1], row[0]))[:n]

    def dismiss(self, kind: Kind, text: str) -> None:
        """Keep `text` out of `top`, however often it is counted again."""
        self.flush()
        with self._writing() as database:
            database.execute(
                "INSERT INTO counts VALUES (?, ?, 0, ?, 1) ON CONFLICT DO UPDATE SET dismissed = 1",
                (kind, text, int(time.time())),
            )

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                batch, self._pending = self._pending, {}
            if not batch:
                return
            try:
                self._add(batch)
            except (sqlite3.Error, FormatError) as error:
                self._warn(error)
                for kind, counts in batch.items():
                    for text, times in counts.items():
                        self.count(kind, text, times)

    def close(self) -> None:
        self._closed.set()
        if self._flusher is not None:
            self._flusher.join()
        self.flush()

    def _keep_flushing(self) -> None:
        rest_seconds = FLUSH_SECONDS
        while not self._closed.wait(rest_seconds):
            with self._lock:
                rows = sum(map(len, self._pending.values()))
            self.flush()
            rest_seconds = BUSY_FLUSH_SECONDS if rows > BUSY_ROWS else FLUSH_SECONDS

    def _add(self, batch: dict[Kind, Counter[str]]) -> None:
        now = int(time.time())
        with self._writing() as database:
            for kind, counts in batch.items():
                database.execute(ADD, (kind, now, msgspec.json.encode(counts).decode()))
                size = database.execute("SELECT count(*) FROM counts WHERE kind = ?", (kind,))
                if size.fetchone()[0] > MAX_ROWS:
                    database.execute(PRUNE, {"kind": kind, "keep": MAX_ROWS // 3})

    def _stored(self, kind: Kind, n: int, also: list[str]) -> set[tuple[str, int, bool]]:
        if not self._path.exists():
            return set()
        columns = "SELECT text, count, dismissed FROM counts WHERE kind = ?"
        try:
            with closing(sqlite3.connect(self._path)) as database:
                if self._format(database) == 0:
                    return set()
                largest = f"{columns} AND NOT dismissed ORDER BY count DESC, text LIMIT ?"
                named = f"{columns} AND text IN ({','.join('?' * len(also))})"
                return {
                    *database.execute(largest, (kind, n)),
                    *database.execute(named, (kind, *also)),
                }
        except (sqlite3.Error, FormatError) as error:
            self._warn(error)
            return set()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        # A rollback journal, not WAL: the file stays readable in a folder that became read-only.
        with closing(sqlite3.connect(self._path, isolation_level="IMMEDIATE")) as database:
            if self._format(database) == 0:
                database.executescript(SCHEMA)
            with database:
                yield database

    def _format(self, database: sqlite3.Connection) -> int:
        found: int = database.execute("PRAGMA user_version").fetchone()[0]
        if found not in (0, FORMAT):
            raise FormatError(self._path, found, FORMAT)
        return found

    def _warn(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            log.warning("Search counts are not being saved in %s: %s", self._path, error)
