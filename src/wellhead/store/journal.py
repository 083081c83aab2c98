"""Checksummed batches in an append-only file.

A batch is: magic, payload length, checksum of the payload, payload (zstd). The magic lets a reader
find the next whole batch after a damaged one.
"""

import mmap
import struct
from collections.abc import Iterator
from compression import zstd
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

_MAGIC = b"\x89WHB\r\n\x1a\n"
_HEADER = struct.Struct("<8sIQ")


class Batch(NamedTuple):
    start: int
    end: int
    payload: bytes | None
    """None for a stretch of bytes that is no whole batch."""


def frame(payload: bytes) -> bytes:
    packed = zstd.compress(payload, 1)
    return _HEADER.pack(_MAGIC, len(packed), xxh3_64_intdigest(packed)) + packed


def batches(path: Path, start: int = 0) -> Iterator[Batch]:
    if path.stat().st_size <= start:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while start < len(data):
            batch = _batch_at(data, start)
            yield batch
            start = batch.end


def _batch_at(data: mmap.mmap, start: int) -> Batch:
    body = start + _HEADER.size
    if body <= len(data):
        magic, length, checksum = _HEADER.unpack_from(data, start)
        if magic == _MAGIC and xxh3_64_intdigest(packed := data[body : body + length]) == checksum:
            return Batch(start, body + length, zstd.decompress(packed))
    following = data.find(_MAGIC, start + 1)
    return Batch(start, len(data) if following < 0 else following, None)
