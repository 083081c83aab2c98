"""The searching half of the Python API. It needs nothing but the index."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Literal, Self

from wellhead.errors import InputError
from wellhead.records import Entry, Hit, Page, Results
from wellhead.store.visits import Visits

if TYPE_CHECKING:
    from wellhead.search import Searcher

HOT_ENTRIES = 100
MAX_COUNTED_QUERY = 100
"""In characters. A longer query is pasted text, not the name of a topic."""


def is_collection(folder: Path) -> bool:
    return (folder / "wellhead.toml").is_file()


def find_index(folder: Path) -> Path:
    """The index of a collection, of a folder that holds only `index/`, or of a copy of that."""
    from wellhead.index import is_index

    if is_collection(folder) or is_index(folder / "index"):
        return folder / "index"
    if is_index(folder):
        return folder
    raise InputError(f"{folder} is not a collection: make one with `wellhead crawl {folder} URL`")


class Reader:
    """Searches a collection, and follows its index as a crawl adds to it. Thread-safe.

    With `counting`, searches feed the hot entries, the top queries and the wanted topics.
    """

    def __init__(self, folder: str | os.PathLike[str], *, counting: bool = False) -> None:
        self.folder = Path(folder)
        self._counting = counting
        self._visits = Visits(self.folder)
        self._opening = threading.Lock()
        self._searcher: Searcher | None = None

    @property
    def searcher(self) -> Searcher:
        """Opened on first use: a crawl never pays for it."""
        if self._searcher is None:
            from wellhead.search import Searcher

            with self._opening:
                if self._searcher is None:
                    self._searcher = Searcher(find_index(self.folder))
        return self._searcher

    def search(
        self,
        query: str,
        *,
        n: int = 10,
        page: int = 1,
        sort: Literal["relevance", "date"] = "relevance",
        facets: bool = False,
        explain: bool = False,
        correct: bool = True,
    ) -> Results:
        results = self.searcher.search(
            query, n=n, page=page, sort=sort, facets=facets, explain=explain, correct=correct
        )
        if self._counting and page == 1 and sort == "relevance":
            self._count(query, results)
        return results

    def suggest(self, prefix: str) -> list[str]:
        return self.searcher.suggest(prefix)

    def entry(self, name: str, *, id: str | None = None) -> Entry | None:
        """The entry of that name; `id` chooses among several meanings or sources."""
        entry = self.searcher.entry(name, id=id)
        if self._counting and entry is not None:
            self._visits.count("entry", entry.entry.id)
        return entry

    def hot(self) -> list[Hit]:
        """The most searched entries, filled up with the best linked; one for each title."""
        from wellhead.text import fold

        # Ids are counted, never queries, so only what is indexed now can appear.
        counts = dict(self._visits.top("entry", 2 * HOT_ENTRIES))
        by_title: dict[str, Hit] = {}
        searches: Counter[str] = Counter()
        for hit in self.searcher.hits(list(counts)) + self.searcher.best(2 * HOT_ENTRIES):
            if title := fold(hit.title):
                by_title.setdefault(title, hit)
                searches[title] += counts.pop(hit.id, 0)
        return [by_title[title] for title, _ in searches.most_common(HOT_ENTRIES)]

    def page(self, id: str) -> Page | None:
        return self.searcher.page(id)

    def pages(self) -> Iterator[Page]:
        return self.searcher.pages()

    def topics(self) -> dict[str, int]:
        """Each topic's number of indexed pages."""
        return self.searcher.topics()

    def top_queries(self, n: int = 100) -> list[tuple[str, int]]:
        return self._visits.top("query", n)

    def wanted_topics(self, n: int = 100) -> list[tuple[str, int]]:
        """Queries whose words no one page had, most frequent first."""
        return self._visits.top("wanted", n)

    def dismiss_wanted_topic(self, query: str) -> None:
        self._visits.dismiss("wanted", query)

    def close(self) -> None:
        self._visits.close()
        self._searcher = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def _count(self, query: str, results: Results) -> None:
        query = " ".join(query.lower().split())
        if not 0 < len(query) <= MAX_COUNTED_QUERY or not query.isprintable():
            return
        self._visits.count("query", query)
        if results.hits and results.all_words:
            self._visits.count("entry", results.hits[0].id)
        elif any(character.isalnum() for character in query):
            self._visits.count("wanted", query)
