"""A right value in the wrong place: a layer that is left out, or layers run in another order."""

from __future__ import annotations

from itertools import pairwise

from pytest_accuracy.causes.code.matching import Twins
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import CallLayer, SwapOutputs
from pytest_accuracy.traces.code import Place


def found_in(twins: Twins, places: list[Place]) -> Hypothesis | None:
    fault, actual = twins.fault, twins.wrong.read()
    found = _left_out(fault, actual, places) or _out_of_order(fault, bool(twins.suspects))
    return found or _swapped_outputs(fault, actual, places)


def _swapped_outputs(fault: LayerFault, actual: Array, places: list[Place]) -> Hypothesis | None:
    boundary = fault.boundary
    for other in fault.measurement.faults if boundary.is_final else ():
        if (
            other.is_final
            and other.actual
            and is_near(other.counterpart.read(), actual, fault.limit)
        ):
            names = " and ".join(each.counterpart.slots[0].name for each in (boundary, other))
            return Hypothesis(
                kind="swapped_outputs",
                mistake=(),
                domain="model",
                summary=f"The outputs {names} are swapped: each is the baseline's other one.",
                hint="Return them in the baseline's order.",
                changes=[
                    SwapOutputs((boundary.slot.name, other.slot.name), label="the two exchanged")
                ],
                places=places,
            )
    return None


def _holds(values: dict[str, Value], array: Array, limit: float) -> bool:
    alike = (value for value in values.values() if value.shape == array.shape)
    return any(is_near(value.read(), array, limit) for value in alike)


def _left_out(fault: LayerFault, actual: Array, places: list[Place]) -> Hypothesis | None:
    partners = fault.measurement.partners
    paired = {call for partner in partners.values() for call in partner.calls}
    for call in fault.segment.partners[0].walk():
        is_the_gap = _holds(call.inputs, actual, fault.limit) and _holds(
            call.outputs, fault.expected, 0
        )
        if call not in paired and is_the_gap:
            name = f"{call.module.name} ({call.module.type})"
            # The port may have the layer and never call it. Then calling it is the experiment.
            links = fault.sides.links.by_target.values() if len(call.inputs) == 1 else []
            idle = [link.target.owner for link in links if link.sources[0].owner is call.module]
            label = f"{call.module.type} applied"
            return Hypothesis(
                kind="layer_left_out",
                mistake=(call.module.type, *places[:1]),
                domain="model",
                summary=f"A layer is missing or skipped: the baseline applies {name} to this very "
                "value, and the target passes it on as it is.",
                hint=f"Call {idle[0].name} here: the target builds it, but never calls it."
                if idle
                else f"Call the counterpart of {name} here.",
                changes=[CallLayer(each, fault.boundary.slot, label=label) for each in idle[:1]],
                places=places,
                evidence=[f"The target's tensor is the baseline's input of {call.module.path}."],
            )
    return None


def _out_of_order(fault: LayerFault, is_computed: bool) -> Hypothesis | None:
    """`is_computed`: an operation of the segment made the tensor, and did not just pass it on."""
    partners = fault.measurement.partners
    ours = [call for call in fault.segment.scope.children if call in partners]
    for earlier, later in pairwise(ours):
        first, second = partners[later].call, partners[earlier].call
        feeds = not set(first.outputs.values()).isdisjoint(second.inputs.values())
        is_concerned = not is_computed or fault.boundary.slot.call in (earlier, later)
        if first.position < second.position and feeds and is_concerned:
            return Hypothesis(
                kind="layer_order",
                mistake=(later.site,),
                domain="model",
                summary=f"The layers run in another order: the baseline feeds {first.module.path} "
                f"into {second.module.path}, and the target calls them the other way round.",
                hint=f"Call {later.module.path} before {earlier.module.path}.",
                places=[later.site] if later.site else [],
                evidence=["Each of them is right when it is given the baseline's input."],
            )
    return None
