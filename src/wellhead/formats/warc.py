"""WARC 1.1 records, each one gzip member, so that joining any of them gives a valid .warc.gz."""

import hashlib
import re
import uuid
import zlib
from base64 import b32encode
from datetime import UTC, datetime

from isal import isal_zlib
from msgspec import Struct
from multidict import CIMultiDict

from wellhead import wire
from wellhead.errors import DamageError

_GZIP = 31
_GZIP_MAGIC = b"\x1f\x8b"
_STORED_BODY_LIMIT = 2**31
"""A stored body passed the user's limit when it was taken."""
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_STATUS = re.compile(rb"HTTP/[0-9.]+ +([0-9]{3})")

Fields = list[tuple[bytes, bytes]]


class Capture(Struct, frozen=True):
    """A response or a file, as it was taken."""

    url: str
    fetched_at: float
    status: int
    content_type: str
    robots_tags: list[str]
    location: str | None
    body: bytes
    """Unpacked."""
    member: bytes
    """The record to store."""


def response_record(
    url: str, fetched_at: float, head: bytes, payload: bytes, *, truncated: str | None = None
) -> bytes:
    fields = "Content-Type: application/http;msgtype=response\r\n"
    if truncated:
        fields += f"WARC-Truncated: {wire.escape(truncated)}\r\n"
    return _record("response", url, fetched_at, fields, head, payload)


def resource_record(url: str, at: float, content_type: str, body: bytes) -> bytes:
    """A record for what did not come over HTTP: an imported file or text."""
    fields = f"Content-Type: {wire.escape(content_type or 'application/octet-stream')}\r\n"
    return _record("resource", url, at, fields, b"", body)


def resource_capture(url: str, at: float, content_type: str, body: bytes) -> Capture:
    member = resource_record(url, at, content_type, body)
    return Capture(url, at, 200, content_type, [], None, body, member)


def _record(kind: str, url: str, at: float, fields: str, head: bytes, payload: bytes) -> bytes:
    digest = b32encode(hashlib.sha1(payload, usedforsecurity=False).digest()).decode()
    header = (
        "WARC/1.1\r\n"
        f"WARC-Type: {kind}\r\n"
        f"WARC-Record-ID: <urn:uuid:{uuid.uuid4()}>\r\n"
        f"WARC-Date: {datetime.fromtimestamp(at, UTC).isoformat().removesuffix('+00:00')}Z\r\n"
        f"WARC-Target-URI: {wire.escape(url).replace(' ', '%20')}\r\n"
        f"WARC-Payload-Digest: sha1:{digest}\r\n"
        f"{fields}"
        f"Content-Length: {len(head) + len(payload)}\r\n\r\n"
    )
    record = b"".join((header.encode(), head, payload, b"\r\n\r\n"))
    if payload.startswith(_GZIP_MAGIC):  # It would not shrink again; zlib's level 0 only wraps.
        return zlib.compress(record, 0, _GZIP)
    return isal_zlib.compress(record, 1, _GZIP)


def read_record(member: bytes) -> Capture:
    """Read back a record that this module made."""
    try:
        _, fields, rest = split_message(isal_zlib.decompress(member, _GZIP))
        header = as_headers(fields)
        url = header["WARC-Target-URI"]
        at = datetime.fromisoformat(header["WARC-Date"]).timestamp()
        block = rest[: int(header["Content-Length"])]
        if header["WARC-Type"] == "resource":
            return Capture(url, at, 200, header["Content-Type"], [], None, block, member)
        return response_capture(url, at, *split_message(block), member, _STORED_BODY_LIMIT)
    except (wire.PACKING_ERROR, KeyError, ValueError, wire.BadBody) as error:
        raise DamageError(f"a stored WARC record cannot be read: {error}") from error


def response_capture(
    url: str,
    at: float,
    status_line: bytes,
    fields: Fields,
    payload: bytes,
    member: bytes,
    max_body_bytes: int,
) -> Capture:
    found = _STATUS.match(status_line)
    if not found:
        raise wire.BadBody("bad response", "The record holds no HTTP response.")
    status, headers = int(found[1]), as_headers(fields)
    return Capture(
        url,
        at,
        status,
        wire.content_type(headers),
        wire.robots_tags(headers),
        wire.location(url, status, headers),
        wire.unpack(payload, headers, max_body_bytes),
        member,
    )


def split_message(message: bytes) -> tuple[bytes, Fields, bytes]:
    """The first line, the fields and the rest of an HTTP message or a WARC record."""
    end = _END_OF_HEAD.search(message)
    head, rest = (message[: end.start()], message[end.end() :]) if end else (message, b"")
    first, *lines = re.sub(rb"\r?\n[ \t]+", b" ", head).splitlines() or [b""]
    parts = (line.partition(b":") for line in lines)
    return first, [(name.strip(), value.strip()) for name, colon, value in parts if colon], rest


def as_headers(fields: Fields) -> CIMultiDict[str]:
    return CIMultiDict(
        (name.decode("latin-1"), value.decode(errors="surrogateescape")) for name, value in fields
    )
