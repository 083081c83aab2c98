"""One commit of an index, open for reading. Nothing in it changes, whatever the writer does."""

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Query

from wellhead.errors import DamageError
from wellhead.index import schema
from wellhead.index.manifest import (
    TANTIVY,
    Commit,
    Profile,
    read_manifest,
    read_profile,
    read_tantivy_meta,
    reporting_damage,
)
from wellhead.index.names import Names
from wellhead.index.pagefile import Integers, PageReader
from wellhead.index.signals import read_table
from wellhead.records import Copy, Page
from wellhead.text import Analyzer

MAX_COPIES = 50
_OPEN_ATTEMPTS = 5

_analyzer = lru_cache(2)(Analyzer)


class Snapshot:
    """A page is named by its key, or within one snapshot by its row."""

    def __init__(self, generation: Path, commit: Commit, previous: Snapshot | None = None):
        if previous and previous.generation != generation:
            previous = None
        self.generation: Path = generation
        self.commit: Commit = commit
        self.tantivy = _open_postings(generation / TANTIVY)
        self.count = self.tantivy.num_docs
        # Opened after tantivy, so it has every row that tantivy knows.
        self.pages = PageReader(generation)
        if len(self.pages.rows) < commit.rows or self.pages.size < commit.record_bytes:
            raise ValueError("its stored pages are cut short")
        self.signals = read_table(generation, commit.signals)
        self.names = Names(generation, commit.names)
        self._group_rows: dict[int, list[int]] = {}
        self.copy = lru_cache(20_000)(partial(_copy, self.pages))
        """The page in a row, as a duplicate of another."""
        self.profile: Profile = (
            previous.profile
            if previous and previous.commit.profile == commit.profile
            else read_profile(generation, commit.profile)
        )

    @classmethod
    def open(cls, folder: Path, previous: Snapshot | None = None) -> Snapshot:
        """The commit in force. A writer may sweep its files away meanwhile, hence the retries."""
        for _ in range(_OPEN_ATTEMPTS - 1):
            try:
                return cls._open(folder, previous)
            except DamageError:
                continue
        return cls._open(folder, previous)

    @classmethod
    def _open(cls, folder: Path, previous: Snapshot | None) -> Snapshot:
        with reporting_damage(folder):
            manifest = read_manifest(folder)
            generation = folder / manifest.generation
            commit = manifest.in_force(read_tantivy_meta(generation).opstamp)
            return cls(generation, commit, previous)

    @cached_property
    def analyzer(self) -> Analyzer:
        return _analyzer(self.profile.dictionary)

    def count_of(self, query: Query) -> int:
        # Ordering by a field spares the scoring, and a rising order finds its best at once.
        # The binding's stubs lack `count`.
        result = self.tantivy.search(query, 1, True, schema.ROW, 0, tantivy.Order.Asc)
        return int(result.count)  # type: ignore[attr-defined]

    def rows_at(self, addresses: list[tantivy.DocAddress]) -> Integers:
        rows = self.tantivy.fast_field_values(schema.ROW, addresses)
        return np.fromiter(rows, np.int64, len(rows))

    def rows_of(self, query: Query, limit: int) -> Integers:
        """The last `limit` rows that match, in falling order."""
        hits = self.tantivy.search(query, max(limit, 1), False, schema.ROW).hits
        return np.fromiter(map(itemgetter(0), hits), np.int64, len(hits))

    def all_rows(self) -> Iterator[int]:
        """In the order of indexing."""
        step = 100_000
        for start in range(0, len(self.pages.rows), step):
            span = Query.range_query(
                schema.SCHEMA, schema.ROW, tantivy.FieldType.Integer, start, start + step - 1
            )
            yield from self.rows_of(span, step)[::-1].tolist()

    def row(self, key: int) -> int | None:
        query = Query.term_query(schema.SCHEMA, schema.KEY, key, "basic")
        hits = self.tantivy.search(query, 1, False, schema.ROW).hits
        return int(hits[0][0]) if hits else None

    def place(self, key: int) -> int:
        """The page's place in the columns of `signals`."""
        return int(self.signals.places(np.array([key]))[0])

    def pagerank(self, key: int) -> float:
        return self.signals.pagerank_at(self.place(key))

    def labels(self, rows: Integers) -> Integers:
        """Duplicates have the same label."""
        records = self.pages.rows.take(rows)
        return self.signals.labels_of(self.signals.places(records["key"]), records["digest"])

    def label(self, row: int) -> int:
        return int(self.labels(np.array([row]))[0])

    def group_rows(self, label: int) -> list[int]:
        """Pages that the signals give this label, and that still have it."""
        known = self._group_rows.get(label)
        if known is None:
            found = map(self.row, self.signals.members(label)[: MAX_COPIES + 1])
            rows = np.array([row for row in found if row is not None], np.int64)
            known = self._group_rows[label] = rows[self.labels(rows) == label].tolist()
        return known

    def neighbours(self, key: int) -> list[int]:
        return self.signals.neighbours(self.place(key))

    def page_at(self, row: int) -> Page:
        page = self.pages.read(row).page()
        page.pagerank = self.pagerank(int(self.pages.rows["key"][row]))
        return page

    def page(self, key: int) -> Page | None:
        row = self.row(key)
        return None if row is None else self.page_at(row)


def _open_postings(folder: Path) -> tantivy.Searcher:
    """tantivy writes a lock file even to read, so a read-only folder is opened through links."""
    if os.access(folder, os.W_OK):
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        return index.searcher()
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as links:
        for path in folder.absolute().iterdir():
            if path.suffix != ".lock":
                Path(links, path.name).symlink_to(path)
        return _open_postings(Path(links))


def _copy(pages: PageReader, row: int) -> Copy:
    hit = pages.hit(row)
    return Copy(hit.id, hit.url, hit.title, hit.site)
