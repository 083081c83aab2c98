"""What anchors and PageRank add when a user looks for one known page; and what a link farm gains.

The collections are the test web and the 2007 Schools Wikipedia selection (`wiki/` in the data
folder; text by Wikipedia contributors, links from West and Leskovec 2012). No query comes from an
anchor. Some are model-written (known_pages.tsv); the rest are drawn by `drawn_cases`, from pages
chosen evenly, to show whether favouring well-linked pages hurts the others. Even-numbered queries
are for tuning, and the table reports the odd-numbered ones.
"""

import argparse
import random
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple
from urllib.parse import unquote

import tomlkit

from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import note, print_table
from benchmarks.testweb import SITES, Site, manuals, serve
from wellhead import Collection
from wellhead.records import Page
from wellhead.settings.crawl import LinkSettings
from wellhead.settings.search import SearchSettings
from wellhead.text import STOP_WORDS, Analyzer

WRITTEN = Path(__file__).with_suffix(".tsv")
MANUALS = [line.split("\t")[0] for line in SITES.read_text().splitlines() if line[:1] not in "#"]
DRAWN = 600
FARM_PAGES = 200
_LANGUAGE = re.compile(r"(?<=/)[a-z]{2}(-[A-Za-z]{2})?/")

NameOf = Callable[[str], str]


class Case(NamedTuple):
    query: str
    right: list[str]
    """Patterns on page names."""


def article_name(url: str) -> str:
    return unquote(url.rpartition("/")[2].removesuffix(".htm"))


def manual_name(url: str) -> str:
    """The manual's name and the page's path. The test web's nth site is at 127.n.0.1."""
    _, _, host, path = url.split("/", 3)
    return f"{MANUALS[int(host.split('.')[1]) - 1]}/{path}"


def written_cases(collection: str) -> list[Case]:
    rows = (line.split("\t") for line in WRITTEN.read_text().splitlines())
    return [Case(row[1], row[2:]) for row in rows if row[0] == collection]


def drawn_cases(pages: list[Page], name_of: NameOf) -> list[Case]:
    """One word of a page's title and two of its first hundred. It is right in any language."""
    rng, analyzer = random.Random(0), Analyzer()
    cases = []
    for page in rng.sample(sorted(pages, key=lambda page: name_of(page.id)), len(pages)):
        title, opening = (
            sorted({word for word in analyzer.words(text)[:100] if word.isalpha()} - STOP_WORDS)
            for text in (page.title, page.text[:2000])
        )
        if title and len(opening) >= 10:
            query = " ".join([rng.choice(title), *rng.sample(opening, 2)])
            name = re.sub("^office-..", "office-*", name_of(page.id))
            cases.append(Case(query, [_LANGUAGE.sub("*/", name, 1)]))
            if len(cases) == DRAWN:
                break
    return cases


def crawl(folder: Path, sites: list[Site]) -> None:
    if not folder.exists():
        note(f"Crawling {folder.name}")
        with serve(sites) as web:
            wellhead("crawl", folder, *web.seeds, "--delay", 0, "--per-host", 4)


def configure(folder: Path, table: str, **values: float) -> None:
    """Change settings as a user would, and let them take effect."""
    path = folder / "wellhead.toml"
    document = tomlkit.parse(path.read_text())
    document.setdefault(table, {}).update(values)
    path.write_text(tomlkit.dumps(document))
    if table == "links":
        wellhead("updatesegs", folder)
    wellhead("index", folder)


def reciprocal_ranks(folder: Path, cases: list[Case], name_of: NameOf) -> list[float]:
    """For each case, one over the right page's place in the top ten, or 0."""

    def ranks(collection: Collection, case: Case) -> Iterator[float]:
        for place, hit in enumerate(collection.search(case.query).hits, 1):
            names = [name_of(page.id) for page in (hit, *hit.copies)]
            if any(fnmatchcase(name, right) for name in names for right in case.right):
                yield 1 / place

    with Collection(folder) as collection:
        return [next(ranks(collection, case), 0.0) for case in cases]


def report_weights(folders: dict[str, tuple[Path, NameOf]], tuning: bool) -> None:
    usual = SearchSettings()
    variants = list(product([0.0, usual.anchor_weight], [0.0, usual.pagerank_weight]))
    if tuning:
        variants = list(product([0.0, 0.15, 0.3, 0.6, 1.0], [0.0, 0.1, 0.3, 0.6]))
    columns: dict[str, list[list[float]]] = {}
    for name, (folder, name_of) in folders.items():
        with Collection(folder) as collection:
            drawn = drawn_cases(list(collection.pages()), name_of)
        for anchors, pagerank in variants:
            configure(folder, "search", anchor_weight=anchors, pagerank_weight=pagerank)
            for kind, cases in (("written", written_cases(name)), ("drawn", drawn)):
                half = cases[0 if tuning else 1 :: 2]
                found = reciprocal_ranks(folder, half, name_of)
                columns.setdefault(f"{name}, {len(half)} {kind}", []).append(found)
    rows = [
        [*map(str, variant), *(f"{mean(runs[row]):.3f}" for runs in columns.values())]
        for row, variant in enumerate(variants)
    ]
    gains = [[b - a for a, b in zip(r[0], r[-1], strict=True)] for r in columns.values()]
    rows.append(
        ["Last row's gain", "± standard error"]
        + [f"{mean(gain):+.3f} ± {stdev(gain) / len(gain) ** 0.5:.3f}" for gain in gains]
    )
    print("Mean reciprocal rank in the top ten.\n")
    print_table(["`anchor_weight`", "`pagerank_weight`", *columns], rows)


def write_farm(folder: Path) -> list[Site]:
    """Two sites with a page on mud pumps. The worse page has a farm that calls it "mud pumps"."""
    rng = random.Random(0)

    def write(path: str, title: str, mentions: int, links: dict[str, str]) -> None:
        words = [f"w{rng.randrange(3000)}" for _ in range(200)] + ["mud pumps"] * mentions
        rng.shuffle(words)
        anchors = " ".join(f'<a href="{href}">{text}</a>' for href, text in links.items())
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(
            f"<title>{title}</title><nav>{anchors}</nav><main><p>{' '.join(words)}</p></main>"
        )

    write("honest/index.html", "Contents", 0, {"better.html": "Chapter 1"})
    write("honest/better.html", "Notes from a rig", 3, {})
    write("farm/index.html", "Contents", 0, {f"{n}.html": str(n) for n in range(FARM_PAGES)})
    write("farm/farmed.html", "Notes from a shop", 1, {})
    for n in range(FARM_PAGES):
        write(f"farm/{n}.html", f"Page {n}", 0, {"farmed.html": "mud pumps"})
    return [Site(folder / "honest"), Site(folder / "farm")]


def report_farm() -> None:
    rows = []
    with scratch() as folder:
        crawl(folder / "farms", write_farm(folder))
        for weight in (1.0, LinkSettings().internal_weight):
            configure(folder / "farms", "links", internal_weight=weight)
            with Collection(folder / "farms") as collection:
                hits = collection.search("mud pumps", explain=True).hits
            place, hit = next((n, h) for n, h in enumerate(hits, 1) if "farmed" in h.id)
            gain = (hit.parts["anchors"] + hit.parts["pagerank"]) / hit.parts["text"]
            rows.append((weight, hit.pagerank, f"{gain:.0%}", place))
    print(f"A page with a farm of {FARM_PAGES}; another says the query three times to its once.\n")
    print_table(["`internal_weight`", "Its PageRank", "Added to its text score", "Place"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wiki/")
    parser.add_argument("--keep", type=Path, help="keep the crawled collections here, for reuse")
    parser.add_argument("--tune", action="store_true", help="try many weights on the tuning half")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or stack.enter_context(scratch())
        crawl(folder / "wiki", [Site(options.data.resolve() / "wiki", "/wp/b/Bird.htm")])
        crawl(folder / "manuals", manuals())
        report_weights(
            {"manuals": (folder / "manuals", manual_name), "wiki": (folder / "wiki", article_name)},
            options.tune,
        )
    report_farm()


if __name__ == "__main__":
    main()
