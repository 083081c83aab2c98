"""Making the ways to write one character equal: width, case, accents and Chinese script.

Folding goes a character at a time and never looks at neighbours, so a piece of a text always
folds to a piece of the folded text. Phrase search and highlighting rest on that.
"""

import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
import stringzilla
from numpy.typing import NDArray

from wellhead.text.memo import Memo

PAD = b"\x01"
"""Fills the bytes that folding saves, so that offsets in a shadow are those of the text."""

_ASCII = bytes(range(128))
_LOWER = bytes(range(256)).lower()
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_PADDED_WORD = re.compile(b"\x01[\x01a-z0-9]*[a-z0-9]")
PUNCTUATION_BLOCKS = (
    range(0xA0, 0xC0),
    range(0x2000, 0x2070),
    range(0x3000, 0x3020),
    range(0xFE10, 0xFE70),
    range(0xFF00, 0xFF66),
)


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def _fold_letter(letter: str) -> str:
    """Never longer in UTF-8 than `letter`: the few that would grow, such as ½, stay."""
    if not letter.isalnum():
        return _ACCENTS.sub("", letter)
    folded = unicodedata.normalize("NFKC", letter).casefold()
    if (bare := _ACCENTS.sub("", unicodedata.normalize("NFD", folded))).isascii():
        folded = bare
    elif folded >= "\u3400":
        # A few simplified forms are themselves the traditional form of another character.
        folded = _simplifier()(_simplifier()(folded))
    return folded if len(folded.encode()) <= len(letter.encode()) else letter


def _punctuation() -> dict[str, str]:
    marks = (chr(code) for block in PUNCTUATION_BLOCKS for code in block)
    plain = {mark: unicodedata.normalize("NFKC", mark) for mark in marks}
    kept = {
        mark: form
        for mark, form in plain.items()
        if mark != form and len(form) == 1 and form.isascii() and not form.isalnum()
    }
    return kept | {"‘": "'", "’": "'", "“": '"', "”": '"'}


PUNCTUATION = _punctuation()
"""The ASCII form of wide and typographic punctuation and spaces."""

_FOLDED = Memo[int, str](lambda code: PUNCTUATION.get(chr(code)) or _fold_letter(chr(code)))
_STAYS = Memo[str, bool](lambda letter: _fold_letter(letter) == letter)
_FEW_BYTES = 300
"""Below this, numpy's cost per call outweighs what it saves."""
_FILL = b"\xff"
_CELLS = np.zeros(sys.maxunicode + 1, "<u4")
"""By code point: a letter's shadow, filled to four bytes. Zero until the letter is first met."""


def fold(text: str) -> str:
    """Compatibility forms (NFKC), lower case, no Latin accents, and simplified Chinese."""
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def lower_ascii(utf8: bytes) -> bytes:
    """`utf8.lower()`, five times as fast."""
    lowered: bytes = stringzilla.translate(utf8, _LOWER)
    return lowered


def shadow(utf8: bytes) -> bytes:
    """The text with its letters folded, each word at the byte offset that it has in the text.

    Punctuation is left alone, so the shadow of most texts is just `utf8.lower()`.
    """
    if utf8.isascii():
        return lower_ascii(utf8)
    if _is_folded(utf8.translate(None, _ASCII)):
        return lower_ascii(utf8)
    folded = _fold_in_place(utf8)
    return _PADDED_WORD.sub(_pads_last, folded) if PAD in folded else folded


def _is_folded(utf8: bytes) -> bool:
    if len(utf8) < _FEW_BYTES:
        return all(map(_STAYS.__getitem__, utf8.decode()))
    return _fold_in_place(utf8) == utf8


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _fold_in_place(utf8: bytes) -> bytes:
    """A table look-up in numpy is ten times as fast as `str.translate`."""
    codes = code_points(utf8.decode())
    cells = _CELLS.take(codes)
    if np.count_nonzero(cells) < len(cells):
        for code in set(codes[cells == 0].tolist()):
            letter = chr(code)
            padded = _fold_letter(letter).encode().ljust(len(letter.encode()), PAD)
            _CELLS[code] = int.from_bytes(padded.ljust(4, _FILL), "little")
        cells = _CELLS.take(codes)
    filled: bytes = cells.tobytes()
    return filled.translate(None, _FILL)


def _pads_last(match: re.Match[bytes]) -> bytes:
    return match[0].replace(PAD, b"").ljust(len(match[0]), PAD)
