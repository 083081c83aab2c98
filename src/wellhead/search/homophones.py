"""The Chinese word of the collection that pinyin, or a word that sounds the same, stands for.

The index holds characters and pairs of characters, so a word is grown a character at a time
along the pairs that some page has.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import log
from typing import NamedTuple

from wellhead.index import schema, terms
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.text import STOP_WORDS, pinyin

MOST_SYLLABLES = 8
_CHARACTERS_TRIED = 40
_BEAM = 24
_SPLITS_TRIED = 2
_SUSPECTS_TRIED = 3
_LONGEST_RESPELT = 3
"""Up to this length every character of a word may be wrong; past it, one."""
_TITLE_BONUS = 3.0
"""In natural logarithms of a page count, as is the next."""
_WORD_BREAK_COST = 5.0


class Word(NamedTuple):
    score: float
    text: str
    pages: int


def from_pinyin(snapshot: Snapshot, typed: Sequence[str]) -> Word | None:
    """The likeliest text of two or more characters that these pieces of pinyin spell."""
    splits: list[list[str]] = [[]]
    for piece in typed:
        ways = sorted(islice(_splits(pinyin.as_typed(piece)), 32), key=len)
        splits = sorted((split + way for split in splits for way in ways), key=len)[:8]
    usable = [split for split in splits if 2 <= len(split) <= MOST_SYLLABLES]
    words = (
        _likeliest(snapshot, [_read_as(snapshot, syllable) for syllable in split])
        for split in usable[:_SPLITS_TRIED]
        if len(split) == len(usable[0])
    )
    return max(filter(None, words), default=None)


def _splits(letters: str) -> Iterator[list[str]]:
    if not letters:
        yield []
    for length in range(min(len(letters), pinyin.LONGEST_SYLLABLE), 0, -1):
        head = letters[:length]
        if head in pinyin.characters_by_syllable() and pinyin.is_pinyin(head):
            yield from ([head, *rest] for rest in _splits(letters[length:]))


def respell(snapshot: Snapshot, run: str) -> str | None:
    """A folded run of Chinese with its first wrong homophone put right."""
    tried = False
    for start, end in islice(_suspects(snapshot, run), _SUSPECTS_TRIED):
        sounds = pinyin.syllables(run)
        found = [
            mended
            for at in range(start, end)
            for mended in _one_character_changed(snapshot, run, at, sounds[at])
        ]
        if found:
            return max(found).text
        tried = True
    if tried and len(run) <= _LONGEST_RESPELT:
        word = _likeliest(snapshot, [_read_as(snapshot, sound) for sound in pinyin.syllables(run)])
        if word and snapshot.analyzer.known_words(word.text) == [word.text]:
            return word.text
    return None


def _suspects(snapshot: Snapshot, run: str) -> Iterator[tuple[int, int]]:
    """The words that no page has, and the lone characters that no page has in this company."""

    def absent(text: str) -> bool:
        return not all(snapshot.tantivy.doc_freq(schema.BODY, pair) for pair in terms.pairs(text))

    if not absent(run):
        return
    words = [run] if len(run) == 2 else snapshot.analyzer.known_words(run)
    lone = [False, *(len(word) == 1 for word in words), False]
    end = 0
    for place, word in enumerate(words):
        start, end = end, end + len(word)
        if len(word) > 1:
            if word not in STOP_WORDS and absent(word):
                yield start, end
        elif word in STOP_WORDS and not (lone[place] or lone[place + 2]):
            continue
        elif absent(run[max(start - 1, 0) : end + 1]):
            yield start, end


def _one_character_changed(snapshot: Snapshot, run: str, at: int, sound: str) -> Iterator[Word]:
    """The runs in which a homophone at one place completes a word of the collection."""
    count = snapshot.tantivy.doc_freq
    before, after = run[:at], run[at + 1 :]
    breaks = len(snapshot.analyzer.known_words(run))
    for character in pinyin.characters_by_syllable().get(sound, ""):
        joins = terms.pairs(before[-1:] + character + after[:1])
        if character == run[at] or not any(count(schema.BODY, pair) for pair in joins):
            continue
        mended = before + character + after
        words = snapshot.analyzer.known_words(mended)
        if snapshot.names.under_headword(mended, 1):
            words = [mended]
        word = [word for word in words for _ in word][at]
        # A real word that merely is not in the collection is changed only if it stands alone.
        fits = len(word) > 1 and (len(words) < breaks or len(words) == 1)
        if fits and (pages := _pages_with(snapshot, word)):
            joined = all(count(schema.BODY, pair) for pair in joins)
            yield Word(log(pages) + joined - _WORD_BREAK_COST * len(words), mended, pages)


def _read_as(snapshot: Snapshot, syllable: str) -> dict[str, int]:
    """The collection's commonest characters with this reading, and their page counts."""
    counted = (
        (snapshot.tantivy.doc_freq(schema.CHARACTERS, character), character)
        for character in pinyin.characters_by_syllable().get(syllable, "")
    )
    best = sorted(counted, reverse=True)[:_CHARACTERS_TRIED]
    return {character: pages for pages, character in best if pages}


def _likeliest(snapshot: Snapshot, places: Sequence[dict[str, int]]) -> Word | None:
    count = snapshot.tantivy.doc_freq
    beam = [(0.0, character) for character in places[0]]
    for previous, characters in pairwise(places):
        # How strongly two characters stick together keeps rare words in the beam.
        grown = [
            (score + log(pages * pages / previous[text[-1]] / alone) + log(pages), text + character)
            for score, text in beam
            for character, alone in characters.items()
            if (pages := count(schema.BODY, text[-1] + character))
        ]
        present = (
            item
            for item in sorted(grown, reverse=True)[: 4 * _BEAM]
            if len(item[1]) == 2 or _pages_with(snapshot, item[1])
        )
        beam = list(islice(present, _BEAM))
    return max(filter(None, (_weigh(snapshot, text) for _, text in beam)), default=None)


def _pages_with(snapshot: Snapshot, text: str) -> int:
    return snapshot.count_of(queries.having_word(text))


def _weigh(snapshot: Snapshot, text: str) -> Word | None:
    pages = _pages_with(snapshot, text)
    if not pages:
        return None
    if snapshot.names.under_headword(text, 1):
        return Word(log(pages) + _TITLE_BONUS, text, pages)
    breaks = len(snapshot.analyzer.known_words(text)) - 1 + (text in STOP_WORDS)
    return Word(log(pages) - _WORD_BREAK_COST * breaks, text, pages)
