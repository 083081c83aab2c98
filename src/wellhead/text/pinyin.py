"""Toneless pinyin, with ü written v as on a keyboard.

The readings are pypinyin's. Its two data files are read directly and decoded on demand,
because importing the package builds every table at once, at ten times the time and memory.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

_COMMON_BLOCK = range(0x4E00, 0xA000)
_TONES = dict.fromkeys(map(ord, "\u0300\u0301\u0302\u0304\u030c"))
_INITIAL = "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
_FINAL = "[aeiouv]{1,4}+(?:ng?|r)?"
_PINYIN = re.compile(f"(?:{_INITIAL}|(?=[aeo])){_FINAL}(?:{_INITIAL}{_FINAL}){{0,7}}")
LONGEST_SYLLABLE = len("zhuang")


def _data(name: str) -> bytes:
    package = find_spec("pypinyin")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pypinyin'")
    return Path(package.origin).with_name(name).read_bytes()


@cache
def _toneless(reading: str) -> str:
    return unicodedata.normalize("NFD", reading).replace("u\u0308", "v").translate(_TONES)


@cache
def _characters() -> dict[str, str]:
    """Each character's commonest reading."""
    table = msgspec.json.decode(_data("pinyin_dict.json"), type=dict[int, str])
    return {chr(code): _toneless(listed.partition(",")[0]) for code, listed in table.items()}


@cache
def _phrases() -> tuple[dict[str, msgspec.Raw], dict[str, int]]:
    """The phrases, and the length of the longest that starts with each pair of characters."""
    phrases = msgspec.json.decode(_data("phrases_dict.json"), type=dict[str, msgspec.Raw])
    return phrases, {phrase[:2]: len(phrase) for phrase in sorted(phrases, key=len)}


@cache
def _phrase_reading(phrase: str) -> list[str]:
    choices = msgspec.json.decode(_phrases()[0][phrase], type=list[list[str]])
    return [_toneless(readings[0]) for readings in choices]


def syllables(text: str) -> list[str]:
    """One item for each character of simplified text: its reading there, or else itself."""
    spelled = list(map(_characters().get, text, text))
    phrases, longest = _phrases()
    start, last = 0, len(text) - 1
    while start < last:
        end = min(start + longest.get(text[start : start + 2], 1), last + 1)
        while end > start + 1 and text[start:end] not in phrases:
            end -= 1
        if end > start + 1:
            spelled[start:end] = _phrase_reading(text[start:end])
        start = end
    return spelled


@cache
def characters_by_syllable() -> dict[str, str]:
    """The common characters that can be read as each syllable."""
    found: dict[str, str] = defaultdict(str)
    for code, listed in msgspec.json.decode(_data("pinyin_dict.json"), type=dict[int, str]).items():
        if code in _COMMON_BLOCK:
            for syllable in set(map(_toneless, listed.split(","))):
                found[syllable] += chr(code)
    return dict(found)


def is_pinyin(letters: str) -> bool:
    """Whether the letters have the shape of a few syllables. Needs none of the tables."""
    return _PINYIN.fullmatch(letters) is not None


def as_typed(text: str) -> str:
    """Pinyin as `syllables` joins it, however the typist parted it or wrote üe."""
    return text.replace(" ", "").replace("'", "").replace("lue", "lve").replace("nue", "nve")
