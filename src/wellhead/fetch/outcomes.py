"""What a fetch is allowed to do, and the two ways in which it can end."""

import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from datetime import UTC

from msgspec import Struct
from multidict import MultiMapping

from wellhead import wire

Pace = Callable[[str], AbstractAsyncContextManager[object]]
"""`async with pace(url):` waits for the host's turn, and holds it during one request."""

MAX_RETRY_AFTER_SECONDS = 30 * 86_400.0


class Policy(Struct, frozen=True):
    user_agent: str
    named_hosts: frozenset[str] = frozenset()
    """Hosts or origins that the user named, which may therefore have private addresses."""
    private_networks: tuple[str, ...] = ()
    max_body_bytes: int = 32 * 2**20
    timeout_seconds: float = 60.0


class Failure(Struct, frozen=True):
    reason: str
    """A fixed short phrase, by which failures are counted."""
    detail: str
    transient: bool = False
    """Worth trying again."""
    barred: bool = False
    """Refused by the address guard; no connection was made."""
    retry_after_seconds: float | None = None


class Response(Struct, frozen=True):
    url: str
    status: int
    headers: MultiMapping[str]
    body: bytes
    """Unpacked."""
    head: bytes
    payload: bytes
    """Still content-encoded; `head + payload` is the HTTP message to archive."""

    @property
    def content_type(self) -> str:
        return wire.content_type(self.headers)

    @property
    def location(self) -> str | None:
        return wire.location(self.url, self.status, self.headers)

    @property
    def robots_tags(self) -> list[str]:
        return wire.robots_tags(self.headers)

    @property
    def etag(self) -> str | None:
        return self._validator("ETag")

    @property
    def last_modified(self) -> str | None:
        return self._validator("Last-Modified")

    @property
    def retry_after_seconds(self) -> float | None:
        value = self.headers.get("Retry-After", "").strip()
        if value.isascii() and value.replace(".", "", 1).isdigit():
            return min(float(value), MAX_RETRY_AFTER_SECONDS)
        until = _http_date(value)
        if until is None:
            return None
        # The server's own clock gives the wait that it meant, however wrong that clock is.
        now = _http_date(self.headers.get("Date", "")) or time.time()
        return min(max(until - now, 0.0), MAX_RETRY_AFTER_SECONDS)

    def _validator(self, name: str) -> str | None:
        value = self.headers.get(name)
        return value if value and can_send(value) else None


def can_send(value: str) -> bool:
    """Whether a server's header value can be stored, and sent back exactly as it came."""
    return len(value) <= 1024 and value.isascii() and value.isprintable()


def _http_date(value: str) -> float | None:
    if not value:
        return None
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError, OverflowError:
        return None
