"""The state machine of one URL: what each outcome does to its state and to its next visit."""

from itertools import takewhile

import msgspec

from wellhead.crawl import reasons
from wellhead.settings.crawl import CrawlSettings
from wellhead.store.outcomes import Kind, Outcome, Result
from wellhead.store.rows import Attempt, State, UrlRow, history

MAX_TRIES = 4
"""In one run, 1, 2 and 4 seconds apart. A time-out is slow, so it counts twice."""
_LATER_RETRY_SECONDS = 600.0
_HISTORY = 10
_DAY = 86_400.0
_OUTAGE_SECONDS = _DAY

_TEMPORARY_STATUSES = (302, 303, 307)
_FAILURES = (Result.FAILED, Result.HOST_FAILED)
_STATE_AFTER = {
    Result.GONE: State.ERROR,
    Result.SKIPPED: State.DISCARDED,
    Result.GUARDED: State.DISCARDED,
    Result.UNUSABLE: State.ERROR,
    Result.FAILED: State.ERROR,
    Result.HOST_FAILED: State.ERROR,
}


def withdraws_page(outcome: Outcome) -> bool:
    """Only the site's own clear word takes a stored page away. A failure never does."""
    if outcome.result == Result.READ:
        return outcome.content is None
    return outcome.result in (Result.GONE, Result.SKIPPED, Result.REDIRECT)


def as_outage(row: UrlRow, redirect: Outcome) -> Outcome:
    """For a stored page. A site under maintenance sends every URL to one notice, for a while."""
    if redirect.status not in _TEMPORARY_STATUSES or redirect.kind == Kind.IMPORT:
        return redirect
    run = takewhile(lambda tried: tried.reason == reasons.TEMPORARY_REDIRECT, history(row)[::-1])
    if any(redirect.at - tried.at > _OUTAGE_SECONDS for tried in run):
        return redirect
    detail = f"To {redirect.target}. The stored page is kept until this has lasted a day."
    return msgspec.structs.replace(
        redirect, result=Result.UNUSABLE, reason=reasons.TEMPORARY_REDIRECT, detail=detail
    )


def rest(row: UrlRow, refusal: str | None) -> None:
    """Set the state of a URL that was read well. `refusal` is None when it holds no page."""
    row.state = State.DISCARDED if refusal else State.DONE
    row.reason = reasons.LISTING if refusal is None else refusal or reasons.INDEXED
    row.detail = ""


def advance(row: UrlRow, outcome: Outcome, refusal: str | None, crawl: CrawlSettings) -> None:
    """Apply one fetch. `refusal` is that of the page which is stored afterwards, if any."""
    result = outcome.result
    if result in (Result.READ, Result.UNCHANGED):
        rest(row, refusal)
        row.etag, row.last_modified, row.target = outcome.etag, outcome.last_modified, None
    elif result == Result.REDIRECT:
        row.state, row.reason, row.detail = State.DONE, reasons.REDIRECT, f"To {outcome.target}"
    else:
        row.state, row.reason, row.detail = _STATE_AFTER[result], outcome.reason, outcome.detail
    if withdraws_page(outcome) and result != Result.READ:
        row.etag, row.last_modified, row.target = None, None, outcome.target
    spent = 2 if outcome.reason == reasons.TIMED_OUT else 1
    row.tries = row.tries + spent if result in _FAILURES else 0
    if row.kind != Kind.IMPORT:
        _schedule(row, outcome, crawl)
    row.fetched_at = outcome.at
    attempt = Attempt(outcome.at, int(result), outcome.status, outcome.reason, row.detail)
    row.history = msgspec.msgpack.encode([*history(row)[1 - _HISTORY :], attempt])


def _schedule(row: UrlRow, outcome: Outcome, crawl: CrawlSettings) -> None:
    interval = row.interval_seconds or crawl.revisit_days * _DAY
    if row.tries:
        if row.tries < MAX_TRIES:
            wait = 2.0 ** (row.tries - 1)
        else:
            wait = min(_LATER_RETRY_SECONDS * 2.0 ** min(row.tries - MAX_TRIES, 20), interval)
        row.due = outcome.at + max(wait, outcome.retry_after_seconds or 0)
        return
    # A bound never pulls in an interval that the user set beyond it.
    if row.fetched_at is not None and outcome.result == Result.READ:
        interval = max(interval / 2, min(interval, crawl.min_revisit_days * _DAY))
    elif row.fetched_at is not None:
        interval = min(interval * 1.5, max(interval, crawl.max_revisit_days * _DAY))
    row.interval_seconds = interval
    row.due = outcome.at + interval
