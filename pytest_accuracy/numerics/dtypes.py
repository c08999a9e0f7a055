"""Number formats by name, bfloat16 included."""

from __future__ import annotations

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def dtype_named(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name, name))


@cache
def is_float(name: str) -> bool:
    return name.startswith(("float", "bfloat", "complex"))


@cache
def rounding(name: str) -> float:
    """The largest relative error of one rounding to this type; 0 for integers."""
    return float(ml_dtypes.finfo(dtype_named(name)).eps) / 2 if is_float(name) else 0.0


def narrowest(*names: str) -> str:
    return max(names, key=rounding)


def widen(array: Array) -> Array:
    """As float64, with a complex number's parts on a new last axis."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    return array.astype(np.float64)


def nudge(array: Array, generator: np.random.Generator) -> Array:
    """Moves each element by about one rounding.

    Round values stay: a mask's 1.0 was never rounded, and 1e4 times its nudge would look like
    a large floor. So does a score under a mask of -1e9, where one step is 64.
    """
    if not is_float(array.dtype.name) or array.dtype.kind == "c":
        return array
    wide = widen(array)
    with np.errstate(all="ignore"):
        step = generator.uniform(-1.2, 1.2, array.shape) * rounding(array.dtype.name)
        is_round = (np.frexp(wide)[0] * 16 % 1 == 0) | (wide < -1e7)
        moved = np.asarray(wide * (1 + step)).astype(array.dtype)
    return np.where(is_round | ~np.isfinite(moved), array, moved)
