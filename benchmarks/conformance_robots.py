"""Hold the robots.txt parser against the cases of github.com/google/robotstxt-spec-test.

    python -m benchmarks.conformance_robots DATA

DATA/conformance/robots/correctness.jsonl has a case a line: robotstxt_hex, url, agent, allowed
and google_specific.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from benchmarks.support.table import print_table, print_targets
from wellhead import urls
from wellhead.fetch import robots


def passes(case: dict[str, Any]) -> bool:
    """The file and the URL take the same path as in a crawl."""
    rules = robots.Robots(robots.decode(bytes.fromhex(case["robotstxt_hex"])), case["agent"])
    url = urls.normalise(case["url"])
    return url is not None and (rules.barring_line(url) is None) == case["allowed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    path = parser.parse_args().data / "conformance/robots/correctness.jsonl"
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    standard = [passes(case) for case in cases if not case["google_specific"]]
    google = [passes(case) for case in cases if case["google_specific"]]
    print("robots.txt cases from google/robotstxt-spec-test (Apache-2.0).\n")
    print_targets(
        [
            ("Standard cases", f"{sum(standard)} of {len(standard)}", "all", all(standard)),
            ("Google-specific cases", f"{sum(google)} of {len(google)}", "none", None),
        ]
    )
    print_table(
        ["Failed case", "Google-specific", "Agent", "URL", "Expected"],
        (
            (
                case["file"],
                "yes" if case["google_specific"] else "no",
                case["agent"],
                case["url"],
                "allowed" if case["allowed"] else "barred",
            )
            for case in cases
            if not passes(case)
        ),
    )


if __name__ == "__main__":
    main()
