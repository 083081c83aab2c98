"""The words of a query, and the terms that score them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from wellhead.index import terms
from wellhead.search.queries import is_cjk
from wellhead.text import CJK_RUN, STOP_WORDS, Analyzer, fold, stem
from wellhead.text.words import WORD

_MAX_SYNONYM_WORDS = 6


class Word(Struct, frozen=True, gc=False):
    term: str
    """A stem, or a run of CJK characters."""
    is_stop: bool = False
    is_guess: bool = False
    """Characters of a longer run that the dictionary left over."""

    @property
    def sufficient(self) -> list[str]:
        """Any one of these makes a page a hit. A lone left-over character does not."""
        return terms.pairs(self.term) if self.is_guess else [self.term]


def pieces(text: str) -> Iterator[str]:
    """Stems and whole CJK runs, in order."""
    for place, piece in enumerate(CJK_RUN.split(fold(text))):
        if place % 2:
            yield piece
        else:
            yield from map(term_of, WORD.findall(piece))


def term_of(word: str) -> str:
    return stem(word[: terms.MAX_TERM_LENGTH])


def cut(text: str, analyzer: Analyzer) -> list[list[Word]]:
    """A list of words for each CJK run, and a list of one for each other word."""
    runs: list[list[Word]] = []
    for place, piece in enumerate(CJK_RUN.split(fold(text))):
        if place % 2:
            runs.append(_cut_run(piece, analyzer))
        else:
            runs += [[Word(term_of(word), word in STOP_WORDS)] for word in WORD.findall(piece)]
    return runs


def _cut_run(run: str, analyzer: Analyzer) -> list[Word]:
    if len(run) <= 2:
        return [Word(run, run in STOP_WORDS)]
    words: list[Word] = []
    for lone, group in groupby(analyzer.known_words(run), _is_lone):
        if lone:
            # Characters that the dictionary cannot join are one unknown word, not many tiny ones.
            joined = "".join(group)
            words.append(Word(joined, is_guess=joined != run))
        else:
            words += [Word(word, word in STOP_WORDS) for word in group]
    return words


def compound_parts(word: str, analyzer: Analyzer) -> list[str]:
    """高考 and 作文 for 高考作文, which the dictionary takes for one word; else nothing."""
    for at in range(2, len(word) - 1):
        parts = [*analyzer.known_words(word[:at]), *analyzer.known_words(word[at:])]
        if min(map(len, parts)) > 1:
            return parts
    return []


def _is_lone(word: str) -> bool:
    return len(word) == 1 and word not in STOP_WORDS


class Synonyms:
    """The user's groups, looked up by words in a row however the segmenter cut them."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._groups: dict[str, list[list[tuple[str, ...]]]] = {}
        for group in groups:
            members = [member for name in group if (member := tuple(pieces(name)))]
            for member in members:
                self._groups.setdefault(_spell(member), []).append(members)

    def __bool__(self) -> bool:
        return bool(self._groups)

    def longest(self, words: Sequence[Word]) -> tuple[int, list[tuple[str, ...]]]:
        """How many of the first words make a member of a group, and its other members."""
        for count in range(min(len(words), _MAX_SYNONYM_WORDS), 0, -1):
            name = _spell([word.term for word in words[:count]])
            if groups := self._groups.get(name):
                members = dict.fromkeys(member for group in groups for member in group)
                return count, [member for member in members if _spell(member) != name]
        return 0, []


def _spell(words: Sequence[str]) -> str:
    return "".join([word if is_cjk(word) else f" {word} " for word in words])
