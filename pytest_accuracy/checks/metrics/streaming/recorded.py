"""Stores what the baseline's pipeline makes of each batch, and answers from that later."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import Predicted
from pytest_accuracy.checks.metrics.streaming.batches import Batch
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline, SideBatch
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.summaries import summarised
from pytest_accuracy.recordings import evaluation, inputs
from pytest_accuracy.recordings.evaluation import Predictions, StoredBatch
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.arrays import Inputs

BYTES_OF_ARGUMENTS = 32 * 2**20
"""The model's arguments are stored for the first batches, up to this much. They serve to tell a
fault in preprocessing from one in the model."""
MANY_CLASSES = 2000


def _described(batch: Batch) -> inputs.Inputs:
    """Summaries of its arrays, and one digest of its text."""
    found = inputs.Inputs.of({"data": batch.data, "labels": batch.labels})
    tensors = {n: replace(summarised(value), whole=None) for n, value in found.tensors.items()}
    text = repr(found.options).encode(errors="backslashreplace")
    return inputs.Inputs(dict(tensors), {"text": hashlib.sha256(text).hexdigest()[:16]})


@dataclass(frozen=True)
class RecordingPipeline(Pipeline):
    pool: Pool
    """A compact one, so that it holds whole only what is asked for."""
    needs_all_scores: bool
    batches: list[StoredBatch] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    """The bytes of each batch's arguments."""
    first: list[tuple[Inputs, int]] = field(default_factory=list)
    """The first batch's arguments, and its number of samples."""

    def process(self, batch: Batch, start: int) -> tuple[SideBatch, Predicted]:
        fed, predicted = super().process(batch, start)
        pool, values, labels = self.pool, predicted.values, predicted.class_labels()
        stored = StoredBatch(
            _described(batch).store(pool), evaluation.store_array(predicted.labels, pool)
        )
        if not self.needs_all_scores and _are_scores_of_many_classes(predicted):
            stored.best = evaluation.store_best(values, np.where(labels < 0, 0, labels), pool)
        else:
            stored.predictions = evaluation.store_array(values, pool)
        if fed.labels is not None:
            stored.given_labels = evaluation.store_array(fed.labels, pool)
        if sum(self.sizes) < BYTES_OF_ARGUMENTS:
            self.sizes.append(sum(each.nbytes for each in fed.inputs.arrays().values()))
            stored.arguments = evaluation.store_arguments(fed.inputs, pool)
        if not self.batches:
            self.first.append((fed.inputs, predicted.size))
        self.batches.append(stored)
        return fed, predicted


def _are_scores_of_many_classes(predicted: Predicted) -> bool:
    values, labels = predicted.values, predicted.class_labels()
    has_form = values.shape[:-1] == labels.shape and values.shape[-1] > MANY_CLASSES
    if not (has_form and values.dtype.kind == "f" and labels.dtype.kind in "iu"):
        return False
    return bool((labels < values.shape[-1]).all()) and not predicted.not_finite()


@dataclass
class RecordedPipeline:
    """Stands for the baseline's `Pipeline`. It gives the recorded batches in their order."""

    entry: Entry
    recording: Recording[Predictions]
    checks_data: bool
    """Whether the batches that it is given should be those that were recorded."""
    preprocess: Callable[[Any], Any] | None = None
    predict: Callable[[Any], Any] | None = None
    """These two are never called. They only tell whether the target has the same."""

    live = None
    """The pipeline that could run other inputs, or be traced."""

    def __post_init__(self) -> None:
        self._by_start: dict[int, StoredBatch] = {}

    def environment(self) -> Environment:
        return self.recording.manifest.environment or Environment(runtime="recorded")

    def process(self, batch: Batch, start: int) -> tuple[SideBatch, Predicted]:
        batches, values = self.recording.content.batches, self.recording.values
        if (number := len(self._by_start)) == len(batches):
            raise self.entry.stale(say("upgrades.more_batches", recorded=len(batches)))
        stored = self._by_start[start] = batches[number]
        with decoding(self.recording.path):
            before = inputs.Inputs.restore(stored.data, values)
            arguments, given = evaluation.restore_arguments(stored, values), stored.given_labels
            labels = evaluation.restore_array(given, values) if given else None
        if self.checks_data and _described(batch).change_from(before):
            raise self.entry.stale(say("upgrades.other_batch", number=number + 1))
        fed = SideBatch(batch, start, arguments or Inputs((), {}), labels, bool(arguments))
        return fed, self.again(fed)

    def again(self, fed: SideBatch) -> Predicted:
        stored, values = self._by_start[fed.start], self.recording.values
        with decoding(self.recording.path):
            labels = self.labels_of(stored)
            if stored.best:
                return Predicted(evaluation.restore_best(stored.best, values), labels)
            if stored.predictions is None:
                raise LookupError("predictions")
            return Predicted(evaluation.restore_array(stored.predictions, values), labels)

    def labels_of(self, stored: StoredBatch) -> Array:
        return evaluation.restore_array(stored.labels, self.recording.values)

    def require_no_batch_left(self) -> None:
        recorded, given = len(self.recording.content.batches), len(self._by_start)
        if given < recorded:
            raise self.entry.stale(say("upgrades.fewer_batches", recorded=recorded, given=given))
