"""Solves for the constant that would give one of the target's steps the baseline's value."""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from pytest_accuracy.catalogue.spellings import only_arranges
from pytest_accuracy.causes.code.callers import passing
from pytest_accuracy.causes.code.reach import Reach
from pytest_accuracy.causes.code.rearranging import Edits
from pytest_accuracy.numerics.difference import masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.source.syntax import callee_name, is_literal
from pytest_accuracy.traces.expressions import UNKNOWN, Step

MOST_CONSTANTS = 8
MOST_ITERATIONS = 14
LONGEST_STEP = 3.0
"""In powers of e."""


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
    right = widen(wanted.read())
    usable = np.isfinite(right) & ~masked_positions(right)

    def gap(number: float) -> Array | None:
        value = reach.value(build(literal(float(number))))
        if not isinstance(value, Value) or value.shape != wanted.shape:
            return None
        with np.errstate(all="ignore"):
            found = (widen(value.read()) - right)[usable]
        return found if np.isfinite(found).all() else None

    # A factor or an epsilon may be off by orders of magnitude. An offset may have the other sign.
    scales = [lambda t: start * math.exp(t)] * bool(start) + [
        lambda t: start + t * (abs(start) or 1)
    ]
    for scale in scales:
        if (root := _secant(lambda t, scale=scale: gap(scale(t)))) is not None:  # type: ignore[misc]
            for number in (0.0, *(float(f"{scale(root):.{digits}g}") for digits in range(1, 9))):
                number = int(number) if type(start) is int and number.is_integer() else number
                if number != start and reach.gives(build(literal(number)), wanted):
                    return number
    return None


def _secant(gap: Callable[[float], Array | None]) -> float | None:
    """Where the gap is least, if it falls by far."""
    before, now = 0.0, 0.25
    first = old = gap(before)
    for iteration in range(MOST_ITERATIONS):
        new = None if old is None else gap(now)
        if first is None or old is None or new is None:
            return None
        slope, left = new - old, float(np.square(new).sum() / (np.square(first).sum() or 1))
        if not slope.any() or abs(now - before) < 1e-7:
            break
        if iteration > 4 and left > 0.9:
            return None
        step = float((new * slope).sum() / np.square(slope).sum()) * (now - before)
        before, now, old = now, now - max(-LONGEST_STEP, min(LONGEST_STEP, step)), new
    return now if left < 0.05 else None
