"""An immutable table of names, searchable by prefix and by headword straight from its file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash
from numpy.typing import NDArray

from wellhead.index.columns import read_columns, write_columns
from wellhead.text.names import headword, plain, typed_forms

FORM_BYTES = 32
"""Typed forms are cut to this width, so that numpy can sort and search them."""
FORM = np.dtype(f"S{FORM_BYTES}")
LONGEST_NAME = 300

_TYPES = ("<i8", "<f4", "?", "<i8", "u1", FORM.str, "<u4", "<u8", "<u4", "<i8")

type Keys = NDArray[np.int64]
type Rows = NDArray[np.uint32]


def head_hash(name: str) -> int:
    return xxhash.xxh3_64_intdigest(headword(name).encode(errors="replace"))


def among(keys: Keys, ordered: Keys) -> NDArray[np.bool_]:
    """Which of `keys` are in a sorted array, at a cost that hardly depends on its size."""
    if not len(ordered):
        return np.zeros(len(keys), bool)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


class Run(NamedTuple):
    """A row for each name, in the order of the pages' keys, and two sorted ways into the rows."""

    keys: Keys
    scores: NDArray[np.float32]
    is_alias: NDArray[np.bool_]
    offsets: NDArray[np.int64]
    text: NDArray[np.uint8]
    """The names in UTF-8, each ended by a newline; `offsets` says where each starts."""
    forms: NDArray[np.bytes_]
    form_rows: Rows
    heads: NDArray[np.uint64]
    head_rows: Rows
    dropped: Keys
    """The pages whose titles in older runs no longer count, sorted."""

    @classmethod
    def of(
        cls,
        keys: Sequence[int],
        names: Sequence[str],
        scores: NDArray[np.float32],
        *,
        dropped: Sequence[int] = (),
        aliases: bool = False,
    ) -> Self:
        """`keys` must be sorted. Aliases can be looked up, but are not found by prefix."""
        names = [" ".join(name[:LONGEST_NAME].split()) for name in names]
        plain_names = list(map(plain, names))
        forms: list[bytes] = []
        form_rows: list[int] = []
        for row, name in enumerate(() if aliases else plain_names):
            for form in typed_forms(name):
                forms.append(form.encode(errors="replace"))
                form_rows.append(row)
        return cls(
            np.array(keys, np.int64),
            scores,
            np.full(len(keys), aliases),
            *_packed([name.encode(errors="replace") for name in names]),
            *_ordered(np.array(forms, FORM), np.array(form_rows, np.uint32)),
            *_ordered(
                np.array(list(map(head_hash, plain_names)), np.uint64),
                np.arange(len(keys), dtype=np.uint32),
            ),
            np.array(sorted(dropped), np.int64),
        )

    @classmethod
    def merged(cls, runs: Sequence[Self], kept: NDArray[np.bool_], dropped: Keys) -> Self:
        """One run of the rows that `kept` marks, counting through the runs in turn."""
        keys = np.concatenate([run.keys for run in runs])
        order = np.flatnonzero(kept)
        order = order[keys[order].argsort(kind="stable")]
        moved = np.zeros(len(keys), np.uint32)
        moved[order] = np.arange(len(order))
        starts = np.cumsum([0, *(len(run.keys) for run in runs[:-1])]).tolist()

        def joined(ways: Sequence[tuple[NDArray[Any], Rows]]) -> tuple[NDArray[Any], Rows]:
            rows = np.concatenate([way[1] + at for way, at in zip(ways, starts, strict=True)])
            values = np.concatenate([way[0] for way in ways])
            chosen = values.argsort(kind="stable")
            chosen = chosen[kept[rows[chosen]]]
            return values[chosen], moved[rows[chosen]]

        names = b"".join(run.text.data for run in runs).split(b"\n")
        return cls(
            keys[order],
            np.concatenate([run.scores for run in runs])[order],
            np.concatenate([run.is_alias for run in runs])[order],
            *_packed(list(map(names.__getitem__, order.tolist()))),
            *joined([(run.forms, run.form_rows) for run in runs]),
            *joined([(run.heads, run.head_rows) for run in runs]),
            dropped,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*read_columns(path, _TYPES))

    def save(self, folder: Path) -> str:
        return write_columns(folder, "names", self, _TYPES)

    @property
    def size(self) -> int:
        return len(self.keys) + len(self.dropped)


def _packed(names: list[bytes]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    text = np.frombuffer(b"\n".join([*names, b""]), np.uint8)
    return np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1]), text


def _ordered(values: NDArray[Any], rows: Rows) -> tuple[NDArray[Any], Rows]:
    order = values.argsort(kind="stable")
    return values[order], rows[order]
