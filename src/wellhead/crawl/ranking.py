"""Link scores, anchors and duplicate groups: worked out, stored and given to the index.

The working out only reads, so a crawl does it on another thread with a connection of its own.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from wellhead import index, links, urls
from wellhead.links import duplicates
from wellhead.links.pagerank import Run
from wellhead.store import linkdb
from wellhead.store.linkdb import LinkDb
from wellhead.store.outcomes import Kind
from wellhead.store.segments import Segments
from wellhead.store.webdb import WebDb

_MOST_HOPS = 20
_FILE_ENDING = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)$", re.IGNORECASE)


def version(db: WebDb, internal_weight: float) -> str:
    """Changes whenever the analysis would."""
    return f"{db.id} {db.revision} {db.link_changes} {internal_weight}"


def score_links(db: WebDb, folder: Path, internal_weight: float, run: Run | None = None) -> LinkDb:
    rows = db.sql.execute(
        "SELECT key, host, ifnull(targets, x''), ifnull(anchors, x''), shown"
        " FROM pages JOIN urls USING (key) LEFT JOIN links USING (key)"
        " WHERE segment IS NOT NULL AND (shown OR refusal != '')"
    )
    redirects = {key: urls.key(target) for key, _, target in _redirects(db)}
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
    scores = (
        dict(zip(scored.keys.tolist(), scored.pagerank.tolist(), strict=True)) if scored else {}
    )

    def text_of(key: int) -> tuple[str, str]:
        row = db.page(key)
        assert row is not None
        page = segments.page(row.place())
        return page.title, page.text

    rows = db.sql.execute(
        "SELECT key, url, digest, signature, canonical FROM pages JOIN urls USING (key) WHERE shown"
    )
    pages = (
        (key, url, digest, signature, canonical and urls.key(canonical), scores.get(key, 1.0))
        for key, url, digest, signature, canonical in rows
    )
    return duplicates.group(pages, text_of)


def store_scores(db: WebDb, folder: Path, scored: LinkDb) -> None:
    linkdb.save(folder, scored)
    db.sql.execute("DELETE FROM scores")
    rows = zip(scored.keys.tolist(), scored.pagerank.tolist(), strict=True)
    db.sql.executemany("INSERT INTO scores VALUES (?, ?)", rows)


def store_groups(db: WebDb, groups: Mapping[int, int]) -> None:
    db.sql.execute("DELETE FROM copies")
    db.sql.executemany("INSERT INTO copies VALUES (?, ?)", sorted(groups.items()))


def signals(db: WebDb, scored: LinkDb | None) -> index.Signals:
    """The stored groups and names, with these scores or, before any analysis, equal ones."""
    if scored is None:
        shown = db.sql.execute("SELECT key FROM pages WHERE shown ORDER BY key")
        keys = np.fromiter((key for (key,) in shown), np.int64)
        no_links = np.zeros(len(keys) + 1, np.int64), np.zeros(0, np.int32)
        scored = LinkDb(keys, np.ones(len(keys), np.float32), *no_links, {})
    groups = dict(db.sql.execute("SELECT * FROM copies"))
    return index.Signals(
        keys=scored.keys,
        pagerank=scored.pagerank,
        groups=np.array([groups.get(key, key) for key in scored.keys.tolist()], np.int64),
        anchors=scored.anchors,
        aliases=_aliases(db),
        neighbours=(scored.offsets, scored.neighbours),
    )


def _redirects(db: WebDb) -> list[tuple[int, str, str]]:
    return db.sql.execute("SELECT key, url, target FROM urls WHERE target IS NOT NULL").fetchall()


def _aliases(db: WebDb) -> dict[int, list[str]]:
    """The other names under which sites gave us a page: terms asked for, and redirects."""
    redirects = _redirects(db)
    targets = {key: urls.key(target) for key, _, target in redirects}
    asked = dict(db.sql.execute("SELECT key, term FROM lookups WHERE kind = ?", (int(Kind.ENTRY),)))
    names = list(asked.items())
    for key, url, target in redirects:
        name = _last_name(url)
        if name and key not in asked and name != _last_name(target) and "\ufffd" not in name:
            names.append((key, name))
    aliases: dict[int, list[str]] = defaultdict(list)
    for key, name in sorted(names):
        for _ in range(_MOST_HOPS):
            key = targets.get(key, key)
        aliases[key].append(name)
    return dict(aliases)


def _last_name(url: str) -> str:
    path = "" if "?" in url else url.split("/", 3)[3].rstrip("/")
    name = unquote(_FILE_ENDING.sub("", path.rpartition("/")[2])).replace("_", " ")
    return "" if name.isdigit() or name == "index" else name
