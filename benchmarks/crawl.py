"""Crawl and index the test web with no delay, beside two Scrapy processes that only write text."""

import argparse
import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from benchmarks import testweb
from benchmarks.support.processes import Run, measure
from benchmarks.support.product import ask, scratch, wellhead
from benchmarks.support.table import conclude, note, print_machine, print_table

SPIDER = Path(__file__).with_name("peers") / "scrapy_spider.py"
SCRAPY_FIRST_HALF = {0, 1, 2, 3, 7}
"""The rows of sites.tsv that make up half of Scrapy's work."""
KNOWN_PAGES = {
    "数据透视表": "数据透视表",
    "软件包管理": "软件包管理",
    "write ahead log": "Write-Ahead Log",
}
"""A query, and what the title of its right page holds."""


@dataclass(frozen=True)
class Crawl:
    name: str
    run: Run
    log: testweb.Log

    @property
    def pages(self) -> set[tuple[str, str]]:
        return {(host, unquote(path)) for host, path in self.log.pages}

    @property
    def per_second(self) -> float:
        return len(self.pages) / self.run.seconds


def run_wellhead(name: str, web: testweb.Web, folder: Path, options: list[str]) -> Crawl:
    note(f"{name}: crawling {len(web.seeds)} hosts")
    run = wellhead("crawl", folder, *web.seeds, "--delay", 0, *options)
    return Crawl(name, run, web.take_log())


def run_scrapy(web: testweb.Web, folder: Path) -> Crawl:
    note("Scrapy: crawling")
    os.sync()  # it must not wait for what Wellhead wrote
    first = SCRAPY_FIRST_HALF if len(web.seeds) == 9 else range(0, len(web.seeds), 2)
    halves = [[s for row, s in enumerate(web.seeds) if (row in first) == side] for side in (1, 0)]
    scrapy = [sys.executable, "-m", "scrapy", "runspider", SPIDER]
    scrapy += ["-s", "ASYNCIO_EVENT_LOOP=uvloop.Loop"]
    commands = [
        [*scrapy, "-a", f"seeds={','.join(seeds)}", "-O", folder / f"scrapy-{number}.jsonl"]
        for number, seeds in enumerate(halves)
        if seeds
    ]
    return Crawl("Scrapy, two processes", measure(*commands, cwd=folder), web.take_log())


def print_crawls(crawls: list[Crawl]) -> None:
    print_table(
        ["", "Pages", "Seconds", "Pages/s", "CPU ms a page", "Peak MB", "Repeated requests"],
        (
            [
                crawl.name,
                len(crawl.pages),
                crawl.run.seconds,
                crawl.per_second,
                crawl.run.cpu_seconds / len(crawl.pages) * 1000,
                crawl.run.peak_megabytes,
                crawl.log.repeated,
            ]
            for crawl in crawls
        ),
    )


def own_targets(crawl: Crawl, folder: Path) -> list[tuple]:
    megabytes, repeated = crawl.run.peak_megabytes, crawl.log.repeated
    status = ask("status", folder)
    left, share = status["waiting"] + status["processing"], status["indexed"] / len(crawl.pages)
    return [
        (f"{crawl.name}: URLs left waiting", left, "0", left == 0),
        (f"{crawl.name}: pages searchable at exit", f"{share:.2%}", "at least 99%", share >= 0.99),
        (f"{crawl.name}: peak MB of all processes", megabytes, "under 1,000", megabytes < 1000),
        (f"{crawl.name}: URLs requested twice", repeated, "0", repeated == 0),
    ]


def known_page_targets(folder: Path) -> list[tuple]:
    rows = []
    for query, title in KNOWN_PAGES.items():
        hits = ask("search", folder, query)["hits"]
        rank = next((rank for rank, hit in enumerate(hits, 1) if title in hit["title"]), None)
        figure = f"{rank}: {hits[rank - 1]['title']}" if rank else "not in the top ten"
        rows.append((f"Rank of the page for `{query}`", figure, "1 to 3", rank in (1, 2, 3)))
    return rows


def peer_targets(ours: Crawl, theirs: Crawl) -> list[tuple]:
    missed = theirs.pages - ours.pages
    for host, path in sorted(missed)[:5]:
        note(f"Only Scrapy fetched {host}{path}")
    share, ratio = 1 - len(missed) / len(theirs.pages), ours.per_second / theirs.per_second
    return [
        ("Pages/s, as a multiple of Scrapy's", ratio, "at least 3.5", ratio >= 3.5),
        ("Share of Scrapy's pages found", f"{share:.2%}", "at least 99%", share >= 0.99),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--no-peer", action="store_true", help="leave Scrapy out")
    parser.add_argument("--hosts", type=int, help="then crawl this many copies of each site")
    parser.add_argument("--options", type=shlex.split, default=[], help="more for `crawl`")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the collection in")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists, and a crawl of it would only resume")
    sites = testweb.manuals(args.only)
    testweb.warm(sites)

    with scratch() as folder:
        collection = args.keep or folder / "usual"
        with testweb.serve(sites) as web:
            ours = run_wellhead("Wellhead", web, collection, args.options)
            crawls, targets = [ours], own_targets(ours, collection)
            if not args.no_peer:
                crawls.append(run_scrapy(web, folder))
                targets += peer_targets(*crawls)
        if not args.only:
            targets += known_page_targets(collection)
        if args.hosts:
            with testweb.serve(sites, hosts=args.hosts) as web:
                name = f"Wellhead, {args.hosts} copies"
                large = run_wellhead(name, web, folder / "large", args.options)
            growth = ours.per_second / large.per_second - 1
            crawls.append(large)
            targets += own_targets(large, folder / "large")
            targets.append(
                ("Growth in time a page", f"{growth:+.0%}", "30% at most", growth <= 0.3)
            )

    print("The test web: Debian's HTML manuals. Pages are counted in the server's log.")
    print_machine()
    print_crawls(crawls)
    conclude(targets)


if __name__ == "__main__":
    main()
