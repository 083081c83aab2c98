"""kill -9 a crawl's owner or a worker 50 times, and compare with an undisturbed crawl."""

import argparse
import random
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from benchmarks import testweb
from benchmarks.support.corpus import exported
from benchmarks.support.processes import Failed, background, family
from benchmarks.support.product import WELLHEAD, request, scratch, serving, wellhead
from benchmarks.support.table import conclude, note, print_machine

GRACE_SECONDS = 5
"""How long workers have to notice that their owner is gone."""
EARLY_SHARE = 0.3
"""Of the runs, those that may be killed while starting; the others first get to fetch."""
PATIENCE = 10
"""A crawl that takes this many times the undisturbed one's time after its last kill has hung."""


def contents(collection: Path) -> set[tuple[str, int]]:
    return {(page["url"], hash((page["title"], page["text"]))) for page in exported(collection)}


@contextmanager
def searching(collection: Path, tally: Counter) -> Iterator[None]:
    """Ask a server for a search twenty times a second."""
    stop = threading.Event()

    def keep_asking() -> None:
        while not stop.wait(0.05):
            tally["searches"] += 1
            try:
                request(f"{server.url}/api/search?q=index+table")
            except OSError, HTTPException:
                tally["failed searches"] += 1

    with serving(collection, "--workers", 1) as server:
        thread = threading.Thread(target=keep_asking)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def still_running(processes: list[psutil.Process]) -> list[psutil.Process]:
    running = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running


def kill_one(crawl: subprocess.Popen, chance: random.Random, tally: Counter) -> None:
    children = still_running(family(crawl.pid)[1:])
    if children and chance.random() < 0.5:
        with suppress(psutil.NoSuchProcess):
            chance.choice(children).kill()
            tally["worker kills"] += 1
        return
    crawl.kill()
    crawl.wait()
    tally["owner kills"] += 1
    deadline = time.monotonic() + GRACE_SECONDS
    while still_running(children) and time.monotonic() < deadline:
        time.sleep(0.02)
    tally["left behind"] += len(still_running(children))


def kills(tally: Counter) -> int:
    return tally["owner kills"] + tally["worker kills"]


def crawl_under_fire(
    command: list,
    log: Path,
    wanted: int,
    usual_seconds: float,
    chance: random.Random,
    tally: Counter,
) -> None:
    """Run the same command again and again until it finishes, killing while kills are wanted."""
    while True:
        logged_before = log.stat().st_size
        with TemporaryFile("w+") as said, background(command, stdout=said, stderr=said) as crawl:
            if chance.random() >= EARLY_SHARE:
                while crawl.poll() is None and log.stat().st_size == logged_before:
                    time.sleep(0.02)
            while crawl.poll() is None and kills(tally) < wanted:
                try:
                    # Exponential waits are sometimes long enough to reach a crawl's last stages.
                    crawl.wait(chance.expovariate(1 / max(1.0, usual_seconds / 10)))
                except subprocess.TimeoutExpired:
                    tally["at work"] += log.stat().st_size > logged_before
                    kill_one(crawl, chance, tally)
            if crawl.returncode == -9:
                continue
            if crawl.wait(PATIENCE * usual_seconds) == 0:
                return
            said.seek(0)
            raise Failed(f"After {kills(tally)} kills, the crawl failed:\n{said.read()}")


def is_sound(collection: Path) -> bool:
    try:
        wellhead("check", collection)
    except Failed as failure:
        note(str(failure))
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chance, tally = random.Random(args.seed), Counter()

    with testweb.serve(testweb.manuals(args.only)) as web, scratch() as folder:
        note("Crawling undisturbed")
        usual = wellhead("crawl", folder / "undisturbed", *web.seeds, "--delay", 0)
        usual_requests, expected = len(web.take_log().requests), contents(folder / "undisturbed")
        while kills(tally) < args.kills:
            tally["crawls"] += 1
            collection = folder / f"killed-{tally['crawls']}"
            wellhead("init", collection)
            command = [WELLHEAD, "crawl", collection, *web.seeds, "--delay", 0]
            with searching(collection, tally):
                crawl_under_fire(command, web.log_file, args.kills, usual.seconds, chance, tally)
            tally["refetched"] += len(web.take_log().requests) - usual_requests
            different = sorted({url for url, _ in contents(collection) ^ expected})
            tally["different"] += len(different)
            tally["damaged"] += not is_sound(collection)
            note(f"Crawl {tally['crawls']} ended, {kills(tally)} kills so far", *different[:5])

    def none(measure: str, count: str) -> tuple:
        return measure, tally[count], "0", tally[count] == 0

    at_work = tally["at work"]
    refetched = tally["refetched"] / kills(tally)
    seconds = refetched / usual_requests * usual.seconds
    print(f"{tally['crawls']} crawls of {len(expected):,} pages of the test web, seed {args.seed}.")
    print_machine()
    conclude(
        [
            ("Kills of the owner", tally["owner kills"], "", None),
            ("Kills of one of its child processes", tally["worker kills"], "", None),
            # Kills that all fell on a program still starting would prove nothing.
            (
                "Kills after fetching had begun",
                at_work,
                "a third or more",
                at_work >= args.kills / 3,
            ),
            none("Pages missing, extra or changed", "different"),
            none("Collections that `check` found damaged", "damaged"),
            none("Processes left behind", "left behind"),
            none(f"Searches that failed, of {tally['searches']:,}", "failed searches"),
            ("Requests repeated a kill", refetched, "", None),
            ("Seconds of refetching a kill", seconds, "3 at most", seconds <= 3),
        ]
    )


if __name__ == "__main__":
    main()
