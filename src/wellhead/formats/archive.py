"""WARC files that other programs wrote: wget, Heritrix, Common Crawl."""

import io
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from wellhead import urls, wire
from wellhead.errors import InputError
from wellhead.formats import warc
from wellhead.formats.warc import Capture

_HEAD_ALLOWANCE = 2**20
_PAGE_RECORDS = ("response", "resource", "conversion")


def read_archive(
    file: io.BufferedReader, path: Path, max_body_bytes: int, skipped: Callable[[str, str], None]
) -> Iterator[Capture]:
    """The responses and resources. Requests, revisits and a crawler's own notes are no pages."""
    # The HTTP message is read here, not by warcio, which unpacks without a bound.
    records = WARCIterator(file, no_record_parse=True)
    number = 0
    try:
        for record in records:
            number += 1
            if record.length is None:
                raise InputError(f"{path}, record {number}: it has no Content-Length")
            url = _page_url(record)
            fits = record.length <= max_body_bytes + _HEAD_ALLOWANCE
            block = record.raw_stream.read() if url and fits else b""
            records.read_to_end()
            if record.raw_stream.limit > 0 or records.err_count:
                raise InputError(
                    f"{path}, record {number}: it is cut short, or its length is wrong"
                )
            if url is None:
                continue
            try:
                if not fits:
                    raise wire.TooLarge(max_body_bytes)
                capture = _capture(record, url, block, max_body_bytes)
            except wire.BadBody as error:
                skipped(f"{path}, record {number} ({url})", str(error))
            else:
                yield capture
    except ArchiveLoadFailed:
        raise InputError(f"{path}, record {number + 1}: this is not a WARC record") from None


def _page_url(record: Any) -> str | None:
    if record.rec_type not in _PAGE_RECORDS:
        return None
    target: str = record.rec_headers.get_header("WARC-Target-URI", "")
    if record.rec_type == "resource" and target.startswith("file:///"):
        return target
    return urls.normalise(target)


def _capture(record: Any, url: str, block: bytes, max_body_bytes: int) -> Capture:
    at = _time(record.rec_headers.get_header("WARC-Date", ""))
    if record.rec_type != "response":
        return warc.resource_capture(url, at, wire.escape(record.content_type or ""), block)
    status_line, fields, payload = warc.split_message(block)
    if "chunked" in warc.as_headers(fields).get("Transfer-Encoding", "").lower():
        # Some writers join the chunks but keep the field; this reader takes both.
        payload = ChunkedDataReader(io.BytesIO(payload)).read()
    if len(payload) > max_body_bytes:
        raise wire.TooLarge(max_body_bytes)
    head = wire.head(status_line, fields, len(payload))
    truncated = record.rec_headers.get_header("WARC-Truncated")
    member = warc.response_record(url, at, head, payload, truncated=truncated)
    return warc.response_capture(url, at, status_line, fields, payload, member, max_body_bytes)


def _time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except ValueError, OverflowError:
        raise wire.BadBody("bad record", "Its WARC-Date is not a date and time.") from None
