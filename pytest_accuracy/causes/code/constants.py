"""Solves for the constant that would give one of the target's steps the baseline's value."""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from pytest_accuracy.catalogue.spellings import only_arranges
from pytest_accuracy.causes.code.callers import passing
from pytest_accuracy.causes.code.reach import Reach
from pytest_accuracy.causes.code.rearranging import Edits
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.solving import solutions
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.source.syntax import callee_name, is_literal
from pytest_accuracy.traces.expressions import UNKNOWN, Step

MOST_CONSTANTS = 8


def solved_constants(reach: Reach, wanted: Value) -> Iterator[Edits]:
    """A round number inside a formula is likelier meant than a long one in the formula's place."""
    found = []
    for steps in _constants(reach)[:MOST_CONSTANTS] if is_float(wanted.dtype) else ():
        number = solve(reach, partial(_with_number, reach, steps), steps[0].plain, wanted)
        if number is not None:
            found.append((len(f"{number:.12g}".strip("-0.")) > 4, steps, number))
    for _, steps, number in sorted(found, key=lambda each: each[0]):
        yield from _where_it_was_made(reach, steps[0], number)
        new = literal(number) if is_literal(steps[0].node) else reach.number(number)
        yield [(step, Mutation(step.node, new, "constant")) for step in steps]


def _with_number(reach: Reach, steps: list[Step], number: ast.expr) -> ast.expr:
    return reach.with_replaced({step.node: number for step in steps})


def _constants(reach: Reach) -> list[list[Step]]:
    """The nearest and innermost first. A name stands for one number wherever it is used."""
    found: dict[object, dict[ast.AST, Step]] = defaultdict(dict)
    for suspect in reach.suspects:
        # An index or a bound is no quantity that a gap could be a smooth function of.
        if not isinstance(suspect.node, ast.Subscript | ast.Compare) and not only_arranges(
            callee_name(suspect.node)
        ):
            for step in (
                each for operand in suspect.operands.values() for each in _numbers(operand)
            ):
                key = step.node if is_literal(step.node) else ast.unparse(step.node)
                found[key][step.node] = step
    return sorted((list(steps.values()) for steps in found.values()), key=_is_less_likely)


def _is_less_likely(steps: list[Step]) -> tuple[bool, bool]:
    """A parameter with a default comes first. A named whole number is mostly a size."""
    step = steps[0]
    defaults = step.caller.defaults if step.caller else {}
    has_default = defaults.get(ast.unparse(step.node), UNKNOWN) is not UNKNOWN
    return not has_default, type(step.plain) is int and not is_literal(step.node)


def _numbers(step: Step) -> Iterator[Step]:
    if type(step.plain) in (int, float) and math.isfinite(step.plain) and step.is_editable:
        if isinstance(step.node, ast.BinOp | ast.Call):
            yield from (each for operand in step.operands.values() for each in _numbers(operand))
        yield step


def _where_it_was_made(reach: Reach, step: Step, number: float) -> Iterator[Edits]:
    """A variable is followed to its assignment, and a parameter to the call that passes it."""
    if step.origin and step.origin.is_editable:
        yield from _where_it_was_made(reach, step.origin, number)
        if step.origin.frame == step.frame:
            yield [(step.origin, Mutation(step.origin.node, literal(number), "constant"))]
    if isinstance(step.node, ast.Name) and step.caller and step.node.id in step.caller.defaults:
        yield passing(step.caller, step.node.id, literal(number), step.plain)


def solve(
    reach: Reach, build: Callable[[ast.expr], ast.expr], start: float, wanted: Value
) -> float | None:
    """The shortest number with which `build` gives the wanted value; None if there is none."""

    def compute(number: float) -> Array | None:
        value = reach.value(build(literal(number)))
        return value.read() if isinstance(value, Value) else None

    numbers = solutions(compute, start, wanted.read())
    return next((each for each in numbers if reach.gives(build(literal(each)), wanted)), None)
