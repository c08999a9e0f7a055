"""Solves for the constant that would give one of the target's steps the baseline's value."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterator

import numpy as np

from pytest_accuracy.causes.code.reach import Reach
from pytest_accuracy.numerics.difference import masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.source.syntax import is_literal, replaced

MOST_CONSTANTS = 6
MOST_ITERATIONS = 14
LONGEST_STEP = 3.0
"""In powers of e."""


def solved_constants(reach: Reach, wanted: Value) -> Iterator[Mutation]:
    """A round number inside a formula is likelier meant than a long one in the formula's place."""
    root, found = reach.step.node, []
    if is_float(wanted.dtype):
        for node, start in list(_constants(reach))[:MOST_CONSTANTS]:
            number = solve(reach, lambda new, old=node: replaced(root, {old: new}), start, wanted)  # type: ignore[misc]
            if number is not None:
                found.append((len(f"{number:.12g}".strip("-0.")) > 4, node, number))
    for _, node, number in sorted(found, key=lambda each: each[0]):
        yield Mutation(
            node, literal(number) if is_literal(node) else reach.number(number), "constant"
        )


def _constants(reach: Reach) -> Iterator[tuple[ast.expr, float]]:
    """Innermost first."""
    plain: dict[ast.AST, object] = {each.node: each.plain for each in reach.step.parts()}
    indices = (n.slice for n in ast.walk(reach.step.node) if isinstance(n, ast.Subscript))
    skipped = {each for index in indices for each in ast.walk(index)}
    for node in reversed(list(ast.walk(reach.step.node))):
        value = node.value if isinstance(node, ast.Constant) else plain.get(node)
        if type(value) in (int, float) and math.isfinite(value) and node not in skipped:  # type: ignore[arg-type]
            yield node, value  # type: ignore[misc]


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
            for digits in range(1, 9):
                number = float(f"{scale(root):.{digits}g}")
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
