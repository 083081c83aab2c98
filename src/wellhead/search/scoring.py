"""The text score: BM25 over weighted terms and fields."""

from collections.abc import Sequence

from tantivy import Query

from wellhead.index import schema
from wellhead.search import queries
from wellhead.search.wording import Word
from wellhead.settings.search import FieldWeights

CHARACTER = 1.0
PAIR = 0.5
"""Two characters of one word."""
STRADDLING_PAIR = 0.5
"""The end of one word and the start of the next: it favours pages that have them together."""
STEM = 1.5
STOP_SHARE = 0.0
"""What is left of these weights in a Chinese stop word."""
SYNONYM_SHARE = 0.7


class TermWeights:
    """The terms of a query. One that is repeated counts once."""

    def __init__(self) -> None:
        self.body: dict[str, float] = {}
        self.characters: dict[str, float] = {}

    def add_run(self, run: Sequence[Word], share: float = 1.0) -> None:
        if not queries.is_cjk(run[0].term):
            if not run[0].is_stop:
                _raise(self.body, run[0].term, STEM * share)
            return
        before: Word | None = None
        for word in run:
            term = word.term
            weight = share * STOP_SHARE if word.is_stop else share
            if weight:
                for character in term:
                    _raise(self.characters, character, CHARACTER * weight)
                for at in range(len(term) - 1):
                    _raise(self.body, term[at : at + 2], PAIR * weight)
            if before and (weight := share * STOP_SHARE if before.is_stop else weight):
                _raise(self.body, before.term[-1] + term[0], STRADDLING_PAIR * weight)
            before = word

    def query(self, fields: FieldWeights) -> Query:
        """Scaled to a weighted mean, so that a score stays under 40 however long the query is."""
        total = sum(self.body.values()) + sum(self.characters.values())
        total *= fields.title + fields.abstract + fields.text
        parts = [
            queries.scoring(field, term, weight * field_weight / total)
            for field, field_weight, weights in (
                (schema.BODY, fields.text, self.body),
                (schema.CHARACTERS, fields.text, self.characters),
                (schema.TITLE, fields.title, self.body),
                (schema.TITLE, fields.title, self.characters),
                (schema.ABSTRACT, fields.abstract, self.body),
                (schema.ABSTRACT, fields.abstract, self.characters),
            )
            if field_weight
            for term, weight in weights.items()
        ]
        return queries.any_of(parts)


def _raise(weights: dict[str, float], term: str, weight: float) -> None:
    if weights.get(term, 0.0) < weight:
        weights[term] = weight
