"""The Chinese word of the collection that pinyin, or a word that sounds the same, stands for.

The index holds characters and pairs of characters, so a word is grown a character at a time
along the pairs that some page has.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from math import log
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wellhead.index import schema, terms
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.text import STOP_WORDS, pinyin

_MOST_SYLLABLES = 8
_CHARACTERS_TRIED = 48
_PAIRS_GROWN = 100
_BEAM = 24
_SPLITS_TRIED = 3
_SUSPECTS_TRIED = 3
_LONGEST_RESPELT = 3
"""Up to this length every character of a word may be wrong; past it, one."""
LONGEST_TERM = 6
"""A run up to this length is taken for one term, and a longer one for a sentence."""

# These are in natural logarithms, to be set against the logarithm of a page count.
_TITLE_BONUS = 3.0
_WORD_BREAK_COST = 5.0
_OTHER_READING_COST = 8.0

_READINGS: WeakKeyDictionary[Snapshot, dict[str, dict[str, int]]] = WeakKeyDictionary()


class Word(NamedTuple):
    score: float
    text: str
    pages: int

    @property
    def is_likely(self) -> bool:
        """False for characters that merely stand together in a few pages."""
        return self.score >= 0


def from_pinyin(snapshot: Snapshot, typed: Sequence[str]) -> Word | None:
    """The likeliest text of two or more characters that these pieces of pinyin spell."""
    splits: list[list[str]] = [[]]
    for piece in typed:
        ways = _splits(pinyin.as_typed(piece))
        splits = sorted((split + way for split in splits for way in ways), key=len)[:_SPLITS_TRIED]
    usable = [split for split in splits if 2 <= len(split) <= _MOST_SYLLABLES]
    words = (_likeliest(snapshot, split) for split in usable if len(split) == len(usable[0]))
    return max(filter(None, words), default=None)


def _splits(letters: str) -> list[list[str]]:
    """The ways to part letters into the fewest syllables: `xian` is also `xi an`."""
    known = pinyin.characters_by_syllable()
    ending_at: list[list[list[str]]] = [[[]]]
    for end in range(1, len(letters) + 1):
        ways = [
            [*way, last]
            for start in range(max(end - pinyin.LONGEST_SYLLABLE, 0), end)
            if (last := letters[start:end]) in known and pinyin.is_pinyin(last)
            for way in ending_at[start]
        ]
        ending_at.append(sorted(ways, key=len)[:_SPLITS_TRIED])
    return ending_at[-1]


def _likeliest(snapshot: Snapshot, sounds: list[str]) -> Word | None:
    count = snapshot.tantivy.doc_freq
    places = [_read_as(snapshot, sound) for sound in sounds]
    beam = [(0.0, character) for character in places[0]]
    for length, (previous, characters) in enumerate(pairwise(places), 2):
        # A pair counts for being common, and for how strongly its characters stick together.
        grown = [
            (score + log(pages**3 / previous[text[-1]] / alone), text + character)
            for score, text in beam
            for character, alone in characters.items()
            if (pages := count(schema.BODY, text[-1] + character))
        ]
        beam = sorted(grown, reverse=True)[:_PAIRS_GROWN]
        if length > 2:
            beam = list(islice((item for item in beam if _pages_with(snapshot, item[1])), _BEAM))
    words = (_weigh(snapshot, text, sounds) for _, text in beam[: 2 * _BEAM])
    return max(filter(None, words), default=None)


def _read_as(snapshot: Snapshot, syllable: str) -> dict[str, int]:
    """The collection's commonest characters with this reading, and their page counts."""
    known = _READINGS.setdefault(snapshot, {})
    if syllable not in known:
        counted = (
            (snapshot.tantivy.doc_freq(schema.CHARACTERS, character), character)
            for character in pinyin.characters_by_syllable().get(syllable, "")
        )
        best = sorted(counted, reverse=True)[:_CHARACTERS_TRIED]
        known[syllable] = {character: pages for pages, character in best if pages}
    return known[syllable]


def _weigh(snapshot: Snapshot, text: str, sounds: list[str]) -> Word | None:
    pages = _pages_with(snapshot, text)
    if not pages:
        return None
    score = log(pages) - _OTHER_READING_COST * (pinyin.syllables(text) != sounds)
    if snapshot.names.under_headword(text, 1):
        return Word(score + _TITLE_BONUS, text, pages)
    breaks = len(snapshot.analyzer.known_words(text)) - 1 + (text in STOP_WORDS)
    return Word(score - _WORD_BREAK_COST * breaks, text, pages)


def respell(snapshot: Snapshot, run: str, *, doubtful: bool) -> str | None:
    """A folded run of Chinese with a wrong homophone put right.

    Unless the query is `doubtful`, its words are known, and only lone characters are suspected.
    """
    words = snapshot.analyzer.known_words(run)
    suspects = [
        places
        for places in islice(_suspects(snapshot, words, doubtful=doubtful), _SUSPECTS_TRIED)
        if _pages_with_all(snapshot, _words_apart_from(words, places))
    ]
    if not suspects or _pages_with(snapshot, run):
        return None
    sounds = pinyin.syllables(run)
    found = [
        mended
        for places in suspects
        for at in places
        for mended in _one_character_changed(snapshot, words, at, sounds[at])
    ]
    if found:
        return max(found).text
    if doubtful and len(run) <= _LONGEST_RESPELT and (word := _likeliest(snapshot, sounds)):
        is_word = len(snapshot.analyzer.known_words(word.text)) == 1
        return word.text if is_word and pinyin.syllables(word.text) == sounds else None
    return None


def _suspects(snapshot: Snapshot, words: list[str], *, doubtful: bool) -> Iterator[range]:
    """The places of words that no page has, and of characters that the dictionary left over."""
    run = "".join(words)
    is_term = len(run) <= LONGEST_TERM
    end = 0
    for word in words:
        start, end = end, end + len(word)
        if len(word) > 1:
            suspect = doubtful and word not in STOP_WORDS and _lacks_a_pair(snapshot, word)
        elif is_term and word not in STOP_WORDS:
            suspect = True
        else:
            around = run[max(start - 1, 0) : end + 1]
            suspect = (is_term or word not in STOP_WORDS) and _lacks_a_pair(snapshot, around)
        if suspect:
            yield range(start, end)


def _words_apart_from(words: list[str], places: range) -> Iterator[str]:
    """The words that no change at these places can touch."""
    for word, end in zip(words, accumulate(map(len, words)), strict=True):
        if end < places.start or end - len(word) > places.stop:
            yield word


def _one_character_changed(
    snapshot: Snapshot, words: list[str], at: int, sound: str
) -> Iterator[Word]:
    """The runs in which a homophone at one place makes words that some page has together."""
    count = snapshot.tantivy.doc_freq
    run = "".join(words)
    before, after = run[:at], run[at + 1 :]
    for character in _read_as(snapshot, sound):
        if character == run[at]:
            continue
        joins = [
            count(schema.BODY, pair) for pair in terms.pairs(before[-1:] + character + after[:1])
        ]
        mended = before + character + after
        if not (any if len(run) <= LONGEST_TERM else all)(joins):
            continue
        if pinyin.syllables(mended)[at] != sound:
            continue
        new_words = snapshot.analyzer.known_words(mended)
        is_in_a_page = len(run) > 2 and all(joins) and _pages_with(snapshot, mended)
        if is_in_a_page or snapshot.names.under_headword(mended, 1):
            new_words = [mended]
        ends = accumulate(map(len, new_words), initial=0)
        word = next(slice(*span) for span in pairwise(ends) if at < span[1])
        # Among other words, a change must join leftovers that no page writes together.
        fits = len(new_words) == 1 or (
            len(new_words) < len(words) and not _pages_with(snapshot, run[word])
        )
        if not (fits and len(mended[word]) > 1 and _pages_with(snapshot, mended[word])):
            continue
        if pages := _pages_with_all(snapshot, new_words):
            yield Word(log(pages) + all(joins) - _WORD_BREAK_COST * len(new_words), mended, pages)


def _lacks_a_pair(snapshot: Snapshot, text: str) -> bool:
    return not all(snapshot.tantivy.doc_freq(schema.BODY, pair) for pair in terms.pairs(text))


def _pages_with_all(snapshot: Snapshot, words: Iterable[str]) -> int:
    telling = [word for word in words if len(word) > 1 and word not in STOP_WORDS]
    if not telling:
        return snapshot.count
    return snapshot.count_of(queries.all_of(list(map(queries.having_word, telling))))


def _pages_with(snapshot: Snapshot, text: str) -> int:
    return snapshot.count_of(queries.having_word(text))
