"""All that the index wants to know from the links."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wellhead.links.anchors import Anchors, best_anchors
from wellhead.links.columns import Column
from wellhead.links.graph import Graph, LinkedPage
from wellhead.links.neighbours import best_neighbours
from wellhead.links.pagerank import Run, pagerank


@dataclass(frozen=True)
class Analysis:
    keys: Column
    """The indexed pages, ascending. Other pages pass on score and anchors, but are not listed."""
    pagerank: Column
    """float32, with a mean of 1."""
    anchors: Anchors
    neighbours: tuple[Column, Column]
    """Offsets and rows: page i is related to `keys[rows[offsets[i]:offsets[i + 1]]]`."""


def analyse(
    pages: Iterable[LinkedPage],
    redirects: Mapping[int, int],
    internal_weight: float,
    *,
    scratch: Path,
    run: Run | None = None,
) -> Analysis:
    """Read `pages` once, in any order. Links that lead to none of them are dropped.

    Working files go under `scratch` and are removed again. `run` may distribute PageRank.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="links-", dir=scratch) as folder:
        graph = Graph(pages, redirects, Path(folder))
        scores = pagerank(graph, internal_weight, run)[graph.listed]
        if len(scores):
            scores /= scores.mean()
        return Analysis(
            keys=graph.keys[graph.listed],
            pagerank=scores.astype(np.float32),
            anchors=best_anchors(graph, internal_weight),
            neighbours=best_neighbours(graph),
        )
