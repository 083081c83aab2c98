"""A cache that is as quick to read as a dict."""

from collections.abc import Callable


class Memo[K, V](dict[K, V]):
    """Fills itself from `compute`, and starts again when full.

    `map(memo.__getitem__, items)` and `str.translate(memo)` stay in C for all that is known.
    """

    def __init__(self, compute: Callable[[K], V], capacity: int = 200_000) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, key: K) -> V:
        if len(self) >= self._capacity:
            self.clear()
        value = self[key] = self._compute(key)
        return value
