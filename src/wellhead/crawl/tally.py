"""The web DB's running counts, as a crawl and `status` show them. None depends on its size."""

import time

from wellhead.crawl import reasons
from wellhead.crawl.options import Trouble
from wellhead.records import iso
from wellhead.store.rows import State
from wellhead.store.webdb import WebDb


def counts(db: WebDb) -> dict[str, int]:
    found = dict(db.sql.execute("SELECT state, sum(count) FROM reasons GROUP BY state"))
    return {state.name.lower(): found.get(state, 0) for state in State} | {"indexed": db.shown}


def by_reason(db: WebDb, state: State) -> dict[str, int]:
    query = "SELECT reason, count FROM reasons WHERE state = ? AND count ORDER BY count DESC"
    return dict(db.sql.execute(query, (int(state),)))


def harvest_rate(db: WebDb) -> float | None:
    """The share of the judged pages that were on a topic."""
    judged = db.shown + by_reason(db, State.DISCARDED).get(reasons.OFF_TOPIC, 0)
    return round(db.shown / judged, 4) if judged else None


def troubles(db: WebDb, most: int = 50) -> list[Trouble]:
    """The hosts whose last answer was a failure of the whole host."""
    rows = db.sql.execute("SELECT host, reason, detail, not_before FROM troubles LIMIT ?", (most,))
    return [
        Trouble(host, reason, detail, iso(not_before) if not_before > time.time() else None)
        for host, reason, detail, not_before in rows
    ]
