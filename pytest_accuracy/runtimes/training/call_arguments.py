"""Gives other arguments to a function or a class that the user's code calls."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.signatures import defaults_of, signature_of
from pytest_accuracy.runtimes.training.uses import BUILT

Arguments = dict[str, Any]


@contextmanager
def routed(callee: Any, hook: Callable[..., Any]) -> Iterator[None]:
    """Each call of this function or class runs `hook(inner, *args, **kwargs)` instead."""
    calls, is_inside = [], False

    def counted(inner: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal is_inside
        if is_inside:  # Under a function mode, torch's functions call themselves by name.
            return inner(*args, **kwargs)
        calls.append(inner)
        is_inside = True
        try:
            return hook(inner, *args, **kwargs)
        finally:
            is_inside = False

    with (_class_routed if isinstance(callee, type) else _function_routed)(callee, counted):
        yield
    if not calls:  # An experiment that changed nothing refutes nothing.
        raise CannotChange(say("runtimes.not_called_by_name", type=callee.__name__))


@contextmanager
def _function_routed(function: Any, hook: Callable[..., Any]) -> Iterator[None]:
    """Replaces it in every module that has it by name. `inner` is what was there before."""
    name = function.__name__
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    named = [space for space in spaces if inspect.isfunction(space.get(name))]
    with ExitStack() as stack:
        for space in named:
            if inspect.unwrap(inner := space[name]) is inspect.unwrap(function):
                stack.callback(space.__setitem__, name, inner)
                routing = lambda *a, _inner=inner, **k: hook(_inner, *a, **k)  # noqa: E731
                space[name] = functools.wraps(inner)(routing)
        yield


def _class_routed(kind: Any, hook: Callable[..., Any]) -> AbstractContextManager[Any]:
    """`inner` initialises the object. Given `as_class=`, it makes it an instance of that class."""
    original = kind.__init__

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        def inner(*args: Any, as_class: Any = None, **kwargs: Any) -> None:
            self.__class__ = as_class or type(self)
            (as_class.__init__ if as_class else original)(self, *args, **kwargs)

        (functools.partial(hook, inner) if type(self) is kind else inner)(*args, **kwargs)

    return patch.object(kind, "__init__", __init__)


def bound(callee: Any, args: Any, kwargs: Any) -> Arguments:
    """Every argument of a call by name, in order."""
    signature = signature_of(callee)
    found = signature.bind(*args, **kwargs)
    found.apply_defaults()
    named: Arguments = {}
    for name, value in found.arguments.items():
        kind = signature.parameters[name].kind
        if kind != inspect.Parameter.VAR_POSITIONAL:
            named |= value if kind == inspect.Parameter.VAR_KEYWORD else {name: value}
    return named


def called_with(
    runtime: Runtime,
    callee: Any,
    settings: Mapping[str, Any],
    change: Callable[[Arguments], Arguments] = lambda given: given,
) -> AbstractContextManager[Any]:
    """For a layer's class, `settings` go to its constructor and `change` edits each call."""
    # MindSpore's schedules are cells too, but their settings are read where they are built.
    is_layer = isinstance(callee, type) and not BUILT.search(callee.__module__)
    forward: Any = getattr(callee, runtime.forward_method, None) if is_layer else None

    def function(inner: Any, *args: Any, **kwargs: Any) -> Any:
        return inner(**change(bound(callee, args, kwargs)) | dict(settings))

    def method(layer: Any, *args: Any, **kwargs: Any) -> Any:
        given = list(bound(forward, (layer, *args), kwargs).items())[1:]
        if settings:
            kept = {n: getattr(layer, n) for n in defaults_of(callee) if hasattr(layer, n)}
            layer = callee(**kept | dict(settings))
        return forward(layer, **change(dict(given)))

    if forward:
        return patch.object(callee, runtime.forward_method, functools.wraps(forward)(method))
    return routed(callee, function)
