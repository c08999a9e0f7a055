"""Another argument for a call that the user's code makes: tried in memory, and as an edit."""

from __future__ import annotations

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from pytest_accuracy.diagnosis import origins
from pytest_accuracy.diagnosis.sources import Sources, Written
from pytest_accuracy.diagnosis.syntax import callee_name, has_unpacking
from pytest_accuracy.diagnosis.training.inquiry import Fault, Suspect, differs, spelled
from pytest_accuracy.results.causes import Stage, Values
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.signatures import defaults_of, signature_of
from pytest_accuracy.training.step import Use

Arguments = dict[str, Any]


@contextmanager
def routed(callee: Any, hook: Callable[..., Any]) -> Iterator[None]:
    """Each call of this function or class runs `hook(inner, *args, **kwargs)` instead."""
    calls = []

    def counted(inner: Any, *args: Any, **kwargs: Any) -> Any:
        calls.append(inner)
        return hook(inner, *args, **kwargs)

    with (_class_routed if isinstance(callee, type) else _function_routed)(callee, counted):
        yield
    if not calls:  # An experiment that changed nothing refutes nothing.
        raise LookupError(f"{callee.__name__} was not called by that name.")


@contextmanager
def _function_routed(function: Any, hook: Callable[..., Any]) -> Iterator[None]:
    """In every module that has it by its name. `inner` is what was there before."""
    name = function.__name__
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    named = [space for space in spaces if inspect.isfunction(space.get(name))]
    with ExitStack() as stack:
        for space in named:
            if inspect.unwrap(inner := space[name]) is inspect.unwrap(function):
                stack.callback(space.__setitem__, name, inner)
                space[name] = functools.wraps(inner)(
                    lambda *a, _inner=inner, **k: hook(_inner, *a, **k)
                )
        yield


def _class_routed(kind: Any, hook: Callable[..., Any]) -> AbstractContextManager[Any]:
    """`inner` builds the object; with `as_class=`, as one of another class."""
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


@contextmanager
def called_with(
    runtime: Runtime,
    use: Use,
    settings: Mapping[str, Any],
    change: Callable[[Arguments], Arguments] = lambda given: given,
) -> Iterator[None]:
    """For a layer, `settings` go to its constructor, and `change` gets its call's arguments."""
    kind = type(use.callee)
    forward: Any = getattr(kind, runtime.forward_method, None)

    def function(inner: Any, *args: Any, **kwargs: Any) -> Any:
        return inner(**change(bound(use.callee, args, kwargs)) | dict(settings))

    def method(layer: Any, *args: Any, **kwargs: Any) -> Any:
        given = list(bound(forward, (layer, *args), kwargs).items())[1:]
        if settings:
            kept = {n: getattr(layer, n) for n in defaults_of(kind) if hasattr(layer, n)}
            layer = kind(**kept | dict(settings))
        return forward(layer, **change(dict(given)))

    with ExitStack() as stack:
        if forward:
            wrapped = functools.wraps(forward)(method)
            stack.enter_context(patch.object(kind, runtime.forward_method, wrapped))
        else:
            stack.enter_context(routed(use.callee, function))
        yield


def parameters_of(callee: Any) -> Arguments:
    """With their defaults; for a layer, its constructor's."""
    is_layer = not (inspect.isfunction(callee) or isinstance(callee, type))
    return defaults_of(type(callee) if is_layer else callee)


def find_call(sources: Sources, place: Place, name: str) -> Written | None:
    """At this line, or else the file's only call of that name: a layer is built elsewhere."""
    if (file := sources.file(place.file)) is None:
        return None
    calls = (node for node in ast.walk(file.tree) if isinstance(node, ast.Call))
    named = [call for call in calls if callee_name(call) == name]
    here = [call for call in named if call.lineno <= place.line <= (call.end_lineno or 0)]
    return Written(file, (here or named)[0]) if len(here or named) == 1 else None


def locate(
    sources: Sources,
    suspect: Suspect,
    places: Sequence[Place],
    callee: Any,
    changes: Mapping[str, Any],
) -> bool:
    """Adds the lines and the edit. Returns whether the call leaves these at their defaults."""
    name = getattr(callee, "__name__", type(callee).__name__)
    suspect.places = list(places[:1])
    found = find_call(sources, places[0], name) if places else None
    if found is None or not isinstance(call := found.node, ast.Call):
        return False
    texts = {each: spelled(value) for each, value in changes.items()}
    change = origins.change_arguments(
        sources, found.file, call, list(parameters_of(callee)), texts, places[1:]
    )
    suspect.places, suspect.edits = change.places or [found.place], change.edits
    return not change.is_written and not has_unpacking(call)


def other_argument(fault: Fault, use: Use, name: str, value: Any, stage: Stage) -> Suspect:
    old, new = spelled(use.settings.get(name)), spelled(value)
    suspect = Suspect(
        kind="function_argument",
        mistake=(use.name, name, old, new),
        domain="api_parameters",
        stage=stage,
        summary="",
        hint=f"Pass {name}={new} to {use.name}.",
        change=f"{name}={new}",
        mend=lambda: called_with(fault.bench.target.runtime, use, {name: value}),
        operator=use.name,
    )
    is_default = locate(fault.sources, suspect, [use.place], use.callee, {name: value})
    default = " by default" if is_default else ""
    suspect.summary = f"{use.name} has {name}={old}{default}; the baseline's has {name}={new}."
    suspect.values = [Values(name=name, baseline=new, target=old, is_default=is_default)]
    return suspect


def other_arguments(fault: Fault, theirs: Use, ours: Use, stage: Stage) -> Iterator[Suspect]:
    for name, value in theirs.settings.items():
        if name in parameters_of(ours.callee) and differs(value, ours.settings.get(name, value)):
            yield other_argument(fault, ours, name, value, stage)
