"""PageRank, as a map over partitions of the links and a reduce of their sums.

Scores total 1, and all that is added up is first rounded to a multiple of 2**-52. Such sums are
exact in float64, so they do not depend on their order: however the pages arrive, and however they
are split among partitions or machines, the scores are the same to the last bit.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wellhead.links.columns import Column, offsets_of
from wellhead.links.graph import Batch, Graph

DAMPING = 0.85
TOLERANCE = 1e-7
"""Stop when all scores together move by less; together they are then off by under 6e-7."""
PARTITION_LINKS = 1 << 22
LEAPS = 10


class Partition(NamedTuple):
    """The links that leave some pages: a sparse matrix with a column for each bundle of links.

    A page has up to two bundles, its discounted links and its others. All fields are plain arrays.
    """

    pages: Column
    shares: Column
    """The part of its page's score that each link of a bundle carries."""
    offsets: Column
    targets: Column
    ones: Column
    """The matrix's values. With the shares in their place, products would not add up exactly."""


def map_partition(partition: Partition, scores: Column) -> Column:
    """The map: what this partition's links bring to every page."""
    from scipy.sparse import csc_array

    pages, shares, offsets, targets, ones = partition
    carried = scores.take(pages)
    carried *= shares
    carried += 1.0  # there and back leaves a multiple of 2**-52
    carried -= 1.0
    sums: Column = csc_array((ones, targets, offsets), shape=(len(scores), len(pages))) @ carried
    return sums


def reduce_sums(sums: Iterable[Column]) -> Column:
    """The reduce. It may be applied in any order, and to its own results."""
    return reduce(np.add, sums)


Step = Callable[[Column], Column]
Run = Callable[[Sequence[Partition]], AbstractContextManager[Step]]
"""Places the partitions where it likes, and yields a step: the function from scores to
`reduce_sums` of every partition's `map_partition`."""


def run_here(partitions: Sequence[Partition]) -> AbstractContextManager[Step]:
    return nullcontext(lambda scores: reduce_sums(map_partition(p, scores) for p in partitions))


def pagerank(graph: Graph, internal_weight: float, run: Run | None = None) -> Column:
    """Each page's score; they total 1."""
    size = len(graph)
    if not graph.has_links:
        return np.full(size, 1 / max(size, 1))
    with (run or run_here)(_partitions(graph, internal_weight)) as step:
        return _iterate(step, np.full(size, 1 / size))


def _iterate(step: Step, scores: Column) -> Column:
    """The power iteration, which leaps ahead when it can see where it is going."""
    leaps, before = 0, None
    while True:  # after the last leap, the move shrinks to 0.85 of itself or less in every round
        received = step(scores)
        # What links did not pass on (teleport, dangling pages, the discount) is spread evenly.
        fresh = received * DAMPING
        fresh += (1 - DAMPING * received.sum()) / len(scores)
        move = fresh - scores
        if np.abs(move).sum() < TOLERANCE:
            return fresh
        if before is not None and leaps < LEAPS and (ratio := _steady_ratio(before, move)):
            # The moves to come are a geometric series: add its sum now (Aitken's method).
            scores = np.maximum(fresh + move * (ratio / (1 - ratio)), 0)
            leaps, before = leaps + 1, None
        else:
            scores, before = fresh, move


def _steady_ratio(before: Column, move: Column) -> float:
    """The factor that turns one move into the next, or 0 if they point different ways."""
    # einsum, because a BLAS dot product's rounding depends on its number of threads.
    pairs = (before, before), (before, move), (move, move)
    old, both, new = (float(np.einsum("i,i", *pair)) for pair in pairs)
    return both / old if both**2 > 0.95 * old * new and abs(both) < DAMPING * old else 0.0


def _partitions(graph: Graph, internal_weight: float) -> list[Partition]:
    """Write the partitions to disk and map them, so that the system may drop them from memory."""
    # A map returns a sum for every page, which must cost less than its links do.
    limit = max(PARTITION_LINKS, 4 * len(graph))
    stored: list[list[Column]] = []
    pieces: list[tuple[Column, ...]] = []
    links = 0

    def store() -> None:
        pages, shares, sizes, targets = map(np.concatenate, zip(*pieces, strict=True))
        offsets = offsets_of(sizes).astype(np.int32 if len(targets) < 2**31 else np.int64)
        columns = enumerate([pages, shares, offsets, targets])
        stored.append([_mapped(graph.folder / f"{len(stored)}-{n}.npy", c) for n, c in columns])
        pieces.clear()

    for batch in graph.batches():
        if links >= limit:
            store()
            links = 0
        pieces += _bundles(graph, batch, internal_weight)
        links += len(batch.targets)
    store()
    ones = _mapped(graph.folder / "ones.npy", np.ones(max(len(part[-1]) for part in stored)))
    return [Partition._make([*part, ones[: len(part[-1])]]) for part in stored]


def _bundles(graph: Graph, batch: Batch, internal_weight: float) -> Iterator[tuple[Column, ...]]:
    """Pages, shares, sizes and targets: of the discounted links, and then of the others."""
    kinds = [(1.0, batch.degrees, batch.targets)]
    if internal_weight < 1:
        sites = np.repeat(graph.sites[batch.pages], batch.degrees)
        inside = graph.sites.take(batch.targets) == sites
        places = np.flatnonzero(inside)
        sizes = np.diff(np.searchsorted(places, offsets_of(batch.degrees)))
        kinds = [
            (internal_weight, sizes, batch.targets.take(places)),
            (1.0, batch.degrees - sizes, batch.targets.compress(~inside)),
        ]
    for weight, sizes, targets in kinds:
        used = np.flatnonzero(sizes)
        yield batch.pages[used], weight / batch.degrees[used], sizes[used], targets


def _mapped(path: Path, column: Column) -> Column:
    np.save(path, column)
    return np.asarray(np.load(path, mmap_mode="r"))
