"""A right value in the wrong place: outputs or layers in another order."""

from __future__ import annotations

from itertools import pairwise

from pytest_accuracy.causes.code.matching import Matching
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.traces.changes import SwapOutputs
from pytest_accuracy.traces.code import Place


def swapped_outputs(matching: Matching, places: list[Place]) -> Hypothesis | None:
    fault, actual = matching.fault, matching.wrong.read()
    boundary = fault.boundary
    if not boundary.is_final:
        return None
    for other in fault.measurement.faults:
        if other.is_final and other.actual and is_near(other.match.read(), actual, fault.limit):
            names = joined("common.and", (each.match.slots[0].name for each in (boundary, other)))
            pair, label = (boundary.slot.name, other.slot.name), say("causes.outputs_exchanged")
            return Hypothesis(
                kind="swapped_outputs",
                mistake=(),
                domain="model",
                summary=say("causes.outputs_swapped", names=names),
                hint=say("causes.return_in_order"),
                changes=[SwapOutputs(pair, label=label)],
                places=places,
            )
    return None


def layers_out_of_order(matching: Matching) -> Hypothesis | None:
    fault = matching.fault
    is_computed = bool(matching.suspects)  # Or else the segment just passed the tensor on.
    call_matches = fault.measurement.call_matches
    paired = [call for call in fault.segment.scope.children if call in call_matches]
    for earlier, later in pairwise(paired):
        first, second = call_matches[later].call, call_matches[earlier].call
        feeds = not set(first.outputs.values()).isdisjoint(second.inputs.values())
        is_concerned = not is_computed or fault.boundary.slot.call in (earlier, later)
        if first.position < second.position and feeds and is_concerned:
            return Hypothesis(
                kind="layer_order",
                mistake=(later.site,),
                domain="model",
                summary=say("causes.layer_order", first=first.module.path, then=second.module.path),
                hint=say("causes.call_before", first=later.module.path, then=earlier.module.path),
                places=[later.site] if later.site else [],
                evidence=[say("causes.each_is_right")],
            )
    return None
