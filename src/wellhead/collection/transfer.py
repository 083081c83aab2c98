"""Pages in from files, and out to them."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from wellhead import formats
from wellhead.collection import access, editing
from wellhead.crawl import intake
from wellhead.crawl.intake import IntakeSummary
from wellhead.errors import DamageError
from wellhead.formats import warc
from wellhead.settings.file import SettingsFile
from wellhead.store.segments import Segments


def import_files(
    folder: Path, paths: Sequence[Path], on_skip: Callable[[str, str], None] | None
) -> IntakeSummary:
    most_bytes = int(SettingsFile(folder).read().limits.body_megabytes * 2**20)
    skipped: Counter[str] = Counter()

    def skip(where: str, why: str) -> None:
        skipped["passed over"] += 1
        if on_skip:
            on_skip(where, why)

    # A first reading finds a bad line before any page is stored. A pipe can be read only once.
    deque(formats.read_sources([p for p in paths if not p.is_fifo()], most_bytes), maxlen=0)
    editing.create(folder)
    with access.writing(folder) as owner:
        summary = intake.import_sources(owner, formats.read_sources(paths, most_bytes, skip))
    summary.left_out |= skipped
    return summary


def export_warc(folder: Path, file: BinaryIO) -> None:
    """The stored responses; a page that came as text becomes a resource record."""
    segments = Segments(folder)
    with access.looking(folder) as db:
        for row in db.pages("shown ORDER BY segment, serial"):
            record = segments.raw(row.place())
            if len(record) != row.raw_length:
                raise DamageError(f"segment {row.segment} is cut short or was merged meanwhile")
            if not record:
                page = segments.page(row.place())
                text = f"{page.title}\n\n{page.text}".strip().encode()
                url = page.url or f"urn:wellhead:{page.id}"
                record = warc.resource_record(
                    url, row.changed_at, "text/plain; charset=utf-8", text
                )
            file.write(record)
