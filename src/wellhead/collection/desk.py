"""People's decisions about pages, and their requests to a running crawl."""

from contextlib import closing
from pathlib import Path

from wellhead import urls
from wellhead.collection import access, inside
from wellhead.crawl import live
from wellhead.errors import InputError
from wellhead.settings.file import SettingsFile
from wellhead.store.desk import Desk, Retry, Stop


class Decisions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def mark(self, url: str, *, relevant: bool, topic: str | None = None) -> None:
        """Say that a stored page is on or off one topic, or all. The crawl learns from it."""
        settings = SettingsFile(self._folder).read()
        tables = settings.topics if topic is None else [settings.topic(topic)]
        if not tables:
            raise InputError("there is no topic to mark the page for")
        with access.looking(self._folder) as db:
            row = inside.known_row(db, url)
            if not db.stored_page(row.key):
                raise InputError(f"there is no stored copy of {url}")
        with access.at_desk(self._folder) as desk:
            desk.mark(row.url, [table.name for table in tables], relevant)

    def marks(self) -> dict[str, dict[str, bool]]:
        """By page and topic."""
        access.require(self._folder)
        with closing(Desk(self._folder)) as desk:
            return desk.marks()

    def remove(self, url: str, *, whole_host: bool = False) -> str:
        """Keep a page or its host out of results and crawls. Returns the name for `restore`."""
        with access.looking(self._folder) as db:
            target = urls.host(urls.from_user(url)) if whole_host else inside.page_id(db, url)
        with access.at_desk(self._folder) as desk:
            desk.set_removed(target, True)
        return target

    def restore(self, target: str) -> None:
        if target not in self.removals():
            raise InputError(f"{target} was not removed")
        with access.at_desk(self._folder) as desk:
            desk.set_removed(target, False)

    def removals(self) -> list[str]:
        access.require(self._folder)
        with closing(Desk(self._folder)) as desk:
            return desk.removals()

    def retry(self, target: str | None = None) -> None:
        """Queue failed URLs again: one URL, one host's, or all."""
        with access.at_desk(self._folder) as desk:
            desk.post(Retry(target))

    def stop(self) -> bool:
        """Ask the running crawl to stop, whoever started it. False if there is none."""
        if progress := live.current(self._folder):
            with access.at_desk(self._folder) as desk:
                desk.post(Stop(progress.process))
        return progress is not None
