"""The console's routes. Every page passes through `guarded`; only the login form does not."""

from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wellhead.collection.reading import Reader
from wellhead.errors import BusyError, InputError, WellheadError
from wellhead.settings.file import StaleEditError
from wellhead.web.admin import crawling, gate, pages, sites, status, topics, wanted
from wellhead.web.admin.visit import MAX_UPLOAD_BYTES, Page, Visit, redirect
from wellhead.web.pages import failure

MAX_FIELD_BYTES = 8 * 2**20
MAX_FILES = 10_000

PAGES = [
    *(page for part in (status, topics, crawling, wanted, sites, pages) for page in part.PAGES),
    Page("/admin/logout", lambda _: redirect("/admin"), {"out": lambda v: gate.logout(v.request)}),
]


def create_console(reader: Reader) -> Starlette:
    methods = ("GET", "POST")
    console = Starlette(
        routes=[
            Route(gate.LOGIN, gate.login, methods=methods, max_body_size=gate.MAX_LOGIN_BYTES),
            *(Route(page.path, guarded(page), methods=methods) for page in PAGES),
        ],
        exception_handlers=dict.fromkeys((HTTPException, WellheadError, 500), failure),
        max_body_size=MAX_UPLOAD_BYTES,
    )
    console.state.reader = reader
    return console


def guarded(page: Page) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        # Before the body is read: a stranger cannot make us store an upload.
        session = await run_in_threadpool(gate.session_of, request)
        if session is None:
            return redirect(gate.LOGIN)
        token = gate.form_token(session)
        if request.method != "POST":
            response = await run_in_threadpool(_answer, page, Visit(request, token))
        else:
            async with request.form(max_files=MAX_FILES, max_part_size=MAX_FIELD_BYTES) as form:
                gate.require_token(request, form, session)
                response = await run_in_threadpool(_answer, page, Visit(request, token, form))
        response.headers["cache-control"] = "no-store"
        return response

    return endpoint


def _answer(page: Page, visit: Visit) -> Response:
    try:
        return _act(page, visit) if visit.request.method == "POST" else page.show(visit)
    except WellheadError as error:
        response = visit.render("trouble.html", cause=str(error))
        response.status_code = 400 if isinstance(error, InputError) else 503
        return response


def _act(page: Page, visit: Visit) -> Response:
    action = page.actions.get(visit.text("do"))
    if action is None:
        raise HTTPException(400, "the form names no action of this page")
    try:
        visit.require_current()
        return action(visit)
    except StaleEditError:
        visit.is_stale = True
        visit.refusal = visit.say(
            "The settings were changed elsewhere after this page was opened. "
            "Copy what you typed, open the page again, and repeat your change."
        )
    except BusyError:
        visit.refusal = visit.say("Another job is running. Stop it, or wait until it has ended.")
    except (WellheadError, OSError) as error:
        visit.refusal = str(error).replace(f"{visit.reader.folder}/", "")
    return page.show(visit)
