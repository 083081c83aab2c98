"""Copying an index to where other machines serve it, while its writer goes on."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import msgspec

from wellhead import files
from wellhead.errors import InputError, WellheadError
from wellhead.index import pagefile
from wellhead.index.generation import remove_other_generations, remove_unlisted, reporting_failure
from wellhead.index.manifest import (
    FORMAT,
    GENERATION_PREFIX,
    MANIFEST,
    TANTIVY,
    TANTIVY_META,
    Manifest,
    TantivyMeta,
    is_index,
    read_manifest,
    reporting_damage,
    write_manifest,
)

_ATTEMPTS = 20
_BLOCK_BYTES = 1 << 20
_SEAM_BYTES = 4096


def publish(folder: Path, target: Path) -> None:
    """Bring `target` up to the last commit, copying only what it lacks.

    Its manifest is replaced last, so a searcher on `target` goes from one whole commit to the next.
    """
    _require_target(folder, target)
    for _ in range(_ATTEMPTS):
        with ExitStack() as stack:
            with reporting_damage(folder):
                pinned = _pin(folder, stack)
            if pinned:
                with reporting_failure(target):
                    _copy(*pinned, target)
                return
    raise WellheadError(f"{folder} has files missing or changes too fast to be published")


def _require_target(folder: Path, target: Path) -> None:
    if not is_index(folder):
        raise InputError(f"{folder} holds no index to publish")
    if target.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{target} is inside the index that is being published")
    if target.exists() and not is_index(target):
        ours = (GENERATION_PREFIX, ".")
        if not target.is_dir() or any(not path.name.startswith(ours) for path in target.iterdir()):
            raise InputError(f"{target} is neither an empty folder nor a published index")


def _pin(folder: Path, stack: ExitStack) -> tuple[Manifest, bytes, dict[str, BinaryIO]] | None:
    """Open every file of the commit in force; None if a commit or a merge came between."""
    manifest = read_manifest(folder)
    generation = folder / manifest.generation
    meta_path = generation / TANTIVY / TANTIVY_META
    try:
        meta_json = meta_path.read_bytes()
        meta = msgspec.json.decode(meta_json, type=TantivyMeta)
        commit = manifest.in_force(meta.opstamp)
        segments = {segment.segment_id.replace("-", "") for segment in meta.segments}
        names = [*commit.files, pagefile.RECORDS, pagefile.ROWS]
        names += [
            f"{TANTIVY}/{path.name}"
            for path in meta_path.parent.iterdir()
            if path.name.partition(".")[0] in segments and _is_committed(path, meta)
        ]
        opened: dict[str, BinaryIO] = {
            name: stack.enter_context((generation / name).open("rb")) for name in names
        }
        if meta_path.read_bytes() != meta_json or read_manifest(folder) != manifest:
            return None
    except FileNotFoundError:
        return None
    return Manifest(FORMAT, manifest.generation, commit, meta.opstamp), meta_json, opened


def _is_committed(path: Path, meta: TantivyMeta) -> bool:
    """A segment's `<id>.<opstamp>.del` may belong to a commit that is still being written."""
    return path.suffix != ".del" or int(path.name.split(".")[1]) <= meta.opstamp


def _copy(manifest: Manifest, meta_json: bytes, opened: dict[str, BinaryIO], target: Path) -> None:
    generation = target / manifest.generation
    (generation / TANTIVY).mkdir(parents=True, exist_ok=True)
    growing = {
        pagefile.RECORDS: manifest.commit.record_bytes,
        pagefile.ROWS: manifest.commit.rows * pagefile.ROW.itemsize,
    }
    for name, source in opened.items():
        if name in growing:
            _extend(source, generation / name, growing[name])
        elif not (generation / name).exists():
            with files.replacing(generation / name) as copy:
                shutil.copyfileobj(source, copy, _BLOCK_BYTES)
    files.sync_folder(generation)
    if (target / MANIFEST).exists():
        with reporting_damage(target):
            before = read_manifest(target)
        if before.generation == manifest.generation:
            write_manifest(target, msgspec.structs.replace(before, pending=manifest.commit))
    files.replace(generation / TANTIVY / TANTIVY_META, meta_json)
    write_manifest(target, manifest)
    remove_other_generations(target, [manifest.generation])
    remove_unlisted(generation, manifest.commit.files)
    for path in (generation / TANTIVY).glob("[0-9a-f]*"):
        if f"{TANTIVY}/{path.name}" not in opened:
            path.unlink()


def _extend(source: BinaryIO, path: Path, size: int) -> None:
    """Append what `path` lacks of the first `size` bytes of an append-only file."""
    with path.open("a+b") as copy:
        present = copy.tell()
        seam = min(present, _SEAM_BYTES), max(present - _SEAM_BYTES, 0)
        if present <= size and os.pread(copy.fileno(), *seam) == os.pread(source.fileno(), *seam):
            _copy_span(source, copy, present, size)
            copy.flush()
            os.fsync(copy.fileno())
            return
    # The source was put back from a backup, and has another history.
    with files.replacing(path) as fresh:
        _copy_span(source, fresh, 0, size)


def _copy_span(source: BinaryIO, copy: BinaryIO, start: int, end: int) -> None:
    for offset in range(start, end, _BLOCK_BYTES):
        copy.write(os.pread(source.fileno(), min(_BLOCK_BYTES, end - offset), offset))
