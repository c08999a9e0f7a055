"""Simulates 16 bits on high-precision kernels, to learn what that rounding alone would cost.

Nothing is really cast, so this needs no 16-bit kernel and cannot overflow. What depends on an
activation or a parameter is rounded after every operation. What comes from positions and constants
alone, such as a rotary angle, is not: no right model computes that in 16 bits.
"""

from __future__ import annotations

import zlib
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.values import raw_bytes
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.casting import is_float_tensor
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces import tree

SAMPLE = 256


def rounded(array: Array, dtype: str, scale: float = 1.0) -> Array:
    """With as many digits as `dtype` has, and its own range. Each scale rounds differently."""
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


class LowPrecision:
    def __init__(self, model: Model, dtype: str, seed: int) -> None:
        self._runtime, self._parameters = model.runtime, model.parameter_ids
        self._is_float = partial(is_float_tensor, model.runtime)
        self._dtype, self._scale = dtype, 1 + seed * 0.618 % 1
        self._rounded: set[tuple[object, ...]] = set()

    def round(self, _name: str, tensor: Any) -> Any:
        """The tensor rounded; whatever is computed from it will be too."""
        if not self._is_float(tensor):
            return tensor
        array = rounded(self._runtime.to_array(tensor), self._dtype, self._scale)
        self._rounded.add(_fingerprint(array))
        return self._runtime.like(tensor, array)

    def run(self, kernel: Kernel) -> Any:
        def parameter(name: str, tensor: Any) -> Any:
            return self.round(name, tensor) if id(tensor) in self._parameters else tensor

        arguments = tree.rebuild(kernel.arguments, self._is_float, parameter)
        is_rounded = not self._rounded.isdisjoint(self._fingerprints(arguments))
        result = kernel.run(arguments)
        if is_rounded and kernel.is_view:
            self._rounded.update(self._fingerprints(result))
        elif is_rounded:
            return tree.rebuild(result, self._is_float, self.round)
        return result

    def _fingerprints(self, values: Any) -> list[tuple[object, ...]]:
        tensors = tree.leaves(values, self._is_float).values()
        return [_fingerprint(self._runtime.to_array(tensor)) for tensor in tensors]


def _fingerprint(array: Array) -> tuple[object, ...]:
    """Neither framework keeps a tensor's identity from one operation to the next."""
    some = array.flat[:: array.size // SAMPLE | 1]
    return array.shape, zlib.crc32(raw_bytes(some))
