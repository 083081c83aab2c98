"""The terms under which a text is indexed.

Chinese is indexed as characters and pairs of characters. That needs no dictionary, so a word
is found wherever its characters stand together, however a segmenter would have cut the page.
"""

import re
from operator import add

import numpy as np
import stringzilla

from wellhead.text import CJK_RUN, fold, stem
from wellhead.text.folding import PAD, code_points
from wellhead.text.memo import Memo
from wellhead.text.words import BLANK_SEPARATORS, CJK, WORD, has_cjk, parts, stem_letters

MAX_TERM_LENGTH = 100
MAX_NAME_LENGTH = 200
EXACT_NAME = "="
NEAR_NAME = "~"

_GAP = "|"
"""Takes a position between two runs, so that no word is found across punctuation."""
_LONG_RUNS = 60
"""From this many characters on, numpy pairs them faster than a loop."""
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
    return list(map(add, run, run[1:]))


def analyse(shadow: bytes) -> tuple[str, str]:
    """Stems and character pairs, and single characters: each as terms between spaces."""
    folded = shadow.replace(PAD, b"")
    runs = ""
    if has_cjk(folded):
        pieces = CJK_RUN.split(folded.decode())
        runs, folded = _GAP.join(pieces[1::2]), " ".join(pieces[::2]).encode()
    chunks = stringzilla.translate(folded, BLANK_SEPARATORS).split()
    stems = b" ".join(map(CHUNK_TERMS.__getitem__, chunks)).decode()
    if not runs:
        return stems, ""
    if len(runs) < _LONG_RUNS:
        pairs = [pair for pair in map(add, runs, runs[1:]) if _GAP not in pair]
        return " ".join([stems, *pairs]), " ".join(runs)
    codes = code_points(runs)
    cells = np.full((len(codes), 3), ord(" "), codes.dtype)
    cells[:, 1] = codes
    characters = cells[:, :2].tobytes().decode("utf-32-le")
    cells[:-1, 2] = codes[1:]
    is_letter = codes != ord(_GAP)
    within_runs = cells.compress(is_letter[:-1] & is_letter[1:], axis=0)
    return stems + within_runs.tobytes().decode("utf-32-le"), characters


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
