"""One segment: a folder of append-only files, and the source of truth for what was fetched.

A record exists once its batch is in the journal, which is written only after the bodies that it
points to are on disk. Whatever lies past the last whole batch of an unsealed segment is a torn
write, and is cut.
"""

import os
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import ExitStack
from pathlib import Path

import msgspec

from wellhead import files
from wellhead.errors import DamageError, FormatError
from wellhead.records import Page
from wellhead.store import journal
from wellhead.store.outcomes import Outcome, Place

FORMAT = 1
MANIFEST = "segment.json"
RAW = "content.warc.gz"
PARSED = "parsed.zst"
JOURNAL = "outcomes.log"
CHECKPOINT = "checkpoint.sqlite.zst"
PARTS = (RAW, PARSED, JOURNAL)

# In the journal a place has no segment name, so that the folder's name stands only once.
_Stored = tuple[Outcome, int, int, int, int, int]
_read_batch = msgspec.msgpack.Decoder(list[_Stored]).decode
_read_page = msgspec.msgpack.Decoder(Page).decode


class Manifest(msgspec.Struct):
    format: int = FORMAT
    generated: bool = False
    """Made by `generate`, so that its fetchlists are work for `fetch`."""
    sealed: dict[str, int] | None = None
    """The final size of each part."""


class PagePacker:
    """Turns pages into the bytes of `parsed.zst`. Not for sharing between threads."""

    def __init__(self) -> None:
        option = zstd.CompressionParameter
        self._packer = zstd.ZstdCompressor(
            options={option.compression_level: -1, option.checksum_flag: 1}
        )

    def pack(self, page: Page) -> bytes:
        return self._packer.compress(msgspec.msgpack.encode(page), self._packer.FLUSH_FRAME)


def unpack_page(parsed: bytes) -> Page:
    try:
        return _read_page(zstd.decompress(parsed))
    except (zstd.ZstdError, msgspec.DecodeError) as error:
        raise DamageError("a stored page is damaged: run `wellhead check --repair`") from error


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name

    def manifest(self) -> Manifest:
        try:
            manifest = msgspec.json.decode((self.folder / MANIFEST).read_bytes(), type=Manifest)
        except FileNotFoundError, msgspec.DecodeError:
            # The checksums still tell which records are whole. No size matches, so `check` says so.
            return Manifest(sealed=dict.fromkeys(PARTS, -1))
        if manifest.format != FORMAT:
            raise FormatError(self.folder, manifest.format, FORMAT)
        return manifest

    def write_manifest(self, manifest: Manifest) -> None:
        files.replace(self.folder / MANIFEST, msgspec.json.encode(manifest))

    def size(self, part: str) -> int:
        path = self.folder / part
        return path.stat().st_size if path.exists() else 0

    def fetchlists(self) -> list[list[str]]:
        paths = sorted(self.folder.glob("fetchlist-*.txt"))
        return [path.read_text("utf-8", "replace").split() for path in paths]

    def batches(self, start: int = 0) -> Iterator[tuple[int, list[tuple[Outcome, Place]] | None]]:
        """Each batch's end and its records, or None where the journal is damaged."""
        if not self.size(JOURNAL):
            return
        for _, end, payload in journal.batches(self.folder / JOURNAL, start):
            if payload is None:
                yield end, None
            else:
                yield end, [(r[0], Place(self.name, *r[1:])) for r in _read_batch(payload)]

    def records(self) -> Iterator[tuple[Outcome, Place]]:
        for _, records in self.batches():
            yield from records or ()

    def read(self, part: str, offset: int, length: int) -> bytes:
        """Fewer bytes come back from a damaged segment; their checksums then fail."""
        try:
            with (self.folder / part).open("rb", buffering=0) as file:
                return os.pread(file.fileno(), length, offset)
        except FileNotFoundError:
            return b""

    def cut_torn_end(self) -> int:
        """Drop an unsealed segment's half-written end, and return the next serial number."""
        sizes, serial = dict.fromkeys(PARTS, 0), 0
        for end, records in self.batches():
            if records:
                last = records[-1][1]
                serial = last.serial + 1
                sizes = {
                    RAW: last.raw_offset + last.raw_length,
                    PARSED: last.parsed_offset + last.parsed_length,
                    JOURNAL: end,
                }
        for part, size in sizes.items():
            if self.size(part) > size:
                os.truncate(self.folder / part, size)
        return serial

    def seal(self) -> None:
        sizes = {part: self.size(part) for part in PARTS}
        self.write_manifest(msgspec.structs.replace(self.manifest(), sealed=sizes))


class SegmentWriter:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self._serial = segment.cut_torn_end()
        self._files = ExitStack()
        self._raw, self._parsed, self._journal = (
            self._files.enter_context((segment.folder / part).open("ab", buffering=1 << 20))
            for part in PARTS
        )
        files.sync_folder(segment.folder)
        self._raw_size, self._parsed_size = self._raw.tell(), self._parsed.tell()
        self._batch: list[_Stored] = []

    @property
    def size(self) -> int:
        return self._raw_size + self._parsed_size

    def note_fetchlist(self, urls: Iterable[str]) -> None:
        """Record what a running crawl handed out. Nothing is rebuilt from this."""
        with (self.segment.folder / fetchlist_name(0)).open("a", encoding="utf-8") as file:
            file.writelines(f"{url}\n" for url in urls)

    def append(self, outcome: Outcome, raw: bytes, parsed: bytes) -> Place:
        spot = (self._serial, self._raw_size, len(raw), self._parsed_size, len(parsed))
        self._batch.append((outcome, *spot))
        self._serial += 1
        self._raw_size += self._raw.write(raw)
        self._parsed_size += self._parsed.write(parsed)
        return Place(self.segment.name, *spot)

    def commit(self) -> int:
        """Make all that was appended durable, and return the journal's size."""
        if self._batch:
            for file in (self._raw, self._parsed):
                file.flush()
                os.fsync(file.fileno())
            self._journal.write(journal.frame(msgspec.msgpack.encode(self._batch)))
            self._journal.flush()
            os.fsync(self._journal.fileno())
            self._batch = []
        return self._journal.tell()

    def close(self) -> None:
        self._files.close()


def fetchlist_name(number: int) -> str:
    return f"fetchlist-{number:03}.txt"
