"""Plays a run in 16 bits on wider kernels, to learn what that rounding alone would cost.

Nothing is really cast, so this needs no 16-bit kernel and cannot overflow. What depends on an
activation or a parameter is rounded after every operation. What comes from positions and constants
alone, such as a rotary angle, is not: no right model computes that in 16 bits.
"""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.values import raw_bytes
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces import tree

SAMPLE = 256


def rounded(array: Array, dtype: str, scale: float = 1.0) -> Array:
    """With as many digits as `dtype` has, and its own range. Each scale gives another grid."""
    if array.dtype.name not in ("float32", "float64"):
        return array
    splitter = array.dtype.type(rounding(dtype) / rounding(array.dtype.name) + 1)

    def upper_half(values: Array) -> Array:  # Veltkamp's splitting.
        spread = values * splitter
        return spread - (spread - values)

    with np.errstate(all="ignore"):
        result = upper_half(array)
        if scale != 1:
            factor = array.dtype.type(scale)
            result = np.where(result == array, array, upper_half(array * factor) / factor)
    return np.where(np.isfinite(result), result, array)


class Narrowing:
    def __init__(self, model: Model, dtype: str, seed: int) -> None:
        self._runtime, self._parameters = model.runtime, model.parameter_ids
        self._dtype, self._scale = dtype, 1 + seed * 0.618 % 1
        self._narrow: set[tuple[object, ...]] = set()

    def narrow(self, _name: str, tensor: Any) -> Any:
        """The tensor rounded; whatever is computed from it will be too."""
        if not self._is_real(tensor):
            return tensor
        array = rounded(self._runtime.to_array(tensor), self._dtype, self._scale)
        self._narrow.add(_fingerprint(array))
        return self._runtime.like(tensor, array)

    def run(self, kernel: Kernel) -> Any:
        def parameter(name: str, tensor: Any) -> Any:
            return self.narrow(name, tensor) if id(tensor) in self._parameters else tensor

        arguments = tree.rebuild(kernel.arguments, self._is_real, parameter)
        is_narrow = not self._narrow.isdisjoint(self._fingerprints(arguments))
        result = kernel.run(arguments)
        if is_narrow and kernel.is_view:
            self._narrow.update(self._fingerprints(result))
        elif is_narrow:
            return tree.rebuild(result, self._is_real, self.narrow)
        return result

    def _is_real(self, value: Any) -> bool:
        return self._runtime.is_tensor(value) and "float" in self._runtime.dtype_of(value)

    def _fingerprints(self, values: Any) -> list[tuple[object, ...]]:
        tensors = tree.leaves(values, self._is_real).values()
        return [_fingerprint(self._runtime.to_array(tensor)) for tensor in tensors]


def _fingerprint(array: Array) -> tuple[object, ...]:
    """Neither framework keeps a tensor's identity from one operation to the next."""
    some = array.flat[:: array.size // SAMPLE | 1]
    return array.shape, zlib.crc32(raw_bytes(some))
