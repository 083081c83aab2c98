"""`merge`: freeing the space of records that newer ones have made obsolete.

Each step leaves a whole collection. Live pages are copied into a new segment; a checkpoint of the
web DB then stands for all that the old segments taught it; only then are they deleted.
"""

import shutil
from array import array
from collections.abc import Collection

from msgspec import Struct

from wellhead.crawl import ranking
from wellhead.crawl.messages import Finished
from wellhead.crawl.owner import Owner
from wellhead.store import checkpoint
from wellhead.store.outcomes import Kind, Outcome, Result
from wellhead.store.segment import CHECKPOINT, PARSED, Segment

_COPIES_A_COMMIT = 50_000


class MergeSummary(Struct):
    deleted_segments: int
    freed_bytes: int


def merge(owner: Owner) -> MergeSummary:
    before = _size(owner)
    query = "SELECT segment, sum(parsed_length) FROM pages WHERE segment IS NOT NULL GROUP BY 1"
    live_bytes = dict(owner.db.sql.execute(query))
    pending = {segment.name for segment in owner.pending}
    wasteful = [
        segment
        for segment in owner.segments
        if segment.name not in pending and live_bytes.get(segment.name, -1) < segment.size(PARSED)
    ]
    # Segments with no page at all go too, but they alone are not worth a new checkpoint.
    deleted = retire(owner, wasteful) if any(s.size(PARSED) for s in wasteful) else 0
    indexer = owner.open_index()
    indexer.submit(lambda writer: writer.compact())
    indexer.wait()
    return MergeSummary(deleted, before - _size(owner))


def retire(owner: Owner, old: Collection[Segment], keep_aside: bool = False) -> int:
    """Do without these segments. Damaged ones are kept aside rather than deleted."""
    db, segments = owner.db, owner.segments
    names = {segment.name for segment in old}
    query = "SELECT key, segment FROM pages WHERE segment IS NOT NULL ORDER BY segment, serial"
    moving = array("q", (key for key, segment in db.sql.execute(query) if segment in names))
    for count, key in enumerate(moving, 1):
        page, url = db.page(key), db.value("SELECT url FROM urls WHERE key = ?", key)
        assert page is not None
        outcome = Outcome(url, Kind.PAGE, Result.MOVED, page.changed_at)
        owner.accept(Finished(outcome, segments.raw(page.place()), segments.parsed(page.place())))
        if count % _COPIES_A_COMMIT == 0:
            owner.commit()
    if (home := owner.seal()) is None:
        home = segments.create()
        owner.fold_segment(home)
    # Marked, not forgotten: if we are killed now, the old segments must not be folded in again.
    db.sql.executemany("UPDATE segments SET closed = 2 WHERE name = ?", [(n,) for n in names])
    owner.commit()
    checkpoint.write(db, home.folder / CHECKPOINT, ranking.scratch(owner.folder))
    for segment in segments:
        if segment.name in names and keep_aside:
            (owner.folder / "damaged").mkdir(exist_ok=True)
            shutil.move(segment.folder, owner.folder / "damaged" / segment.name)
        elif segment.name in names:
            segments.delete(segment)
        elif segment.name != home.name:
            (segment.folder / CHECKPOINT).unlink(missing_ok=True)
    return len(names)


def _size(owner: Owner) -> int:
    folders = (owner.segments.folder, owner.folder / "index")
    return sum(path.stat().st_size for f in folders for path in f.rglob("*") if path.is_file())
