"""The crawl a step at a time. Each step can be run twice, or killed and run again."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from wellhead.collection import access, editing
from wellhead.crawl import merging, steps
from wellhead.crawl.live import Progress
from wellhead.crawl.merging import MergeSummary
from wellhead.crawl.options import Ending, checked_options
from wellhead.crawl.session import Course
from wellhead.errors import InputError
from wellhead.store.segments import Segments


class Steps:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def init(self) -> None:
        """Make the collection and its web DB."""
        editing.create(self._folder)
        with access.writing(self._folder):
            pass

    def inject(self, seeds: str | os.PathLike[str]) -> int:
        """Add the seeds of a file or a folder, or one URL. Returns how many seeds there are now."""
        is_url = "://" in str(seeds)
        wishes = (
            editing.Wishes(seeds=[str(seeds)]) if is_url else editing.Wishes(seeds_file=Path(seeds))
        )
        editing.configure(self._folder, wishes, to_crawl=False)
        with access.writing(self._folder) as owner:
            return int(owner.db.value("SELECT count(*) FROM urls WHERE seed > 0"))

    def generate(
        self, *, top: int | None = None, per_host: int | None = None, lists: int = 1
    ) -> str | None:
        """The new segment's name; None when nothing is due."""
        if any(number is not None and number < 1 for number in (top, per_host, lists)):
            raise InputError("top, per_host and lists must be 1 or more")
        with access.writing(self._folder) as owner:
            return steps.generate(owner, top, per_host, lists)

    def unfinished(self) -> dict[str, str]:
        """The segments that `generate` made, each with the step that it still awaits."""
        with access.looking(self._folder) as db:
            return steps.unfinished(db, Segments(self._folder))

    def fetch(
        self,
        segment: str | None = None,
        *,
        delay_seconds: float | None = None,
        per_host: int | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
    ) -> int:
        """Fill that segment, or all that await it. Returns the number of pages fetched.

        A segment that `stop` or a page budget cuts short goes on awaiting this step.
        """
        options = checked_options(
            delay_seconds=delay_seconds, per_host=per_host, workers=workers, cluster=cluster
        )
        course = Course(options, on_progress, stop or threading.Event())
        with access.writing(self._folder) as owner:
            for waiting in steps.awaiting(owner, segment, fetched=False):
                if steps.fetch(owner, waiting, course) != Ending.FINISHED:
                    break
        return course.fetched

    def updatedb(self, segment: str | None = None) -> int:
        """Fold fetched segments into the web DB. Returns the number of records."""
        with access.writing(self._folder) as owner:
            return steps.updatedb(owner, segment)

    def updatesegs(self, *, cluster: str | None = None) -> int:
        """Work out link scores and anchors. Returns the number of pages."""
        checked_options(cluster=cluster)
        with access.writing(self._folder) as owner:
            if not cluster:
                return steps.updatesegs(owner, None)
            from wellhead.crawl.cluster import pagerank_run

            return steps.updatesegs(owner, pagerank_run(cluster))

    def index(self) -> int:
        """Returns the number of pages in the index."""
        with access.writing(self._folder) as owner:
            return steps.index_pages(owner)

    def dedup(self) -> int:
        """Returns the number of pages that another now stands for."""
        with access.writing(self._folder) as owner:
            return steps.dedup(owner)

    def merge(self) -> MergeSummary:
        with access.writing(self._folder) as owner:
            return merging.merge(owner)
