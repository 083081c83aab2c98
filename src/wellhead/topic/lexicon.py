"""Learning a topic's weighted keywords from examples."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wellhead.errors import InputError
from wellhead.text import Analyzer, stem
from wellhead.topic.expansion import MAX_KEYWORD_LENGTH, Topic
from wellhead.topic.frequencies import RAREST, rarity
from wellhead.topic.judge import Judge
from wellhead.topic.selection import Counting, class_tfidf, count_terms

MIN_WEIGHT = 0.1
_MAX_LEARNED = 1_000
_MAX_FROM_SEEDS = 20
_CHARACTERS_READ = 50_000
_LEAD = 8.0
"""A keyword scores this many times more for a relevant example than for another."""
_UNSEEN_SHARE = 0.8
"""Unseen pages score less than the examples that gave the keywords."""


class _Reader:
    """Counts by stem, and remembers the commonest spelling of each for the user to read."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._words: Counter[str] = Counter()

    def stems(self, text: str) -> list[str]:
        words = self._analyzer.words(text[:_CHARACTERS_READ])
        self._words.update(words)
        return [stem(word) for word in words]

    def spellings(self) -> dict[str, str]:
        """Of the stems that can be keywords: a number or a lone character says too little."""
        return {
            stem(word): word
            for word, _ in reversed(self._words.most_common())
            if 1 < len(word) <= MAX_KEYWORD_LENGTH and word[0].isalpha()
        }


def learn_lexicon(
    relevant: Sequence[str],
    other: Sequence[str],
    analyzer: Analyzer,
    *,
    counting: Counting = "class",
    min_weight: float = MIN_WEIGHT,
) -> dict[str, float]:
    """The best terms by class-aware TF-IDF, in order, with weights from `min_weight` to 1."""
    if not relevant or not other:
        raise InputError("learning keywords needs at least one relevant and one other example")
    reader = _Reader(analyzer)
    counts, terms = count_terms(reader.stems(text) for text in (*relevant, *other))
    classes = np.repeat([0, 1], [len(relevant), len(other)])
    inside, outside = class_tfidf(counts, classes, counting)
    telling = np.flatnonzero(inside / len(relevant) > _LEAD * outside / len(other))
    spellings = reader.spellings()
    scores = {spellings[terms[c]]: float(inside[c]) for c in telling if terms[c] in spellings}
    if not scores:
        raise InputError("no word sets the relevant examples apart from the others")
    return _heaviest(scores, _MAX_LEARNED, min_weight)


def learn_from_seeds(texts: Iterable[str], analyzer: Analyzer) -> dict[str, float]:
    """The words that the seed pages use far more than text in general. Empty if there are none."""
    reader = _Reader(analyzer)
    pages = [Counter(stems) for stems in map(reader.stems, texts) if stems]
    spellings = reader.spellings()
    roots: dict[str, float] = dict.fromkeys(spellings, 0.0)
    for page in pages:
        length = page.total()
        for term in page.keys() & roots.keys():
            share = page[term] / length
            excess = math.log(share) + min(rarity(spellings[term]), RAREST - 2)
            roots[term] += math.sqrt(share * max(excess, 0))
    # Squaring a sum of roots favours the words that the seeds have in common.
    scores = {spellings[term]: root**2 for term, root in roots.items() if root}
    return _heaviest(scores, _MAX_FROM_SEEDS, MIN_WEIGHT)


def choose_threshold(
    topic: Topic, relevant: Sequence[str], other: Sequence[str], analyzer: Analyzer
) -> float:
    """The threshold at which keeping these examples has the best F1."""
    judge = Judge([topic], analyzer)
    scores = np.array([judge.judge("", "", text, "").relevance for text in (*relevant, *other)])
    order = np.argsort(-scores, kind="stable")
    right = np.cumsum(order < len(relevant))
    f1 = 2 * right / (np.arange(1, len(order) + 1) + len(relevant))
    last = int(np.where(scores[order] > 0, f1, 0).argmax())
    lowest_kept, highest_dropped = np.append(scores[order], 0)[last : last + 2]
    return float(f"{_UNSEEN_SHARE * (lowest_kept + 3 * highest_dropped) / 4:.3g}")


def _heaviest(scores: Mapping[str, float], most: int, min_weight: float) -> dict[str, float]:
    ranked = sorted(scores, key=lambda word: (-scores[word], word))[:most]
    # A weight stands in both vectors of the cosine, so its root is what counts a score once.
    weights = {word: math.sqrt(scores[word] / scores[ranked[0]]) for word in ranked}
    return {word: float(f"{w:.3g}") for word, w in weights.items() if w >= min_weight}
