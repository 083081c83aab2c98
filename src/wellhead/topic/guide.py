"""The learner that orders the frontier."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellhead import files
from wellhead.topic import arrays
from wellhead.topic.arrays import Floats, Ints
from wellhead.topic.candidates import CAPACITY, CONTEXTS, PARENTS, Candidates, Fetched
from wellhead.topic.clues import Clues, idf
from wellhead.topic.expansion import Topic
from wellhead.topic.reader import FEATURES, RARITY_BITS

FORMAT = 1
_RESCORED_A_PAGE = 64
_SWEEP = 512
W = np.array(
    [1.68, 0.39, 1.67, 1.8, 0, 0.33, 0.48, 2.07, 1.36, 0.77, -0.29, 0.34, 0.27, 0.22], np.float32
)
B = np.array([-1.25, 0.48, 0.52, 1.67, -1.48, 1.13])


class Guide:
    def __init__(self, topics: Sequence[Topic], state_file: Path, steer: str | None = None) -> None:
        self._file = state_file
        self._served = [n for n, topic in enumerate(topics) if steer in (None, topic.name)]
        self._words = np.zeros((5, FEATURES), np.float32)
        self._totals = np.zeros(4)
        self._candidates, self._fetched = Candidates(), Fetched()
        self._touched: list[Ints] = []
        self._credit = 0
        self._cursor = 0

    def learn(
        self,
        key: int,
        clues: bytes,
        link_keys: Sequence[int],
        waiting: Sequence[int],
        *,
        seed: bool,
    ) -> None:
        found = Clues.unpack(clues)
        link = self._candidates.take(key)
        rows = self._fetched.rows
        known = [rows[k] for k in link_keys if k in rows]
        hits = float(self._fetched.table["belief"][known].sum())
        belief = self._belief(found, link, seed, hits, len(known))
        self._train(found, belief, seed and belief > 0.5)
        if link is not None:
            parents = link["parents"][0]
            parents = parents[parents > 0]
            self._fetched.table["hits"][parents] += belief
            self._fetched.table["tries"][parents] += 1
            name = link["name"][0] >> RARITY_BITS
            self._words[3, name] += belief
            self._words[4, name] += 1
            self._words[3:, 0] = 0
        page = self._fetched.add(key, belief, hits, len(known))
        self._sight(found, page, belief, link_keys, np.array(waiting[: CAPACITY // 4], int))
        self._credit += _RESCORED_A_PAGE

    def _page_signals(self, found: Clues, link: Any, hits: float, tries: int) -> Floats:
        strength = float(found.strengths[self._served].max())
        good, bad, seeds = self._words[:3, found.page_words] @ found.page_weights
        t = self._totals
        good, bad, seeds = good / (t[0] + 1e-3), bad / (t[1] + 1), seeds / (t[2] + 1e-3)
        return np.array(
            [
                1,
                min(strength, 3),
                math.log((good + 0.01) / (bad + 0.01)),
                math.log(seeds + 0.01) + 3,
                (hits + 1) / (tries + 2) - 0.5,
                math.log(strength + 0.1),
            ]
        )

    def _belief(self, found: Clues, link: Any, seed: bool, hits: float, tries: int) -> float:
        if seed and found.strengths[self._served].max() > 0.3:
            return 1.0
        return 1 / (1 + math.exp(-self._page_signals(found, link, hits, tries) @ B))

    def _train(self, found: Clues, belief: float, example: bool) -> None:
        shares = np.array([belief, 1 - belief, example], np.float32)
        self._words[:3, found.page_words] += shares[:, None] * found.page_weights
        self._totals[:3] += shares

    def _sight(
        self, found: Clues, page: int, belief: float, keys: Sequence[int], waiting: Ints
    ) -> None:
        table = self._candidates.table
        rows = self._candidates.admit([keys[link] for link in waiting.tolist()])
        table["belief"][rows] += belief
        table["parents"][rows, table["sightings"][rows] % PARENTS] = page
        self._touched.append(rows)
        row_of = np.full(len(keys), -1)
        row_of[waiting] = rows
        rows = row_of[found.described]
        wanted = (rows >= 0).nonzero()[0]
        rows = rows[wanted]
        before = table["descriptions"][rows]
        table["descriptions"][rows] = before + 1
        table["contexts"][rows, before % CONTEXTS] = found.contexts[wanted]
        table["name"][rows[before == 0]] = found.names[wanted[before == 0]]
        table["mentions"][rows] += np.minimum(
            found.mentions[wanted][:, :, self._served].max(axis=2), 2
        )

    def mark(self, key: int, clues: bytes, relevant: bool) -> None:
        self._train(Clues.unpack(clues), float(relevant), relevant)

    def priorities(self) -> list[tuple[int, float]]:
        table, used = self._candidates.table, self._candidates.used
        chosen, self._touched = self._touched, []
        if self._credit >= min(_SWEEP, used) > 0:
            half = min(self._credit // 2, used)
            chosen.append(np.argpartition(table["priority"][:used], -half)[-half:])
            chosen.append(np.arange(self._cursor, self._cursor + half) % used)
            self._cursor, self._credit = (self._cursor + half) % used, 0
        if not chosen:
            return []
        rows = np.unique(np.concatenate(chosen))
        rows = rows[table["sightings"][rows] > 0]
        links = table[rows]
        priorities = self._score(links)
        table["priority"][rows] = priorities
        moved = np.abs(priorities - links["told"]) > 0.05 * np.minimum(priorities, 1 - priorities)
        table["told"][rows[moved]] = priorities[moved]
        return list(zip(links["key"][moved].tolist(), priorities[moved].tolist(), strict=True))

    def _score(self, links: NDArray[Any]) -> Floats:
        return 1 / (1 + np.exp(5 - self._signals(links) @ W))

    def _signals(self, links: NDArray[Any]) -> Floats:
        t = self._totals

        def lean(words):
            f = words >> RARITY_BITS
            good, bad = self._words[0][f] / (t[0] + 1), self._words[1][f] / (t[1] + 1)
            w = idf(words)
            return ((good - bad) / (good + bad + 0.01) * w).sum(axis=1), w.sum(axis=1)

        name, nw = lean(links["name"])
        context, cw = lean(links["contexts"].reshape(len(links), -1))
        mentions = links["mentions"] / np.maximum(links["descriptions"], 1)[:, None]
        parents = self._fetched.table[links["parents"]]
        real = links["parents"] > 0
        count = real.sum(axis=1)
        hub = (parents["hits"] + parents["belief"]) / (parents["tries"] + 2)
        f = links["name"] >> RARITY_BITS
        rate = (t[0] + 1) / (t[0] + t[1] + 2)
        led = ((self._words[3][f] - rate * self._words[4][f]) / (self._words[4][f] + 2)).sum(
            axis=1
        ) / np.maximum((f > 0).sum(axis=1), 1)
        n = links["sightings"]
        return np.stack(
            [
                np.minimum(mentions[:, 0], 1),
                mentions[:, 1],
                name / (nw + 0.5),
                context / (cw + 2),
                links["belief"] / n,
                hub.sum(axis=1) / count,
                hub.max(axis=1),
                led,
                idf(links["name"]).max(axis=1),
                np.log1p(links["belief"]),
                np.log1p(n - links["belief"]),
                nw / np.maximum((f > 0).sum(axis=1), 1),
                np.log1p(nw),
                np.log1p((parents["tries"] * real).sum(axis=1) / count),
            ],
            axis=1,
        )

    def save(self) -> None:
        pass
