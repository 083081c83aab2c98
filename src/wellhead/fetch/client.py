"""One HTTP request: no redirects, no cookies, and no repeat outside the caller's pace."""

import asyncio
import errno
import os
import resource
import socket
import ssl
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from wellhead import urls, wire
from wellhead.fetch.guard import Guard
from wellhead.fetch.outcomes import Failure, Pace, Policy, Response, can_send
from wellhead.fetch.proxies import Proxies

CONNECT_SECONDS = 15.0
KEEP_ALIVE_SECONDS = 10.0
MAX_HEADER_BYTES = 65_536
MAX_HEADERS = 256
PROGRESS_BYTES = 2048
"""A body must grow by this much in each quarter of the time limit."""

_OPEN_FILES = 16_384
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")

_STALE = Failure(
    "connection closed",
    "The server closed a kept-alive connection without answering.",
    transient=True,
    retry_after_seconds=0.0,
)


@dataclass(slots=True)
class _Attempt:
    """What one request tells the socket factory, and learns from it."""

    guarded: bool
    opened: bool = False
    barred_address: str | None = None
    answered: bool = False


_attempt: ContextVar[_Attempt] = ContextVar("attempt")


class _Dropped(aiohttp.ClientError):
    """The connection ended before any answer."""


async def _never_repeat(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    # On these errors aiohttp sends a GET again at once, which would break the host's delay.
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, ConnectionError) as error:
        raise _Dropped from error


class Fetcher:
    """Use as `async with Fetcher(policy) as fetcher`. Bad settings raise InputError at once."""

    def __init__(self, policy: Policy, resolver: AbstractResolver | None = None) -> None:
        self._policy = policy
        self._guard = Guard(policy.named_hosts, policy.private_networks)
        self._proxies = Proxies()
        self._given_resolver = resolver

    async def __aenter__(self) -> Self:
        _allow_many_sockets()
        self._resolver = self._given_resolver or aiohttp.ThreadedResolver()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,
                resolver=self._resolver,
                ttl_dns_cache=300,
                dns_cache_max_size=10_000,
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
        # Each stale connection leaves the pool, and a new one is never stale, so this ends.
        while True:
            async with pace(url):
                outcome = await self._request(url, conditions)
            if outcome is not _STALE:
                return outcome

    async def _request(self, url: str, conditions: dict[str, str]) -> Response | Failure:
        attempt = _Attempt(guarded=not self._guard.is_named(urls.host(url)))
        _attempt.set(attempt)
        try:
            async with asyncio.timeout(self._policy.timeout_seconds) as clock:
                target = URL(url, encoded=True)
                proxy = self._proxies.for_url(target)
                if proxy is not None:
                    if attempt.guarded and (address := await self._private_address(target)):
                        return _barred(url, address)
                    attempt.guarded = False  # The only socket is the one to the user's proxy.
                async with self._session.get(
                    target,
                    headers=conditions,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=self._tls if target.scheme == "https" else True,
                ) as answer:
                    if proxy is not None and answer.status == 407:
                        return _proxy_refused(answer.status)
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
            return self._failure(url, error, attempt)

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

    async def _private_address(self, target: URL) -> str | None:
        """An address that the guard bars and that a proxy might choose for the target."""
        name = (target.raw_host or "").rstrip(".")
        with suppress(ValueError):
            return None if self._guard.admits(name) else name
        try:
            found = await self._resolver.resolve(name, target.port or 0, socket.AF_UNSPEC)
        except OSError:
            # Where the proxy is the only way out, public names often do not resolve here.
            return name if "." not in name or name.endswith(_LOCAL_SUFFIXES) else None
        return next((one["host"] for one in found if not self._guard.admits(one["host"])), None)

    async def _read(self, answer: aiohttp.ClientResponse, clock: asyncio.Timeout) -> bytes:
        limit = self._policy.max_body_bytes
        content = answer.content
        if not content.is_eof() and (answer.content_length or 0) > limit:
            raise wire.TooLarge(limit)
        deadline = clock.when()
        assert deadline is not None
        pieces = []
        size = milestone = 0
        while not content.at_eof():
            if size >= milestone and not content.is_eof():
                milestone = size + PROGRESS_BYTES
                now = asyncio.get_running_loop().time()
                clock.reschedule(min(deadline, now + self._policy.timeout_seconds / 4))
            pieces.append(await content.readany())
            size += len(pieces[-1])
            if size > limit:
                raise wire.TooLarge(limit)
        return b"".join(pieces)

    def _response(self, url: str, answer: aiohttp.ClientResponse, payload: bytes) -> Response:
        major, minor = answer.version or (1, 1)
        status_line = f"HTTP/{major}.{minor} {answer.status} {answer.reason or ''}"
        head = wire.head(
            status_line.encode(errors="surrogateescape"), answer.raw_headers, len(payload)
        )
        body = wire.unpack(payload, answer.headers, self._policy.max_body_bytes)
        return Response(url, answer.status, answer.headers, body, head, payload)

    def _failure(self, url: str, error: Exception, attempt: _Attempt) -> Failure:
        """aiohttp's own messages are never quoted: some hold the proxy's URL and password."""
        host = urls.host(url)
        if attempt.barred_address and not attempt.opened:
            return _barred(url, attempt.barred_address)
        match error:
            case TimeoutError() if attempt.answered:
                seconds = self._policy.timeout_seconds
                detail = f"The body stalled, or took over {seconds:g} s (limits.fetch_seconds)."
                return Failure("too slow", detail)
            case TimeoutError():
                return Failure("timed out", f"{host} did not answer in time.", transient=True)
            case _ if attempt.answered:
                return Failure("cut short", "The body ended before it was whole.", transient=True)
            case _Dropped() if not attempt.opened:
                return _STALE
            case _Dropped():
                detail = f"{host} closed the connection without answering."
                return Failure("connection closed", detail, transient=True)
            case aiohttp.ClientHttpProxyError():
                return _proxy_refused(error.status)
            case aiohttp.ClientConnectorError():
                return _not_connected(url, error)
            case ValueError():
                return Failure("bad URL", "No request can be made for this URL.")
            case _:
                return Failure("bad response", f"The answer from {host} is not valid HTTP.")


def _not_connected(url: str, error: aiohttp.ClientConnectorError) -> Failure:
    host = urls.host(url)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "it is not valid").rstrip(".")
        return Failure("bad certificate", f"The TLS certificate of {error.host} is refused: {why}.")
    if isinstance(error, aiohttp.ClientSSLError):
        why = getattr(error.os_error, "reason", None) or "no reason given"
        return Failure("TLS failed", f"No TLS session could be set up with {error.host} ({why}).")
    number = error.errno or 0
    why = os.strerror(number).lower() if number > 0 else "no address answered"
    is_unknown = isinstance(error, aiohttp.ClientConnectorDNSError)
    if isinstance(error, aiohttp.ClientProxyConnectionError) or (
        is_unknown and error.host != URL(url, encoded=True).raw_host
    ):
        detail = f"The proxy {error.host}:{error.port} cannot be reached."
        return Failure("proxy failed", detail, transient=True)
    if is_unknown:
        return Failure("host not found", f"DNS has no address for {error.host}.", transient=True)
    return Failure("cannot connect", f"Cannot connect to {host}: {why}.", transient=True)


def _barred(url: str, address: str) -> Failure:
    detail = (
        f"{urls.host(url)} leads to {address}, which is not public. To allow it, name it in a seed"
        " or add its network to crawl.private_networks."
    )
    return Failure("private address", detail, barred=True)


def _proxy_refused(status: int) -> Failure:
    return Failure("proxy failed", f"The proxy answered with status {status}.", transient=True)


def _allow_many_sockets() -> None:
    """The usual soft limit on open files, 1,024 or 256, is less than a wide crawl keeps open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
