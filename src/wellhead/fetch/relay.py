"""Answering a rendered page's requests with the crawler's own paced, guarded fetches."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from multidict import CIMultiDict

from wellhead import urls, wire
from wellhead.fetch.outcomes import Failure, Response

if TYPE_CHECKING:
    from playwright.async_api import Page, Request, Route

Get = Callable[[str], Awaitable[Response | Failure]]

MAX_REQUESTS = 100
MAX_BYTES = 64 * 2**20
"""For all of one page's requests together; also the size of the script cache."""
SCRIPT_CACHE_SECONDS = 600.0

_MAX_REDIRECTS = 10
_ALLOW_ORIGIN = "Access-Control-Allow-Origin"


class ScriptCache:
    """A site's pages share their scripts, and each fetch would cost a turn at the host."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[float, Response]] = {}
        self._size = 0

    def get(self, url: str) -> Response | None:
        expires, response = self._kept.get(url, (0.0, None))
        return response if expires > time.monotonic() else None

    def keep(self, response: Response) -> None:
        control = response.headers.get("Cache-Control", "").lower()
        if response.status != 200 or "no-store" in control or "no-cache" in control:
            return
        self._drop(response.url)
        self._kept[response.url] = (time.monotonic() + SCRIPT_CACHE_SECONDS, response)
        self._size += _weight(response)
        while self._size > MAX_BYTES:
            self._drop(next(iter(self._kept)))

    def _drop(self, url: str) -> None:
        if url in self._kept:
            self._size -= _weight(self._kept.pop(url)[1])


def _weight(response: Response) -> int:
    return len(response.url) + len(response.head) + len(response.payload) + len(response.body)


class Relay:
    """Serves one page. Only its GETs for scripts and data are fetched, each URL once."""

    def __init__(self, document: Response, get: Get, scripts: ScriptCache) -> None:
        self.document = document
        self._get = get
        self._scripts = scripts
        self._fetches: dict[str, asyncio.Task[Response | Failure]] = {}
        self._size = 0
        self._is_served = self._is_stopped = False
        self._outcome: Response | Failure | None = None
        self._error: Exception | None = None

    @property
    def requests(self) -> int:
        return len(self._fetches)

    @property
    def is_waiting(self) -> bool:
        return not all(fetch.done() for fetch in self._fetches.values())

    def outcome(self) -> Response | Failure | None:
        """What stands in place of the rendered page, if anything. Raises what `get` raised."""
        if self._error:
            raise self._error
        return self._outcome

    def stop(self) -> None:
        self._is_stopped = True
        for fetch in self._fetches.values():
            fetch.cancel()

    async def answer(self, route: Route, page: Page) -> None:
        from playwright.async_api import Error

        # The page may be closed at any moment.
        with suppress(Error):
            request = route.request
            if request.is_navigation_request():
                await self._navigate(route, page)
            elif request.resource_type == "stylesheet":
                # Styles add no text, but some pages wait for them to load.
                await route.fulfill(content_type="text/css", body="")
            elif response := await self._resource(request):
                await _fulfil(route, response)
            else:
                await route.abort()

    async def _navigate(self, route: Route, page: Page) -> None:
        from playwright.async_api import Error

        if not self._is_served:
            self._is_served = True
            await _fulfil(route, self.document)
            return
        request = route.request
        # A new window has no frame yet.
        with suppress(Error):
            is_leaving = request.frame == page.main_frame and request.method == "GET"
            if is_leaving and urls.normalise(request.url) not in (None, self.document.url):
                self._outcome = self._outcome or _redirect(self.document.url, request.url)
        await route.fulfill(status=204)  # The browser stays where it is.

    async def _resource(self, request: Request) -> Response | None:
        if request.method != "GET" or request.resource_type not in ("script", "xhr", "fetch"):
            return None
        is_script = request.resource_type == "script"
        asked = url = urls.normalise(request.url)
        # Playwright would let the browser follow a redirect by itself, so it is followed here.
        for _ in range(_MAX_REDIRECTS):
            if not (asked and url and (response := await self._fetch_once(url, is_script))):
                return None
            if response.location is None:
                # The browser cannot see that the origin changed, so its rule is applied here.
                is_readable = urls.origin(url) == urls.origin(asked) or response.headers.get(
                    _ALLOW_ORIGIN
                ) in ("*", urls.origin(self.document.url))
                return response if is_script or is_readable else None
            url = response.location
        return None

    async def _fetch_once(self, url: str, is_script: bool) -> Response | None:
        if url not in self._fetches:
            if self._is_stopped or self.requests >= MAX_REQUESTS or self._size > MAX_BYTES:
                return None
            self._fetches[url] = asyncio.create_task(self._fetch(url, is_script))
        fetch = self._fetches[url]
        await asyncio.wait([fetch])
        answer = None if fetch.cancelled() else fetch.result()
        return answer if isinstance(answer, Response) else None

    async def _fetch(self, url: str, is_script: bool) -> Response | Failure:
        if is_script and (kept := self._scripts.get(url)):
            return kept
        try:
            answer = await self._get(url)
        except Exception as error:  # Playwright would swallow it; `outcome` raises it.
            self._error = error
            return Failure("browser failed", "The request was given up.")
        if isinstance(answer, Response):
            self._size += len(answer.body)
            if self._size > MAX_BYTES:
                return Failure("too large", "The page loads too much.")
            if is_script:
                self._scripts.keep(answer)
        if _is_outage(answer) and urls.origin(url) == urls.origin(self.document.url):
            # Half a page must not take the place of the whole one.
            self._outcome = Failure(
                "page incomplete",
                f"The page needs {url}, which is failing.",
                transient=True,
                retry_after_seconds=answer.retry_after_seconds,
            )
        return answer


def _is_outage(answer: Response | Failure) -> bool:
    if isinstance(answer, Failure):
        return answer.transient
    return answer.status >= 500 or answer.status == 429


async def _fulfil(route: Route, response: Response) -> None:
    headers = {
        "Content-Type": response.content_type,
        # Where this is missing, Playwright would add one that lets any page read the answer.
        _ALLOW_ORIGIN: wire.escape(response.headers.get(_ALLOW_ORIGIN, "none")),
    }
    if response.headers.get("Access-Control-Allow-Credentials") == "true":
        headers["Access-Control-Allow-Credentials"] = "true"
    status = response.status if response.status not in wire.REDIRECTS else 404
    await route.fulfill(status=status, headers=headers, body=response.body)


def _redirect(url: str, target: str) -> Response:
    """A script's change of address goes back to the frontier, like a server's."""
    head = wire.head(b"HTTP/1.1 302 Found", [(b"Location", target.encode())], 0)
    return Response(url, 302, CIMultiDict(Location=target), b"", head, b"")
