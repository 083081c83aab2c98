"""Letting what the topics learn reorder the frontier."""

from collections.abc import Sequence
from pathlib import Path

from wellhead import topic, urls
from wellhead.crawl.discovery import Discovery
from wellhead.crawl.plan import Plan
from wellhead.store.rows import UrlRow
from wellhead.store.webdb import WebDb

_STATE = Path("models", "focus.bin")
_DEMOTE = (
    "UPDATE urls SET priority = priority / 1000"
    " WHERE state = 0 AND seed = 0 AND kind = 1 AND priority > 0.001"
)
"""Puts the links that were scored for another topic behind those that will be scored now."""


class Focus:
    def __init__(self, db: WebDb, plan: Plan, discovery: Discovery, steer: str | None) -> None:
        self._db = db
        self._discovery = discovery
        self._file = plan.folder / _STATE
        self._guide = topic.Guide(plan.topics, steer)
        self._unsaved = False
        if self._file.exists() and not self._guide.load(self._file):
            db.sql.execute(_DEMOTE)
            self._unsaved = True

    def learn(self, row: UrlRow, clues: bytes, link_keys: Sequence[int]) -> None:
        waiting_among = self._discovery.waiting_among
        self._guide.learn(row.key, clues, link_keys, waiting_among, seed=bool(row.seed))
        self._unsaved = True

    def mark(self, key: int, clues: bytes, relevant: bool) -> None:
        self._guide.mark(key, clues, relevant)
        self._unsaved = True

    def note_no_page(self, key: int, target: str | None) -> None:
        """The URL redirects to `target`, or there is nothing at it to learn from."""
        if target and self._discovery.waiting_among([urls.key(target)]):
            self._guide.redirect(key, urls.key(target))
        else:
            self._guide.forget(key)

    def reorder(self) -> None:
        self._db.set_priorities(self._guide.priorities())

    def reorder_if_worthwhile(self) -> None:
        if self._guide.has_news:
            self.reorder()

    def save(self) -> None:
        if self._unsaved:
            self._file.parent.mkdir(exist_ok=True)
            self._guide.save(self._file)
            self._unsaved = False
