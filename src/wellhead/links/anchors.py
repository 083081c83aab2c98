"""What other pages call a page: its best few anchor texts, each with a weight."""

import os

import numpy as np
from xxhash import xxh3_64_intdigest

from wellhead.links.columns import (
    GOLDEN,
    Column,
    Shuffle,
    offsets_of,
    places_in_runs,
    run_lengths,
    run_starts,
)
from wellhead.links.graph import Batch, Graph

ANCHOR_CHARACTERS = 100
ANCHORS_PER_PAGE = 8
VAGUE_TARGETS = 50
"""A text that leads to more pages of one site than this ("Next", "更多") names none of them."""

Anchors = dict[int, list[tuple[str, float]]]

_READ_AT_ONCE = 20_000
_TALLY = np.dtype(
    [
        ("page", "i4"),
        ("site", "i4"),  # of the linking pages
        ("text", "u8"),  # a hash: only the texts that are chosen are ever decoded
        ("links", "i4"),
        ("size", "i4"),
        ("offset", "i8"),  # of one occurrence in the anchor file
    ]
)


def pack_anchors(anchors: list[str]) -> bytes:
    """UTF-8 with a NUL after each anchor, so that packs joined together are again a pack."""
    if max(map(len, anchors), default=0) > ANCHOR_CHARACTERS:
        anchors = [anchor[:ANCHOR_CHARACTERS] for anchor in anchors]
    text = "\0".join([*anchors, ""])
    if text.count("\0") != len(anchors):
        return pack_anchors([anchor.replace("\0", " ") for anchor in anchors])
    return text.encode(errors="replace")


def unpack_anchors(packed: bytes) -> list[str]:
    return packed.decode().split("\0")[:-1]


def best_anchors(graph: Graph, internal_weight: float) -> Anchors:
    """The anchors of the indexed pages, by key, the weightiest first."""
    shuffle = Shuffle(graph.folder / "tallies", _TALLY, graph.buckets)
    with graph.anchor_file.open("rb") as file:
        for batch in graph.batches():
            packed = file.read(batch.anchor_bytes.stop - batch.anchor_bytes.start)
            tallies = _merged(_tallies(graph, batch, packed))
            shuffle.add(tallies["page"], tallies)
        weighed = [_weigh(graph, _merged(tallies), internal_weight) for tallies in shuffle]
        if not weighed:
            return {}
        tallies, weights = map(np.concatenate, zip(*weighed, strict=True))
        chosen = np.flatnonzero(~_vague(graph, tallies))
        chosen = chosen[places_in_runs(tallies["page"][chosen]) < ANCHORS_PER_PAGE]
        anchors: Anchors = {}
        # A part at a time: as Python numbers, the columns would outweigh the anchors themselves.
        for some in np.array_split(chosen, len(chosen) // _READ_AT_ONCE + 1):
            part = tallies[some]
            columns = graph.keys[part["page"]], part["size"], part["offset"], weights[some]
            for key, size, offset, weight in zip(*(c.tolist() for c in columns), strict=True):
                text = os.pread(file.fileno(), size, offset).decode()
                anchors.setdefault(key, []).append((text, weight))
    return anchors


def _tallies(graph: Graph, batch: Batch, packed: bytes) -> Column:
    """One tally for each link that has a text and leads to an indexed page."""
    texts = packed.split(b"\0")
    hashes = np.fromiter(map(xxh3_64_intdigest, texts), np.uint64, len(texts))
    sizes = np.diff(np.flatnonzero(np.frombuffer(packed, np.uint8) == 0), prepend=-1) - 1
    useful = np.flatnonzero(graph.indexed[batch.targets] & (sizes[batch.serials] > 0))
    serials = batch.serials[useful]
    tallies = np.empty(len(useful), _TALLY)
    tallies["page"] = batch.targets[useful]
    tallies["site"] = graph.sites[batch.sources[useful]]
    tallies["text"] = hashes[serials]
    tallies["links"] = 1
    tallies["size"] = sizes[serials]
    tallies["offset"] = offsets_of(sizes + 1)[serials] + batch.anchor_bytes.start
    return tallies


def _label(tallies: Column, numbers: Column) -> Column:
    """A hash of each tally's text together with a number."""
    labels: Column = tallies["text"] + numbers.astype(np.uint64) * GOLDEN
    return labels


def _grouped(labels: Column) -> tuple[Column, Column]:
    """An order that brings equal labels together, and where each group starts in it."""
    order = np.argsort(labels)
    return order, run_starts(labels[order])


def _merged(tallies: Column) -> Column:
    """One tally for each page, linking site and text."""
    order, starts = _grouped(
        _label(tallies, tallies["site"].astype(np.int64) << 32 | tallies["page"])
    )
    merged = tallies.take(order[starts])
    merged["links"] = np.add.reduceat(tallies["links"][order], starts)
    return merged


def _weigh(graph: Graph, tallies: Column, internal_weight: float) -> tuple[Column, Column]:
    """Each page's leading texts and their weights, by page and then by falling weight.

    Sites vote, not links: one link is a vote of 1, and no number of links from one site makes 2.
    So neither a menu nor a farm outweighs a few independent sites.
    """
    votes = 2 - 1 / tallies["links"]
    votes[tallies["site"] == graph.sites[tallies["page"]]] *= internal_weight
    order, starts = _grouped(_label(tallies, tallies["page"]))
    # Whole 1024ths add up to the same in any order.
    weights = np.add.reduceat(np.round(votes[order] * 1024), starts) / 1024
    tallies = tallies.take(order[starts])
    order = np.lexsort((tallies["text"], -weights, tallies["page"]))
    order = order[weights[order] > 0]
    # Spares are kept, because some will turn out to be vague.
    order = order[places_in_runs(tallies["page"][order]) < 2 * ANCHORS_PER_PAGE]
    return tallies.take(order), weights[order]


def _vague(graph: Graph, tallies: Column) -> Column:
    order, starts = _grouped(_label(tallies, graph.sites[tallies["page"]]))
    targets = run_lengths(starts, len(order))
    vague = np.empty(len(order), bool)
    vague[order] = np.repeat(targets > VAGUE_TARGETS, targets)
    return vague
