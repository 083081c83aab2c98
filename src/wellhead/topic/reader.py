"""Turning all the parts of a page into arrays in one pass, so that the rest is numpy's work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from wellhead.text import STOP_WORDS, Analyzer, stem
from wellhead.topic.arrays import Ints
from wellhead.topic.frequencies import rarity
from wellhead.topic.keywords import Keywords

FEATURES = 1 << 18
"""Words are hashed to this many features. Feature 0 is no word."""
RARITY_BITS = 4

# A word's code, from the low bits up: rarity, feature, and three flags.
_WORD_MASK = (FEATURES << RARITY_BITS) - 1
_IS_KEYWORD, _BEGINS_PHRASE, _IS_BREAK = (FEATURES << RARITY_BITS + flag for flag in range(3))

_BREAK = "\n"
_MAX_WORDS = 150_000


@dataclass(frozen=True, slots=True)
class Reading:
    words: Ints
    """Each word but stop words, as `feature << RARITY_BITS | rarity`."""
    parts: Ints
    """The part that each of `words` stands in."""
    mentions: list[tuple[int, int]]
    """The dimension and the part of each mention of a topic's word."""


def code_word(term: str, how_rare: float) -> int:
    feature = xxh3_64_intdigest(term.encode()) % (FEATURES - 1) + 1
    return feature << RARITY_BITS | round(how_rare)


class Reader(dict[str, int]):
    """Maps each word to a code that holds all that is known of it, worked out when first met."""

    def __init__(self, keywords: Keywords, analyzer: Analyzer) -> None:
        self._keywords = keywords
        self._analyzer = analyzer
        self._forget()

    def _forget(self) -> None:
        self.clear()
        self[_BREAK] = _IS_BREAK
        self._within: dict[str, Sequence[int]] = {}

    def __missing__(self, word: str) -> int:
        term = stem(word)
        code = 0 if word in STOP_WORDS else code_word(term, 0 if word.isdigit() else rarity(word))
        if within := self._keywords.within(term):
            self._within[word] = within
            code |= _IS_KEYWORD
        if term in self._keywords.beginnings:
            code |= _BEGINS_PHRASE
        self[word] = code
        return code

    def read(self, parts: Sequence[str]) -> Reading:
        if len(self) > _MAX_WORDS:
            self._forget()
        text = _BREAK.join([part.replace(_BREAK, " ") for part in parts]).replace("\0", " ")
        tokens = self._analyzer.tokens(text)
        codes = np.fromiter(map(self.__getitem__, tokens), np.int32, len(tokens))
        part_of = (codes == _IS_BREAK).cumsum()
        words = codes & _WORD_MASK
        telling = words.nonzero()
        places, mentions = self._mentions(tokens, codes)
        placed = list(zip(mentions, part_of[places].tolist(), strict=True)) if places else []
        return Reading(words[telling], part_of[telling], placed)

    def _mentions(self, tokens: list[str], codes: Ints) -> tuple[list[int], list[int]]:
        places: list[int] = []
        mentions: list[int] = []
        for place in (codes & _IS_KEYWORD).nonzero()[0].tolist():
            found = self._within[tokens[place]]
            mentions += found
            places += [place] * len(found)
        for place in (codes & _BEGINS_PHRASE).nonzero()[0].tolist():
            if found := self._keywords.phrases(tokens, place):
                mentions += found
                places += [place] * len(found)
        return places, mentions
