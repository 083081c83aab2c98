"""Stored pages: one URL's story and the decisions about it; categories; reindexing."""

from starlette.responses import Response

from wellhead.errors import InputError
from wellhead.web.admin import status, topics
from wellhead.web.admin.visit import Page, Visit, redirect
from wellhead.web.api import read_query

SHOWN_HITS = 20
SHOWN_REMOVALS = 500


def show(visit: Visit) -> Response:
    query = read_query(visit.request.query_params).strip()
    return visit.render(
        "pages.html",
        query=query,
        # Past the reader, so that the administrator's searches are not counted as visitors'.
        hits=visit.reader.searcher.search(query, n=SHOWN_HITS).hits if query else [],
        status=visit.collection.status(),
        removals=visit.collection.desk.removals()[:SHOWN_REMOVALS],
        reindexing=visit.jobs.latest("reindex"),
        training=visit.jobs.latest("train"),
    )


def explain(visit: Visit) -> Response:
    url, story, trouble = visit.parameter("url"), None, None
    try:
        story = visit.collection.explain(url, quick=True) if url else None
    except InputError as error:
        trouble = str(error)
    desk = visit.collection.desk
    return visit.render(
        "explain.html",
        url=url,
        story=story,
        trouble=trouble,
        marks=desk.marks(),
        is_removed=story is not None and story.url in desk.removals(),
    )


def remove(visit: Visit) -> Response:
    visit.collection.desk.remove(visit.text("target"), whole_host=visit.text("host") == "1")
    return visit.back("decided")


def restore(visit: Visit) -> Response:
    visit.collection.desk.restore(visit.text("target"))
    return visit.back("decided")


def train(visit: Visit) -> Response:
    visit.jobs.train(visit.uploads("examples", required=True))
    return visit.back("job")


def reindex(visit: Visit) -> Response:
    visit.jobs.reindex()
    return redirect("/admin/pages", done="job")


_DECISIONS = {"remove": remove, "restore": restore}
PAGES = [
    Page("/admin/pages", show, _DECISIONS | {"train": train, "reindex": reindex}),
    Page("/admin/explain", explain, _DECISIONS | {"mark": topics.mark, "retry": status.retry}),
]
