"""PageRank on a made-up web of 1M pages and 10M links, beside bare scipy and igraph.

Each contender starts from its own natural input, already in memory, and is timed until it has the
scores. The peers get arrays of row numbers. Wellhead gets what the web DB holds, a record a page
with 64-bit keys, so its time also covers numbering the pages and writing partitions to disk.
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import igraph
import numpy as np
from scipy.sparse import csr_array

from benchmarks.support.product import scratch
from benchmarks.support.table import note, print_machine, print_table, print_targets
from wellhead.links import LinkedPage
from wellhead.links.graph import Graph
from wellhead.links.pagerank import DAMPING, TOLERANCE, pagerank
from wellhead.settings.crawl import LinkSettings

SITE_PAGES = 1000
INTERNAL_SHARE = 0.8


class Web(NamedTuple):
    size: int
    sources: np.ndarray
    targets: np.ndarray


def make_web(size: int, links: int, shape: str = "sites") -> Web:
    """`sites`: most links stay in a site, and a few pages draw most. `uniform`: no pattern."""
    rng = np.random.default_rng(0)
    drawn = links + links // 4  # some will be repeats
    sources = rng.integers(size, size=drawn)
    if shape == "uniform":
        targets = rng.integers(size, size=drawn)
    else:
        near = sources - sources % SITE_PAGES + (SITE_PAGES * rng.random(drawn) ** 2).astype(int)
        far = rng.permutation(size)[(size * rng.random(drawn) ** 3).astype(int)]
        targets = np.where(rng.random(drawn) < INTERNAL_SHARE, near % size, far)
    pairs = np.sort((sources << 32 | targets)[sources != targets])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    pairs = pairs[rng.random(len(pairs)) < links / len(pairs)]
    return Web(size, (pairs >> 32).astype(np.int32), pairs.astype(np.int32))


def linked_pages(web: Web) -> list[LinkedPage]:
    """The web as the web DB gives it. Keys are hashes: they say nothing of a page's site."""
    keys = np.random.default_rng(1).integers(-(2**63), 2**63, web.size)
    targets = keys[web.targets].tobytes()
    ends = np.cumsum(np.bincount(web.sources, minlength=web.size)).tolist()
    hosts = [f"site{number}.org" for number in range(web.size // SITE_PAGES + 1)]
    return [
        LinkedPage(key, hosts[row // SITE_PAGES], targets[8 * a : 8 * b], bytes(b - a), True)
        for row, (key, a, b) in enumerate(zip(keys.tolist(), [0, *ends], ends, strict=False))
    ]


def with_wellhead(pages: list[LinkedPage], internal_weight: float) -> np.ndarray:
    """The scores in the order of the pages' keys."""
    with scratch() as folder:
        graph = Graph(pages, {}, folder)
        return pagerank(graph, internal_weight)[graph.listed]


def with_scipy(web: Web) -> np.ndarray:
    """The plain power iteration, with the same stopping rule."""
    shares = 1 / np.maximum(np.bincount(web.sources, minlength=web.size), 1)
    matrix = csr_array((shares[web.sources], (web.targets, web.sources)), shape=(web.size,) * 2)
    scores, change = np.full(web.size, 1 / web.size), 1.0
    while change >= TOLERANCE:
        fresh = DAMPING * (matrix @ scores)
        fresh += (1 - fresh.sum()) / web.size
        change, scores = np.abs(fresh - scores).sum(), fresh
    return scores


def with_igraph(web: Web) -> np.ndarray:
    graph = igraph.Graph(web.size, np.column_stack([web.sources, web.targets]), directed=True)
    return np.array(graph.pagerank(damping=DAMPING))


def timed(job: Callable[[], np.ndarray], repeats: int) -> tuple[float, float, np.ndarray]:
    """The best run's seconds and CPU seconds, and its scores."""
    runs = []
    for _ in range(repeats):
        began, cpu_began = time.perf_counter(), time.process_time()
        scores = job()
        runs.append((time.perf_counter() - began, time.process_time() - cpu_began))
    return *min(runs), scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--links", type=int, default=10_000_000)
    parser.add_argument("--shape", choices=["sites", "uniform"], default="sites")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    web = make_web(options.pages, options.links, options.shape)
    pages = linked_pages(web)
    usual = LinkSettings().internal_weight
    contenders = {
        "Wellhead, internal_weight 1": (lambda: with_wellhead(pages, 1), options.repeats),
        f"Wellhead, internal_weight {usual}": (
            lambda: with_wellhead(pages, usual),
            options.repeats,
        ),
        "scipy": (lambda: with_scipy(web), options.repeats),
        "igraph": (lambda: with_igraph(web), 1),
    }
    runs = {}
    for name, (job, repeats) in contenders.items():
        note(name)
        runs[name] = timed(job, repeats)
    print_machine()
    print(f"{web.size:,} pages and {len(web.sources):,} links ({options.shape}).\n")
    print_table(["", "Seconds", "CPU seconds"], [(name, *run[:2]) for name, run in runs.items()])
    ours, _, bare, peer = runs.values()
    by_key = np.argsort([page.key for page in pages])
    error = float(np.abs(ours[2] - peer[2][by_key]).sum())
    print_targets(
        [
            ("Time against scipy", ours[0] / bare[0], "at most 1.5", ours[0] <= 1.5 * bare[0]),
            ("Time against igraph", ours[0] / peer[0], "at most 0.2", ours[0] <= 0.2 * peer[0]),
            ("Summed difference from igraph's scores", error, "under 1e-6", error < 1e-6),
        ]
    )


if __name__ == "__main__":
    main()
