"""nDCG@10 on public retrieval sets, through `import` and the HTTP API, beside OpenSearch.

The sets are in BEIR's layout, each labelled by its publisher: CMRC 2018, Delta's DRCD,
lxucs/CapRetrieval, CLUE's QBQTC, Baidu's DuReader, and Cranfield. Even-numbered queries are for
tuning; `--held-out` scores only the others.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from math import log2
from pathlib import Path
from statistics import mean
from urllib.parse import urlencode

from benchmarks.peers import opensearch
from benchmarks.support.product import Server, request, scratch, serving, wellhead
from benchmarks.support.table import note, print_table

CHINESE = ["cmrc2018", "drcd", "capretrieval", "qbqtc", "dureader"]
SETS = [*CHINESE, "cranfield"]
SETTINGS = {
    "Wellhead": "",
    "Wellhead, `whole_words = false`": "[search]\nwhole_words = false\n",
}
ANALYZERS = {"OpenSearch, `cjk`": "cjk", "OpenSearch, single characters": "standard"}

Grades = dict[str, int]
Case = tuple[str, Grades]


def records(path: Path) -> Iterator[dict]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def read_cases(folder: Path) -> list[Case]:
    grades: dict[str, Grades] = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        if int(grade) > 0:
            grades[query][document] = int(grade)
    queries = records(folder / "queries.jsonl")
    return [(query["text"], grades[query["_id"]]) for query in queries if query["_id"] in grades]


def ndcg(cases: list[Case], top_ten: Callable[[str], list[str]]) -> float:
    def gain(grades: list[int]) -> float:
        return sum(grade / log2(place + 2) for place, grade in enumerate(grades[:10]))

    return mean(
        gain([grades.get(id, 0) for id in top_ten(query)])
        / gain(sorted(grades.values(), reverse=True))
        for query, grades in cases
    )


def score_wellhead(corpus: Path, cases: list[Case]) -> Iterator[tuple[str, float]]:
    with scratch() as folder:
        wellhead("import", folder, corpus)
        with serving(folder, "--workers", 1) as server:

            def top_ten(query: str) -> list[str]:
                answer = json.loads(request(f"{server.url}/api/search?{urlencode({'q': query})}"))
                return [hit["id"] for hit in answer["hits"]]

            for name, settings in SETTINGS.items():
                if settings:
                    (folder / "wellhead.toml").write_text(settings)
                    wellhead("index", folder)
                yield name, ndcg(cases, top_ten)


def score_opensearch(server: Server, corpus: Path, cases: list[Case], analyzer: str) -> float:
    """The title is joined to the text, which serves it better on these sets than a boost."""
    name, definition = f"{corpus.parent.name}-{analyzer}", deepcopy(opensearch.INDEX)
    definition["mappings"]["properties"] = {"text": {"type": "text", "analyzer": analyzer}}
    documents = ({"id": r["_id"], "text": f"{r['title']}\n{r['text']}"} for r in records(corpus))
    opensearch.index(server, name, (json.dumps(each).encode() for each in documents), definition)

    def top_ten(query: str) -> list[str]:
        body = {"_source": ["id"], "query": {"match": {"text": query}}}
        answer = opensearch.call(server, "POST", f"/{name}/_search", body)
        return [hit["_source"]["id"] for hit in answer["hits"]["hits"]]

    return ndcg(cases, top_ten)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    parser.add_argument("--held-out", action="store_true", help="only odd-numbered queries")
    parser.add_argument("--no-peer", action="store_true", help="leave OpenSearch out")
    args = parser.parse_args()

    sets = []
    for name in SETS:
        folder = args.data / "retrieval" / name
        cases = read_cases(folder)
        sets.append((folder / "corpus.jsonl", cases[1::2] if args.held_out else cases))

    scores: dict[str, list[float]] = defaultdict(list)
    for corpus, cases in sets:
        note(f"Wellhead: {corpus.parent.name}")
        for engine, score in score_wellhead(corpus, cases):
            scores[engine].append(score)
    if not args.no_peer:
        with opensearch.running() as server:
            for engine, analyzer in ANALYZERS.items():
                note(engine)
                scores[engine] = [score_opensearch(server, *each, analyzer) for each in sets]

    rows = [["Queries", *(len(cases) for _, cases in sets), None]]
    for engine, row in scores.items():
        rows.append([engine, *(f"{score:.3f}" for score in (*row, mean(row[: len(CHINESE)])))])
    print_table(["nDCG@10", *SETS, "Mean of the Chinese sets"], rows)


if __name__ == "__main__":
    main()
