"""Tensors of any framework as NumPy arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.runtimes import registry
from pytest_accuracy.traces import tree


def is_array(value: Any) -> bool:
    """A NumPy array, or a tensor of any framework."""
    if isinstance(value, (*tree.SCALARS, tuple, list, dict)):
        return False
    return isinstance(value, np.ndarray) or registry.of_tensor(value) is not None


def as_array(value: Any) -> Array:
    adapter = registry.of_tensor(value)
    return adapter().to_array(value) if adapter else np.asarray(value)


def as_arrays(values: Any) -> Any:
    # A copy, since a loader may fill the same buffer again.
    return tree.rebuild(values, is_array, lambda _name, value: as_array(value).copy())


@dataclass(frozen=True)
class Inputs:
    """The arguments of one call of a model, as NumPy arrays."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @classmethod
    def of(cls, data: Any) -> Inputs:
        """A dictionary is keywords, a tuple is positional arguments, and all else is one."""
        if isinstance(data, Mapping):
            return cls((), as_arrays(dict(data)))
        several = isinstance(data, tuple) or (isinstance(data, list) and all(map(is_array, data)))
        return cls(as_arrays(tuple(data) if several else (data,)), {})

    def arrays(self) -> dict[str, Array]:
        named = {f"input {position}": value for position, value in enumerate(self.args)}
        return tree.leaves(named | self.kwargs, is_array)

    def only(self, rows: Sequence[int], size: int) -> Inputs:
        """Some samples of a batch of `size`."""

        def take(_name: str, array: Array) -> Array:
            return array[list(rows)] if array.ndim and len(array) == size else array

        return Inputs(*tree.rebuild((self.args, self.kwargs), is_array, take))


def main_output(output: Any) -> Array:
    """The logits where they are named, or else the first array that is not a loss."""
    arrays = {name: array for name, array in tree.leaves(output, is_array).items() if array.ndim}
    if not arrays:
        raise CannotCheck(say("runtimes.no_array", output=repr(output)[:60]))
    return as_numpy_float(arrays.get("logits", next(iter(arrays.values()))))


def as_numpy_float(array: Array) -> Array:
    """NumPy does not know bfloat16 for a float."""
    is_low_precision = is_float(array.dtype.name) and array.dtype.itemsize < 4
    return array.astype(np.float32) if is_low_precision else array
