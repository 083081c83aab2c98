"""Files of arrays that are written once and then mapped.

A file holds the columns' lengths and then the columns, each padded to eight bytes. Its name ends
with the hash of its content, and the manifest's format covers its layout.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray

from wellhead import files
from wellhead.index.pagefile import map_file


def write_columns(
    folder: Path, kind: str, columns: Iterable[Any], types: Sequence[DTypeLike]
) -> str:
    """Returns the name of the file."""
    arrays = [np.ascontiguousarray(*typed) for typed in zip(columns, types, strict=True)]
    parts: list[memoryview | bytes] = []
    for array in (np.array(list(map(len, arrays)), "<i8"), *arrays):
        parts += array.view(np.uint8).data, bytes(-array.nbytes % 8)
    digest = xxhash.xxh3_64()
    for part in parts:
        digest.update(part)
    name = f"{kind}-{digest.hexdigest()}.bin"
    with files.replacing(folder / name) as file:
        file.writelines(parts)
    return name


def read_columns(path: Path, types: Sequence[DTypeLike]) -> list[NDArray[Any]]:
    """Raises ValueError if the file is cut short."""
    content = map_file(path)
    lengths = np.frombuffer(content, "<i8", len(types))
    columns: list[NDArray[Any]] = []
    offset = lengths.nbytes
    for kind, length in zip(types, lengths, strict=True):
        columns.append(np.frombuffer(content, kind, length, offset))
        offset += columns[-1].nbytes + -columns[-1].nbytes % 8
    return columns


def is_intact(path: Path) -> bool:
    """Whether a file still has the content that it was named for."""
    return path.stem.endswith(xxhash.xxh3_64_hexdigest(map_file(path)))
