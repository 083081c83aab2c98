"""A Ray cluster against local workers: a head and two nodes of one CPU each, on this machine.

Everything, the web servers too, runs in the sandbox of tests/cluster, which has no way out.
"""

import argparse
import importlib.util
import json
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks import testweb
from benchmarks.pagerank import linked_pages, make_web
from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import note, print_machine, print_table, print_targets
from tests.cluster import sandbox
from wellhead import Collection
from wellhead.crawl.cluster import pagerank_run
from wellhead.links.graph import Graph
from wellhead.links.pagerank import Partition, Run, Step, pagerank, run_here
from wellhead.settings.crawl import LinkSettings

PARTS = ("pagerank", "speed", "waiting", "killed")
SLOW_HOSTS = 160
SLOW_MILLISECONDS = 200
CONNECTIONS = 20
SETTLING_SECONDS = 4
LINKS_A_PAGE = 10


class Crawl(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of everything in the sandbox: Ray's daemons and the web server too."""
    log: testweb.Log


def crawl(web: testweb.Web, folder: Path, *options: object) -> Crawl:
    before, after = cpu_seconds_by_process(), {}
    with ThreadPoolExecutor(1) as aside:
        running = aside.submit(wellhead, "crawl", folder, *web.seeds, *options)
        # Sampled, because Ray does not collect the times of the actors that it ends.
        while not wait([running], 0.25).done:
            after |= cpu_seconds_by_process()
    cpu = sum(seconds - before.get(pid, 0) for pid, seconds in after.items() if pid != os.getpid())
    return Crawl(running.result().seconds, cpu, web.take_log())


def cpu_seconds_by_process() -> dict[int, float]:
    times = {
        process.pid: process.info["cpu_times"] for process in psutil.process_iter(["cpu_times"])
    }
    return {pid: each.user + each.system for pid, each in times.items() if each}


def contents(folder: Path) -> dict[str, tuple[str, str]]:
    pages = map(json.loads, wellhead("export", folder).output.split("\n")[:-1])
    return {page["id"]: (page["title"], page["text"]) for page in pages}


def time_pagerank(graph: Graph, run: Run) -> tuple[float, float, np.ndarray]:
    """Seconds in all, the median round's milliseconds, and the scores."""
    rounds = []

    @contextmanager
    def timing(partitions: Sequence[Partition]) -> Iterator[Step]:
        with run(partitions) as step:

            def timed_step(scores: np.ndarray) -> np.ndarray:
                began = time.perf_counter()
                sums = step(scores)
                rounds.append(time.perf_counter() - began)
                return sums

            yield timed_step

    began = time.perf_counter()
    scores = pagerank(graph, LinkSettings().internal_weight, timing)
    return time.perf_counter() - began, 1000 * float(np.median(rounds)), scores


def compare_pagerank(cluster: sandbox.Cluster, sizes: list[int], folder: Path) -> sandbox.Node:
    """Takes the cluster from one node to two, and returns the second."""
    graphs = {}
    for links in sizes:
        (folder / str(links)).mkdir()
        pages = linked_pages(make_web(links // LINKS_A_PAGE, links))
        graphs[links] = Graph(pages, {}, folder / str(links))

    def time_all(where: str, run: Run) -> dict[tuple[int, str], tuple[float, float, np.ndarray]]:
        note(f"PageRank: {where}")
        return {(links, where): time_pagerank(graph, run) for links, graph in graphs.items()}

    runs = time_all("local", run_here) | time_all("one node", pagerank_run(cluster.address))
    second = cluster.add_node()
    runs |= time_all("two nodes", pagerank_run(cluster.address))
    print_table(
        ["Links", "PageRank", "Seconds", "Milliseconds a round", "Equal to local"],
        (
            (links, where, *run[:2], np.array_equal(run[2], runs[links, "local"][2]))
            for (links, where), run in sorted(runs.items(), key=lambda item: item[0][0])
        ),
    )
    return second


def fastest(web: testweb.Web, repeats: int, *options: object) -> Crawl:
    crawls = []
    for _ in range(repeats):
        note(f"Crawling at full speed {'on the cluster' if options else 'locally'}")
        with scratch() as folder:
            crawls.append(crawl(web, folder, "--delay", 0, *options))
    return min(crawls, key=lambda each: each.seconds)


def print_speed(local: Crawl, remote: Crawl) -> None:
    def row(name: str, each: Crawl) -> tuple[str, int, float, float, float, float]:
        pages, requests = len(each.log.pages), each.log.requests
        fetching = pages / (requests[-1].ended - requests[0].began)
        cpu = 1000 * each.cpu_seconds / pages
        return name, pages, each.seconds, pages / each.seconds, fetching, cpu

    rows = [row("Local", local), row("Cluster", remote)]
    rates = ["Pages/s, start to exit", "Pages/s, first request to last"]
    print_table(["", "Pages", "Seconds", *rates, "CPU ms a page"], rows)
    share = rows[1][3] / rows[0][3]
    print_targets([("Cluster against local", f"{share:.0%}", "at least 70%", share >= 0.7)])


def compare_waiting(address: str, site: testweb.Site, seconds: int) -> None:
    rates = {}
    with testweb.serve([site], hosts=SLOW_HOSTS, latency_ms=SLOW_MILLISECONDS) as web:
        for workers in (1, 4):
            note(f"Crawling {SLOW_HOSTS} slow hosts with {workers} of {CONNECTIONS} connections")
            with scratch() as folder:
                settings = f"[crawl]\nhosts_per_worker = {CONNECTIONS}\ndelay_seconds = 0\n"
                (folder / "wellhead.toml").write_text(settings)
                options = ["--cluster", address, "--workers", workers, "--time", seconds]
                requests = crawl(web, folder, *options).log.requests
            ends = [request.ended for request in requests if testweb.is_page(request)]
            start, end = ends[0] + SETTLING_SECONDS, ends[-1] - 1
            rates[workers] = sum(start <= at < end for at in ends) / (end - start)
    gain = rates[4] / rates[1]
    print_targets(
        [
            ("Slow hosts, one worker: steady pages/s", rates[1], "", None),
            ("Slow hosts, four workers: steady pages/s", rates[4], "", None),
            ("Four against one", gain, "at least 3.4", gain >= 3.4),
        ]
    )


def kill_midway(web: testweb.Web, address: str, node: sandbox.Node, delay: float) -> None:
    with scratch() as here, scratch() as there:
        note("Crawling locally, then on the cluster with a node killed")
        requests = len(crawl(web, here, "--delay", 0).log.requests)
        killed_workers = []

        def kill() -> None:
            while web.log_file.read_bytes().count(b"\n") < requests / 2:
                time.sleep(0.2)
            killed_workers.extend(node.workers())
            node.kill()

        threading.Thread(target=kill, daemon=True).start()
        log = crawl(web, there, "--delay", delay, "--cluster", address).log
        expected, found = contents(here), contents(there)
        segments = [Collection(there).readseg(path.name) for path in there.glob("segments/[0-9]*")]
        stored = [r.url for segment in segments for r in segment.records() if r.url in found]
    different = len({url for url, _ in expected.items() ^ found.items()})
    twice, gap = len(stored) - len(set(stored)), log.smallest_gap_seconds or 0.0
    print_targets(
        [
            ("Workers killed with their node", len(killed_workers), "1", len(killed_workers) == 1),
            ("Pages", len(found), "", None),
            ("Pages that differ from a local crawl's", different, "0", different == 0),
            ("Pages stored twice", twice, "0", twice == 0),
            ("Requests made again", log.repeated, "", None),
            ("Smallest gap on one host, s", gap, f"at least {delay}", gap >= delay),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--repeats", type=int, default=2, help="of each crawl at full speed")
    parser.add_argument("--links", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--seconds", type=int, default=20, help="of each crawl of slow hosts")
    parser.add_argument("--delay", type=float, default=0.005, help="while a node is killed")
    args = parser.parse_args()
    sites, [slow_site] = testweb.manuals(args.only), testweb.manuals(["postgres"])
    if not sandbox.is_inside():
        if not (importlib.util.find_spec("ray") and sandbox.is_possible()):
            raise SystemExit("This needs Linux namespaces, and `python3 run.py install cluster`.")
        os.environ["TESTWEB_CACHE"] = str(testweb.CACHE)
        again = [sys.executable, "-m", "benchmarks.cluster", *sys.argv[1:]]
        raise SystemExit(sandbox.run(again).returncode)

    print_machine()
    with testweb.serve(sites) as web, scratch() as folder:
        local = fastest(web, args.repeats) if "speed" in args.parts else None
        note("Starting the cluster")
        with sandbox.Cluster(store_megabytes=1000) as cluster:
            cluster.add_node()
            if "pagerank" in args.parts:
                second = compare_pagerank(cluster, args.links, folder)
            else:
                second = cluster.add_node()
            if local:
                print_speed(local, fastest(web, args.repeats, "--cluster", cluster.address))
            if "waiting" in args.parts:
                compare_waiting(cluster.address, slow_site, args.seconds)
            if "killed" in args.parts:
                kill_midway(web, cluster.address, second, args.delay)


if __name__ == "__main__":
    main()
