"""One forward pass of a training step, made ready to be compared layer by layer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.measuring.baseline import Baseline
from pytest_accuracy.measuring.sides import Sides, paired
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.model import Model, is_array
from pytest_accuracy.settings import Settings
from pytest_accuracy.training.course import Course
from pytest_accuracy.training.lockstep import Bench, Stride
from pytest_accuracy.training.replay import as_in
from pytest_accuracy.training.step import Pass


@contextmanager
def first_sides(
    course: Course, target: Model, opening: Pass, settings: Settings
) -> Iterator[Sides | None]:
    """Both models in their first pass; None if a step calls only parts of its model."""
    with course.forward(None, 0) as baseline:
        if baseline is None or opening.module:
            yield None
            return
        args, kwargs = _comparable(baseline, opening)
        with (
            as_in(target, {}, opening, settings.memory_mb),
            paired(baseline, target, args, kwargs, settings, Store(settings.memory_mb)) as sides,
        ):
            yield sides


@contextmanager
def sides_at(
    bench: Bench, first: Sides | None, stride: Stride, index: int
) -> Iterator[Sides | None]:
    """Both models as they were for one pass of a step, paired as in the first."""
    made, memory_mb = stride.ours.passes[index], bench.settings.memory_mb
    with bench.course.forward(stride.original, index) as baseline:
        if first is None or baseline is None or made.module:
            yield None
            return
        args, kwargs = _comparable(baseline, made)
        with as_in(bench.target, stride.ours.before, made, memory_mb):
            sides = replace(first, store=Store(memory_mb), load=lambda _links: None)
            yield replace(sides, baseline=baseline, args=args, kwargs=kwargs)


def _comparable(baseline: Baseline, made: Pass) -> Any:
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
