"""A copy of the web DB inside a segment. It stands for the records that `merge` has dropped."""

import os
import shutil
import sqlite3
from compression import zstd
from contextlib import closing
from pathlib import Path

from wellhead import files
from wellhead.errors import DamageError
from wellhead.store import webdb


def write(db: webdb.WebDb, path: Path, scratch: Path) -> None:
    scratch.mkdir(exist_ok=True)
    copy = scratch / "checkpoint.sqlite"
    copy.unlink(missing_ok=True)
    db.sql.execute("VACUUM INTO ?", (str(copy),))
    with closing(sqlite3.connect(copy)) as sql:
        # With no id, whoever restores it makes a new one, and no index is trusted to match.
        sql.executescript("DELETE FROM meta WHERE name = 'id'; PRAGMA journal_mode = WAL")
    with (
        copy.open("rb") as source,
        files.replacing(path) as target,
        zstd.open(target, "wb", options={zstd.CompressionParameter.checksum_flag: 1}) as packed,
    ):
        shutil.copyfileobj(source, packed)
    copy.unlink()


def is_whole(path: Path) -> bool:
    try:
        with zstd.open(path) as source:
            return source.seek(0, os.SEEK_END) > 0
    except zstd.ZstdError, EOFError:
        return False


def restore(path: Path, collection: Path) -> None:
    if not is_whole(path):
        raise DamageError(f"{path} is damaged: run `wellhead check {collection} --repair`")
    with zstd.open(path) as source, files.replacing(collection / webdb.NAME) as target:
        shutil.copyfileobj(source, target)
