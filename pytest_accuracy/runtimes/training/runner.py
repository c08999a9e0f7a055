"""A live model's training as a runner."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, perturb
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import Live, LiveRunner
from pytest_accuracy.runtimes.training import replay
from pytest_accuracy.runtimes.training.recipe import Recipe
from pytest_accuracy.runtimes.training.state import flags_set, load, trained_tensors
from pytest_accuracy.runtimes.training.trainer import Trainer, training
from pytest_accuracy.traces.calls import Key
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.steps import Draw, Floor, Pass, Shares, Step, Values
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import Guide, TrainingRunner


class LiveTraining(Live, TrainingRunner):
    def __init__(self, model: Model, recipe: Recipe, memory_mb: float) -> None:
        self._autograd, self._recipe = model.runtime.autograd(), recipe
        with training(model, recipe, memory_mb) as trainer:
            passes = trainer.step(1, only_first_call=True).passes
            self._trained = set(trained_tensors(model))
        if not passes:
            raise CannotCheck(say("runtimes.model_never_called", side=model.side))
        self.opening, self.batches = passes[0], recipe.batches
        with flags_set(model, self.opening.training, self._trained):
            model.describe()  # As the optimizer's factory and the step function have set it up.
        super().__init__(model, memory_mb)
        self._scaled: Values | None = None
        self._shares: Shares | None = None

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
        self._trained |= trained_tensors(self.model).keys() & self.model.followed

    def floors(self, step: Step, precision: str, blur: float = 0.0) -> Mapping[str, Floor]:
        return self._replayed(replay.measure_floors, step, precision, blur)

    def gradient_noise(self, step: Step, paths: Iterable[str]) -> Mapping[str, Array]:
        return self._replayed(replay.measure_noise, step, set(paths))

    def _replayed(self, measure: Callable[..., Any], step: Step, *args: Any) -> Any:
        try:
            with flags_set(self.model, self.opening.training, {*self._trained, *step.raw}):
                return measure(self.model, step, *args, self.memory_mb)
        except ModelCrashed:  # The step runs, so it is only the replay that cannot.
            return {}

    @contextmanager
    def forward(
        self, step: Step | None, index: int, store: Store, arguments: Any = None
    ) -> Iterator[ForwardRunner | None]:
        forward_pass = step.passes[index] if step else self.opening
        if forward_pass.module:
            yield None
            return
        with replay.restored_to(
            self.model, step.before if step else {}, forward_pass, self.memory_mb
        ):
            args, kwargs = arguments or forward_pass.arguments
            yield LiveRunner(self.model, args, kwargs, store)

    def flow(
        self,
        step: Step,
        index: int,
        instead: Pass | None = None,
        given: Mapping[Key, Value] | None = None,
    ) -> Mapping[Key, Value]:
        forward_pass = instead or step.passes[index]
        with (
            replay.restored_to(self.model, step.before, forward_pass, self.memory_mb),
            flags_set(self.model, forward_pass.training, {*self._trained, *step.raw}),
        ):
            taps = replay.GradientTaps(self.model, Store(self.memory_mb / 2), given or {})
            replay.parameter_gradients(self.model, forward_pass, forward_pass.mixed_precision, taps)
            return taps.flow

    def with_scaled_dropout(self, step: Step) -> Values:
        if self._scaled is None or self.side == "target":  # An experiment may change the target.
            self._scaled = replay.with_scaled_dropout(self.model, step, self.memory_mb)
        return self._scaled

    def gradients_with_scaled_dropout(self, step: Step) -> Shares:
        if self._shares is None or self.side == "target":
            measure, is_known = replay.gradients_with_scaled_dropout, step.passes[0].cotangents
            self._shares = self._replayed(measure, step) if is_known else {}
        return self._shares

    def fresh_masks(self, step: Step) -> list[Draw]:
        if not step.redraws:
            return []
        guide = Guide()
        guide.draws_masks = True
        with self.training() as trainer:
            return trainer.step(step.number, guide).redraws

    def drift(self) -> list[float]:
        generator, losses = np.random.default_rng(0), []
        with self.training() as trainer:
            for number in range(1, len(self.batches) + 1):
                arrays = {p: perturb(w.value.read(), generator) for p, w in trainer.weights.items()}
                load(self.model, {path: Value.of(array) for path, array in arrays.items()})
                losses.append(trainer.step(number).loss)
        return losses

    def hand_written_backward(self, module: Module) -> dict[str, Definition]:
        return {
            each.__qualname__.rpartition("<locals>.")[2]: self.model.definition(each.__code__)
            for each in self._autograd.hand_written_backward(self.model.natives[module])
        }

    def stop_gradient(self, expression: str) -> str:
        return self._autograd.stop_gradient.format(expression)
