"""Finding the topics' words and phrases among a text's stems."""

from collections.abc import Iterable, Iterator, Sequence

from wellhead.text import Analyzer, fold, stem
from wellhead.topic.expansion import Dimension
from wellhead.topic.frequencies import is_han

_LONGEST_INNER = 8


class Keywords:
    """Maps a phrase's stems, run together, to its dimensions.

    Running them together makes a match independent of where the segmenter cut, and lets
    `oil field` find `oilfield`. A look-up costs the same however many phrases there are.
    """

    def __init__(self, dimensions: Sequence[Dimension], analyzer: Analyzer) -> None:
        self._dimensions: dict[str, list[int]] = {}
        self.beginnings: set[str] = set()
        # A user's 鸟 is meant to be found in 候鸟; a thesaurus has too many such characters.
        self._characters = {fold(k) for d in dimensions for k in d.keywords if len(k) == 1}
        for number, dimension in enumerate(dimensions):
            for phrase in dimension.words():
                stems = [stem(word) for word in analyzer.tokens(" ".join(phrase.split()))]
                found = self._dimensions.setdefault("".join(stems), [])
                if number not in found[-1:]:
                    found.append(number)
                self.beginnings.update(_beginnings(stems))

    def within(self, term: str) -> Sequence[int]:
        """The dimensions of a word; a Han word also has those of its parts: 石油 in 石油大学."""
        whole = self._dimensions.get(term, ())
        if not is_han(term):
            return whole
        parts = [*self._characters.intersection(term)]
        for start in range(len(term) - 1):
            ends = range(start + 2, min(start + _LONGEST_INNER, len(term)) + 1)
            parts += (term[start:end] for end in ends)
        return sorted({*whole, *(d for part in parts for d in self._dimensions.get(part, ()))})

    def phrases(self, tokens: Sequence[str], start: int) -> list[int]:
        """The dimensions of the phrases of two or more words that begin at `start`."""
        found: list[int] = []
        phrase = stem(tokens[start])
        for place in range(start + 1, len(tokens)):
            phrase += stem(tokens[place])
            found += self._dimensions.get(phrase, ())
            if phrase not in self.beginnings:
                break
        return found


class Hints(dict[str, float]):
    """Names that suggest a topic without proving it. They steer the crawl, and judge no page."""

    def __init__(self, dimensions: Sequence[Dimension], weights: Iterable[float]) -> None:
        for dimension, weight in zip(dimensions, weights, strict=True):
            for hint in {_stems(hint) for sense in dimension.senses for hint in sense.hints}:
                self[hint] = self.get(hint, 0) + weight

    def weight(self, name: str) -> float:
        """That of a whole name, or half that of its last word: an `Arctic fox` is a fox."""
        stems = _stems(name.partition("(")[0].lower())
        return self.get(stems) or self.get(stems.rpartition(" ")[2], 0) / 2


def _stems(name: str) -> str:
    return " ".join(map(stem, name.split()))


def _beginnings(stems: list[str]) -> Iterator[str]:
    """Every start of a phrase at which a word of a page might end."""
    pieces = [piece for term in stems for piece in (term if is_han(term) else [term])]
    return ("".join(pieces[:end]) for end in range(1, len(pieces)))
