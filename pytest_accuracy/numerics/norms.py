"""Norms and fits over many arrays, read one at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np

from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.values import Value


def dot(one: Array, other: Array) -> float:
    # Not `np.dot`: BLAS would start threads that fight the framework's.
    return float(np.einsum("i,i->", widen(one).reshape(-1), widen(other).reshape(-1)))


def norm(array: Array) -> float:
    return math.sqrt(dot(array, array))


def row_norms(array: Array, axis: int) -> Array:
    """One for each index along the axis, in a shape that broadcasts against the array."""
    others = tuple(each for each in range(array.ndim) if each != axis)
    return np.sqrt(np.square(array).sum(others, keepdims=True))


def correlation(one: Array, other: Array) -> float:
    """Of their first 100,000 elements."""
    x, y = (widen(each.flat[:100_000]) for each in (one, other))
    return float(np.corrcoef(x, y)[0, 1]) if x.std() and y.std() else 0.0


def total_norm(values: Iterable[Value]) -> float:
    return math.hypot(*(norm(value.read()) for value in values))


def fit(pairs: Iterable[tuple[Array, Array]]) -> tuple[float, float]:
    """The factor that best turns each first array into its second, and the relative error left."""
    sums = np.zeros(3)
    with np.errstate(all="ignore"):
        for one, other in pairs:
            sums += dot(one, one), dot(one, other), dot(other, other)
        left = 1 - sums[1] ** 2 / (sums[0] * sums[2])
        if not np.isfinite(left):
            return 1.0, math.inf if sums.any() else 0.0
        return float(sums[1] / sums[0]), math.sqrt(max(left, 0))


def shared(one: Mapping[str, Value], other: Mapping[str, Value]) -> Iterable[tuple[Array, Array]]:
    return ((one[path].read(), other[path].read()) for path in one if path in other)
