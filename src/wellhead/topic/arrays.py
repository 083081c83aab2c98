"""What is learned is stored as named plain arrays (`.npz`) with a format version."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellhead.errors import DamageError, FormatError

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]


def pack(version: int, arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, format=version, **arrays)
    return file.getvalue()


def unpack(content: bytes, version: int, store: object) -> dict[str, NDArray[Any]]:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            arrays = dict(file)
        found = int(arrays.pop("format"))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise DamageError(f"{store} is damaged: delete it, and it can be learned again") from error
    if found != version:
        raise FormatError(store, found, version)
    return arrays
