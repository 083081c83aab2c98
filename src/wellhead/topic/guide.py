"""The learner that orders the frontier. Its work and memory for a page are bounded."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from wellhead import files
from wellhead.topic import arrays
from wellhead.topic.arrays import Ints
from wellhead.topic.candidates import CONTEXTS, MOST_ADMITTED, PARENTS, Candidates, Fetched
from wellhead.topic.clues import Clues
from wellhead.topic.expansion import Topic
from wellhead.topic.experience import Experience

FORMAT = 1
_MARK_WEIGHT = 5.0
"""A person's mark counts for this many fetched pages."""
_SEED_STRENGTH = 0.3
"""A seed below this is a mere way in, such as a front page, and no example of the topic."""
_EXAMPLE_SHARE = 0.05
"""What any other page that passes counts for as an example."""

_RESCORED_A_PAGE = 24
_TOLD_A_PAGE = 4
_EARLY_PAGES = 200
"""Each of the first pages teaches much, so they are given `_EARLY_EFFORT` times the work."""
_EARLY_EFFORT = 8
_LEAST_MOVE = 0.1


class Guide:
    def __init__(self, topics: Sequence[Topic], steer: str | None = None) -> None:
        """It serves all the topics, or only the one named by `steer`."""
        self._served = [n for n, topic in enumerate(topics) if steer in (None, topic.name)]
        self._names = [topics[n].name for n in self._served]
        self._experience = Experience()
        self._candidates, self._fetched = Candidates(), Fetched()
        self._sighted: list[Ints] = []
        self._effort = 0
        self._cursor = 0

    def learn(
        self,
        key: int,
        clues: bytes,
        link_keys: Sequence[int],
        waiting_among: Callable[[list[int]], Collection[int]],
        *,
        seed: bool,
    ) -> None:
        """Take a fetched page. `waiting_among` says which of some links may yet be fetched."""
        page = Clues.unpack(clues)
        strength = float(page.strengths[self._served].max(initial=0))
        if seed and strength > _SEED_STRENGTH:
            belief = example = 1.0
        else:
            belief = self._experience.belief(page, strength)
            example = _EXAMPLE_SHARE * belief * (strength >= 1)
        self._experience.take_page(page, belief, 1 - belief, example)

        fetched = self._fetched.table
        if (link := self._candidates.take(key)) is not None:
            self._experience.take_link(link, belief)
            parents = link["parents"][link["parents"] > 0]
            fetched["hits"][parents] += belief
            fetched["tries"][parents] += 1
        targets = self._fetched.rows(link_keys)
        hits, tries = float(fetched["belief"][targets].sum()), int(np.count_nonzero(targets))
        parent = self._fetched.add(key, belief, hits, tries)
        rows = self._rows_for(link_keys, targets, waiting_among)
        self._sight(rows[rows > 0], parent, belief)
        self._describe(rows, page)
        self._effort += _EARLY_EFFORT if self._fetched.added <= _EARLY_PAGES else 1

    def mark(self, key: int, clues: bytes, relevant: bool) -> None:
        """A person has said whether a page is on the topic."""
        weight = _MARK_WEIGHT * relevant
        self._experience.take_page(Clues.unpack(clues), weight, _MARK_WEIGHT - weight, weight)
        if row := self._fetched.rows([key])[0]:
            self._fetched.table["belief"][row] = relevant
        self._effort += self._candidates.used

    def forget(self, key: int) -> None:
        """The link led to no page."""
        self._candidates.take(key)

    def redirect(self, key: int, target: int) -> None:
        self._candidates.rename(key, target)

    @property
    def has_news(self) -> bool:
        """Whether enough pages have come, beside those seen before, to be worth `priorities`."""
        return self._effort >= min(self._fetched.added / 32, 128)

    def priorities(self) -> list[tuple[int, float]]:
        """The links whose priority, from 0 to 1, has changed most since it was last told."""
        table, effort = self._candidates.table, self._effort
        rows = self._take_rows_to_score() if effort else np.empty(0, int)
        if not len(rows):
            return []
        links = table.take(rows)
        scores = self._experience.scores(links, self._fetched.table.take(links["parents"]))
        table["score"][rows] = scores
        priorities, told = 1 / (1 + np.exp(-scores)), links["told"]
        moves = np.abs(scores - told)
        # A link far down the queue can wait: a later sweep will come to it.
        urgency = np.log(np.clip(moves, _LEAST_MOVE, 1)) + np.maximum(scores, told)
        moved = np.flatnonzero(moves > _LEAST_MOVE)
        moved = moved[np.argsort(-urgency[moved])[: effort * _TOLD_A_PAGE]]
        table["told"][rows[moved]] = scores[moved]
        return list(zip(links["key"][moved].tolist(), priorities[moved].tolist(), strict=True))

    def save(self, file: Path) -> None:
        words = self._experience.words
        features = np.flatnonzero(words.any(axis=0))
        state = {
            "topics": np.array(self._names, str),
            "features": features,
            "words": words[:, features],
            "totals": self._experience.totals,
            "candidates": self._candidates.table[: self._candidates.used],
            "fetched": self._fetched.table[: self._fetched.added + 1],
            "added": self._fetched.added,
        }
        files.replace(file, arrays.pack(FORMAT, state))

    def load(self, file: Path) -> bool:
        """Go on from a saved state. False if it was learned for a topic that is not served now."""
        state = arrays.unpack(file.read_bytes(), FORMAT, file)
        if not set(state["topics"].tolist()) <= set(self._names):
            return False
        self._experience.words[:, state["features"]] = state["words"]
        self._experience.totals = state["totals"]
        self._candidates = Candidates(state["candidates"])
        self._fetched = Fetched(state["fetched"], int(state["added"]))
        return True

    def _rows_for(
        self,
        keys: Sequence[int],
        fetched: Ints,
        waiting_among: Callable[[list[int]], Collection[int]],
    ) -> Ints:
        """Each link's row among the candidates, made for those that are new; 0 unless it waits."""
        self._candidates.make_room(len(keys))
        rows = self._candidates.rows(keys)
        unknown = {keys[link]: link for link in np.flatnonzero(rows + fetched == 0).tolist()}
        waiting = waiting_among(list(unknown)) if unknown else ()
        if new := [key for key in unknown if key in waiting][:MOST_ADMITTED]:
            rows[[unknown[key] for key in new]] = self._candidates.admit(new)
        return rows

    def _sight(self, rows: Ints, parent: int, belief: float) -> None:
        table = self._candidates.table
        before = table["sightings"][rows]
        table["sightings"][rows] = before + 1
        table["parents"][rows, before % PARENTS] = parent
        table["belief"][rows] += belief
        self._sighted.append(rows)

    def _describe(self, rows: Ints, page: Clues) -> None:
        table = self._candidates.table
        rows = rows[page.described]
        if not len(waiting := rows.nonzero()[0]):
            return
        rows = rows[waiting]
        before = table["descriptions"][rows]
        table["descriptions"][rows] = before + 1
        table["contexts"][rows, before % CONTEXTS] = page.contexts[waiting]
        table["mentions"][rows] += page.mentions[self._served].max(axis=0, initial=0)[waiting]
        first = before == 0
        table["name"][rows[first]] = page.names[waiting[first]]
        table["folder"][rows[first]] = page.folders[waiting[first]]

    def _take_rows_to_score(self) -> Ints:
        """Links just seen, the best of the queue, and the next stretch of a sweep through it."""
        table, used = self._candidates.table, self._candidates.used
        half = min(self._effort * _RESCORED_A_PAGE // 2, used)
        live = table["sightings"][:used] > 0
        chosen = np.zeros(used, bool)
        for rows in self._sighted:
            chosen[rows] = True
        chosen[np.argpartition(np.where(live, table["score"][:used], -np.inf), -half)[-half:]] = (
            True
        )
        chosen[np.arange(self._cursor, self._cursor + half) % used] = True
        self._cursor, self._effort, self._sighted = (self._cursor + half) % used, 0, []
        return np.flatnonzero(chosen & live)
