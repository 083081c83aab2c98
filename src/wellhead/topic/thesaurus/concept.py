"""What every kind of thesaurus offers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct


class Concept(Struct, frozen=True):
    """One meaning, and the folded words that have it."""

    words: Sequence[str]
    gloss: str = ""


class Thesaurus(Protocol):
    ranked: bool
    """True when `senses` lists even rare meanings, the commonest first."""
    general: bool
    """True for a dictionary of the whole language, False for a user's own list."""

    def senses(self, word: str) -> Sequence[str]:
        """The ids of a folded word's concepts."""

    def concept(self, sense: str) -> Concept: ...

    def narrower(self, sense: str) -> Sequence[str]:
        """The ids of the concepts one level below."""

    def defined_by(self, word: str) -> Sequence[str]:
        """The ids of the concepts whose definition uses a word."""


class Listed:
    """A thesaurus that is read whole into memory."""

    ranked = False
    general = True

    def __init__(self, concepts: dict[str, Concept], below: dict[str, list[str]]) -> None:
        self._concepts = concepts
        self._below = below
        self._senses: dict[str, list[str]] = defaultdict(list)
        for sense, concept in concepts.items():
            for word in concept.words:
                self._senses[word].append(sense)

    def senses(self, word: str) -> Sequence[str]:
        return self._senses.get(word, ())

    def concept(self, sense: str) -> Concept:
        return self._concepts[sense]

    def narrower(self, sense: str) -> Sequence[str]:
        return self._below.get(sense, ())

    def defined_by(self, word: str) -> Sequence[str]:
        return ()
