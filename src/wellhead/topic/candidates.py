"""The guide's two tables, both of fixed size: links that wait, and pages that were fetched.

Row 0 of each stays empty, and stands for a URL that the table does not hold.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellhead.topic.arrays import Ints
from wellhead.topic.clues import CONTEXT_WORDS, MENTION_KINDS, NAME_WORDS

CAPACITY = 1 << 15
MOST_ADMITTED = CAPACITY // 4
PARENTS = 6
CONTEXTS = 4
UNSCORED = -20.0

type Rows = NDArray[Any]

CANDIDATE = np.dtype(
    [
        ("key", "<i8"),
        ("score", "<f4"),  # The log-odds that the link leads to a relevant page.
        ("told", "<f4"),  # The score that the web DB has.
        ("sightings", "<i4"),  # 0 marks a free row.
        ("descriptions", "<i4"),
        ("belief", "<f4"),  # Summed over the pages that link here.
        ("mentions", "<f4", MENTION_KINDS),  # Summed over descriptions.
        ("parents", "<i4", PARENTS),
        ("folder", "<i4"),
        ("name", "<i4", NAME_WORDS),
        ("contexts", "<i4", (CONTEXTS, CONTEXT_WORDS)),
    ]
)
FETCHED = np.dtype(
    [
        ("key", "<i8"),
        ("belief", "<f4"),
        ("hits", "<f4"),  # The belief in those of its links that were fetched, summed.
        ("tries", "<f4"),
    ]
)


def _look_up(rows: dict[int, int], keys: Sequence[int]) -> Ints:
    return np.fromiter(map(rows.get, keys, repeat(0)), np.intp, len(keys))


class Candidates:
    """When full it drops its worst rows, whose links wait on at the priority last told."""

    def __init__(self, stored: Rows | None = None) -> None:
        self.table = np.zeros(CAPACITY, CANDIDATE)
        self.used = 1 if stored is None else len(stored)
        if stored is not None:
            self.table[: self.used] = stored
        live = self.live()
        self._rows = dict(zip(self.table["key"][live].tolist(), live.tolist(), strict=True))
        self._free: list[int] = np.flatnonzero(self.table["sightings"] == 0)[:0:-1].tolist()

    def live(self) -> Ints:
        return self.table["sightings"][: self.used].nonzero()[0]

    def rows(self, keys: Sequence[int]) -> Ints:
        return _look_up(self._rows, keys)

    def make_room(self, links: int) -> None:
        if len(self._free) < min(links, MOST_ADMITTED):
            live = self.live()
            worst = live[np.argsort(self.table["score"][live])[:MOST_ADMITTED]]
            self._free += map(self._rows.pop, self.table["key"][worst].tolist())
            self.table[worst] = 0

    def admit(self, keys: list[int]) -> list[int]:
        """Rows for new keys, after `make_room`. The caller counts their first sighting."""
        rows = [self._free.pop() for _ in keys]
        self._rows.update(zip(keys, rows, strict=True))
        self.table["key"][rows] = keys
        self.table["told"][rows] = UNSCORED
        self.used = max(self.used, max(rows) + 1)
        return rows

    def take(self, key: int) -> Rows | None:
        """Remove a link that waits no more, and return what was known of it as one row."""
        row = self._rows.pop(key, None)
        if row is None:
            return None
        taken = self.table[row : row + 1].copy()
        self.table[row] = self.table[0]
        self._free.append(row)
        return taken

    def rename(self, key: int, new_key: int) -> None:
        """What is known of one link now holds for another, unless that has a row of its own."""
        if new_key in self._rows:
            self.take(key)
        elif row := self._rows.pop(key, None):
            self._rows[new_key] = row
            self.table["key"][row] = new_key


class Fetched:
    """The latest pages, in a ring."""

    def __init__(self, stored: Rows | None = None, added: int = 0) -> None:
        self.table = np.zeros(CAPACITY, FETCHED)
        self.added = added
        if stored is not None:
            self.table[: len(stored)] = stored
        keys = self.table["key"][1 : added + 1].tolist()
        self._rows = {key: row for row, key in enumerate(keys, 1)}

    def rows(self, keys: Sequence[int]) -> Ints:
        return _look_up(self._rows, keys)

    def add(self, key: int, belief: float, hits: float, tries: float) -> int:
        row = self._rows.get(key)
        if row is None:
            row = self.added % (CAPACITY - 1) + 1
            self.added += 1
            self._rows.pop(int(self.table["key"][row]), None)
            self._rows[key] = row
        self.table[row] = (key, belief, hits, tries)
        return row
