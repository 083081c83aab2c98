"""Serve the test web until Ctrl-C: prints its seeds, and at the end what the server saw."""

import argparse
import json
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.testweb import Site, manuals, serve


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.testweb", description=__doc__)
    parser.add_argument("--port", type=int, default=8480)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--folder", type=Path, nargs="+", default=(), help="serve these instead")
    parser.add_argument("--hosts", type=int, default=1, help="addresses that serve each site")
    parser.add_argument("--latency", type=int, default=0, help="milliseconds before each answer")
    args = parser.parse_args()
    sites = [Site(folder.resolve()) for folder in args.folder] or manuals(args.only)
    with serve(sites, hosts=args.hosts, latency_ms=args.latency, port=args.port) as web:
        print("\n".join(web.seeds), flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()
        log = web.take_log()
    summary = {
        "requests": len(log.requests),
        "html_pages": len(log.pages),
        "repeated_requests": log.repeated,
        "statuses": Counter(request.status for request in log.requests),
        "smallest_gap_seconds": log.smallest_gap_seconds,
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
