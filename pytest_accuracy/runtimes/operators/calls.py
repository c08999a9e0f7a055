"""A function with its arguments, in which placeholders stand for the inputs."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

from pytest_accuracy.catalogue.specs import Spec
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.runtimes import construction, functions
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.live.changing import build_layer
from pytest_accuracy.runtimes.operators import source_text
from pytest_accuracy.runtimes.operators.implementation import Implementation, Source
from pytest_accuracy.runtimes.operators.weights import as_layer, weights_of
from pytest_accuracy.source.frames import is_foreign, place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
WORK = (ast.Call, ast.BinOp, ast.Compare, ast.Subscript)


class Placeholder:
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


def _is_placeholder(value: Any) -> bool:
    return isinstance(value, Placeholder)


def with_placeholders(
    args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Arguments, dict[str, Any]]:
    """The arguments without their arrays and specs, and those by name."""
    inputs: dict[str, Any] = {}
    spare = (name for name in chain("xyz", (f"x{n}" for n in count(4))) if name not in kwargs)

    def stand_in(path: str, value: Any) -> Placeholder:
        keyword = path.removeprefix("1.")
        name = keyword if keyword in kwargs and keyword.isidentifier() else next(spare)
        inputs[name] = value
        return Placeholder(name)

    template = tree.rebuild((args, kwargs), lambda v: isinstance(v, Spec) or is_array(v), stand_in)
    return template, inputs


@dataclass(frozen=True)
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    function_source: str | None = None
    """Source text for the function, where it cannot be read from the function itself."""

    @staticmethod
    def inputs(arguments: Any) -> list[str]:
        return [each.name for each in tree.leaves(arguments, _is_placeholder).values()]

    def implement(self, runtime: Runtime) -> Implementation:
        def call(tensors: Mapping[str, Any]) -> Any:
            arguments = (self.args, self.kwargs)
            args, kwargs = tree.rebuild(arguments, _is_placeholder, lambda _, p: tensors[p.name])
            return self.function(*args, **kwargs)

        layer = as_layer(runtime, self.function)
        source = functools.partial(self._source, runtime, layer is not None)
        return Implementation(runtime, call, source, layer, weights_of(layer))

    def with_layer(
        self, runtime: Runtime, name: str | None, arguments: Mapping[str, Any], training: bool
    ) -> Call | None:
        """With its layer rebuilt, or else the framework's layer of this name; None if refused."""
        if (kind := runtime.find(name) if name else type(self.function)) is None:
            return None
        with suppress(ModelCrashed):
            layer = build_layer(runtime, kind, arguments)
            runtime.set_mode(layer, training)
            return replace(self, function=layer)
        return None

    def in_mode(self, runtime: Runtime, training: bool) -> Call | None:
        """With a copy of its layer in that mode; None if it cannot be copied."""
        with suppress(Exception), construction.watching():
            runtime.set_mode(layer := copy.deepcopy(self.function), training)
            return replace(self, function=layer)
        return None

    def _source(self, runtime: Runtime, is_layer: bool) -> Source | None:
        script = source_text.Script(runtime)
        try:
            function = self.function_source or script.expression(self.function)
            arguments = script.arguments(self.args, self.kwargs, _is_placeholder)
        except source_text.NoSource:
            return None
        if is_layer:
            return Source([*script.lines, f"layer = {function}"], f"layer({arguments})")
        return Source(script.lines, f"{function}({arguments})")


def innermost(function: Any) -> Any:
    """Unwraps the partials and lambdas that only fill in another function's arguments."""
    while isinstance(function, functools.partial):
        function = function.func
    if inspect.ismethod(function) and isinstance(function.__self__, type):
        return function.__self__  # `apply` of a function with a backward pass of its own.
    if getattr(function, "__name__", None) == "<lambda>":
        with suppress(source_text.NoSource, SyntaxError, KeyError, AttributeError):
            body = source_text.lambda_of(function).body
            working = [node for node in ast.walk(body) if isinstance(node, WORK)]
            if isinstance(body, ast.Call) and working == [body]:
                first, *rest = ast.unparse(body.func).split(".")
                return functools.reduce(getattr, rest, functions.referenced(function)[first])
    return function


def name_of(function: Any) -> str | None:
    function = innermost(function)
    name = getattr(function, "__name__", None) or type(function).__name__
    return name if isinstance(name, str) and name.isidentifier() else None


def written_at(function: Any) -> Place | None:
    """Where the user wrote the function, or else where they called the check."""
    function = innermost(function)
    if inspect.isfunction(function) and not is_foreign(function.__module__):
        code = function.__code__
        return Place(os.path.abspath(code.co_filename), code.co_firstlineno)
    return next(map(place_of, user_frames()), None)
