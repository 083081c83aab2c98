"""How strongly the links to a page say each term."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

from wellhead.index import terms
from wellhead.text import fold
from wellhead.text.memo import Memo

_HALF_STRENGTH = 1.0
"""The weight of links at which a term has half of its greatest strength."""


def feature(term: str) -> int:
    """The high half of a cell; the low half is the page's place among the signals."""
    return xxhash.xxh3_64_intdigest(term.encode()) >> 33 << 32


def _features(anchor: str) -> bytes:
    """The anchor as a whole, then its terms."""
    folded = fold(anchor[: terms.MAX_NAME_LENGTH])
    words, _ = terms.analyse(folded.encode())
    return array("q", map(feature, (terms.near_name(folded), *set(words.split())))).tobytes()


_FEATURES = Memo(_features, 100_000)


def build_cells(
    anchors: Iterable[tuple[int, Sequence[tuple[str, float]]]],
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Sorted cells and their strengths from 0 to 1, given each page's place and anchors."""
    features = bytearray()
    places, ends, weights = array("q"), array("q", [0]), array("f")
    for place, texts in anchors:
        for text, weight in texts:
            features += _FEATURES[text]
            places.append(place)
            ends.append(len(features) // 8)
            weights.append(weight)
    counts = np.diff(ends)
    cells = np.frombuffer(features, np.int64)
    cells |= np.repeat(places, counts)
    # The terms of an anchor share its weight; the anchor as a whole has all of it.
    shares = np.repeat((weights / np.maximum(counts - 1, 1)).astype(np.float32), counts)
    shares[np.asarray(ends)[:-1]] = weights
    order = np.argsort(cells, kind="stable")
    cells = cells[order]
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    sums = np.add.reduceat(shares[order], firsts)
    return cells[firsts], (sums / (sums + _HALF_STRENGTH)).astype(np.float32)
