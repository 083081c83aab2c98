"""Load the server for five minutes during crawls and reindexes: failed requests, and memory."""

import argparse
import statistics
import subprocess
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryFile

from benchmarks import testweb
from benchmarks.support import corpus
from benchmarks.support.load import load, paths, require_wrk
from benchmarks.support.processes import Failed, Sample, background
from benchmarks.support.product import WELLHEAD, scratch, serving, wellhead
from benchmarks.support.table import conclude, note, print_machine, print_table

PARTS = 10


def keep_writing(collection: Path, loading: Future) -> Counter:
    """Finish the crawl, then reindex and refresh in turn until the load ends. Counts what ended."""
    crawl = ["crawl", collection, "--delay", 0]
    finished = Counter()
    for job in chain([crawl], cycle([["reindex", collection], [*crawl, "--refresh"]])):
        note(f"Under load: {job[0]}")
        with (
            TemporaryFile("w+") as said,
            background([WELLHEAD, *job], stdout=subprocess.DEVNULL, stderr=said) as process,
        ):
            while process.poll() is None:
                if loading.done():
                    return finished
                time.sleep(0.1)
            if process.returncode:
                said.seek(0)
                raise Failed(f"{job[0]} failed:\n{said.read()}")
        finished[job[0]] += 1
    return finished


def medians(samples: list[Sample]) -> list[float]:
    """The median memory in each of some equal parts of the run."""
    size = max(1, len(samples) // PARTS)
    parts = (samples[start : start + size] for start in range(0, len(samples), size))
    return [statistics.median(sample.megabytes for sample in part) for part in parts][:PARTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--first-pages", type=int, default=6000, help="crawled before the load")
    args = parser.parse_args()
    require_wrk()

    with testweb.serve(testweb.manuals(args.only)) as web, scratch() as folder:
        collection = folder / "collection"
        wellhead("crawl", collection, *web.seeds, "--delay", 0, "--max-pages", args.first_pages)
        queries = corpus.queries(corpus.exported(collection), 2000, seed=1)
        routes = [paths("/api/search", queries), paths("/", queries)]
        routes.append(paths("/api/suggest", corpus.prefixes(queries)))
        requests = list(chain.from_iterable(zip(*routes, strict=True)))
        with serving(collection) as server, ThreadPoolExecutor(1) as pool:
            loading = pool.submit(load, server, requests, args.seconds, connections=4)
            finished = keep_writing(collection, loading)
            loaded = loading.result()

    memory = medians(loaded.memory)
    # The index grows until the crawl ends, and the server maps it; after that nothing should grow.
    growth = statistics.mean(memory[-2:]) / statistics.mean(memory[len(memory) // 2 :][:2]) - 1
    print(f"{args.seconds} s of searches, result pages and suggestions on the test web.")
    print_machine()
    print_table(
        ["Tenth of the run", *map(str, range(1, len(memory) + 1))], [["Server MB", *memory]]
    )
    conclude(
        [
            ("Crawls finished", finished["crawl"], "at least 1", finished["crawl"] >= 1),
            ("Reindexes finished", finished["reindex"], "at least 1", finished["reindex"] >= 1),
            ("Requests/s", loaded.per_second, "", None),
            ("p99 ms", loaded.p99_ms, "", None),
            (f"Failed requests, of {loaded.requests:,}", loaded.failed, "0", loaded.failed == 0),
            ("Memory, from the middle to the end", f"{growth:+.1%}", "10% at most", growth <= 0.1),
        ]
    )


if __name__ == "__main__":
    main()
