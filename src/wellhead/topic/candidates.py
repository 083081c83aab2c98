"""The guide's two tables, both of fixed size: links that wait, and pages that were fetched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellhead.topic.arrays import Ints
from wellhead.topic.clues import CONTEXT_WORDS, NAME_WORDS

CAPACITY = 1 << 15
PARENTS = 6
CONTEXTS = 2

CANDIDATE = np.dtype(
    [
        ("key", "<i8"),
        ("priority", "<f4"),  # As last scored.
        ("told", "<f4"),  # As the web DB has it.
        ("sightings", "<i4"),  # 0 marks a free row.
        ("descriptions", "<i4"),
        ("belief", "<f4"),  # Summed over the pages that link here.
        ("mentions", "<f4", 2),  # Keywords in names and in contexts, summed over descriptions.
        ("parents", "<i4", PARENTS),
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


class Candidates:
    """When full it drops its worst rows, whose links wait on at the priority last told."""

    def __init__(self, stored: NDArray[Any] | None = None) -> None:
        self.table = np.zeros(CAPACITY, CANDIDATE)
        self.used = 0 if stored is None else len(stored)
        if stored is not None:
            self.table[: self.used] = stored
        live = self.live()
        self._rows = dict(zip(self.table["key"][live].tolist(), live.tolist(), strict=True))
        self._free = np.flatnonzero(self.table["sightings"] == 0)[::-1].tolist()

    def live(self) -> Ints:
        return self.table["sightings"][: self.used].nonzero()[0]

    def admit(self, keys: list[int]) -> Ints:
        """The rows of distinct keys, made where there is none. Each counts one more sighting."""
        if len(self._free) < len(keys):
            live = self.live()
            worst = live[np.argsort(self.table["priority"][live])[: CAPACITY // 4]]
            for key in self.table["key"][worst].tolist():
                self._free.append(self._rows.pop(key))
            self.table[worst] = 0
        known, free = self._rows, self._free
        numbers = [known[k] if k in known else known.setdefault(k, free.pop()) for k in keys]
        rows = np.array(numbers, int)
        self.table["key"][rows] = keys
        self.table["sightings"][rows] += 1
        self.used = max(self.used, max(numbers, default=-1) + 1)
        return rows

    def take(self, key: int) -> NDArray[Any] | None:
        """Remove a link that waits no more, and return what was known of it as one row."""
        row = self._rows.pop(key, None)
        if row is None:
            return None
        taken = self.table[row : row + 1].copy()
        self.table[row] = 0
        self._free.append(row)
        return taken


class Fetched:
    """The latest pages, in a ring. Row 0 stays empty, and stands for no page."""

    def __init__(self, stored: NDArray[Any] | None = None, added: int = 0) -> None:
        self.table = np.zeros(CAPACITY, FETCHED)
        self.added = added
        if stored is not None:
            self.table[: len(stored)] = stored
        keys = self.table["key"][1 : added + 1].tolist()
        self.rows = {key: row for row, key in enumerate(keys, 1)}

    def add(self, key: int, belief: float, hits: float, tries: float) -> int:
        row = self.rows.get(key)
        if row is None:
            row = self.added % (CAPACITY - 1) + 1
            self.added += 1
            self.rows.pop(int(self.table["key"][row]), None)
            self.rows[key] = row
        self.table[row] = (key, belief, hits, tries)
        return row
