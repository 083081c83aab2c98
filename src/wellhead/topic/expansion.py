"""Turning a topic's settings into the dimensions of its vector. Done once, never for each page."""

import heapq
import math
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from wellhead.errors import InputError
from wellhead.settings.topic import Positions, Scoring, TopicSettings
from wellhead.text import fold, stem
from wellhead.topic.frequencies import rarity
from wellhead.topic.thesaurus import Thesaurus, read_thesaurus

MAX_KEYWORDS = 500_000
MAX_KEYWORD_LENGTH = 200
THRESHOLDS: dict[Scoring, float] = {"coverage": 0.13, "frequency": 0.4, "presence": 0.4}
_TYPICAL_KEYWORDS = 10
_LONG_LEXICON = 100
_HINTED_KEYWORDS = 20
_EVERYDAY = 9.0
"""Words less rare than this have too many uses to stand for a keyword."""


class Sense(Struct, frozen=True):
    """One meaning of a keyword. Its id, or any of its words, may go in the topic's `strike`."""

    id: str
    keyword: str
    gloss: str
    synonyms: tuple[str, ...]
    hyponyms: tuple[str, ...]
    """Empty unless the sense is used."""
    used: bool
    struck: bool
    hints: tuple[str, ...] = ()
    """Words that only suggest the sense, in a link's name: see `keywords.Hints`."""


class Dimension(Struct, frozen=True, array_like=True):
    """Keywords that share a concept, with the highest of their weights."""

    keywords: tuple[str, ...]
    weight: float
    senses: tuple[Sense, ...] = ()

    def words(self) -> list[str]:
        """All that counts toward this dimension."""
        added = (w for s in self.senses if s.used for w in (*s.synonyms, *s.hyponyms))
        return list(dict.fromkeys((*self.keywords, *added)))


class Topic(Struct, frozen=True):
    name: str
    threshold: float
    scoring: Scoring
    positions: Positions
    dimensions: tuple[Dimension, ...]
    """Empty until the keywords have been learned; such a topic passes every page."""


def expand(settings: TopicSettings, folder: Path) -> Topic:
    """`folder` is where a relative path to the thesaurus starts."""
    _check_size(settings)
    senses: dict[str, list[Sense]] = {}
    if settings.thesaurus:
        expander = _Expander(
            read_thesaurus(folder / Path(settings.thesaurus).expanduser()), settings
        )
        senses = {keyword: expander.senses(keyword) for keyword in settings.keywords}
    dimensions = tuple(
        Dimension(
            tuple(keywords),
            max(settings.keywords[keyword] for keyword in keywords),
            tuple(sense for keyword in keywords for sense in senses.get(keyword, ())),
        )
        for keywords in _sharing_a_concept(settings.keywords, senses)
    )
    threshold = settings.threshold
    if threshold is None:
        threshold = _default_threshold(settings.scoring, [d.weight for d in dimensions])
    return Topic(settings.name, threshold, settings.scoring, settings.positions, dimensions)


def dictionary(topics: Iterable[Topic]) -> list[str]:
    """The words that the segmenter must not cut apart."""
    return list(
        dict.fromkeys(word for topic in topics for d in topic.dimensions for word in d.keywords)
    )


def _check_size(settings: TopicSettings) -> None:
    if len(settings.keywords) > MAX_KEYWORDS:
        raise InputError(f"topic {settings.name!r} has more than {MAX_KEYWORDS:,} keywords")
    for keyword in settings.keywords:
        if len(keyword) > MAX_KEYWORD_LENGTH or not any(map(str.isalnum, keyword)):
            raise InputError(
                f"topic {settings.name!r}: the keyword {keyword[:40]!r} needs a letter or digit,"
                f" and at most {MAX_KEYWORD_LENGTH} characters"
            )


def _default_threshold(scoring: Scoring, weights: Sequence[float]) -> float:
    """No page holds much of a long lexicon, so its cosines are lower, and so is its threshold."""
    if len(weights) <= _TYPICAL_KEYWORDS:
        return THRESHOLDS[scoring]
    ordered, norm = sorted(weights), math.hypot(*weights)
    within_reach = math.hypot(*ordered[-_TYPICAL_KEYWORDS:])
    if len(weights) > _LONG_LEXICON:  # Its heaviest terms may be obscure: go by a typical weight.
        typical = ordered[bisect(list(accumulate(w * w for w in ordered)), norm * norm / 4)]
        within_reach = min(within_reach, math.sqrt(_TYPICAL_KEYWORDS) * typical)
    return float(f"{THRESHOLDS[scoring] * within_reach / norm:.3g}")


def _plain(word: str) -> str:
    return " ".join(fold(word).split())


def _stems(text: str) -> list[str]:
    return [stem(word.strip("(),.;:")) for word in text.split()]


def _sharing_a_concept(keywords: Iterable[str], senses: dict[str, list[Sense]]) -> list[list[str]]:
    """Group the keywords that are one word in two spellings, or have a used sense in common."""
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while parents.setdefault(name, name) != name:
            parents[name] = parents[parents[name]]
            name = parents[name]
        return name

    spellings = {keyword: " ".join(_stems(fold(keyword))) for keyword in keywords}
    for keyword, own in senses.items():
        for sense in own:
            if sense.used:
                parents[root(f"\n{sense.id}")] = root(spellings[keyword])
    groups: dict[str, list[str]] = {}
    for keyword, spelling in spellings.items():
        groups.setdefault(root(spelling), []).append(keyword)
    return list(groups.values())


class _Expander:
    def __init__(self, thesaurus: Thesaurus, settings: TopicSettings) -> None:
        self._thesaurus = thesaurus
        self._levels = settings.hyponym_levels
        self._struck = {_plain(name) for name in settings.strike}
        self._wanted = {_plain(name) for name in settings.senses}
        self._subject = {
            s for text in (settings.name, *settings.keywords) for s in _stems(fold(text))
        }
        self._below_of: dict[str, list[str]] = {}
        keywords = settings.keywords
        self._heaviest = heapq.nlargest(_HINTED_KEYWORDS, keywords, key=keywords.__getitem__)

    def senses(self, keyword: str) -> list[Sense]:
        word = _plain(keyword)
        ids = self._thesaurus.senses(word)
        chosen = [self._likeliest(word, ids)] if ids and self._thesaurus.ranked else ids
        senses = []
        for name in ids:
            concept = self._thesaurus.concept(name)
            struck = _plain(name) in self._struck
            used = not struck and (name in chosen or _plain(name) in self._wanted)
            words = self._own_words(name) if used else concept.words
            synonyms = tuple(other for other in dict.fromkeys(words) if other != word)
            below = self._below(name) if used else []
            hyponyms = tuple(dict.fromkeys(w for kind in below for w in self._own_words(kind)))
            hints = self._hints(keyword, [name, *below]) if used else ()
            senses.append(
                Sense(name, keyword, concept.gloss, synonyms, hyponyms, used, struck, hints)
            )
        return senses

    def _likeliest(self, word: str, ids: Sequence[str]) -> str:
        """The sense whose definitions name most other keywords; common senses start ahead."""
        others = self._subject.difference(_stems(word))

        def fit(rank: int) -> float:
            def named(senses: Iterable[str]) -> int:
                concepts = map(self._thesaurus.concept, senses)
                text = " ".join(" ".join((*c.words, c.gloss)) for c in concepts)
                return len(others.intersection(_stems(text.lower())))

            below = self._thesaurus.narrower(ids[rank])
            return (1 + 2 * named([ids[rank]]) + named(below)) / math.sqrt(1 + rank)

        return ids[max(range(len(ids)), key=fit)] if len(ids) > 1 else ids[0]

    def _own_words(self, sense: str) -> list[str]:
        """A concept's words, less those struck and those that usually mean something else."""
        thesaurus = self._thesaurus
        words = [word for word in thesaurus.concept(sense).words if word not in self._struck]
        if not thesaurus.general:
            return words
        if not thesaurus.ranked:
            return [word for word in words if len(word) > 1 or rarity(word) > _EVERYDAY + 1]
        return [
            word
            for word in words
            if len(word) > 2
            # Matching is by stem, so `musical`, a kind of film, would count every `music`.
            and min(rarity(word), rarity(stem(word))) > _EVERYDAY
            and sense in thesaurus.senses(word)[:1]
        ]

    def _below(self, sense: str) -> list[str]:
        """The concepts down to the topic's number of levels, but not through a struck one."""
        if sense not in self._below_of:
            seen, level = {sense}, [sense]
            found = self._below_of[sense] = []
            for _ in range(self._levels):
                below = dict.fromkeys(c for name in level for c in self._thesaurus.narrower(name))
                level = [c for c in below if c not in seen and _plain(c) not in self._struck]
                seen.update(below)
                found += level
        return self._below_of[sense]

    def _hints(self, keyword: str, senses: list[str]) -> tuple[str, ...]:
        """Even the words that usually mean something else, and those that the keyword defines."""
        thesaurus = self._thesaurus
        if not thesaurus.ranked or keyword not in self._heaviest:
            return ()
        defined = thesaurus.defined_by(_plain(keyword))
        related = (*senses, *defined, *(kind for d in defined for kind in thesaurus.narrower(d)))
        concepts = (thesaurus.concept(name) for name in related if name not in self._struck)
        words = dict.fromkeys(word for concept in concepts for word in concept.words)
        return tuple(word for word in words if word not in self._struck)
