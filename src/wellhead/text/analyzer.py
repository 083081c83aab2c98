"""Cutting text into words."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, filterfalse
from typing import TYPE_CHECKING

from wellhead.text.folding import PAD, fold, shadow
from wellhead.text.memo import Memo
from wellhead.text.stopwords import STOP_WORDS
from wellhead.text.words import BLANK_SEPARATORS, CJK_RUN, WORD, has_cjk, stem

if TYPE_CHECKING:
    from rjieba import Jieba

_SKIPPED = STOP_WORDS | {"\n"}
_CHUNK_WORDS = Memo[bytes, tuple[str, ...]](
    lambda chunk: ("\n",) if chunk == b"\0" else tuple(WORD.findall(chunk.decode())), 100_000
)


class Analyzer:
    """`words` are added to the Chinese dictionary, which loads when it is first needed."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self._dictionary = tuple(words)

    def terms(self, text: str) -> list[str]:
        """The stems of `words(text)`."""
        return list(map(stem, self.words(text)))

    def words(self, text: str) -> list[str]:
        """The folded words in order, without stop words and punctuation."""
        return list(filterfalse(_SKIPPED.__contains__, self.tokens(text)))

    def tokens(self, text: str) -> list[str]:
        """The folded words in order, stop words included, and "\\n" for each line end."""
        folded = shadow(text.encode(errors="replace")).replace(PAD, b"")
        chunks = folded.replace(b"\n", b" \0 ").translate(BLANK_SEPARATORS).split()
        if not has_cjk(folded):
            return list(chain.from_iterable(map(_CHUNK_WORDS.__getitem__, chunks)))
        tokens: list[str] = []
        for chunk in chunks:
            if chunk.isascii():
                tokens += _CHUNK_WORDS[chunk]
                continue
            for place, piece in enumerate(CJK_RUN.split(chunk.decode())):
                tokens += self.cut_run(piece) if place % 2 else WORD.findall(piece)
        return tokens

    def cut_run(self, run: str) -> list[str]:
        """The words of a folded run of CJK characters."""
        return self._segmenter.cut(run) if len(run) > 1 else [run]

    def known_words(self, run: str) -> list[str]:
        """The same by the dictionary alone: no word is guessed."""
        return self._segmenter.cut(run, False)

    @cached_property
    def _segmenter(self) -> Jieba:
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
