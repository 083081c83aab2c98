"""What link analysis says of the pages, in a file that is replaced without touching them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from wellhead.index.anchors import build_cells
from wellhead.index.columns import read_columns, write_columns
from wellhead.index.pagefile import Integers, Rows

_LAST = np.iinfo(np.int64).max
_HALF_LIFT = 4.0
"""The PageRank, in means, that earns half of the greatest lift."""


@dataclass(frozen=True)
class Signals:
    keys: Integers
    pagerank: NDArray[np.float32]
    """With a mean of 1."""
    groups: Integers
    """The key of the page that stands for each page's duplicates; its own when it has none."""
    anchors: Mapping[int, Sequence[tuple[str, float]]] = field(default_factory=dict)
    aliases: Mapping[int, Sequence[str]] = field(default_factory=dict)
    neighbours: tuple[NDArray[Any], NDArray[Any]] | None = None
    """Each page's related pages, as offsets into a list of places in `keys`."""


_Int64 = Annotated[Integers, "<i8"]
_Int32 = Annotated[NDArray[np.int32], "<i4"]
_Float32 = Annotated[NDArray[np.float32], "<f4"]
_Flags = Annotated[NDArray[np.bool_], "?"]


class SignalTable(NamedTuple):
    """Columns by a page's place in `keys`. The last place is for pages that came later.

    Every sorted column ends with the largest integer, so a binary search always lands inside it.
    """

    keys: _Int64
    pagerank: _Float32
    lift: _Float32
    """PageRank brought between 0 and 1."""
    digests: _Int64
    """A page whose digest has changed since has left its group."""
    labels: _Int64
    """The digest of the page that stands for the group."""
    has_copies: _Flags
    leads: _Flags
    member_labels: _Int64
    member_keys: _Int64
    """The pages that have duplicates, sorted by `member_labels`."""
    anchor_cells: _Int64
    anchor_strengths: _Float32
    neighbour_starts: _Int64
    neighbour_ends: _Int64
    neighbour_places: _Int32

    def places(self, keys: Integers) -> Integers:
        return _find(self.keys, keys)

    def pagerank_at(self, place: int) -> float:
        score: float = self.pagerank.item(place)
        return round(score * 1e6) / 1e6  # A third of the cost of round(_, 6).

    def labels_of(self, places: Integers, digests: Integers) -> Integers:
        """Pages with the same label are one hit."""
        labels = self.labels.take(places)
        np.putmask(labels, self.digests.take(places) != digests, digests)
        return labels

    def members(self, label: int) -> list[int]:
        start, end = self.member_labels.searchsorted((label, label + 1))
        keys: list[int] = self.member_keys[start:end].tolist()
        return keys

    def anchor_strength(self, features: Integers, places: Integers) -> NDArray[np.float32]:
        """A row for each feature and a column for each place."""
        return self.anchor_strengths.take(_find(self.anchor_cells, features[:, None] | places))

    def neighbours(self, place: int) -> list[int]:
        places = self.neighbour_places[self.neighbour_starts[place] : self.neighbour_ends[place]]
        keys: list[int] = self.keys[places].tolist()
        return keys


_TYPES = [
    column.__metadata__[0] for column in get_type_hints(SignalTable, include_extras=True).values()
]


def _find(column: Integers, wanted: Integers) -> Integers:
    """Where each wanted value is in a sorted column; the last place for those that are not."""
    places = column.searchsorted(wanted)
    np.putmask(places, column.take(places) != wanted, len(column) - 1)
    return places


def build_table(signals: Signals, live: Rows) -> SignalTable:
    """`live` holds the rows of the pages that are present, in the order of their keys."""
    order = np.argsort(signals.keys)
    keys = np.append(signals.keys[order], _LAST)
    pagerank = np.pad(signals.pagerank[order], (0, 1), constant_values=1)
    digests = np.append(live["digest"], -1)[_find(np.append(live["key"], _LAST), keys)]
    groups = np.append(signals.groups[order], _LAST)
    labels = digests[_find(keys, groups)]
    labels = np.where(labels < 0, groups >> 1 & _LAST >> 1, labels)  # Its lead is not indexed.
    _, group_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.flatnonzero((sizes[group_of] > 1) & (digests >= 0))
    members = members[np.argsort(labels[members], kind="stable")]
    anchored = _find(keys, np.fromiter(signals.anchors, np.int64)).tolist()
    cells, strengths = build_cells(
        (place, texts)
        for place, texts in zip(anchored, signals.anchors.values(), strict=True)
        if digests[place] >= 0
    )
    offsets, related = signals.neighbours or (np.zeros(len(keys)), np.zeros(0, np.int64))
    columns: tuple[NDArray[Any], ...] = (
        keys,
        pagerank,
        pagerank / (pagerank + _HALF_LIFT),
        digests,
        labels,
        sizes[group_of] > 1,
        (groups == keys) & (sizes[group_of] > 1),
        labels[members],
        keys[members],
        np.append(cells, _LAST),
        np.pad(strengths, (0, 1)),
        np.pad(offsets[:-1][order], (0, 1)),
        np.pad(offsets[1:][order], (0, 1)),
        np.argsort(order)[related],
    )
    return SignalTable(*map(np.asarray, columns, _TYPES, strict=True))


def write_table(generation: Path, table: SignalTable) -> str:
    return write_columns(generation, "signals", table, _TYPES)


def read_table(generation: Path, name: str | None) -> SignalTable:
    if name is None:
        nothing = np.zeros(0, np.int64)
        no_rows = np.zeros(0, [("key", "<i8"), ("digest", "<i8")])
        return build_table(Signals(nothing, np.zeros(0, np.float32), nothing), no_rows)
    return SignalTable(*read_columns(generation / name, _TYPES))
