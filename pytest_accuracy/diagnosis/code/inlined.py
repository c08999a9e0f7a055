"""Names the baseline's module for code that the port has written as a plain function."""

from __future__ import annotations

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.code.twins import Twins
from pytest_accuracy.errors import ModelCrashed


def module_within(case: Case) -> str | None:
    """The baseline's module in which the sides part, as a path below the stretch's own."""
    scope, paired = case.stretch.partners[0], set(case.lab.partners.values())
    paired -= {call.module for call in list(case.boundary.counterpart.slots[0].call.lineage())[1:]}
    paired.add(scope.module)
    if all(call.module in paired for call in scope.children):
        return None
    try:
        actual = case.stretch.run()
        steps = [] if actual is None else Twins(case, actual).theirs_without_twins(case.expected)
    except ModelCrashed:
        return None
    if not steps or steps[0].module in paired or scope.module not in steps[0].module.lineage():
        return None
    return steps[0].module.path.removeprefix(scope.module.path).lstrip(".")
