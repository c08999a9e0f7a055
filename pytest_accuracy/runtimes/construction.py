"""Notes where and with which arguments each layer is built, which no framework records."""

from __future__ import annotations

import copy
import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from inspect import CO_VARKEYWORDS, getargvalues
from itertools import islice
from types import FrameType, FunctionType, MethodType
from typing import Any, NamedTuple
from unittest.mock import patch

from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.frameworks import for_each_framework
from pytest_accuracy.source.frames import is_users_class, place_of, user_frames
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.tree import is_plain, leaves

Recipe = Callable[[], Any]
"""Builds another one like a module."""


class Note(NamedTuple):
    places: list[Place]
    arguments: dict[str, Any]
    recipe: Recipe | None = None
    factory: Recipe | None = None


NO_NOTE = Note([], {})
# By the layer's id. Nothing is kept on the layer, where it would end up in `torch.save`.
_notes: dict[int, Note] = {}
_is_watching = False


def built_at(module: Any) -> list[Place]:
    """The line that built the layer, then the lines that called that one."""
    return list(_notes.get(id(module), NO_NOTE).places)


def built_with(module: Any) -> dict[str, Any]:
    return dict(_notes.get(id(module), NO_NOTE).arguments)


def recipe_of(module: Any) -> Recipe | None:
    """For one of the user's own modules: its class, with the arguments that it was given."""
    return _notes.get(id(module), NO_NOTE).recipe


def factory_of(module: Any) -> Recipe | None:
    return _notes.get(id(module), NO_NOTE).factory


def from_factory(factory: Recipe) -> Any:
    """Calls it, and notes it if it builds a new model, rather than hand out one that it has."""
    known = set(_notes)
    built = factory()
    if id(built) in _notes and id(built) not in known:
        _notes[id(built)] = _notes[id(built)]._replace(factory=factory)
    return built


@contextmanager
def watching() -> Iterator[None]:
    global _is_watching
    if _is_watching:
        yield
        return
    with _copying_notes(), for_each_framework(_watched):
        _is_watching = True
        try:
            yield
        finally:
            _is_watching = False


@contextmanager
def _watched(adapter: type[Runtime]) -> Iterator[None]:
    # MindSpore settles on its queue at the first operation, which a constructor may run.
    with _noting(adapter.module_class), adapter.unqueued():
        yield


@contextmanager
def _noting(module_class: Any) -> Iterator[None]:
    original = module_class.__init__

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        _keep(self, _note(self, sys._getframe(1)))

    module_class.__init__ = __init__
    try:
        yield
    finally:
        module_class.__init__ = original


def _note(module: Any, frame: FrameType) -> Note:
    """Climbs the chain of `super().__init__` calls; its top has the arguments as given.

    A constructor that only hands `*args` and `**kwargs` on does not count.
    """
    arguments: dict[str, Any] = {}
    outside: FrameType | None = frame
    top: FrameType | None = None
    while outside is not None and outside.f_code.co_name in ("__init__", "deco", "wrapper"):
        code, values = outside.f_code, outside.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        if not names or values.get(names[0]) is not module:
            break
        top = outside if code.co_name == "__init__" else top
        if code.co_name == "__init__" and (names[1:] or not code.co_flags & CO_VARKEYWORDS):
            arguments = {
                name: values[name]
                for name in names[1:]
                if name in values and is_plain(values[name])
            }
        outside = outside.f_back
    places = islice(user_frames(outside), 5) if outside else ()
    recipe = _recipe(type(module), top) if top and is_users_class(type(module)) else None
    return Note(list(map(place_of, places)), arguments, recipe)


def _recipe(kind: type, frame: FrameType) -> Recipe | None:
    """None if an argument holds a layer, a tensor or a closure: the note would keep those alive,
    and a second module would share them with the first.
    """
    names, rest, named, values = getargvalues(frame)
    count = frame.f_code.co_argcount
    more, more_named = values.get(rest or "", ()), values.get(named or "", {})
    if not (isinstance(more, tuple) and isinstance(more_named, dict)):  # They were bound anew.
        return None
    args = [*map(values.get, names[1:count]), *more]
    kwargs = {name: values.get(name) for name in names[count:]} | more_named

    def is_shared(value: Any) -> bool:
        if is_plain(value):
            return False
        is_closure = isinstance(value, FunctionType) and value.__closure__ is not None
        is_bound = is_closure or isinstance(value, MethodType)
        return is_bound or is_array(value) or registry.of_model(value) is not None

    if leaves((args, kwargs), is_shared, objects=True):
        return None

    def build() -> Any:
        own_args, own_kwargs = copy.deepcopy((args, kwargs))  # A constructor may change a config.
        return kind(*own_args, **own_kwargs)

    return build


def _keep(module: Any, note: Note) -> None:
    if id(module) not in _notes:
        weakref.finalize(module, _notes.pop, id(module), None).atexit = False
    _notes[id(module)] = note


def _copying_notes() -> AbstractContextManager[Any]:
    """A model may repeat a layer by `copy.deepcopy`, which runs no constructor."""
    original = vars(copy)["_reconstruct"]

    def reconstruct(source: Any, *args: Any, **kwargs: Any) -> Any:
        made = original(source, *args, **kwargs)
        if id(source) in _notes:
            _keep(made, _notes[id(source)])
        return made

    return patch.object(copy, "_reconstruct", reconstruct)
