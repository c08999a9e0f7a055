"""A tensor that the baseline passes to a module, such as a mask, where the target passes None."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.changes import PassArguments
from pytest_accuracy.traces.code import Place


# After the edits, since one of those would be a fix as well as a proof.
@register("guess", order=60, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    call, partner = fault.segment.scope, fault.segment.partners[0]
    boundaries = fault.measurement.at(call, "input")
    given = {slot.value for each in boundaries for slot in each.counterpart.slots}
    spare = {name: value for name, value in partner.inputs.items() if value not in given}
    for name in (name for name, value in call.options.items() if value is None):
        for theirs in sorted(spare, key=lambda each: each != name):
            yield _passed(fault, name, theirs, spare[theirs])


def _passed(fault: LayerFault, name: str, theirs: str, value: Value) -> Hypothesis:
    call = fault.segment.scope
    how = f"with {name}=None" if name in call.passed else f"without {name}"
    return Hypothesis(
        kind="omitted_tensor",
        mistake=(name, call.module.type),
        domain="model",
        summary=f"{call.module.type} is called {how}; "
        f"the baseline's is passed {theirs}, of shape {value.shape}.",
        hint=f"Pass {name} in this call, as the baseline does.",
        changes=[PassArguments(call, {name: value}, label=f"the baseline's {theirs} as {name}")],
        places=_where_it_is_dropped(fault, name),
        values=[Values(name=name, baseline=f"a tensor of shape {value.shape}", target="None")],
    )


def _where_it_is_dropped(fault: LayerFault, name: str) -> list[Place]:
    """The outermost of the calls that hand the None down."""
    handing = takewhile(
        lambda call: call.options.get(name, 0) is None, fault.segment.scope.lineage()
    )
    return [call.site for call in handing if call.site][::-1]
