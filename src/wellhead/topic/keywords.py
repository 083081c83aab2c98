"""Finding the topics' words and phrases among a text's stems."""

from collections.abc import Iterator, Sequence

from wellhead.text import Analyzer, stem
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
        self._beginnings: set[str] = set()
        for number, dimension in enumerate(dimensions):
            for phrase in dimension.words():
                stems = [stem(word) for word in analyzer.tokens(" ".join(phrase.split()))]
                found = self._dimensions.setdefault("".join(stems), [])
                if number not in found[-1:]:
                    found.append(number)
                self._beginnings.update(_beginnings(stems))

    def within(self, term: str) -> tuple[int, ...]:
        """The dimensions of a word; a Han word also has those of its parts: 石油 in 石油大学."""
        found = set(self._dimensions.get(term, ()))
        if is_han(term):
            for start in range(len(term) - 1):
                for end in range(start + 2, min(start + _LONGEST_INNER, len(term)) + 1):
                    found.update(self._dimensions.get(term[start:end], ()))
        return tuple(sorted(found))

    def may_begin(self, term: str) -> bool:
        return term in self._beginnings

    def phrases(self, terms: Iterator[str]) -> list[int]:
        """The dimensions of the phrases of two or more words that `terms` begins with."""
        found: list[int] = []
        phrase = next(terms)
        for term in terms:
            phrase += term
            found += self._dimensions.get(phrase, ())
            if phrase not in self._beginnings:
                break
        return found


def _beginnings(stems: list[str]) -> Iterator[str]:
    """Every start of a phrase at which a word of a page might end."""
    pieces = [piece for term in stems for piece in (term if is_han(term) else [term])]
    return ("".join(pieces[:end]) for end in range(1, len(pieces)))
