"""Link scores, anchors and duplicate groups: worked out, stored and given to the index.

The working out only reads, so a crawl does it on another thread with a connection of its own.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from wellhead import index, links, urls
from wellhead.crawl import naming
from wellhead.links import duplicates
from wellhead.links.columns import KeyTable
from wellhead.links.pagerank import Run
from wellhead.store import linkdb
from wellhead.store.linkdb import LinkDb
from wellhead.store.outcomes import digest_of
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_ROWS_AT_ONCE = 2000
_NO_SCORES = LinkDb(
    np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(1, np.int64), np.zeros(0, np.int32), {}
)


def version(db: WebDb, internal_weight: float) -> str:
    """Changes whenever the analysis would."""
    return f"{db.id} {db.revision} {db.link_changes} {internal_weight}"


def score_links(db: WebDb, folder: Path, internal_weight: float, run: Run | None = None) -> LinkDb:
    rows = db.sql.execute(
        "SELECT key, host, ifnull(targets, x''), ifnull(anchors, x''), shown"
        " FROM pages JOIN urls USING (key) LEFT JOIN links USING (key)"
        " WHERE segment IS NOT NULL AND (shown OR refusal != '')"
    )
    moved = db.sql.execute("SELECT key, target FROM urls WHERE target IS NOT NULL")
    redirects = {key: urls.key(target) for key, target in moved}
    found = links.analyse(
        map(links.LinkedPage._make, rows),
        redirects,
        internal_weight,
        scratch=scratch(folder),
        run=run,
    )
    return LinkDb(found.keys, found.pagerank, *found.neighbours, found.anchors)


def scratch(folder: Path) -> Path:
    return folder / ".scratch"


def group_copies(db: WebDb, segments: Segments, scored: LinkDb | None) -> dict[int, int]:
    def text_of(key: int) -> tuple[str, str]:
        row = db.page(key)
        assert row is not None
        page = segments.page(row.place())
        return page.title, page.text

    return duplicates.group(_candidates(db, scored or _NO_SCORES), text_of)


def _candidates(db: WebDb, scored: LinkDb) -> Iterator[duplicates.StoredPage]:
    places, scores = KeyTable(scored.keys), np.pad(scored.pagerank, (0, 1), constant_values=1)
    rows = db.sql.execute(
        "SELECT key, url, digest, signature, canonical, title"
        " FROM pages JOIN urls USING (key) WHERE shown"
    )
    while some := rows.fetchmany(_ROWS_AT_ONCE):
        found = scores[places.find(np.array([row[0] for row in some], np.int64))].tolist()
        for (key, url, digest, signature, canonical, title), score in zip(some, found, strict=True):
            if digest != digest_of(title, ""):  # Pages without text are no copies of each other.
                yield key, url, digest, signature, canonical and urls.key(canonical), score


def store_scores(db: WebDb, folder: Path, scored: LinkDb) -> None:
    linkdb.save(folder, scored)
    db.sql.execute("DELETE FROM scores")
    rows = zip(scored.keys.tolist(), scored.pagerank.tolist(), strict=True)
    db.sql.executemany("INSERT INTO scores VALUES (?, ?)", rows)


def store_groups(db: WebDb, groups: Mapping[int, int]) -> None:
    db.sql.execute("DELETE FROM copies")
    db.sql.executemany("INSERT INTO copies VALUES (?, ?)", sorted(groups.items()))
    db.put("grouped_at", db.revision)


def signals(db: WebDb, scored: LinkDb | None) -> index.Signals:
    """The stored groups and names, with these scores; pages that came since have the mean."""
    scored = scored or _NO_SCORES
    groups = _standing_groups(db)
    later = np.setdiff1d(np.fromiter(groups, np.int64), scored.keys, assume_unique=True)
    keys = np.append(scored.keys, later)
    return index.Signals(
        keys=keys,
        pagerank=np.pad(scored.pagerank, (0, len(later)), constant_values=1),
        groups=np.array([groups.get(key, key) for key in keys.tolist()], np.int64),
        anchors=scored.anchors,
        aliases=naming.aliases(db),
        neighbours=(np.pad(scored.offsets, (0, len(later)), "edge"), scored.neighbours),
    )


def _standing_groups(db: WebDb) -> dict[int, int]:
    """A page that has changed or gone since the grouping leaves; if it led, a copy takes over."""
    query = "SELECT key, original FROM copies CROSS JOIN pages USING (key) WHERE revision <= ?"
    members = dict(db.sql.execute(query, (db.get("grouped_at"),)))
    heirs: dict[int, int] = {}
    return {
        key: original if original in members else heirs.setdefault(original, key)
        for key, original in members.items()
    }
