"""Telling what each path given to `import` holds."""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from wellhead import wire
from wellhead.errors import InputError
from wellhead.formats import warc
from wellhead.formats.jsonl import read_jsonl
from wellhead.formats.warc import Capture
from wellhead.records import Page
from wellhead.userfiles import jsonlines
from wellhead.userfiles.reading import DOCUMENT_TYPES, files_under, opened, unreadable

Skipped = Callable[[str, str], None]
"""Told of each page that is passed over: where it is, and why."""

_BULK_SUFFIXES = (".warc", ".wet", ".jsonl", ".ndjson")
_OFFICE_SUFFIXES = (".doc", ".docx", ".wps", ".odt", ".rtf", ".ppt", ".pptx", ".xls", ".xlsx")
_READABLE = "WARC, JSON Lines, HTML, PDF or text"


def read_sources(
    paths: Iterable[Path | str],
    max_body_bytes: int = 32 * 2**20,
    skipped: Skipped = lambda where, why: None,
) -> Iterator[Capture | Page]:
    """Stream the pages of files and folders. A missing path is refused before any is read."""
    given = [Path(path) for path in paths]
    for path in given:
        try:
            path.stat()
        except OSError as error:
            raise unreadable(path, error) from None
    return (
        item
        for path in given
        for item in (_folder if path.is_dir() else _file)(path, max_body_bytes, skipped)
    )


def _folder(folder: Path, max_body_bytes: int, skipped: Skipped) -> Iterator[Capture | Page]:
    is_empty = True
    for path in files_under(folder):
        if _suffix(path) in DOCUMENT_TYPES or _suffix(path) in _BULK_SUFFIXES:
            is_empty = False
            yield from _file(path, max_body_bytes, skipped)
        elif _suffix(path) in _OFFICE_SUFFIXES:
            skipped(str(path), "Office files are not read: save it as PDF.")
    if is_empty:
        raise InputError(f"{folder} has no file that is {_READABLE}")


def _file(path: Path, max_body_bytes: int, skipped: Skipped) -> Iterator[Capture | Page]:
    suffix = _suffix(path)
    with opened(path) as file:
        if suffix in DOCUMENT_TYPES:
            body = file.read(max_body_bytes + 1)
            if len(body) > max_body_bytes:
                skipped(str(path), str(wire.TooLarge(max_body_bytes)))
            else:
                url = (path.parent.resolve() / path.name).as_uri()
                yield warc.resource_capture(url, time.time(), DOCUMENT_TYPES[suffix], body)
        elif file.peek(5).startswith(b"WARC/") or suffix in (".warc", ".wet"):
            from wellhead.formats.archive import read_archive

            yield from read_archive(file, path, max_body_bytes, skipped)
        elif suffix in _BULK_SUFFIXES or jsonlines.opening(file)[:1] in (b"{", b"[", b""):
            yield from read_jsonl(file, path)
        else:
            raise InputError(f"{path} is not {_READABLE}")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
