"""Building tantivy queries. Its own parser refuses ordinary input, so it is never used."""

from collections.abc import Iterable, Sequence

from tantivy import Occur, Query

from wellhead.index import schema, terms
from wellhead.index.schema import SCHEMA
from wellhead.text import CJK_RUN

NOTHING = Query.empty_query()
EVERYTHING = Query.all_query()

Term = tuple[str, str]
"""A field, and a term in it."""

_MUST, _SHOULD, _MUST_NOT = Occur.Must, Occur.Should, Occur.MustNot


def having(field: str, term: str | int) -> Query:
    return Query.term_query(SCHEMA, field, term, "basic")


def scoring(field: str, term: str, weight: float) -> Query:
    return Query.boost_query(Query.term_query(SCHEMA, field, term, "freq"), weight)


def unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)


def all_of(
    queries: Sequence[Query], *, but: Iterable[Query] = (), maybe: Iterable[Query] = ()
) -> Query:
    """`maybe` only adds to the score."""
    parts = [(_MUST, query) for query in queries or [EVERYTHING]]
    parts += [(_MUST_NOT, query) for query in but]
    parts += [(_SHOULD, query) for query in maybe]
    return parts[0][1] if len(parts) == 1 else Query.boolean_query(parts)


def any_of(queries: Sequence[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    return Query.boolean_query([(_SHOULD, query) for query in queries])


def is_cjk(word: str) -> bool:
    return word >= "\u3005" and CJK_RUN.match(word) is not None


def having_word(word: str) -> Query:
    """The pages that have a stem, or a run of CJK characters with nothing between them."""
    if len(word) <= 2 or not is_cjk(word):
        return having(*sole_term(word))
    # The pairs find the few candidates, so that few positions are read.
    candidates = [having(schema.BODY, pair) for pair in dict.fromkeys(terms.pairs(word))]
    return all_of([*candidates, in_a_row(word)])


def in_a_row(characters: str) -> Query:
    return Query.phrase_query(SCHEMA, schema.CHARACTERS, list(characters))


def sole_term(word: str) -> Term:
    """The term that finds a word, unless it has three or more CJK characters."""
    return schema.CHARACTERS if len(word) == 1 and is_cjk(word) else schema.BODY, word


def implied_terms(word: str) -> list[Term]:
    """Those that every page with the word has."""
    if not is_cjk(word):
        return [(schema.BODY, word)]
    pairs = [(schema.BODY, pair) for pair in terms.pairs(word)]
    return pairs + [(schema.CHARACTERS, character) for character in word]


def terms_of(word: str) -> list[str]:
    """What a field without positions holds of a word."""
    return (terms.pairs(word) or [word]) if is_cjk(word) else [word]
