"""Writes one side's steps as a short expression, in the names that its own source uses."""

from __future__ import annotations

import ast
from collections.abc import Callable

from pytest_accuracy.catalogue.spellings import only_arranges
from pytest_accuracy.causes.code.difference import Region
from pytest_accuracy.source.syntax import callee_name, replaced
from pytest_accuracy.traces.expressions import Step

LONGEST = 150
DEEPEST = 8


def rendered(region: Region, step: Step, rename: Callable[[Step], ast.expr | None]) -> ast.expr:
    """As far back towards the agreed values as fits. `rename` may have another name for one."""
    start = _in_its_best_frame(region, step)
    forms = (_inlined(region, start, depth, rename) for depth in range(DEEPEST, 0, -1))
    return next((each for each in forms if len(ast.unparse(each)) <= LONGEST), start.node)


def _in_its_best_frame(region: Region, step: Step) -> Step:
    """A helper is looked into, unless what it is given differs already."""
    if step not in region or step.maker not in region:
        return step
    calls = (each for each in region.steps if each.maker is step.maker and each.origin)
    options = [
        step.maker,
        *(each for each in calls if isinstance(each.node, ast.Call) or not each.site),
    ]
    found = (each for each in options if not _is_given_a_difference(region, each))
    return next(found, options[-1])


def _is_given_a_difference(region: Region, step: Step) -> bool:
    own = [each for each in region.before([step]) if each in region and each.frame == step.frame]
    passed = (each for each in own if isinstance(each.node, ast.Name) and each.origin)
    return any(
        each.origin and each.origin.frame != step.frame and _is_computed(region, each)
        for each in passed
    )


def _is_computed(region: Region, step: Step) -> bool:
    """From values that agree, and not merely a table that the two sides build in other ways."""
    agreed = (each.value for each in region.before([step]) if each not in region)
    return any(value and "float" in value.dtype and len(value.shape) > 1 for value in agreed)


def _inlined(
    region: Region, step: Step, depth: int, rename: Callable[[Step], ast.expr | None]
) -> ast.expr:
    is_operation = step.frame < 0
    if step.value and step not in region and (name := rename(step)):
        return name
    if is_operation and step.value and not step.inputs():
        return rename(step) or step.node
    if is_operation and only_arranges(callee_name(step.node)) and (inputs := step.inputs()):
        return _inlined(region, inputs[0], depth, rename)
    if isinstance(step.node, ast.Name):
        origin = step.origin if step in region or is_operation else None
        is_near = origin is not None and origin.frame == step.frame and depth > 1
        if origin is None or not is_near:
            return ast.Name("…") if is_operation and origin else step.node
        return _inlined(region, origin, depth - 1, rename)
    new = {node: _inlined(region, each, depth, rename) for node, each in step.operands.items()}
    return replaced(step.node, new)
