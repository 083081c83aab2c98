"""How long after its fetch a page can be found, while the crawl goes on."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks import testweb
from benchmarks.support.processes import background
from benchmarks.support.product import WELLHEAD, Server, request, scratch, serving, wellhead
from benchmarks.support.table import conclude, print_machine


def write_chain(folder: Path, pages: int) -> None:
    """Pages that each have a word of their own, and link to the next."""
    folder.mkdir()
    for number in range(pages):
        link = f'<a href="{min(number + 1, pages - 1)}.html">Next</a>'
        page = f"<title>Page {number}</title><p>Its own word is beacon{number:04}.</p>{link}"
        (folder / f"{number}.html").write_text(page)


def is_found(server: Server, number: int) -> bool:
    hits = json.loads(request(f"{server.url}/api/search?q=beacon{number:04}"))["hits"]
    return any(hit["title"] == f"Page {number}" for hit in hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=30, help="watched, at two a second")
    parser.add_argument("--hosts", type=int, default=100, help="of a manual, crawled meanwhile")
    args = parser.parse_args()

    with scratch() as folder:
        # The chain outlasts the watch, so that no page is helped by the crawl's last commit.
        write_chain(folder / "chain", args.pages + 100)
        collection = folder / "collection"
        wellhead("init", collection)
        with (
            testweb.serve([testweb.Site(folder / "chain", "/0.html")]) as chain,
            testweb.serve(testweb.manuals(["postgres"]), hosts=args.hosts) as others,
            serving(collection) as server,
        ):
            command = [WELLHEAD, "crawl", collection, *chain.seeds, *others.seeds, "--delay", 0.5]
            found_at: list[float] = []
            with background(command, stdout=subprocess.DEVNULL) as crawl:
                while len(found_at) < args.pages and crawl.poll() is None:
                    if is_found(server, len(found_at)):
                        found_at.append(time.time())
                    else:
                        time.sleep(0.1)
            fetched_at = {request.path: request.ended for request in chain.take_log().requests}

    if len(found_at) < args.pages:
        raise SystemExit(f"The crawl ended with only {len(found_at)} watched pages found.")
    waits = [at - fetched_at[f"/{number}.html"] for number, at in enumerate(found_at)]
    print_machine()
    conclude(
        [
            ("Median seconds from fetch to search", statistics.median(waits), "", None),
            (f"Longest of {len(waits)}", max(waits), "5 at most", max(waits) <= 5),
        ]
    )


if __name__ == "__main__":
    main()
