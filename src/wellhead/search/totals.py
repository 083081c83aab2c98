"""Counting results in a collection that has duplicates.

tantivy counts pages, and telling their duplicates apart means listing them, which costs more than
the search. So each word's pages are listed once for a commit, and kept as a bit for each result.
"""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_

import numpy as np

from wellhead.index.pagefile import Integers
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.search.traits import TraitTable

_KEPT_BYTES = 32 << 20
_BYTES_AN_ENTRY = 200


class WordTotals:
    def __init__(self, snapshot: Snapshot, traits: TraitTable) -> None:
        self._traits = traits
        self._snapshot = snapshot
        self._bits: dict[str, int] = {}
        self._capacity = _KEPT_BYTES // (snapshot.count // 7 + _BYTES_AN_ENTRY)

    @property
    def is_of_use(self) -> bool:
        """In a large index, listing a common word's pages would hold a search up."""
        return self._snapshot.commit.copies > 0 and self._traits.is_small

    def with_any(self, words: Iterable[str]) -> int:
        return reduce(or_, map(self._results_with, words), 0).bit_count()

    def _results_with(self, word: str) -> int:
        bits = self._bits.get(word)
        if bits is None:
            snapshot, query = self._snapshot, queries.having_word(word)
            rows = snapshot.rows_of(
                query, snapshot.tantivy.doc_freq(*queries.implied_terms(word)[0])
            )
            present = np.zeros(len(self._result_of_row), np.bool_)
            present[self._result_of_row[rows]] = True
            if len(self._bits) >= self._capacity:
                self._bits.clear()
            bits = self._bits[word] = int.from_bytes(np.packbits(present).tobytes(), "little")
        return bits

    @cached_property
    def _result_of_row(self) -> Integers:
        return np.unique(self._traits.of_all.labels, return_inverse=True)[1]
