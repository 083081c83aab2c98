"""Hold quoted phrases against a substring search, and look for a mark in every snippet.

The substring search sees the folded title, abstract and text, with white space evened out.
Chinese phrases start and end anywhere. Others are whole words in a row, and must match as such.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from stringzilla import contains

from benchmarks.support import corpus
from benchmarks.support.table import note, print_targets
from wellhead import Collection
from wellhead.records import Page, Results
from wellhead.text import CJK_RUN, STOP_WORDS, fold

COUNT = 2000
MOST_HITS = 1000
QUOTE = re.compile('["“”＂]')


def spaced(text: str) -> str:
    return " ".join(fold(text).split())


def phrases(pages: list[Page], chance: random.Random) -> Iterator[str]:
    """Chinese and other text in turn."""
    chinese = [page.text for page in pages if corpus.is_chinese(page.text)]
    others = [page.text for page in pages if not CJK_RUN.search(page.text)]
    while True:
        for texts in filter(None, (chinese, others)):
            text = chance.choice(texts)
            rest = text[chance.randrange(len(text) + 1) :]
            if texts is chinese:
                phrase = rest[: chance.randint(2, 12)]
            else:
                phrase = " ".join(rest[:300].split()[1:-1][: chance.randint(2, 6)])
            is_chinese = bool(CJK_RUN.search(phrase))
            has_letters = any(map(str.isalnum, phrase))
            if has_letters and is_chinese == (texts is chinese) and not QUOTE.search(phrase):
                yield phrase


def pages_with(phrase: str, texts: dict[str, bytes]) -> set[str]:
    wanted = spaced(phrase)
    utf8 = wanted.encode()
    having = {id for id, text in texts.items() if contains(text, utf8)}
    if CJK_RUN.search(wanted):
        return having
    before = rb"(?<![a-z0-9])" if utf8[:1].isalnum() else b""
    after = rb"(?![a-z0-9])" if utf8[-1:].isalnum() else b""
    bounded = re.compile(before + re.escape(utf8) + after)
    return {id for id in having if bounded.search(texts[id])}


def agrees(results: Results, expected: set[str]) -> bool:
    """Every hit has the phrase, and every page with it is a hit or a copy of one."""
    hits = {hit.id for hit in results.hits}
    reached = hits | {copy.id for hit in results.hits for copy in hit.copies}
    return hits <= expected and (expected <= reached or len(hits) == MOST_HITS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="any collection, such as the test web's")
    parser.add_argument("--count", type=int, default=COUNT)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    agreeing = due = marked = 0
    with Collection(args.collection) as collection:
        pages = list(collection.pages())
        bodies = {page.id: spaced(page.text) for page in pages}
        texts = {
            page.id: f"{spaced(page.title)}\0{spaced(page.abstract)}\0{bodies[page.id]}".encode()
            for page in pages
        }
        drawn = phrases(pages, random.Random(args.seed))
        for phrase in (next(drawn) for _ in range(args.count)):
            if agrees(collection.search(f'"{phrase}"', n=MOST_HITS), pages_with(phrase, texts)):
                agreeing += 1
            else:
                note(f"Disagrees: {phrase!r}")

        plain = [{"text": page.text} for page in pages]
        for query in corpus.queries(plain, args.count, args.seed):
            words = [word for word in fold(query).split() if word not in STOP_WORDS]
            terms = [rf"(?<!\w){word}(?![\w+#])" if word.isascii() else word for word in words]
            for hit in collection.search(query).hits:
                if any(re.search(term, bodies[hit.id]) for term in terms):
                    due += 1
                    marked += "<mark>" in hit.snippet
                    if "<mark>" not in hit.snippet:
                        note(f"No mark: {query!r} in {hit.id}")

    print(f"{len(pages):,} pages.\n")
    print_targets(
        [
            ("Phrases that agree", agreeing, f"{args.count:,}", agreeing == args.count),
            ("Hits with a query word that show a mark", marked, f"{due:,}", marked == due),
        ]
    )


if __name__ == "__main__":
    main()
