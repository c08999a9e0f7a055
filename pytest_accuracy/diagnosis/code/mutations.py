"""Small changes to one statement that undo the slips that porters make."""

from __future__ import annotations

import ast
import copy
import inspect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from pytest_accuracy.catalogue.operators import mint_twin
from pytest_accuracy.diagnosis.code.patching import Patchable
from pytest_accuracy.diagnosis.sources import argument, callee_name, has_unpacking
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.frames import FOREIGN_PACKAGES

CHOICES = (
    ("none", "tanh"),
    ("nearest", "nearest-exact", "bilinear", "bicubic", "linear", "area"),
    ("constant", "reflect", "replicate", "circular"),
    ("mean", "sum"),
    ("ij", "xy"),
    ("same", "valid"),
)
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
COMPARISONS = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.NotEq}
OPPOSITES = {ast.Lt: ast.Gt, ast.LtE: ast.GtE}
SWITCHES = {"ddof": 1, "unbiased": True, "correction": 0}
"""For a method that has no signature to read."""


@dataclass(frozen=True)
class Mutation:
    old: ast.expr
    new: ast.expr
    kind: str
    """"argument", "constant", "function", "mint", "removal", "operands", "order" or "variable"."""
    call: ast.Call | None = None
    parameter: str = ""
    values: tuple[str, str] = ("", "")
    """For an argument: the old value and the new, as source text."""
    parameters: Sequence[str] = ()
    is_default: bool = False


@dataclass
class Clues:
    """What the baseline's same stretch computes with."""

    numbers: list[float]
    integers: list[int]
    functions: list[str]
    scalars: dict[str, Any] = field(default_factory=dict)
    """The target's plain attributes, by name."""


def literal(value: Any) -> ast.expr:
    is_infinite = isinstance(value, float) and math.isinf(value)
    return ast.parse(f'float("{value}")' if is_infinite else repr(value), mode="eval").body


def _changed(node: Any, **fields: Any) -> Any:
    result = copy.copy(node)
    vars(result).update(fields)
    return result


class Mutator:
    def __init__(self, function: Patchable, runtime: Runtime, clues: Clues) -> None:
        self._function, self._runtime, self._clues = function, runtime, clues

    def likely(self, statement: ast.stmt) -> Iterator[Mutation]:
        calls = _nodes(statement, ast.Call)
        for call in calls:
            yield from self._given_arguments(call)
        for call in calls:
            yield from self._other_functions(call)
            yield from self._removals(call)
        yield from self._constants(statement)
        yield from self._arithmetic(statement)
        for call in calls:
            yield from self._default_arguments(call)

    def unlikely(self, statement: ast.stmt) -> Iterator[Mutation]:
        for node in _nodes(statement, ast.Call | ast.Tuple | ast.List):
            name = "args" if isinstance(node, ast.Call) else "elts"
            for i, j in combinations(range(min(len(getattr(node, name)), 4)), 2):
                items = list(getattr(node, name))
                items[i], items[j] = items[j], items[i]
                yield Mutation(node, _changed(node, **{name: items}), "operands")
        definition = self._function.definition
        bound = [each for each in _nodes(definition, ast.Name) if isinstance(each.ctx, ast.Store)]
        names = [each.id for each in bound if each.lineno < statement.lineno][::-1]
        names += [each.arg for each in definition.args.args if each.arg != "self"]
        for node in _nodes(statement, ast.Name):
            if isinstance(node.ctx, ast.Load) and node.id in names:
                for name in list(dict.fromkeys(names))[:8]:
                    yield Mutation(node, _changed(node, id=name), "variable")

    def _value(self, node: ast.expr) -> Any:
        """Of an expression that is a constant in all but spelling; else None."""
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            return self._clues.scalars.get(node.attr)
        if isinstance(node, ast.Name):
            found = self._function.resolve(node)
            return found if isinstance(found, int | float | str) else None
        if isinstance(node, ast.Call) and callee_name(node) == "float" and len(node.args) == 1:
            text = self._value(node.args[0])
            return float(text) if isinstance(text, str) else None
        try:
            return ast.literal_eval(node)
        except ValueError:
            return None

    def _alternatives(self, value: Any, name: str = "") -> list[Any]:
        clues = self._clues
        options: list[Any] = []
        if isinstance(value, bool):
            options = [not value]
        elif isinstance(value, int):
            options = [*clues.integers, value + 1, value - 1, -value]
        elif isinstance(value, float):
            options = [*clues.numbers, -value]
        elif isinstance(value, str):
            options = [each for group in CHOICES if value in group for each in group]
        elif value is None and name in ("axis", "dim", "align_corners"):
            options = [True] if name == "align_corners" else [-1, 1, 0]
        return [each for each in dict.fromkeys(options) if each != value]

    def _signature(self, call: ast.Call) -> dict[str, Any] | None:
        """For a framework's function or tensor method: each parameter's default."""
        callee, is_method = self._function.resolve(call.func), False
        if callee is None and isinstance(call.func, ast.Attribute):
            callee, is_method = getattr(self._runtime.tensor_class, call.func.attr, None), True
        home = getattr(callee, "__module__", None) or self._runtime.framework
        if not callable(callee) or home.partition(".")[0] not in FOREIGN_PACKAGES:
            return None
        try:
            parameters = list(inspect.signature(callee).parameters.values())[is_method:]
        except ValueError:
            return {}
        named = (
            each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        )
        return {each.name: each.default for each in named}

    def _given_arguments(self, call: ast.Call) -> Iterator[Mutation]:
        if (signature := self._signature(call)) is None:
            return
        given = dict(zip(signature, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        for name, node in given.items():
            for value in self._alternatives(self._value(node)):
                values = ast.unparse(node), repr(value)
                yield Mutation(
                    node, literal(value), "argument", call, name, values, list(signature)
                )

    def _default_arguments(self, call: ast.Call) -> Iterator[Mutation]:
        if (signature := self._signature(call)) is None or has_unpacking(call):
            return
        options = {name: self._alternatives(value, name) for name, value in signature.items()}
        if not signature and callee_name(call) in ("var", "std"):
            options = {name: [value] for name, value in SWITCHES.items()}
        for name, values in options.items():
            for value in values if argument(call, list(signature), name) is None else ():
                new = _changed(call, keywords=[*call.keywords, ast.keyword(name, literal(value))])
                texts = repr(signature[name]) if name in signature else "its default", repr(value)
                yield Mutation(call, new, "argument", call, name, texts, list(signature), True)

    def _other_functions(self, call: ast.Call) -> Iterator[Mutation]:
        if not isinstance(call.func, ast.Attribute) or self._signature(call) is None:
            return
        owner = self._function.resolve(call.func.value) or self._runtime.tensor_class
        names = {name.replace("_", ""): name for name in dir(owner) if name.strip("_") == name}
        for word in self._clues.functions:
            if names.get(word, call.func.attr) != call.func.attr:
                yield Mutation(call.func, _changed(call.func, attr=names[word]), "function", call)
        twin = (
            mint_twin(call.func.attr) if getattr(owner, "__name__", "") == "mindspore.ops" else None
        )
        if twin:
            new = ast.parse(f'__import__("mindspore").{twin}', mode="eval").body
            yield Mutation(call.func, new, "mint", call, values=(ast.unparse(call.func), twin))

    def _removals(self, call: ast.Call) -> Iterator[Mutation]:
        is_method = (
            isinstance(call.func, ast.Attribute) and self._function.resolve(call.func) is None
        )
        if is_method and self._signature(call) is not None:
            yield Mutation(call, call.func.value, "removal", call)  # type: ignore[attr-defined]
        elif call.args and not isinstance(call.args[0], ast.Starred):
            inner = call.args[0]
            yield Mutation(call, inner, "removal", call)
            if isinstance(inner, ast.BinOp):
                for kept, name in ((inner.left, "left"), (inner.right, "right")):
                    new = _changed(inner, **{name: _changed(call, args=[kept, *call.args[1:]])})
                    yield Mutation(call, new, "order", call)

    def _constants(self, statement: ast.stmt) -> Iterator[Mutation]:
        pending: list[ast.AST] = [statement]
        for node in pending:
            value = self._value(node) if isinstance(node, ast.expr) else None
            if not isinstance(value, int | float):
                pending += ast.iter_child_nodes(node)
                continue
            assert isinstance(node, ast.expr)
            # A large integer is a size, and a wrong one could ask for all the memory there is.
            if isinstance(value, float) or abs(value) <= 8:
                for other in self._alternatives(value):
                    yield Mutation(node, literal(other), "constant")

    def _arithmetic(self, statement: ast.stmt) -> Iterator[Mutation]:
        for node in _nodes(statement, ast.BinOp):
            for name, other in (("left", "right"), ("right", "left")):
                yield Mutation(node, getattr(node, name), "removal")
                if isinstance(call := getattr(node, name), ast.Call) and call.args:
                    inside = _changed(node, **{name: call.args[0], other: getattr(node, other)})
                    yield Mutation(
                        node, _changed(call, args=[inside, *call.args[1:]]), "order", call
                    )
            if type(node.op) in OPERATORS:
                yield Mutation(node, _changed(node, op=OPERATORS[type(node.op)]()), "operands")
            if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
                yield Mutation(node, _changed(node, left=node.right, right=node.left), "operands")
        for node in _nodes(statement, ast.UnaryOp):
            yield Mutation(node, node.operand, "removal")
        for node in _nodes(statement, ast.Compare):
            for table in (COMPARISONS, OPPOSITES):
                both_ways: dict[Any, Any] = table | {new: old for old, new in table.items()}
                if kind := both_ways.get(type(node.ops[0])):
                    yield Mutation(node, _changed(node, ops=[kind(), *node.ops[1:]]), "operands")


def _nodes(root: ast.AST, kind: Any) -> list[Any]:
    return [node for node in ast.walk(root) if isinstance(node, kind)]
