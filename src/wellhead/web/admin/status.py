"""The overview, the five queues and the hosts."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from wellhead.collection.editing import has_starting_points
from wellhead.store.rows import State
from wellhead.web.admin import crawling
from wellhead.web.admin.charts import chart
from wellhead.web.admin.visit import LAST_PAGE, ROWS_A_PAGE, Page, Visit

STATES = [state.name.lower() for state in State]


def overview(visit: Visit) -> Response:
    status = visit.collection.status()
    run = status.crawl or status.last_crawl
    samples = run.samples if run else []
    harvests = [(s.seconds, s.harvest_rate) for s in samples if s.harvest_rate is not None]
    return visit.render(
        "overview.html",
        status=status,
        states=STATES,
        run=run,
        speed=chart([(sample.seconds, sample.pages_per_second) for sample in samples]),
        harvest=chart(harvests, top=1),
        job=visit.jobs.latest("crawl"),
        has_seeds=has_starting_points(visit.settings),
    )


def queue(visit: Visit) -> Response:
    state = visit.parameter("state") or STATES[0]
    if state not in STATES:
        raise HTTPException(404)
    host, reason, page = visit.parameter("host"), visit.parameter("reason"), visit.page_number()
    rows = visit.collection.readdb().queue(
        state, host=host, reason=reason or None, n=ROWS_A_PAGE + 1, offset=(page - 1) * ROWS_A_PAGE
    )
    return visit.render(
        "queue.html",
        status=visit.collection.status(),
        states=STATES,
        state=state,
        host=host,
        reason=reason,
        rows=rows[:ROWS_A_PAGE],
        page=page,
        has_more=len(rows) > ROWS_A_PAGE and page < LAST_PAGE,
    )


def hosts(visit: Visit) -> Response:
    page = visit.page_number()
    rows = visit.collection.readdb().hosts(ROWS_A_PAGE + 1, (page - 1) * ROWS_A_PAGE)
    return visit.render(
        "hosts.html",
        status=visit.collection.status(),
        states=STATES,
        rows=rows[:ROWS_A_PAGE],
        page=page,
        has_more=len(rows) > ROWS_A_PAGE and page < LAST_PAGE,
    )


def retry(visit: Visit) -> Response:
    visit.collection.desk.retry(visit.text("target") or None)
    return visit.back("retry")


PAGES = [
    Page("/admin", overview, {"start": crawling.start, "stop": crawling.stop, "retry": retry}),
    Page("/admin/queue", queue, {"retry": retry}),
    Page("/admin/hosts", hosts),
]
