"""The text score: BM25 over weighted terms and fields."""

from collections.abc import Sequence

from tantivy import Query

from wellhead.index import schema, terms
from wellhead.search import queries
from wellhead.search.queries import Term
from wellhead.search.wording import Word
from wellhead.settings.search import FieldWeights
from wellhead.text.stopwords import QUESTION_WORDS

_CHARACTER = 1.0
_PAIR = 0.5
"""Also for the end of one word and the start of the next: it favours pages that join them."""
_STEM = 1.5
_HEADING_PAIR = 1.25
"""Titles and abstracts are scored by pairs alone, which halves the terms to look up."""
_SYNONYM_SHARE = 0.7


class TermWeights:
    """The terms of a query. One that is repeated counts once."""

    def __init__(self) -> None:
        self.body: dict[str, float] = {}
        self.characters: dict[str, float] = {}
        self._headings: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._headings)

    def add_run(self, run: Sequence[Word], share: float = 1.0) -> None:
        if not queries.is_cjk(run[0].term):
            if not run[0].is_stop:
                _raise(self.body, run[0].term, _STEM * share)
                _raise(self._headings, run[0].term, _STEM * share)
            return
        before: Word | None = None
        for word in run:
            term, pairs = word.term, []
            if not word.is_stop:
                for character in term:
                    _raise(self.characters, character, _CHARACTER * share)
                if len(term) == 1:
                    _raise(self._headings, term, _CHARACTER * share)
                pairs = terms.pairs(term)
            if before and _joins(before, word):
                pairs.append(before.term[-1] + term[0])
            for pair in pairs:
                _raise(self.body, pair, _PAIR * share)
                _raise(self._headings, pair, _HEADING_PAIR * share)
            before = word

    def scorers(self, fields: FieldWeights) -> dict[Term, Query]:
        """Scaled to a weighted mean, so that a score stays under 40 however long the query is."""
        in_text = sum(self.body.values()) + sum(self.characters.values())
        in_headings = sum(self._headings.values())
        total = in_text * fields.text + in_headings * (fields.title + fields.abstract)
        return {
            (field, term): queries.scoring(field, term, weight * field_weight / total)
            for field, field_weight, weights in (
                (schema.BODY, fields.text, self.body),
                (schema.CHARACTERS, fields.text, self.characters),
                (schema.TITLE, fields.title, self._headings),
                (schema.ABSTRACT, fields.abstract, self._headings),
            )
            if field_weight
            for term, weight in weights.items()
        }


def synonym_share(own: Sequence[str], synonym: Sequence[str]) -> float:
    """A longer synonym has more terms, and must not weigh more for that."""
    return _SYNONYM_SHARE * _weight_of(own) / _weight_of(synonym)


def _weight_of(words: Sequence[str]) -> float:
    return sum(
        len(word) * (_CHARACTER + _PAIR) - _PAIR if queries.is_cjk(word) else _STEM
        for word in words
    )


def _joins(first: Word, second: Word) -> bool:
    if not (first.is_stop or second.is_stop):
        return True
    return first.is_stop != second.is_stop and QUESTION_WORDS.isdisjoint((first.term, second.term))


def _raise(weights: dict[str, float], term: str, weight: float) -> None:
    if weights.get(term, 0.0) < weight:
        weights[term] = weight
