"""`Collection`: all that Wellhead does, for Python callers, the command line and the console.

Each method imports what it needs, so that a search never pays for loading the crawler.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Unpack

from wellhead.collection.reading import Reader, find_index
from wellhead.errors import InputError, WellheadError

if TYPE_CHECKING:
    from wellhead.collection.desk import Decisions
    from wellhead.collection.explaining import Explanation
    from wellhead.collection.inside import SegmentView, WebDbView
    from wellhead.collection.learning import Category, Lexicon
    from wellhead.collection.rules import Template
    from wellhead.collection.status import Status
    from wellhead.collection.steps import Steps
    from wellhead.crawl.checking import CheckSummary
    from wellhead.crawl.intake import IntakeSummary
    from wellhead.crawl.live import Progress
    from wellhead.crawl.options import CrawlSummary, RunOptions
    from wellhead.records import Page
    from wellhead.settings import Settings
    from wellhead.settings.crawl import Scope
    from wellhead.settings.site import SiteSettings
    from wellhead.topic import Topic
    from wellhead.topic.report import Report
    from wellhead.topic.selection import Counting
    from wellhead.topic.training import Features, Method

PathName = str | os.PathLike[str]


class Collection(Reader):
    """A collection's folder. Making this object touches nothing.

    Any number of processes may search and look; one at a time may write, and another gets a
    `BusyError`. A mistake in a call, a setting or a file is an `InputError`.
    """

    def create(self) -> None:
        """Make the folder a collection, unless it is one."""
        from wellhead.collection import editing

        editing.create(self.folder)

    def configure(
        self,
        *seeds: str,
        seeds_file: PathName | None = None,
        topic: str | None = None,
        keywords: Mapping[str, float] | str | None = None,
        thesaurus: PathName | None = None,
        scope: Scope | None = None,
        depth: int | None = None,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        try_seeds: bool = True,
    ) -> None:
        """Save what to crawl in `wellhead.toml`. New seeds that no host answers for are refused."""
        from wellhead.collection import editing

        wishes = editing.Wishes(
            seeds=seeds,
            seeds_file=None if seeds_file is None else Path(seeds_file),
            topic=topic,
            keywords=keywords,
            thesaurus=None if thesaurus is None else Path(thesaurus),
            scope=scope,
            depth=depth,
            include=[include] if isinstance(include, str) else include,
            exclude=[exclude] if isinstance(exclude, str) else exclude,
        )
        editing.configure(self.folder, wishes, to_crawl=True, try_seeds=try_seeds)

    def settings(self) -> Settings:
        from wellhead.settings.file import SettingsFile

        return SettingsFile(self.folder).read()

    def settings_version(self) -> str:
        from wellhead.settings.file import SettingsFile

        return SettingsFile(self.folder).version()

    def edit_settings(
        self, change: Callable[[Any], object], version: str | None = None
    ) -> Settings:
        """Let `change` alter the file's tomlkit document. A running crawl follows by itself.

        Nothing is written if the result is invalid, or if the file is no longer at `version`.
        """
        from wellhead.collection import editing

        return editing.edit(self.folder, change, version)

    def crawl(
        self,
        *seeds: str,
        on_progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
        **options: Unpack[RunOptions],
    ) -> CrawlSummary:
        """Save any new seeds; then crawl, rank and index until nothing is due or `stop` is set."""
        from wellhead.collection import running

        course = running.course(options, on_progress, stop)
        if seeds:
            self.configure(*seeds, try_seeds=not course.options.cluster)
        return running.crawl(self.folder, course)

    def keep_fresh(
        self,
        stop: threading.Event,
        on_progress: Callable[[Progress], None] | None = None,
        **options: Unpack[RunOptions],
    ) -> Iterator[CrawlSummary | WellheadError]:
        """Crawl whenever pages fall due or the settings change. A failure only pauses it."""
        from wellhead.collection import running

        return running.keep_fresh(self.folder, running.course(options, on_progress, stop))

    @property
    def steps(self) -> Steps:
        """The crawl a step at a time: `init`, `inject`, `generate`, `fetch` and so on."""
        from wellhead.collection.steps import Steps

        return Steps(self.folder)

    @property
    def desk(self) -> Decisions:
        """Marks, removals, retries and stopping; these work while a crawl runs."""
        from wellhead.collection.desk import Decisions

        return Decisions(self.folder)

    def status(self) -> Status:
        from wellhead.collection.status import status

        return status(self.folder)

    def explain(self, url: str, *, quick: bool = False) -> Explanation:
        """`quick` looks for links to it only among the pages fetched around its discovery."""
        from wellhead.collection.explaining import explain

        return explain(self.folder, url, quick=quick)

    def readdb(self) -> WebDbView:
        from wellhead.collection.inside import WebDbView

        return WebDbView(self.folder)

    def readseg(self, segment: str) -> SegmentView:
        from wellhead.collection.inside import SegmentView

        return SegmentView(self.folder, segment)

    def import_files(
        self, *paths: PathName, on_skip: Callable[[str, str], None] | None = None
    ) -> IntakeSummary:
        """Take WARC, JSON Lines, and HTML, PDF and text files or folders of them."""
        from wellhead.collection import transfer

        return transfer.import_files(self.folder, [Path(path) for path in paths], on_skip)

    def export(self, file: BinaryIO, format: Literal["jsonl", "csv", "warc"] = "jsonl") -> None:
        from wellhead import formats

        if format == "warc":
            from wellhead.collection import transfer

            transfer.export_warc(self.folder, file)
        elif format == "csv":
            formats.write_csv(self.pages, file)
        elif format == "jsonl":
            formats.write_jsonl(self.pages(), file)
        else:
            raise InputError(f"there is no format {format!r}: choose jsonl, csv or warc")

    def publish(self, target: PathName) -> None:
        """Bring a copy of the index up to date; a server on that folder follows it."""
        from wellhead import index

        index.publish(find_index(self.folder), Path(target))

    def reindex(self) -> IntakeSummary:
        """Read the stored pages again under today's settings, and swap in the new index."""
        from wellhead.collection import access
        from wellhead.crawl import intake

        with access.writing(self.folder) as owner:
            return intake.reindex(owner)

    def check(self, *, repair: bool = False) -> CheckSummary:
        from wellhead.collection import access
        from wellhead.crawl import checking

        with access.locked(self.folder, then_requests=repair):
            return checking.check(self.folder, repair=repair)

    def extract(self, *paths: PathName, url: str | None = None) -> Iterator[Page]:
        """What would be read from saved pages, by this collection's rules if it has any."""
        from wellhead.collection import rules

        return rules.extract_saved(self.folder, [Path(path) for path in paths], url)

    def try_rule(self, site: SiteSettings, url: str) -> Page:
        """What a rule, saved or not, reads from the stored copy of a page."""
        from wellhead.collection import rules

        return rules.extract_stored(self.folder, url, site)

    def template(self, host: str, *, save: bool = False) -> Template:
        """Learn a site rule from that host's stored pages."""
        from wellhead.collection import rules

        return rules.learn(self.folder, host, save=save)

    def expansion(self, topic: str) -> Topic:
        """A topic as pages are judged by it: its threshold, and what the thesaurus added."""
        from wellhead.topic import expand

        return expand(self.settings().topic(topic), self.folder)

    def lexicon(
        self,
        topic: str,
        relevant: PathName,
        other: PathName,
        *,
        counting: Counting | None = None,
        min_weight: float | None = None,
    ) -> Lexicon:
        """Learn a topic's keywords and threshold from examples, and save them in the settings."""
        from wellhead.collection.learning import lexicon

        return lexicon(self.folder, topic, Path(relevant), Path(other), counting, min_weight)

    def train(
        self, examples: PathName, *, method: Method | None = None, features: Features | None = None
    ) -> Report:
        """Learn categories. What is left as None is chosen by cross-validation."""
        from wellhead.collection.learning import train

        return train(self.folder, Path(examples), method, features)

    def classify(self, texts: Iterable[str]) -> Iterator[Category]:
        from wellhead.collection.learning import classify

        return classify(self.folder, [texts] if isinstance(texts, str) else texts)
