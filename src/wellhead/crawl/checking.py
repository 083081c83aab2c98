"""`check`: holding segments, web DB and index against each other, and rebuilding what is wrong.

A store that is merely behind the one before it is not damaged: the next writer rolls it forward.
"""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from wellhead import index
from wellhead.crawl import inbox, merging, reasons
from wellhead.crawl.owner import Owner, owning
from wellhead.crawl.plan import Plan
from wellhead.errors import DamageError
from wellhead.formats import warc
from wellhead.store import checkpoint, linkdb, webdb
from wellhead.store.desk import Desk
from wellhead.store.outcomes import Kind, Place
from wellhead.store.rows import State
from wellhead.store.segment import CHECKPOINT, JOURNAL, Segment
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb, standing


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    bad_segments: set[str] = field(default_factory=set)
    bad_webdb: bool = False
    bad_index: bool = False


class CheckSummary(Struct):
    problems: list[str]
    lost_pages: int
    """Those whose stored copy a repair could not save; crawled ones are queued again."""


def check(folder: Path, *, repair: bool) -> CheckSummary:
    """The caller holds the writer's lock."""
    plan = Plan.load(folder)
    Desk(folder).close()  # No repair can help it, so its damage is an error.
    findings = _examine(folder)
    return CheckSummary(findings.problems, _repair(plan, findings) if repair else 0)


def _examine(folder: Path) -> Findings:
    findings = Findings()
    segments = Segments(folder)
    for segment in segments:
        if problem := _segment_problem(segments, segment):
            findings.problems.append(f"segment {segment.name}: {problem}")
            findings.bad_segments.add(segment.name)
    try:
        if not (folder / webdb.NAME).exists():
            if not any(segments):
                return findings
            raise DamageError("it is missing")
        with closing(WebDb(folder)) as db:
            _examine_webdb(db, segments, findings)
            if problem := _index_problem(db, folder / "index"):
                findings.problems.append(f"index: {problem}")
                findings.bad_index = True
    except (DamageError, sqlite3.DatabaseError) as error:
        findings.problems.append(f"web DB: {error}")
        findings.bad_webdb = findings.bad_index = True
    return findings


def _repair(plan: Plan, findings: Findings) -> int:
    folder = plan.folder
    for name in findings.bad_segments:
        saved = Segments(folder).folder / name / CHECKPOINT
        if saved.exists() and not checkpoint.is_whole(saved):
            saved.rename(saved.with_suffix(".damaged"))
    if findings.bad_webdb:
        webdb.delete(folder)
    with owning(plan) as owner:
        lost = _drop_lost_pages(owner, findings.bad_segments)
        if findings.bad_segments:
            old = [Segment(owner.segments.folder / name) for name in findings.bad_segments]
            owner.fold_pending(s for s in owner.pending if s.name in findings.bad_segments)
            merging.retire(owner, old, keep_aside=True)
        owner.open_index(rebuild=findings.bad_index)
        inbox.drain(owner)
        if findings.bad_index or linkdb.load(folder) is None:
            owner.db.put("ranked", "")
        owner.rank()
    return lost


def _is_readable(segments: Segments, place: Place) -> bool:
    try:
        if place.raw_length:
            warc.read_record(segments.raw(place))
        if place.parsed_length:
            segments.page(place)
    except DamageError:
        return False
    return True


def _segment_problem(segments: Segments, segment: Segment) -> str | None:
    sealed = segment.manifest().sealed
    if any(segment.size(part) != size for part, size in (sealed or {}).items()):
        return "its files are not as they were sealed"
    if (segment.folder / CHECKPOINT).exists() and not checkpoint.is_whole(
        segment.folder / CHECKPOINT
    ):
        return "its checkpoint is damaged"
    unreadable = 0
    for end, records in segment.batches():
        if records is None and (sealed or end < segment.size(JOURNAL)):
            return "its journal is damaged"
        unreadable += sum(not _is_readable(segments, place) for _, place in records or ())
    return f"{unreadable} records cannot be read" if unreadable else None


def _examine_webdb(db: WebDb, segments: Segments, findings: Findings) -> None:
    if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
        raise DamageError(" ".join(verdict.split()))
    sizes = {segment.name: segment.size(JOURNAL) for segment in segments}
    for name, folded in db.sql.execute("SELECT name, folded FROM segments WHERE closed < 2"):
        if sizes.get(name, -1) < folded and name not in findings.bad_segments:
            findings.problems.append(
                f"segment {name}: {'cut short' if name in sizes else 'missing'}"
            )
            findings.bad_segments.add(name)
    counted = db.value("SELECT ifnull(sum(count), 0) FROM reasons")
    if counted != db.value("SELECT count(*) FROM urls WHERE kind != ?", int(Kind.SITEMAP)):
        raise DamageError("URLs are missing from it")
    if db.shown != db.value("SELECT count(*) FROM pages JOIN urls USING (key) WHERE shown"):
        raise DamageError("pages are missing from it")


def _index_problem(db: WebDb, folder: Path) -> str | None:
    if not index.is_index(folder):
        return "it is missing" if db.get("has_index") else None
    try:
        (database, revision), keys = index.inspect(folder)
    except DamageError as error:
        return str(error)
    if database not in ("", db.id) or revision > db.revision:
        return "it was built from another web DB"
    held = set(keys.tolist())
    missing = 0
    for key, shown, changed in db.sql.execute("SELECT key, shown, revision FROM pages"):
        missing += shown and changed <= revision and key not in held
        if shown or changed > revision:
            held.discard(key)
    return f"{missing} pages are missing and {len(held)} are left over" if missing or held else None


def _drop_lost_pages(owner: Owner, bad_segments: set[str]) -> int:
    db = owner.db
    pages = (page for name in bad_segments for page in db.pages("segment = ?", name))
    lost = [page for page in pages if not _is_readable(owner.segments, page.place())]
    for page in lost:
        owner.updater.withdraw(page)
        if (row := db.url(page.key)) is None:
            continue
        before = standing(row)
        row.etag = row.last_modified = None
        if row.reason not in reasons.BY_RULE:
            row.state = State.ERROR if row.kind == Kind.IMPORT else State.WAITING
            row.reason, row.detail = reasons.DAMAGED, ""
        db.save_url(row, before)
    return len(lost)
