"""Checking an index against itself."""

import zlib
from pathlib import Path

import msgspec
import numpy as np

from wellhead.index.columns import is_intact
from wellhead.index.manifest import TANTIVY, Marker, read_tantivy_meta, reporting_damage
from wellhead.index.pagefile import Integers, live_rows, map_file
from wellhead.index.snapshot import Snapshot


class _Footer(msgspec.Struct):
    crc: int


def inspect(folder: Path) -> tuple[Marker, Integers]:
    """The last commit's marker and sorted keys, once its text and postings have been verified."""
    snapshot = Snapshot.open(folder)
    with reporting_damage(folder):
        for segment in read_tantivy_meta(snapshot.generation).segments:
            name = segment.segment_id.replace("-", "")
            for path in (snapshot.generation / TANTIVY).glob(f"{name}.*"):
                _verify_segment_file(path)
        for name in filter(None, (snapshot.commit.signals, *snapshot.commit.names)):
            if not is_intact(snapshot.generation / name):
                raise ValueError(f"{name} fails its checksum")
        rows = snapshot.pages.rows[: snapshot.commit.rows]
        live = live_rows(rows)
        if not np.array_equal(np.sort(live), np.sort(np.fromiter(snapshot.all_rows(), np.int64))):
            raise ValueError("its postings and its stored pages disagree")
    for row in np.sort(live).tolist():
        snapshot.pages.read(row)
    return snapshot.commit.marker, rows["key"][live]


def _verify_segment_file(path: Path) -> None:
    """tantivy ends each file with a JSON footer, the footer's length and a magic number."""
    content = memoryview(map_file(path))
    end = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    if zlib.crc32(content[:end]) != msgspec.json.decode(content[end:-8], type=_Footer).crc:
        raise ValueError(f"{path.name} fails its checksum")
