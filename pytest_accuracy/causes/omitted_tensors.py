"""A tensor that the baseline passes to a module, such as a mask, where the target passes None."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.changes import PassArguments


# After the edits, since one of those would be a fix as well as a proof.
@register("guess", order=60, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    call, baseline = fault.segment.scope, fault.segment.baseline_call
    given = {slot.value for b in fault.measurement.at(call, "input") for slot in b.match.slots}
    spare = {name: value for name, value in baseline.inputs.items() if value not in given}
    for name in (name for name, value in call.options.items() if value is None):
        for source in sorted(spare, key=lambda each: each != name):
            yield _passed(fault, name, source, spare[source])


def _passed(fault: LayerFault, name: str, source: str, value: Value) -> Hypothesis:
    """`source` is the baseline's name for the tensor."""
    call, shape = fault.segment.scope, value.shape
    kind = "causes.called_with_none" if name in call.passed else "causes.called_without"
    label = say("causes.baselines_tensor_as", baseline=source, name=name)
    # The outermost of the calls that hand the None down is the one that dropped the tensor.
    handing = takewhile(lambda each: each.options.get(name, 0) is None, call.lineage())
    return Hypothesis(
        kind="omitted_tensor",
        mistake=(name, call.module.type),
        domain="model",
        summary=say(kind, type=call.module.type, name=name, baseline=source, shape=shape),
        hint=say("causes.pass_tensor", name=name),
        changes=[PassArguments(call, {name: value}, label=label, is_fix=False)],
        places=[each.site for each in handing if each.site][::-1],
        values=[Values(name=name, baseline=say("causes.a_tensor", shape=shape), target="None")],
    )
