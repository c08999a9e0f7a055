"""The baseline's training as measuring sees it, and its live form."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.baseline import Baseline, LiveBaseline
from pytest_accuracy.measuring.isolation import Key
from pytest_accuracy.numerics.dtypes import nudge
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Structure
from pytest_accuracy.training import replay
from pytest_accuracy.training.recipe import Recipe
from pytest_accuracy.training.restoring import set_modes
from pytest_accuracy.training.step import Floor, Pass, Step, Values
from pytest_accuracy.training.trainer import first_pass, training


class Course(Protocol):
    """All that a check asks of the baseline's run, live or recorded."""

    structure: Structure
    files: set[str]
    """The source files that build or run it, which a fix must leave alone."""
    opening: Pass
    """How the first step calls the model; it has no outputs."""

    def environment(self) -> Environment: ...

    def steps(self, store: Store | None = None) -> Generator[Step]:
        """From the first, each time. With a store, the arrays of all steps share its budget."""

    def floors(self, step: Step, precision: str) -> Mapping[str, Floor]:
        """For the gradients that reach the optimizer, if the sides compute in that type."""

    def forward(self, step: Step | None, index: int) -> AbstractContextManager[Baseline | None]:
        """That pass of the step layer by layer, where it can be had; without a step, `opening`."""

    def flow(self, step: Step, index: int) -> Mapping[Key, Value]:
        """The gradients at that pass's layers; empty where they cannot be had."""

    def with_scaled_dropout(self, step: Step) -> Values:
        """For the first step; see `replay.with_scaled_dropout`. Empty where it cannot be had."""

    def drift(self) -> list[float]:
        """The losses of a run whose weights are moved by one rounding before each step."""


class LiveCourse:
    def __init__(self, model: Model, recipe: Recipe, memory_mb: float) -> None:
        self._model, self._recipe, self._memory_mb = model, recipe, memory_mb
        self.opening = first_pass(model, recipe, memory_mb)
        look_as_in(model, self.opening)
        self.structure, self.files = model.structure, model.source_files()
        self._scaled: Values | None = None

    def environment(self) -> Environment:
        return self._model.environment()

    def steps(self, store: Store | None = None) -> Generator[Step]:
        with training(self._model, self._recipe, self._memory_mb) as trainer:
            for number in range(1, len(self._recipe.batches) + 1):
                step = trainer.step(number, store=store)
                self.files |= {code.co_filename for code in trainer.uses.codes}
                yield step

    def floors(self, step: Step, precision: str) -> Mapping[str, Floor]:
        try:
            return replay.measure_floors(self._model, step, precision, self._memory_mb)
        except ModelCrashed:  # Without floors the limits are only tighter.
            return {}

    @contextmanager
    def forward(self, step: Step | None, index: int) -> Iterator[Baseline | None]:
        made = step.passes[index] if step else self.opening
        if made.module:
            yield None
            return
        with replay.as_in(self._model, step.before if step else {}, made, self._memory_mb):
            args, kwargs = made.arguments
            yield LiveBaseline(self._model, args, kwargs, Store(self._memory_mb))

    def flow(self, step: Step, index: int) -> Mapping[Key, Value]:
        with replay.as_in(self._model, step.before, step.passes[index], self._memory_mb):
            return replay.flow_of(self._model, step.passes[index], self._memory_mb)

    def with_scaled_dropout(self, step: Step) -> Values:
        if self._scaled is None:
            self._scaled = replay.with_scaled_dropout(self._model, step, self._memory_mb)
        return self._scaled

    def drift(self) -> list[float]:
        generator, losses = np.random.default_rng(0), []
        with training(self._model, self._recipe, self._memory_mb) as trainer:
            for number in range(1, len(self._recipe.batches) + 1):
                for path, weight in trainer.weights.items():
                    trainer.load({path: Value.of(nudge(weight.value.read(), generator))})
                losses.append(trainer.step(number).loss)
        return losses


def look_as_in(model: Model, made: Pass) -> None:
    """Describes the model in the modes that the step function gives it."""
    before = [module.path for module in model.structure.modules if module.native.training]
    set_modes(model, made.training)
    model.look()
    set_modes(model, before)
