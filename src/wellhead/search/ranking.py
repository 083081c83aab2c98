"""Putting the matches in order.

Pages come in tiers: an exact title, a title that is nearly the query, all the words, some of them.
tantivy orders a tier by text score, and each window of that order is ordered again with anchors
and PageRank. A window's edges are scores, not counts, and ties go by key: so the order depends
neither on the page that was asked for nor on the order of indexing.
"""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from tantivy import Query

from wellhead.index import anchors, schema, terms
from wellhead.index.pagefile import Integers
from wellhead.index.snapshot import Snapshot
from wellhead.search import queries
from wellhead.search.plan import Plan

MAX_LISTED = 100_000
"""No more matches than this are ever drawn from tantivy for one tier."""
_FIRST_WINDOW = 64
_WINDOW_GROWTH = 6
_TIER_POINTS = 200.0
"""More than any text score with its anchors and PageRank."""
_SAME_SCORE = 2e-6
"""Sums of 32-bit floats differ by this share with the order in which segments add them."""

Floats = NDArray[np.float64]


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
    places: Integers
    """In the signals."""
    text: Floats
    anchors: Floats
    pagerank: Floats

    def parts(self, at: int) -> dict[str, float]:
        return {
            "match": self.tier * _TIER_POINTS,
            "text": round(self.text.item(at), 4),
            "anchors": round(self.anchors.item(at), 4),
            "pagerank": round(self.pagerank.item(at), 4),
        }


class Ranking:
    def __init__(self, snapshot: Snapshot, plan: Plan) -> None:
        self._snapshot = snapshot
        self._plan = plan
        self._settings = snapshot.profile.search
        self._near_name = terms.near_name(plan.name)
        self.all_words = plan.with_all_words()
        self.any_word = plan.with_any_word() if plan.word_count > 1 else self.all_words
        self._counts: dict[Tier, int] = {}

    def count(self) -> int:
        """How many pages match, duplicates and all."""
        lowest = Tier.ALL_WORDS if self.any_word is self.all_words else Tier.SOME_WORDS
        known = self._counts.get(lowest)
        return self._snapshot.count_of(self.any_word) if known is None else known

    def by_relevance(self) -> Iterator[Window]:
        """A page comes again in every lower tier."""
        if not (self._plan.weights.body or self._plan.weights.characters):
            yield from self._by_pagerank()
            return
        score = self._plan.weights.query(self._settings.weights)
        for tier, matching in self._tiers():
            yield from self._windows(tier, queries.ranked(matching, score))

    def by_date(self) -> Iterator[Window]:
        """Newest first. Pages with only some of the words still come after those with all."""
        for tier, matching in self._word_tiers():
            start, limit = 0, _FIRST_WINDOW
            while start < self._counts.get(tier, 1):
                result = self._snapshot.tantivy.search(matching, limit, True, schema.RECENCY, start)
                self._counts[tier] = result.count  # type: ignore[attr-defined]
                rows = self._snapshot.rows_at([address for _, address in result.hits])
                window = self._window(tier, rows, np.zeros(len(rows)))
                window.order = list(range(len(rows)))
                yield window
                start, limit = start + limit, limit * _WINDOW_GROWTH

    def _by_pagerank(self) -> Iterator[Window]:
        """For a query of filters alone."""
        snapshot = self._snapshot
        rows = snapshot.rows_of(self.all_words, min(snapshot.count, MAX_LISTED))
        if len(rows):
            yield self._window(Tier.ALL_WORDS, rows, np.ones(len(rows)), lift=1.0)

    def _tiers(self) -> Iterator[tuple[Tier, Query]]:
        doc_freq = self._snapshot.tantivy.doc_freq
        if self._near_name != terms.NEAR_NAME and (near := doc_freq(schema.TAGS, self._near_name)):
            exact_name = terms.exact_name(self._plan.name)
            exact = doc_freq(schema.TAGS, exact_name)
            for tier, name, wanted in (
                (Tier.EXACT_TITLE, exact_name, exact > 0),
                (Tier.NEAR_TITLE, self._near_name, near > exact),
            ):
                if wanted:
                    yield tier, queries.all_of([queries.having(schema.TAGS, name), self.all_words])
        yield from self._word_tiers()

    def _word_tiers(self) -> Iterator[tuple[Tier, Query]]:
        yield Tier.ALL_WORDS, self.all_words
        if self.any_word is not self.all_words:
            yield Tier.SOME_WORDS, self.any_word

    def _windows(self, tier: Tier, query: Query) -> Iterator[Window]:
        done, limit = 0, _FIRST_WINDOW
        while True:
            result = self._snapshot.tantivy.search(query, limit)
            count = self._counts[tier] = result.count  # type: ignore[attr-defined]
            if not count:
                return
            found, addresses = zip(*result.hits, strict=True)
            scores = np.array(found)
            steps = scores[1:] < scores[:-1] * (1 - _SAME_SCORE)
            if not steps.all():
                scores = np.minimum.accumulate(np.where(np.append(True, steps), scores, np.inf))
            # The last score may be tied with pages that were not returned: it waits its turn.
            whole = count <= limit or limit >= MAX_LISTED
            end = len(scores) if whole else int(np.count_nonzero(scores > scores[-1]))
            if end > done:
                rows = self._snapshot.rows_at(list(addresses[done:end]))
                yield self._window(tier, rows, scores[done:end])
            if whole:
                return
            done, limit = max(done, end), min(limit * _WINDOW_GROWTH, MAX_LISTED)

    def _window(
        self, tier: Tier, rows: Integers, text: Floats, lift: float | None = None
    ) -> Window:
        signals, settings = self._snapshot.signals, self._settings
        records = self._snapshot.pages.rows.take(rows)
        keys = records["key"]
        places = signals.places(keys)
        pagerank = text * signals.lift[places] * (lift or settings.pagerank_weight)
        by_anchors = text * self._anchor_strength(places)
        order = np.lexsort((keys, -(text + pagerank + by_anchors)))
        labels = signals.labels_of(places, records["digest"])
        return Window(
            tier, order.tolist(), rows.tolist(), labels.tolist(), places, text, by_anchors, pagerank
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
