"""Duplicate grouping on the test web: false merges among siblings, and recall of edited copies.

The pages are the HTML files of the test web's Debian manuals. The judge of a merge never looks at
similarity: two files are one page if their paths differ only in language, or their bytes are equal.
"""

import argparse
import random
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from benchmarks.support.table import note, print_table
from benchmarks.testweb import manuals
from wellhead import urls
from wellhead.extract import Unreadable, extract_page
from wellhead.links.duplicates import group, signature
from wellhead.links.sketch import read_signatures, similarity

LANGUAGE = re.compile(r"^([a-z]{2}(-[A-Za-z]{2})?)/")
WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[A-Za-z]+")
EDITED_SHARES = (0.01, 0.03, 0.05, 0.1)
SHORTEST_ORIGINAL = 400


class File(NamedTuple):
    url: str
    title: str
    text: str
    language: str = ""
    topic: str = ""
    """The path without its language."""
    raw_digest: int = 0


def read_manuals() -> list[File]:
    files = []
    for number, site in enumerate(manuals()):
        note(f"Reading {site.root}")
        for path in sorted(p for p in site.root.rglob("*.html") if p.is_file()):
            name, body = path.relative_to(site.root).as_posix(), path.read_bytes()
            url = f"http://manual{number}.org/{name}"
            try:
                page = extract_page(body, "text/html", url)
            except Unreadable:
                continue
            if not (page.noindex or page.refresh):
                topic, digest = LANGUAGE.sub("", name), xxh3_64_intdigest(body)
                files.append(File(url, page.title, page.text, page.language, topic, digest))
    return files


def grouped(files: list[File], signatures: list[bytes]) -> dict[int, int]:
    rows = (
        (key, file.url, urls.key(f"{file.title}\n{file.text}"), mark, None, 1.0)
        for key, (file, mark) in enumerate(zip(files, signatures, strict=True))
    )
    return group(rows, lambda key: (files[key].title, files[key].text))


def one_page(first: File, second: File) -> bool:
    return first.topic == second.topic or first.raw_digest == second.raw_digest


def siblings(files: list[File], signatures: list[bytes]) -> set[int]:
    """Pages with a different page in their manual that text alone would call a copy."""
    sketches = read_signatures(b"".join(signatures))["sketch"].copy()
    folders: dict[str, list[int]] = {}
    for key, file in enumerate(files):
        folder, _, name = file.url.rpartition("/")
        # Siblings share a folder (sin, cos) or a file name (vector/begin, deque/begin).
        for family in (folder, file.url.split("/")[2] + name):
            folders.setdefault(family, []).append(key)
    return {
        key
        for keys in map(np.array, folders.values())
        for key in keys.tolist()
        for other in keys[similarity(sketches[key], sketches[keys]) >= 0.8]
        if not one_page(files[key], files[other])
    }


def report_false_merges(files: list[File], signatures: list[bytes], show: bool) -> None:
    groups = grouped(files, signatures)
    counts: Counter[tuple[bool, bool]] = Counter()
    wrong: dict[bool, set[int]] = {False: set(), True: set()}
    for key, shown in groups.items():
        copy, original = files[key], files[shown]
        if key != shown:
            exact = (copy.title, copy.text) == (original.title, original.text)
            counts[exact, one_page(copy, original)] += 1
            if not one_page(copy, original):
                if not exact:
                    wrong[copy.title == original.title] |= {key, shown}
                if show:
                    note(f"{'exact' if exact else 'near'} {copy.url} {original.url} {copy.title}")
    hard = siblings(files, signatures)
    print(f"{len(files):,} pages.\n")
    print_table(
        ["Collapsed into another page", "Pages", "Judged a different page"],
        [
            (name, counts[exact, True] + counts[exact, False], counts[exact, False])
            for name, exact in [("Equal title and text", True), ("Near copies", False)]
        ],
    )
    print_table(
        ["Siblings whose texts are 80% alike", "Merged under two titles", "Under one title"],
        [(len(hard), len(hard & wrong[False]), len(hard & wrong[True]))],
    )


def edited_copy(file: File, share: float, rng: random.Random) -> File:
    """On another site, under its name, with a line added and words changed, dropped or put in."""
    words = WORD.findall(file.text)

    def edit(match: re.Match[str]) -> str:
        if rng.random() >= share:
            return match[0]
        return rng.choice([rng.choice(words), "", match[0] + rng.choice(words)])

    site = rng.randrange(300)
    if file.language == "zh":
        title, line = f"{file.title}_第{site}资料网", f"本文由第{site}资料网转载，仅供学习参考。"
    else:
        title, line = f"{file.title} - Mirror {site}", f"Reprinted by Mirror {site}, with thanks."
    url = f"http://mirror{site}.org/{rng.getrandbits(64)}/a/reprint/of/{file.topic}"
    return File(url, title, f"{WORD.sub(edit, file.text)}\n{line}")


def report_recall(files: list[File], signatures: list[bytes], copies_each: int) -> None:
    rng = random.Random(0)
    cases = []
    for language in ("en", "zh"):
        # One page a topic, so that a copy has only one right original.
        fit = {
            file.topic: key
            for key, file in enumerate(files)
            if file.language == language and len(file.text) >= SHORTEST_ORIGINAL
        }
        keys = rng.sample(sorted(fit.values()), min(len(fit), copies_each * len(EDITED_SHARES)))
        cases += [(language, EDITED_SHARES[n % len(EDITED_SHARES)], k) for n, k in enumerate(keys)]
    copies = [edited_copy(files[key], share, rng) for _, share, key in cases]
    everything = files + copies
    groups = grouped(everything, signatures + [signature(c.title, c.text) for c in copies])
    made, found, astray = Counter(), Counter(), Counter()
    for copy, (language, share, key) in enumerate(cases, len(files)):
        made[language, share] += 1
        if copy in groups:
            shown = everything[groups[copy]]
            right = groups[copy] == groups.get(key) or one_page(shown, files[key])
            (found if right else astray)[language, share] += 1
    print_table(
        ["Language", "Words edited", "Copies", "Merged with their page", "With another"],
        [
            (case[0], f"{case[1]:.0%}", total, f"{found[case] / total:.1%}", astray[case])
            for case, total in made.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=250, help="for each language and share")
    parser.add_argument("--show", action="store_true", help="list the false merges")
    options = parser.parse_args()
    files = read_manuals()
    signatures = [signature(file.title, file.text) for file in files]
    report_false_merges(files, signatures, options.show)
    report_recall(files, signatures, options.copies)


if __name__ == "__main__":
    main()
