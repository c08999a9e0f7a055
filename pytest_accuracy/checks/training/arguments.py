"""What the user hands to `accuracy.train`, checked and read for each side."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.checks.context import for_side
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.training.recipe import Recipe, keep_batches
from pytest_accuracy.runtimes.training.runner import LiveTraining
from pytest_accuracy.settings import Pair, Settings, Side, pick, resolve


@dataclass
class Arguments:
    """Each side's are imported and read only on demand, since its framework may be absent."""

    given_batches: Any
    optimizer: Any
    step: Any
    loss: Any
    steps: int | None

    def __post_init__(self) -> None:
        if (self.step is None) == (self.loss is None):
            raise CannotCheck(say("training.step_or_loss"))
        if self.steps is not None and (type(self.steps) is not int or self.steps < 1):
            raise CannotCheck(say("training.bad_steps", steps=self.steps))
        self.shares_batches = not isinstance(self.given_batches, Pair)
        self._read: dict[int, list[Any]] = {}

    def batches(self, side: Side) -> list[Any]:
        source = pick(self.given_batches, side)
        if id(source) not in self._read:  # A shared generator can be read only once.
            found = resolve(source)
            self._read[id(source)] = keep_batches(found() if callable(found) else found, self.steps)
        return list(for_side(self._read[id(source)], side))

    def require_as_many_batches(self) -> None:
        baseline, target = len(self.batches("baseline")), len(self.batches("target"))
        if baseline != target:
            raise CannotCheck(say("training.batch_counts_differ", baseline=baseline, target=target))

    def runner(self, model: Model, settings: Settings) -> LiveTraining:
        side = model.side
        if model.is_offloaded:
            raise CannotCheck(say("devices.offloaded_cannot_train", side=side))
        factory = self._function("optimizer", side, say("training.optimizer_signature"))
        if self.step is not None:
            step = self._function("step", side, "(model, optimizer, batch)")
        else:
            usual = model.runtime.autograd().usual_step
            step = functools.partial(usual, self._function("loss", side, "(model, batch)"))
        return LiveTraining(model, Recipe(self.batches(side), factory, step), settings.memory_mb)

    def _function(self, name: str, side: Side, form: str) -> Callable[..., Any]:
        found = resolve(pick(getattr(self, name), side))
        # MindSpore's optimizers are callable themselves.
        is_built = name == "optimizer" and hasattr(found, "parameters")
        if callable(found) and not is_built:
            return found
        kind = type(found).__name__
        raise CannotCheck(
            say("training.not_a_function", side=side, name=name, type=kind, form=form)
        )
