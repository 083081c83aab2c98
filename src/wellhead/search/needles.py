"""Finding a query's words and phrases in a stored page, by byte offset."""

import re
from typing import Protocol

from stringzilla import find

from wellhead.index.pagefile import Stored
from wellhead.index.terms import CHUNK_TERMS
from wellhead.search.queries import is_cjk
from wellhead.text import fold
from wellhead.text.folding import PUNCTUATION

Span = tuple[int, int]

_SPACES = "".join(mark for mark, plain in PUNCTUATION.items() if plain == " ") + "\x85\u2028\u2029"
_SPACE = "(?:(?:[\\s\x1c-\x1f]|" + "|".join(_SPACES) + ")\x01*)+"
_PADS = "\x01*"
_BLANK = ord(" ")


class Needle(Protocol):
    def find(self, page: Stored, start: int) -> Span | None: ...


def for_word(term: str) -> Needle:
    if is_cjk(term):
        return CjkNeedle(term)
    return StemNeedle(term) if term.isascii() and term.isalnum() else NameNeedle(term)


class StemNeedle:
    """Every English word with one stem."""

    __slots__ = ("_prefix", "_term")

    def __init__(self, term: str) -> None:
        self._term = term.encode()
        self._prefix = b" " + _common_prefix(term).encode()

    def find(self, page: Stored, start: int) -> Span | None:
        # One byte ahead of the text, so the space is at the word's start.
        words = page.words or page.split_words()
        while (start := find(words, self._prefix, start)) >= 0:
            stop = words.find(_BLANK, start + 1) - 1
            if CHUNK_TERMS[words[start + 1 : stop + 1]] == self._term and (
                stop - start > 1 or not page.text.startswith((b"++", b"#"), stop)
            ):
                return start, stop
            start = stop + 1
        return None


def _common_prefix(term: str) -> str:
    """How every word with this stem starts: stemming rewrites `happy`, `hoping` and `ability`."""
    if len(term) == 1 or not term.isalpha():
        return term + " "
    if len(term) == 3 and term.endswith("ie"):
        return term[0]
    return term[:-1] if term.endswith(("e", "i", "y", "bl")) else term


class CjkNeedle:
    __slots__ = ("_literal",)

    def __init__(self, term: str) -> None:
        self._literal = term.encode()

    def find(self, page: Stored, start: int) -> Span | None:
        start = find(page.folded, self._literal, start)
        return (start, start + len(self._literal)) if start >= 0 else None


class NameNeedle:
    """Any other word, such as `std::vector`, where no letter touches it."""

    __slots__ = ("_literal",)

    def __init__(self, term: str) -> None:
        self._literal = term.encode()

    def find(self, page: Stored, start: int) -> Span | None:
        shadow = page.shadow
        while (start := find(shadow, self._literal, start)) >= 0:
            stop = start + len(self._literal)
            if not (
                shadow[start - 1 : start].isalnum()
                or (shadow[stop : stop + 1].isalpha() and shadow[stop - 1 : stop].isalnum())
            ):
                return start, stop
            start += 1
        return None


class PhraseNeedle:
    """A text as written, but for folding and the amount of white space."""

    __slots__ = ("_pattern",)

    def __init__(self, phrase: str, *, whole_words: bool) -> None:
        folded = " ".join(fold(phrase).split())
        parts = re.findall(r"[a-z0-9]+|.", folded)
        pattern = "".join(map(_part_pattern, parts))
        if whole_words and re.match("[a-z0-9]", folded):
            # The look-behind comes second: a pattern that starts with a literal is found faster.
            pattern = f"{parts[0]}(?<![a-z0-9]{parts[0]}){pattern[len(parts[0]) :]}"
        if whole_words and re.match("[a-z0-9]", folded[-1:]):
            pattern += "(?![a-z0-9])"
        self._pattern = re.compile(pattern.encode())

    def find(self, page: Stored, start: int) -> Span | None:
        match = self._pattern.search(page.shadow, start)
        return match.span() if match else None

    def is_in(self, shadow: bytes) -> bool:
        return self._pattern.search(shadow) is not None


def _part_pattern(part: str) -> str:
    if part == " ":
        return _SPACE
    if part.isalnum():
        return part + _PADS
    forms = [part, *(mark for mark, plain in PUNCTUATION.items() if plain == part)]
    return f"(?:{'|'.join(map(re.escape, forms))}){_PADS}"
