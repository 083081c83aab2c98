"""Letting what the topics learn reorder the frontier."""

from collections.abc import Sequence
from pathlib import Path

from wellhead import topic
from wellhead.crawl.discovery import Discovery
from wellhead.crawl.plan import Plan
from wellhead.store.rows import UrlRow
from wellhead.store.webdb import WebDb

_STATE = Path("models", "focus.bin")


class Focus:
    def __init__(self, db: WebDb, plan: Plan, discovery: Discovery, steer: str | None) -> None:
        self._db = db
        self._discovery = discovery
        (plan.folder / _STATE).parent.mkdir(exist_ok=True)
        self._guide = topic.Guide(plan.topics, plan.folder / _STATE, steer=steer)
        self._unsaved = False

    def learn(self, row: UrlRow, clues: bytes, link_keys: Sequence[int]) -> None:
        waiting = self._discovery.waiting_among(link_keys)
        numbers = [number for number, key in enumerate(link_keys) if key in waiting]
        self._guide.learn(row.key, clues, link_keys, numbers, seed=bool(row.seed))
        self._unsaved = True

    def mark(self, key: int, clues: bytes, relevant: bool) -> None:
        self._guide.mark(key, clues, relevant)
        self._unsaved = True

    def reorder(self) -> None:
        self._db.set_priorities(self._guide.priorities())

    def save(self) -> None:
        if self._unsaved:
            self._guide.save()
            self._unsaved = False
