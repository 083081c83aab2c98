"""Keeping up with an index folder that another process writes, replaces or deletes."""

import os
import threading
import time
from functools import cached_property
from pathlib import Path

from wellhead.errors import WellheadError
from wellhead.index import schema, terms
from wellhead.index.manifest import MANIFEST
from wellhead.index.snapshot import Snapshot
from wellhead.records import Hit
from wellhead.search.queries import having
from wellhead.search.totals import WordTotals
from wellhead.search.traits import TraitTable
from wellhead.search.wording import Synonyms

_RETRY_SECONDS = 0.5


class View:
    """A snapshot, and what is worked out once for it."""

    def __init__(self, snapshot: Snapshot, previous: View | None) -> None:
        self.snapshot = snapshot
        profile = snapshot.profile
        same = previous is not None and previous.snapshot.profile is profile
        self.synonyms: Synonyms = (
            previous.synonyms if previous and same else Synonyms(profile.synonyms)
        )
        self.traits = TraitTable(snapshot)
        self.totals = WordTotals(snapshot, self.traits)
        self.topic_hits: dict[str, list[Hit]] = {}

    @cached_property
    def topics_by_name(self) -> dict[str, str]:
        return {terms.tag("topic", topic): topic for topic in self.snapshot.profile.topics}

    @cached_property
    def topic_counts(self) -> dict[str, int]:
        return {
            topic: self.snapshot.count_of(having(schema.TAGS, tag))
            for tag, topic in self.topics_by_name.items()
        }


class Follower:
    """While the folder is missing or unreadable, the last good commit goes on answering."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = str(folder / MANIFEST)
        self._view: View | None = None
        self._seen: tuple[int, int, int] | None = None
        self._retry_at = 0.0
        self._lock = threading.Lock()

    def current(self) -> View | None:
        """None while there has never been an index."""
        try:
            status = os.stat(self._manifest)
        except OSError:
            return self._view
        stamp = (status.st_ino, status.st_ctime_ns, status.st_size)
        if stamp != self._seen:
            with self._lock:
                if stamp != self._seen:
                    self._reopen(stamp)
        return self._view

    def _reopen(self, stamp: tuple[int, int, int]) -> None:
        view = self._view
        if view and time.monotonic() < self._retry_at:
            return
        try:
            snapshot = Snapshot.open(self._folder, view.snapshot if view else None)
        except WellheadError, OSError:
            if view is None:
                raise
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        else:
            self._view, self._seen = View(snapshot, view), stamp
