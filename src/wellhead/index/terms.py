"""The terms under which a text is indexed.

Chinese is indexed as characters and pairs of characters. That needs no dictionary, so a word
is found wherever its characters stand together, however a segmenter would have cut the page.
"""

import re
import sys
from functools import cache
from operator import add

import numpy as np
import stringzilla
from numpy.typing import NDArray

from wellhead.text import CJK_RUN, fold, stem
from wellhead.text.folding import PAD, PUNCTUATION_BLOCKS, code_points
from wellhead.text.memo import Memo
from wellhead.text.words import (
    BLANK_SEPARATORS,
    CJK,
    CJK_RANGES,
    WORD,
    has_cjk,
    parts,
    stem_letters,
)

MAX_TERM_LENGTH = 100
MAX_NAME_LENGTH = 200
EXACT_NAME = "="
NEAR_NAME = "~"

_GAP = "|"
"""Takes a position between two runs, so that no word is found across punctuation."""
_LONG_TEXT = 250
"""From this many characters on, numpy cuts and pairs them faster than a pattern and a loop."""
_OTHER, _MARK, _CJK = range(3)
_NAME_PIECE = re.compile(f"[{CJK}]+|{WORD.pattern}")
_SECTION_NUMBER = re.compile(r"^(?:(?:chapter )?(?:[a-z]\.)?(?:\d+\.)+\d*|第 ?\d+ ?[章节])\s+")
_QUALIFIER = re.compile(rf"\s[-–—|·]\s|\s\(|(?<=[{CJK}])[-_|(]|[_|](?=[{CJK}])")


def word_terms(word: str) -> list[str]:
    """The terms of one folded word that is not CJK: its own first, then those of its parts."""
    word = word[:MAX_TERM_LENGTH]
    return [stem(word), *map(stem, parts(word))]


def _analyse_chunk(chunk: bytes) -> bytes:
    if chunk.isalnum():
        word = chunk[:MAX_TERM_LENGTH]
        return stem_letters(word) if word.isalpha() else word
    found: list[str] = []
    for name in WORD.findall(chunk.decode()):
        found += word_terms(name)
    return " ".join(found).encode()


CHUNK_TERMS = Memo(_analyse_chunk, 200_000)


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:], strict=False))


def analyse(shadow: bytes) -> tuple[str, str]:
    """Stems and character pairs, and single characters: each as terms between spaces."""
    folded = shadow.replace(PAD, b"")
    if not has_cjk(folded):
        return _stems(folded), ""
    text = folded.decode()
    if len(text) >= _LONG_TEXT:
        return _analyse_in_bulk(text)
    pieces = CJK_RUN.split(text)
    runs = _GAP.join(pieces[1::2])
    within_runs = [pair for pair in pairs(runs) if _GAP not in pair]
    return " ".join([_stems(" ".join(pieces[::2]).encode()), *within_runs]), " ".join(runs)


def _stems(folded: bytes) -> str:
    chunks = stringzilla.translate(folded, BLANK_SEPARATORS).split()
    return b" ".join(map(CHUNK_TERMS.__getitem__, chunks)).decode()


def _analyse_in_bulk(text: str) -> tuple[str, str]:
    codes = code_points(text)
    kinds = _kinds().take(codes)
    stems = _stems(_text(_stretches(codes, kinds == _OTHER, " ")).encode())
    runs = _stretches(codes, kinds == _CJK, _GAP)
    cells = np.full((len(runs), 3), ord(" "), runs.dtype)
    cells[:, 1] = runs
    cells[:-1, 2] = runs[1:]
    is_letter = runs != ord(_GAP)
    within_runs = cells.compress(is_letter[:-1] & is_letter[1:], axis=0)
    # A character and its space make one wide number, since copying two columns is slow.
    return stems + _text(within_runs), _text(runs.astype("<u8") | ord(" ") << 32)


@cache
def _kinds() -> NDArray[np.uint8]:
    """By code point. Marks are told apart only to spare a look-up between every two runs."""
    kinds = np.zeros(sys.maxunicode + 1, np.uint8)
    for block in PUNCTUATION_BLOCKS:
        kinds[[code for code in block if not chr(code).isalnum()]] = _MARK
    for first, last in CJK_RANGES:
        kinds[first : last + 1] = _CJK
    return kinds


def _stretches(
    codes: NDArray[np.uint32], wanted: NDArray[np.bool_], between: str
) -> NDArray[np.uint32]:
    """The stretches of wanted characters, joined by `between`."""
    kept = wanted.copy()
    kept[1:] |= wanted[:-1]
    joined = np.where(wanted, codes, ord(between)).compress(kept)
    return joined if wanted[-1] else joined[:-1]


def _text(codes: NDArray[np.unsignedinteger]) -> str:
    return str(codes.tobytes(), "utf-32-le")


def join_characters(*characters: str) -> str:
    return f" {_GAP} ".join(filter(None, characters))


def exact_name(folded: str) -> str:
    """What two texts share when they differ only in spaces and punctuation."""
    return EXACT_NAME + "".join(_NAME_PIECE.findall(folded))


def near_name(folded: str) -> str:
    """What two texts share when they also differ in English word endings."""
    return NEAR_NAME + "".join(map(stem, _NAME_PIECE.findall(folded)))


def title_names(title: str) -> list[str]:
    """The names of a title; `5.2. Indexes - Manual` is also nearly named `index`."""
    if not title or len(title) > MAX_NAME_LENGTH:
        return []
    folded = fold(title)
    pieces = _NAME_PIECE.findall(folded)
    names = [EXACT_NAME + "".join(pieces), NEAR_NAME + "".join(map(stem, pieces))]
    subject = _QUALIFIER.split(_SECTION_NUMBER.sub("", folded), 1)[0]
    return names if subject == folded else [*names, near_name(subject)]


def tag(name: str, value: str = "") -> str:
    """The term of the filter `name:value`."""
    return "\x1f".join(fold(f"{name}:{value.strip()}"[:MAX_NAME_LENGTH]).split())


def field_tag(name: str, term: str = "") -> str:
    """The term for one word of a field that the user named; with no word, for the field."""
    return f".{tag(name)}{term}"
