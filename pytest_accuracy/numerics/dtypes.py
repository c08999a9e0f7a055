"""Number formats by name, bfloat16 included."""

from __future__ import annotations

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
STEPS = np.array([-1, 1, 0, 0, 0, 0, 0, 0], np.int8)  # As large, on average, as one rounding.
LONGEST_PATTERN = 65521


def dtype_named(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name, name))


@cache
def is_float(name: str) -> bool:
    return name.startswith(("float", "bfloat", "complex"))


@cache
def rounding(name: str) -> float:
    """The largest relative error of one rounding to this type; 0 for integers."""
    return float(ml_dtypes.finfo(dtype_named(name)).eps) / 2 if is_float(name) else 0.0


def least_precise(*names: str) -> str:
    return max(names, key=rounding)


def widen(array: Array) -> Array:
    """As float64, with a complex number's parts on a new last axis."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    return array.astype(np.float64)


def perturb(array: Array, generator: np.random.Generator) -> Array:
    """Moves each element by about one rounding.

    Round values stay: a mask's 1.0 was never rounded, and 1e4 times its change would look like
    a large floor. So does a score under a mask of -1e9, where one step is 64.
    """
    if not is_float(array.dtype.name) or array.dtype.kind == "c":
        return array
    # A float's neighbours are the next integers, when its bits are read as one.
    bits = np.asarray(array, order="C").view(f"i{array.dtype.itemsize}")
    steps = np.resize(generator.choice(STEPS, min(array.size, LONGEST_PATTERN)), array.shape)
    is_round = bits & ((1 << (max(ml_dtypes.finfo(array.dtype).nmant - 3, 0))) - 1) == 0
    with np.errstate(all="ignore"):
        stays = is_round | ~(array > -1e7)
        return np.asarray(np.where(stays, bits, bits + steps), bits.dtype).view(array.dtype)


def is_16_bit(dtype: str) -> bool:
    return rounding(dtype) > rounding("float32")
