"""One side's steps from a batch to its predictions: preprocess, the model, predict."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import IGNORED_LABEL, Predicted
from pytest_accuracy.checks.metrics.streaming.batches import Batch, with_arrays_for_lists
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.thresholds import RANDOM_OUTPUT
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.arrays import Inputs, as_arrays, as_numpy_float, is_array, main_output
from pytest_accuracy.runtimes.crashes import call_users
from pytest_accuracy.runtimes.functions import plain_function, referenced
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.packages import versions_of_object
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import SEED


@dataclass(frozen=True)
class SideBatch:
    """What one side got of a batch."""

    batch: Batch
    start: int
    """The index of its first sample in the dataset."""
    inputs: Inputs
    labels: Array | None
    has_inputs: bool = True
    """A recording has them only for its first batches."""


@dataclass(frozen=True)
class Pipeline:
    model: Model
    preprocess: Callable[[Any], Any] | None
    predict: Callable[[Any], Any] | None

    @property
    def live(self) -> Pipeline:
        """A recorded pipeline has None here, since it cannot run other inputs or be traced."""
        return self

    def environment(self) -> Environment:
        found = self.model.environment()
        function = plain_function(self.preprocess)
        # A tokenizer or an image processor is the function itself, or is called by it.
        for each in (self.preprocess, *(referenced(function).values() if function else ())):
            found.versions |= versions_of_object(each)
        return found

    def process(self, batch: Batch, start: int) -> tuple[SideBatch, Predicted]:
        fed = SideBatch(batch, start, *self.inputs(batch, seed=start))
        if self.model.side == "baseline" and start == 0 and self.is_left_training(fed.inputs):
            call = self.model.runtime.mode_call(False)
            raise CannotCheck(say("metrics.baseline_is_random", mode_call=call))
        return fed, self.again(fed)

    def again(self, fed: SideBatch) -> Predicted:
        return labelled(self.predictions(self.run(fed.inputs)), fed.inputs, fed.labels)

    def preprocessed(self, data: Any, seed: int) -> Any:
        if self.preprocess is None:
            return with_arrays_for_lists(data)
        side = self.model.side
        subject = say("metrics.sides_preprocess", side=side)
        # Equal seeds give equal augmentation; a copy keeps one side from changing the other's data.
        with self.model.seeded(seed):
            return call_users(subject, side, self.preprocess, copy.deepcopy(data))

    def inputs(self, batch: Batch, seed: int) -> tuple[Inputs, Array | None]:
        """The model's arguments, and the labels, which `preprocess` may give too."""
        data, labels = self.preprocessed(batch.data, seed), batch.labels
        if isinstance(data, Mapping) and "labels" in data:
            data = dict(data)
            labels = np.array(as_arrays(data.pop("labels")))
        return Inputs.of(data), labels

    def run(self, inputs: Inputs) -> Any:
        return self.model.run(inputs.args, inputs.kwargs)

    def is_left_training(self, inputs: Inputs) -> bool:
        """Whether the model is in training mode, and its output changes with the seed."""
        model = self.model
        if not any(module.training for module in model.structure.modules):
            return False
        other = model.run(inputs.args, inputs.kwargs, SEED + 1)
        first, second = (tree.leaves(each, is_array) for each in (self.run(inputs), other))
        return any(
            relative_error(array, second[name]) > RANDOM_OUTPUT
            for name, array in first.items()
            if name in second and is_float(array.dtype.name)
        )

    def predictions(self, output: Any) -> Array:
        if self.predict is None:
            return main_output(output)
        side = self.model.side
        subject = say("metrics.sides_predict", side=side)
        values = as_arrays(call_users(subject, side, self.predict, output))
        try:
            return as_numpy_float(np.atleast_1d(values))
        except ValueError:
            raise CannotCheck(say("metrics.bad_predictions")) from None


def labelled(values: Array, inputs: Inputs, labels: Array | None) -> Predicted:
    """Where the labels are the input's own tokens, each position is scored on the next one."""
    tokens = (a for a in inputs.arrays().values() if a.ndim == 2 and a.dtype.kind in "iu")
    ids = inputs.kwargs.get("input_ids", next(tokens, None))
    if isinstance(ids, np.ndarray) and values.ndim == 3 and values.shape[:2] == ids.shape:
        given = ids if labels is None else labels
        if given.shape == ids.shape and ((given == ids) | (given == IGNORED_LABEL)).all():
            real = np.asarray(inputs.kwargs.get("attention_mask", np.ones(ids.shape))) != 0
            following = given[:, 1:].astype(np.int64)
            following[~(real[:, 1:] & real[:, :-1])] = IGNORED_LABEL
            return Predicted(values[:, :-1], following)
    if labels is None:
        raise CannotCheck(say("metrics.no_labels"))
    if labels.ndim == 0 or len(labels) != len(values):
        raise CannotCheck(
            say("metrics.samples_not_first", labels_shape=labels.shape, values_shape=values.shape)
        )
    return Predicted(values, labels)
