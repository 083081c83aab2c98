"""Import the test web's text and search it under wrk, beside a warmed OpenSearch."""

import argparse
import json
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from benchmarks import testweb
from benchmarks.peers import opensearch
from benchmarks.support import corpus, inputs
from benchmarks.support.load import Load, load, paths, require_wrk
from benchmarks.support.product import ask, request, scratch, serving, wellhead
from benchmarks.support.table import conclude, note, print_machine, print_table

QUERIES = 2000
WARMING_BYTES = 30_000_000
SAMPLE = 100
"""Queries whose hits are counted, since an engine that finds nothing would be fast."""


@dataclass(frozen=True)
class Engine:
    name: str
    documents: int
    indexing_seconds: float
    index_bytes: int
    hits_a_query: float
    load: Load


def run_wellhead(
    lines: Path, imported: Path, crawled: Path | None, queries: list[str], seconds: int
) -> tuple[Engine, list[tuple]]:
    note("Wellhead: importing")
    os.sync()
    indexing = wellhead("import", imported, lines)
    # The crawled collection has the anchors and link scores that an import lacks.
    collection = crawled or imported
    size = sum(file.stat().st_size for file in (collection / "index").rglob("*") if file.is_file())
    searches = paths("/api/search", queries)
    suggestions = paths("/api/suggest", corpus.prefixes(queries))
    note("Wellhead: searching")
    with serving(collection) as server:
        answers = [json.loads(request(server.url + path)) for path in searches[:SAMPLE]]
        load(server, searches, 3)
        loaded = load(server, searches, seconds)
        load(server, suggestions, 2)
        search, suggest = (load(server, each, 3, connections=1) for each in (searches, suggestions))
    documents = ask("status", imported)["indexed"]
    hits = sum(len(answer["hits"]) for answer in answers) / len(answers)
    share, failed = suggest.median_ms / search.median_ms, loaded.failed + suggest.failed
    return Engine("Wellhead", documents, indexing.seconds, size, hits, loaded), [
        ("Failed requests", failed, "0", failed == 0),
        ("Median ms of a search, one at a time", search.median_ms, "", None),
        ("Median ms of a suggestion, one at a time", suggest.median_ms, "", None),
        ("A suggestion's time, as a share of a search's", share, "0.2 at most", share <= 0.2),
        ("Peak MB of the import", indexing.peak_megabytes, "", None),
    ]


def run_opensearch(
    lines: Path, queries: list[str], seconds: int, warm_seconds: int
) -> tuple[Engine, list[tuple]]:
    note("OpenSearch: starting")
    with opensearch.running() as server, lines.open("rb") as file:
        note("OpenSearch: indexing")
        opensearch.warm_indexing(server, file.readlines(WARMING_BYTES))
        file.seek(0)
        os.sync()
        indexing_seconds = opensearch.index(server, "pages", file)
        opensearch.merge(server, "pages")
        documents = opensearch.call(server, "GET", "/pages/_count")["count"]
        bodies = [opensearch.query(query) for query in queries]
        answers = [opensearch.call(server, "POST", "/pages/_search", b) for b in bodies[:SAMPLE]]
        searches = [f"/pages/_search\t{json.dumps(body)}" for body in bodies]
        note(f"OpenSearch: warming up for {warm_seconds} s, then searching")
        load(server, searches, max(1, warm_seconds - seconds))
        before, loaded = (load(server, searches, seconds) for _ in range(2))
        segments = opensearch.call(server, "GET", "/_cat/segments/pages?format=json&bytes=b")
    size = sum(int(segment["size"]) for segment in segments if segment["searchable"] == "true")
    hits = sum(len(answer["hits"]["hits"]) for answer in answers) / len(answers)
    # A JVM that is still gaining speed would flatter us.
    gain = loaded.per_second / before.per_second - 1
    best = max(before, loaded, key=lambda each: each.per_second)
    return Engine("OpenSearch", documents, indexing_seconds, size, hits, best), [
        ("OpenSearch's gain between its last two loads", f"{gain:+.0%}", "10% at most", gain <= 0.1)
    ]


def peer_targets(ours: Engine, theirs: Engine, *, usual_size: bool) -> list[tuple]:
    importing = theirs.indexing_seconds / ours.indexing_seconds
    speed, goal = ours.load.per_second / theirs.load.per_second, 4 if usual_size else 2
    p99 = ours.load.p99_ms / theirs.load.p99_ms
    hits = ours.hits_a_query / theirs.hits_a_query
    return [
        ("Hits a query, as a share of OpenSearch's", hits, "at least 0.9", hits >= 0.9),
        (
            "Import speed, as a multiple of OpenSearch's",
            importing,
            "at least 1.5",
            importing >= 1.5,
        ),
        ("Queries/s, as a multiple of OpenSearch's", speed, f"at least {goal}", speed >= goal),
        (
            "p99, as a share of OpenSearch's",
            p99,
            *(("0.2 at most", p99 <= 0.2) if usual_size else ("", None)),
        ),
        ("OpenSearch's failed requests", theirs.load.failed, "0", theirs.load.failed == 0),
    ]


def print_engines(engines: list[Engine]) -> None:
    header = ["", "Indexing s", "Index MB", "Queries/s", "Median ms", "p99 ms", "CPU ms a query"]
    print_table(
        [*header, "Peak MB", "Hits a query"],
        (
            [
                engine.name,
                engine.indexing_seconds,
                engine.index_bytes / 1e6,
                engine.load.per_second,
                engine.load.median_ms,
                engine.load.p99_ms,
                engine.load.cpu_ms,
                engine.load.peak_megabytes,
                engine.hits_a_query,
            ]
            for engine in engines
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=(), help="site names from sites.tsv")
    parser.add_argument("--collection", type=Path, help="a crawl of the test web made earlier")
    parser.add_argument("--documents", type=int, help="instead, this many short documents")
    parser.add_argument(
        "--keep", type=Path, help="a new folder to leave the imported collection in"
    )
    parser.add_argument("--seconds", type=int, default=15, help="of each measured load")
    parser.add_argument("--warm", type=int, default=120, help="seconds of load to warm OpenSearch")
    parser.add_argument("--no-peer", action="store_true", help="leave OpenSearch out")
    parser.add_argument("--seed", type=int, default=1, help="of the queries")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists, and an import into it would find nothing new")
    require_wrk()

    with scratch() as folder:
        if args.documents:
            crawled, count, lines = None, args.documents, inputs.documents(args.documents)
            with lines.open("rb") as file:
                pages = list(map(json.loads, islice(file, 50_000)))
        else:
            crawled = args.collection or folder / "crawled"
            if not args.collection:
                note("Crawling the test web")
                with testweb.serve(testweb.manuals(args.only)) as web:
                    wellhead("crawl", crawled, *web.seeds, "--delay", 0)
            pages = corpus.exported(crawled)
            count, lines = len(pages), corpus.write_lines(folder / "documents.jsonl", pages)
        queries = corpus.queries(pages, QUERIES, args.seed)
        megabytes = lines.stat().st_size / 1e6

        imported = args.keep or folder / "imported"
        ours, targets = run_wellhead(lines, imported, crawled, queries, args.seconds)
        engines = [ours]
        if not args.documents:
            memory = ours.load.peak_megabytes
            targets.append(("Peak MB of the server", memory, "under 500", memory < 500))
        if not args.no_peer:
            theirs, warmth = run_opensearch(lines, queries, args.seconds, args.warm)
            engines.append(theirs)
            targets = peer_targets(*engines, usual_size=not args.documents) + warmth + targets
    for engine in engines:
        name, indexed = f"Documents that {engine.name} indexed", engine.documents
        targets.append((name, indexed, f"{count:,}", indexed == count))

    print(f"{count:,} documents ({megabytes:,.0f} MB) of text from Debian's HTML manuals.")
    print(f"{len(queries):,} different queries, top ten with snippets, under `wrk -t1 -c8`.")
    print_machine()
    print_engines(engines)
    conclude(targets)


if __name__ == "__main__":
    main()
