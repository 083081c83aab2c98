"""What an answer that brought no page means for its URL and for its host."""

import time
from http import HTTPStatus

from wellhead.crawl import reasons
from wellhead.crawl.messages import Task
from wellhead.fetch import Failure, Response
from wellhead.store.outcomes import Kind, Outcome, Result

_PAGE_STATUSES = (200, 203)
_HOST_STATUSES = (429, 503)
_HOST_FAILURES = (*reasons.NO_SERVER, "proxy failed", reasons.TIMED_OUT)
_PHRASES = {int(status): status.phrase for status in HTTPStatus}


def brings_page(answer: Response | Failure) -> bool:
    return isinstance(answer, Response) and answer.status in _PAGE_STATUSES


def outcome_of(task: Task, answer: Response | Failure) -> Outcome:
    outcome = Outcome(task.url, task.kind, Result.UNUSABLE, time.time())
    outcome.retry_after_seconds = answer.retry_after_seconds
    if isinstance(answer, Failure):
        outcome.reason, outcome.detail = answer.reason, answer.detail
        if answer.barred:
            outcome.result, outcome.reason = Result.GUARDED, reasons.GUARDED
        elif task.kind == Kind.ROBOTS or answer.reason in _HOST_FAILURES:
            outcome.result = Result.HOST_FAILED
        elif answer.transient:
            outcome.result = Result.FAILED
        return outcome

    outcome.status = status = answer.status
    if status == 304 and (task.etag or task.last_modified):
        outcome.result = Result.UNCHANGED
        outcome.etag, outcome.last_modified = task.etag, task.last_modified
        return outcome
    if target := answer.location:
        outcome.result, outcome.target = Result.REDIRECT, target
        return outcome
    outcome.reason = f"HTTP {status}"
    outcome.detail = f"The server answered {status} {_PHRASES.get(status, '')}".strip() + "."
    if status in (404, 410) and task.kind == Kind.ENTRY:
        outcome.result, outcome.reason = Result.SKIPPED, reasons.NO_SUCH_ENTRY
    elif status in (404, 410):
        outcome.result = Result.GONE
    elif status in _HOST_STATUSES or (status >= 500 and outcome.retry_after_seconds):
        outcome.result = Result.HOST_FAILED
    elif status >= 500 or status == 408:
        outcome.result = Result.FAILED
    return outcome
