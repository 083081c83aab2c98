"""Writing to one generation: its tantivy index and the files beside it."""

import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import tantivy
from msgspec.structs import replace

from wellhead import files
from wellhead.errors import WellheadError
from wellhead.index import schema
from wellhead.index.manifest import (
    GENERATION_PREFIX,
    TANTIVY,
    Commit,
    Marker,
    Profile,
    write_profile,
)
from wellhead.index.name_writer import NameWriter
from wellhead.index.pagefile import PageReader, PageWriter, Rows, live_rows
from wellhead.index.prepared import Prepared, analyse_page, field_terms
from wellhead.index.signals import Signals, build_table, read_table, write_table

_HEAP_BYTES = 96_000_000
_THREADS = 1
"""One keeps up with the workers, and each more would add a segment to every commit."""


class Generation:
    """`draft` is what the next commit will hold."""

    def __init__(self, path: Path, commit: Commit, profile: Profile) -> None:
        self.path = path
        self.draft = commit
        self.has_new_rows = False
        index = tantivy.Index.open(str(path / TANTIVY))
        index.config_reader("manual")
        self._open_names = partial(
            NameWriter, path, topics=profile.topics, keywords=profile.keywords
        )
        self._names = self._open_names(commit.names)
        self._tantivy = index.writer(_HEAP_BYTES, _THREADS)
        # A crash may have left files with the names that a replay will want.
        self._tantivy.garbage_collect_files()
        self._pages = PageWriter(path, commit.rows, commit.record_bytes)
        self._uncounted = 0

    @classmethod
    def create(cls, folder: Path, profile: Profile) -> Generation:
        path = folder / f"{GENERATION_PREFIX}{secrets.token_hex(8)}"
        (path / TANTIVY).mkdir(parents=True)
        with reporting_failure(path):
            tantivy.Index(schema.SCHEMA, str(path / TANTIVY))
            commit = Commit(write_profile(path, profile), has_abstracts=profile.weighs_abstracts)
            generation = cls(path, commit, profile)
        files.sync_folder(path)
        return generation

    def add(self, key: int, page: Prepared, *, replaces: bool) -> None:
        self.has_new_rows = True
        self._uncounted += 1
        if replaces:
            self._tantivy.delete_documents_by_term(schema.KEY, key)
        self._post(key, self._pages.add(key, page.record), page)
        self._names.add(key, page.title, replaces=replaces)

    def post_again(self, source: PageReader, row: int) -> None:
        """Index a committed page once more, in the same row."""
        key = int(source.rows["key"][row])
        self._tantivy.delete_documents_by_term(schema.KEY, key)
        self._post(key, row, analyse_page(source.read(row).page()))

    def _post(self, key: int, row: int, page: Prepared) -> None:
        document = tantivy.Document()
        document.add_integer(schema.KEY, key)
        document.add_integer(schema.ROW, row)
        document.add_integer(schema.RECENCY, schema.recency(page.modified_seconds, key))
        document.add_text(schema.BODY, page.body_terms)
        document.add_text(schema.CHARACTERS, page.character_terms)
        document.add_text(schema.TITLE, page.title_terms)
        document.add_text(schema.TAGS, page.tag_terms)
        if self.draft.has_abstracts:
            document.add_text(schema.ABSTRACT, field_terms(page.abstract))
        self._tantivy.add_document(document)

    def remove(self, key: int) -> None:
        self.has_new_rows = True
        self._tantivy.delete_documents_by_term(schema.KEY, key)
        self._pages.remove(key)
        self._names.remove(key)

    def set_signals(self, signals: Signals) -> None:
        table = build_table(signals, self._live())
        self.draft = replace(self.draft, signals=write_table(self.path, table))
        self._names.set_signals(signals.keys, signals.pagerank, signals.aliases)
        self.count_copies()

    def inherit(self, old: Generation) -> None:
        """Take the signals and names of a generation that holds the same pages."""
        old._names.compact()
        inherited = replace(self.draft, signals=old.draft.signals, names=tuple(old._names.flush()))
        for name in inherited.files:
            with (old.path / name).open("rb") as source, files.replacing(self.path / name) as copy:
                shutil.copyfileobj(source, copy)
        self.draft = inherited
        self._names = self._open_names(inherited.names)

    def count_copies(self) -> None:
        """Until this is called again, every page that is added counts as a possible copy."""
        live, table = self._live(), read_table(self.path, self.draft.signals)
        labels = np.sort(table.labels_of(table.places(live["key"]), live["digest"]))
        self.draft = replace(self.draft, copies=int(np.count_nonzero(labels[1:] == labels[:-1])))
        self._uncounted = 0

    def _live(self) -> Rows:
        self._pages.flush()
        rows = PageReader(self.path).rows[: self._pages.rows]
        return rows[live_rows(rows)]

    def stage(self, marker: Marker) -> Commit:
        """Make all but tantivy's part durable."""
        self._pages.sync()
        self.draft = replace(
            self.draft,
            marker=marker,
            rows=self._pages.rows,
            record_bytes=self._pages.size,
            names=tuple(self._names.flush()),
            copies=self.draft.copies + self._uncounted,
        )
        self._uncounted = 0
        return self.draft

    def commit_rows(self) -> int:
        """Returns tantivy's new operation stamp."""
        opstamp = self._tantivy.commit()
        self.has_new_rows = False
        return opstamp

    def sweep(self) -> None:
        remove_unlisted(self.path, self.draft.files)

    def close(self) -> None:
        """Drop what is not committed, and let merges end."""
        self._pages.close()
        # It only fails to report a failed write, and that changes nothing committed.
        with suppress(ValueError):
            self._tantivy.wait_merging_threads()


@contextmanager
def reporting_failure(folder: Path) -> Iterator[None]:
    """tantivy reports a full disk as a ValueError."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise write_failure(folder, error) from error


def write_failure(folder: Path, error: Exception) -> WellheadError:
    cause = str(error).partition("\n")[0]
    return WellheadError(f"cannot write to {folder} (is the disk full?): {cause}")


def remove_unlisted(generation: Path, listed: Collection[str]) -> None:
    for pattern in ("profile-*", "signals-*", "names-*", ".*.draft"):
        for path in generation.glob(pattern):
            if path.name not in listed:
                path.unlink(missing_ok=True)


def remove_other_generations(folder: Path, kept: Collection[str]) -> None:
    """Searchers that still use one have its files open or mapped, and do not notice."""
    for path in folder.glob(f"{GENERATION_PREFIX}*"):
        if path.name not in kept:
            shutil.rmtree(path, ignore_errors=True)
