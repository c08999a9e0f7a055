"""Names the baseline's module for code that the port has written as a plain function."""

from __future__ import annotations

from pytest_accuracy.causes.code.matching import matchings
from pytest_accuracy.engine.layer_fault import LayerFault


def module_within(fault: LayerFault) -> str | None:
    """The baseline's module in which the sides part, as a path below the segment's own."""
    scope, paired = fault.segment.call_matches[0], set(fault.matches.values())
    paired -= {call.module for call in list(fault.boundary.match.slots[0].call.lineage())[1:]}
    paired.add(scope.module)
    if all(call.module in paired for call in scope.children):
        return None
    steps = [
        s for twins in matchings(fault)[:1] for s in twins.theirs_without_twins(fault.expected)
    ]
    if not steps or steps[0].module in paired or scope.module not in steps[0].module.lineage():
        return None
    return steps[0].module.path.removeprefix(scope.module.path).lstrip(".")
