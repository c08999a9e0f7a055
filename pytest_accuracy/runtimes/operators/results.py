"""All that an operator returned, in an order that both sides share."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.source.frames import is_users_class
from pytest_accuracy.traces import tree

VALUE = "…"


class Returned(NamedTuple):
    values: list[Any]
    """Tensors and numbers."""
    form: tuple[str, ...]
    """VALUE for each of them, and each None and each text between."""
    keys: tuple[str, ...]
    """Of its dicts."""
    unread: tuple[str, ...]
    """The types of the items that cannot be compared."""
    is_plain: bool
    """It has only tensors, in tuples, lists and dicts, so a script can take it apart."""


def read(result: Any, runtime: Runtime) -> Returned:
    numeric = (runtime.tensor_class, np.ndarray, np.number, np.bool_, int, float, complex)
    keys: list[str] = []

    def flat(value: Any, depth: int) -> Iterator[Any]:
        if isinstance(value, Mapping):
            keys.extend(sorted(map(str, value)))
            value = [value[key] for key in sorted(value, key=str)]
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = [getattr(value, field.name, None) for field in dataclasses.fields(value)]
        elif (
            tree.is_object(value) and is_users_class(type(value)) and not isinstance(value, numeric)
        ):
            value = [each for _, each in sorted(vars(value).items())]
        if isinstance(value, tuple | list) and depth < tree.DEEPEST:
            yield from (leaf for each in value for leaf in flat(each, depth + 1))
        else:
            yield value

    values, form, unread = [], [], []
    for item in flat(result, 0):
        if isinstance(item, numeric):
            values.append(item)
            form.append(VALUE)
        elif isinstance(item, str | bytes | Enum | None):
            form.append(item.name if isinstance(item, Enum) else repr(item))
        else:
            unread.append(type(item).__name__)
    while form[-1:] == ["None"]:  # A port may leave out what is never there.
        form.pop()
    is_plain = not unread and len(tree.leaves(result, runtime.is_tensor)) == len(values)
    is_plain &= not dataclasses.is_dataclass(result) or isinstance(result, Mapping)
    return Returned(values, tuple(form), tuple(keys), tuple(unread), is_plain)
