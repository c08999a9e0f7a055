"""What new code can use at one of the target's steps: variables, layers, sizes and functions."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import islice
from typing import Any

from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.layouts import Shape, orders, regroups, squeezed
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import literal
from pytest_accuracy.source.syntax import is_literal, parsed, replaced, size_of
from pytest_accuracy.traces.expressions import UNKNOWN, Step
from pytest_accuracy.traces.structure import Module

MOST_SUSPECTS = 24
MOST_VARIABLES = 12


def call(function: str, args: Sequence[ast.expr], named: Mapping[str, ast.expr]) -> ast.expr:
    return ast.Call(parsed(function), list(args), [ast.keyword(n, v) for n, v in named.items()])


def method(
    owner: ast.expr,
    name: str,
    args: Sequence[Any] = (),
    named: Mapping[str, ast.expr] | None = None,
) -> ast.expr:
    nodes = [each if isinstance(each, ast.expr) else literal(each) for each in args]
    keywords = [ast.keyword(keyword, value) for keyword, value in (named or {}).items()]
    return ast.Call(ast.Attribute(owner, name, ast.Load()), nodes, keywords)


def without_views(node: ast.expr) -> ast.expr:
    """Without what `Reach.arranged` has put in."""
    views = {e: without_views(e.view_of) for e in ast.walk(node) if hasattr(e, "view_of")}
    return replaced(node, views)


class Reach:
    def __init__(self, difference: Difference, step: Step) -> None:
        self.step, self.agreement = step, difference.agreement
        self.matches = difference.fault.matches
        self._difference, self._computation = difference, difference.computation
        self._values: dict[str, Any] = {}

    @cached_property
    def _held(self) -> list[tuple[ast.expr, Any]]:
        """The parts of the step's own expression, and then the variables."""
        parts = [each for each in self.step.parts() if each.is_editable and not each.role]
        held = [(each.node, each.value or each.plain) for each in parts[::-1]]
        held += [(parsed(n), v) for n, v in self._computation.variables(self.step).items()]
        return [each for each in held if each[1] is not UNKNOWN]

    @cached_property
    def tensors(self) -> list[tuple[ast.expr, Value]]:
        """The shortest first."""
        found = [(node, value) for node, value in self._held if isinstance(value, Value)]
        return sorted(found, key=lambda each: size_of(each[0]))

    @cached_property
    def callables(self) -> Mapping[str, Module | None]:
        return self._computation.callables(self.step)

    @cached_property
    def _earlier(self) -> list[Step]:
        return [part for step in self.suspects for part in step.parts()]

    @cached_property
    def suspects(self) -> list[Step]:
        """The step, and the nearest of those before it that compute something wrong."""
        region = self._difference.target
        own = [s for s in region.before([self.step]) if s in region and s.is_editable]
        return list(dict.fromkeys([self.step, *own[::-1][:MOST_SUSPECTS]]))

    def with_replaced(self, new: Mapping[ast.AST, ast.expr]) -> ast.expr:
        """The step's expression, with changes in it or in the earlier ones that it depends on."""
        suspects, done = set(self.suspects), dict[Step, ast.expr]()

        def rebuilt(step: Step) -> ast.expr:
            if step not in done:
                origin = step.origin if step.origin in suspects or not step.value else None
                if step.node in new:
                    done[step] = new[step.node]
                elif origin and (changed := rebuilt(origin)) is not origin.node:
                    done[step] = changed
                else:
                    operands = {node: rebuilt(each) for node, each in step.operands.items()}
                    done[step] = replaced(step.node, operands)
            return done[step]

        return rebuilt(self.step)

    def variables(self) -> list[ast.Name]:
        return [node for node, _ in self.tensors if isinstance(node, ast.Name)][:MOST_VARIABLES]

    def masks(self) -> Iterator[ast.expr]:
        """Where each mask marks and where it does not, with the axes that it may lack."""
        for index in ("", "[:, None, None]", "[:, None]", "[..., None]"):
            for node, value in self.tensors:
                is_named = isinstance(node, ast.Name | ast.Attribute)
                if is_named and self.agreement.is_mask(value):
                    forms = ("{}", "~{}") if value.dtype == "bool" else ("{}", "{} == 0", "{} != 0")
                    yield from (parsed(each.format(ast.unparse(node) + index)) for each in forms)

    def spare_tensors(self, parameter: str) -> list[ast.expr]:
        """What a call may have forgotten to pass, with the likeliest names first."""
        given = self.step.site and self.step.site.call
        passed = set(map(ast.unparse, given.args)) if given else set()
        unused = [each for each in self.variables() if each.id not in passed]
        unused.sort(key=lambda each: -SequenceMatcher(None, parameter, each.id).ratio())
        return [*unused, *islice(self.masks(), 2 * MOST_VARIABLES)]

    def functions(self, name: str) -> list[str]:
        return self._computation.functions_named(self.step, name)

    def dtype(self, name: str) -> ast.expr | None:
        return next(map(parsed, self.functions(name) or self.functions(f"{name}_")), None)

    def value(self, node: ast.expr) -> Any:
        if (text := ast.unparse(node)) not in self._values:
            self._values[text] = self._computation.evaluate(self.step, node, self._earlier)
        return self._values[text]

    def gives(self, node: ast.expr, wanted: Any) -> bool:
        if isinstance(wanted, Value):
            return self.agreement.is_equal(wanted, self.value(node))
        return _is_same(self.value(node), wanted)

    def holding(self, wanted: Value) -> ast.expr | None:
        is_flag = wanted.dtype == "bool"
        alike = (each for each in self.tensors if (each[1].dtype == "bool") == is_flag)
        return next((node for node, value in alike if self.agreement.is_equal(wanted, value)), None)

    def holding_rearranged(self, wanted: Value) -> ast.expr | None:
        alike = (each for each in self.tensors if self.agreement.is_rearranged(wanted, each[1]))
        return next(filter(None, (self.arranged(*each, wanted) for each in alike)), None)

    def arranged(self, node: ast.expr, value: Value, wanted: Value) -> ast.expr | None:
        """`node`, whose value this is, with the transposes and reshapes that give `wanted`."""
        if self.agreement.is_equal(wanted, value):
            return node
        if not self.agreement.is_shuffled(wanted, value):
            return None
        found = next(
            (each for each in self._views(node, value, wanted) if self.gives(each, wanted)), None
        )
        if found:
            found.view_of = node  # type: ignore[attr-defined]
        return found

    def _views(self, node: ast.expr, value: Value, wanted: Value) -> Iterator[ast.expr]:
        have, want, tolerance = value.read(), wanted.read(), self.agreement.tolerance
        for axes in orders(have.ndim):
            moved = have.transpose(axes)
            if regroups(moved.shape, want.shape) and is_near(
                want, moved.reshape(want.shape), tolerance
            ):
                for each in transposed(node, axes):
                    yield self._reshaped(each, moved.shape, want.shape)
        for axes in orders(want.ndim)[1:]:
            moved = want.transpose(axes)
            if regroups(have.shape, moved.shape) and is_near(
                moved, have.reshape(moved.shape), tolerance
            ):
                back = tuple(sorted(range(len(axes)), key=axes.__getitem__))
                yield from transposed(self._reshaped(node, have.shape, moved.shape), back)

    def _reshaped(self, node: ast.expr, have: Shape, want: Shape) -> ast.expr:
        if have == want:
            return node
        if squeezed(have) == squeezed(want) and (index := _index_between(have, want)):
            return ast.Subscript(node, parsed(f"_[{', '.join(index)}]").slice)  # type: ignore[attr-defined]
        sizes = [self.size(size) for size in want]
        unnamed = [
            at for at, size in enumerate(sizes) if isinstance(size, ast.Constant) and want[at] > 1
        ]
        sizes[(unnamed or [-1])[-1]] = literal(-1)
        return method(node, "reshape", sizes)

    def named(self, wanted: Any, name: str) -> ast.expr | None:
        """A plain variable or attribute with this name and this value."""
        equal = (node for node, value in self._held if _is_same(value, wanted))
        return next((e for e in equal if ast.unparse(e).rpartition(".")[2] == name), None)

    def number(self, wanted: Any, name: str = "") -> ast.expr:
        """The target's name for a plain value, if it has one. `name` is the baseline's."""
        if type(wanted) in (int, float) and abs(wanted) not in (0, 1, math.inf):
            equal = [n for n, v in self._held if _is_same(v, wanted) and not is_literal(n)]
            found = equal or list(self._from_sizes(wanted))
            if found:
                return max(found, key=partial(self._aptness, name))
        if isinstance(wanted, tuple) and all(type(each) is int for each in wanted):
            alike = (n for n, v in self.tensors if isinstance(n, ast.Name) and v.shape == wanted)
            shapes = (ast.Attribute(each, "shape") for each in alike if wanted[1:])
            sizes = [self.size(each) if each > 2 else literal(each) for each in wanted]
            return next(shapes, ast.Tuple(sizes))
        return literal(wanted)

    def _aptness(self, name: str, node: ast.expr) -> tuple[float, int, float]:
        """Much the same name as the baseline's, or else the most of what the statement has now."""
        likeness = SequenceMatcher(None, name, ast.unparse(node).rpartition(".")[2]).ratio()
        is_written = any(node is each.node for each in self.step.parts())
        return likeness * (likeness > 0.7), size_of(node) * is_written, likeness

    def size(self, wanted: int) -> ast.expr:
        """For the length of an axis. A setting may equal the batch size by chance."""
        named = self.number(wanted)
        if not isinstance(named, ast.Attribute):
            return named
        return next((node for node, size in self._axes() if size == wanted), named)

    def _axes(self) -> Iterator[tuple[ast.expr, int]]:
        for node, value in self.tensors:
            if isinstance(node, ast.Name):
                rank = len(value.shape)
                axes = (at - rank if at >= max(rank - 1, 1) else at for at in range(rank))
                yield from ((parsed(f"{node.id}.shape[{at}]"), value.shape[at]) for at in axes)

    def _from_sizes(self, wanted: float) -> Iterable[ast.expr]:
        named = (each for each in self._held if not is_literal(each[0]))
        sizes = [(node, value) for node, value in named if type(value) is int and value > 1]
        for node, size in (*sizes, *self._axes()):
            if size == wanted and type(wanted) is int:
                yield node
            elif type(wanted) is float and round(wanted, 3) != wanted:
                powers = (each for each in (-0.5, 0.5) if size > 1 and _is_same(size**each, wanted))
                yield from (ast.BinOp(node, ast.Pow(), literal(each)) for each in powers)


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-6)
    return type(one) is type(other) and one == other


def transposed(node: ast.expr, axes: Shape) -> list[ast.expr]:
    moved = [axis for at, axis in enumerate(axes) if at != axis]
    if len(moved) > 2:
        return [method(node, name, axes) for name in ("permute", "transpose")]
    return [method(node, "swapaxes", sorted(moved))] if moved else [node]


def _index_between(have: Shape, want: Shape) -> list[str] | None:
    """An index that only adds axes of size 1."""
    left, index = list(have), []
    for size in want:
        is_kept = bool(left) and left[0] == size
        index.append(":" if is_kept else "None")
        del left[:is_kept]
    while index and index[-1] == ":":
        index.pop()
    return None if left else index
