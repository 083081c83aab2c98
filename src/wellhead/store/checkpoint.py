"""A copy of the web DB inside a segment. It stands for the records that `merge` has dropped."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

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
    with copy.open("rb") as source, files.replacing(path) as target:
        zstandard.ZstdCompressor(write_checksum=True).copy_stream(
            source, target, size=copy.stat().st_size
        )
    copy.unlink()


def is_whole(path: Path) -> bool:
    try:
        with path.open("rb") as source:
            size = zstandard.frame_content_size(source.read(18))
            source.seek(0)
            return sum(map(len, zstandard.ZstdDecompressor().read_to_iter(source))) == size
    except zstandard.ZstdError:
        return False


def restore(path: Path, collection: Path) -> None:
    if not is_whole(path):
        raise DamageError(f"{path} is damaged: run `wellhead check {collection} --repair`")
    with zstandard.open(path) as source, files.replacing(collection / webdb.NAME) as target:
        shutil.copyfileobj(source, target)
