"""`linkdb.npz`: the last link analysis, kept so that a new index need not redo it."""

from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from wellhead import files
from wellhead.errors import FormatError

_FORMAT = 1
_NAME = "linkdb.npz"
_Anchors = dict[int, list[tuple[str, float]]]


class LinkDb(NamedTuple):
    keys: NDArray[Any]
    pagerank: NDArray[Any]
    offsets: NDArray[Any]
    neighbours: NDArray[Any]
    anchors: _Anchors


def save(collection: Path, links: LinkDb) -> None:
    anchors = np.frombuffer(msgspec.msgpack.encode(links.anchors), np.uint8)
    with files.replacing(collection / _NAME) as file:
        arrays: dict[str, Any] = links._asdict() | {"anchors": anchors, "format": _FORMAT}
        np.savez(file, **arrays)


def load(collection: Path) -> LinkDb | None:
    """None if there is none to be read: it can always be worked out again."""
    try:
        with (collection / _NAME).open("rb") as file, np.load(file) as arrays:
            if arrays["format"] != _FORMAT:
                raise FormatError(collection / _NAME, int(arrays["format"]), _FORMAT)
            anchors = msgspec.msgpack.decode(arrays["anchors"].data, type=_Anchors)
            columns = (arrays[name] for name in LinkDb._fields[:-1])
            return LinkDb._make((*columns, anchors))
    except FileNotFoundError, BadZipFile, ValueError, KeyError, EOFError:
        return None
