"""One forward pass of a training step, made ready to be compared layer by layer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.steps import Pass, Step
from pytest_accuracy.traces.training import TrainingRunner


@contextmanager
def first_forward_sides(
    baseline: TrainingRunner, target: TrainingRunner, settings: Settings
) -> Iterator[Sides | None]:
    """Both models in their first pass; None if a step calls only parts of its model."""
    store = Store(settings.memory_mb)
    with _passes(baseline, None, target, None, 0, store) as runners, ExitStack() as stack:
        yield runners and stack.enter_context(paired(*runners, settings, store))


@contextmanager
def forward_sides_at(
    sides: TrainingSides, first: Sides | None, pair: StepPair, index: int
) -> Iterator[Sides | None]:
    """Both models as they were for one pass of a step, paired as in the first."""
    store = Store(sides.settings.memory_mb)
    with _passes(sides.baseline, pair.original, sides.target, pair.target, index, store) as both:
        if first and both:
            yield replace(first, baseline=both[0], target=both[1], store=store, loaded=None)
        else:
            yield None


@contextmanager
def _passes(
    baseline: TrainingRunner,
    baseline_step: Step | None,
    target: TrainingRunner,
    target_step: Step | None,
    index: int,
    store: Store,
) -> Iterator[tuple[ForwardRunner, ForwardRunner] | None]:
    forward_pass = target_step.passes[index] if target_step else target.opening
    with baseline.forward(baseline_step, index, store) as expected:
        if expected is None:
            yield None
            return
        with target.forward(
            target_step, index, store, comparable(expected, forward_pass)
        ) as actual:
            yield None if actual is None else (expected, actual)


def comparable(baseline: ForwardRunner, forward_pass: Pass) -> Any:
    """The target's arguments, or the baseline's inputs if the target cuts its batch differently."""
    inputs, arrays = baseline.calls[0].inputs, tree.leaves(forward_pass.arguments, is_array)
    sizes = [np.prod(each.shape) for each in inputs.values()]
    if len(inputs) != len(arrays) or sizes == [each.size for each in arrays.values()]:
        return forward_pass.arguments
    by_name = {name.rpartition(".")[2]: value for name, value in inputs.items()}
    by_place = dict(zip(arrays, inputs.values(), strict=True))

    def given(name: str, array: Any) -> Any:
        key = name.rpartition(".")[2]
        value = by_place[name] if key.isdigit() else by_name.get(key, by_place[name])
        return value.read().astype(array.dtype)

    return tree.rebuild(forward_pass.arguments, is_array, given)
