"""The one writer of an index folder."""

import shutil
from math import inf
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from tantivy import DocAddress

from wellhead.errors import DamageError, FormatError
from wellhead.index.generation import (
    Generation,
    remove_other_generations,
    reporting_failure,
    write_failure,
)
from wellhead.index.manifest import (
    FORMAT,
    MANIFEST,
    Commit,
    Manifest,
    Marker,
    Profile,
    read_manifest,
    read_tantivy_meta,
    reporting_damage,
    write_manifest,
    write_profile,
)
from wellhead.index.pagefile import live_rows
from wellhead.index.prepared import analyse_page, decode_prepared
from wellhead.index.signals import Signals
from wellhead.index.snapshot import Snapshot

# tantivy's LogMergePolicy
_SEGMENTS_A_MERGE = 8
_LEAST_LEVEL_PAGES = 10_000
_LEVEL_SPAN = 2**0.75

_PAGES_WORTH_A_MERGE = 2000
_MOST_PAGES_MOVED = 1000


class Writer:
    """Opens the index in `folder`, or makes one. The caller sees to it that there is one writer.

    With `rebuild`, an empty generation is filled out of searchers' sight until `close`.
    After any failure the only thing left to call is `abandon`: tantivy would let a second commit
    succeed without the pages that the first one lost.
    """

    def __init__(self, folder: Path, profile: Profile, *, rebuild: bool = False) -> None:
        self._folder = folder
        self._profile = profile
        self._aside = rebuild
        self._open = False
        if rebuild or not (folder / MANIFEST).exists():
            self._remove_leftovers()
            self._generation = Generation.create(folder, profile)
        else:
            commit = Snapshot.open(folder).commit
            path = folder / read_manifest(folder).generation
            with reporting_failure(folder):
                commit = replace(commit, profile=write_profile(path, profile))
                self._generation = Generation(path, commit, profile)
        self._open = True
        self._committed = self._generation.draft
        self._opstamp = read_tantivy_meta(self._generation.path).opstamp
        try:
            self.commit(self.marker)
            if profile.weighs_abstracts and not self._committed.has_abstracts:
                self._rewrite()
        except BaseException:
            self.abandon()
            raise
        if not rebuild:
            self._remove_leftovers()

    @property
    def marker(self) -> Marker:
        """That of the last commit."""
        return self._committed.marker

    def add(self, key: int, prepared: bytes, *, replaces: bool) -> None:
        """`replaces` must be true if the key may be in the index already."""
        page = decode_prepared(prepared)
        try:
            self._generation.add(key, page, replaces=replaces)
        except (OSError, ValueError) as error:
            raise write_failure(self._folder, error) from error

    def remove(self, key: int) -> None:
        with reporting_failure(self._folder):
            self._generation.remove(key)

    def commit(self, marker: Marker) -> None:
        """Make the changes durable and searchable, all or none, together with the marker."""
        generation = self._generation
        with reporting_failure(self._folder):
            commit = generation.stage(marker)
            if generation.has_new_rows:
                self._announce(pending=commit)
                self._opstamp = generation.commit_rows()
            self._committed = commit
            self._announce()
            generation.sweep()

    def set_signals(self, signals: Signals) -> None:
        """In force at once, or with the next commit if there are uncommitted pages."""
        with reporting_failure(self._folder):
            self._generation.set_signals(signals)
        if not self._generation.has_new_rows:
            self.commit(self.marker)

    def merge_small_segments(self) -> None:
        """Call after a commit that no more pages will soon follow. The merge runs until `close`.

        A search looks each term up in every segment. tantivy's binding cannot ask for a merge,
        so this makes up the number that starts one, by moving one segment's pages into several.
        """
        generation = self._generation
        if generation.has_new_rows or self._committed.rows < _PAGES_WORTH_A_MERGE:
            return
        meta = read_tantivy_meta(generation.path)
        source = Snapshot(generation.path, self._committed)
        small = _in_lowest_level([segment.pages for segment in meta.segments])
        missing = _SEGMENTS_A_MERGE - small
        movable = [
            (segment.max_doc, number)
            for number, segment in enumerate(meta.segments)
            if missing < segment.max_doc <= _MOST_PAGES_MOVED and not segment.deletes
        ]
        if small < 3 or missing < 1 or not movable or read_tantivy_meta(generation.path) != meta:
            return
        size, number = min(movable)
        rows = source.rows_at([DocAddress(number, page) for page in range(size)])
        # A merge only estimates the length of a segment with deletions, and BM25 would show it:
        # so only the shortest page stays.
        moved = rows[source.pages.rows["text_size"][rows].argsort()][1:]
        with reporting_failure(self._folder):
            for batch in np.array_split(moved, missing):
                for row in batch.tolist():
                    generation.post_again(source.pages, row)
                self._opstamp = generation.commit_rows()
            self._announce()

    def compact(self) -> None:
        """Free the text of pages that are gone, and leave the fewest segments."""
        source = Snapshot(self._generation.path, self._committed)
        if source.count < self._committed.rows or source.tantivy.num_segments > 1:
            self._rewrite()

    def _rewrite(self) -> None:
        """Index the committed pages again into a new generation, and swap it in."""
        old = self._generation
        source = Snapshot(old.path, self._committed)
        self._generation = Generation.create(self._folder, self._profile)
        old.close()
        with reporting_failure(self._folder):
            for row in sorted(live_rows(source.pages.rows[: self._committed.rows]).tolist()):
                key = int(source.pages.rows["key"][row])
                page = analyse_page(source.pages.read(row).page())
                self._generation.add(key, page, replaces=False)
            self._generation.inherit(old)
            self._generation.count_copies()
            self._committed = self._generation.stage(self.marker)
            self._opstamp = self._generation.commit_rows()
            self._announce()
        shutil.rmtree(old.path, ignore_errors=True)

    def close(self) -> None:
        """Call after the last commit. A rebuilt generation takes the old one's place."""
        if not self._open:
            return
        if not self._generation.has_new_rows:
            with reporting_failure(self._folder):
                self._generation.count_copies()
                self._committed = self._generation.stage(self.marker)
        self._open = self._aside = False
        self._generation.close()
        with reporting_failure(self._folder):
            self._announce()  # Also makes searchers take up the merges that have just ended.
        self._remove_leftovers()

    def abandon(self) -> None:
        """Drop the uncommitted work, and the whole of a rebuild."""
        if self._open:
            self._open = False
            self._generation.close()
            self._remove_leftovers()

    def _announce(self, pending: Commit | None = None) -> None:
        if not self._aside:
            name = self._generation.path.name
            manifest = Manifest(FORMAT, name, self._committed, self._opstamp, pending)
            write_manifest(self._folder, manifest)

    def _remove_leftovers(self) -> None:
        try:
            with reporting_damage(self._folder):
                current = read_manifest(self._folder).generation
        except DamageError, FormatError:
            return  # They go when a rebuild has taken their place.
        remove_other_generations(self._folder, [current])


def _in_lowest_level(sizes: list[int]) -> int:
    """How many segments tantivy takes to be of the smallest one's size."""
    top, count = inf, 0
    for size in sorted((max(size, _LEAST_LEVEL_PAGES) for size in sizes), reverse=True):
        top, count = (size, 1) if size * _LEVEL_SPAN < top else (top, count + 1)
    return count
