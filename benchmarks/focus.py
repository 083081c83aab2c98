"""Focused crawling, by the real crawler over HTTP: harvest rate, keep-or-discard F1, and speed.

The site is the 2007 Schools Wikipedia Selection, with the link graph and subject labels of West
and Leskovec (2012) and West, Pineau and Precup (2009). The crawler never sees the labels. A crawl's
budget is its topic's number of articles, and the server's log says what it fetched.
"""

import argparse
import json
import random
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import tomlkit

from benchmarks import testweb
from benchmarks.support.chart import line_chart
from benchmarks.support.product import ask, scratch, wellhead
from benchmarks.support.table import note, print_machine, print_table, print_targets
from wellhead import Collection
from wellhead.settings import edits
from wellhead.topic import Guide
from wellhead.topic.clues import Clues
from wellhead.userfiles import parse_keywords

BREADTH, PARENT, DEFAULT, WORDNET = "Breadth-first", "Parent's cosine", "Wellhead", "With WordNet"
FURTHER_TOPICS = Path(__file__).with_name("focus.tsv")
MANUALS_KEYWORDS = {"database": 2, "table": 1, "query": 1, "数据库": 2, "表格": 1, "查询": 1}
LEXICON_TERMS = 50_000
POINTS = 20


class Subject(NamedTuple):
    name: str
    articles: set[str]
    seeds: list[str]
    keywords: dict[str, float]

    def seeds_on(self, web: testweb.Web) -> list[str]:
        return [web.seeds[0].rstrip("/") + seed for seed in self.seeds]


class Crawled(NamedTuple):
    relevant: list[bool]
    """Of each fetched page, in order."""
    f1: float

    @property
    def harvest(self) -> float:
        return fmean(self.relevant)

    def curve(self) -> list[float]:
        """The harvest rate so far, at even steps through the budget."""
        found = list(accumulate(self.relevant))
        ends = (max(1, round(len(found) * step / POINTS)) for step in range(1, POINTS + 1))
        return [found[end - 1] / end for end in ends]


class ParentGuide(Guide):
    """The classic baseline: a link is as good as the best page that it was seen on."""

    has_news = True

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.best, self.raised = {}, {}

    def learn(self, key, clues, link_keys, waiting_among, *, seed):
        strength = float(Clues.unpack(clues).strengths[0])
        for link in link_keys:
            if strength > self.best.get(link, 0):
                self.best[link] = self.raised[link] = strength

    def priorities(self):
        raised, self.raised = self.raised, {}
        return [(link, strength / (1 + strength)) for link, strength in raised.items()]


def rows_of(file: Path) -> list[list[str]]:
    lines = file.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def subjects(wiki: Path, topics_file: Path) -> dict[str, list[Subject]]:
    paths = dict(rows_of(wiki / "paths.tsv"))
    labels = [(paths[a], label) for a, label in rows_of(wiki / "categories.tsv") if a in paths]

    def articles(prefixes):
        return {unquote(path) for path, label in labels if label.startswith(tuple(prefixes))}

    given = json.loads(topics_file.read_text("utf-8"))
    sets = {
        "given": [
            Subject(t["name"], articles(t["categories"]), t["seeds"], t["keywords"]) for t in given
        ]
    }
    for group, name, prefixes, seeds, keywords in rows_of(FURTHER_TOPICS):
        members = articles([f"subject.{prefix}" for prefix in prefixes.split()])
        starts = [paths[seed] for seed in seeds.split()]
        weights = parse_keywords(keywords, FURTHER_TOPICS.name)
        sets.setdefault(group, []).append(Subject(name, members, starts, weights))
    return sets


def write_settings(folder: Path, seeds: list[str], topic: dict | None, **crawl) -> None:
    document = tomlkit.document()
    document["crawl"] = {"seeds": seeds, **crawl}
    if topic:
        table = edits.named_table(document, "topic", topic["name"])
        table.update({key: value for key, value in topic.items() if key != "keywords"})
        edits.set_keywords(document, topic["name"], topic["keywords"])
    (folder / "wellhead.toml").write_text(tomlkit.dumps(document), "utf-8")


def crawl(web: testweb.Web, subject: Subject, way: str, wordnet: Path) -> Crawled:
    topic = {"name": subject.name, "keywords": subject.keywords}
    topic = {
        BREADTH: None,
        PARENT: topic | {"threshold": 0},
        DEFAULT: topic,
        WORDNET: topic | {"thesaurus": str(wordnet)},
    }[way]
    guide = patch("wellhead.topic.Guide", ParentGuide if way == PARENT else Guide)
    with scratch() as folder, guide, Collection(folder) as collection:
        write_settings(folder, subject.seeds_on(web), topic)
        collection.crawl(max_pages=len(subject.articles), delay_seconds=0, workers=1)
        kept = {unquote(urlsplit(page.url).path) for page in collection.pages()}
    fetched = [unquote(r.path) for r in web.take_log().requests if testweb.is_page(r)]
    relevant = [path in subject.articles for path in fetched]
    return Crawled(relevant, 2 * len(kept & subject.articles) / (len(kept) + sum(relevant)))


def quality(web: testweb.Web, chosen: list[Subject], ways: list[str], wordnet: Path):
    results = {way: [] for way in ways}
    for subject in chosen:
        note(f"Crawling for {subject.name}")
        for way in ways:
            results[way].append(crawl(web, subject, way, wordnet))
    judged = [way for way in ways if way in (DEFAULT, WORDNET)]
    columns = [[c.harvest for c in results[way]] for way in ways]
    columns += [[c.f1 for c in results[way]] for way in judged]
    rows = [(s.name, len(s.articles), *row) for s, *row in zip(chosen, *columns, strict=True)]
    header = ["Topic", "Budget", *ways, *(f"F1, {way}" for way in judged)]
    print_table(header, [*rows, ("Mean", None, *map(fmean, columns))])
    return results


def plot(results: dict[str, list[Crawled]], file: Path) -> None:
    steps = [100 * step / POINTS for step in range(1, POINTS + 1)]
    lines = {
        way: list(
            zip(steps, map(fmean, zip(*map(Crawled.curve, crawls), strict=True)), strict=True)
        )
        for way, crawls in results.items()
    }
    chart = line_chart(lines, ("Pages fetched, % of the budget", 100), ("Harvest rate so far", 1))
    file.write_text(chart, "utf-8")


def speed(web: testweb.Web, seeds: list[str], keywords: dict[str, float]) -> float:
    """Whole crawls of the same pages. Returns a focused one's share of a plain one's pages/s."""
    chance = random.Random(0)
    terms = ("".join(chance.choices("abcdeilmnorstu", k=9)) for _ in range(LEXICON_TERMS))
    topic = {"name": "timed", "keywords": keywords}
    lexicon = dict.fromkeys(terms, 0.001) | keywords
    rows = []
    for name, table in (
        ("No topic", None),
        ("A topic", topic),
        ("A topic that keeps every page", topic | {"threshold": 0}),
        (f"A topic of {LEXICON_TERMS:,} more terms", topic | {"keywords": lexicon}),
    ):
        note(f"Timing: {name}")
        with scratch() as folder:
            write_settings(folder, seeds, table, off_topic_steps=1000)
            run = wellhead("crawl", folder, "--delay", 0)
            kept = ask("status", folder)["indexed"]
        pages = len(web.take_log().pages)
        rows.append((name, pages, kept, pages / run.seconds, 1000 * run.cpu_seconds / pages))
    print_machine()
    print_table(["Crawl", "Fetched", "Kept", "Pages/s", "CPU ms a page"], rows)
    return rows[1][3] / rows[0][3]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.focus", description=__doc__)
    parser.add_argument("wiki", type=Path, help="the encyclopedia's folder")
    parser.add_argument("topics", type=Path, help="wiki-topics.json")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--plot", type=Path, help="write the harvest curves to this SVG file")
    parser.add_argument("--manuals", nargs="+", default=(), help="time only these test web sites")
    parts = ["given", "tuning", "unseen", "speed"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    sets = subjects(arguments.wiki, arguments.topics)

    figures = []
    with testweb.serve([testweb.Site(arguments.wiki.resolve())]) as web:
        for part in arguments.parts:
            print(f"### {part.capitalize()}\n")
            if part == "speed":
                subject = sets["given"][0]
                share = speed(web, subject.seeds_on(web), subject.keywords)
                figures.append(("Share of plain pages/s, encyclopedia", share, 0.7))
                with testweb.serve(testweb.manuals(arguments.manuals)) as manuals:
                    share = speed(manuals, manuals.seeds, MANUALS_KEYWORDS)
                figures.append(("Share of plain pages/s, manuals", share, 0.7))
                continue
            ways = [BREADTH, PARENT, DEFAULT, WORDNET]
            results = quality(web, sets[part], ways, arguments.wordnet)
            if part == "given":
                figures += [
                    ("Harvest rate", fmean(c.harvest for c in results[DEFAULT]), 0.52),
                    ("Harvest rate with WordNet", fmean(c.harvest for c in results[WORDNET]), 0.6),
                    ("Keep-or-discard F1", fmean(c.f1 for c in results[DEFAULT]), 0.78),
                ]
                if arguments.plot:
                    plot(results, arguments.plot)
    print_targets((name, figure, f"≥ {bar}", figure >= bar) for name, figure, bar in figures)


if __name__ == "__main__":
    main()
