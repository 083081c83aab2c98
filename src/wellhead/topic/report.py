"""What training found, measured on held-out examples."""

import numpy as np
from msgspec import Struct
from rich.cells import cell_len

from wellhead.topic.arrays import Ints


class Trial(Struct, frozen=True):
    method: str
    features: str
    macro_f1: float


class LabelScore(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    examples: int


class Report(Struct, frozen=True):
    chosen: Trial
    trials: list[Trial]
    folds: int
    terms: int
    labels: list[str]
    confusion: list[list[int]]
    """A row for each true label, a column for each label given."""

    def render(self) -> str:
        trials = [[t.method, t.features, f"{t.macro_f1:.3f}"] for t in self.trials]
        scores = [
            [label, f"{s.precision:.3f}", f"{s.recall:.3f}", f"{s.f1:.3f}", str(s.examples)]
            for label, s in zip(self.labels, label_scores(self.confusion), strict=True)
        ]
        confusion = [
            [label, *map(str, row)] for label, row in zip(self.labels, self.confusion, strict=True)
        ]
        return "\n\n".join(
            [
                f"Chose {self.chosen.method} on {self.chosen.features} features"
                f" ({self.terms:,} terms), by {self.folds}-fold cross-validation.",
                _aligned([["method", "features", "macro-F1"], *trials]),
                _aligned([["label", "precision", "recall", "F1", "examples"], *scores]),
                "Confusion table (rows: true label; columns: label given)",
                _aligned([["", *self.labels], *confusion]),
            ]
        )


def confusion_table(true: Ints, given: Ints, labels: int) -> list[list[int]]:
    cells = np.bincount(true * labels + given, minlength=labels * labels)
    table: list[list[int]] = cells.reshape(labels, labels).tolist()
    return table


def label_scores(confusion: list[list[int]]) -> list[LabelScore]:
    scores = []
    for label, row in enumerate(confusion):
        right, true, given = row[label], sum(row), sum(other[label] for other in confusion)
        f1 = 2 * right / max(true + given, 1)
        scores.append(LabelScore(right / max(given, 1), right / max(true, 1), f1, true))
    return scores


def macro_f1(confusion: list[list[int]]) -> float:
    return sum(score.f1 for score in label_scores(confusion)) / len(confusion)


def _aligned(rows: list[list[str]]) -> str:
    """Columns that line up in a terminal, where a Han character is two cells wide."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
