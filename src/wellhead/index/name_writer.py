"""Keeping the names of an index in step with its commits.

Each commit adds one small run, and runs of like size are merged, so a commit's cost hardly
grows with the collection. The first file holds the topics and keywords; the others hold pages,
oldest first.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellhead.index.name_run import Keys, Run, among

_FAN_IN = 4
_KEYWORD_SCORE = 1.0
"""A keyword stands level with a page of average link score."""
_NO_KEYS: Keys = np.empty(0, np.int64)


class NameWriter:
    """Gathers changes, and turns them into runs at each `flush`."""

    def __init__(
        self, folder: Path, files: Sequence[str], topics: Sequence[str], keywords: Sequence[str]
    ) -> None:
        self._folder = folder
        scores = np.array([np.inf] * len(topics) + [_KEYWORD_SCORE] * len(keywords), np.float32)
        words = Run.of([0] * len(scores), [*topics, *keywords], scores)
        self._words_file = words.save(folder)
        self._runs: list[tuple[Run, str | None]] = [
            (Run.load(folder / name), name) for name in files[1:]
        ]
        self._titles: dict[int, str] = {}
        self._dropped: set[int] = set()

    def add(self, key: int, title: str, *, replaces: bool) -> None:
        if replaces:
            self.remove(key)
        if title:
            self._titles[key] = title

    def remove(self, key: int) -> None:
        self._titles.pop(key, None)
        self._dropped.add(key)

    def set_signals(
        self, keys: Keys, pagerank: NDArray[np.float32], aliases: Mapping[int, Sequence[str]]
    ) -> None:
        """Replace every score and alias."""
        self._gather()
        rows = sorted((key, alias) for key, listed in aliases.items() for alias in listed)
        renamed = Run.of(
            [key for key, _ in rows],
            [alias for _, alias in rows],
            np.zeros(len(rows), np.float32),
            aliases=True,
        )
        runs = [run for run, _ in self._runs]
        kept = [live & ~run.is_alias for run, live in zip(runs, _live(runs), strict=True)]
        whole = Run.merged([*runs, renamed], np.concatenate([*kept, renamed.is_alias]), _NO_KEYS)
        order = keys.argsort()
        _copy_scores(keys[order], pagerank[order], whole.keys, whole.scores)
        self._runs = [(whole, None)]

    def compact(self) -> None:
        self._gather()
        if len(self._runs) > 1:
            self._merge_from(0)

    def flush(self) -> tuple[str, ...]:
        """Make every change durable, and return the files that now hold the names."""
        self._gather()
        names = [name or run.save(self._folder) for run, name in self._runs]
        # Mapped again, so that a large run does not stay on the heap.
        self._runs = [
            (run if saved else Run.load(self._folder / name), name)
            for (run, saved), name in zip(self._runs, names, strict=True)
        ]
        return self._words_file, *names

    def _gather(self) -> None:
        if not self._titles and not self._dropped:
            return
        keys = sorted(self._titles)
        run = Run.of(
            keys,
            [self._titles[key] for key in keys],
            np.zeros(len(keys), np.float32),
            dropped=list(self._dropped),
        )
        if self._dropped:  # A page fetched again keeps its score.
            for older, _ in self._runs:
                _copy_scores(older.keys, older.scores, run.keys, run.scores)
        self._titles, self._dropped = {}, set()
        self._runs.append((run, None))
        while (first := _first_to_merge([run.size for run, _ in self._runs])) is not None:
            self._merge_from(first)

    def _merge_from(self, first: int) -> None:
        runs = [run for run, _ in self._runs[first:]]
        dropped = _dropped_by(runs) if first else _NO_KEYS
        self._runs[first:] = [(Run.merged(runs, np.concatenate(_live(runs)), dropped), None)]


def _first_to_merge(sizes: Sequence[int]) -> int | None:
    """The oldest run that the runs after it outweigh several times over."""
    later = sum(sizes)
    for position, size in enumerate(sizes[:-1]):
        later -= size
        if later >= (_FAN_IN - 1) * size:
            return position
    return None


def _copy_scores(
    ordered: Keys, scores: NDArray[np.float32], keys: Keys, into: NDArray[np.float32]
) -> None:
    known = among(keys, ordered)
    into[known] = scores[ordered.searchsorted(keys[known])]


def _dropped_by(runs: Sequence[Run]) -> Keys:
    return np.unique(np.concatenate([_NO_KEYS, *(run.dropped for run in runs)]))


def _live(runs: Sequence[Run]) -> list[NDArray[np.bool_]]:
    return [
        run.is_alias | ~among(run.keys, _dropped_by(runs[position + 1 :]))
        for position, run in enumerate(runs)
    ]
