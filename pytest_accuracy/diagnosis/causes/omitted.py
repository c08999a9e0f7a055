"""A tensor that the baseline passes to a module, such as a mask, where the target passes None."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, attributes_set
from pytest_accuracy.measuring.walk import Hole
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.frames import Place


def guesses(case: Case) -> Iterator[Hypothesis]:
    call, partner = case.stretch.scope, case.stretch.partners[0]
    boundaries = case.lab.measurement.isolation.at(call, "input")
    given = {slot.value for each in boundaries for slot in each.counterpart.slots}
    spare = {name: value for name, value in partner.inputs.items() if value not in given}
    for name in (name for name, value in call.options.items() if value is None):
        for theirs in sorted(spare, key=lambda each: each != name):
            yield _passed(case, name, theirs, spare[theirs])


def _passed(case: Case, name: str, theirs: str, value: Value) -> Hypothesis:
    call = case.stretch.scope
    positional, named = call.arguments
    how = f"with {name}=None" if name in named else f"without {name}"
    hole = Hole(value.dtype, case.target.device or "")
    return Hypothesis(
        kind="omitted_tensor",
        mistake=(name, call.module.type),
        domain="model",
        summary=f"{call.module.type} is called {how}; "
        f"the baseline's is passed {theirs}, of shape {value.shape}.",
        hint=f"Pass {name} in this call, as the baseline does.",
        change=f"the baseline's {theirs} as {name}",
        mend=lambda: attributes_set(
            call, arguments=(positional, named | {name: hole}), inputs=call.inputs | {name: value}
        ),
        is_local=True,
        places=_where_it_is_dropped(case, name),
        values=[Values(name=name, baseline=f"a tensor of shape {value.shape}", target="None")],
    )


def _where_it_is_dropped(case: Case, name: str) -> list[Place]:
    """The outermost of the calls that hand the None down."""
    handing = takewhile(
        lambda call: call.options.get(name, 0) is None, case.stretch.scope.lineage()
    )
    return [call.site for call in handing if call.site][::-1]
