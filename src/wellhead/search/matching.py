"""Which pages a query matches, in the forms that tantivy runs fastest.

Most of a small search goes on looking terms up, so a term that both matches and scores is asked
for once. Most of a large one goes on reading postings: those of a required term are skipped
through, while those of an optional one are all read.
"""

from tantivy import Query

from wellhead.search import queries
from wellhead.search.queries import Term


class Matching:
    """A hit meets all of `required` and none of `excluded`, and has at least one word."""

    def __init__(self) -> None:
        self.required: list[Query] = []
        self.excluded: list[Query] = []
        self._words: dict[str, Query | None] = {}
        """None for a word that is found as it is spelt."""
        self._sufficient: dict[str, None] = {}

    def add_word(self, word: str, *, sufficient: list[str]) -> None:
        """`sufficient` has what a page must hold of the word to be a hit by it alone."""
        self._words[word] = None
        self._sufficient.update(dict.fromkeys(sufficient))

    def add_choice(self, name: str, query: Query) -> None:
        """A word that has several spellings."""
        self._words[name] = query
        self._sufficient[name] = None

    @property
    def has_words(self) -> bool:
        return bool(self._words)

    @property
    def is_empty(self) -> bool:
        return not (self._words or self.required)

    @property
    def allows_partial(self) -> bool:
        """Whether a page can be a hit without having all the words."""
        return len(self._words) > 1 or not self._sufficient.keys() <= self._words.keys()

    @property
    def plain_words(self) -> list[str]:
        """The words of which a hit has one, if nothing else is asked of it."""
        if self.required or self.excluded or any(self._words.values()):
            return []
        return list(self._sufficient or self._words)

    def with_all_words(self, scorers: dict[Term, Query], *also: Query) -> Query:
        """With no `scorers` it only matches."""
        if self.is_empty:
            return queries.NOTHING
        optional = dict(scorers)
        implied: dict[Term, Query] = {}
        unscored = [*also, *self.required]
        for word, choice in self._words.items():
            if choice:
                unscored.append(choice)
                continue
            for term in queries.implied_terms(word):
                if term not in implied:
                    implied[term] = optional.pop(term) if term in optional else _unscored_term(term)
            if len(word) > 2 and queries.is_cjk(word):
                unscored.append(queries.in_a_row(word))
        wanted = [*implied.values(), *map(queries.unscored, unscored)]
        return queries.all_of(wanted, but=self.excluded, maybe=optional.values())

    def with_any_word(self, scorers: dict[Term, Query]) -> Query:
        optional = dict(scorers)
        choices = []
        for word in self._sufficient or self._words:
            choice = self._words.get(word)
            scorer = None if choice else optional.pop(queries.sole_term(word), None)
            choices.append(scorer or queries.unscored(choice or queries.having_word(word)))
        wanted = [queries.any_of(choices), *map(queries.unscored, self.required)]
        return queries.all_of(wanted, but=self.excluded, maybe=optional.values())

    def with_any_term(self, scorers: dict[Term, Query]) -> Query:
        """Sharing a single character with the query is enough."""
        wanted = [queries.any_of(list(scorers.values())), *map(queries.unscored, self.required)]
        return queries.all_of(wanted, but=self.excluded)


def _unscored_term(term: Term) -> Query:
    return queries.unscored(queries.having(*term))
