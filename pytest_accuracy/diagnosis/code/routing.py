"""A right value in the wrong place: a layer that is left out, or layers run in another order."""

from __future__ import annotations

from itertools import pairwise

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.runtimes.frames import Place


def explain(case: Case, actual: Array, places: list[Place], is_computed: bool) -> Outcome | None:
    """`is_computed`: an operation of the stretch made the tensor, rather than passed it along."""
    found = _left_out(case, actual, places) or _out_of_order(case, is_computed)
    return found or _swapped_outputs(case, actual, places)


def _swapped_outputs(case: Case, actual: Array, places: list[Place]) -> Outcome | None:
    boundary = case.boundary
    for other in case.lab.measurement.faults if boundary.is_final else ():
        if (
            other.is_final
            and other.actual
            and is_near(other.counterpart.read(), actual, case.limit)
        ):
            names = " and ".join(each.counterpart.slots[0].name for each in (boundary, other))
            hypothesis = Hypothesis(
                kind="swapped_outputs",
                domain="model",
                summary=f"The outputs {names} are swapped: each is the baseline's other one.",
                hint="Return them in the baseline's order.",
                change="the two exchanged",
                places=places,
            )
            if case.closes(error := case.error_of(other.actual.read())):
                return Outcome(hypothesis, "validated", error)
    return None


def _holds(values: dict[str, Value], array: Array, limit: float) -> bool:
    alike = (value for value in values.values() if value.shape == array.shape)
    return any(is_near(value.read(), array, limit) for value in alike)


def _left_out(case: Case, actual: Array, places: list[Place]) -> Outcome | None:
    partners = case.lab.measurement.isolation.partners
    paired = {call for partner in partners.values() for call in partner.calls}
    for call in case.stretch.partners[0].walk():
        is_the_gap = _holds(call.inputs, actual, case.limit) and _holds(
            call.outputs, case.expected, 0
        )
        if call not in paired and is_the_gap:
            name = f"{call.module.name} ({call.module.type})"
            hypothesis = Hypothesis(
                kind="layer_left_out",
                mistake=(call.module.type, *places[:1]),
                domain="model",
                summary=f"A layer is missing or skipped: the baseline applies {name} to this very "
                "value, and the target passes it on as it is.",
                hint=f"Call the counterpart of {name} here.",
                change=f"{call.module.type} applied",
                places=places,
                evidence=[f"The target's tensor is the baseline's input of {call.module.path}."],
            )
            return _by_calling(case, call, actual, hypothesis)
    return None


def _by_calling(case: Case, theirs: Call, actual: Array, hypothesis: Hypothesis) -> Outcome:
    """The port may have the layer and never call it. Then calling it is the experiment."""
    links = case.sides.links.by_target.values()
    owners = (link.target.owner for link in links if link.sources[0].owner is theirs.module)
    if (idle := next(owners, None)) is None or len(theirs.inputs) != 1:
        return Outcome(hypothesis, "suspected")
    case.lab.spend()
    with case.target.running(idle):
        error = case.error_of(case.target.to_arrays(idle.native(case.target.to_native(actual))))
    hypothesis.hint = f"Call {idle.name} here: the target builds it, but never calls it."
    return Outcome(hypothesis, "validated" if case.closes(error) else "suspected", error)


def _out_of_order(case: Case, is_computed: bool) -> Outcome | None:
    partners = case.lab.measurement.isolation.partners
    ours = [call for call in case.stretch.scope.children if call in partners]
    for earlier, later in pairwise(ours):
        first, second = partners[later].call, partners[earlier].call
        feeds = not set(first.outputs.values()).isdisjoint(second.inputs.values())
        is_concerned = not is_computed or case.boundary.slot.call in (earlier, later)
        if first.position < second.position and feeds and is_concerned:
            hypothesis = Hypothesis(
                kind="layer_order",
                mistake=(later.site,),
                domain="model",
                summary=f"The layers run in another order: the baseline feeds {first.module.path} "
                f"into {second.module.path}, and the target calls them the other way round.",
                hint=f"Call {later.module.path} before {earlier.module.path}.",
                places=[later.site] if later.site else [],
                evidence=["Each of them is right when it is given the baseline's input."],
            )
            return Outcome(hypothesis, "suspected")
    return None
