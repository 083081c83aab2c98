"""Operations on whole columns, so that no Python runs for each link."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Column = NDArray[Any]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by this odd number spreads any pattern of bits into the top ones."""


def run_starts(*columns: Column) -> Column:
    """Where each run of equal rows begins."""
    fresh = np.zeros(len(columns[0]), bool)
    fresh[:1] = True
    for column in columns:
        fresh[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(fresh)


def run_lengths(starts: Column, total: int) -> Column:
    return np.diff(starts, append=total)


def places_in_runs(column: Column) -> Column:
    """For each value, how many equal ones stand right before it."""
    starts = run_starts(column)
    places: Column = np.arange(len(column)) - np.repeat(starts, run_lengths(starts, len(column)))
    return places


def offsets_of(counts: Column) -> Column:
    """Where pieces of these sizes begin when laid end to end, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


class KeyTable:
    """Finds the positions of many distinct 64-bit keys at once.

    An open-addressing hash table: a binary search misses the cache twenty times a key, this twice.
    """

    def __init__(self, keys: Column) -> None:
        bits = (3 * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        self._mask = (1 << bits) - 1
        self._keys = np.append(keys, 0)  # an empty slot holds -1, which must index something
        self._slots = np.full(1 << bits, -1, np.int32)
        waiting, slots = np.arange(len(keys), dtype=np.int32), self._home(keys)
        while len(waiting):
            free = self._slots[slots] < 0
            self._slots[slots[free]] = waiting[free]
            lost = self._slots[slots] != waiting
            waiting, slots = waiting[lost], (slots[lost] + 1) & self._mask

    def _home(self, keys: Column) -> Column:
        slots = keys.view(np.uint64) * GOLDEN
        slots >>= self._shift
        return slots.view(np.int64)

    def find(self, keys: Column) -> Column:
        """The position of each key, or -1."""
        slots = self._home(keys)
        found = self._slots.take(slots)
        unsure = np.flatnonzero((self._keys.take(found) != keys) & (found >= 0))
        slots = slots[unsure]
        while len(unsure):
            slots = (slots + 1) & self._mask
            found[unsure] = held = self._slots.take(slots)
            other = np.flatnonzero((self._keys.take(held) != keys[unsure]) & (held >= 0))
            unsure, slots = unsure[other], slots[other]
        return found


class Shuffle:
    """Regroups records on disk, so that all those about one page can be read together."""

    def __init__(self, folder: Path, dtype: np.dtype[Any], buckets: Column) -> None:
        """`buckets` gives each page's bucket, and never falls from one page to the next."""
        folder.mkdir()
        self._folder = folder
        self._dtype = dtype
        self._buckets = buckets

    def add(self, pages: Column, records: Column) -> None:
        buckets = self._buckets.take(pages)
        order = np.argsort(buckets, kind="stable")  # a radix sort, on so narrow a type
        buckets = buckets.take(order)
        starts = run_starts(buckets)
        pieces = np.split(records.take(order), starts[1:])
        for bucket, piece in zip(buckets[starts], pieces, strict=False):
            with (self._folder / f"{bucket:05}").open("ab") as file:
                file.write(piece.data)

    def __iter__(self) -> Iterator[Column]:
        """Each bucket's records, the lowest pages first."""
        for path in sorted(self._folder.iterdir()):
            yield np.fromfile(path, self._dtype)
