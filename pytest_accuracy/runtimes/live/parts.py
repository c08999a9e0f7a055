"""Takes any Python value apart into tensors, numbers and text, so that it can be compared."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from numbers import Number
from types import SimpleNamespace
from typing import Any

import numpy as np

from pytest_accuracy.numerics.difference import zeroed_at
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.source.frames import is_foreign, is_standard
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.effects import Container, Part, Step
from pytest_accuracy.traces.structure import join

DEEPEST = 32
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class Parts:
    """The parts of one value by their dotted names, which start with `label`."""

    def __init__(self, value: Any, label: str = "") -> None:
        self.parts: dict[str, Part] = {}
        self.tensors: dict[str, Any] = {}
        """A framework's tensor or a NumPy array, for each tensor and each number."""
        self._add(value, label, (), ())

    def _add(self, value: Any, name: str, steps: tuple[Step, ...], around: tuple[int, ...]) -> None:
        if id(value) in around:  # A reference back to a container that holds it.
            return
        while name in self.parts:  # As for the keys 1 and "1".
            name += "'"
        value = _unwrapped(value)
        if is_array(value):
            self.parts[name], self.tensors[name] = Part("tensor", steps), value
        elif (numbers := _numbers(value)) is not None:
            self.parts[name], self.tensors[name] = Part("number", steps), numbers
        elif len(steps) > DEEPEST or (found := _container(value)) is None:
            if part := _leaf(value, steps):
                self.parts[name] = part
        elif not (items := list(found[1])):
            self.parts[name] = Part("empty", steps, found[0])
        else:
            for key, item in items:
                step = Step(found[0], _printable(str(key)), len(items))
                self._add(item, join(name, step.key), (*steps, step), (*around, id(value)))


def _unwrapped(value: Any) -> Any:
    """An image or a data frame as its array, and an array of text or objects as a list."""
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    if isinstance(value, np.ma.MaskedArray):
        return {
            "data": zeroed_at(value.data, value.mask),
            "mask": np.resize(value.mask, value.shape),
        }
    is_array_like = hasattr(type(value), "__array__") or hasattr(type(value), "__array_interface__")
    if is_array_like and not is_array(value) and not isinstance(value, np.generic):
        value = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "OSUMmT":
        return value.tolist()
    return value


def _numbers(value: Any) -> Array | None:
    """A number, or a list of them. A Python float came out of the model's float32 arithmetic."""
    items = value if isinstance(value, list) else [value]
    if not items or not all(isinstance(each, Number | np.generic) for each in items):
        return None
    array = np.asarray(value)
    if array.dtype.kind == "O" and not all(isinstance(each, int) for each in items):
        array = array.astype(float)
    if array.dtype == np.complex128:
        return array.astype(np.complex64)
    if (
        array.dtype == np.float64
        and not (np.abs(array[np.isfinite(array)]) > LARGEST_FLOAT32).any()
    ):
        return array.astype(np.float32)
    return None if array.dtype.kind in "OSUMmT" else array


def _container(value: Any) -> tuple[Container, Iterable[tuple[Any, Any]]] | None:
    kind = type(value)
    if isinstance(value, tuple):
        fields = getattr(value, "_fields", None)
        return (
            ("namedtuple", zip(fields, value, strict=True))
            if fields
            else ("tuple", enumerate(value))
        )
    if isinstance(value, list | deque):
        return "list", enumerate(value)
    is_cache = "cache" in kind.__name__.lower()
    if isinstance(value, Mapping):
        return "cache" if is_cache else "dict", [*value.items(), *_tensors_beside_items(value)]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        items = [(name, getattr(value, name, None)) for name in names]
        return "cache" if is_cache else "dataclass", items
    if isinstance(value, SimpleNamespace) or _holds_results(value):
        return "cache" if is_cache else "object", tree.attributes_of(value).items()
    return None


def _tensors_beside_items(mapping: Mapping[Any, Any]) -> Iterable[tuple[str, Any]]:
    """A subclass of dict may have attributes, which mostly repeat its items."""
    items, attributes = set(map(id, mapping.values())), tree.attributes_of(mapping).items()
    return (
        (n, v) for n, v in attributes if is_array(v) and id(v) not in items and n not in mapping
    )


def _holds_results(value: Any) -> bool:
    """A callable object counts too, such as a distribution or a spline, but not a layer."""
    if isinstance(value, Enum | type) or is_standard(type(value)) or _is_setting(value):
        return False
    return tree.is_object(value) or (
        callable(value) and not hasattr(value, "training") and bool(tree.attributes_of(value))
    )


def _is_setting(value: Any) -> bool:
    """A config, a dtype or a device. Each side has its own, and none is a result."""
    kind = type(value)
    is_frameworks = is_foreign(kind.__module__) and not tree.attributes_of(value)
    return is_frameworks or kind.__name__.endswith("Config")


def _leaf(value: Any, steps: tuple[Step, ...]) -> Part | None:
    if value is None:
        return Part("none", steps)
    if isinstance(value, Enum):  # Each side may have a class of its own.
        return Part(
            "text", steps, _printable(value.value if isinstance(value, str) else value.name)
        )
    if isinstance(value, str):
        return Part("text", steps, _printable(value))
    if isinstance(value, Set):
        return Part("text", steps, _printable(f"{{{', '.join(sorted(map(repr, value)))}}}"))
    if is_standard(type(value)) and not callable(value) and " at 0x" not in (text := repr(value)):
        return Part("text", steps, _printable(text))
    return None if _is_setting(value) else Part("opaque", steps, type(value).__name__)


def _printable(text: str) -> str:
    return str(text).encode(errors="backslashreplace").decode()
