"""Cutting text into words."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wellhead.text.folding import fold, fold_letters
from wellhead.text.stopwords import STOP_WORDS
from wellhead.text.words import CJK_RUN, WORD, stem

if TYPE_CHECKING:
    from rjieba import Jieba


class Analyzer:
    """`words` are added to the Chinese dictionary, which loads when it is first needed."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self._dictionary = tuple(words)

    def terms(self, text: str) -> list[str]:
        """The stems of `words(text)`."""
        return list(map(stem, self.words(text)))

    def words(self, text: str) -> list[str]:
        """The folded words in order, without stop words and punctuation."""
        return [word for word in self.cut(text) if word not in STOP_WORDS]

    def cut(self, text: str) -> list[str]:
        """The folded words in order, stop words included."""
        folded = fold_letters(text)
        if folded.isascii():
            return WORD.findall(folded)
        words: list[str] = []
        for place, piece in enumerate(CJK_RUN.split(folded)):
            words += self.cut_run(piece) if place % 2 else WORD.findall(piece)
        return words

    def cut_run(self, run: str) -> list[str]:
        """The words of a folded run of CJK characters."""
        return self._segmenter.cut(run) if len(run) > 1 else [run]

    @cached_property
    def _segmenter(self) -> "Jieba":
        import rjieba

        runs = {run for word in self._dictionary for run in CJK_RUN.findall(fold(word))}
        extra = sorted(run for run in runs if rjieba.cut(run, False) != [run])
        if not extra:
            # Importing rjieba has loaded this one; another costs 0.1 s and 50 MB.
            return rjieba._DEFAULT_JIEBA
        segmenter = rjieba.Jieba()
        for word in extra:
            segmenter.add_word(word, None, None)
        return segmenter
