"""Opening a versioned SQLite store."""

import sqlite3
from pathlib import Path

from wellhead.errors import FormatError, WellheadError

# These say nothing against the file itself, so no repair may take them for damage.
_SURROUNDINGS = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open the store, making it from `schema` (all IF NOT EXISTS) if it is new."""
    try:
        return _open(path, schema, version)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in _SURROUNDINGS:
            raise
        raise WellheadError(
            f"cannot write to {path}: {error}. Even to be read, it needs a writable folder"
            " and some free space"
        ) from error


def _open(path: Path, schema: str, version: int) -> sqlite3.Connection:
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
