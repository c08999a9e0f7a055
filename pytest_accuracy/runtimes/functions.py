"""What a Python function refers to: its variables, its frameworks, and where it is written."""

from __future__ import annotations

import functools
import inspect
import linecache
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import CodeType, ModuleType
from typing import Any

from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes import registry
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place

DEEPEST_REFERENCE = 3


@contextmanager
def profiled(function: Any) -> Iterator[None]:
    """Adds a profile function for the block. None hides the block's calls from all of them."""
    before = sys.getprofile()
    if before is not None and not callable(before):  # A profiler in C could not be put back.
        yield
        return

    def both(*event: Any) -> None:
        before(*event)  # type: ignore[misc]
        function(*event)

    sys.setprofile(both if before and function else function)
    try:
        yield
    finally:
        sys.setprofile(before)


def referenced(function: Any) -> dict[str, Any]:
    """The global and enclosing variables that a Python function's code names."""

    def names(code: CodeType) -> Iterator[str]:
        yield from code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from names(constant)

    scope = function.__globals__
    found = {name: scope[name] for name in names(function.__code__) if name in scope}
    return found | dict(inspect.getclosurevars(function).nonlocals)


def frameworks_used(value: Any, _depth: int = 0) -> set[str]:
    """The frameworks that a callable belongs to, or that its code names."""
    if isinstance(value, ModuleType):
        homes: list[Any] = [value.__name__]
    else:
        kind = getattr(value, "__objclass__", value if isinstance(value, type) else type(value))
        homes = [getattr(value, "__module__", None), *(base.__module__ for base in kind.__mro__)]
    found = {str(home).partition(".")[0] for home in homes} & registry.frameworks().keys()
    if found or _depth > DEEPEST_REFERENCE:
        return found
    parts: list[Any] = []
    if isinstance(value, functools.partial):
        parts = [value.func]
    elif inspect.ismethod(value):
        parts = [value.__self__, value.__func__]
    elif inspect.isfunction(value):
        parts = [*referenced(value).values(), *(value.__defaults__ or ())]
        # An import inside the function leaves only a name.
        found = registry.frameworks().keys() & set(value.__code__.co_names)
    elif callable(value) and not isinstance(value, type):
        parts = [inspect.getattr_static(value, "__call__", None)]
    return found.union(*(frameworks_used(part, _depth + 1) for part in parts))


def plain_function(function: Any) -> Any:
    """The Python function behind a partial, a method, a decorator or a callable object."""
    while isinstance(function, functools.partial):
        function = function.func
    if callable(function) and not inspect.isroutine(function):
        function = type(function).__call__
    function = inspect.unwrap(getattr(function, "__func__", function))
    return function if inspect.isfunction(function) else None


def place_in(function: Any, word: str | None = None) -> Place | None:
    """The first line of its body that has this word, or else the line that defines it."""
    if (function := plain_function(function)) is None:
        return None
    code = function.__code__
    body = sorted({line for _, _, line in code.co_lines() if line and line > code.co_firstlineno})
    having = (line for line in body if word and word in linecache.getline(code.co_filename, line))
    return Place(os.path.abspath(code.co_filename), next(having, code.co_firstlineno))


def differing_settings(baseline: Any, target: Any) -> list[Values]:
    """Plain values that two functions or objects hold under the same name, and that differ."""
    before, after = settings_of(baseline), settings_of(target)
    return [
        Values(name=name, baseline=repr(value)[:80], target=repr(after[name])[:80])
        for name, value in before.items()
        if after.get(name, value) != value
    ]


class Absent:
    """Stands for a recorded baseline's function or tokenizer, of which only settings are known."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        vars(self).update(settings)

    def __call__(self, _: Any) -> Any:
        raise NotImplementedError


def settings_of(holder: Any) -> dict[str, Any]:
    held = dict(getattr(holder, "keywords", {}))
    if function := plain_function(holder):
        used = inspect.getclosurevars(function)
        held = {**used.globals, **used.nonlocals, **held}
    found: dict[str, Any] = {}
    # One level down are the settings of a tokenizer or an image processor that it calls.
    for value in (getattr(holder, "__self__", holder), *held.values()):
        if not (inspect.ismodule(value) or inspect.isclass(value)):
            found |= getattr(value, "__dict__", {})
    return {
        name: value
        for name, value in (found | held).items()
        if tree.is_plain(value) and not name.startswith("_") and "path" not in name
    }
