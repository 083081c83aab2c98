"""The searching side of an index folder."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from wellhead import urls
from wellhead.errors import InputError
from wellhead.index import terms
from wellhead.index.snapshot import Snapshot
from wellhead.records import Entry, Hit, Page, Results
from wellhead.search import entries, filters, snippets, spelling, syntax
from wellhead.search.answer import Answer, Sort
from wellhead.search.following import Follower, View
from wellhead.search.plan import Plan
from wellhead.search.suggest import suggest
from wellhead.settings.search import SearchSettings

MAX_QUERY_LENGTH = 1000
MAX_HITS = 1000
MAX_DEPTH = 10_000
_TOPIC_HITS = 5


class Searcher:
    """Follows new commits by itself, and is empty until the folder has an index. Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._follower = Follower(folder)
        self._follower.current()

    def _snapshot(self) -> Snapshot | None:
        view = self._follower.current()
        return view.snapshot if view else None

    @property
    def count(self) -> int:
        """Duplicates included."""
        snapshot = self._snapshot()
        return snapshot.count if snapshot else 0

    @property
    def name(self) -> str:
        snapshot = self._snapshot()
        return (snapshot.profile.search if snapshot else SearchSettings()).name

    def topics(self) -> dict[str, int]:
        view = self._follower.current()
        return dict(view.topic_counts) if view else {}

    def search(
        self,
        query: str,
        *,
        n: int = 10,
        page: int = 1,
        sort: Sort = "relevance",
        facets: bool = False,
        explain: bool = False,
        correct: bool = True,
    ) -> Results:
        _require_limits(query, n, page, sort)
        view = self._follower.current()
        if view is None:
            return Results()
        query = _encodable(query)
        run = partial(
            _run,
            view,
            start=(page - 1) * n,
            end=page * n,
            sort=sort,
            facets=facets,
            explain=explain,
        )
        clauses = _parse(view, query)
        results = run(clauses)
        if correct:
            results = _respelt(view, query, clauses, results, run)
        if page == 1 and view.topics_by_name:
            _offer_topic(view, query, results)
        return results

    def page(self, id: str) -> Page | None:
        snapshot = self._snapshot()
        return snapshot.page(urls.key(_encodable(id))) if snapshot else None

    def pages(self) -> Iterator[Page]:
        """Those of one commit, in the order of indexing, duplicates included."""
        snapshot = self._snapshot()
        return map(snapshot.page_at, snapshot.all_rows()) if snapshot else iter(())

    def hits(self, ids: Iterable[str]) -> list[Hit]:
        """Those of the pages that are indexed, in order."""
        snapshot = self._snapshot()
        hits = (snippets.listed(snapshot, urls.key(id)) for id in ids) if snapshot else ()
        return [hit for hit in hits if hit]

    def best(self, n: int) -> list[Hit]:
        """By PageRank, without duplicates."""
        snapshot = self._snapshot()
        if snapshot is None:
            return []
        hits: dict[int, Hit] = {}
        for key in _keys_by_pagerank(snapshot):
            if len(hits) >= n:
                break
            row = snapshot.row(key)
            if row is not None and (label := snapshot.label(row)) not in hits:
                hits[label] = snippets.listed_at(snapshot, row)
        return list(hits.values())

    def suggest(self, prefix: str) -> list[str]:
        snapshot = self._snapshot()
        return suggest(snapshot.names, _encodable(prefix)) if snapshot else []

    def entry(self, name: str, *, id: str | None = None) -> Entry | None:
        snapshot = self._snapshot()
        if snapshot is None:
            return None
        return entries.entry(snapshot, _encodable(name), id and _encodable(id))


def _require_limits(query: str, n: int, page: int, sort: str) -> None:
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"a query may have at most {MAX_QUERY_LENGTH} characters")
    if not 1 <= n <= MAX_HITS:
        raise InputError(f"n must be from 1 to {MAX_HITS}")
    if not 1 <= page <= MAX_DEPTH // n:
        raise InputError(
            f"page must be from 1 to {MAX_DEPTH // n}: only {MAX_DEPTH} hits are shown"
        )
    if sort not in ("relevance", "date"):
        raise InputError("sort must be relevance or date")


def _encodable(text: str) -> str:
    """A command line in the wrong encoding arrives with lone surrogates."""
    return text.encode(errors="replace").decode()


def _parse(view: View, query: str) -> list[syntax.Clause]:
    return syntax.parse(query, partial(filters.is_field, view.snapshot))


def _run(
    view: View,
    clauses: list[syntax.Clause],
    *,
    start: int,
    end: int,
    sort: Sort = "relevance",
    facets: bool = False,
    explain: bool = False,
) -> Results:
    # Copied text may start or end in the middle of a word: that is tried second.
    for whole_words in (True, False):
        plan = Plan(view.snapshot, view.synonyms, clauses, whole_words=whole_words)
        results = Answer(view, plan, sort).results(start, end, facets=facets, explain=explain)
        if results.total or not plan.has_whole_word_phrase:
            break
    return results


def _respelt(
    view: View,
    query: str,
    clauses: list[syntax.Clause],
    results: Results,
    run: Callable[[list[syntax.Clause]], Results],
) -> Results:
    spans = syntax.plain_spans(clauses)
    doubtful = not results.all_words
    advice = spelling.review(view.snapshot, view.synonyms, query, spans, doubtful=doubtful)
    if advice.corrected and (better := run(_parse(view, advice.corrected))).total:
        results = better
        results.corrected = advice.corrected
    results.did_you_mean = advice.offered
    return results


def _offer_topic(view: View, query: str, results: Results) -> None:
    topic = view.topics_by_name.get(terms.tag("topic", query))
    if topic is None:
        return
    if topic not in view.topic_hits:
        only_topic = [syntax.Clause([syntax.Atom("phrase", topic, 0, "topic")])]
        view.topic_hits[topic] = _run(view, only_topic, start=0, end=_TOPIC_HITS).hits
    results.topic, results.topic_hits = topic, view.topic_hits[topic]


def _keys_by_pagerank(snapshot: Snapshot) -> Iterator[int]:
    """Then the pages that have none yet."""
    signals = snapshot.signals
    for place in np.argsort(-signals.pagerank[:-1], kind="stable"):
        yield int(signals.keys[place])
    for row in snapshot.all_rows():
        yield int(snapshot.pages.rows["key"][row])
