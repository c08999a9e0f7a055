"""One forward pass of a training step, made ready to be compared layer by layer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.lockstep import Bench, Stride
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.steps import Pass, Step
from pytest_accuracy.traces.training import TrainingRunner


@contextmanager
def first_sides(
    baseline: TrainingRunner, target: TrainingRunner, settings: Settings
) -> Iterator[Sides | None]:
    """Both models in their first pass; None if a step calls only parts of its model."""
    store = Store(settings.memory_mb)
    with _passes(baseline, None, target, None, 0, store) as runners, ExitStack() as stack:
        yield runners and stack.enter_context(paired(*runners, settings, store))


@contextmanager
def sides_at(
    bench: Bench, first: Sides | None, stride: Stride, index: int
) -> Iterator[Sides | None]:
    """Both models as they were for one pass of a step, paired as in the first."""
    store = Store(bench.settings.memory_mb)
    with _passes(bench.baseline, stride.original, bench.target, stride.ours, index, store) as both:
        yield (
            first
            and both
            and replace(first, baseline=both[0], target=both[1], store=store, loaded=None)
        )


@contextmanager
def _passes(
    baseline: TrainingRunner,
    baseline_step: Step | None,
    target: TrainingRunner,
    target_step: Step | None,
    index: int,
    store: Store,
) -> Iterator[tuple[ForwardRunner, ForwardRunner] | None]:
    made = target_step.passes[index] if target_step else target.opening
    with baseline.forward(baseline_step, index, store) as expected:
        if expected is None:
            yield None
            return
        with target.forward(target_step, index, store, comparable(expected, made)) as actual:
            yield None if actual is None else (expected, actual)


def comparable(baseline: ForwardRunner, made: Pass) -> Any:
    """A right step may cut its batch otherwise. The layers are then compared on the baseline's."""
    theirs = list(baseline.calls[0].inputs.values())
    ours = tree.leaves(made.arguments, is_array)
    if len(theirs) != len(ours) or all(
        np.prod(one.shape) == other.size for one, other in zip(theirs, ours.values(), strict=True)
    ):
        return made.arguments
    by_name = {name.rpartition(".")[2]: value for name, value in baseline.calls[0].inputs.items()}
    by_place = dict(zip(ours, theirs, strict=True))

    def given(name: str, array: Any) -> Any:
        key = name.rpartition(".")[2]
        value = by_place[name] if key.isdigit() else by_name.get(key, by_place[name])
        return value.read().astype(array.dtype)

    return tree.rebuild(made.arguments, is_array, given)
