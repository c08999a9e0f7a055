"""Notes where and with which arguments each layer is built, which no framework records."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from inspect import CO_VARKEYWORDS
from itertools import islice
from types import FrameType
from typing import Any

from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.tree import is_plain

# Kept on the layer as built-in types, so that it survives a deep copy and can be pickled.
NOTE = "_accuracy_built"
_is_watching = False


def built_at(module: Any) -> list[Place]:
    """The line that built the layer, then the lines that called that one."""
    return [Place(*place) for place in vars(module).get(NOTE, ((), {}))[0]]


def built_with(module: Any) -> dict[str, Any]:
    return dict(vars(module).get(NOTE, ((), {}))[1])


@contextmanager
def watching() -> Iterator[None]:
    """Covers a framework that is first imported inside the block, too."""
    global _is_watching
    if _is_watching:
        yield
        return
    with ExitStack() as stack:

        def watch(framework: str) -> None:
            adapter = registry.adapter(framework)
            stack.enter_context(_noting(adapter.module_class))
            # MindSpore settles on its queue at the first operation, which a constructor may run.
            stack.enter_context(adapter.unqueued())

        finder = _AfterImport(set(registry.frameworks()) - set(sys.modules), watch)
        for framework in registry.frameworks():
            if sys.modules.get(framework):
                watch(framework)
        sys.meta_path.insert(0, finder)
        stack.callback(sys.meta_path.remove, finder)
        _is_watching = True
        try:
            yield
        finally:
            _is_watching = False


class _AfterImport:
    def __init__(self, names: set[str], then: Callable[[str], None]) -> None:
        self._names, self._then = names, then

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        # While an adapter imports its own framework, it is not there to be asked yet.
        if name not in self._names or registry.is_loading(name):
            return None
        self._names.remove(name)
        spec: Any = importlib.util.find_spec(name)
        self._names.add(name)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_then_tell(module: Any) -> None:
                del spec.loader.exec_module
                execute(module)
                self._then(name)

            spec.loader.exec_module = execute_then_tell
        return spec


@contextmanager
def _noting(module_class: Any) -> Iterator[None]:
    original = module_class.__init__

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        vars(self)[NOTE] = _note(self, sys._getframe(1))

    module_class.__init__ = __init__
    try:
        yield
    finally:
        module_class.__init__ = original


def _note(module: Any, frame: FrameType) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Climbs the chain of `super().__init__` calls; its top has the arguments as given.

    A constructor that only hands `*args` and `**kwargs` on does not count.
    """
    arguments: dict[str, Any] = {}
    outside: FrameType | None = frame
    while outside is not None and outside.f_code.co_name in ("__init__", "deco", "wrapper"):
        code, values = outside.f_code, outside.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        if not names or values.get(names[0]) is not module:
            break
        if code.co_name == "__init__" and (names[1:] or not code.co_flags & CO_VARKEYWORDS):
            arguments = {
                name: values[name]
                for name in names[1:]
                if name in values and is_plain(values[name])
            }
        outside = outside.f_back
    places = islice(user_frames(outside), 5) if outside else ()
    return tuple(tuple(place_of(each)) for each in places), arguments
