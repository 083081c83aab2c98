"""Giving a text its category. Every model is linear, so workers need only numpy."""

from collections import Counter

import numpy as np

from wellhead.text import Analyzer
from wellhead.topic import arrays
from wellhead.topic.arrays import Floats

FORMAT = 1
_CHARACTERS_READ = 20_000


def features(text: str, analyzer: Analyzer) -> list[str]:
    return analyzer.terms(text[:_CHARACTERS_READ])


def weigh(counts: Floats, damped: bool) -> Floats:
    """Naive Bayes models the counts themselves; an SVM does better on their logarithms."""
    return 1 + np.log(counts) if damped else counts


def pack_model(
    labels: list[str], terms: list[str], damped: bool, idf: Floats, weights: Floats, biases: Floats
) -> bytes:
    """`weights` has a row for each term, scaled so that a softmax gives probabilities."""
    return arrays.pack(
        FORMAT,
        {
            "labels": np.array(labels),
            "terms": np.frombuffer("\n".join(terms).encode(), np.uint8),
            "damped": damped,
            "idf": idf.astype(np.float32),
            "weights": np.ascontiguousarray(weights, np.float32),
            "biases": biases.astype(np.float32),
        },
    )


class Classifier:
    def __init__(self, model: bytes) -> None:
        stored = arrays.unpack(model, FORMAT, "the model of categories")
        self.labels: list[str] = stored["labels"].tolist()
        terms = stored["terms"].tobytes().decode().split("\n")
        self._rows = {term: row for row, term in enumerate(terms)}
        self._idf, self._weights, self._biases = stored["idf"], stored["weights"], stored["biases"]
        self._damped = bool(stored["damped"])
        # No domain words: a changed dictionary must not change how the model's texts are cut.
        self._analyzer = Analyzer()

    def classify(self, text: str) -> tuple[str, float]:
        """The likeliest label, and its probability."""
        counts = Counter(map(self._rows.get, features(text, self._analyzer)))
        del counts[None]
        scores = self._biases
        if counts:
            rows = np.array(list(counts))
            vector = (
                weigh(np.array(list(counts.values()), np.float32), self._damped) * self._idf[rows]
            )
            scores = scores + vector @ self._weights[rows] / np.linalg.norm(vector)
        best = int(scores.argmax())
        return self.labels[best], float(1 / np.exp(scores - scores[best]).sum())
