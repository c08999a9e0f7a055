"""What the user gives for one side's training: batches, an optimizer's factory, a step."""

from __future__ import annotations

import copy
import functools
import inspect
import itertools
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.functions import referenced
from pytest_accuracy.source.frames import is_users_class
from pytest_accuracy.traces import tree

MOST_STEPS = 10_000
BATCHES_IN_MEMORY_MB = 1
DEEPEST_STATE = 4
LARGEST_STATE = 1000


@dataclass
class Recipe:
    batches: list[Any]
    """With a Value in the place of each array."""
    optimizer: Callable[[Any], Any]
    step: Callable[[Any, Any, Any], Any]


def keep_batches(batches: Any, steps: int | None) -> list[Any]:
    """Reads them once, since a generator cannot be restarted, and keeps them on disk."""
    if isinstance(batches, Mapping) or is_array(batches) or not isinstance(batches, Iterable):
        raise CannotCheck(say("runtimes.bad_batches", type=type(batches).__name__))
    store = Store(BATCHES_IN_MEMORY_MB)

    def keep(_name: str, array: Any) -> Any:
        return array if as_array(array).dtype.kind in "OSU" else store.keep(as_array(array))

    kept = [
        tree.rebuild(tree.detach(batch, is_array), is_array, keep, objects=True)
        for batch in itertools.islice(batches, steps or MOST_STEPS + 1)
    ]
    if not kept:
        raise CannotCheck(say("runtimes.no_batch"))
    if steps is None and len(kept) > MOST_STEPS:
        raise CannotCheck(say("runtimes.too_many_batches", most_steps=MOST_STEPS))
    return kept


class RecipeState:
    """What the user's functions keep between steps outside the model and the optimizer.

    This is a snapshot of it. Each side runs several times, and both may share one function, so each
    run needs its own copy.
    """

    def __init__(self, recipe: Recipe) -> None:
        self._restorers: list[Callable[[], object]] = []
        self._seen: set[int] = set()
        for function in (recipe.optimizer, recipe.step):
            self._note(function, 0)

    def restore(self) -> None:
        for restorer in self._restorers:
            restorer()

    def _note(self, value: Any, depth: int) -> None:
        if depth > DEEPEST_STATE or id(value) in self._seen:
            return
        self._seen.add(id(value))
        for part in self._parts(value):
            self._note(part, depth + 1)

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, functools.partial):
            yield from (value.func, *value.args, *value.keywords.values())
        elif inspect.ismethod(value):
            yield from (value.__func__, value.__self__)
        elif inspect.isfunction(value):
            yield from self._bindings(value)
        elif isinstance(value, dict | list) and len(value) <= LARGEST_STATE:
            self._restorers.append(functools.partial(_refill, value, copy.copy(value)))
            yield from value.values() if isinstance(value, dict) else value
        elif _is_users_object(value):
            yield vars(value)

    def _bindings(self, function: Any) -> Iterator[Any]:
        if not is_users_class(function):
            return
        with suppress(ValueError):  # A variable of an enclosing function is not bound yet.
            named, scope = referenced(function), function.__globals__
            free = function.__code__.co_freevars
            cells = dict(zip(free, function.__closure__ or (), strict=True))
            for name, value in named.items():
                if name in cells:
                    bind = functools.partial(setattr, cells[name], "cell_contents")
                else:
                    bind = functools.partial(scope.__setitem__, name)
                self._restorers.append(functools.partial(_rebind, bind, _fresh(value)))
            yield from (vars(function), *named.values(), *(function.__defaults__ or ()))


def _is_users_object(value: Any) -> bool:
    """An instance of one of the user's classes, but not a model, which is restored separately."""
    is_standard = type(value).__module__.partition(".")[0] in sys.stdlib_module_names
    is_own = isinstance(value, SimpleNamespace) or (is_users_class(type(value)) and not is_standard)
    return is_own and not hasattr(value, "training") and hasattr(value, "__dict__")


def _fresh(value: Any) -> Any:
    """A counter cannot be wound back, so a new one takes its place."""
    if isinstance(value, itertools.count) and repr(value)[6:-1].isdigit():
        return itertools.count(int(repr(value)[6:-1]))
    return value


def _rebind(bind: Callable[[Any], object], value: Any) -> None:
    bind(_fresh(value))


def _refill(container: Any, content: Any) -> None:
    now, then = (each.values() if isinstance(each, dict) else each for each in (container, content))
    if len(now) == len(then) and all(map(operator.is_, now, then)):
        return
    container.clear()
    (container.update if isinstance(container, dict) else container.extend)(content)
