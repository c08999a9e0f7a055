"""Built-in metrics that are a function of a few sums over the samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import Metric, Predicted
from pytest_accuracy.checks.metrics.measurement import Values
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.statistics import Rows, Statistic

Terms = Callable[[Predicted, str], Values]
"""One row for each sample: a total, the number of elements in it, and any further sums."""


def mean(sums: Values) -> float:
    return float(sums[0] / sums[1])


class Summed(Metric):
    def __init__(
        self, name: str, terms: Terms, rises: bool, finish: Callable[[Values], float] = mean
    ) -> None:
        super().__init__(name)
        self._terms, self._finish, self.samples_rise_when_better = terms, finish, rises
        self.higher_is_better = rises or finish is r2
        self.is_about_classes = terms is correct

    def keep(self, predicted: Predicted) -> Values:
        with np.errstate(all="ignore"):
            return self._terms(predicted, self.name)

    def sample_scores(self, kept: Values) -> Values:
        return kept[:, 0] / np.maximum(kept[:, 1], 1)

    def is_mean(self, batches: Sequence[Values]) -> bool:
        return self._finish is mean and all((kept[:, 1] == 1).all() for kept in batches)

    def step(self, batches: Sequence[Values]) -> float | None:
        answers = np.concatenate(batches)[:, 1].mean()
        return float(1 / answers) if self.samples_rise_when_better and answers else None

    def statistic(self, batches: Sequence[Values]) -> Statistic:
        terms = np.concatenate(batches)

        def of(rows: Rows) -> float:
            with np.errstate(all="ignore"):
                return self._finish(terms.take(rows, 0).sum(0))

        return of


def _totals(values: Array, counted: Array) -> Values:
    columns = (np.where(counted, values, 0), counted)
    return np.stack([part.reshape(len(part), -1).sum(1, np.float64) for part in columns], 1)


def correct(predicted: Predicted, name: str) -> Values:
    return _totals(predicted.classes(name) == predicted.class_labels(), predicted.counted())


def all_correct(predicted: Predicted, name: str) -> Values:
    right, counted = correct(predicted, name).T
    return np.stack([(right == counted).astype(float), np.ones(len(right))], 1)


def _of_label(scores: Array, predicted: Predicted) -> Array:
    labels = np.where(predicted.counted(), predicted.class_labels(), 0).astype(np.intp)
    return np.take_along_axis(scores, labels[..., None], -1)


def in_top(k: int) -> Terms:
    def terms(predicted: Predicted, name: str) -> Values:
        scores = predicted.class_scores(name)
        if k >= scores.shape[-1]:
            raise predicted.mismatch(name, say("metrics.more_classes", k=k))
        # A tie or a NaN counts against the label, or a constant output would be always right.
        ahead = (~(scores < _of_label(scores, predicted))).sum(-1) - 1
        return _totals(ahead < k, predicted.counted())

    return terms


def log_loss(predicted: Predicted, name: str) -> Values:
    """The negative log-likelihood of each label, from logits."""
    from scipy.special import logsumexp

    scores = predicted.class_scores(name)
    # One sample at a time, since a batch of logits in float64 can take gigabytes.
    normalisers = np.stack([logsumexp(sample.astype(np.float64), -1) for sample in scores])
    return _totals(normalisers - _of_label(scores, predicted)[..., 0], predicted.counted())


def _residuals(predicted: Predicted, name: str) -> tuple[Values, Values]:
    values, labels = predicted.values, predicted.labels
    is_numeric = {values.dtype.kind, labels.dtype.kind} <= set("biuf")
    if not is_numeric or np.squeeze(values).shape != np.squeeze(labels).shape:
        raise predicted.mismatch(name, say("metrics.numbers_like_labels"))
    truth = labels.astype(np.float64)
    return values.reshape(labels.shape) - truth, truth


def error_to_the(power: int) -> Terms:
    def terms(predicted: Predicted, name: str) -> Values:
        errors, _ = _residuals(predicted, name)
        return _totals(np.abs(errors) ** power, np.ones(errors.shape, bool))

    return terms


def variances(predicted: Predicted, name: str) -> Values:
    """After the squared error: for each output, the sums of error², label and label²."""
    errors, truth = _residuals(predicted, name)
    outputs = truth.shape[-1] if truth.ndim > 1 else 1
    sums = [part.reshape(len(truth), -1, outputs).sum(1) for part in (errors**2, truth, truth**2)]
    return np.hstack([error_to_the(2)(predicted, name), *sums])


def r2(sums: Values) -> float:
    squared_errors, labels, squared_labels = sums[2:].reshape(3, -1)
    spread = squared_labels - labels**2 / (sums[1] / len(labels))
    return float(np.mean(1 - squared_errors / spread))
