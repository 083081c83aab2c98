"""The pages most related to each page: of those linked with it, the ones in the same company."""

import numpy as np

from wellhead.links.columns import (
    GOLDEN,
    Column,
    Shuffle,
    offsets_of,
    places_in_runs,
    run_lengths,
    run_starts,
)
from wellhead.links.graph import Graph

NEIGHBOURS = 20
LINK_WORTH = 2
"""Each direction in which two pages link counts as this many shared neighbours."""
_BITS = 256
_LOW_HALF = 2**32 - 1


def best_neighbours(graph: Graph) -> tuple[Column, Column]:
    """Offsets and rows, both into `graph.listed`; each page's closest come first."""
    # A pair of pages is one integer, page << 32 | other, since numpy sorts those fastest.
    shuffle = Shuffle(graph.folder / "pairs", np.dtype(np.int64), graph.buckets)
    company = _Company(graph)
    for batch in graph.batches():
        shown = graph.indexed[batch.sources] & graph.indexed[batch.targets]
        sources, targets = batch.sources[shown], batch.targets[shown]
        pages, others = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        shuffle.add(pages, pages.astype(np.int64) << 32 | others)
        company.add(pages, others)
    degrees = np.add(*graph.degrees).astype(np.float32)
    closest = (_closest(pairs, company, degrees) for pairs in shuffle)
    best = np.concatenate([np.empty(0, np.int64), *closest])
    rows = np.empty(len(graph), np.int32)
    rows[graph.listed] = np.arange(len(graph.listed))
    owners = rows[best >> 32]
    offsets = offsets_of(np.bincount(owners, minlength=len(graph.listed)))
    return offsets, rows[best & _LOW_HALF][np.argsort(owners, kind="stable")]


class _Company:
    """Each page and its neighbours, as a small Bloom filter: a pair costs the same for a hub."""

    def __init__(self, graph: Graph) -> None:
        self._bits = (graph.keys.view(np.uint64) * GOLDEN >> np.uint64(56)).astype(np.uint8)
        self._words = np.zeros((_BITS // 64, len(graph)), np.uint64)
        self.add(np.arange(len(graph)), np.arange(len(graph)))

    def add(self, pages: Column, others: Column) -> None:
        bits = self._bits.take(others)
        places = (bits >> 6).astype(np.int64) * len(self._bits) + pages
        np.bitwise_or.at(self._words.reshape(-1), places, np.uint64(1) << (bits & 63))

    def shared(self, pages: Column, others: Column) -> Column:
        """About how many neighbours each pair has in common."""
        counts = np.zeros((3, len(pages)), np.uint16)
        for words in self._words:
            own, other = words.take(pages), words.take(others)
            for count, chosen in zip(counts, (own, other, own & other), strict=True):
                count += np.bitwise_count(chosen)
        own, other, both = counts.astype(np.float32) / _BITS
        # Take away the bits shared by chance, and allow for the few that a full filter can show.
        shared: Column = _BITS * (both - own * other) / np.maximum((1 - own) * (1 - other), 0.01)
        return shared


def _closest(pairs: Column, company: _Company, degrees: Column) -> Column:
    pairs.sort()
    starts = run_starts(pairs)
    directions = run_lengths(starts, len(pairs))
    pairs = pairs[starts]
    pages, others = pairs >> 32, pairs & _LOW_HALF
    # Dividing by the degrees discounts hubs, which are linked with everything.
    closeness = company.shared(pages, others) + LINK_WORTH * directions
    closeness /= degrees[pages] + degrees[others]
    distance = ((1 - np.tanh(closeness)) * 2**30).astype(np.int64)
    order = np.argsort(pages << 32 | distance, kind="stable")
    closest: Column = pairs[order[places_in_runs(pages) < NEIGHBOURS]]
    return closest
