"""The robots.txt texts that go out with each lease, so that any worker can take any host."""

import time

from wellhead import urls
from wellhead.store.outcomes import Outcome
from wellhead.store.webdb import WebDb

_FRESH_SECONDS = 24 * 3600  # RFC 9309, 2.4


class RobotsCache:
    def __init__(self, db: WebDb, not_older_than: float = 0.0) -> None:
        self._db = db
        self._not_older_than = not_older_than
        self._unfolded: dict[str, tuple[str, float]] = {}

    def note(self, outcome: Outcome) -> None:
        """The `fetch` step folds nothing into the web DB, so a run remembers its own."""
        self._unfolded[urls.origin(outcome.url)] = outcome.detail, outcome.at

    def forget_noted(self) -> None:
        self._unfolded.clear()

    def of(self, host: str) -> dict[str, tuple[str, bool]]:
        origins = f"http://{host}", f"https://{host}"
        rows = self._db.sql.execute("SELECT * FROM robots WHERE origin IN (?, ?)", origins)
        known = {origin: (text, at) for origin, text, at in rows}
        known |= {origin: self._unfolded[origin] for origin in origins if origin in self._unfolded}
        oldest = max(self._not_older_than, time.time() - _FRESH_SECONDS)
        return {origin: (text, at >= oldest) for origin, (text, at) in known.items()}
