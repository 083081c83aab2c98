"""Crawl 500 slow hosts at the default delay: how near the polite limit, and never over it."""

import argparse

from benchmarks import testweb
from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import conclude, note, print_machine

SITES = ["handbook", "office-zh", "apache", "postgres", "sqlite"]
DELAY_SECONDS = 1
SETTLING_SECONDS = 5
"""Left out of the steady rate: each host's first turns go to robots.txt and its front page."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=500, help="shared among five manuals")
    parser.add_argument("--latency", type=int, default=100, help="milliseconds before each answer")
    parser.add_argument("--seconds", type=int, default=40, help="at least 10")
    args = parser.parse_args()

    copies = max(1, args.hosts // len(SITES))
    serving = testweb.serve(testweb.manuals(SITES), hosts=copies, latency_ms=args.latency)
    with serving as web, scratch() as folder:
        note(f"Crawling {len(web.seeds)} hosts for {args.seconds} s")
        run = wellhead("crawl", folder / "collection", *web.seeds, "--time", args.seconds)
        log = web.take_log()

    first = min(request.began for request in log.requests)
    start, end = first + SETTLING_SECONDS, first + args.seconds - 2
    steady = [request for request in log.requests if start <= request.began < end]
    rate = sum(map(testweb.is_page, steady)) / (end - start)
    limit = len(web.seeds) / (DELAY_SECONDS + args.latency / 1000)
    gap = log.smallest_gap_seconds or 0.0

    print(
        f"{len(web.seeds)} hosts of the test web, {args.latency} ms latency, by the server's log."
    )
    print_machine()
    conclude(
        [
            ("Pages/s that politeness allows", limit, "", None),
            (f"Pages/s after the first {SETTLING_SECONDS} s", rate, "", None),
            ("Share of the limit", f"{rate / limit:.1%}", "at least 85%", rate / limit >= 0.85),
            ("Requests/s, with redirects and dead links", len(steady) / (end - start), "", None),
            ("Pages/s from start to exit", len(log.pages) / run.seconds, "", None),
            ("Smallest gap on one host, s", f"{gap:.3f}", "at least 1", gap >= DELAY_SECONDS),
            ("URLs requested twice", log.repeated, "0", log.repeated == 0),
            ("CPU ms a page", run.cpu_seconds / len(log.pages) * 1000, "", None),
            ("Peak MB", run.peak_megabytes, "", None),
        ]
    )


if __name__ == "__main__":
    main()
