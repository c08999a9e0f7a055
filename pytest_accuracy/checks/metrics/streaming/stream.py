"""Streams both sides over a dataset, keeping sums and the few batches that went worst."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import NO_CLASS, Metric, Predicted
from pytest_accuracy.checks.metrics.definitions.per_class import Cells, confusion
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import Measurement, Values, losses
from pytest_accuracy.checks.metrics.streaming.batches import Batch
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline, SideBatch
from pytest_accuracy.checks.metrics.streaming.recorded import RecordedPipeline
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.evaluation import Confusion
from pytest_accuracy.settings import Side

BATCHES_KEPT = 4
"""The worst are kept for each metric, since only the end of the dataset tells which one fell."""
BYTES_KEPT = 32 * 2**20
"""The dataset is read once, so its first batches are kept to try a fix on."""


@dataclass(frozen=True)
class BadBatch:
    """A batch on which the target did badly."""

    start: int
    """The index of its first sample in the dataset."""
    baseline: SideBatch
    target: SideBatch
    losses: Values


@dataclass(frozen=True)
class KeptBatch:
    start: int
    fed: Mapping[Side, SideBatch]
    predicted: Predicted
    """The target's."""


def sample_losses(
    metric: Metric, rises: bool, both: Sequence[Predicted], kept: Sequence[Any]
) -> Values:
    """How much worse the target is on each sample; for a metric of the whole set, how different."""
    before, after = (metric.sample_scores(each) for each in kept)
    if before is not None and after is not None:
        return losses(before, after, rises)
    old, new = (side.values.reshape(side.size, -1) for side in both)
    if old.shape != new.shape:
        return np.ones(len(old))
    gaps = np.abs(old.astype(float) - new) if old.dtype.kind in "biuf" else old != new
    return np.where(np.isnan(gaps), np.inf, gaps).mean(1)


def _samples_rise(metric: Metric, gate: Gate) -> bool:
    if metric.samples_rise_when_better is None:
        return gate.direction(metric.name) is not False
    return metric.samples_rise_when_better


class Stream:
    """The baseline comes first among the pipelines, if there is one."""

    def __init__(
        self,
        pipelines: Mapping[Side, Pipeline | RecordedPipeline],
        metrics: Sequence[Metric],
        gate: Gate,
        classes: Sequence[str] | Mapping[Any, str] | None,
    ) -> None:
        self.pipelines = pipelines
        self.rises = {metric: _samples_rise(metric, gate) for metric in metrics}
        self.size = 0
        self.other_labels = 0
        self.not_finite: dict[Side, int] = dict.fromkeys(pipelines, 0)
        self.worst_batches: dict[Metric, list[BadBatch]] = defaultdict(list)
        self.first_batches: list[KeptBatch] = []
        self._bytes = 0
        self._names = classes if isinstance(classes, Mapping) else dict(enumerate(classes or ()))
        self._kept: dict[tuple[Metric, Side], list[Any]] = defaultdict(list)
        self._cells: dict[Side, list[Cells]] = defaultdict(list)
        self._slices: dict[str, list[Any]] = defaultdict(list)

    def add(self, batches: Mapping[Side, Batch]) -> None:
        fed, predicted = {}, {}
        for side, pipeline in self.pipelines.items():
            fed[side], predicted[side] = pipeline.process(batches[side], self.size)
            self.not_finite[side] += predicted[side].not_finite()
        first, last = predicted.get("baseline", predicted["target"]), predicted["target"]
        if first.size != last.size:
            raise CannotCheck(
                say("metrics.batch_sizes_differ", baseline=first.size, target=last.size)
            )
        if first.labels.shape == last.labels.shape:
            unequal = (first.labels != last.labels).reshape(last.size, -1)
            self.other_labels += int(unequal.any(1).sum())
        for metric, rises in self.rises.items():
            kept = [metric.keep(each) for each in predicted.values()]
            for side, part in zip(predicted, kept, strict=True):
                self._kept[metric, side].append(part)
            if "baseline" in fed:
                lost = sample_losses(metric, rises, [first, last], kept)
                self._keep_worst(metric, BadBatch(self.size, fed["baseline"], fed["target"], lost))
        self._add_slices(batches["baseline"], predicted, first)
        arrays = (each for side in fed.values() for each in side.inputs.arrays().values())
        self._bytes += last.values.nbytes + sum(each.nbytes for each in arrays)
        if self._bytes <= BYTES_KEPT:
            self.first_batches.append(KeptBatch(self.size, fed, last))
        self.size += last.size

    def _keep_worst(self, metric: Metric, bad: BadBatch) -> None:
        if (bad.losses > 0).any():
            worst = [*self.worst_batches[metric], bad]
            worst.sort(key=lambda each: (not each.baseline.has_inputs, -each.losses.clip(0).sum()))
            self.worst_batches[metric] = worst[:BATCHES_KEPT]

    def _add_slices(
        self, batch: Batch, predicted: Mapping[Side, Predicted], first: Predicted
    ) -> None:
        for name, entries in batch.slices.items():
            self._slices[name] += entries
        about_classes = next((metric for metric in self.rises if metric.is_about_classes), None)
        if about_classes is None:
            return
        for side, each in predicted.items():
            self._cells[side].append(Cells.of(each, about_classes.name))
        if (labels := first.class_labels()).ndim == 1:
            self._slices["class"] += map(self.class_name, labels.tolist())

    def class_name(self, label: Any) -> str:
        return str(self._names.get(label, "NaN" if label == NO_CLASS else label))

    def kept(self, metric: Metric, side: Side) -> list[Any]:
        return self._kept[metric, side]

    def measure(self, metric: Metric) -> Measurement:
        sides = (self.kept(metric, "baseline"), self.kept(metric, "target"))
        measurement = metric.measure(*sides, self.size)
        measurement.slices = self._slices
        return measurement

    def confusion(self) -> Confusion | None:
        if not any(cells.count.size for cells in self._cells["target"]):
            return None
        return confusion(self._cells["baseline"], self._cells["target"], self.class_name)
