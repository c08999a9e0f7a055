"""A right value in the wrong place: a layer that is left out, or layers run in another order."""

from __future__ import annotations

from itertools import pairwise

from pytest_accuracy.causes.code.matching import Matching
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import CallLayer, SwapOutputs
from pytest_accuracy.traces.code import Place


def found_in(matching: Matching, places: list[Place]) -> Hypothesis | None:
    fault, actual = matching.fault, matching.wrong.read()
    found = _left_out(fault, actual, places) or _out_of_order(fault, bool(matching.suspects))
    return found or _swapped_outputs(fault, actual, places)


def _swapped_outputs(fault: LayerFault, actual: Array, places: list[Place]) -> Hypothesis | None:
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


def _holds(values: dict[str, Value], array: Array, limit: float) -> bool:
    alike = (value for value in values.values() if value.shape == array.shape)
    return any(is_near(value.read(), array, limit) for value in alike)


def _left_out(fault: LayerFault, actual: Array, places: list[Place]) -> Hypothesis | None:
    for call in fault.segment.baseline_call.walk():
        if call in fault.measurement.paired_baseline_calls:
            continue
        if _holds(call.inputs, actual, fault.limit) and _holds(call.outputs, fault.expected, 0):
            name = f"{call.module.name} ({call.module.type})"
            # The port may have the layer and never call it. Then calling it is the experiment.
            links = fault.sides.links.by_target.values() if len(call.inputs) == 1 else []
            idle = [link.target.owner for link in links if link.sources[0].owner is call.module]
            label = say("causes.layer_applied", type=call.module.type)
            hint = "causes.call_built_layer" if idle else "causes.call_matching_layer"
            return Hypothesis(
                kind="layer_left_out",
                mistake=(call.module.type, *places[:1]),
                domain="model",
                summary=say("causes.layer_skipped", name=name),
                hint=say(hint, name=idle[0].name if idle else name),
                changes=[CallLayer(each, fault.boundary.slot, label=label) for each in idle[:1]],
                places=places,
                evidence=[say("causes.is_layers_input", path=call.module.path)],
            )
    return None


def _out_of_order(fault: LayerFault, is_computed: bool) -> Hypothesis | None:
    """`is_computed`: an operation of the segment made the tensor, and did not just pass it on."""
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
