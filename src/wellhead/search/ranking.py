"""Putting the matches in order.

Pages come in tiers: an exact title, a title that is nearly the query, all the words, some of them.
tantivy orders a tier by text score, and each window of that order is ordered again with anchors
and PageRank. A window's edges are scores, not counts, and ties go by key: so the order depends
neither on the page that was asked for nor on the order of indexing.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from math import inf

import numpy as np
from msgspec import Struct
from tantivy import DocAddress, Query

from wellhead.index import anchors, schema, terms
from wellhead.index.pagefile import Integers
from wellhead.index.schema import RECENCY
from wellhead.search import queries
from wellhead.search.following import View
from wellhead.search.plan import Plan
from wellhead.search.queries import Term
from wellhead.search.traits import Floats

MAX_LISTED = 100_000
"""No more matches than this are ever drawn from tantivy for one tier."""
_FIRST_WINDOW = 64
_WINDOW_GROWTH = 4
_TIER_POINTS = 200.0
"""More than any text score with its anchors and PageRank."""
_SAME_SCORE = 2e-6
"""Sums of 32-bit floats differ by this share with the order in which segments add them."""


class Tier(IntEnum):
    SOME_WORDS = 0
    ALL_WORDS = 1
    NEAR_TITLE = 2
    EXACT_TITLE = 3


class Window(Struct):
    """Columns about some matches; `order` has their places, best first."""

    tier: Tier
    order: list[int]
    rows: list[int]
    labels: list[int]
    scores: list[float]
    places: Integers
    """In the signals."""
    text: Floats
    anchors: Floats
    pagerank: Floats

    def score(self, at: int) -> float:
        return round((self.tier * _TIER_POINTS + self.scores[at]) * 1e4) / 1e4

    def parts(self, at: int) -> dict[str, float]:
        return {
            "match": self.tier * _TIER_POINTS,
            "text": round(self.text.item(at), 4),
            "anchors": round(self.anchors.item(at), 4),
            "pagerank": round(self.pagerank.item(at), 4),
        }


class Ranking:
    def __init__(self, view: View, plan: Plan) -> None:
        self._snapshot = snapshot = view.snapshot
        self._traits = view.traits
        self._plan = plan
        self._settings = snapshot.profile.search
        self._near_name = terms.near_name(plan.name)
        self._matching = plan.matching
        self._scorers = plan.weights.scorers(self._settings.weights) if plan.weights else {}
        self._loose = not self._settings.whole_words and bool(plan.weights.characters)
        partial = self._matching.has_words and (self._loose or self._matching.allows_partial)
        self._word_tiers = [Tier.ALL_WORDS, Tier.SOME_WORDS] if partial else [Tier.ALL_WORDS]
        self._counts: dict[Tier, int] = {}
        self.counts_on_the_way = True
        """Counting while ranking is cheaper than afterwards, but a waste if nobody asks."""
        self.is_cut_short = False
        """Whether a tier had more matches than are ever listed."""

    @cached_property
    def matches(self) -> Query:
        return self._query(self._word_tiers[-1], {})

    @property
    def plain_words(self) -> list[str]:
        return [] if self._loose else self._matching.plain_words

    def count(self) -> int:
        """How many pages match, duplicates and all."""
        known = self._counts.get(self._word_tiers[-1])
        return self._snapshot.count_of(self.matches) if known is None else known

    def count_at_least(self) -> int:
        """What the commonest word alone matches; 0 if the true count is already known."""
        if self._word_tiers[-1] in self._counts:
            return 0
        snapshot = self._snapshot
        sole_terms = map(queries.sole_term, self.plain_words)
        most = max((snapshot.tantivy.doc_freq(*term) for term in sole_terms), default=0)
        return most - (snapshot.commit.rows - snapshot.count)  # It counts deleted pages too.

    def by_relevance(self) -> Iterator[Window]:
        """A page comes again in every lower tier."""
        if not self._scorers:
            yield from self._by_pagerank()
            return
        for tier, name in self._title_tiers():
            named = queries.having(schema.TAGS, name)
            yield from self._windows(tier, self._matching.with_all_words(self._scorers, named))
        for tier in self._word_tiers:
            yield from self._windows(tier, self._query(tier, self._scorers))

    def _query(self, tier: Tier, scorers: dict[Term, Query]) -> Query:
        if tier == Tier.ALL_WORDS:
            return self._matching.with_all_words(scorers)
        if self._loose:
            return self._matching.with_any_term(self._scorers)
        return self._matching.with_any_word(scorers)

    def by_date(self) -> Iterator[Window]:
        """Newest first. Pages with only some of the words still come after those with all."""
        snapshot = self._snapshot
        for tier in self._word_tiers:
            matching = self._query(tier, {})
            start, limit = 0, _FIRST_WINDOW
            while hits := snapshot.tantivy.search(matching, limit, False, RECENCY, start).hits:
                rows = snapshot.rows_at([address for _, address in hits])
                window = self._window(tier, rows, np.zeros(len(rows)))
                window.order = list(range(len(rows)))
                yield window
                start, limit = start + limit, limit * _WINDOW_GROWTH

    def _by_pagerank(self) -> Iterator[Window]:
        """For a query of filters alone."""
        snapshot = self._snapshot
        rows = snapshot.rows_of(self.matches, min(snapshot.count, MAX_LISTED))
        self.is_cut_short = len(rows) == MAX_LISTED
        if len(rows):
            yield self._window(Tier.ALL_WORDS, rows, np.ones(len(rows)), lift=1.0)

    def _title_tiers(self) -> Iterator[tuple[Tier, str]]:
        """Those that some page is in, each with its term."""
        doc_freq = self._snapshot.tantivy.doc_freq
        if self._near_name != terms.NEAR_NAME and (near := doc_freq(schema.TAGS, self._near_name)):
            exact_name = terms.exact_name(self._plan.name)
            if exact := doc_freq(schema.TAGS, exact_name):
                yield Tier.EXACT_TITLE, exact_name
            if near > exact:
                yield Tier.NEAR_TITLE, self._near_name

    def _windows(self, tier: Tier, query: Query) -> Iterator[Window]:
        done, limit = 0, _FIRST_WINDOW
        counts = self.counts_on_the_way and tier == self._word_tiers[-1]
        while True:
            result = self._snapshot.tantivy.search(query, limit, counts and not done)
            if counts and not done:
                self._counts[tier] = result.count  # type: ignore[attr-defined]
            if not (hits := result.hits):
                return
            self.is_cut_short |= len(hits) == MAX_LISTED
            scores = _levelled(hits)
            # The last score may be tied with pages that were not returned: it waits its turn.
            whole = len(hits) < limit or limit == MAX_LISTED
            end = len(scores) if whole else scores.index(scores[-1])
            if end > done:
                rows = self._snapshot.rows_at([address for _, address in hits[done:end]])
                yield self._window(tier, rows, np.fromiter(scores[done:end], float))
            if whole:
                return
            done, limit = max(done, end), min(limit * _WINDOW_GROWTH, MAX_LISTED)

    def _window(
        self, tier: Tier, rows: Integers, text: Floats, lift: float | None = None
    ) -> Window:
        keys, places, labels, length_factors, lifts = self._traits.of(rows)
        if lift is None:
            text = text * length_factors
        pagerank = text * lifts * (lift or self._settings.pagerank_weight)
        by_anchors = text * self._anchor_strength(places)
        scores = text + pagerank + by_anchors
        return Window(
            tier,
            np.lexsort((keys, -scores)).tolist(),
            rows.tolist(),
            labels.tolist(),
            scores.tolist(),
            places,
            text,
            by_anchors,
            pagerank,
        )

    def _anchor_strength(self, places: Integers) -> Floats | float:
        """Half for anchors that are the query, and half for those that have its terms."""
        signals, words = self._snapshot.signals, self._plan.weights.body
        if len(signals.anchor_cells) == 1 or not self._settings.anchor_weight:
            return 0.0
        features = np.array([anchors.feature(term) for term in (self._near_name, *words)])
        half = self._settings.anchor_weight / 2
        shares = np.array([half] + [half / max(len(words), 1)] * len(words))
        strength: Floats = shares.dot(signals.anchor_strength(features, places))
        return strength


def _levelled(hits: list[tuple[float, DocAddress]]) -> list[float]:
    """Falling scores, with each run of nearly equal ones raised to its first."""
    scores = []
    level = floor = inf
    for score, _ in hits:
        if score < floor:
            level = score
        scores.append(level)
        floor = score * (1 - _SAME_SCORE)
    return scores
