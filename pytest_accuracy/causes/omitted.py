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
from pytest_accuracy.traces.code import Place


# After the edits, since one of those would be a fix as well as a proof.
@register("guess", order=60, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    call, call_match = fault.segment.scope, fault.segment.call_matches[0]
    boundaries = fault.measurement.at(call, "input")
    given = {slot.value for each in boundaries for slot in each.match.slots}
    spare = {name: value for name, value in call_match.inputs.items() if value not in given}
    for name in (name for name, value in call.options.items() if value is None):
        for theirs in sorted(spare, key=lambda each: each != name):
            yield _passed(fault, name, theirs, spare[theirs])


def _passed(fault: LayerFault, name: str, theirs: str, value: Value) -> Hypothesis:
    call = fault.segment.scope
    how = (
        say("causes.with_none", name=name)
        if name in call.passed
        else say("causes.without_argument", name=name)
    )
    return Hypothesis(
        kind="omitted_tensor",
        mistake=(name, call.module.type),
        domain="model",
        summary=say(
            "causes.tensor_omitted",
            type=call.module.type,
            how=how,
            baseline=theirs,
            shape=value.shape,
        ),
        hint=say("causes.pass_tensor", name=name),
        changes=[
            PassArguments(
                call,
                {name: value},
                label=say("causes.baselines_tensor_as", baseline=theirs, name=name),
            )
        ],
        places=_where_it_is_dropped(fault, name),
        values=[
            Values(
                name=name, baseline=say("causes.tensor_of_shape", shape=value.shape), target="None"
            )
        ],
    )


def _where_it_is_dropped(fault: LayerFault, name: str) -> list[Place]:
    """The outermost of the calls that hand the None down."""
    handing = takewhile(
        lambda call: call.options.get(name, 0) is None, fault.segment.scope.lineage()
    )
    return [call.site for call in handing if call.site][::-1]
