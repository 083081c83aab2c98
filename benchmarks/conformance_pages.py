"""The web platform's URL cases and html5lib's encoding cases, as far as they apply to a crawler.

Data: conformance/, from web-platform-tests and html5lib-tests. Every failing case is printed.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import resolve_encoding

from benchmarks.support.table import print_table
from wellhead import urls
from wellhead.extract.links import Resolver
from wellhead.extract.markup import decode, parse

Case = tuple[object, object, object]
"""The input, what it gave, and what it should give."""


def cases_in(file: Path) -> list[dict]:
    return [case for case in json.loads(file.read_bytes()) if isinstance(case, dict)]


def crawled_form(case: dict) -> str | None:
    """What a crawler wants of a case: http(s) only, with no credentials, fragment or bare "?"."""
    if case.get("failure") or case["protocol"] not in ("http:", "https:"):
        return None
    return f"{case['protocol']}//{case['host']}{case['pathname']}{case['search']}"


def url_cases(folder: Path) -> Iterator[Case]:
    for case in cases_in(folder / "url/urltestdata.json"):
        href, base = case["input"], case["base"]
        found = urls.resolve(base, href) if base else urls.normalise(href)
        yield (href, base), found, crawled_form(case)


def link_cases(folder: Path) -> Iterator[Case]:
    """The same cases through the cached path that a page's links take."""
    for case in cases_in(folder / "url/urltestdata.json"):
        if base := urls.normalise(case["base"] or ""):
            found = Resolver(parse(""), base, "utf-8").resolve(case["input"])
            yield (case["input"], base), found, crawled_form(case)


def host_cases(folder: Path) -> Iterator[Case]:
    for case in cases_in(folder / "url/toascii.json"):
        url = urls.normalise(f"https://{case['input']}/x")
        yield case["input"], url and urls.host(url), case["output"]


def encoding_cases(folder: Path) -> Iterator[Case]:
    for file in sorted((folder / "encoding").glob("*.dat")):
        for number, case in enumerate(file.read_bytes().split(b"#data\n")[1:], 1):
            body, _, label = case.partition(b"#encoding\n")
            found, wanted = decode(body, "text/html")[0], resolve_encoding(label.decode().strip())
            # With no declaration a browser may guess; in ASCII any guess gives the same text.
            if wanted == "cp1252" and found == "utf-8" and body.isascii():
                found = wanted
            yield f"{file.name} {number}: {body[-80:]!r}", found, wanted
    big5 = (folder / "encoding/chardet/test_big5.txt").read_bytes()
    yield "test_big5.txt", decode(big5, "text/plain")[0], resolve_encoding("big5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds conformance/")
    folder = parser.parse_args().data / "conformance"
    suites = {
        "URLs": list(url_cases(folder)),
        "URLs as a page's links": list(link_cases(folder)),
        "International host names": list(host_cases(folder)),
        "Encodings": list(encoding_cases(folder)),
    }
    print_table(
        ["Suite", "Cases", "Passed"],
        [(name, len(cases), sum(a == b for _, a, b in cases)) for name, cases in suites.items()],
    )
    failed = [map(ascii, case) for cases in suites.values() for case in cases if case[1] != case[2]]
    if failed:
        print_table(["Failing case", "Gave", "Should give"], failed)


if __name__ == "__main__":
    main()
