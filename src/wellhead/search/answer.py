"""One search: its hits with duplicates collapsed, its total and its facets."""

from collections.abc import Iterator
from math import inf
from operator import attrgetter
from typing import Literal

import numpy as np
from msgspec import Struct

from wellhead.index.pagefile import Integers
from wellhead.index.snapshot import MAX_COPIES
from wellhead.records import Copy, Hit, Results
from wellhead.search import traits
from wellhead.search.facets import count_facets
from wellhead.search.following import View
from wellhead.search.plan import Plan
from wellhead.search.ranking import Ranking, Tier, Window
from wellhead.search.snippets import Passage, add_snippets, best_passage

Sort = Literal["relevance", "date"]

_COUNTED_ROWS = 5000
"""No more matches than this are listed merely to tell their duplicates apart."""
_PLENTY = 10_000
"""A large index does not count further what has this many hits by one of its words."""
_FACET_ROWS = 20_000
_READ_BYTES = 1 << 29
_COUNTING_BYTES = 1 << 24
"""How much text is read to find phrases; and how much more, once the hits are found, to count."""
_BYTES_A_READ = 1 << 13
"""What a read costs, however short the page."""


class _Group(Struct):
    """The best of the matches that have one label."""

    window: Window
    at: int
    score: float


class Answer:
    def __init__(self, view: View, plan: Plan, sort: Sort) -> None:
        self._snapshot = view.snapshot
        self._totals = view.totals
        self._plan = plan
        self._sort = sort
        self._ranking = Ranking(view, plan)
        self._needles = plan.needles
        self._groups: dict[int, _Group] = {}
        self._budget = _READ_BYTES
        self._complete = False
        self._totalled_words = self._ranking.plain_words if view.totals.is_of_use else []

    def results(self, start: int, end: int, *, facets: bool, explain: bool) -> Results:
        self._ranking.counts_on_the_way = facets or not self._totalled_words
        # Kept on `self`, the generator would make a cycle, and each search's memory would wait for
        # the garbage collector instead of being used again while the processor has it cached.
        groups, remaining = self._groups, self._collect()
        while len(groups) < end and next(remaining, False):
            pass
        shown = [
            self._hit(label, group, explain=explain)
            for label, group in list(groups.items())[start:end]
        ]
        add_snippets(shown, self._needles)
        results = Results(hits=[hit for hit, _ in shown])
        best = next(iter(groups.values()), None)
        results.all_words = best.window.tier > Tier.SOME_WORDS if best else False
        self._count(results, remaining, facets=facets)
        return results

    def _collect(self) -> Iterator[bool]:
        """Adds to the groups, and pauses after each new one."""
        ranking, groups, checked = self._ranking, self._groups, bool(self._plan.checks)
        refused: set[int] = set()
        score = inf
        for window in ranking.by_date() if self._sort == "date" else ranking.by_relevance():
            rows, labels = window.rows, window.labels
            for at in window.order:
                if labels[at] in groups:
                    continue
                if checked:
                    if self._budget < 0:
                        return
                    if rows[at] in refused or not self._passes(rows[at]):
                        refused.add(rows[at])
                        continue
                # Links may lift a window's first page over the last of the window before it.
                score = min(score, window.score(at))
                groups[labels[at]] = _Group(window, at, score)
                yield True
        self._complete = not ranking.is_cut_short

    def _passes(self, row: int) -> bool:
        page = self._snapshot.pages.read(row)
        self._budget -= len(page.text) + _BYTES_A_READ
        return all(check(row, page) for check in self._plan.checks)

    def _hit(self, label: int, group: _Group, *, explain: bool) -> tuple[Hit, Passage]:
        snapshot, window, at = self._snapshot, group.window, group.at
        twins = [window.rows[at]]
        shown = at
        if window.labels.count(label) > 1:
            others = [place for place, other in enumerate(window.labels) if other == label]
            twins = [window.rows[other] for other in others]
            if self._sort == "relevance":
                shown = next((other for other in others if self._leads(window, other)), at)
        row = window.rows[shown]
        hit, passage = best_passage(snapshot.pages, row, self._needles)
        place = window.places.item(shown)
        hit.pagerank = snapshot.signals.pagerank_at(place)
        hit.score = group.score
        if explain:
            hit.parts = window.parts(at)
        if len(twins) > 1 or snapshot.signals.has_copies.item(place):
            hit.copies = self._copies(label, twins, row)
        return hit, passage

    def _leads(self, window: Window, at: int) -> bool:
        """Whether a match is the page that stands for its duplicates."""
        leads: bool = self._snapshot.signals.leads.item(window.places.item(at))
        return leads and (not self._plan.checks or self._passes(window.rows[at]))

    def _copies(self, label: int, twins: list[int], shown: int) -> list[Copy]:
        """`twins` adds the exact copies that came after the signals."""
        rows = {*self._snapshot.group_rows(label), *twins[:MAX_COPIES]} - {shown}
        return sorted(map(self._snapshot.copy, rows), key=attrgetter("id"))[:MAX_COPIES]

    def _count(self, results: Results, remaining: Iterator[bool], *, facets: bool) -> None:
        snapshot = self._snapshot
        if self._plan.checks or (self._complete and not facets):
            self._budget = min(self._budget, _COUNTING_BYTES)
            for _ in remaining:
                pass
            results.total, results.total_is_exact = len(self._groups), self._complete
            rows = np.array([g.window.rows[g.at] for g in self._groups.values()], np.int64)
        elif facets:
            rows = self._count_by_listing(results, self._ranking.count(), _FACET_ROWS)
        else:
            self._count_quickly(results)
            return
        if facets:
            results.facets = count_facets(snapshot, rows)

    def _count_quickly(self, results: Results) -> None:
        if self._totalled_words:
            results.total = self._totals.with_any(self._totalled_words)
            return
        hidden = self._snapshot.commit.copies
        if self._snapshot.count > traits.SMALL_INDEX:
            at_least = self._ranking.count_at_least() - hidden
            if at_least >= _PLENTY:
                results.total, results.total_is_exact = at_least, False
                return
        matches = self._ranking.count()
        if hidden and matches < max(hidden * 20, _COUNTED_ROWS // 10):
            self._count_by_listing(results, matches, _COUNTED_ROWS)
        else:
            results.total, results.total_is_exact = matches - hidden, not hidden

    def _count_by_listing(self, results: Results, matches: int, limit: int) -> Integers:
        """Returns the rows that were listed."""
        snapshot, hidden = self._snapshot, self._snapshot.commit.copies
        rows = snapshot.rows_of(self._ranking.matches, min(matches, limit))
        listed = len(set(snapshot.labels(rows).tolist()))
        results.total = max(listed, matches - hidden, len(self._groups))
        results.total_is_exact = matches <= limit or not hidden
        return rows
