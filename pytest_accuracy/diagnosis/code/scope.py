"""What the names in one statement stand for when it runs, so that edits can make sense."""

from __future__ import annotations

import ast
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_accuracy.diagnosis.code.patching import HOOK, Patchable
from pytest_accuracy.diagnosis.syntax import callee_name
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.frames import FOREIGN_PACKAGES

UNKNOWN = object()
PURE = ("float", "int", "len", "max", "min", "pow", "abs", "round")


class Scope:
    def __init__(
        self, function: Patchable, statement: ast.stmt, runtime: Runtime, run: Callable[[], object]
    ) -> None:
        """`run` runs the code once, during which the statement's variables are noted."""
        self.function, self.runtime = function, runtime
        self.variables: dict[str, Any] = {}
        if value := getattr(statement, "value", None):
            noting: Any = ast.parse(f"({HOOK}(locals()), 0)[1]", mode="eval").body
            noting.value.elts[1] = value
            with suppress(Exception), function.patched(value, noting, self._note):
                run()

    def _note(self, variables: dict[str, Any]) -> None:
        self.variables = self.variables or dict(variables)

    def value(self, node: ast.expr) -> Any:
        """Of an expression that calls nothing with an effect; else UNKNOWN."""
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        if not all(map(self._is_pure, calls)) or self._computes_a_tensor(node):
            return UNKNOWN
        try:
            code = compile(ast.Expression(node), "<expression>", "eval")
            return eval(code, self.function.function.__globals__, self.variables)
        except Exception:
            return UNKNOWN

    def is_tensor(self, node: ast.expr) -> bool:
        """What cannot be evaluated is the result of a call or an operation, so likely one."""
        value = self.value(node)
        return value is UNKNOWN or self.runtime.is_tensor(value)

    def alike(self, name: str) -> list[str]:
        """The other variables that could stand in this one's place."""
        return self._alike(name, self.variables)

    def siblings(self, node: ast.Attribute) -> list[str]:
        """For one of a module's layers or weights, the others of its sort."""
        owner = self.value(node.value)
        if not isinstance(owner, self.runtime.module_class):
            return []
        weights = {n: w for n, w, _ in self.runtime.own_weights(owner) if self.runtime.is_tensor(w)}
        return self._alike(node.attr, {**self.runtime.children(owner), **weights})

    def _alike(self, name: str, values: dict[str, Any]) -> list[str]:
        def sort(value: Any) -> object:
            return tuple(value.shape) if self.runtime.is_tensor(value) else type(value)

        others = (other for other in values if name in values and other != name)
        return [other for other in others if sort(values[other]) == sort(values[name])]

    def signature(self, call: ast.Call) -> dict[str, Any] | None:
        """For a framework's function or tensor method: each parameter's default."""
        callee, is_method = self.function.resolve(call.func), False
        if callee is None and isinstance(call.func, ast.Attribute) and self.is_method(call):
            callee, is_method = getattr(self.runtime.tensor_class, call.func.attr, None), True
        home = getattr(callee, "__module__", None) or self.runtime.framework
        if not callable(callee) or home.partition(".")[0] not in FOREIGN_PACKAGES:
            return None
        try:
            parameters = list(inspect.signature(callee).parameters.values())[is_method:]
        except ValueError:
            return {}
        variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        return {each.name: each.default for each in parameters if each.kind not in variadic}

    def is_method(self, call: ast.Call) -> bool:
        return isinstance(call.func, ast.Attribute) and self.is_tensor(call.func.value)

    def _is_pure(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute):
            return self.function.resolve(call.func.value) is math
        return callee_name(call) in PURE

    def _computes_a_tensor(self, node: ast.expr) -> bool:
        """Evaluating `x.shape[1]` is free; `x + y` is not."""
        if isinstance(node, ast.Name | ast.Constant):
            return False
        if isinstance(node, ast.Attribute):
            return self._computes_a_tensor(node.value)
        operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        return any(map(self.is_tensor, operands))
