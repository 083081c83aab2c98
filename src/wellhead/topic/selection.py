"""Counting terms in examples, and scoring how well each marks a class."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from scipy import sparse

from wellhead.topic.arrays import Floats, Ints

Counting = Literal["class", "all"]
type Matrix = Any  # scipy's sparse arrays carry no types.


def count_terms(documents: Iterable[Iterable[str]]) -> tuple[Matrix, list[str]]:
    """A row of counts for each document, and the term of each column."""
    columns: dict[str, int] = {}
    indices, counts, ends = [], [], [0]
    for document in documents:
        counted = Counter(document)
        indices.append(np.array([columns.setdefault(t, len(columns)) for t in counted], np.int32))
        counts.append(np.array(list(counted.values()), np.float32))
        ends.append(ends[-1] + len(counted))
    layout = (np.concatenate(counts), np.concatenate(indices), np.array(ends, np.int32))
    return sparse.csr_array(layout, shape=(len(ends) - 1, len(columns))), list(columns)


def class_tfidf(counts: Matrix, classes: Ints, counting: Counting = "all") -> Floats:
    """Class-aware TF-IDF, a row for each class.

    The sum over a class's documents of (count / length) * log((N + 2) / (n + 1)), times
    log((L + 1) / l): n of N documents have the term, and l of L classes. `counting` says whether
    N and n are of the class, as published, or of all examples.
    """
    shares = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts
    having, sizes = _documents_having(counts, classes)
    in_classes = np.maximum((having > 0).sum(axis=0), 1)
    spread = np.log((len(sizes) + 1) / in_classes)
    if counting == "all":
        having, sizes = having.sum(axis=0), sizes.sum()
    scores: Floats = _class_sums(shares, classes) * np.log((sizes + 2) / (having + 1)) * spread
    return scores


def chi_square(counts: Matrix, classes: Ints) -> Floats:
    """Chi-square of a term's presence against each class; 0 where the class has less of it."""
    having, sizes = _documents_having(counts, classes)
    everywhere, total = having.sum(axis=0), sizes.sum()
    excess = np.maximum(having * total - everywhere * sizes, 0)
    margins = everywhere * (total - everywhere) * sizes * (total - sizes)
    scores: Floats = total * excess**2 / np.maximum(margins, 1)
    return scores


def _documents_having(counts: Matrix, classes: Ints) -> tuple[Floats, Floats]:
    return _class_sums(counts > 0, classes), np.bincount(classes).astype(float)[:, None]


def _class_sums(matrix: Matrix, classes: Ints) -> Floats:
    members = sparse.csr_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    sums: Floats = (members @ matrix).toarray()
    return sums
