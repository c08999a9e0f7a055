"""Usual steps that may give the baseline's value, where its own are fused and out of sight."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pytest_accuracy.causes.code.reach import Reach, call, method
from pytest_accuracy.numerics.difference import masked_positions
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.masks import marked
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import literal
from pytest_accuracy.source.syntax import argument, callee_name, parsed, replaced

MOST_LAYERS = 12
ACTIVATIONS = ("relu", "gelu", "silu", "sigmoid", "tanh", "exp", "log", "abs", "sqrt")


def shortcuts(reach: Reach, wanted: Value, numbers: Sequence[float]) -> Iterator[ast.expr]:
    """Each is still to be evaluated. `numbers` are those that the baseline computes with."""
    step = reach.step
    assert step.value is not None
    for each in (*(e for e in step.arguments() if e.is_editable), step):
        if each.value:
            yield from filter(None, [reach.arranged(each.node, each.value, wanted)])
            yield from _repeated(reach, each.node, each.value, wanted)
    if step.value.shape != wanted.shape:
        return
    if reach.agreement.is_mask(step.value):
        yield from _inverted(step.node, step.value)
    yield from _selected(reach)
    yield from _masked(reach, wanted)
    yield from _with_a_band(reach, wanted)
    if is_float(wanted.dtype):
        yield from _with_one_more_step(reach, wanted, numbers)


def with_one_more_argument(
    reach: Reach, defaults: Mapping[str, Any], numbers: Sequence[float]
) -> Iterator[ast.expr]:
    """A mask or a scale for a parameter that the call leaves at None."""
    node = reach.step.node
    assert isinstance(node, ast.Call)
    for name, default in defaults.items():
        if default is None and not argument(node, list(defaults), name):
            for value in (*reach.spare_tensors(name), *map(reach.number, numbers[:6])):
                yield ast.Call(node.func, node.args, [*node.keywords, ast.keyword(name, value)])


def _repeated(reach: Reach, node: ast.expr, value: Value, wanted: Value) -> Iterator[ast.expr]:
    if len(value.shape) != len(wanted.shape):
        return
    sizes = list(enumerate(zip(value.shape, wanted.shape, strict=True)))
    if len(grown := [(axis, a, b) for axis, (a, b) in sizes if a != b]) == 1:
        axis, have, want = grown[0]
        if have and want % have == 0:
            times = reach.number(want // have)
            for name in reach.functions("repeat_interleave")[:1] + reach.functions("repeat")[:1]:
                yield call(name, [node, times, literal(axis)], {})
            counts = [times if at == axis else literal(1) for at in range(len(sizes))]
            yield method(node, "tile", [ast.Tuple(counts, ast.Load())])


def _inverted(node: ast.expr, mask: Value) -> Iterator[ast.expr]:
    """One function takes the positions to keep, and another those to hide."""
    if mask.dtype == "bool":
        yield ast.UnaryOp(ast.Invert(), node)
    else:
        yield ast.BinOp(literal(1), ast.Sub(), node)


def _selected(reach: Reach) -> Iterator[ast.expr]:
    """A mean or a sum over only the entries that count, such as the classes that occur."""
    reductions = (e for e in reach.step.parts() if callee_name(e.node) in ("mean", "sum"))
    for terms in (each for reduction in reductions for each in reduction.arguments()):
        for node, value in reach.tensors:
            fits = terms.value and terms.value.shape[: len(value.shape)] == value.shape != ()
            if fits and isinstance(node, ast.Name):
                forms = ("{}", "~{}") if value.dtype == "bool" else ("{} > 0", "{} >= 0")
                for form in forms:
                    kept = ast.Subscript(terms.node, parsed(form.format(node.id)), ast.Load())
                    yield replaced(reach.step.node, {terms.node: kept})


def _masked(reach: Reach, wanted: Value) -> Iterator[ast.expr]:
    node, right = reach.step.node, wanted.read()
    if not is_float(wanted.dtype) or not (
        (is_hidden := masked_positions(right).any()) or not right.all()
    ):
        return
    fill = literal(-math.inf if is_hidden else 0.0)
    yield from (method(node, "masked_fill", [mask, fill]) for mask in reach.masks())
    for name in reach.functions("ones_like")[:1]:
        future = method(method(call(name, [node], {}), "triu", [1]), "bool")
        yield method(node, "masked_fill", [future, fill])


def _with_a_band(reach: Reach, wanted: Value) -> Iterator[ast.expr]:
    """For a mask that lacks its window: the keys that are too far back lie below a diagonal."""
    assert reach.step.value is not None
    own, node = reach.step.value.read(), reach.step.node
    if own.ndim < 2 or marked(own) is None or not (changed := own != wanted.read()).any():
        return
    *_, queries, keys = np.nonzero(changed)
    window, fill = int((queries - keys).min()), wanted.read()[changed].flat[0].item()
    for name in reach.functions("ones_like")[: window > 0]:
        below = ast.UnaryOp(ast.USub(), reach.number(window, "sliding_window"))
        band = method(method(call(name, [node], {}), "tril", [below]), "bool")
        if own.dtype == bool:
            yield ast.BinOp(node, ast.BitOr(), band)
            yield ast.BinOp(node, ast.BitAnd(), ast.UnaryOp(ast.Invert(), band))
        yield method(node, "masked_fill", [band, reach.number(fill)])


def _with_one_more_step(
    reach: Reach, wanted: Value, numbers: Sequence[float]
) -> Iterator[ast.expr]:
    node = reach.step.node
    for other in reach.variables():
        yield from (ast.BinOp(node, each(), other) for each in (ast.Add, ast.Mult, ast.Sub))
    for name in ACTIVATIONS:
        yield from (call(each, [node], {}) for each in reach.functions(name)[:1])
    squares = method(
        ast.BinOp(node, ast.Pow(), literal(2)), "sum", [-1], {"keepdims": literal(True)}
    )
    yield ast.BinOp(node, ast.Div(), ast.BinOp(squares, ast.Pow(), literal(0.5)))
    for name in ("softmax", "log_softmax"):
        yield from (call(each, [node, literal(-1)], {}) for each in reach.functions(name)[:1])
    layers = (name for name, layer in reach.callables.items() if layer and name.count(".") == 1)
    yield from (call(name, [node], {}) for name in list(layers)[:MOST_LAYERS])
    for axis in range(len(wanted.shape)):
        yield method(node, "flip", [(axis,)])
    # Not a fitted number, which would make up for a wrong constant instead of mending it.
    for operator in (ast.Mult(), ast.Add()):
        yield from (ast.BinOp(node, operator, reach.number(each)) for each in numbers)
