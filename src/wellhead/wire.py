"""Reading an HTTP response, the same way whether it is live or comes from an archive."""

import string
from collections.abc import Iterable
from typing import cast
from urllib.parse import quote

from isal import isal_zlib
from multidict import MultiMapping

from wellhead import urls

ACCEPT_ENCODING = "gzip, deflate"
GZIP_MAGIC = b"\x1f\x8b"
REDIRECTS = frozenset({301, 302, 303, 307, 308})
# isal's stubs declare its exception class as an instance.
PACKING_ERROR = cast("type[Exception]", isal_zlib.error)

_UNSUPPORTED_CODINGS = frozenset({"br", "zstd", "compress", "x-compress", "dcb", "dcz"})
_MAX_CODINGS = 4
_MAX_GZIP_MEMBERS = 256
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15


class BadBody(Exception):
    """A body that cannot be used. `reason` is a fixed phrase; the message is a sentence."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class TooLarge(BadBody):
    def __init__(self, limit: int) -> None:
        super().__init__(
            "too large", f"The body is over {limit / 2**20:g} MB (limits.body_megabytes)."
        )


def unpack(payload: bytes, headers: MultiMapping[str], limit: int) -> bytes:
    """Undo Content-Encoding, never making much more than `limit` bytes."""
    declared = headers.getall("Content-Encoding", ())
    if not declared or not payload:
        return payload
    codings = ",".join(declared).lower().replace(",", " ").split()
    if len(codings) > _MAX_CODINGS:
        raise BadBody("bad compression", f"The body is packed {len(codings)} times.")
    # Browsers ignore labels such as "utf-8" and "none", which real servers send here.
    for coding in reversed(codings):
        if coding in ("gzip", "x-gzip") and payload.startswith(GZIP_MAGIC):
            payload = _inflate(payload, _GZIP, limit)
        elif coding == "deflate":
            # RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
            wrapped = int.from_bytes(payload[:2]) % 31 == 0 and payload[:1] in b"\x08\x18(8HXhx"
            payload = _inflate(payload, _ZLIB if wrapped else _RAW_DEFLATE, limit)
        elif coding in _UNSUPPORTED_CODINGS:
            raise BadBody("bad compression", f"The body is packed with {coding}, not gzip.")
    return payload


def _inflate(packed: bytes, container: int, limit: int) -> bytes:
    members: list[bytes] = []
    room = limit
    while len(members) < _MAX_GZIP_MEMBERS:
        inflater = isal_zlib.decompressobj(container)
        try:
            members.append(inflater.decompress(packed, room + 1))
        except PACKING_ERROR as error:
            raise BadBody("bad compression", "The packed body is damaged.") from error
        room -= len(members[-1])
        if room < 0:
            raise TooLarge(limit)
        if not inflater.eof:
            raise BadBody("bad compression", "The packed body ends too soon.")
        packed = inflater.unused_data
        if container != _GZIP or not packed.startswith(GZIP_MAGIC):
            return b"".join(members)
    raise BadBody("bad compression", f"The body has over {_MAX_GZIP_MEMBERS} gzip members.")


def head(status_line: bytes, fields: Iterable[tuple[bytes, bytes]], payload_length: int) -> bytes:
    """The head to store before a payload whose chunks have been joined.

    Fields that would misdescribe that payload are renamed, as Common Crawl does, not dropped.
    """
    length = b"%d" % payload_length
    lines = [status_line]
    renamed = False
    for name, value in fields:
        lower = name.lower()
        if lower == b"transfer-encoding" or (lower == b"content-length" and value != length):
            name = b"X-Crawler-" + name
            renamed = True
        lines.append(name + b": " + value)
    if renamed and not any(line.lower().startswith(b"content-length:") for line in lines):
        lines.append(b"Content-Length: " + length)
    return b"\r\n".join(lines) + b"\r\n\r\n"


def escape(value: str) -> str:
    """Percent-escape all but printable ASCII, keeping the bytes that a server sent."""
    return quote(value, safe=string.punctuation + " ", errors="surrogateescape")


def content_type(headers: MultiMapping[str]) -> str:
    """Of several, the last counts, as in a browser."""
    values = headers.getall("Content-Type", ())
    return escape(values[-1].replace("\t", " ")) if values else ""


def robots_tags(headers: MultiMapping[str]) -> list[str]:
    return [escape(value.replace("\t", " ")) for value in headers.getall("X-Robots-Tag", ())]


def location(url: str, status: int, headers: MultiMapping[str]) -> str | None:
    """Where a redirect leads, normalised; None if this is no redirect to a web address."""
    target = headers.get("Location") if status in REDIRECTS else None
    return urls.resolve(url, escape(target)) if target else None
