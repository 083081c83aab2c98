"""The console's password, sessions and failed logins, shared by the server's processes.

`console.sqlite` holds only hashes: of the password (scrypt) and of each session's token.
"""

import hashlib
import hmac
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wellhead.collection.reading import is_collection
from wellhead.errors import DamageError, FormatError, InputError, WellheadError

FORMAT = 1
FILE_NAME = "console.sqlite"
SESSION_SECONDS = 12 * 3600
ATTEMPT_WINDOW_SECONDS = 60
ATTEMPTS_PER_CLIENT = 5
ATTEMPTS_IN_ALL = 30
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
"""Without the characters that are mistaken for one another."""

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS password (salt BLOB NOT NULL, hash BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sessions (hash BLOB PRIMARY KEY, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS attempts (client BLOB NOT NULL, at REAL NOT NULL);
PRAGMA user_version = {FORMAT};
"""


class TooManyAttemptsError(WellheadError):
    pass


def reset(folder: Path) -> str:
    """Make a new password, and end every session."""
    if not is_collection(folder):
        raise InputError(f"{folder} is not a collection")
    with _opened(folder, writing=True) as database:
        return _replace(database)


def create(folder: Path) -> str | None:
    """Make the first password; None if there is one already."""
    with _opened(folder, writing=True) as database:
        exists = database.execute("SELECT 1 FROM password").fetchone()
        return None if exists else _replace(database)


def log_in(folder: Path, password: str, client: str) -> str | None:
    """A new session's token, or None for a wrong password."""
    now = time.time()
    with _opened(folder, writing=True) as database:
        stored = database.execute("SELECT salt, hash FROM password").fetchone()
        if stored is None:
            return None
        salt, expected = stored
        who = _digest(salt.hex() + client)
        database.execute("DELETE FROM attempts WHERE at < ?", (now - ATTEMPT_WINDOW_SECONDS,))
        in_all, own = database.execute(
            "SELECT count(*), total(client = ?) FROM attempts", (who,)
        ).fetchone()
        if own >= ATTEMPTS_PER_CLIENT or in_all >= ATTEMPTS_IN_ALL:
            raise TooManyAttemptsError
        # Counted before it is judged, so that guesses sent side by side share the limit.
        database.execute("INSERT INTO attempts VALUES (?, ?)", (who, now))
    if not hmac.compare_digest(_stretch(password.strip(), salt), expected):
        return None
    token = secrets.token_urlsafe(32)
    with _opened(folder, writing=True) as database:
        database.execute("DELETE FROM attempts WHERE client = ?", (who,))
        database.execute("DELETE FROM sessions WHERE expires < ?", (now,))
        database.execute(
            "INSERT INTO sessions SELECT ?, ? FROM password WHERE salt = ?",
            (_digest(token), now + SESSION_SECONDS, salt),
        )
    return token


def log_out(folder: Path, token: str) -> None:
    with _opened(folder, writing=True) as database:
        database.execute("DELETE FROM sessions WHERE hash = ?", (_digest(token),))


def is_session(folder: Path, token: str) -> bool:
    with _opened(folder, writing=False) as database:
        query = "SELECT 1 FROM sessions WHERE hash = ? AND expires > ?"
        return database.execute(query, (_digest(token), time.time())).fetchone() is not None


def _replace(database: sqlite3.Connection) -> str:
    password = "-".join("".join(secrets.choice(ALPHABET) for _ in range(5)) for _ in range(4))
    salt = secrets.token_bytes(16)
    for table in ("password", "sessions", "attempts"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO password VALUES (?, ?)", (salt, _stretch(password, salt)))
    return password


def _stretch(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=2**14, r=8, p=1)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


@contextmanager
def _opened(folder: Path, *, writing: bool) -> Iterator[sqlite3.Connection]:
    path = folder / FILE_NAME
    if not path.exists():
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as database:
        try:
            found = database.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            raise DamageError(f"{path}: {error}. Delete it to get a new password") from None
        if found == 0:
            database.executescript(SCHEMA)
        elif found != FORMAT:
            raise FormatError(path, found, FORMAT)
        with database:
            if writing:
                database.execute("BEGIN IMMEDIATE")
            yield database
