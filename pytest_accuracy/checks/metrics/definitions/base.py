"""What `evaluate` needs from a metric."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.measurement import Measurement, Values
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.statistics import Statistic

IGNORED_LABEL = -100
NO_CLASS = -1
"""What a model predicts with NaN among its scores."""


@dataclass(frozen=True)
class Predicted:
    """One side's predictions for one batch, with the labels."""

    values: Array
    labels: Array

    @property
    def size(self) -> int:
        return len(self.labels)

    def not_finite(self) -> int:
        """How many samples have a NaN or +Inf. A logit of -Inf only rules a class out."""
        if self.values.dtype.kind != "f":
            return 0
        return int((~(self.values < np.inf)).reshape(self.size, -1).any(1).sum())

    def class_labels(self) -> Array:
        """Without the axis of length 1 that some datasets give them."""
        is_column = self.labels.shape[1:] == (1,) and self.values.ndim <= 2
        return self.labels[:, 0] if is_column else self.labels

    def class_scores(self, metric: str) -> Array:
        """With the classes on the last axis. Images have them on the second."""
        values, shape = self.values, self.class_labels().shape
        if values.shape[:-1] != shape and values.shape[:1] + values.shape[2:] == shape:
            values = np.moveaxis(values, 1, -1)
        if values.shape[:-1] != shape or values.shape[-1] < 2 or values.dtype.kind != "f":
            raise self.mismatch(metric, say("metrics.class_scores"))
        labels = self.class_labels()
        counted = labels[labels != IGNORED_LABEL] if labels.dtype.kind in "biuf" else None
        if counted is None or not np.isin(counted, np.arange(values.shape[-1])).all():
            last, some = values.shape[-1] - 1, np.unique(labels)[:8].tolist()
            raise CannotCheck(
                say("metrics.label_out_of_range", metric=metric, last=last, labels=some)
            )
        return values

    def classes(self, metric: str) -> Array:
        labels, values = self.class_labels(), self.values
        is_whole = values.dtype.kind != "f" or bool((values == np.round(values)).all())
        if values.size == labels.size and is_whole:
            if (values.dtype.kind in "OSU") != (labels.dtype.kind in "OSU"):
                raise self.mismatch(metric, say("metrics.same_kind_as_labels"))
            return values.reshape(labels.shape)
        scores = self.class_scores(metric)
        return np.where(np.isnan(scores).any(-1), NO_CLASS, scores.argmax(-1))

    def counted(self) -> Array:
        labels = self.class_labels()
        return np.ones(labels.shape, bool) if labels.dtype.kind in "SU" else labels != IGNORED_LABEL

    def mismatch(self, metric: str, needs: str) -> CannotCheck:
        output, labels = (f"{each.dtype}{each.shape}" for each in (self.values, self.labels))
        return CannotCheck(
            say("metrics.wrong_form", metric=metric, needs=needs, output=output, labels=labels)
        )


class Metric(ABC):
    """Keeps as little of each batch as it can, so that a dataset need not fit in memory."""

    samples_rise_when_better: bool | None = None
    higher_is_better: bool | None = None
    is_about_classes = False

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def keep(self, predicted: Predicted) -> Any: ...

    @abstractmethod
    def sample_scores(self, kept: Any) -> Values | None: ...

    @abstractmethod
    def statistic(self, batches: Sequence[Any]) -> Statistic:
        """The metric of any choice of rows from these batches."""

    def is_mean(self, batches: Sequence[Any]) -> bool:
        """Whether the metric is the plain mean of the samples' scores."""
        return False

    def step(self, batches: Sequence[Any]) -> float | None:
        """For a metric that counts right answers: how far one answer moves a sample's score."""
        return None

    def measure(self, baseline: Sequence[Any], target: Sequence[Any], size: int) -> Measurement:
        """Without a baseline, its batches are empty."""
        both = [*baseline, *target]
        statistic, rows = self.statistic(both), np.arange(size)
        measurement = Measurement(
            name=self.name,
            higher_is_better=self.higher_is_better,
            target=statistic(rows + size if baseline else rows),
            size=size,
        )
        if not baseline:
            return measurement
        measurement.baseline, measurement.step = statistic(rows), self.step(target)
        measurement.statistic = None if self.is_mean(both) else statistic
        measurement.samples_rise_when_better = self.samples_rise_when_better
        if scores := [s for kept in both if (s := self.sample_scores(kept)) is not None]:
            joined = np.concatenate(scores)
            measurement.samples = (joined[:size], joined[size:])
        return measurement
