"""Writes a live function, and all that it names, as source text."""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from pytest_accuracy.runtimes import functions
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.live.describing import describe
from pytest_accuracy.runtimes.signatures import constructor_defaults
from pytest_accuracy.source.frames import FOREIGN_PACKAGES
from pytest_accuracy.traces import tree

# Functions are defined in private modules, and people know them by these.
PUBLIC = (
    "torch", "torch.nn.functional", "torch.nn", "torch.special", "torch.linalg", "mindspore.ops",
    "mindspore.nn", "mindspore.mint", "mindspore.mint.nn", "mindspore.mint.nn.functional",
)  # fmt: skip


class NoSource(Exception):
    """The value cannot be written as source text."""


class Script:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._bound: set[str] = set()
        self.lines: list[str] = []
        """Statements that the expressions so far need."""

    def expression(self, value: Any, uses_repr: Callable[[Any], bool] = lambda _: False) -> str:
        if isinstance(value, tree.SCALARS) or uses_repr(value):
            return repr(value)
        if type(value) in (tuple, list):
            items = "".join(f"{self.expression(item, uses_repr)}, " for item in value)
            return f"({items.rstrip()})" if isinstance(value, tuple) else f"[{items[:-2]}]"
        if isinstance(value, functools.partial):
            self.lines.append("import functools")
            return f"functools.partial({self.arguments((value.func, *value.args), value.keywords)})"
        if isinstance(value, self._runtime.module_class):
            return self._layer(value)
        if (public := _public_name(value, self._runtime)) is not None:
            self.lines.append(f"import {public[0]}")
            return ".".join(public)
        if inspect.ismethod(value):
            return f"{self.expression(value.__self__)}.{value.__name__}"
        if inspect.isfunction(value) or isinstance(value, type):
            return self._definition(value)
        raise NoSource

    def arguments(
        self,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        uses_repr: Callable[[Any], bool] = lambda _: False,
    ) -> str:
        named = (f"{name}={self.expression(value, uses_repr)}" for name, value in kwargs.items())
        return ", ".join([*(self.expression(value, uses_repr) for value in args), *named])

    def _layer(self, layer: Any) -> str:
        module = describe(self._runtime, layer).structure.root
        defaults = constructor_defaults(type(layer))
        given = {n: v for n, v in module.settings.items() if n in defaults and v != defaults[n]}
        # A container's children were arguments too, and no setting tells of them.
        if not module.builtin or (module.children and not defaults):
            raise NoSource
        # A layer may keep a default in another form than its constructor takes.
        for left_out in (None, *given):
            arguments = {name: value for name, value in given.items() if name != left_out}
            with suppress(Exception):
                type(layer)(**arguments)
                return f"{self.expression(type(layer))}({self.arguments((), arguments)})"
        raise NoSource

    def _definition(self, value: Any) -> str:
        try:
            if value.__name__ == "<lambda>":
                node: ast.AST = lambda_of(value)
            else:
                node = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
        except (OSError, TypeError, SyntaxError):
            raise NoSource from None
        scope = dict(getattr(sys.modules.get(value.__module__), "__dict__", {}))
        members = vars(value).values() if isinstance(value, type) else [value]
        for member in (getattr(each, "__func__", each) for each in members):
            scope |= functions.referenced(member) if inspect.isfunction(member) else {}
        own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
        self._bound.add(value.__name__)
        named = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        for name in sorted(named - own):
            if name in scope and name not in self._bound:
                self._bind(name, scope[name])
        if isinstance(node, ast.Lambda):
            return f"({ast.unparse(node)})"
        self.lines.append(ast.unparse(node))
        return str(value.__name__)

    def _bind(self, name: str, value: Any) -> None:
        self._bound.add(name)
        if isinstance(value, ModuleType):
            self.lines.append(f"import {value.__name__}" + f" as {name}" * (value.__name__ != name))
        elif (text := self.expression(value)) != name:
            self.lines.append(f"{name} = {text}")


def _public_name(value: Any, runtime: Runtime) -> tuple[str, str] | None:
    """The module and the name of something that the framework or a library provides."""
    names = [getattr(value, "__name__", None), getattr(value, "__qualname__", None)]
    names.append(repr(value).removeprefix(f"{runtime.framework}."))  # A dtype.
    home = str(getattr(value, "__module__", ""))
    is_library = home.partition(".")[0] in (*FOREIGN_PACKAGES, *sys.stdlib_module_names)
    for module in (*PUBLIC, runtime.framework, *[home] * is_library):
        for name in filter(None, names):
            if getattr(sys.modules.get(module), name, None) is value:
                return module, name
    if names[0] and getattr(runtime.tensor_class, names[0], None) is value:
        return runtime.framework, f"Tensor.{names[0]}"
    return None


def lambda_of(function: Any) -> ast.Lambda:
    code = function.__code__
    module = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    found = [
        n for n in ast.walk(module) if isinstance(n, ast.Lambda) and n.lineno == code.co_firstlineno
    ]
    if len(found) > 1 and hasattr(code, "co_positions"):  # Python 3.10 knows no columns.
        ends = {(last_line, end) for _, last_line, _, end in code.co_positions()}
        found = [n for n in found if (n.body.end_lineno, n.body.end_col_offset) in ends][:1]
    if len(found) != 1:
        raise NoSource
    return found[0]
