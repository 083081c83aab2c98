"""From a path to its bytes, text or files, with one-line errors."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from wellhead.errors import InputError

if TYPE_CHECKING:
    from turbohtml.detect import EncodingMatch

MAX_TEXT_BYTES = 256 * 2**20
"""The most that is read whole. UTF-8 JSON Lines and WARC are streamed, and have no limit."""

_BUFFER_BYTES = 2**18

DOCUMENT_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".shtml": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".md": "text/plain",
    ".rst": "text/plain",
}

# What Chinese and English Windows saves. Among so few, even one word is told right.
_ENCODINGS = frozenset(
    {"utf-8", "utf-8-sig", "utf-16le", "utf-16be", "gbk", "gb18030", "big5", "windows-1252"}
)


def encoding_of(data: bytes) -> EncodingMatch:
    from turbohtml.detect import Detection, detect

    # Without "<", a <meta charset> that the text merely quotes is not taken for a label.
    return detect(data.replace(b"<", b" "), Detection(language="Chinese", allowed=_ENCODINGS))


def decode(data: bytes) -> str:
    """The text of a user's file, without a byte-order mark, its lines ending in LF."""
    text = data.decode(encoding_of(data).codec or "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path | str) -> str:
    with opened(path) as file:
        return whole_text(file.read(MAX_TEXT_BYTES + 1), path)


def whole_text(data: bytes, path: Path | str) -> str:
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB: split it")
    text = decode(data)
    if "\0" in text:
        raise InputError(f"{path} is not a text file: save it as CSV or text, in UTF-8")
    return text


@contextmanager
def opened(path: Path | str) -> Iterator[io.BufferedReader]:
    """A file's bytes, unpacked if it is gzipped. A failure to read it is an InputError."""
    try:
        with open(path, "rb", buffering=0) as raw, io.BufferedReader(raw, _BUFFER_BYTES) as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                with gzip.GzipFile(fileobj=file) as unpacked:
                    yield io.BufferedReader(cast("io.RawIOBase", unpacked), _BUFFER_BYTES)
            else:
                yield cast("io.BufferedReader", file)
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{path} is damaged or cut short: it does not unpack") from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path | str, error: OSError) -> InputError:
    return InputError(f"cannot read {path}: {(error.strerror or str(error)).lower()}")


def files_under(folder: Path) -> Iterator[Path]:
    """A folder's files at any depth, in name order, less those that systems and editors leave."""

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(filter(_is_visible, folders))
        for name in sorted(filter(_is_visible, names)):
            if (path := Path(parent, name)).is_file():
                yield path


def _is_visible(name: str) -> bool:
    litter = ("__macosx", "thumbs.db", "desktop.ini")
    return not (name.startswith((".", "~$")) or name.endswith("~") or name.lower() in litter)


def fault(source: Path | str, line: int, cause: str) -> InputError:
    return InputError(f"{source}, line {line}: {cause}")


def shown(text: str) -> str:
    """A user's text, quoted for a message of one line."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
