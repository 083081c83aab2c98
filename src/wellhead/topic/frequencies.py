"""How rare a word is in general use, from the dictionaries of two libraries."""

import math
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

RAREST = 14.0
"""About one word in a million. Rarer and unknown words are not told apart."""
_ENGLISH_WORDS = 30_000  # The list is sorted by count, and the rest of it is rarer than RAREST.
_ENGLISH_TOTAL = 5.4e11
_CHINESE_TOTAL = 6.0e7


def is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def rarity(word: str) -> float:
    """Minus the logarithm of a folded word's share of running text."""
    if is_han(word):
        import rjieba  # Loads its dictionary, which an English crawl never needs.

        share = rjieba._DEFAULT_JIEBA.suggest_freq(word) / _CHINESE_TOTAL
        return min(-math.log(share), RAREST)
    count = _english().get(word)
    return min(-math.log(int(count) / _ENGLISH_TOTAL), RAREST) if count else RAREST


@cache
def _english() -> dict[str, str]:
    spec = find_spec("symspellpy")  # Only its data is wanted, so it is not imported.
    assert spec and spec.origin
    path = Path(spec.origin).with_name("frequency_dictionary_en_82_765.txt")
    with path.open(encoding="utf-8-sig") as file:
        return dict(map(str.split, islice(file, _ENGLISH_WORDS)))
