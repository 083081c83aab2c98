"""The one file that says what an index folder holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import xxhash
from msgspec import Struct

from wellhead import files
from wellhead.errors import DamageError, FormatError
from wellhead.settings.search import SearchSettings

FORMAT = 1
"""Covers the files and the analysis: terms cut in another way are another format."""
MANIFEST = "manifest.json"
GENERATION_PREFIX = "generation-"
TANTIVY = "tantivy"
TANTIVY_META = "meta.json"

Marker = tuple[str, int]
"""The web DB and its revision that a commit reflects."""


class Profile(Struct, frozen=True):
    """The settings that searching needs, kept in the index so that a copy of it can be served."""

    dictionary: tuple[str, ...] = ()
    search: SearchSettings = SearchSettings()
    synonyms: tuple[tuple[str, ...], ...] = ()
    topics: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @property
    def weighs_abstracts(self) -> bool:
        return self.search.weights.abstract > 0


class Commit(Struct, frozen=True):
    """Files are named relative to the generation's folder."""

    profile: str
    marker: Marker = ("", 0)
    rows: int = 0
    record_bytes: int = 0
    signals: str | None = None
    names: tuple[str, ...] = ()
    has_abstracts: bool = False
    """Whether abstracts have a field of their own: it costs time, so it waits for a weight."""
    copies: int = 0
    """No more pages than this are hidden behind a duplicate."""

    @property
    def files(self) -> list[str]:
        """Those that are written once and never changed."""
        return [self.profile, *self.names, *([self.signals] if self.signals else [])]


class Manifest(Struct, frozen=True):
    """tantivy's commit and ours are made one by writing ours down first, as `pending`.

    It is the commit in force from the moment that tantivy's operation stamp has left `opstamp`.
    """

    format: int
    generation: str
    commit: Commit
    opstamp: int = 0
    pending: Commit | None = None

    def in_force(self, opstamp: int) -> Commit:
        return self.pending if self.pending and opstamp != self.opstamp else self.commit


class _Versioned(Struct):
    format: int


class _Segment(Struct):
    segment_id: str
    max_doc: int
    deletes: dict[str, int] | None = None

    @property
    def pages(self) -> int:
        return self.max_doc - (self.deletes["num_deleted_docs"] if self.deletes else 0)


class TantivyMeta(Struct):
    opstamp: int
    segments: list[_Segment]


def is_index(folder: Path) -> bool:
    """Whether the folder has our manifest, and not some other program's."""
    return (folder / MANIFEST).is_file() and any(folder.glob(f"{GENERATION_PREFIX}*"))


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """tantivy and numpy report a bad file as a ValueError."""
    try:
        yield
    except (FileNotFoundError, ValueError, msgspec.DecodeError) as error:
        cause = str(error).partition("\n")[0][:200]
        message = f"{folder} is damaged ({cause}): run `wellhead check --repair`"
        raise DamageError(message) from error


def read_manifest(folder: Path) -> Manifest:
    content = (folder / MANIFEST).read_bytes()
    found = msgspec.json.decode(content, type=_Versioned).format
    if found != FORMAT:
        raise FormatError(folder, found, FORMAT)
    return msgspec.json.decode(content, type=Manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files.replace(folder / MANIFEST, msgspec.json.encode(manifest))


def read_tantivy_meta(generation: Path) -> TantivyMeta:
    return msgspec.json.decode((generation / TANTIVY / TANTIVY_META).read_bytes(), type=TantivyMeta)


def read_profile(generation: Path, name: str) -> Profile:
    return msgspec.json.decode((generation / name).read_bytes(), type=Profile)


def write_profile(generation: Path, profile: Profile) -> str:
    content = msgspec.json.encode(profile)
    name = f"profile-{xxhash.xxh3_64_hexdigest(content)}.json"
    files.replace(generation / name, content)
    return name
