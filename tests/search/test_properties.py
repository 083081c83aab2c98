"""Seeded random pages and queries, held against plain string search."""

import html
import random
import re

import pytest

from tests.support.indexing import build, ids, page
from wellhead.text import fold

PIECES = [
    *"石油井表數據数据的",
    *"，。：“”（）…",
    *" \n.,:-'&<_+#",
    *[
        " oil ",
        " wells ",
        "Well",
        " the ",
        "C++",
        "a::b",
        "x_y",
        "ＳＱＬ",
        "café",
        "ß",
        "Дом",
        "42",
    ],
]
SYNTAX = ['"', "“", " -", " OR ", "site:", "title:", "date:", "after:2020", "..", "http://", "/"]


def spaced(text):
    return " ".join(fold(text).split())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    chance = random.Random(7)
    texts = {f"p{n}": "".join(chance.choices(PIECES, k=chance.randint(5, 200))) for n in range(80)}
    return build(
        tmp_path_factory.mktemp("index"), map(page, texts, texts.values(), strict=True)
    ), texts


def test_copied_text_finds_its_page_and_only_pages_that_have_it(corpus):
    searcher, texts = corpus
    folded = {id: spaced(text) for id, text in texts.items()}
    chance = random.Random(1)
    for _ in range(1000):
        text = chance.choice(list(texts.values()))
        start = chance.randrange(len(text))
        phrase = text[start : start + chance.randint(1, 12)]
        if not any(map(str.isalnum, phrase)):
            continue
        having = {other for other, text in folded.items() if spaced(phrase) in text}
        found = set(ids(searcher, f'"{phrase}"', n=100))
        if re.search("[\u4e00-\u9fff]", phrase):
            assert found == having, phrase
        else:  # Whole words, if any page has them so.
            bounded = re.compile(rf"(?<![\w:]){re.escape(spaced(phrase))}(?![\w:+#])")
            assert {id for id in having if bounded.search(folded[id])} <= found <= having, phrase
            assert found, phrase


def test_every_snippet_is_marked_text_of_its_page(corpus):
    searcher, texts = corpus
    chance = random.Random(2)
    for _ in range(200):
        query = " ".join(
            chance.sample(["石油", "表", "数据", "oil", "well", "sql", "cafe", "дом"], 2)
        )
        for hit in searcher.search(query, correct=False).hits:
            assert "<mark>" in hit.snippet, query
            bare = re.sub("</?mark>", "", hit.snippet)
            assert "<" not in bare
            assert html.unescape(bare).strip("… ") in " ".join(texts[hit.id].split())


def test_no_query_is_an_error(corpus):
    searcher, _ = corpus
    chance = random.Random(3)
    for _ in range(500):
        query = "".join(chance.choices(PIECES + SYNTAX * 3, k=chance.choice((1, 3, 8, 60))))
        results = searcher.search(query, facets=chance.random() < 0.3)
        assert len(results.hits) == min(results.total, 10), query
