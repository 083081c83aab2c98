"""How relevant a page is to each topic. A verdict depends on the page and the settings alone."""

import math
from collections.abc import Iterable, Sequence
from operator import mul

import numpy as np
from msgspec import Struct, structs

from wellhead.records import Links
from wellhead.text import Analyzer, fold
from wellhead.topic import clues
from wellhead.topic.arrays import Floats
from wellhead.topic.expansion import Topic
from wellhead.topic.frequencies import RAREST, rarity
from wellhead.topic.keywords import Hints, Keywords
from wellhead.topic.reader import Reader, Reading

_PAGE_PARTS = 4  # Anchor, title, emphasis and body, as in `Positions`.
_TERMS_NAMED = 8

_SAMPLE_BYTES = 3_000
_SAMPLE_SLICES = 4
_HALF_COVERAGE_A_KEYWORD = 0.0035
_HALF_COVERAGE_BOUNDS = 0.015, 0.1
_HEAD_KEYWORDS = 20
_TAIL_OVER_CHANCE = 30
_SHORTEST_PAGE = 10
"""Added to a page's length in words, so that a mention alone does not fill it."""
_PASSING_MENTION = 0.98
"""The part of a first mention that is put down to chance, on a page of `_CHANCE_LENGTH` words."""
_CHANCE_LENGTH = 30

_NEIGHBOURS = np.array([0.125, 0.175, 0.25, 0, 0.25, 0.175, 0.125])
_DESCRIPTIONS_A_URL = 4
_LATER_DESCRIPTIONS_A_URL = 2
_EARLY_PAGES = 500
"""Reading the words around links is much of the work, and pays most while little is known."""
_URLS_REMEMBERED = 100_000


class Verdict(Struct):
    relevance: float
    """The highest of `scores`, among the topics passed if there are any."""
    topics: list[str]
    terms: dict[str, float]
    """The keywords behind `relevance`, each with its share of it."""
    scores: dict[str, float] = {}


class Judge:
    def __init__(self, topics: Sequence[Topic], analyzer: Analyzer) -> None:
        self._topics = topics
        self._dimensions = [d for topic in topics for d in topic.dimensions]
        self._reader = Reader(Keywords(self._dimensions, analyzer), analyzer)
        weights = [np.array([d.weight for d in topic.dimensions]) for topic in topics]
        scaled = [w / w.max(initial=0) for w in weights]
        self._weights: list[float] = np.concatenate([[], *scaled]).tolist()
        self._norms = [float(np.linalg.norm(w)) for w in scaled]
        self._half_coverages = list(map(_half_coverage, topics, scaled, strict=True))
        self._hints = [Hints(t.dimensions, w) for t, w in zip(topics, scaled, strict=True)]
        self._topic_of = [n for n, topic in enumerate(topics) for _ in topic.dimensions]
        self._positions = [structs.astuple(topic.positions) for topic in topics]
        self._samples = all(topic.scoring == "coverage" for topic in topics)
        self._descriptions: dict[str, int] = {}
        self._observed = 0

    def judge(self, title: str, emphasis: str, text: str, anchor: str) -> Verdict:
        return self._verdict(self._reader.read(self._parts(title, emphasis, text, anchor)))

    def observe(
        self, url: str, title: str, emphasis: str, text: str, anchor: str, links: Links
    ) -> tuple[Verdict, bytes]:
        """The verdict, and the packed `Clues` that `Guide.learn` takes."""
        described = self._worth_describing(url, links.urls)
        anchors = [links.anchors[link][:100] for link in described]
        addresses = [clues.read_url(links.urls[link]) for link in described]
        names = [(text, name) for text, (_, name) in zip(anchors, addresses, strict=True)]
        parts = self._parts(title, emphasis, text, anchor)
        parts += map(" ".join, names)
        parts += [clues.middle(links.contexts[link]) for link in described]
        reading = self._reader.read(parts)
        verdict = self._verdict(reading)

        count = len(described)
        own, theirs = np.searchsorted(reading.parts, [1, _PAGE_PARTS]).tolist()
        rows = clues.rows_of_words(
            reading.words[theirs:], reading.parts[theirs:] - _PAGE_PARTS, 2 * count
        )
        found = clues.Clues(
            np.array([verdict.scores[t.name] / max(t.threshold, 1e-3) for t in self._topics]),
            *clues.page_vector(reading.words[own:theirs]),
            np.array(described),
            rows[:count, : clues.NAME_WORDS],
            rows[count:],
            np.array([folder for folder, _ in addresses]),
            self._link_mentions(reading, names),
        )
        return verdict, found.pack()

    def _parts(self, title: str, emphasis: str, text: str, anchor: str) -> list[str]:
        return [anchor[:300], title[:300], emphasis[:600], _sample(text) if self._samples else text]

    def _worth_describing(self, url: str, targets: Sequence[str]) -> list[int]:
        """Leave out pages already seen and links often described, such as a site's menus."""
        told = self._descriptions
        if len(told) > _URLS_REMEMBERED:
            told.clear()
        told[url] = _DESCRIPTIONS_A_URL
        self._observed += 1
        most = _DESCRIPTIONS_A_URL if self._observed <= _EARLY_PAGES else _LATER_DESCRIPTIONS_A_URL
        worth = [n for n, target in enumerate(targets) if told.get(target, 0) < most]
        for link in worth:
            told[targets[link]] = told.get(targets[link], 0) + 1
        return worth

    def _link_mentions(self, reading: Reading, names: list[tuple[str, str]]) -> Floats:
        topics, links = len(self._topics), len(names)
        table = np.zeros((topics, links, clues.MENTION_KINDS), np.float32)
        named = set()
        for dimension, part in reading.mentions:
            if part >= _PAGE_PARTS:
                kind, link = divmod(part - _PAGE_PARTS, links)
                table[self._topic_of[dimension], link, kind] += self._weights[dimension]
                if kind == clues.ANCHOR:
                    named.add(self._topic_of[dimension])
        for number, (own, hints) in enumerate(zip(table, self._hints, strict=True)):
            if number in named:
                spread = np.convolve(np.minimum(own[:, clues.ANCHOR], 1), _NEIGHBOURS)
                own[:, clues.NEIGHBOURS] = spread[len(_NEIGHBOURS) // 2 :][:links]
            if hints:
                own[:, clues.HINT] = [max(map(hints.weight, both)) for both in names]
        return np.minimum(table, 2)

    def _verdict(self, reading: Reading) -> Verdict:
        frequencies: list[dict[int, float]] = [{} for _ in self._topics]
        for dimension, part in reading.mentions:
            if part < _PAGE_PARTS:
                number = self._topic_of[dimension]
                if weight := self._positions[number][part]:
                    own = frequencies[number]
                    own[dimension] = own.get(dimension, 0) + weight
        length = int(reading.parts.searchsorted(_PAGE_PARTS)) + _SHORTEST_PAGE

        scores: dict[str, float] = {}
        passed: list[str] = []
        best: tuple[bool, float] = (False, 0.0)
        terms: dict[str, float] = {}
        for number, (topic, own) in enumerate(zip(self._topics, frequencies, strict=True)):
            shares = self._shares(number, own, length) if own else []
            score = scores[topic.name] = round(math.fsum(shares), 6)
            passes = score >= topic.threshold or not topic.dimensions
            if passes:
                passed.append(topic.name)
            if (passes, score) > best:
                best, terms = (passes, score), self._terms(own, shares)
        return Verdict(best[1], passed, terms, scores)

    def _shares(self, topic: int, frequencies: dict[int, float], length: int) -> list[float]:
        """What each dimension that the page mentions adds to its relevance."""
        scoring = self._topics[topic].scoring
        weights = [self._weights[dimension] for dimension in frequencies]
        # Dividing by the highest frequency, as the model does, would not change a cosine.
        vector = (
            weights
            if scoring == "presence"
            else list(map(mul, frequencies.values(), weights, strict=True))
        )
        scale = 1 / (math.hypot(*vector) * self._norms[topic])
        if scoring == "coverage":
            worth = list(map(math.sqrt, weights))
            chance = min(_PASSING_MENTION, length / _CHANCE_LENGTH) * max(worth)
            coverage = (
                max(sum(map(mul, frequencies.values(), worth, strict=True)) - chance, 0) / length
            )
            scale *= coverage / (coverage + self._half_coverages[topic])
        return [scale * product for product in map(mul, vector, weights, strict=True)]

    def _terms(self, dimensions: Iterable[int], shares: list[float]) -> dict[str, float]:
        ranked = sorted(zip(shares, dimensions, strict=True), reverse=True)
        return {self._dimensions[d].keywords[0]: round(s, 4) for s, d in ranked[:_TERMS_NAMED]}


def _half_coverage(topic: Topic, weights: Floats) -> float:
    """The weighted share of a page's words at which its cosine is halved.

    The more words a topic has, the more of them any page holds by chance. In the tail of a long
    lexicon, only the words in general use add to that.
    """
    worths, order = np.sqrt(weights), np.argsort(-weights, kind="stable").tolist()
    head = tail = 0.0
    for place in order[:_HEAD_KEYWORDS]:
        head += worths[place] * (1 + 0.4 * math.log(len(topic.dimensions[place].words())))
    for place in order[_HEAD_KEYWORDS:]:
        if (how_rare := rarity(fold(topic.dimensions[place].keywords[0]))) < RAREST:
            tail += worths[place] * math.exp(-how_rare)
    half = np.clip(_HALF_COVERAGE_A_KEYWORD * head, *_HALF_COVERAGE_BOUNDS)
    return float(half + _TAIL_OVER_CHANCE * tail)


def _sample(text: str) -> str:
    """A long text's opening, and slices from all over the rest of it."""
    opening = text[:_SAMPLE_BYTES]
    size = _SAMPLE_BYTES * len(opening) // max(len(opening.encode(errors="replace")), 1)
    if len(text) <= size:
        return text
    head, width = size // 2, size // 2 // _SAMPLE_SLICES
    step = (len(text) - head) // _SAMPLE_SLICES
    ends = (head + step * number for number in range(1, _SAMPLE_SLICES + 1))
    return " ".join([text[:head], *(text[end - step // 2 - width // 2 :][:width] for end in ends)])
