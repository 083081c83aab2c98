"""What the fetched pages have taught about words, and what that says of a page or a link.

Nobody labels the pages: each counts as relevant by the share that it is believed to be.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellhead.topic.arrays import Floats, Ints
from wellhead.topic.candidates import Rows
from wellhead.topic.clues import ANCHOR, CONTEXT, HINT, NEIGHBOURS, Clues, idf
from wellhead.topic.reader import FEATURES, RARITY_BITS

# Both models are logistic. They were fitted on the topics of benchmarks/focus.py, bar the unseen.
LINK_BIAS = -5.5
LINK_WEIGHTS = {
    "name has keywords": 3.2,
    "name is a hint": 2.5,
    "context has keywords": 1.5,
    "neighbours have keywords": 1.2,
    "name leans relevant": 3.4,
    "name's worst word leans relevant": 1.9,
    "name is familiar": 0.75,
    "context leans relevant": 2.8,
    "yield of such names": 15.0,
    "yield of such contexts": 29.0,
    "yield of its folder": 3.0,
    "name is specific": 2.4,
    "name has a very rare word": 0.4,
    "belief in its parents": 0.3,
    "relevant parents": 1.2,
    "other parents": -0.75,
    "yield of its parents": 2.7,
    "parents' relevant links": 0.3,
    "parents' fetched links": 0.2,
}
PAGE_BIAS = -1.2
PAGE_WEIGHTS = {
    "strength": 0.5,
    "log strength": 1.2,
    "text leans relevant": 0.6,
    "text is like the examples": 1.9,
}


class Tally(IntEnum):
    """Summed for each word: its weight in three kinds of page, and how links with it turned out."""

    RELEVANT = 0
    OTHER = 1
    EXAMPLES = 2
    NAME_HITS = 3
    NAME_TRIES = 4
    CONTEXT_HITS = 5
    CONTEXT_TRIES = 6


_OF_PAGES = slice(Tally.RELEVANT, Tally.EXAMPLES + 1)


class Experience:
    def __init__(self) -> None:
        self.words = np.zeros((len(Tally), FEATURES), np.float32)
        self.totals = np.zeros(len(Tally))

    def belief(self, page: Clues, strength: float) -> float:
        """The chance that a page is relevant. `strength` is its relevance over the threshold."""
        signals = self.page_signals(page, strength)
        score = PAGE_BIAS + sum(weight * signals[name] for name, weight in PAGE_WEIGHTS.items())
        return 1 / (1 + math.exp(-score))

    def page_signals(self, page: Clues, strength: float) -> dict[str, float]:
        sums = self.words[_OF_PAGES].take(page.page_words, axis=1) @ page.page_weights
        relevant, other, examples = (sums / (self.totals[_OF_PAGES] + (1e-3, 1, 1e-3))).tolist()
        likeness = math.log(examples + 0.01) + 3
        return {
            "strength": min(strength, 3),
            "log strength": math.log(min(strength, 5) + 0.1),
            "text leans relevant": math.log((relevant + 0.01) / (other + 0.01)),
            "text is like the examples": likeness if self.totals[Tally.EXAMPLES] else 0,
        }

    def take_page(self, page: Clues, relevant: float, other: float, example: float) -> None:
        for tally, share in enumerate((relevant, other, example)):
            if share:
                self.words[tally][page.page_words] += np.float32(share) * page.page_weights
                self.totals[tally] += share

    def take_link(self, link: Rows, belief: float) -> None:
        """A link with these words led to a page that is believed so far."""
        name = np.append(link["name"], link["folder"])
        for hits, words in ((Tally.NAME_HITS, name), (Tally.CONTEXT_HITS, link["contexts"])):
            features = words[words > 0] >> RARITY_BITS
            self.words[hits][features] += belief
            self.words[hits + 1][features] += 1
            self.totals[hits] += belief
            self.totals[hits + 1] += 1

    def scores(self, links: Rows, parents: Rows) -> Floats:
        """The log-odds that each link leads to a relevant page."""
        signals = self.link_signals(links, parents)
        columns = np.array([signals[name] for name in LINK_WEIGHTS])
        scores: Floats = LINK_BIAS + np.array(list(LINK_WEIGHTS.values())) @ columns
        return scores

    def link_signals(self, links: Rows, parents: Rows) -> dict[str, Floats]:
        name, context = links["name"], links["contexts"].reshape(len(links), -1)
        name_idf, context_idf = idf(name), idf(context)
        name_words = np.maximum(np.count_nonzero(name, axis=1), 1)
        name_lean = self._lean(name)
        mentions = np.minimum(links["mentions"].T / np.maximum(links["descriptions"], 1), 1)
        hits, tries = parents["hits"].sum(axis=1), parents["tries"].sum(axis=1)
        parent_count = np.count_nonzero(links["parents"], axis=1)
        met = self.words[Tally.OTHER].take(name >> RARITY_BITS).max(axis=1)
        context_yields = self._yields(context, Tally.CONTEXT_HITS)
        return {
            "name has keywords": mentions[ANCHOR],
            "name is a hint": mentions[HINT],
            "context has keywords": np.minimum(mentions[CONTEXT], 0.5),
            "neighbours have keywords": mentions[NEIGHBOURS],
            "name leans relevant": _mean(name_lean, name_idf, 0.5),
            "name's worst word leans relevant": name_lean.min(axis=1),
            "name is familiar": np.sqrt(met / max(self.totals[Tally.OTHER] / 40, 1)),
            "context leans relevant": _mean(self._lean(context), context_idf, 2),
            "yield of such names": self._yields(name, Tally.NAME_HITS).sum(axis=1) / name_words,
            "yield of such contexts": _mean(context_yields, context > 0, 3),
            "yield of its folder": self._yields(links["folder"], Tally.NAME_HITS, 8),
            "name is specific": name_idf.sum(axis=1) / name_words,
            "name has a very rare word": np.floor(name_idf.max(axis=1)),
            "belief in its parents": parents["belief"].sum(axis=1) / parent_count,
            "relevant parents": np.log1p(links["belief"]),
            "other parents": np.log1p(links["sightings"] - links["belief"]),
            "yield of its parents": (hits - self._harvest() * tries) / (tries + 4),
            "parents' relevant links": np.log1p(hits / parent_count),
            "parents' fetched links": np.log1p(tries / parent_count),
        }

    def _lean(self, words: Ints) -> Floats:
        """From -1 for a word of irrelevant pages alone to 1 for one of relevant pages alone."""
        features = words >> RARITY_BITS
        relevant, other = (
            self.words[tally].take(features) / float(self.totals[tally] + 1)
            for tally in (Tally.RELEVANT, Tally.OTHER)
        )
        leans: Floats = (relevant - other) / (relevant + other + 0.01)
        return leans

    def _yields(self, words: Ints, hits: Tally, doubt: int = 3) -> Floats:
        """How much better than the crawl as a whole the links with each word have done."""
        found, tries = (self.words[tally].take(words >> RARITY_BITS) for tally in (hits, hits + 1))
        yields: Floats = (found - self._harvest() * tries) / (tries + doubt)
        return yields

    def _harvest(self) -> float:
        return float((self.totals[Tally.NAME_HITS] + 1) / (self.totals[Tally.NAME_TRIES] + 2))


def _mean(values: Floats, weights: NDArray[Any], doubt: float) -> Floats:
    """Of each row, and nearer to 0 the less weight the row has."""
    means: Floats = (values * weights).sum(axis=1) / (weights.sum(axis=1) + doubt)
    return means
