"""A live model's training as a runner."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics.dtypes import perturb
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import Live, LiveRunner
from pytest_accuracy.runtimes.training import replay
from pytest_accuracy.runtimes.training.recipe import Recipe
from pytest_accuracy.runtimes.training.state import in_training_mode, load, set_modes
from pytest_accuracy.runtimes.training.trainer import Trainer, first_pass, training
from pytest_accuracy.traces.calls import Key
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.steps import Floor, Pass, Step, Values
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import TrainingRunner


class LiveTraining(Live, TrainingRunner):
    def __init__(self, model: Model, recipe: Recipe, memory_mb: float) -> None:
        self._autograd, self._recipe = model.runtime.autograd(), recipe
        self.opening, self.batches = first_pass(model, recipe, memory_mb), recipe.batches
        before = in_training_mode(model)
        set_modes(model, self.opening.training)
        model.describe()  # In the modes that the step function gives it.
        set_modes(model, before)
        super().__init__(model, memory_mb)
        self._scaled: Values | None = None

    def training(self) -> AbstractContextManager[Trainer]:
        return training(self.model, self._recipe, self.memory_mb)

    def steps(self, store: Store | None = None) -> Generator[Step]:
        with self.training() as trainer:
            for number in range(1, len(self.batches) + 1):
                step = trainer.step(number, store=store)
                self.files |= {function.file for function in step.functions}
                yield step

    def follow_as_buffers(self, paths: Iterable[str]) -> None:
        self.model.followed.update(paths)

    def floors(self, step: Step, precision: str) -> Mapping[str, Floor]:
        try:
            return replay.measure_floors(self.model, step, precision, self.memory_mb)
        except ModelCrashed:  # Without floors the limits are only tighter.
            return {}

    @contextmanager
    def forward(
        self, step: Step | None, index: int, store: Store, arguments: Any = None
    ) -> Iterator[ForwardRunner | None]:
        made = step.passes[index] if step else self.opening
        if made.module:
            yield None
            return
        with replay.as_in(self.model, step.before if step else {}, made, self.memory_mb):
            args, kwargs = arguments or made.arguments
            yield LiveRunner(self.model, args, kwargs, store)

    def flow(
        self,
        step: Step,
        index: int,
        instead: Pass | None = None,
        given: Mapping[Key, Value] | None = None,
    ) -> Mapping[Key, Value]:
        made = instead or step.passes[index]
        with replay.as_in(self.model, step.before, made, self.memory_mb):
            return replay.flow_of(self.model, made, self.memory_mb, given)

    def with_scaled_dropout(self, step: Step) -> Values:
        if self._scaled is None or self.side == "target":  # An experiment may change the target.
            self._scaled = replay.with_scaled_dropout(self.model, step, self.memory_mb)
        return self._scaled

    def drift(self) -> list[float]:
        generator, losses = np.random.default_rng(0), []
        with self.training() as trainer:
            for number in range(1, len(self.batches) + 1):
                weights = trainer.weights.items()
                load(
                    self.model,
                    {p: Value.of(perturb(w.value.read(), generator)) for p, w in weights},
                )
                losses.append(trainer.step(number).loss)
        return losses

    def hand_written_backward(self, module: Module) -> dict[str, Definition]:
        return {
            each.__qualname__.rpartition("<locals>.")[2]: self.model.definition(each.__code__)
            for each in self._autograd.hand_written_backward(self.model.natives[module])
        }

    def stop_gradient(self, expression: str) -> str:
        return self._autograd.stop_gradient.format(expression)
