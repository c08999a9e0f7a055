"""The gradient that the loss sends back to the model's outputs, on both sides."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.traces.steps import Step


@dataclass
class Cotangent:
    """At one output, with the step's passes joined along the batch."""

    name: str
    their_name: str
    actual: Array
    expected: Array
    """At the target's scale, where other outputs show it: a right port may scale its loss."""
    is_odd: bool = False
    """It differs in a way in which the other outputs' do not."""


def parts_of(step: Step, name: str) -> list[Array]:
    """One for each pass that has it."""
    found = (made.cotangents[name] for made in step.passes if name in made.cotangents)
    return [np.atleast_1d(widen(each.read())) for each in found]


def most_telling(fault: TrainingFault) -> Cotangent | None:
    """The output that stands out from the others; or else the largest."""
    found = sorted(_paired(fault), key=lambda each: -each.actual.size)
    if len(found) < 2:
        return next(iter(found), None)
    faint, fits = fault.bench.faint, [fit([(each.expected, each.actual)]) for each in found]
    factors = [factor for factor, left in fits if left <= faint]

    def votes(factor: float) -> tuple[int, bool]:
        alike = sum(math.isclose(factor, other, rel_tol=faint) for other in factors)
        return alike, math.isclose(factor, 1, rel_tol=faint)

    scale = max(factors, key=votes, default=1.0)
    for each, (factor, left) in zip(found, fits, strict=True):
        if left > faint or not math.isclose(factor, scale, rel_tol=faint):
            return replace(each, expected=each.expected * scale, is_odd=bool(factors))
    return found[0]


def agrees(fault: TrainingFault) -> bool:
    """Whether it is the baseline's up to one scale, as far as that can be seen."""
    if (found := most_telling(fault)) is None:
        return True
    return not found.is_odd and fit([(found.actual, found.expected)])[1] <= fault.bench.faint


def _paired(fault: TrainingFault) -> list[Cotangent]:
    names = {ours: theirs for (_, ours), theirs in fault.stride.outputs.items()}
    if not names:  # The sides cut their batches differently, so no shapes are equal.
        names = dict(zip(_largest(fault.ours), _largest(fault.theirs), strict=False))
    found = []
    for name, their_name in names.items():
        ours, theirs = parts_of(fault.ours, name), parts_of(fault.theirs, their_name)
        ours, theirs = ours or [0 * each for each in theirs], theirs or [0 * each for each in ours]
        is_alike = len({part.shape[1:] for part in ours + theirs}) == 1
        if is_alike and sum(map(len, ours)) == sum(map(len, theirs)):
            found.append(Cotangent(name, their_name, np.concatenate(ours), np.concatenate(theirs)))
    return [each for each in found if each.actual.any() or each.expected.any()]


def _largest(step: Step) -> list[str]:
    sizes = {n: math.prod(v.shape) for made in step.passes for n, v in made.cotangents.items()}
    return sorted(sizes, key=lambda name: -sizes[name])[:1]
