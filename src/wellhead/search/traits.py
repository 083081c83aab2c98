"""What ranking needs to know of a page, whatever the query."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellhead.index.pagefile import Integers
from wellhead.index.snapshot import Snapshot

SMALL_INDEX = 100_000
"""In rows. Up to this size, going through them all once for a commit holds no search up."""
_LENGTH_POWER = 0.04
"""tantivy's BM25 has a fixed penalty for length, too harsh on reference pages: give some back."""
_PER_BYTE, _SHORTEST = 1 / 5000, 0.04

type Floats = NDArray[np.float64]


class Traits(NamedTuple):
    """Columns about some rows."""

    keys: Integers
    places: Integers
    """In the signals."""
    labels: Integers
    length_factors: Floats
    lifts: Floats


class TraitTable:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @property
    def is_small(self) -> bool:
        return len(self._snapshot.pages.rows) <= SMALL_INDEX

    def of(self, rows: Integers) -> Traits:
        if self.is_small:
            return Traits._make([column.take(rows) for column in self.of_all])
        return self._work_out(rows)

    @cached_property
    def of_all(self) -> Traits:
        return self._work_out(np.arange(len(self._snapshot.pages.rows)))

    def _work_out(self, rows: Integers) -> Traits:
        signals, records = self._snapshot.signals, self._snapshot.pages.rows.take(rows)
        keys = records["key"].copy()  # `take` would copy the whole of a strided column each time.
        places = signals.places(keys)
        return Traits(
            keys,
            places,
            signals.labels_of(places, records["digest"]),
            (records["text_size"] * _PER_BYTE + _SHORTEST) ** _LENGTH_POWER,
            signals.lift.take(places).astype(np.float64),
        )
