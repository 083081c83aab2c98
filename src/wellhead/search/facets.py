"""Counting matches by topic, category, site and language."""

from collections import defaultdict

import numpy as np

from wellhead.index.pagefile import Integers
from wellhead.index.snapshot import Snapshot

_MAX_VALUES = 20
_MAX_KINDS = 2000


def count_facets(snapshot: Snapshot, rows: Integers) -> dict[str, dict[str, int]]:
    """Each count is the total that filtering by that value would give: duplicates count once.

    Pages of one kind agree in all four facets, so one page of each kind is read.
    """
    kinds = snapshot.pages.rows["facets"][rows]
    order = np.argsort(kinds)
    rows, kinds = rows[order], kinds[order]
    labels = snapshot.labels(rows)
    starts = np.flatnonzero(np.diff(kinds, prepend=-1))
    ends = np.append(starts[1:], len(rows))
    found: dict[str, dict[str, list[Integers]]] = {
        facet: defaultdict(list) for facet in ("topic", "category", "site", "language")
    }
    for kind in np.argsort(starts - ends[: len(starts)], kind="stable")[:_MAX_KINDS]:
        hit = snapshot.pages.hit(int(rows[starts[kind]]))
        values = [("site", hit.site), ("language", hit.language), ("category", hit.category)]
        for facet, value in (*values, *(("topic", topic) for topic in hit.topics)):
            if value:
                found[facet][value].append(labels[starts[kind] : ends[kind]])
    return {facet: _commonest(values) for facet, values in found.items()}


def _commonest(values: dict[str, list[Integers]]) -> dict[str, int]:
    counts = sorted(
        (-len(np.unique(np.concatenate(parts))), name) for name, parts in values.items()
    )
    return {name: -count for count, name in counts[:_MAX_VALUES]}
