"""The test web crawled twice, by `crawl` and by the steps: do both give the same collection?"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.support.corpus import queries
from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import note, print_machine, print_table, print_targets
from benchmarks.testweb import manuals, serve
from wellhead import Collection

PACE = ("--delay", 0, "--per-host", 4)
LAST_STEPS = ("updatesegs", "index", "dedup", "merge")


def by_steps(folder: Path, seeds: list[str]) -> None:
    runs, seconds = Counter(), Counter()

    def step(name: str, *words: object, **options) -> str:
        run = wellhead(name, folder, *words, **options)
        runs[name] += 1
        seconds[name] += run.seconds
        return run.output

    seeds_file = folder.with_name("seeds.txt")
    seeds_file.write_text("\n".join(seeds))
    step("init")
    step("inject", seeds_file)
    while segment := step("generate", allowed=(0, 1)).strip():
        note(f"Segment {segment}")
        step("fetch", segment, *PACE)
        step("updatedb", segment)
    for name in LAST_STEPS:
        step(name)
    print_table(["Step", "Runs", "Seconds"], [(name, runs[name], seconds[name]) for name in runs])


def contents(collection: Collection) -> dict[str, tuple[str, str, float]]:
    return {page.id: (page.title, page.text, page.pagerank) for page in collection.pages()}


def top_ten(collection: Collection, query: str) -> list[str]:
    return [hit.id for hit in collection.search(query).hits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", help="names from testweb/sites.tsv; all by default")
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave both collections")
    options = parser.parse_args()
    print_machine()
    with scratch() as temporary, serve(manuals(options.sites)) as web:
        folder = options.keep or temporary
        note("Crawling")
        wellhead("crawl", folder / "crawl", *web.seeds, *PACE)
        by_steps(folder / "steps", web.seeds)
        with Collection(folder / "crawl") as crawled, Collection(folder / "steps") as stepped:
            ours, theirs = contents(crawled), contents(stepped)
            texts = [{"text": text} for _, text, _ in sorted(ours.values())]
            asked = queries(texts, options.queries, seed=0)
            unlike = [q for q in asked if top_ten(crawled, q) != top_ten(stepped, q)]
    differing = sorted({url for url, _ in ours.items() ^ theirs.items()})
    note(*differing[:10], *unlike[:10])
    print_targets(
        [
            (f"Of {len(ours):,} pages, missing or different", len(differing), "0", not differing),
            (f"Of {len(asked):,} top tens, different", len(unlike), "0", not unlike),
        ]
    )


if __name__ == "__main__":
    main()
