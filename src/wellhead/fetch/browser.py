"""Pages rendered in the machine's Chromium, which itself has no way onto the network."""

import asyncio
import importlib.util
import os
import shutil
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from multidict import CIMultiDict

from wellhead import wire
from wellhead.errors import InputError
from wellhead.fetch.outcomes import Failure, Response
from wellhead.fetch.relay import Get, Relay, ScriptCache

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Page, Playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PAGES_AT_ONCE = 4
QUIET_SECONDS = 1.0
"""A page is finished when it has neither changed nor asked for anything for this long."""
RESTLESS_SECONDS = 10.0
"""A page that keeps changing is taken as it is. Waits for its requests are not counted."""
HUNG_SECONDS = 30.0
TOTAL_SECONDS = 300.0
"""Waits are counted here: each request takes its turn at its host."""

_TICK_SECONDS = 0.1
_SWITCHES = (
    # Whatever is not relayed (WebSockets, prefetch, shared workers) finds no address at all:
    # this rule covers numeric hosts too. WebRTC's UDP alone goes round the resolver.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)
_WITHOUT_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"
_STATE = """() => [
    document.readyState,
    document.getElementsByTagName('*').length,
    document.documentElement?.textContent.length,
].join()"""
# The result is stored as UTF-8, so queries are first escaped in the page's own encoding.
_MARKUP = """limit => {
    for (const link of document.links)
        if (/\\?.*[^\\0-\\x7f]/.test(link.getAttribute('href'))) link.href = link.href
    const markup = document.documentElement?.outerHTML ?? ''
    return (document.doctype ? '<!DOCTYPE html>' : '') + markup.slice(0, limit + 1)
}"""


def require_browser() -> str:
    """The path of Chromium; an InputError says what to install."""
    if importlib.util.find_spec("playwright") is None:
        raise InputError("a site rule needs a browser: install the extra `wellhead[browser]`")
    for path in filter(None, map(shutil.which, PROGRAMS)):
        return path
    raise InputError("a site rule needs a browser: install Chromium, so that `chromium` is on PATH")


class Browser:
    """Starts Chromium when first needed, and again if it has died."""

    def __init__(self, max_body_bytes: int = 32 * 2**20) -> None:
        self._program = require_browser()
        self._max_body_bytes = max_body_bytes
        self._scripts = ScriptCache()
        self._room = asyncio.Semaphore(PAGES_AT_ONCE)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None

    async def render(self, url: str, get: Get) -> Response | Failure:
        """The page as its scripts leave it. Any answer that is no HTML page is given as it came."""
        from playwright.async_api import Error

        document = await get(url)
        if isinstance(document, Failure) or not _is_html(document):
            return document
        relay = Relay(document, get, self._scripts)
        try:
            async with self._room, asyncio.timeout(TOTAL_SECONDS):
                markup = await self._run(relay)
        except TimeoutError:
            return Failure("too slow", "The page did not finish in the browser.", transient=True)
        except Error as error:
            detail = f"Chromium failed: {error.message.partition(chr(10))[0][:200]}"
            return relay.outcome() or Failure("browser failed", detail, transient=True)
        return relay.outcome() or self._response(document, markup)

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
        if self._playwright:
            await self._playwright.stop()
        self._playwright = self._chromium = None

    async def _started(self) -> Chromium:
        from playwright.async_api import async_playwright

        async with self._starting:
            self._playwright = self._playwright or await async_playwright().start()
            if not (self._chromium and self._chromium.is_connected()):
                self._chromium = await self._playwright.chromium.launch(
                    executable_path=self._program,
                    args=_SWITCHES,
                    # Playwright's default is no sandbox; only root cannot have one.
                    chromium_sandbox=os.geteuid() != 0,
                    handle_sigint=False,
                )
            return self._chromium

    async def _run(self, relay: Relay) -> str:
        from playwright.async_api import Error

        chromium = await self._started()
        context = await chromium.new_context(service_workers="block", accept_downloads=False)
        try:
            await context.add_init_script(_WITHOUT_WEBRTC)
            page = await context.new_page()
            await context.route("**/*", lambda route: relay.answer(route, page))
            return await _Watch(page, relay).markup(self._max_body_bytes)
        finally:
            relay.stop()
            with suppress(Error):
                await context.close()

    def _response(self, document: Response, markup: str) -> Response | Failure:
        body = markup.encode(errors="replace")
        if len(body) > self._max_body_bytes:
            refusal = wire.TooLarge(self._max_body_bytes)
            return Failure(refusal.reason, str(refusal))
        # The document's validators are left out: they say nothing of what its scripts load.
        fields = [
            ("Content-Type", "text/html; charset=utf-8"),
            ("Content-Length", str(len(body))),
            ("X-Crawler-Rendered", "chromium"),
            *(("X-Robots-Tag", tag) for tag in document.robots_tags),
        ]
        encoded = [(name.encode(), value.encode()) for name, value in fields]
        head = wire.head(b"HTTP/1.1 200 OK", encoded, len(body))
        return Response(document.url, 200, CIMultiDict(fields), body, head, body)


def _is_html(document: Response) -> bool:
    kind = document.content_type.partition(";")[0].strip().lower()
    return document.status == 200 and kind in ("", "text/html", "application/xhtml+xml")


class _Watch:
    """Decides when a page is finished, on a clock that stands still while its requests wait."""

    def __init__(self, page: Page, relay: Relay) -> None:
        self._page = page
        self._relay = relay
        self._own_seconds = 0.0

    async def markup(self, limit: int) -> str:
        # A script that never yields blocks every call on the page, so the clock runs outside.
        reading = asyncio.create_task(self._read(limit))
        try:
            while not reading.done():
                before = time.monotonic()
                await asyncio.wait([reading], timeout=_TICK_SECONDS)
                if not self._relay.is_waiting:
                    self._own_seconds += time.monotonic() - before
                if self._own_seconds > HUNG_SECONDS:
                    raise TimeoutError
            return reading.result()
        finally:
            reading.cancel()

    async def _read(self, limit: int) -> str:
        page, relay = self._page, self._relay
        await page.goto(relay.document.url, wait_until="commit", timeout=0)
        last, changed_at = None, 0.0
        while relay.outcome() is None:
            state = (await page.evaluate(_STATE), relay.requests, relay.is_waiting)
            if state != last:
                last, changed_at = state, self._own_seconds
            is_quiet = self._own_seconds - changed_at >= QUIET_SECONDS
            if not relay.is_waiting and (is_quiet or self._own_seconds > RESTLESS_SECONDS):
                return str(await page.evaluate(_MARKUP, limit))
            await asyncio.sleep(_TICK_SECONDS)
        return ""
