"""The owner alone, fed recorded results, with 10M URLs known: where one control centre stops.

A manual is read once as a worker reads it. Its results are then replayed under many host names,
so that each page is leased, decoded, stored and folded in, and its links are new to the web DB.
Nothing is fetched, and nothing is indexed.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from benchmarks import testweb
from benchmarks.support.processes import Meter
from benchmarks.support.product import scratch
from benchmarks.support.table import note, print_machine, print_targets
from wellhead import urls
from wellhead.crawl import messages
from wellhead.crawl.backlog import WaitingUrls
from wellhead.crawl.discovery import new_row
from wellhead.crawl.messages import Finished, Report, Task
from wellhead.crawl.owner import Owner, own
from wellhead.crawl.plan import Plan
from wellhead.crawl.reading import PageReader
from wellhead.formats.warc import resource_capture
from wellhead.store.outcomes import Kind, Outcome, Result

KNOWN_HOSTS = 20_000
ROWS_AT_ONCE = 200_000
LEASE_URLS = 128
COMMIT_SECONDS = 1.0


def host_name(number: int) -> str:
    """All are of one length, so that one can take another's place in an encoded message."""
    return f"host{number:06}.invalid"


def record(site: testweb.Site, plan: Plan) -> dict[str, bytes]:
    """By path: the report that a worker would send for the page, on host 0."""
    reader = PageReader(plan.reading({}, for_index=False))
    reports = {}
    for file in site.root.rglob("*.html"):
        path = f"/{file.relative_to(site.root)}"
        url = f"http://{host_name(0)}{path}"
        capture = resource_capture(url, time.time(), "text/html", file.read_bytes())
        reports[path] = messages.encode(Report(0, [reader.read(Task(url, Kind.PAGE), capture)]))
    return reports


def known_url(number: int) -> str:
    return f"http://known{number % KNOWN_HOSTS}.invalid/articles/{number}/a-title-of-some-words"


def fill(owner: Owner, count: int) -> None:
    """Add waiting URLs in the order of their keys, which is several times quicker."""
    keys = np.fromiter((urls.key(known_url(n)) for n in range(count)), np.int64, count)
    order = np.argsort(keys)
    for start in range(0, count, ROWS_AT_ONCE):
        numbers = order[start : start + ROWS_AT_ONCE].tolist()
        owner.db.add_urls([new_row(known_url(number), Kind.PAGE, 0.1) for number in numbers])
        owner.commit()


def replay(owner: Owner, reports: dict[str, bytes], hosts: list[str]) -> int:
    """Crawl the hosts in turn to their end. Returns the number of pages."""
    backlog = WaitingUrls(owner.db, None, -1.0, None)
    pages, next_commit = 0, time.monotonic() + COMMIT_SECONDS
    while hosts:
        leases = {host: backlog.take(host, LEASE_URLS)[0] for host in hosts}
        hosts = [host for host, tasks in leases.items() if tasks]
        for host, task in ((name, task) for name in hosts for task in leases[name]):
            if report := reports.get(task.url.partition(host)[2]):
                message = report.replace(host_name(0).encode(), host.encode())
                owner.accept(*messages.read_report(message).finished)
                pages += 1
            else:
                owner.accept(Finished(Outcome(task.url, task.kind, Result.GONE, time.time(), 404)))
            if time.monotonic() >= next_commit:
                owner.note_fetchlist(backlog.handed_out)
                backlog.handed_out = []
                owner.commit()
                next_commit = time.monotonic() + COMMIT_SECONDS
    owner.commit()
    return pages


def size(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in folder.glob(pattern) if file.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--known", type=int, default=10_000_000, help="URLs in the web DB at first")
    parser.add_argument("--hosts", type=int, default=60, help="copies of the manual to replay")
    parser.add_argument("--site", default="postgres", help="a name from sites.tsv")
    args = parser.parse_args()
    [site] = testweb.manuals([args.site])
    hosts = [host_name(number) for number in range(1, args.hosts + 1)]

    with scratch() as folder:
        # With the whole web in scope, a link to another site is queued like any other.
        seeds = [f"http://{host}{site.start}" for host in hosts]
        (folder / "wellhead.toml").write_text(f"[crawl]\nscope = 'web'\nseeds = {seeds}\n")
        plan = Plan.load(folder)
        reports = record(site, plan)
        note(f"Filling the web DB with {args.known:,} URLs")
        with own(plan) as owner:
            fill(owner, args.known)
        filled_bytes = size(folder, "webdb.sqlite")
        os.sync()  # or the first commits would wait for the filling's writes
        note("Replaying")
        with own(plan) as owner, Meter(os.getpid()) as meter:
            began = time.perf_counter()
            pages = replay(owner, reports, hosts)
            rate = pages / (time.perf_counter() - began)
        db_bytes = size(folder, "webdb.sqlite") - filled_bytes
        segment_bytes = size(folder, "segments/**/*")

    print(f"{pages:,} pages of Debian's manual `{args.site}`, with {args.known:,} URLs known.")
    print_machine()
    print_targets(
        [
            ("Pages/s into the web DB and segments", rate, "at least 3,000", rate >= 3000),
            ("CPU ms a page", meter.cpu_seconds / pages * 1000, "", None),
            ("Peak MB", meter.peak_megabytes, "", None),
            ("Web DB bytes a waiting URL", filled_bytes / max(1, args.known), "", None),
            ("Web DB bytes a fetched page", db_bytes / pages, "", None),
            ("Segment bytes a page", segment_bytes / pages, "", None),
        ]
    )


if __name__ == "__main__":
    main()
