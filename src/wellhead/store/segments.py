"""The `segments/` folder: segments in the order of their making, named by their UTC time."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from wellhead import files
from wellhead.errors import InputError
from wellhead.records import Page
from wellhead.store.outcomes import Place
from wellhead.store.segment import (
    CHECKPOINT,
    PARSED,
    RAW,
    Manifest,
    Segment,
    fetchlist_name,
    unpack_page,
)

_NAME = "%Y%m%d%H%M%S"


class Segments:
    def __init__(self, collection: Path) -> None:
        self.folder = collection / "segments"
        # Segments are made and unmade under this name, so that none is ever seen in part.
        self._aside = self.folder / ".aside"

    def __iter__(self) -> Iterator[Segment]:
        return map(Segment, sorted(self.folder.glob("[0-9]" * 14)))

    def named(self, name: str) -> Segment:
        """The segment of that name, which may be given as its path."""
        for segment in self:
            if segment.name == Path(name).name:
                return segment
        raise InputError(f"there is no segment {name} in {self.folder}")

    def create(self, fetchlists: Sequence[Sequence[str]] = ()) -> Segment:
        moment = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        for segment in list(self)[-1:]:
            moment = max(moment, datetime.strptime(segment.name, _NAME) + timedelta(seconds=1))
        shutil.rmtree(self._aside, ignore_errors=True)
        self._aside.mkdir(parents=True)
        for number, urls in enumerate(fetchlists):
            lines = "".join(f"{url}\n" for url in urls)
            files.replace(self._aside / fetchlist_name(number), lines.encode())
        Segment(self._aside).write_manifest(Manifest(generated=bool(fetchlists)))
        folder = self._aside.rename(self.folder / moment.strftime(_NAME))
        files.sync_folder(self.folder)
        return Segment(folder)

    def delete(self, segment: Segment) -> None:
        shutil.rmtree(self._aside, ignore_errors=True)
        shutil.rmtree(segment.folder.rename(self._aside))

    def checkpoint(self) -> Path | None:
        """The newest copy of the web DB that `merge` left in place of the records it dropped."""
        return max(self.folder.glob(f"[0-9]*/{CHECKPOINT}"), default=None)

    def raw(self, place: Place) -> bytes:
        return Segment(self.folder / place.segment).read(RAW, place.raw_offset, place.raw_length)

    def parsed(self, place: Place) -> bytes:
        segment = Segment(self.folder / place.segment)
        return segment.read(PARSED, place.parsed_offset, place.parsed_length)

    def page(self, place: Place) -> Page:
        return unpack_page(self.parsed(place))
