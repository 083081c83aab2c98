"""Turning what went wrong with a request into a reason that a user can read."""

import os
from dataclasses import dataclass

import aiohttp
from yarl import URL

from wellhead import urls
from wellhead.fetch.outcomes import Failure

STALE = Failure(
    "connection closed",
    "The server closed a kept-alive connection without answering.",
    transient=True,
    retry_after_seconds=0.0,
)


@dataclass(slots=True)
class Attempt:
    """What one request tells the socket factory, and learns from it."""

    guarded: bool
    opened: bool = False
    barred_address: str | None = None
    answered: bool = False


class Dropped(aiohttp.ClientError):
    """The connection ended before any answer."""


def explain(url: str, error: Exception, attempt: Attempt, seconds: float) -> Failure:
    """aiohttp's own messages are never quoted: some hold the proxy's URL and password."""
    host = urls.host(url)
    if attempt.barred_address and not attempt.opened:
        return barred(url, attempt.barred_address)
    match error:
        case TimeoutError() if attempt.answered:
            detail = f"The body stalled, or took over {seconds:g} s (limits.fetch_seconds)."
            return Failure("too slow", detail)
        case TimeoutError():
            return Failure("timed out", f"{host} did not answer in time.", transient=True)
        case _ if attempt.answered:
            return Failure("cut short", "The body ended before it was whole.", transient=True)
        case Dropped() if not attempt.opened:
            return STALE
        case Dropped():
            detail = f"{host} closed the connection without answering."
            return Failure("connection closed", detail, transient=True)
        case aiohttp.ClientHttpProxyError():
            return proxy_refused(error.status)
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


def barred(url: str, address: str) -> Failure:
    detail = (
        f"{urls.host(url)} leads to {address}, which is not public. To allow it, name it in a seed"
        " or add its network to crawl.private_networks."
    )
    return Failure("private address", detail, barred=True)


def proxy_refused(status: int) -> Failure:
    return Failure("proxy failed", f"The proxy answered with status {status}.", transient=True)
