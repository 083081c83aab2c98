"""The stored pages: an append-only file of records, and a table with a row for each.

Text is kept uncompressed, because a search reads through ten pages for its snippets.
"""

import mmap
import os
import struct
import weakref
from pathlib import Path

import msgspec
import numpy as np
import stringzilla
import xxhash
from numpy.typing import NDArray

from wellhead.errors import DamageError
from wellhead.records import Hit, Page
from wellhead.text.folding import lower_ascii

RECORDS = "pages.bin"
ROWS = "rows.bin"

ROW = np.dtype(
    [
        ("key", "<i8"),
        ("digest", "<i8"),
        ("facets", "<i8"),
        ("offset", "<i8"),
        ("summary_size", "<u4"),
        ("text_size", "<u4"),
        ("shadow_size", "<u4"),
        ("checksum", "<u4"),
    ]
)
"""A key's last row is the one that counts; a row with no summary says that the page is gone."""
_ROW = struct.Struct("<qqqqIIII")
_LOCATION = struct.Struct("<24xqIIII")
"""A row from `offset` on."""
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()

type Rows = NDArray[np.void]
type Integers = NDArray[np.int64]

_encode = msgspec.msgpack.Encoder().encode
_decode_hit = msgspec.msgpack.Decoder(Hit).decode
_decode_page = msgspec.msgpack.Decoder(Page).decode


class Record(msgspec.Struct, array_like=True, gc=False):
    summary: bytes
    text: bytes
    shadow: bytes
    """Empty when lowering the text's ASCII letters gives it."""
    digest: int
    """Equal for exact copies."""
    facets: int
    """Equal for pages with the same site, language, category and topics."""


def _hash(data: bytes, seed: int = 0) -> int:
    return xxhash.xxh3_64_intdigest(data, seed) >> 1


def _checksum(data: bytes) -> int:
    return xxhash.xxh3_64_intdigest(data) & 0xFFFF_FFFF


def make_record(page: Page, text: bytes, shadow: bytes) -> Record:
    # Pages without text are no copies of each other.
    heading = _encode((page.title, page.abstract) if text else page.id)
    return Record(
        summary=_encode(msgspec.structs.replace(page, text="")),
        text=text,
        shadow=b"" if shadow == lower_ascii(text) else shadow,
        digest=_hash(text, _hash(heading)),
        facets=_hash(_encode((page.site, page.language, page.category, page.topics))),
    )


class Stored(msgspec.Struct, gc=False):
    """One record, read."""

    summary: bytes
    text: bytes
    folded: bytes
    """The shadow, though its ASCII letters may be in either case."""
    words: bytes = b""
    """Empty until `split_words` is called."""
    _lowered: bytes = b""

    @property
    def shadow(self) -> bytes:
        if not self._lowered:
            self._lowered = lower_ascii(self.folded)
        return self._lowered

    def split_words(self) -> bytes:
        """The shadow between two spaces, with a space for all but ASCII letters and digits."""
        self.words = stringzilla.translate(b" %b " % self.folded, _ASCII_WORDS)
        return self.words

    def hit(self) -> Hit:
        return _decode_hit(self.summary)

    def page(self) -> Page:
        page = _decode_page(self.summary)
        page.text = self.text.decode()
        return page


def map_file(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return b""
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def live_rows(rows: Rows) -> Integers:
    """The row of each page that is present, in the order of their keys."""
    _, from_end = np.unique(rows["key"][::-1], return_index=True)
    last: Integers = len(rows) - 1 - from_end
    return last[rows["summary_size"][last] > 0]


class PageReader:
    """Keeps its files open, so it outlives their deletion.

    Records are read, not mapped: a server's memory then does not grow with the text it has shown.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / RECORDS
        self._table = map_file(folder / ROWS)
        self.rows: Rows = np.frombuffer(self._table, ROW, len(self._table) // ROW.itemsize)
        self._text_sizes = self.rows["text_size"]
        self._records = os.open(self._path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._records)

    @property
    def size(self) -> int:
        return os.fstat(self._records).st_size

    def _row(self, row: int) -> tuple[int, ...]:
        return _LOCATION.unpack_from(self._table, row * _ROW.size)

    def hit(self, row: int) -> Hit:
        """Without reading the text."""
        offset, summary_size, *_ = self._row(row)
        try:
            return _decode_hit(os.pread(self._records, summary_size, offset))
        except msgspec.DecodeError, UnicodeDecodeError:
            raise self._damage(row) from None

    def read(self, row: int) -> Stored:
        offset, summary_size, text_size, shadow_size, checksum = self._row(row)
        text_end = summary_size + text_size
        data = os.pread(self._records, text_end + shadow_size, offset)
        if _checksum(data) != checksum:
            raise self._damage(row)
        text = data[summary_size:text_end]
        return Stored(data[:summary_size], text, data[text_end:] or text)

    def text_size(self, row: int) -> int:
        size: int = self._text_sizes.item(row)
        return size

    def excerpt(self, row: int, start: int, size: int) -> Stored:
        """Some bytes of a text, which the record's checksum cannot vouch for."""
        offset, summary_size, text_size, shadow_size, _ = self._row(row)
        offset, size = offset + summary_size + start, min(size, text_size - start)
        text = os.pread(self._records, size, offset)
        folded = os.pread(self._records, size, offset + text_size) if shadow_size else text
        return Stored(b"", text, folded)

    def _damage(self, row: int) -> DamageError:
        return DamageError(f"{self._path}: record {row} is damaged: run `wellhead check --repair`")


class PageWriter:
    """Writes on from the last commit. What a crash left beyond it is overwritten, never cut
    off: searchers have the table mapped."""

    _BUFFER_BYTES = 1 << 20

    def __init__(self, folder: Path, rows: int, size: int) -> None:
        self.rows = rows
        self.size = size
        self._new_rows = bytearray()
        self._new_records = bytearray()
        self._table = os.open(folder / ROWS, os.O_RDWR | os.O_CREAT, 0o666)
        self._records = os.open(folder / RECORDS, os.O_RDWR | os.O_CREAT, 0o666)

    def add(self, key: int, record: Record) -> int:
        data = b"".join((record.summary, record.text, record.shadow))
        sizes = len(record.summary), len(record.text), len(record.shadow)
        self._new_rows += _ROW.pack(
            key, record.digest, record.facets, self.size, *sizes, _checksum(data)
        )
        self._new_records += data
        self.size += len(data)
        self.rows += 1
        if len(self._new_records) >= self._BUFFER_BYTES:
            self.flush()
        return self.rows - 1

    def remove(self, key: int) -> None:
        self.add(key, Record(b"", b"", b"", 0, 0))

    def flush(self) -> None:
        for file, pending, end in (
            (self._records, self._new_records, self.size),
            (self._table, self._new_rows, self.rows * _ROW.size),
        ):
            while pending:
                del pending[: os.pwrite(file, pending, end - len(pending))]

    def sync(self) -> None:
        self.flush()
        os.fsync(self._records)
        os.fsync(self._table)

    def close(self) -> None:
        os.close(self._records)
        os.close(self._table)
