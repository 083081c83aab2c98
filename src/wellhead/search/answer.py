"""One search: its hits with duplicates collapsed, its total and its facets."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

import numpy as np
from msgspec import Struct

from wellhead.index.snapshot import MAX_COPIES, Snapshot
from wellhead.records import Copy, Hit, Results
from wellhead.search.facets import count_facets
from wellhead.search.plan import Plan
from wellhead.search.ranking import MAX_LISTED, Ranking, Tier, Window
from wellhead.search.snippets import snippet

Sort = Literal["relevance", "date"]

_COUNTED_ROWS = 400
"""With more matches than this, telling their duplicates apart would cost more than the search."""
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


class Answer:
    def __init__(self, snapshot: Snapshot, plan: Plan, sort: Sort) -> None:
        self._snapshot = snapshot
        self._plan = plan
        self._sort = sort
        self._ranking = Ranking(snapshot, plan)
        self._groups: dict[int, _Group] = {}
        self._budget = _READ_BYTES
        self._complete = False
        self._matches = self._collect()

    def results(self, start: int, end: int, *, facets: bool, explain: bool) -> Results:
        groups = self._groups
        while len(groups) < end and next(self._matches, False):
            pass
        shown = list(groups.items())[start:end]
        hits = [self._hit(label, group, explain=explain) for label, group in shown]
        results = Results(hits=hits)
        best = next(iter(groups.values()), None)
        results.all_words = best.window.tier > Tier.SOME_WORDS if best else False
        self._count(results, facets=facets)
        return results

    def _collect(self) -> Iterator[bool]:
        """Adds to the groups, and pauses after each new one."""
        ranking, groups, checked = self._ranking, self._groups, bool(self._plan.checks)
        refused: set[int] = set()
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
                groups[labels[at]] = _Group(window, at)
                yield True
        self._complete = ranking.count() <= MAX_LISTED

    def _passes(self, row: int) -> bool:
        page = self._snapshot.pages.read(row)
        self._budget -= len(page.text) + _BYTES_A_READ
        return all(check(row, page) for check in self._plan.checks)

    def _hit(self, label: int, group: _Group, *, explain: bool) -> Hit:
        snapshot, window, at = self._snapshot, group.window, group.at
        twins = [window.rows[at]]
        shown = at
        if window.labels.count(label) > 1:
            others = np.flatnonzero(np.array(window.labels) == label)
            twins = [window.rows[other] for other in others]
            leads = others[snapshot.signals.leads[window.places[others]]]
            if len(leads) and self._sort == "relevance":
                lead = int(leads[0])
                shown = lead if not self._plan.checks or self._passes(window.rows[lead]) else at
        row = window.rows[shown]
        page = snapshot.pages.read(row)
        hit = page.hit()
        hit.snippet = snippet(page, hit, self._plan.needles)
        hit.pagerank = round(snapshot.signals.pagerank.item(window.places.item(shown)), 6)
        parts = window.parts(at)
        hit.score = round(sum(parts.values()), 4)
        if explain:
            hit.parts = parts
        if len(twins) > 1 or snapshot.signals.has_copies.item(window.places.item(shown)):
            hit.copies = self._copies(label, twins, row)
        return hit

    def _copies(self, label: int, twins: list[int], shown: int) -> list[Copy]:
        """`twins` adds the exact copies that came after the signals."""
        rows = {*self._snapshot.group_rows(label), *twins[:MAX_COPIES]} - {shown}
        return sorted(map(self._snapshot.copy, rows), key=attrgetter("id"))[:MAX_COPIES]

    def _count(self, results: Results, *, facets: bool) -> None:
        snapshot, ranking = self._snapshot, self._ranking
        if self._plan.checks or (self._complete and not facets):
            self._budget = min(self._budget, _COUNTING_BYTES)
            for _ in self._matches:
                pass
            results.total, results.total_is_exact = len(self._groups), self._complete
            rows = np.array([g.window.rows[g.at] for g in self._groups.values()], np.int64)
        else:
            matches, hidden = ranking.count(), snapshot.commit.copies
            results.total = max(matches - hidden, len(self._groups))
            results.total_is_exact = not hidden
            if not facets and not (hidden and matches <= _COUNTED_ROWS):
                return
            rows = snapshot.rows_of(ranking.any_word, min(matches, _FACET_ROWS))
            results.total = max(results.total, len(set(snapshot.labels(rows).tolist())))
            results.total_is_exact |= matches <= _FACET_ROWS
        if facets:
            results.facets = count_facets(snapshot, rows)
