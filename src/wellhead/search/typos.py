"""The word of the collection that a mistyped Latin word was meant to be.

The index holds stems. Those near the typed word are found first, and the words behind them are
then read from a few pages, so no second vocabulary has to be written or held in memory.
"""

import re
from collections.abc import Iterator, Sequence
from math import log
from string import ascii_lowercase
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from wellhead.index import schema
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.text.words import stem_uncached

SHORTEST_WORD = 4
LONGEST_WORD = 40
_TWO_EDITS_FROM = 8
_STEMS_READ = 5
_PAGES_READ = 12
_BYTES_READ = 2_000_000
_STEMS_COMPARED = 5000
_VOWELS = frozenset("aeiouy")

# Costs are in natural logarithms, to be set against the logarithm of a word's page count.
_EDIT_COST = 6.0
_LIKELY_SLIP = 2.0
_FIRST_LETTER_COST = 1.5
_CONTEXT_BONUS = 4.0


class Guess(NamedTuple):
    word: str
    pages: int


def best_guess(
    snapshot: Snapshot, typed: str, context: Sequence[str], *, one_edit: bool
) -> Guess | None:
    """`typed` is folded, and `context` holds the terms of the query's known words."""
    if not SHORTEST_WORD <= len(typed) <= LONGEST_WORD:
        return None
    most_edits = 2 if len(typed) >= _TWO_EDITS_FROM and not one_edit else 1
    for find in (_one_edit_away, _two_edits_away)[:most_edits]:
        scored = []
        for term, pages in find(snapshot, typed)[:_STEMS_READ]:
            word = _nearest_word(snapshot, term, typed)
            if word and (edits := OSA.distance(word, typed)) <= most_edits:
                score = log(pages) - _cost(typed, word)
                together = queries.all_of(list(map(queries.having_word, (term, *context))))
                fits = not context or bool(snapshot.count_of(together))
                scored.append((score + _CONTEXT_BONUS * fits, Guess(word, pages)))
                if fits and edits == 1:  # Those that follow are less likely.
                    break
        if scored:
            return max(scored)[1]
    return None


def _edits(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _one_edit_away(snapshot: Snapshot, typed: str) -> list[tuple[str, int]]:
    """Terms and their page counts, likeliest first."""
    forms: dict[str, list[str]] = {}
    for form in dict.fromkeys(_edits(typed)):
        forms.setdefault(stem_uncached(form), []).append(form)
    count = snapshot.tantivy.doc_freq
    found = [(term, pages) for term in forms if (pages := count(schema.BODY, term))]
    return sorted(
        found, key=lambda item: min(_cost(typed, form) for form in forms[item[0]]) - log(item[1])
    )


def _two_edits_away(snapshot: Snapshot, typed: str) -> list[tuple[str, int]]:
    """The same, among the terms that begin nearly as the typed word does."""
    pages: dict[str, int] = {}
    for start in {typed[:2], typed[1::-1], typed[1:3], typed[:3:2]}:
        pages.update(snapshot.tantivy.terms_with_prefix(schema.BODY, start, limit=_STEMS_COMPARED))
    known = sorted(pages)
    costs: dict[str, float] = {}
    # A slip can hide an ending from the stemmer, so the word is also tried cut short.
    for form in {stem_uncached(typed), *(typed[: len(typed) - cut] for cut in range(7))}:
        if len(form) >= SHORTEST_WORD:
            near = process.extract(form, known, scorer=OSA.distance, score_cutoff=2, limit=20)
            for term, edits, _ in near:
                cost = _EDIT_COST * edits + 2 * (len(typed) - len(term)) - log(pages[term])
                costs[term] = min(cost, costs.get(term, cost))
    return [(term, pages[term]) for term in sorted(costs, key=lambda term: (costs[term], term))]


def _cost(typed: str, word: str) -> float:
    """Dropped, doubled and swapped letters and wrong vowels are the likelier slips."""
    cost = _EDIT_COST * OSA.distance(typed, word) + _FIRST_LETTER_COST * (typed[0] != word[0])
    if (
        len(word) > len(typed)
        or sorted(word) == sorted(typed)
        or _skeleton(word) == _skeleton(typed)
    ):
        cost -= _LIKELY_SLIP
    return cost


def _skeleton(word: str) -> list[str]:
    single = (letter for letter, after in zip(word, word[1:] + " ", strict=True) if letter != after)
    return ["a" if letter in _VOWELS else letter for letter in single]


def _nearest_word(snapshot: Snapshot, term: str, typed: str) -> str | None:
    """Of the words with this stem in its best pages, the one most like the typed word."""
    hits = snapshot.tantivy.search(queries.scoring(schema.BODY, term, 1.0), _PAGES_READ, False).hits
    if hits and not (term.isascii() and term.isalpha()):
        return term  # Only plain English words are stemmed.
    # Stemming may have changed the last letter: "happy" gives "happi".
    start = re.escape(term[:-1] or term).encode()
    pattern = re.compile(b"%b(?<![a-z]%b)[a-z]*" % (start, start))
    best: tuple[float, str] | None = None
    for row in snapshot.rows_at([at for _, at in hits]).tolist():
        stored = snapshot.pages.read(row)
        heading = stored.hit()
        text = f"{heading.title} {heading.abstract} ".lower().encode() + stored.shadow[:_BYTES_READ]
        for word in map(bytes.decode, set(pattern.findall(text))):
            if stem_uncached(word) == term:
                near = _cost(typed, word), word
                best = min(best or near, near)
        if best and best[0] < _EDIT_COST:
            break
    return best[1] if best else None
