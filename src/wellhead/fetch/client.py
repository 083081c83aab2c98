"""One HTTP request: no redirects, no cookies, and no repeat outside the caller's pace."""

import asyncio
import errno
import resource
import socket
import ssl
from contextlib import suppress
from contextvars import ContextVar
from functools import cached_property
from typing import Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from wellhead import urls, wire
from wellhead.fetch import failures
from wellhead.fetch.guard import DNS_NAMES, DNS_SECONDS, Guard
from wellhead.fetch.outcomes import Failure, Pace, Policy, Response, can_send
from wellhead.fetch.proxies import Proxies, TargetCheck

CONNECT_SECONDS = 15.0
KEEP_ALIVE_SECONDS = 10.0
MAX_HEADER_BYTES = 65_536
MAX_HEADERS = 256
STALE_ATTEMPTS = 3
LARGE_BYTES = 2**20
LARGE_BODIES_AT_ONCE = 4
"""Other large bodies wait unread, so that many endless ones together cannot fill the memory."""
PROGRESS_BYTES = 2048
"""A body must grow by this much in each quarter of the time limit."""

_OPEN_FILES = 16_384


_attempt: ContextVar[failures.Attempt] = ContextVar("attempt")


async def _never_repeat(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    # On these errors aiohttp sends a GET again at once, which would break the host's delay.
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, ConnectionError) as error:
        raise failures.Dropped from error


class Fetcher:
    """Use as `async with Fetcher(policy) as fetcher`. Bad settings raise InputError at once."""

    def __init__(self, policy: Policy, resolver: AbstractResolver | None = None) -> None:
        self._policy = policy
        self._guard = Guard(policy.named_hosts, policy.private_networks)
        self._proxies = Proxies()
        self._given_resolver = resolver

    async def __aenter__(self) -> Self:
        _allow_many_sockets()
        resolver = self._given_resolver or aiohttp.ThreadedResolver()
        self._targets = TargetCheck(self._guard, resolver)
        self._room_for_large = asyncio.Semaphore(LARGE_BODIES_AT_ONCE)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,
                resolver=resolver,
                ttl_dns_cache=DNS_SECONDS,
                dns_cache_max_size=DNS_NAMES,
                keepalive_timeout=KEEP_ALIVE_SECONDS,
                socket_factory=self._open_socket,
            ),
            headers={
                "User-Agent": wire.escape(self._policy.user_agent),
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
                "Accept-Encoding": wire.ACCEPT_ENCODING,
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
            middlewares=(_never_repeat,),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(
        self,
        url: str,
        etag: str | None = None,
        last_modified: str | None = None,
        *,
        pace: Pace | None = None,
    ) -> Response | Failure:
        """Request a normalised URL once.

        A server may close an idle connection just as it is used again. With `pace`, that request
        is repeated at the host's next turn; without, it is a transient failure.
        """
        conditions = {
            name: value
            for name, value in (("If-None-Match", etag), ("If-Modified-Since", last_modified))
            if value and can_send(value)
        }
        if pace is None:
            return await self._request(url, conditions)
        for _ in range(STALE_ATTEMPTS):
            async with pace(url):
                outcome = await self._request(url, conditions)
            if outcome is not failures.STALE:
                break
        return outcome

    async def _request(self, url: str, conditions: dict[str, str]) -> Response | Failure:
        attempt = failures.Attempt(guarded=not self._guard.is_named(urls.host(url)))
        _attempt.set(attempt)
        try:
            async with asyncio.timeout(self._policy.timeout_seconds) as clock:
                target = URL(url, encoded=True)
                proxy = self._proxies.for_url(target)
                if proxy is not None:
                    if attempt.guarded and (address := await self._targets.barred(target)):
                        return failures.barred(url, address)
                    attempt.guarded = False  # The only socket is the one to the user's proxy.
                async with self._session.get(
                    target,
                    headers=conditions,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=self._tls if target.scheme == "https" else True,
                ) as answer:
                    if proxy is not None and answer.status == 407:
                        return failures.proxy_refused(answer.status)
                    attempt.answered = True
                    payload = await self._read(answer, clock)
            return self._response(url, answer, payload)
        except wire.BadBody as error:
            return Failure(error.reason, str(error))
        except (
            aiohttp.ClientError,
            aiohttp.http.HttpProcessingError,
            OSError,
            ValueError,
        ) as error:
            return failures.explain(url, error, attempt, self._policy.timeout_seconds)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.set_alpn_protocols(["http/1.1"])
        return context

    def _open_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        """Every connection starts here, after DNS, so no answer can change behind the check."""
        family, kind, protocol, _, address = info
        attempt = _attempt.get()
        if attempt.guarded and not self._guard.admits(str(address[0])):
            attempt.barred_address = str(address[0])
            raise OSError(errno.EACCES, "barred by the address guard")
        attempt.opened = True
        return socket.socket(family, kind, protocol)

    async def _read(self, answer: aiohttp.ClientResponse, clock: asyncio.Timeout) -> bytes:
        limit = self._policy.max_body_bytes
        content = answer.content
        if not content.is_eof() and (answer.content_length or 0) > limit:
            raise wire.TooLarge(limit)
        deadline = clock.when()
        assert deadline is not None
        now = asyncio.get_running_loop().time
        pieces = []
        size = milestone = 0
        has_room = False
        try:
            while not content.at_eof():
                if size > LARGE_BYTES and not has_room:
                    # The wait is ours, not the server's, so the clock stops.
                    seconds_left = deadline - now()
                    clock.reschedule(None)
                    has_room = await self._room_for_large.acquire()
                    deadline, milestone = now() + seconds_left, 0
                if size >= milestone and not content.is_eof():
                    milestone = size + PROGRESS_BYTES
                    clock.reschedule(min(deadline, now() + self._policy.timeout_seconds / 4))
                pieces.append(await content.readany())
                size += len(pieces[-1])
                if size > limit:
                    raise wire.TooLarge(limit)
        finally:
            if has_room:
                self._room_for_large.release()
        return b"".join(pieces)

    def _response(self, url: str, answer: aiohttp.ClientResponse, payload: bytes) -> Response:
        major, minor = answer.version or (1, 1)
        status_line = f"HTTP/{major}.{minor} {answer.status} {answer.reason or ''}"
        head = wire.head(
            status_line.encode(errors="surrogateescape"), answer.raw_headers, len(payload)
        )
        body = wire.unpack(payload, answer.headers, self._policy.max_body_bytes)
        return Response(url, answer.status, answer.headers, body, head, payload)


def _allow_many_sockets() -> None:
    """The usual soft limit on open files, 1,024 or 256, is less than a wide crawl keeps open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
