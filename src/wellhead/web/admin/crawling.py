"""The crawl's settings, and starting and stopping it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from starlette.responses import Response

from wellhead.collection import uploads
from wellhead.collection.editing import has_starting_points
from wellhead.crawl.options import require_ray
from wellhead.errors import InputError
from wellhead.settings.crawl import CrawlSettings
from wellhead.web.admin.visit import Page, Visit, redirect

_USUAL = CrawlSettings()


def show(visit: Visit) -> Response:
    return visit.render(
        "crawl.html",
        crawl=visit.settings.crawl,
        topics=[(topic.name, topic.name) for topic in visit.settings.topics],
        status=visit.collection.status(),
        job=visit.jobs.latest("crawl"),
    )


def save(visit: Visit) -> Response:
    _save(visit)
    return visit.back("saved")


def save_and_start(visit: Visit) -> Response:
    minutes = visit.number("minutes", visit.say("Stop after minutes"), 0.01, 10**6)
    topic = visit.text("topic")
    if topic:
        visit.settings.topic(topic)
    _save(visit)
    return launch(visit, topic, minutes and minutes * 60, refresh=bool(visit.text("refresh")))


def start(visit: Visit) -> Response:
    return launch(visit, visit.text("topic"))


def launch(
    visit: Visit, topic: str, seconds: float | None = None, *, refresh: bool = False
) -> Response:
    settings = visit.collection.settings()
    if topic:
        settings.topic(topic)
    if not has_starting_points(settings):
        raise InputError(visit.say("There is nowhere to start: add a seed first."))
    visit.jobs.crawl(topic=topic, seconds=seconds, refresh=refresh)
    return redirect("/admin", done="start")


def stop(visit: Visit) -> Response:
    # A crawl that is only starting does not read its requests yet.
    if not visit.collection.desk.stop():
        visit.jobs.stop("crawl")
    return redirect("/admin", done="stop")


def add_seed_file(visit: Visit) -> Response:
    with TemporaryDirectory(prefix=".upload-", dir=visit.reader.folder) as folder:
        path = uploads.save(visit.uploads("seed_file", required=True), Path(folder))
        visit.collection.configure(seeds_file=path, try_seeds=False)
    return visit.back("saved")


def _save(visit: Visit) -> None:
    crawl, search = visit.settings.crawl, visit.settings.search
    delay = visit.number("delay_seconds", visit.say("Delay in seconds"), 0, 86_400)
    per_host = visit.whole("per_host", visit.say("Connections to a host"), 1, 64)
    cluster = visit.text("cluster") or None
    if cluster and cluster != crawl.cluster:
        require_ray()
    visit.save(
        replace(
            crawl,
            seeds=visit.seeds("seeds", crawl.seeds),
            scope=visit.text("scope") or crawl.scope,
            depth=visit.whole("depth", visit.say("Links from a seed"), 0, 100_000),
            include=visit.lines("include"),
            exclude=visit.lines("exclude"),
            delay_seconds=_USUAL.delay_seconds if delay is None else delay,
            per_host=per_host or _USUAL.per_host,
            workers=visit.whole("workers", visit.say("Workers"), 1, 1024),
            max_pages=visit.whole("max_pages", visit.say("Pages in one run"), 1, 10**12),
            contact=visit.text("contact"),
            cluster=cluster,
        ),
        replace(search, name=visit.text("engine_name") or search.name),
    )


PAGES = [
    Page(
        "/admin/crawl",
        show,
        {"save": save, "start": save_and_start, "stop": stop, "seed-file": add_seed_file},
    )
]
