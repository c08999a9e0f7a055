"""Tells faults from their consequences in a run that could not be isolated.

Every error is carried along there. So the first tensor over its limit is a fault, and a later one
is a fault only where the error leaps.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement, judge
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.summaries import Summarised
from pytest_accuracy.numerics.thresholds import CARRIED_GROWTH, LEAP, STATISTICS_LIMIT
from pytest_accuracy.traces.calls import slots_of
from pytest_accuracy.traces.runner import Ability


def judge_without_isolation(found: Measurement) -> Measurement:
    found = replace(found, fixed=frozenset(slots_of(found.sides.baseline.calls[0], "input")))
    found = found.with_boundaries(_with_limits(found))
    # Such as a mask with other axes. It is blamed only where nothing else can be.
    reshaped = (each for each in found.faults if _is_reshaped_aside(found, each))
    lenient = found.with_boundaries(replace(each, state="boundary") for each in reshaped)
    lenient = lenient.with_boundaries(_origins(lenient))
    return lenient if lenient.faults else found.with_boundaries(_origins(found))


def _with_limits(found: Measurement) -> Iterator[Boundary]:
    rounded = accepted = 0.0
    for boundary in found.boundaries.values():
        least = max(_without_floors(found, boundary, rounded), CARRIED_GROWTH * accepted)
        yield (boundary := judge(found, boundary, least))
        if boundary.state == "ok":
            rounded = max(rounded, boundary.error)
        elif boundary.state == "accepted":
            accepted = boundary.error


def _without_floors(found: Measurement, boundary: Boundary, rounded: float) -> float:
    """A dump has no floors, so its limit follows the largest harmless error so far."""
    is_automatic = found.limits.tolerance == "auto" and is_float(boundary.match.dtype)
    if found.sides.baseline.can(Ability.FLOORS) or not is_automatic:
        return 0.0
    values = boundary.slot.value, boundary.match.slots[0].value
    is_rough = any(isinstance(v, Summarised) and v.summary.sketch is None for v in values)
    return max(min(CARRIED_GROWTH * rounded, found.limits.near / 10), STATISTICS_LIMIT * is_rough)


def _is_reshaped_aside(found: Measurement, boundary: Boundary) -> bool:
    """An input of another shape, beside one that agrees."""
    call, end, _ = boundary.slot
    if end != "input" or not call.parent or not boundary.has_other_shape:
        return False
    return any(each.state == "ok" for each in found.at(call, "input"))


def _origins(found: Measurement) -> Iterator[Boundary]:
    """Gives another state to each fault that is not the origin of an error."""
    worst = 0.0
    for boundary in found.having("fault", "ignored"):
        if boundary.state == "fault" and _has_no_effect(found, boundary, worst):
            yield replace(boundary, state="boundary")
        elif boundary.error > boundary.limit.value:
            if boundary.state == "fault" and boundary.error <= LEAP * worst:
                yield replace(boundary, state="inherited")
            worst = max(worst, boundary.error)


def _has_no_effect(found: Measurement, boundary: Boundary, inherited: float) -> bool:
    """A large difference that the outputs of an enclosing call do not show. The two tensors are
    then different quantities, and neither is wrong.
    """
    if boundary.error <= found.limits.near and is_float(boundary.match.dtype):
        return False
    allowed = min(LEAP * inherited, found.limits.near)
    for call in list(boundary.slot.call.lineage())[boundary.slot.end == "output" :]:
        outputs = found.outputs_of(call)
        holds = all(each.error <= max(each.limit.value, allowed) for each in outputs)
        if holds and any(is_float(each.match.dtype) for each in outputs):
            return True
    return False
