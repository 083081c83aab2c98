"""Getting at a collection's stores: to look, which never waits, or as their only writer."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wellhead.collection.reading import is_collection
from wellhead.errors import BusyError, DamageError, InputError
from wellhead.store import webdb
from wellhead.store.desk import Desk
from wellhead.store.lock import WriterLock
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

if TYPE_CHECKING:
    from wellhead.crawl.owner import Owner

_OUR_NAMES = ("index", "segments", "models", "damaged", webdb.NAME)


def require(folder: Path) -> None:
    if not is_collection(folder):
        raise InputError(
            f"{folder} is not a collection: make one with `wellhead crawl {folder} URL`"
        )


def make_folder(folder: Path) -> None:
    """A folder may hold the user's own files, but none that a new collection would write over."""
    if is_collection(folder):
        return
    if re.search("[\ud800-\udfff]", str(folder)):
        raise InputError(f"the index needs a folder whose name is UTF-8, which {folder} is not")
    for name in _OUR_NAMES:
        if (folder / name).exists():
            raise InputError(f"{folder} holds {name} but no wellhead.toml: choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error


@contextmanager
def looking(folder: Path) -> Iterator[WebDb]:
    """The web DB as of its last commit."""
    require(folder)
    repair = f"run `wellhead check {folder} --repair`"
    exists = (folder / webdb.NAME).exists()
    if not exists and any(Segments(folder)):
        raise DamageError(f"{folder / webdb.NAME} is missing: {repair}")
    try:
        with closing(WebDb(folder if exists else None)) as db:
            db.sql.execute("BEGIN")
            yield db
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise DamageError(f"{folder / webdb.NAME} is damaged ({error}): {repair}") from error


@contextmanager
def locked(folder: Path, *, then_requests: bool = True) -> Iterator[None]:
    """Be the only writer. Requests that came too late for the writer are carried out after it."""
    require(folder)
    with closing(WriterLock(folder)):
        yield
    if then_requests:
        carry_out_requests(folder)


@contextmanager
def writing(folder: Path) -> Iterator[Owner]:
    from wellhead.crawl.owner import owning
    from wellhead.crawl.plan import Plan

    with locked(folder), owning(Plan.load(folder)) as owner:
        yield owner


@contextmanager
def at_desk(folder: Path) -> Iterator[Desk]:
    """What is decided here takes effect at once, or within a second if a crawl is running."""
    require(folder)
    with closing(Desk(folder)) as desk:
        yield desk
    carry_out_requests(folder)


def carry_out_requests(folder: Path) -> None:
    with closing(Desk(folder)) as desk:
        if not desk.requests():
            return
    from wellhead.crawl import inbox

    with suppress(BusyError), writing(folder) as owner:
        owner.open_index()
        inbox.drain(owner)
