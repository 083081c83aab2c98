"""Looking up: "Go to entry", related entries, suggestions and corrections.

English is the 2007 Schools Wikipedia Selection with the Wikispeedia labels (West and Leskovec
2012; West, Pineau and Precup 2009), crawled from a loopback server. Chinese is the passages of
CMRC 2018, imported. The typos and wrong homophones are made here, from a seed.
"""

import argparse
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from string import ascii_lowercase
from urllib.parse import unquote, urlsplit

import rjieba
from pypinyin import lazy_pinyin

from benchmarks.support.product import scratch, wellhead
from benchmarks.support.table import note, print_table, print_targets
from benchmarks.testweb import Site, serve
from wellhead.collection.reading import Reader
from wellhead.records import Page, Summary
from wellhead.text import STOP_WORDS, fold

Row = tuple[str, int, float, float]


def rows_of(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def crawl(wiki: Path, collection: Path) -> None:
    """Every article is a seed, since nothing links to some of them."""
    with serve([Site(wiki, "/wp/b/Bird.htm")]) as web:
        origin = web.seeds[0].removesuffix("/wp/b/Bird.htm")
        seeds = collection.with_suffix(".txt")
        seeds.write_text("".join(f"{origin}{path}\n" for _, path in rows_of(wiki / "paths.tsv")))
        wellhead("crawl", collection, "--seeds", seeds, "--delay", 0, "--per-host", 8)


def subjects(wiki: Path) -> Callable[[Summary], set[str]]:
    """A page's top-level subject labels."""
    paths = dict(rows_of(wiki / "paths.tsv"))
    labels = defaultdict(set)
    for name, label in rows_of(wiki / "categories.tsv"):
        labels[unquote(paths.get(name, ""))].add(label.split(".")[1])
    return lambda page: labels[unquote(urlsplit(page.id).path)]


def look_up(reader: Reader, pages: Sequence[Page], wiki: Path) -> None:
    labels = subjects(wiki)
    opened = 0
    shared: list[bool] = []
    for page in pages:
        found = reader.entry(page.title)
        opened += bool(found and found.entry.id == page.id)
        if found and labels(page):
            same = [bool(labels(hit) & labels(page)) for hit in found.related[:5]]
            shared += same + [False] * (5 - len(same))
    articles = len(rows_of(wiki / "paths.tsv"))
    senses = [page for page in pages if page.title.endswith(")")]
    reached = 0
    for page in senses:
        if found := reader.entry(page.title.rpartition(" (")[0].upper()):
            reached += page.id in {each.id for each in (found.entry, *found.other_meanings)}
    related = mean(shared)
    print_targets(
        [
            ("Titles that open their own entry", opened, f"{articles:,}", opened == articles),
            (
                "`Name (sense)` reached from `NAME`",
                reached,
                f"{len(senses)}",
                reached == len(senses),
            ),
            ("Top five related entries that share a subject", related, "0.70", related >= 0.7),
        ]
    )


def trial(name: str, cases: Sequence[tuple[str, object]], right: Callable[..., bool]) -> Row:
    started = time.process_time()
    share = mean(right(*case) for case in cases)
    return name, len(cases), float(share), (time.process_time() - started) * 1000 / len(cases)


def sample_words(words: Iterable[Iterable[str]], count: int, rng: random.Random) -> list[str]:
    """Distinct words, each as likely as the number of pages that have it."""
    pages = Counter(word for page in words for word in set(page) if word not in STOP_WORDS)
    return sorted(sorted(pages), key=lambda word: rng.expovariate(pages[word]))[:count]


def mistype(word: str, rng: random.Random) -> str:
    at, letter = rng.randrange(len(word) - 1), rng.choice(ascii_lowercase)
    head, tail = word[:at], word[at:]
    swapped = tail[1] + tail[0] + tail[2:]
    return head + rng.choice([tail[1:], letter + tail, letter + tail[1:], swapped])


def english(reader: Reader, pages: Sequence[Page], count: int, rng: random.Random) -> Iterator[Row]:
    texts = (re.findall(r"\b[a-z]{5,}\b", page.text) for page in rng.sample(pages, 500))
    words = sample_words(texts, 3 * count, rng)
    once = [(mistype(word, rng), word) for word in words[:count]]
    twice = [(mistype(mistype(word, rng), rng), word) for word in words if len(word) > 8][:count]
    for name, cases in (("One typo", once), ("Two typos in a long word", twice)):
        unknown = [case for case in cases if not reader.search(case[0], correct=False).total]
        yield trial(
            f"{name}: corrected",
            unknown,
            lambda typed, word: reader.search(typed).corrected == word,
        )
    titles = [page.title for page in rng.sample(pages, count)]
    yield trial(
        "First five letters of a title: suggested",
        [(title[:5].lower(), title) for title in titles],
        lambda typed, title: title in reader.suggest(typed),
    )


def chinese(
    reader: Reader, questions: Sequence[str], count: int, rng: random.Random
) -> Iterator[Row]:
    def offered(typed: str, word: str | None) -> bool:
        return reader.search(typed).did_you_mean == word

    def suggested(typed: str, title: str) -> bool:
        return title in reader.suggest(typed)

    pages = list(reader.pages())
    is_word = re.compile("[\u4e00-\u9fff]{2,4}").fullmatch
    cut = (filter(is_word, rjieba.cut(fold(page.text), False)) for page in pages)
    words = sample_words(cut, count, rng)
    for name, between in (("Pinyin", ""), ("Pinyin with spaces", " ")):
        cases = [(between.join(lazy_pinyin(word)), word) for word in words]
        yield trial(f"{name}: word offered", cases, offered)

    homophones = defaultdict(list)
    for character in sorted(set("".join(words))):
        homophones[lazy_pinyin(character)[0]].append(character)
    cases = []
    for word in words:
        at = rng.randrange(len(word))
        wrong = rng.choice(homophones[lazy_pinyin(word)[at]] or word[at])
        typed = word[:at] + wrong + word[at + 1 :]
        if not reader.search(f'"{typed}"', correct=False).total:
            cases.append((typed, word))
    yield trial("One wrong homophone: word offered", cases, offered)
    yield trial("Real questions: nothing offered", [(each, None) for each in questions], offered)

    titles = [page.title for page in pages if re.fullmatch("[\u4e00-\u9fff]{2,}", page.title)]
    readings = [(lazy_pinyin(fold(title)), title) for title in titles[:count]]
    yield trial("Pinyin of a title: suggested", [("".join(r), t) for r, t in readings], suggested)
    initials = [("".join(part[0] for part in reading), title) for reading, title in readings]
    yield trial("Initials of a title: suggested", initials, suggested)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wiki/ and retrieval/")
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    wiki, cmrc = options.data / "wiki", options.data / "retrieval" / "cmrc2018"
    with scratch() as folder:
        note("Crawling the encyclopedia")
        crawl(wiki, folder / "wiki")
        reader = Reader(folder / "wiki")
        pages = sorted(reader.pages(), key=lambda page: page.title)
        look_up(reader, pages, wiki)
        rows = list(english(reader, pages, options.cases, rng))
        wellhead("import", folder / "cmrc", cmrc / "corpus.jsonl")
        lines = (cmrc / "queries.jsonl").read_text().splitlines()[: options.cases]
        questions = [json.loads(line)["text"] for line in lines]
        rows += chinese(Reader(folder / "cmrc"), questions, options.cases, rng)
    print_table(["Typed: right result", "Cases", "Right", "CPU ms each"], rows)


if __name__ == "__main__":
    main()
