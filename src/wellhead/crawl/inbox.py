"""Carrying out what people asked for through the desk while, or before, this owner ran."""

import os

from wellhead import urls
from wellhead.crawl import reasons
from wellhead.crawl.owner import Owner
from wellhead.store.desk import Marked, Removed, Retry, Stop
from wellhead.store.outcomes import Result
from wellhead.store.rows import State
from wellhead.store.webdb import standing


def drain(owner: Owner) -> bool:
    """Returns whether this process was asked to stop."""
    if not (requests := owner.desk.requests()):
        return False
    stop = False
    for _, request in requests:
        if isinstance(request, Stop):
            stop |= request.process == os.getpid()
        elif isinstance(request, Retry):
            _retry(owner, request.target)
        elif isinstance(request, Removed):
            owner.discovery.scope.removals = set(owner.desk.removals())
            owner.discovery.reconsider("key = ?", urls.key(request.target))
            owner.discovery.reconsider_hosts([request.target])
        else:
            _judge_again(owner, request)
    owner.commit()
    owner.desk.clear_through(requests[-1][0])
    return stop


def _retry(owner: Owner, target: str | None) -> None:
    db = owner.db
    condition = "state = 4 AND due IS NOT NULL AND (?1 IS NULL OR ?1 IN (host, url))"
    for row in db.walk(condition, target):
        before = standing(row)
        row.state, row.reason, row.detail, row.tries = State.WAITING, reasons.DUE, "", 0
        db.save_url(row, before)


def _judge_again(owner: Owner, request: Marked) -> None:
    key = urls.key(request.page)
    if chore := owner.rereading(key):
        for finished in owner.do_chores([chore]):
            if finished.outcome.result == Result.REREAD:
                clues = finished.outcome.clues
                owner.accept(finished)
                if owner.focus and clues:
                    owner.focus.mark(key, clues, request.relevant)
