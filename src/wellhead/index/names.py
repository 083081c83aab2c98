"""Finding titles, redirects, topics and keywords by prefix or by headword."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wellhead.index.name_run import FORM, FORM_BYTES, Keys, Rows, Run, among, head_hash
from wellhead.text.names import plain, typed_forms

COMPLETIONS = 10
_FEW = 48
"""More rows than this are narrowed by numpy first, and their best are remembered."""
_REMEMBERED_RANGES = 4096
_MOST_RECHECKED = 500

_Ranked = tuple[float, int, str]
"""Minus the score, the length and the name, which sort best first."""


class Name(NamedTuple):
    key: int
    text: str
    score: float
    is_alias: bool


class _View:
    """One run, less the titles that later runs have dropped."""

    def __init__(self, run: Run, dropped: Sequence[Keys]) -> None:
        self.run = run
        self._dropped = [keys for keys in dropped if len(keys)]
        # Single items come several times faster from a memoryview than from an array.
        self._scores, self._offsets, self._text = run.scores.data, run.offsets.data, run.text.data
        self._remembered: dict[tuple[int, int], list[_Ranked]] = {}

    def best(self, start: int, end: int) -> list[_Ranked]:
        """The best distinct names in a range of forms."""
        found = self._remembered.get((start, end))
        if found is None:
            names: dict[str, _Ranked] = {}
            for score, length, row in self.ranked(self.run.form_rows[start:end]):
                name = self.name(row)
                names.setdefault(name, (score, length, name))
                if len(names) == COMPLETIONS:
                    break
            found = list(names.values())
            if end - start > _FEW:
                if len(self._remembered) >= _REMEMBERED_RANGES:
                    self._remembered.clear()
                self._remembered[start, end] = found
        return found

    def best_starting(self, start: int, end: int, prefix: str) -> Iterator[_Ranked]:
        """The same for a prefix that is longer than the stored forms."""
        for score, length, row in islice(
            self.ranked(self.run.form_rows[start:end]), _MOST_RECHECKED
        ):
            name = self.name(row)
            if any(form.startswith(prefix) for form in typed_forms(plain(name))):
                yield score, length, name

    def name(self, row: int) -> str:
        return str(self._text[self._offsets[row] : self._offsets[row + 1] - 1], "utf-8")

    def ranked(self, rows: Rows) -> Iterator[tuple[float, int, int]]:
        """The live rows, best-linked and then shortest first, sorted only as far as is read."""
        run, scores, offsets = self.run, self._scores, self._offsets
        for dropped in self._dropped:
            rows = rows[run.is_alias[rows] | ~among(run.keys[rows], dropped)]
        count = _FEW
        while len(rows):
            if len(rows) > count:
                lengths = run.offsets[rows + 1] - run.offsets[rows]
                rows = rows[(lengths * 1e-12 - run.scores[rows]).argpartition(count)]
            yield from sorted(
                [
                    (-scores[row], offsets[row + 1] - offsets[row], row)
                    for row in rows[:count].tolist()
                ]
            )
            rows, count = rows[count:], count * 8


class Names:
    """The names as of one commit, from the files that `NameWriter.flush` listed."""

    def __init__(self, folder: Path, files: Sequence[str]) -> None:
        runs = [Run.load(folder / name) for name in files]
        self._pages = [
            _View(run, [later.dropped for later in runs[position + 1 :]])
            for position, run in enumerate(runs)
            if position and len(run.keys)
        ]
        self._all = [_View(run, ()) for run in runs[:1] if len(run.keys)] + self._pages

    def starting_with(self, prefixes: Sequence[str]) -> list[str]:
        """The best names with a typed form that starts with any of the plain prefixes.

        A name that is typed in full is always among them.
        """
        found: list[_Ranked] = []
        whole: list[_Ranked] = []
        for prefix in prefixes:
            encoded = prefix.encode(errors="replace")
            stored = encoded[: FORM_BYTES - 1]
            bounds = np.array([stored, stored + b"\x01", stored + b"\xff"], FORM)
            for view in self._all:
                start, longer, end = view.run.forms.searchsorted(bounds).tolist()
                if start == end:
                    continue
                if stored != encoded:
                    found += islice(view.best_starting(start, end, prefix), 4 * COMPLETIONS)
                    continue
                found += view.best(start, end)
                if start < longer:
                    whole += view.best(start, longer)
        distinct: dict[str, str] = {}
        for _, _, name in sorted(found):
            distinct.setdefault(plain(name), name)
            if len(distinct) == COMPLETIONS:
                break
        best = list(distinct.values())
        if whole and plain(name := min(whole)[2]) not in distinct:
            best[COMPLETIONS - 1 :] = [name]
        return best

    def under_headword(self, name: str, limit: int) -> list[Name]:
        """The best-linked titles and aliases that share a plain name's headword.

        An alias outlives its page until the signals are next set.
        """
        head = np.uint64(head_hash(name))
        found = []
        for view in self._pages:
            run = view.run
            rows = run.head_rows[
                run.heads.searchsorted(head) : run.heads.searchsorted(head, "right")
            ]
            found += [
                Name(int(run.keys[row]), view.name(row), -score, bool(run.is_alias[row]))
                for score, _, row in islice(view.ranked(rows), limit)
            ]
        return sorted(found, key=lambda name: (-name.score, len(name.text), name.key))[:limit]
