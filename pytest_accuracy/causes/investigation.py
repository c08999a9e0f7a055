"""Tests every registered kind of cause on one wrong tensor of a forward pass."""

from __future__ import annotations

import math
from functools import partial

from pytest_accuracy.causes import inputs, registry
from pytest_accuracy.causes.built import converters
from pytest_accuracy.causes.exports import investigation as exports
from pytest_accuracy.causes.inputs import InputFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.runner import Ability


def fault_at(lab: Lab, measurement: Measurement, boundary: Boundary) -> LayerFault:
    is_input = boundary.slot.call.parent is None and boundary.slot.end == "input"
    kind = InputFault if is_input else LayerFault
    return kind.of(lab, Segment.ending_at(measurement, boundary))


def investigate(fault: LayerFault) -> list[Finding]:
    otherwise = partial(unexplained, fault)
    if isinstance(fault, InputFault):
        return prove(fault, inputs.differences(fault), otherwise=otherwise)
    if fault.sides.has_function:
        return exports.of_function(fault)
    if fault.target.structure.root.is_graph and fault.can_experiment:
        return exports.of_graph(fault)
    if converted := converters.findings(fault):
        return converted
    return prove(fault, registry.differences(fault), registry.guesses(fault), otherwise)


def unexplained(fault: LayerFault, obstacle: str | None) -> Hypothesis:
    slot, scope = fault.boundary.slot, fault.segment.scope.module
    size = say("causes.by_shape_or_nan")
    if math.isfinite(fault.error):
        size = say("causes.by_error", error=figure(fault.error))
    place = slot.call.site if slot.end == "input" else next(iter(scope.built_at), slot.call.site)
    calls, is_input = fault.measurement.calls, False
    if fault.can_experiment:
        hint, is_free = say("causes.try_float64"), fault.segment.is_free
        reason = say("causes.small_errors_add_up" if is_free else "causes.segment_cannot_run")
    else:
        hint = say("causes.compare_module", type=scope.type)
        if slot.end == "input":
            # A dump has no entry for the model, so its inputs are those of its first layer.
            is_input = not calls[0].inputs and slot.call is calls[1]
            hint = say("causes.same_inputs" if is_input else "causes.compare_code_before")
        reason = _relation(fault) or say("causes.runs_are_stored")
    return Hypothesis(
        kind="input" if is_input else "unexplained",
        mistake=(scope.type, slot.end),
        domain="data" if is_input else "model",
        stage="input" if is_input else "forward",
        summary=say(
            "causes.unexplained",
            end=slot.end,
            type=slot.call.module.type,
            size=size,
            limit=figure(fault.limit),
            obstacle=obstacle or reason,
        ),
        hint=hint,
        places=[place] if place else [],
    )


def _relation(fault: LayerFault) -> str | None:
    if fault.boundary.distance.problem or not fault.baseline.can(Ability.TENSORS):
        return None
    before = (each for each in fault.measurement.faults if each.order < fault.boundary.order)
    limit = max(fault.limit, 3 * max((each.error for each in before), default=0))
    relation = relate(fault.expected, fault.boundary.slot.value.read(), limit)
    return say("causes.it_is", words=relation.words) if relation else None
