"""Opening a versioned SQLite store."""

import sqlite3
from pathlib import Path

from wellhead.errors import FormatError


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open the store, making it from `schema` (all IF NOT EXISTS) if it is new."""
    connection = sqlite3.connect(path, timeout=30)
    try:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found == 0:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(
                f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT"
            )
        elif found != version:
            raise FormatError(path, found, version)
    except BaseException:
        connection.close()
        raise
    return connection
