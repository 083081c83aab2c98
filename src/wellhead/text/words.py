"""What a word is, in scripts that are written with spaces."""

import re
import threading
from typing import AnyStr

import Stemmer
import stringzilla

from wellhead.text.memo import Memo

CJK_RANGES = (
    *((0x3005, 0x3005), (0x3007, 0x3007), (0x3041, 0x30FA), (0x30FC, 0x30FF)),
    *((0x3400, 0x9FFF), (0xAC00, 0xD7A3), (0x20000, 0x323AF)),
)
CJK = "".join(f"{first:c}-{last:c}" for first, last in CJK_RANGES)
CJK_RUN = re.compile(f"([{CJK}]+)")
"""Han, kana and hangul. `CJK_RUN.split` puts the runs at the odd places."""

WORD = re.compile(r"[a-z]#(?!\w)|\w+(?:::\w+)*(?:\+\+)?")
"""In folded text without CJK. Keeps `c#`, `c++`, `std::vector` and `__init__` whole."""

_IN_CHUNK = b"abcdefghijklmnopqrstuvwxyz0123456789_:+#\0" + bytes(range(128, 256))
BLANK_SEPARATORS = bytes(byte if byte in _IN_CHUNK else ord(" ") for byte in range(256))
"""For `bytes.translate`. Splitting the result gives chunks that no `WORD` straddles, five times
as fast as the pattern itself; a `Memo` then analyses each distinct chunk once."""

_CJK_FIRST_BYTES = bytes([*range(0xE3, 0xEE), 0xF0])

_english = Stemmer.Stemmer("english", 0)
_english_lock = threading.Lock()  # A Snowball stemmer keeps its word in itself.


def has_cjk(utf8: bytes) -> bool:
    """Whether some character starts with a byte that CJK ones do: quick, and rarely wrong."""
    first: int = stringzilla.find_first_of(utf8, _CJK_FIRST_BYTES)
    return first >= 0


def stem_uncached(word: str) -> str:
    return stem_letters(word) if word.isascii() and word.isalpha() else word


def stem_letters[AnyStr: (bytes, str)](word: AnyStr) -> AnyStr:
    """The stem of a word of ASCII letters: the same object if it is its own, to spare memory."""
    with _english_lock:
        stemmed: AnyStr = _english.stemWord(word)
    return word if stemmed == word else stemmed


stem = Memo(stem_uncached, 100_000).__getitem__
"""The English stem of a folded word; any other word is its own stem."""


def parts(word: str) -> list[str]:
    """The shorter names by which a compound is also found: `vector` for `std::vector`."""
    if "::" in word:
        names = word.split("::")
        scopes = [f"{names[at]}::{names[at + 1]}" for at in range(len(names) - 1)]
        inner = [part for name in names for part in parts(name)]
        return [part for part in (*scopes, *names, *inner) if part != word]
    if word.endswith("++"):
        return [word[:-2]] if len(word) > len("c++") else []
    if "_" in word and not (word.startswith("__") and word.endswith("__")):
        return [part for part in word.split("_") if part]
    return []
