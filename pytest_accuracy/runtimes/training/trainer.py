"""Runs one side's own training, step by step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.functions import profiled
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.training.changing import with_labels
from pytest_accuracy.runtimes.training.recipe import Recipe, RecipeState
from pytest_accuracy.runtimes.training.state import (
    follow_rebinding,
    load,
    saved_weights,
    trained_tensors,
    training_undone,
)
from pytest_accuracy.runtimes.training.uses import UseCollector
from pytest_accuracy.runtimes.training.watcher import StepWatcher
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import Stop
from pytest_accuracy.traces.steps import Step, Values, is_value
from pytest_accuracy.traces.training import ClearGradients, Guide, TrainInTrainingMode, UseBatches


@contextmanager
def training(model: Model, recipe: Recipe, memory_mb: float) -> Iterator[Trainer]:
    """A run from the first step with a new optimizer, which leaves no trace."""
    state = RecipeState(recipe)
    with training_undone(model, Store(memory_mb / 4)):
        try:
            yield Trainer(model, recipe, memory_mb)
        finally:
            state.restore()


class Trainer:
    def __init__(self, model: Model, recipe: Recipe, memory_mb: float) -> None:
        self.model, self.recipe, self.memory_mb = model, recipe, memory_mb
        self.weights = saved_weights(model)
        self.raw: dict[str, Array] = {}
        self.last_raw: dict[str, Array] = {}
        self.uses = UseCollector(model, Store(memory_mb / 4))
        """What the optimizer's factory called. Each step adds its functions to `codes`."""
        self.has_optimizer = False
        self._last: Values = {}
        shared = RecipeState(recipe)
        with (
            crashes_reported(model.side, say("runtimes.while_optimizer_built"), model.runtime),
            model.seeded(0),
            model.runtime.eagerly(),
            construction.watching(),
            profiled(self.uses),
        ):
            self.optimizer = recipe.optimizer(model.native)
        self._own_state = RecipeState(recipe)
        shared.restore()

    def step(
        self,
        number: int,
        guide: Guide | None = None,
        store: Store | None = None,
        only_first_call: bool = False,
    ) -> Step:
        model, store = self.model, store or Store(self.memory_mb / 4)
        guide = guide or Guide()
        load(model, guide.weights)
        batches = [self.recipe.batches, *(each.batches for each in model.changes_of(UseBatches))]
        kept = batches[-1][number - 1]
        arrays = tree.rebuild(kept, is_value, lambda _, value: value.read(), objects=True)
        step = Step(number, tree.leaves(kept, is_value, objects=True), self._read(store))
        watcher = StepWatcher(self, step, guide, store, only_first_call)
        shared, doing = RecipeState(self.recipe), say("runtimes.in_step", number=number)
        self._own_state.restore()
        try:
            with (
                crashes_reported(model.side, doing, model.runtime, watcher.where),
                model.seeded(number),
                model.runtime.eagerly(),
                suppress(Stop),
            ):
                batch = model.to_native(arrays)
                if model.changes_of(TrainInTrainingMode):
                    model.runtime.set_mode(model.native, True)
                with with_labels(model, number), watcher.watching():
                    result = self.recipe.step(model.native, self.optimizer, batch)
                step.loss = _loss_in(result, model)
        finally:
            self._own_state = RecipeState(self.recipe)
            shared.restore()
        follow_rebinding(model)
        watcher.finish()
        if step.updates and model.changes_of(ClearGradients):
            model.runtime.autograd().clear_gradients(list(trained_tensors(model).values()))
        step.after = self._read(store)
        return step

    def _read(self, store: Store) -> Values:
        for path, weight in self.weights.items():
            array, last = weight.value.read(), self._last.get(path)
            if last is None or not np.array_equal(last.read(), array):
                self._last[path] = store.keep(array)
        return dict(self._last)


def _loss_in(result: Any, model: Model) -> float:
    """A step may return more than the loss: it is then the first, or the one named so."""
    if isinstance(result, Mapping):
        if "loss" not in result:
            raise CannotCheck(
                say("runtimes.loss_not_in_dict", side=model.side, result=list(result))
            )
        result = result["loss"]
    while isinstance(result, tuple | list) and result:
        result = result[0]
    is_number = is_array(result) or isinstance(result, int | float | np.number)
    if not is_number or as_array(result).size == 0:
        raise CannotCheck(say("runtimes.no_loss", side=model.side, type=type(result).__name__))
    return float(widen(as_array(result)).mean())
