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
from wellhead.links.graph import Graph

DAMPING = 0.85
TOLERANCE = 1e-7
"""Stop when all scores together move by less; together they are then off by under 6e-7."""
PARTITION_LINKS = 1 << 22


class Partition(NamedTuple):
    """The links that leave some pages, as two compressed sparse column patterns. Plain arrays."""

    pages: Column
    shares: Column
    """The part of its page's score that each link carries."""
    internal_offsets: Column
    internal_targets: Column
    external_offsets: Column
    external_targets: Column


def map_partition(partition: Partition, scores: Column, internal_weight: float) -> Column:
    """The map: what this partition's links bring to every page."""
    from scipy.sparse import csc_array

    carried = scores.take(partition.pages)
    carried *= partition.shares

    def spread(offsets: Column, targets: Column, amounts: Column) -> Column:
        ones = np.ones(len(targets))
        links = csc_array((ones, targets, offsets), shape=(len(scores), len(amounts)))
        sums: Column = links @ _rounded(amounts)
        return sums

    inside = spread(
        partition.internal_offsets, partition.internal_targets, carried * internal_weight
    )
    outside = spread(partition.external_offsets, partition.external_targets, carried)
    inside += outside
    return inside


def reduce_sums(sums: Iterable[Column]) -> Column:
    """The reduce. It may be applied in any order, and to its own results."""
    return reduce(np.add, sums)


Step = Callable[[Column], Column]
Run = Callable[[Sequence[Partition], float], AbstractContextManager[Step]]
"""Takes the partitions and `internal_weight`, places the partitions where it likes, and yields a
step: the function from scores to `reduce_sums` of every partition's `map_partition`."""


def run_here(
    partitions: Sequence[Partition], internal_weight: float
) -> AbstractContextManager[Step]:
    return nullcontext(
        lambda scores: reduce_sums(map_partition(p, scores, internal_weight) for p in partitions)
    )


def pagerank(graph: Graph, internal_weight: float, run: Run | None = None) -> Column:
    """Each page's score; they total 1."""
    size = len(graph)
    if not size:
        return np.empty(0)
    scores = np.full(size, 1 / size)
    with (run or run_here)(list(_partitions(graph)), internal_weight) as step:
        change = 1.0
        while change >= TOLERANCE:  # it shrinks to 0.85 of itself or less in every round
            received = step(scores)
            # What links did not pass on (teleport, dangling pages, the discount) is spread evenly.
            fresh = received * DAMPING
            fresh += (1 - DAMPING * received.sum()) / size
            moved = fresh - scores
            change, scores = np.abs(moved, out=moved).sum(), fresh
    return scores


def _rounded(amounts: Column) -> Column:
    amounts += 1.0
    amounts -= 1.0
    return amounts


def _partitions(graph: Graph) -> Iterator[Partition]:
    # A map returns a sum for every page, which must cost less than its links do.
    limit = max(PARTITION_LINKS, 8 * len(graph))
    pieces: list[tuple[Column, ...]] = []
    links = number = 0
    for batch in graph.batches():
        if links >= limit:
            yield _stored(pieces, graph.folder / f"partition-{number}")
            pieces, links, number = [], 0, number + 1
        same = graph.sites.take(batch.targets) == np.repeat(graph.sites[batch.pages], batch.degrees)
        inside = np.flatnonzero(same)
        internal = np.diff(np.searchsorted(inside, offsets_of(batch.degrees)))
        outside = batch.targets.compress(~same)
        pieces.append((batch.pages, batch.degrees, internal, batch.targets.take(inside), outside))
        links += len(same)
    yield _stored(pieces, graph.folder / f"partition-{number}")


def _stored(pieces: list[tuple[Column, ...]], folder: Path) -> Partition:
    """Join pieces into a partition mapped from disk, which the system may drop from memory."""
    pages, degrees, internal, inside, outside = map(np.concatenate, zip(*pieces, strict=True))
    width = np.int32 if degrees.sum() < 2**31 else np.int64
    partition = Partition(
        pages,
        1 / np.maximum(degrees, 1),
        offsets_of(internal).astype(width),
        inside,
        offsets_of(degrees - internal).astype(width),
        outside,
    )
    folder.mkdir()
    paths = [folder / f"{name}.npy" for name in Partition._fields]
    for path, column in zip(paths, partition, strict=True):
        np.save(path, column)
    return Partition(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))
