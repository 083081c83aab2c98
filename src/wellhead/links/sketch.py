"""A page's signature: a MinHash sketch of its text, and hashes of what it calls itself."""

import re
import struct

import numpy as np
import stringzilla
from xxhash import xxh3_64_intdigest

from wellhead.errors import FormatError
from wellhead.links.columns import GOLDEN, Column

VERSION = 1
BINS = 128
TITLE_PARTS = 4
SHORTEST_BYTES = 200
"""Less text than this says too little to tell a copy from a sibling, and gets an empty sketch."""

SIGNATURE = np.dtype(
    [
        ("version", "<u8"),  # so wide that the rest is aligned
        ("title", "<u8"),
        ("heading", "<u8"),
        ("parts", "<u8", TITLE_PARTS),
        ("sketch", "<u2", BINS),
    ]
)
_HEAD = struct.Struct(f"<QQQ{TITLE_PARTS}Q")
EMPTY = 0xFFFF

_SHINGLE_BYTES = 8  # a word or two of English, nearly three characters of Chinese
_CHUNK_SHINGLES = 1 << 14
_ONE_LINE = bytes.maketrans(b"\n", b" ")
_UNFILLED = np.full(BINS, 2**64 - 1, np.uint64)
_TO_BIN, _TO_SAMPLE = np.uint64(57), np.uint64(28)
_HEADING_CHARACTERS = 80
_OPENING_CHARACTERS = 300
_SEPARATOR = re.compile(
    r" [-–—·•»/:]{1,2} |[|｜]|: |(?<=[\u3400-\u9fff])[-_–—]{1,2}|[-_–—]{1,2}(?=[\u3400-\u9fff])"
)


def signature(title: str, text: str) -> bytes:
    """Neither case nor script is folded: `_Exit` is not `_exit`, nor 繁體 a copy of 简体."""
    opening = text[:_OPENING_CHARACTERS]
    heading = opening.partition("\n")[0]
    parts = [part for part in map(str.strip, _SEPARATOR.split(title)) if part]
    del parts[TITLE_PARTS - 1 : -1]
    parts.sort(key=lambda part: part not in opening)  # the likeliest name first
    parts += [""] * (TITLE_PARTS - len(parts))
    names = title.strip(), heading if len(heading) <= _HEADING_CHARACTERS else "", *parts
    hashes = [xxh3_64_intdigest(name.encode(errors="replace")) if name else 0 for name in names]
    sketch: bytes = _sketch(text).tobytes()
    return _HEAD.pack(VERSION, *hashes) + sketch


def _sketch(text: str) -> Column:
    """One-permutation MinHash: a shingle's hash picks a bin, and each bin keeps its least."""
    data = stringzilla.translate(text.encode(errors="replace"), _ONE_LINE)
    least = _UNFILLED.copy()
    if len(data) >= SHORTEST_BYTES:
        shingles: Column = np.ndarray(len(data) - _SHINGLE_BYTES + 1, "<u8", data, strides=(1,))
        for start in range(0, len(shingles), _CHUNK_SHINGLES):
            hashes = shingles[start : start + _CHUNK_SHINGLES] * GOLDEN
            np.minimum.at(least, (hashes >> _TO_BIN).view(np.int64), hashes)
    return (least >> _TO_SAMPLE).astype("<u2")


def checked(signature: bytes) -> bytes:
    if signature[0] != VERSION:
        raise FormatError("A page's signature", signature[0], VERSION)
    return signature


def read_signatures(joined: bytes | bytearray) -> Column:
    return np.frombuffer(joined, SIGNATURE)


def similarity(first: Column, second: Column) -> Column:
    """The estimated share of their shingles that two texts have in common, row by row."""
    unused = ((first & second) == EMPTY).sum(axis=-1, dtype=np.int16)
    equal = (first == second).sum(axis=-1, dtype=np.int16)
    shares: Column = (equal - unused) / np.maximum(BINS - unused, 1)
    return shares
