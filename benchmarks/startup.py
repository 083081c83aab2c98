"""How soon `wellhead --help` and a first `search` answer, beside a bare Python."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import testweb
from benchmarks.support.product import WELLHEAD, scratch, wellhead
from benchmarks.support.table import print_machine, print_table

BARE = 'python -c "import asyncio"'


def milliseconds(command: list) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return (time.perf_counter() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--collection", type=Path, help="search this, not two crawled manuals")
    args = parser.parse_args()

    with scratch() as folder:
        collection = args.collection or folder / "collection"
        if not args.collection:
            with testweb.serve(testweb.manuals(["reference-zh", "postgres"])) as web:
                wellhead("crawl", collection, *web.seeds, "--delay", 0)
        commands = {
            BARE: ([sys.executable, "-c", "import asyncio"], None),
            "wellhead --help": ([WELLHEAD, "--help"], 3),
        }
        for query in ("write ahead log", "软件包管理"):
            commands[f'wellhead search DIR "{query}"'] = [WELLHEAD, "search", collection, query], 8
        # In turns, so that a busy moment falls on every command alike.
        turns = [{n: milliseconds(c) for n, (c, _) in commands.items()} for _ in range(args.runs)]

    medians = {name: statistics.median(turn[name] for turn in turns) for name in commands}
    rows = []
    for name, (_, limit) in commands.items():
        ratio = medians[name] / medians[BARE]
        verdict = [f"{limit} at most", ratio <= limit] if limit else [None, None]
        rows.append([f"`{name}`", medians[name], ratio, *verdict])
    print_machine()
    print_table(["Command", f"Median ms of {args.runs}", "Multiple", "Target", "Met"], rows)
    sys.exit(any(met is False for *_, met in rows))


if __name__ == "__main__":
    main()
