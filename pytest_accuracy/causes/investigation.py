"""Tests every registered kind of cause on one wrong tensor of a forward pass."""

from __future__ import annotations

import math
from functools import partial

from pytest_accuracy.causes import inputs, registry
from pytest_accuracy.causes.inputs import InputFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.runner import Ability


def fault_at(lab: Lab, measurement: Measurement, boundary: Boundary) -> LayerFault:
    is_input = boundary.slot.call.parent is None and boundary.slot.end == "input"
    return (InputFault if is_input else LayerFault).of(
        lab, Segment.ending_at(measurement, boundary)
    )


def investigate(fault: LayerFault) -> list[Finding]:
    otherwise = partial(unexplained, fault)
    if isinstance(fault, InputFault):
        return prove(fault, map(inputs.difference, [fault]), otherwise=otherwise)
    return prove(fault, registry.differences(fault), registry.guesses(fault), otherwise)


def unexplained(fault: LayerFault, obstacle: str | None) -> Hypothesis:
    slot, scope = fault.boundary.slot, fault.segment.scope.module
    size = f"by {figure(fault.error)}" if math.isfinite(fault.error) else "in shape, NaN or Inf"
    place = slot.call.site if slot.end == "input" else next(iter(scope.built_at), slot.call.site)
    hint = (
        "Next, compare with dtype='float64': a gap that stays is logic, one that goes is "
        "precision. Or split the code into smaller modules."
    )
    # A dump has no entry for the model, so its inputs are those of its first layer.
    calls = fault.measurement.calls
    is_input = (
        slot.end == "input"
        and not calls[0].inputs
        and slot.call is calls[1]
        and not fault.can_experiment
    )
    if fault.can_experiment:
        reason = "The segment could not be run on its own."
        if fault.segment.is_free:
            reason = "Many small errors add up, or unpaired code adds one."
    else:
        where = (
            "the code before it" if slot.end == "input" else f"{scope.type}'s arguments and code"
        )
        hint = f"Compare {where} on both sides, or run accuracy.compare on whole tensors."
        hint = "Give both sides the same inputs." if is_input else hint
        reason = _relation(fault) or "The runs are stored, so no experiment can run."
    return Hypothesis(
        kind="input" if is_input else "unexplained",
        mistake=(scope.type, slot.end),
        domain="data" if is_input else "model",
        stage="input" if is_input else "forward",
        summary=f"Unexplained: the {slot.end} of {slot.call.module.type} differs {size} "
        f"(limit {figure(fault.limit)}). {obstacle or reason}",
        hint=hint,
        places=[place] if place else [],
    )


def _relation(fault: LayerFault) -> str | None:
    if fault.boundary.distance.problem or not fault.baseline.can(Ability.TENSORS):
        return None
    before = (each for each in fault.measurement.faults if each.order < fault.boundary.order)
    limit = max(fault.limit, 3 * max((each.error for each in before), default=0))
    relation = relate(fault.expected, fault.boundary.slot.value.read(), limit)
    return f"It is {relation.words}." if relation else None
