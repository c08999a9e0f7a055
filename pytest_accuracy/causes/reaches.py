"""How far out the cause of a fault may lie."""

from __future__ import annotations

from pytest_accuracy.engine.hypothesis import once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.traces.structure import Module


@once_per_fault
def reaches(fault: LayerFault) -> list[LayerFault]:
    """The fault, and the same in each enclosing call while the last has an input that was not
    replaced. That input, such as a table of positions, may be what is wrong.
    """
    scope = fault.segment.scope
    replaced = [each for each in fault.measurement.at(scope, "input") if each.replaced_as]
    outer = fault.enclosing() if len(replaced) < len(scope.inputs) else None
    return [fault, *(reaches(outer) if outer else ())]


def baseline_modules(fault: LayerFault) -> list[Module]:
    """Those whose code is in the segment: its own, and those inside that have no match."""
    calls = list(fault.segment.baseline_calls)
    for call in calls:
        calls += [c for c in call.children if c not in fault.measurement.paired_baseline_calls]
    return list(dict.fromkeys(call.module for call in calls))
