"""Precision, recall and F1, and the confusion matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import NO_CLASS, Metric, Predicted
from pytest_accuracy.checks.metrics.measurement import Values
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.statistics import Rows, Statistic
from pytest_accuracy.results.evaluation import Confusion

MOST_CLASSES_SHOWN = 16


@dataclass(frozen=True)
class Cells:
    """How often each sample has each pair of a true and a predicted class."""

    size: int
    sample: Array
    truth: Array
    predicted: Array
    count: Array

    @classmethod
    def of(cls, predicted: Predicted, metric: str) -> Cells:
        counted = predicted.counted()
        pair = [predicted.class_labels()[counted], predicted.classes(metric)[counted]]
        joined = np.concatenate(pair)
        kind = str if joined.dtype.kind in "OSU" else np.int64
        classes, codes = np.unique(joined.astype(kind), return_inverse=True)
        shape = (predicted.size, len(classes) or 1, len(classes) or 1)
        flat = np.ravel_multi_index((np.nonzero(counted)[0], *codes.reshape(2, -1)), shape)
        cells, count = np.unique(flat, return_counts=True)
        sample, truth, guess = np.unravel_index(cells, shape)
        return cls(predicted.size, sample, classes[truth], classes[guess], count)

    @classmethod
    def joined(cls, batches: Sequence[Cells]) -> Cells:
        starts = np.cumsum([0, *(batch.size for batch in batches)])
        return cls(
            int(starts[-1]),
            np.concatenate([b.sample + start for b, start in zip(batches, starts, strict=False)]),
            np.concatenate([batch.truth for batch in batches]),
            np.concatenate([batch.predicted for batch in batches]),
            np.concatenate([batch.count for batch in batches]),
        )

    def coded(self) -> tuple[Array, Array, Array]:
        """The classes, and each cell's true and predicted class as an index into them."""
        classes, codes = np.unique([self.truth, self.predicted], return_inverse=True)
        truth, predicted = codes.reshape(2, -1)
        return classes, truth, predicted


class PerClass(Metric):
    """scikit-learn's definitions, computed from counts so that resampling is cheap."""

    higher_is_better = samples_rise_when_better = True
    is_about_classes = True

    def __init__(self, name: str, kind: str, average: str | None) -> None:
        super().__init__(name)
        self._kind, self._average = kind, average

    def keep(self, predicted: Predicted) -> Cells:
        return Cells.of(predicted, self.name)

    def sample_scores(self, kept: Cells) -> Values:
        right = np.bincount(kept.sample, kept.count * (kept.truth == kept.predicted), kept.size)
        return right / np.maximum(np.bincount(kept.sample, kept.count, kept.size), 1)

    def step(self, batches: Sequence[Cells]) -> float | None:
        cells = Cells.joined(batches)
        return cells.size / max(int(cells.count.sum()), 1)

    def statistic(self, batches: Sequence[Cells]) -> Statistic:
        cells = Cells.joined(batches)
        classes, truth, predicted = cells.coded()
        is_binary = set(classes.tolist()) <= {0, 1, NO_CLASS} and 1 in classes.tolist()
        average = self._average or ("binary" if is_binary else "macro")

        def of(rows: Rows) -> float:
            weights = np.bincount(rows, minlength=cells.size)[cells.sample] * cells.count
            hits = np.bincount(truth, weights * (truth == predicted), len(classes))
            actual, claimed = (np.bincount(c, weights, len(classes)) for c in (truth, predicted))
            whole = {"precision": claimed, "recall": actual, "f1": (claimed + actual) / 2}
            if average == "micro":
                return float(hits.sum() / max(whole[self._kind].sum(), 1))
            scores = hits / np.maximum(whole[self._kind], 0.5)
            if average == "binary":
                return float(scores[-1])
            shares = actual if average == "weighted" else actual + claimed > 0
            return float(np.average(scores, weights=shares)) if shares.any() else np.nan

        return of


def confusion(
    baseline: Sequence[Cells], target: Sequence[Cells], name: Callable[[Any], str]
) -> Confusion:
    cells = Cells.joined([*baseline, *target])
    classes, truth, predicted = cells.coded()
    is_target = cells.sample >= sum(batch.size for batch in baseline)
    # The classes that gained or lost most mistakes are shown; without a baseline, the worst.
    mistakes = cells.count * (truth != predicted) * np.where(is_target, 1, -1)
    moved = sum(np.abs(np.bincount(c, mistakes, len(classes))) for c in (truth, predicted))
    shown = np.sort(np.argsort(-np.asarray(moved), kind="stable")[:MOST_CLASSES_SHOWN])
    names = [name(label) for label in classes[shown].tolist()]
    names += ["…"] * (len(shown) < len(classes))
    position = np.full(len(classes), len(shown))
    position[shown] = np.arange(len(shown))
    matrices = np.zeros((2, len(names), len(names)), int)
    np.add.at(matrices, (is_target.astype(int), position[truth], position[predicted]), cells.count)
    return Confusion(
        classes=names,
        baseline=matrices[0].tolist() if baseline else None,
        target=matrices[1].tolist(),
    )
