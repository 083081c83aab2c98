"""The site as one ASGI application: the API, the pages and the console."""

from collections.abc import Mapping
from functools import cache
from time import perf_counter

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellhead.collection.reading import Reader, is_collection
from wellhead.errors import WellheadError
from wellhead.web import api, pages
from wellhead.web.metrics import Metrics
from wellhead.web.rendering import STATIC

SECURITY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    # The sites in the results do not learn what was searched for.
    (b"referrer-policy", b"same-origin"),
]
HANDLER_OF_PATH: Mapping[str, str] = dict.fromkeys(("/", "/entry", "/hot", "/page"), "page")


def create_app(reader: Reader, metrics: Metrics) -> ASGIApp:
    site = _site(reader, metrics)
    # The first search loads dictionaries; no visitor should wait for that.
    reader.searcher.search("石油 oil")

    @cache
    def console() -> ASGIApp:
        from wellhead.web.admin.app import create_console

        return create_console(reader)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        started, path, status = perf_counter(), scope["path"], 500
        handler = HANDLER_OF_PATH.get(path, "other")

        async def send_secured(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *SECURITY_HEADERS]
            await send(message)

        try:
            if endpoint := api.ENDPOINTS.get(path):
                # No router and no request object here: they would cost a fair part of a search.
                handler = endpoint.__name__
                status = await api.answer(endpoint, reader, scope, send)
            elif (path + "/").startswith("/admin/") and is_collection(reader.folder):
                handler = "admin"
                await console()(scope, receive, send_secured)
            else:
                await site(scope, receive, send_secured)
        finally:
            metrics.record(handler, status, perf_counter() - started)

    return app


def _site(reader: Reader, metrics: Metrics) -> Starlette:
    async def counters(_: object) -> PlainTextResponse:
        text = metrics.render(reader.searcher.count)
        return PlainTextResponse(text, media_type="text/plain; version=0.0.4")

    site = Starlette(
        routes=[
            *pages.ROUTES,
            Route("/metrics", counters),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        exception_handlers=dict.fromkeys((HTTPException, WellheadError, 500), pages.failure),
    )
    site.state.reader = reader
    return site
