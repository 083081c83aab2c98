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

from wellhead.text.memo import Memo

_COMMON_BLOCK = range(0x4E00, 0xA000)
_TONES = dict.fromkeys(map(ord, "\u0300\u0301\u0302\u0304\u030c"))
_INITIAL = "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
_FINAL = "[aeiouv]{1,4}+(?:ng?|r)?"
_PINYIN = re.compile(f"(?:{_INITIAL}|(?=[aeo])){_FINAL}(?:{_INITIAL}{_FINAL}){{0,7}}")
_LONGEST_PHRASE = 4
"""The few longer ones are sayings, and are read by their parts."""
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
def _readings() -> dict[int, str]:
    """Each character's readings between commas, the commonest first."""
    return msgspec.json.decode(_data("pinyin_dict.json"), type=dict[int, str])


def _usual_reading(character: str) -> str:
    listed = _readings().get(ord(character))
    return _toneless(listed.partition(",")[0]) if listed else character


_USUAL_READINGS = Memo(_usual_reading)


@cache
def _phrases() -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(_data("phrases_dict.json"), type=dict[str, msgspec.Raw])


@cache
def _phrase_starts() -> set[str]:
    return {phrase[:2] for phrase in _phrases()}


@cache
def _phrase_reading(phrase: str) -> list[str]:
    choices = msgspec.json.decode(_phrases()[phrase], type=list[list[str]])
    return [_toneless(readings[0]) for readings in choices]


def syllables(text: str) -> list[str]:
    """One item for each character of simplified text: its reading there, or else itself."""
    spelled = list(map(_USUAL_READINGS.__getitem__, text))
    phrases, starts = _phrases(), _phrase_starts()
    start, last = 0, len(text) - 1
    while start < last:
        if text[start : start + 2] not in starts:
            start += 1
            continue
        end = min(start + _LONGEST_PHRASE, last + 1)
        while end > start + 1 and text[start:end] not in phrases:
            end -= 1
        if end > start + 1:
            spelled[start:end] = _phrase_reading(text[start:end])
        start = end
    return spelled


@cache
def characters_by_syllable() -> dict[str, str]:
    """The common characters that can be read as each syllable."""
    alike: dict[str, str] = defaultdict(str)
    for code, listed in _readings().items():
        if code in _COMMON_BLOCK:
            alike[listed] += chr(code)
    found: dict[str, str] = defaultdict(str)
    for listed, characters in alike.items():
        for syllable in set(map(_toneless, listed.split(","))):
            found[syllable] += characters
    return dict(found)


def is_pinyin(letters: str) -> bool:
    """Whether the letters have the shape of a few syllables. Needs none of the tables."""
    return _PINYIN.fullmatch(letters) is not None


def as_typed(text: str) -> str:
    """Pinyin as `syllables` joins it, however the typist parted it or wrote üe."""
    return text.replace(" ", "").replace("'", "").replace("lue", "lve").replace("nue", "nve")
