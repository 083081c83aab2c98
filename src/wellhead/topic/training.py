"""Learning categories from labelled examples, and choosing the method by cross-validation."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import ComplementNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from wellhead.errors import InputError
from wellhead.text import Analyzer
from wellhead.topic import classifier
from wellhead.topic.arrays import Floats, Ints
from wellhead.topic.report import Report, Trial, confusion_table, macro_f1
from wellhead.topic.selection import Matrix, chi_square, class_tfidf, count_terms

Method = Literal["bayes", "svm"]
Features = Literal["class-tfidf", "chi-square", "all"]

MIN_EXAMPLES = 2
MAX_LABELS = 200
LEXICON_SIZE = 5_000
_MAX_TERMS = 100_000
_FOLDS = 5


@dataclass(frozen=True)
class _Model:
    columns: Ints
    damped: bool
    idf: Floats
    weights: Floats
    biases: Floats

    def scores(self, counts: Matrix) -> Floats:
        vectors = _vectors(counts[:, self.columns], self.damped, self.idf)
        scores: Floats = vectors @ self.weights + self.biases
        return scores


def train(
    examples: Sequence[tuple[str | None, str]],
    *,
    method: Method | None = None,
    features: Features | None = None,
) -> tuple[bytes, Report]:
    """A model for `Classifier`, and how it did on examples that it had not seen."""
    recipes = _recipes(method, features)
    labels, classes = _classes([label for label, _ in examples])
    analyzer = Analyzer()
    counts, terms = count_terms(classifier.features(text, analyzer) for _, text in examples)
    if not terms:
        raise InputError("the examples hold no words to learn from")

    folds = min(_FOLDS, int(np.bincount(classes).min()))
    splits = list(StratifiedKFold(folds, shuffle=True, random_state=0).split(classes, classes))
    unseen = np.zeros((len(recipes), len(classes), len(labels)))
    for seen, held in splits:
        for scores, recipe in zip(unseen, recipes, strict=True):
            scores[held] = _fit(counts[seen], classes[seen], *recipe).scores(counts[held])
    tables = [confusion_table(classes, scores.argmax(axis=1), len(labels)) for scores in unseen]
    trials = [Trial(*recipe, macro_f1(t)) for recipe, t in zip(recipes, tables, strict=True)]
    best = max(range(len(trials)), key=lambda number: trials[number].macro_f1)

    model = _fit(counts, classes, *recipes[best])
    sharpness = _sharpness(unseen[best], classes)
    packed = classifier.pack_model(
        labels,
        [terms[column] for column in model.columns],
        model.damped,
        model.idf,
        model.weights * sharpness,
        model.biases * sharpness,
    )
    return packed, Report(trials[best], trials, folds, len(model.columns), labels, tables[best])


def _recipes(method: Method | None, features: Features | None) -> list[tuple[Method, Features]]:
    """What to try; of recipes that do equally well, the first is taken."""
    for given, known in ((method, get_args(Method)), (features, get_args(Features))):
        if given is not None and given not in known:
            raise InputError(f"{given!r} is none of {', '.join(known)}")
    selections: list[Features] = [features] if features else ["all", "chi-square", "class-tfidf"]
    recipes: list[tuple[Method, Features]] = [("svm", features or "all")]
    recipes += [("bayes", selection) for selection in selections]
    return [recipe for recipe in recipes if method in (None, recipe[0])]


def _classes(given: Sequence[str | None]) -> tuple[list[str], Ints]:
    named = [label for label in given if label]
    if len(named) < len(given):
        raise InputError(f"{len(given) - len(named)} of the {len(given)} examples have no label")
    sizes = Counter(named)
    if len(sizes) < 2:
        found = f"only {named[0]!r}" if named else "none"
        raise InputError(f"training needs examples of at least two labels, and found {found}")
    if len(sizes) > MAX_LABELS:
        raise InputError(f"the examples have {len(sizes)} labels; the limit is {MAX_LABELS}")
    if few := [repr(label) for label, size in sizes.items() if size < MIN_EXAMPLES]:
        raise InputError(
            f"too few examples of {', '.join(few[:5])}: each label needs at least {MIN_EXAMPLES}"
        )
    labels, classes = np.unique(named, return_inverse=True)
    return labels.tolist(), classes


def _fit(counts: Matrix, classes: Ints, method: Method, features: Features) -> _Model:
    having = np.bincount(counts.indices, minlength=counts.shape[1])
    if features == "all":
        columns = np.argsort(-having, kind="stable")[: min(_MAX_TERMS, np.count_nonzero(having))]
    else:
        marks = (chi_square if features == "chi-square" else class_tfidf)(counts, classes)
        # Each class's best terms in turn, so that a small class is not crowded out.
        ranked = np.argsort(-marks, axis=1, kind="stable")[:, :LEXICON_SIZE].T.ravel()
        columns = ranked[np.sort(np.unique(ranked, return_index=True)[1])][:LEXICON_SIZE]
    if not len(columns):
        raise InputError("too few of the examples hold any words to learn from")
    idf = np.log((1 + len(classes)) / (1 + having[columns])) + 1
    damped = method == "svm"
    vectors = _vectors(counts[:, columns], damped, idf)
    fit = _fit_svm if method == "svm" else _fit_bayes
    return _Model(columns, damped, idf, *fit(vectors, classes))


def _fit_bayes(vectors: Matrix, classes: Ints) -> tuple[Floats, Floats]:
    bayes = ComplementNB(alpha=0.02).fit(vectors, classes)
    return bayes.feature_log_prob_.T, np.zeros(len(bayes.classes_))


def _fit_svm(vectors: Matrix, classes: Ints) -> tuple[Floats, Floats]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(class_weight="balanced", tol=0.01, random_state=0).fit(vectors, classes)
    signs = np.array([-1, 1] if len(svm.classes_) == 2 else [1])  # One hyperplane serves two.
    return svm.coef_.T * signs, svm.intercept_ * signs


def _vectors(counts: Matrix, damped: bool, idf: Floats) -> Matrix:
    """TF-IDF at unit length: as `Classifier` computes it."""
    values = classifier.weigh(counts.data, damped) * idf[counts.indices]
    return normalize(sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape))


def _sharpness(scores: Floats, classes: Ints) -> float:
    """The factor under which a softmax of held-out scores best foretells the labels."""
    doubt = 1 / (len(classes) + 2)  # Keeps a few easy examples from giving certainty.

    def likelihood(factor: float) -> float:
        logs = log_softmax(scores * factor, axis=1)
        right = logs[np.arange(len(classes)), classes].mean()
        return float((1 - doubt) * right + doubt * logs.mean())

    return float(max(np.geomspace(0.1, 100, 61), key=likelihood))
