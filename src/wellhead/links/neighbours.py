"""The pages most related to each page, going by the links between them."""

import numpy as np

from wellhead.links.columns import (
    Column,
    Shuffle,
    offsets_of,
    places_in_runs,
    run_lengths,
    run_starts,
)
from wellhead.links.graph import Graph

NEIGHBOURS = 20


def best_neighbours(graph: Graph) -> tuple[Column, Column]:
    """Offsets and rows, both into `graph.listed`; each page's closest come first.

    A page that links both ways precedes any that links one way. Among equals the one with fewer
    links wins, since a hub is linked with everything.
    """
    # A pair of pages is one integer, page << 32 | other, and the other goes by its place in the
    # order of preference. Sorting plain integers, which numpy does fastest, then does all the work.
    preferred = np.argsort(np.add(*graph.degrees), kind="stable")
    place = np.argsort(preferred)
    shuffle = Shuffle(graph.folder / "pairs", np.dtype(np.int64), graph.buckets)
    for batch in graph.batches():
        shown = graph.indexed[batch.sources] & graph.indexed[batch.targets]
        sources, targets = batch.sources[shown], batch.targets[shown]
        pages, others = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        shuffle.add(pages, pages.astype(np.int64) << 32 | place.take(others))
    best = np.concatenate([np.empty(0, np.int64), *map(_closest, shuffle)])
    rows = np.empty(len(graph), np.int32)
    rows[graph.listed] = np.arange(len(graph.listed))
    owners = rows[best >> 32]
    others = rows[preferred][best & (2**31 - 1)]
    counts = np.bincount(owners, minlength=len(graph.listed))
    return offsets_of(counts), others[np.argsort(owners, kind="stable")]


def _closest(pairs: Column) -> Column:
    pairs.sort()
    starts = run_starts(pairs)
    one_way = run_lengths(starts, len(pairs)) == 1
    pairs = pairs[starts] | one_way.astype(np.int64) << 31
    pairs.sort()
    closest: Column = pairs[places_in_runs(pairs >> 32) < NEIGHBOURS]
    return closest
