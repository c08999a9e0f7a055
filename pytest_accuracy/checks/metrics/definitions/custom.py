"""A metric of the user's: a function of labels and predictions, as in scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import Metric, Predicted
from pytest_accuracy.checks.metrics.measurement import Measurement, Values, as_scores
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.statistics import SEED, Rows, Statistic
from pytest_accuracy.runtimes.crashes import call_users

PROBES = 16


def _joined(batches: Sequence[Predicted]) -> tuple[Array, Array]:
    labels, values = zip(*((batch.labels, batch.values) for batch in batches), strict=True)
    return np.concatenate(labels), np.concatenate(values)


class Custom(Metric):
    """If the function scores each sample, only the scores are kept. If not, all predictions are."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        super().__init__(name)
        self.function = function
        self._scores_each_sample: bool | None = None

    def keep(self, predicted: Predicted) -> Values | Predicted:
        if self._scores_each_sample is None:
            # Doubled, so that a batch of one cannot be mistaken for a single number.
            twice = (np.concatenate([part, part]) for part in (predicted.labels, predicted.values))
            try:
                self._scores_each_sample = self.apply(*twice).ndim > 0
            except CannotCheck:  # One batch may lack a class. A real fault shows again later.
                self._scores_each_sample = False
        if not self._scores_each_sample:
            return predicted
        scores = self.apply(predicted.labels, predicted.values).reshape(-1)
        if len(scores) != predicted.size:
            given, size = len(scores), predicted.size
            raise CannotCheck(
                say("metrics.wrong_score_count", name=self.name, score_count=given, size=size)
            )
        return scores

    def sample_scores(self, kept: Values | Predicted) -> Values | None:
        return None if isinstance(kept, Predicted) else kept

    def is_mean(self, batches: Sequence[Any]) -> bool:
        return bool(self._scores_each_sample)

    def statistic(self, batches: Sequence[Any]) -> Statistic:
        if self._scores_each_sample:
            scores = np.concatenate(batches)
            return lambda rows: float(scores[rows].mean())
        if len({(b.labels.shape[1:], b.values.shape[1:]) for b in batches}) > 1:
            raise CannotCheck(say("metrics.batch_shapes_differ", name=self.name))
        labels, values = _joined(batches)

        def of(rows: Rows) -> float:
            try:
                return float(self.apply(labels[rows], values[rows]).mean())
            except CannotCheck:
                if (np.diff(rows) == 1).all():
                    raise
                return np.nan  # A resample may lack a class.

        return of

    def step(self, batches: Sequence[Any]) -> float | None:
        """For predicted classes it is measured, by giving a few samples another's prediction."""
        if self._scores_each_sample or batches[0].values.dtype.kind == "f":
            return None
        labels, values = _joined(batches)
        whole, moves = self.apply(labels, values), []
        for row, other in np.random.default_rng(SEED).integers(len(values), size=(PROBES, 2)):
            changed = values.copy()
            changed[row] = values[other]
            moves.append(abs(float(self.apply(labels, changed) - whole)) * len(values))
        return float(np.median([move for move in moves if move > 0] or [0.0]))

    def measure(self, baseline: Sequence[Any], target: Sequence[Any], size: int) -> Measurement:
        measurement = super().measure(baseline, target, size)
        if measurement.statistic and all(map(np.array_equal, _joined(baseline), _joined(target))):
            # Every resample would give both sides one value, at the cost of thousands of calls.
            measurement.statistic = lambda _rows: 0.0
        return measurement

    def apply(self, labels: Array, values: Array) -> Values:
        subject = say("metrics.the_metric", name=self.name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Resampling would repeat each a thousand times.
            scores = call_users(subject, None, self.function, labels, values)
            return as_scores(scores, say("metrics.result_of_metric", name=self.name))
