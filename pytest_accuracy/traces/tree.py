"""Nested containers of tensors: tuples, lists, dicts, dataclasses and other plain objects."""

from __future__ import annotations

import copy
import dataclasses
import sys
from collections import deque
from collections.abc import Callable, Iterable, MutableMapping
from enum import Enum
from itertools import count
from types import MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

DEEPEST = 8  # Also ends the walk in an object that refers to itself.
SCALARS = (bool, int, float, str, type(None))


def is_plain(value: Any) -> bool:
    """A scalar, or a short sequence of them: what a setting looks like."""
    if isinstance(value, tuple | list):
        return len(value) <= 16 and all(map(is_plain, value))
    return isinstance(value, SCALARS)


def is_object(value: Any) -> bool:
    """An instance that may hold state, such as a cache; not a container or a function."""
    return (hasattr(value, "__dict__") or bool(_slots_of(type(value)))) and not (
        callable(value)
        or isinstance(value, ModuleType | Enum | tuple | list | deque | MutableMapping)
        or dataclasses.is_dataclass(value)
    )


def _slots_of(kind: type) -> list[str]:
    """The standard library's classes with slots, such as a path, are values and hold no state."""
    if kind.__module__.partition(".")[0] in sys.stdlib_module_names:
        return []
    classes = (each for each in kind.__mro__ if "__slots__" in vars(each))
    return [n for each in classes for n, v in vars(each).items() if type(v) is MemberDescriptorType]


def attributes_of(value: Any) -> dict[str, Any]:
    slots = (name for name in _slots_of(type(value)) if hasattr(value, name))
    return {**getattr(value, "__dict__", {}), **{name: getattr(value, name) for name in slots}}


def _items(value: Any, objects: bool) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, tuple | list | deque):
        return zip(getattr(value, "_fields", count()), value, strict=False)
    if isinstance(value, MutableMapping):
        return value.items()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return ((each.name, getattr(value, each.name, None)) for each in dataclasses.fields(value))
    return attributes_of(value).items() if objects and is_object(value) else ()


def leaves(value: Any, is_leaf: Callable[[Any], bool], objects: bool = False) -> dict[str, Any]:
    """The leaves by dotted name; a bare leaf is named ""."""
    found: dict[str, Any] = {}

    def collect(name: str, leaf: Any) -> Any:
        found[name] = leaf
        return leaf

    rebuild(value, is_leaf, collect, objects)
    return found


def rebuild(
    value: Any,
    is_leaf: Callable[[Any], bool],
    change: Callable[[str, Any], Any],
    objects: bool = False,
    in_place: bool = False,
    _name: str = "",
    _depth: int = 0,
) -> Any:
    """Changes each leaf. Containers around a changed leaf are copied; the rest are shared.

    With `in_place`, lists and dicts are changed instead: their owner may read them later.
    """
    if is_leaf(value):
        return change(_name, value)
    if isinstance(value, SCALARS) or _depth > DEEPEST:
        return value
    changed = {}
    for key, item in _items(value, objects):
        name = f"{_name}.{key}" if _name else str(key)
        if (new := rebuild(item, is_leaf, change, objects, in_place, name, _depth + 1)) is not item:
            changed[key] = new
    if in_place and type(value) in (list, dict):
        for key, item in changed.items():
            value[key] = item
        return value
    return _with(value, changed) if changed else value


def _with(container: Any, changed: dict[Any, Any]) -> Any:
    if isinstance(container, tuple | list):
        items = [changed.get(key, item) for key, item in _items(container, False)]
        # `_make` goes around a named tuple's own checks, which a placeholder would not pass.
        return getattr(type(container), "_make", type(container))(items)
    result = copy.copy(container)
    for key, item in changed.items():
        if isinstance(result, MutableMapping | deque):
            result[key] = item
        else:
            object.__setattr__(result, key, item)  # A frozen dataclass refuses setattr.
    return result


def detach(value: Any, is_leaf: Callable[[Any], bool], _depth: int = 0) -> Any:
    """Copies every container and object but no leaf, so that a rerun meets an unused cache."""
    if isinstance(value, SCALARS) or is_leaf(value) or _depth > DEEPEST:
        return value
    items = {key: detach(item, is_leaf, _depth + 1) for key, item in _items(value, True)}
    is_mutable = isinstance(value, list | dict | deque) or _is_users_object(value)
    return _with(value, items) if items or is_mutable else value


def _is_users_object(value: Any) -> bool:
    """Such as an empty cache, which a call will give its first attribute."""
    is_standard = type(value).__module__.partition(".")[0] in sys.stdlib_module_names
    return isinstance(value, SimpleNamespace) or (
        not is_standard and getattr(value, "__dict__", None) == {} and is_object(value)
    )
