"""What the names in one statement stand for when it runs, so that only sensible edits are tried."""

from __future__ import annotations

import ast
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.runtimes.live.editing import edited, functions_of
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.signatures import VARIADIC
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.frames import is_foreign
from pytest_accuracy.source.syntax import callee_name
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.tree import is_plain

HOOK = "_accuracy_hook"
UNKNOWN = ...
PURE = ("float", "int", "len", "max", "min", "pow", "abs", "round")


class LiveScope:
    def __init__(
        self, model: Model, function: Definition, statement: ast.stmt, run: Callable[[], object]
    ) -> None:
        self._model, self._runtime = model, model.runtime
        self._definition, self._statement, self._run = function, statement, run
        self._function = functions_of(model, function)[0]

    @cached_property
    def _variables(self) -> dict[str, Any]:
        """As they are when the statement first runs."""
        found: dict[str, Any] = {}

        def note(variables: dict[str, Any]) -> None:
            found.update({} if found else variables)

        if value := getattr(self._statement, "value", None):
            self._run_with(value, f"({HOOK}(locals()), ({ast.unparse(value)}))[1]", note)
        return found

    def _run_with(self, node: ast.expr, text: str, hook: Callable[..., Any]) -> None:
        sources = self._model.sources
        if file := sources.file(self._definition.file):
            edit = sources.replacement(Written(file, node), text)
            with suppress(CannotCheck), edited(self._model, self._definition, [edit], {HOOK: hook}):
                self._run()

    def _resolve(self, node: ast.expr) -> Any:
        """The object that a global name or its attributes stand for; else None."""
        if isinstance(node, ast.Attribute):
            return getattr(self._resolve(node.value), node.attr, None)
        is_global = (
            isinstance(node, ast.Name) and node.id not in self._function.__code__.co_varnames
        )
        return self._function.__globals__.get(getattr(node, "id", "")) if is_global else None

    def is_global(self, node: ast.expr) -> bool:
        return self._resolve(node) is not None

    def members(self, node: ast.expr) -> tuple[str, list[str]]:
        owner = self._resolve(node)
        owner = self._runtime.tensor_class if owner is None else owner
        return getattr(owner, "__name__", ""), dir(owner)

    def tensor_variables(self) -> list[str]:
        return [name for name, value in self._variables.items() if self._runtime.is_tensor(value)]

    def arguments(self, call: ast.Call) -> tuple[str, tuple[Any, ...], dict[str, Any]] | None:
        callee, bare = self._resolve(call.func), callee_name(call)
        seen: list[tuple[tuple[Any, ...], dict[str, Any]]] = []
        homes = ("ops.", "mint.", "nn.functional.", "mint.nn.functional.", "")
        names = [home + bare for home in homes if self._runtime.find(home + bare) is callee]

        def hook(*args: Any, **kwargs: Any) -> Any:
            seen.append(self._model.to_arrays((args, kwargs)))
            return callee(*args, **kwargs)

        if callee is not None and names:
            self._run_with(call.func, HOOK, hook)
        return (f"{self._runtime.framework}.{names[0]}", *seen[0]) if seen else None

    def value(self, node: ast.expr) -> Any:
        found = self._evaluate(node)
        return found if is_plain(found) else UNKNOWN

    def _evaluate(self, node: ast.expr) -> Any:
        """Of an expression that calls nothing with an effect; else UNKNOWN."""
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        if not all(map(self._is_pure, calls)) or self._computes_a_tensor(node):
            return UNKNOWN
        try:
            code = compile(ast.Expression(node), "<expression>", "eval")
            return eval(code, self._function.__globals__, self._variables)
        except Exception:
            return UNKNOWN

    def is_tensor(self, node: ast.expr) -> bool:
        """An expression that cannot be evaluated is a call or an operation, so likely a tensor."""
        value = self._evaluate(node)
        return value is UNKNOWN or self._runtime.is_tensor(value)

    def alike(self, name: str) -> list[str]:
        return self._alike(name, self._variables)

    def siblings(self, node: ast.Attribute) -> list[str]:
        owner = self._evaluate(node.value)
        if not isinstance(owner, self._runtime.module_class):
            return []
        weights = {
            n: w for n, w, _ in self._runtime.own_weights(owner) if self._runtime.is_tensor(w)
        }
        return self._alike(node.attr, {**self._runtime.children(owner), **weights})

    def _alike(self, name: str, values: dict[str, Any]) -> list[str]:
        def sort(value: Any) -> object:
            return tuple(value.shape) if self._runtime.is_tensor(value) else type(value)

        others = (other for other in values if name in values and other != name)
        return [other for other in others if sort(values[other]) == sort(values[name])]

    def signature(self, call: ast.Call) -> dict[str, Any] | None:
        callee, is_method = self._resolve(call.func), False
        if callee is None and isinstance(call.func, ast.Attribute) and self.is_method(call):
            callee, is_method = getattr(self._runtime.tensor_class, call.func.attr, None), True
        home = getattr(callee, "__module__", None) or self._runtime.framework
        if not callable(callee) or not is_foreign(home):
            return None
        try:
            parameters = list(inspect.signature(callee).parameters.values())[is_method:]
        except ValueError:
            return self._runtime.defaults_of_kernel(callee_name(call), is_method)
        named = (each for each in parameters if each.kind not in VARIADIC)
        return {each.name: each.default if is_plain(each.default) else UNKNOWN for each in named}

    def is_method(self, call: ast.Call) -> bool:
        return isinstance(call.func, ast.Attribute) and self.is_tensor(call.func.value)

    def _is_pure(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute):
            return self._resolve(call.func.value) is math
        return callee_name(call) in PURE

    def _computes_a_tensor(self, node: ast.expr) -> bool:
        """Evaluating `x.shape[1]` is free; `x + y` is not."""
        if isinstance(node, ast.Name | ast.Constant):
            return False
        if isinstance(node, ast.Attribute):
            return self._computes_a_tensor(node.value)
        operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        return any(map(self.is_tensor, operands))
