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

# A word's code, from the low bits up: rarity, feature, two flags, and its number in `_stems`.
_WORD_MASK = (FEATURES << RARITY_BITS) - 1
_IS_KEYWORD = 1 << 30
_BEGINS_PHRASE = 1 << 31
_NUMBER_SHIFT = 32

_BREAK = "\n"
_MAX_WORDS = 150_000


@dataclass(frozen=True, slots=True)
class Reading:
    words: Ints
    """Each word but stop words, as `feature << RARITY_BITS | rarity`."""
    parts: Ints
    """The part that each of `words` stands in."""
    mentions: Ints
    """The dimension of each mention of a topic's word."""
    mention_parts: Ints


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
        self[_BREAK] = 0
        self._stems = [_BREAK]
        self._within: list[tuple[int, ...]] = [()]

    def __missing__(self, word: str) -> int:
        term = stem(word)
        within = self._keywords.within(term)
        code = len(self._stems) << _NUMBER_SHIFT
        code |= _IS_KEYWORD * bool(within) | _BEGINS_PHRASE * self._keywords.may_begin(term)
        if word not in STOP_WORDS:
            code |= code_word(term, 0 if word.isdigit() else rarity(word))
        self._stems.append(term)
        self._within.append(within)
        self[word] = code
        return code

    def read(self, parts: Sequence[str]) -> Reading:
        if len(self) > _MAX_WORDS:
            self._forget()
        text = _BREAK.join([part.replace(_BREAK, " ") for part in parts]).replace("\0", " ")
        tokens = self._analyzer.tokens(text)
        codes = np.fromiter(map(self.__getitem__, tokens), np.int64, len(tokens))
        part_of = np.cumsum(codes == 0)
        words = codes & _WORD_MASK
        telling = words.nonzero()
        places, mentions = self._mentions(codes)
        return Reading(words[telling], part_of[telling], np.array(mentions, int), part_of[places])

    def _mentions(self, codes: Ints) -> tuple[list[int], list[int]]:
        places: list[int] = []
        mentions: list[int] = []
        numbers = (codes >> _NUMBER_SHIFT).data
        for place in (codes & _IS_KEYWORD).nonzero()[0].tolist():
            found: Sequence[int] = self._within[numbers[place]]
            mentions += found
            places += [place] * len(found)
        for place in (codes & _BEGINS_PHRASE).nonzero()[0].tolist():
            if found := self._keywords.phrases(map(self._stems.__getitem__, numbers[place:])):
                mentions += found
                places += [place] * len(found)
        return places, mentions
