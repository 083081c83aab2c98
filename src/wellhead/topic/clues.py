"""What a worker tells the guide about a page and its links: hashed words in fixed-width rows."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

import numpy as np
from msgspec import msgpack

from wellhead.topic.arrays import Floats, Ints
from wellhead.topic.reader import RARITY_BITS, code_word

NAME_WORDS = 8
CONTEXT_WORDS = 12
PAGE_WORDS = 128
MENTION_KINDS = 4
ANCHOR, CONTEXT, NEIGHBOURS, HINT = range(MENTION_KINDS)

_FILE_ENDING = re.compile(r"(?:^index)?\.[a-z]{3,5}$")
_CONTEXT_BYTES = 120


@dataclass(frozen=True, slots=True)
class Clues:
    strengths: Floats
    """For each topic, the page's relevance over the threshold: 1 just passes."""
    page_words: Ints
    page_weights: Floats
    """With `page_words`, the page's TF-IDF vector at unit length."""
    described: Ints
    """The links that the rows below are about."""
    names: Ints
    """The words of each link's anchor and URL, as `Reading.words` codes them; 0 pads a row."""
    contexts: Ints
    folders: Ints
    """Each link's host and folder, coded like a word."""
    mentions: Floats
    """By topic, link and kind: the weight of the topic's words."""

    def pack(self) -> bytes:
        columns = zip(self.__slots__, _TYPES, strict=True)
        return msgpack.encode([np.asarray(getattr(self, n), t).tobytes() for n, t in columns])

    @classmethod
    def unpack(cls, packed: bytes) -> Clues:
        strengths, words, weights, described, names, contexts, folders, mentions = map(
            np.frombuffer, msgpack.decode(packed), _TYPES, strict=True
        )
        return cls(
            strengths,
            words,
            weights,
            described,
            names.reshape(-1, NAME_WORDS),
            contexts.reshape(-1, CONTEXT_WORDS),
            folders,
            mentions.reshape(len(strengths), len(described), MENTION_KINDS),
        )


_TYPES = ("<f4", "<i4", "<f4", "<i4", "<i4", "<i4", "<i4", "<f4")


@lru_cache(maxsize=20_000)
def read_url(url: str) -> tuple[int, str]:
    """The code of a URL's folder, and the words by which the site names the page."""
    address, _, query = url.partition("?")
    folder, _, file = address.rstrip("/").rpartition("/")
    name = unquote(f"{_FILE_ENDING.sub('', file[-200:])} {query[:200]}")
    return code_word(folder, 0), name.replace("_", " ")


def middle(context: str) -> str:
    """The part of a link's context that is nearest to it."""
    utf8 = context.encode(errors="replace")
    start = max(len(utf8) - _CONTEXT_BYTES, 0) // 2
    return utf8[start : start + _CONTEXT_BYTES].decode(errors="ignore")


def page_vector(words: Ints) -> tuple[Ints, Floats]:
    """The heaviest features of a page, and their weights."""
    codes, counts = np.unique(words, return_counts=True)
    weights = (1 + np.log(counts)) * idf(codes)
    if len(codes) > PAGE_WORDS:
        heaviest = weights.argpartition(-PAGE_WORDS)[-PAGE_WORDS:]
        codes, weights = codes[heaviest], weights[heaviest]
    return codes >> RARITY_BITS, weights / max(math.sqrt(weights @ weights), 1e-9)


_IDF = np.clip((np.arange(1 << RARITY_BITS, dtype=np.float32) - 5) / 8, 0, 1)


def idf(words: Ints) -> Floats:
    """From 0 for the commonest words, and for padding, to 1 for rare ones."""
    return _IDF.take(words & ((1 << RARITY_BITS) - 1))


def rows_of_words(words: Ints, parts: Ints, rows: int) -> Ints:
    """Lay words out a row for each part, which must be in order. A long part keeps its middle."""
    width = CONTEXT_WORDS
    sizes = np.bincount(parts, minlength=rows)
    firsts = np.cumsum(sizes) - sizes + np.maximum(sizes - width, 0) // 2
    columns = np.arange(len(words)) - firsts[parts]
    fits = (columns >= 0) & (columns < width)
    table = np.zeros((rows, width), np.int32)
    table[parts[fits], columns[fits]] = words[fits]
    return table
