"""Small changes to one statement that undo the mistakes that porters often make."""

from __future__ import annotations

import ast
import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pytest_accuracy.catalogue.operators import mint_function
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.syntax import argument, callee_name, has_unpacking
from pytest_accuracy.traces.runner import Scope

CHOICES = (
    ("none", "tanh"),
    ("nearest", "nearest-exact", "bilinear", "bicubic", "linear", "area"),
    ("constant", "reflect", "replicate", "circular"),
    ("mean", "sum"),
    ("ij", "xy"),
    ("same", "valid"),
)
MIXED_UP = (
    ("zeros", "ones"), ("zeros_like", "ones_like"), ("triu", "tril"), ("sin", "cos"),
    ("mean", "sum"), ("maximum", "minimum"), ("argmax", "argmin"), ("floor", "ceil", "round"),
    ("sqrt", "rsqrt"), ("var", "std"), ("softmax", "log_softmax", "sigmoid"),
    ("silu", "gelu", "relu", "sigmoid"),
)  # fmt: skip
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
COMPARISONS = (
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Lt, ast.Gt), (ast.LtE, ast.GtE),
)  # fmt: skip
CORRECTIONS = {"ddof": 1, "unbiased": True, "correction": 0}
"""For `var` and `std` as methods, which have no signature to read."""
LARGEST_AXIS = 8  # A larger integer is a size, and a wrong size could ask for all the memory.


@dataclass(frozen=True)
class Mutation:
    old: ast.expr
    new: ast.expr
    kind: str
    call: ast.Call | None = None
    parameter: str = ""
    values: tuple[str, str] = ("", "")
    """For an argument: the old value and the new, as source text."""
    parameters: Sequence[str] = ()
    is_default: bool = False


@dataclass
class Clues:
    """What the baseline's matching segment computes with."""

    numbers: list[float]
    integers: list[int]
    functions: list[str]
    relation: str = ""
    """The kind of relation between the wrong value and the right one, if one is known."""


def literal(value: Any) -> ast.expr:
    return ast.parse(source_text(value), mode="eval").body


def _changed(node: Any, **fields: Any) -> Any:
    result = copy.copy(node)
    vars(result).update(fields)
    return result


def _nodes(root: ast.AST, kind: Any) -> list[Any]:
    return [node for node in ast.walk(root) if isinstance(node, kind)]


class Mutator:
    def __init__(self, statement: ast.stmt, scope: Scope, clues: Clues) -> None:
        self.scope, self._statement, self._clues = scope, statement, clues
        self._calls: list[ast.Call] = _nodes(statement, ast.Call)

    def likely(self) -> Iterator[Mutation]:
        for node in _nodes(self._statement, ast.IfExp):
            yield from (Mutation(node, branch, "branch") for branch in (node.body, node.orelse))
        yield from self._by_relation()
        yield from self._clipped()
        for call in self._calls:
            yield from self._given_arguments(call)
        for call in self._calls:
            yield from self._removals(call)
            yield from self._other_functions(call)
        yield from self._arithmetic()
        yield from self._constants(self._statement)
        for call in self._calls:
            yield from self._default_arguments(call)
        for call in self._calls:  # Only once no argument will do.
            yield from self._mint_functions(call)

    def unlikely(self) -> Iterator[Mutation]:
        for node in _nodes(self._statement, ast.Call | ast.Tuple | ast.List):
            field = "args" if isinstance(node, ast.Call) else "elts"
            items = getattr(node, field)
            for i, j in combinations(range(min(len(items), 5)), 2):
                if self.scope.is_tensor(items[i]) == self.scope.is_tensor(items[j]):
                    swapped = list(items)
                    swapped[i], swapped[j] = items[j], items[i]
                    yield Mutation(node, _changed(node, **{field: swapped}), "swap")
        yield from self._swapped_siblings()
        for node in _nodes(self._statement, ast.Attribute):
            for name in self.scope.siblings(node)[:6]:
                yield Mutation(node, _changed(node, attr=name), "sibling")
        for node in _nodes(self._statement, ast.Name):
            if isinstance(node.ctx, ast.Load):
                for name in self.scope.alike(node.id)[:6]:
                    yield Mutation(node, _changed(node, id=name), "variable")
        yield from self._added_terms()

    def _swapped_siblings(self) -> Iterator[Mutation]:
        """Two layers or weights of one sort, each in the other's place."""
        if (value := getattr(self._statement, "value", None)) is None:
            return
        for one, other in combinations(_nodes(value, ast.Attribute), 2):
            if other.attr in self.scope.siblings(one):
                new = copy.deepcopy(value, {id(one): other, id(other): one})
                yield Mutation(value, new, "swap")

    def _by_relation(self) -> Iterator[Mutation]:
        """Steps that were left out. There are too many to try without a fitted relation."""
        relation = self._clues.relation
        if relation.startswith(("reordered", "transposed")):
            for call in self._calls:
                is_reshape = callee_name(call) in ("reshape", "view", "flatten")
                if is_reshape and self.scope.is_method(call):
                    yield from self._transpositions(call.func.value)  # type: ignore[attr-defined]
        if relation.startswith(("displaced", "rolled")):
            for sizes in _nodes(self._statement, ast.Tuple):
                yield from self._other_paddings(sizes)
        if relation == "term_missing":
            yield from self._added_terms()
        if relation == "scaled":
            yield from self._added_factors()

    def _clipped(self) -> Iterator[Mutation]:
        """A difference that may not be negative, where the baseline clips something."""
        node = getattr(self._statement, "value", None)
        clips = {"clip", "clamp", "clampmin", "relu"} & set(self._clues.functions)
        if clips and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            method = ast.Attribute(node, "clip", ast.Load())
            yield Mutation(node, ast.Call(method, [literal(0), literal(None)], []), "clip")

    def _added_factors(self) -> Iterator[Mutation]:
        """One term of a sum, times a number that the baseline computes with."""
        operations = _nodes(self._statement, ast.BinOp)
        sums = (each for each in operations if isinstance(each.op, ast.Add | ast.Sub))
        for term in (each for node in sums for each in (node.right, node.left)):
            for number in self._clues.numbers[:4]:
                yield Mutation(term, ast.BinOp(literal(number), ast.Mult(), term), "factor")

    def _added_terms(self) -> Iterator[Mutation]:
        if value := getattr(self._statement, "value", None):
            names = self.scope.tensor_variables()
            operands = [each for call in self._calls for each in call.args[:1]]
            for node in filter(self.scope.is_tensor, [value, *operands]):
                for name in names[:6]:
                    added = ast.BinOp(ast.Name(name, ast.Load()), ast.Add(), node)
                    yield Mutation(node, added, "term")

    def _other_paddings(self, node: ast.Tuple) -> Iterator[Mutation]:
        """The same amount, shared otherwise between the two ends."""
        sizes = [self.scope.value(each) for each in node.elts]
        if sizes and len(sizes) % 2 == 0 and all(type(each) is int for each in sizes):
            totals = [sum(sizes[at : at + 2]) for at in range(0, len(sizes), 2)]
            splits = [((n, 0), (0, n), (n // 2, n - n // 2), (n - n // 2, n // 2)) for n in totals]
            for ends in zip(*splits, strict=True):
                yield Mutation(node, literal(sum(ends, ())), "padding")

    def _transpositions(self, node: ast.expr) -> Iterator[Mutation]:
        for axes in ((1, 2), (-1, -2), (0, 1), (2, 3)):
            method = ast.Attribute(node, "swapaxes", ast.Load())
            yield Mutation(node, ast.Call(method, list(map(literal, axes)), []), "transpose")

    def _alternatives(self, value: Any, name: str = "") -> list[Any]:
        clues = self._clues
        options: list[Any] = []
        if isinstance(value, bool):
            options = [not value]
        elif isinstance(value, int) and abs(value) <= LARGEST_AXIS:
            options = [*clues.integers, value + 1, value - 1, -value]
        elif isinstance(value, float):
            options = [each for each in clues.numbers if not math.isclose(each, value)] + [-value]
        elif isinstance(value, str):
            options = [each for group in CHOICES if value in group for each in group]
        elif value is None and name in ("axis", "dim", "align_corners"):
            options = [True] if name == "align_corners" else [-1, 1, 0]
        return [each for each in dict.fromkeys(options) if each != value]

    def _given_arguments(self, call: ast.Call) -> Iterator[Mutation]:
        if (signature := self.scope.signature(call)) is None:
            return
        given = dict(zip(signature, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        for name, node in given.items():
            old = self.scope.value(node)
            for value in self._alternatives(old):
                texts = source_text(old), source_text(value)
                yield Mutation(node, literal(value), "argument", call, name, texts, list(signature))

    def _default_arguments(self, call: ast.Call) -> Iterator[Mutation]:
        if (signature := self.scope.signature(call)) is None or has_unpacking(call):
            return
        options = {name: self._alternatives(value, name) for name, value in signature.items()}
        if not signature and callee_name(call) in ("var", "std"):
            options = {name: [value] for name, value in CORRECTIONS.items()}
        for name, values in options.items():
            if argument(call, list(signature), name):
                continue
            for value in values:
                new = _changed(call, keywords=[*call.keywords, ast.keyword(name, literal(value))])
                old = source_text(signature[name]) if name in signature else "unset"
                texts = old, source_text(value)
                yield Mutation(call, new, "argument", call, name, texts, list(signature), True)

    def _other_functions(self, call: ast.Call) -> Iterator[Mutation]:
        if not isinstance(call.func, ast.Attribute) or self.scope.signature(call) is None:
            return
        _, members = self.scope.members(call.func.value)
        names = {name.replace("_", ""): name for name in members if name.strip("_") == name}
        mixed_up = [each for pair in MIXED_UP if call.func.attr in pair for each in pair]
        for word in [*self._clues.functions, *(each.replace("_", "") for each in mixed_up)]:
            if names.get(word, call.func.attr) != call.func.attr:
                yield Mutation(call.func, _changed(call.func, attr=names[word]), "function", call)

    def _mint_functions(self, call: ast.Call) -> Iterator[Mutation]:
        if not isinstance(call.func, ast.Attribute):
            return
        owner, _ = self.scope.members(call.func.value)
        if owner == "mindspore.ops" and (function := mint_function(call.func.attr)):
            new = ast.parse(f'__import__("mindspore").{function}', mode="eval").body
            yield Mutation(call.func, new, "mint", call)

    def _removals(self, call: ast.Call) -> Iterator[Mutation]:
        if self.scope.is_method(call):
            yield Mutation(call, call.func.value, "removal", call)  # type: ignore[attr-defined]
        elif call.args and not isinstance(inner := call.args[0], ast.Starred):
            if self.scope.is_tensor(inner) == self.scope.is_tensor(call):
                yield Mutation(call, inner, "removal", call)
            for name in ("left", "right"):
                if isinstance(inner, ast.BinOp) and self.scope.is_tensor(getattr(inner, name)):
                    kept = getattr(inner, name)
                    new = _changed(inner, **{name: _changed(call, args=[kept, *call.args[1:]])})
                    yield Mutation(call, new, "order", call)

    def _constants(self, node: ast.AST) -> Iterator[Mutation]:
        """Innermost first, since `** -0.5` says more than the number that it makes."""
        is_signed = isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)
        for child in ast.iter_child_nodes(node):
            # Another value in a condition would pick a branch only by coincidence.
            if not is_signed and child is not getattr(node, "test", None):
                yield from self._constants(child)
        if isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store):
            value = self.scope.value(node)
            others = self._alternatives(value) if isinstance(value, int | float) else []
            yield from (Mutation(node, literal(other), "constant") for other in others)

    def _arithmetic(self) -> Iterator[Mutation]:
        is_tensor = self.scope.is_tensor
        for node in _nodes(self._statement, ast.BinOp):
            for name in ("left", "right"):
                if is_tensor(operand := getattr(node, name)) == is_tensor(node):
                    yield Mutation(node, operand, "removal")
                if isinstance(operand, ast.Call) and operand.args and is_tensor(operand.args[0]):
                    inside = _changed(node, **{name: operand.args[0]})
                    new = _changed(operand, args=[inside, *operand.args[1:]])
                    yield Mutation(node, new, "order", operand)
            if type(node.op) in OPERATORS and not isinstance(self.scope.value(node), int):
                yield Mutation(node, _changed(node, op=OPERATORS[type(node.op)]()), "operator")
            if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
                yield Mutation(node, _changed(node, left=node.right, right=node.left), "swap")
        for node in _nodes(self._statement, ast.UnaryOp):
            yield Mutation(node, node.operand, "sign")
        for node in filter(is_tensor, _nodes(self._statement, ast.Compare)):
            for pair in (pair for pair in COMPARISONS if isinstance(node.ops[0], pair)):
                other = pair[isinstance(node.ops[0], pair[0])]
                yield Mutation(node, _changed(node, ops=[other(), *node.ops[1:]]), "comparison")
