"""The owner alone, fed recorded results, with 10M URLs known: where one control centre stops.

A manual is read once as a worker reads it. Its results are then replayed under many host names,
so that each page is leased, decoded, stored and folded in, and its links are new to the web DB.
Nothing is fetched, and nothing is indexed.
"""

import argparse
import os
import time
from pathlib import Path

from benchmarks import testweb
from benchmarks.support import inputs
from benchmarks.support.processes import Meter
from benchmarks.support.product import scratch
from benchmarks.support.table import conclude, note, print_machine
from wellhead import Collection
from wellhead.collection import access
from wellhead.crawl import messages
from wellhead.crawl.backlog import WaitingUrls
from wellhead.crawl.discovery import new_row
from wellhead.crawl.lockstep import together
from wellhead.crawl.messages import Finished, Report, Task
from wellhead.crawl.owner import Owner
from wellhead.crawl.plan import Plan
from wellhead.crawl.reading import PageReader
from wellhead.formats.warc import resource_capture
from wellhead.store.outcomes import Kind, Outcome, Result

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
        reports[path] = messages.encode(
            Report(0, together([reader.read(Task(url, Kind.PAGE), capture)]))
        )
    return reports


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

    with scratch() as parent:
        # The whole web is in its scope, so a link to another site is queued like any other.
        folder = inputs.copy(inputs.frontier(args.known), parent / "collection")
        reports = record(site, Plan.load(folder))
        filled_bytes = size(folder, "webdb.sqlite")
        note("Replaying")
        with access.writing(folder) as owner, Meter(os.getpid()) as meter:
            owner.db.add_urls([new_row(f"http://{h}{site.start}", Kind.PAGE, 1) for h in hosts])
            began = time.perf_counter()
            pages = replay(owner, reports, hosts)
            rate = pages / (time.perf_counter() - began)
        db_bytes = size(folder, "webdb.sqlite") - filled_bytes
        segment_bytes = size(folder, "segments/**/*")
        stored = Collection(folder).readdb().statistics()["pages"]

    print(f"{pages:,} pages of Debian's manual `{args.site}`, with {args.known:,} URLs known.")
    print_machine()
    conclude(
        [
            ("Pages/s into the web DB and segments", rate, "at least 3,000", rate >= 3000),
            ("Pages found stored afterwards", stored, f"{pages:,}", stored == pages),
            ("CPU ms a page", meter.cpu_seconds / pages * 1000, "", None),
            ("Peak MB", meter.peak_megabytes, "", None),
            ("Web DB bytes a waiting URL", filled_bytes / max(1, args.known), "", None),
            ("Web DB bytes a fetched page", db_bytes / pages, "", None),
            ("Segment bytes a page", segment_bytes / pages, "", None),
        ]
    )


if __name__ == "__main__":
    main()
