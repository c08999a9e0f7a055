"""How far one array is from another."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache

import ml_dtypes
import numpy as np

from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.thresholds import MASKED
from pytest_accuracy.numerics.values import Value

CHUNK = 1 << 16  # Fits the cache, and bounds the memory that a comparison takes.
SAMPLE = 512
MASKS = np.array([1e4, 2e4, 5e4, 65504, 1e5, 1e6, 1e7, 1e8])  # Two masks of 1e4 may be summed.


@dataclass(frozen=True)
class Difference:
    error: float
    """Relative L2 distance; for integers, the share that differs. Inf where there is a problem."""
    cosine: float | None = None
    index: tuple[int, ...] | None = None
    """Of the worst element, or of the first NaN or Inf that only one side has."""
    expected: float | None = None
    actual: float | None = None
    problem: str | None = None
    """"shape", or "nan" for a NaN or Inf in another place."""
    mean_square: float | None = field(default=None, compare=False)
    """Of the expected values, where all of them are plain real numbers."""


def relative_error(expected: Array, actual: Array) -> float:
    return difference(expected, actual).error


def difference(expected: Array, actual: Array, masks: bool = True) -> Difference:
    """With `masks`, positions that both sides have masked are equal, whatever their values."""
    if expected.shape != actual.shape:
        return Difference(math.inf, problem="shape")
    if expected.size == 0:
        return Difference(0.0)
    if expected.dtype.kind == "c" or actual.dtype.kind == "c":
        parts = widen(expected.astype(complex)), widen(actual.astype(complex))
        return replace(difference(*parts, masks), mean_square=None)
    if expected.dtype.kind != "f" and not (
        is_float(expected.dtype.name) or is_float(actual.dtype.name)
    ):
        unequal = expected != actual
        return _at(expected, actual, int(unequal.argmax()), float(unequal.mean()), None)
    with np.errstate(all="ignore"):
        has_64_bits = max(expected.dtype.itemsize, actual.dtype.itemsize) > 4
        sums = _sums(expected, actual, np.float64 if has_64_bits else np.float32)
        plain = all(1e-20 < total < 1e30 for total in sums[:2])
        if plain and (sums[0] < MASKED**2 or expected.min() > MASKED):
            return _from_sums(expected, actual, *sums, mean_square=sums[0] / expected.size)
        return _with_special_values(expected, actual, masks)


def buried_positions(array: Array) -> Array:
    """Values so far below the rest that they would swamp its norm."""
    buried = array <= MASKED
    if buried.any() and not buried.all():
        rest = np.abs(array[~buried])
        if float(rest[np.isfinite(rest)].max(initial=0)) < -float(array[buried].max()) / 20:
            return buried
    return np.zeros(array.shape, bool)


def masked_positions(array: Array) -> Array:
    """Where an additive mask was applied: far below the rest, at a number that masks use."""
    buried = buried_positions(array)
    depths = -widen(array[buried])
    with np.errstate(invalid="ignore"):
        is_mask = (depths > 1e8) | (np.abs(depths[:, None] / MASKS - 1) < 0.02).any(-1)
    return buried if is_mask.all() else np.zeros(array.shape, bool)


def _with_special_values(expected: Array, actual: Array, masks: bool) -> Difference:
    """NaN, Inf and masked positions are compared as a pattern, and the rest by value."""
    left, right = widen(expected), widen(actual)
    if masks:
        settled = masked_positions(left) & masked_positions(right)
    else:
        settled = _is_lowest_of_both(expected, actual)
    settled |= (np.isnan(left) & np.isnan(right)) | (np.isinf(left) & (left == right))
    if (clash := ~settled & ~(np.isfinite(left) & np.isfinite(right))).any():
        return _at(expected, actual, int(clash.argmax()), math.inf, None, "nan")

    def over(part: Array) -> Difference:
        one, other = np.where(part, left, 0), np.where(part, right, 0)
        scale = max(float(np.abs(one).max()), float(np.abs(other).max())) or 1.0
        return _from_sums(expected, actual, *_sums(one / scale, other / scale, np.float64))

    deep = buried_positions(left) & ~settled
    parts = [~settled & ~deep, *([deep] if deep.any() else [])]
    return max(map(over, parts), key=lambda each: each.error)


def _is_lowest_of_both(expected: Array, actual: Array) -> Array:
    """Where two dtypes hold the same large negative number, each as nearly as it can."""
    types = [each.dtype for each in (expected, actual) if is_float(each.dtype.name)]
    if len(set(types)) < 2:
        return np.zeros(expected.shape, bool)
    lowest = max(float(ml_dtypes.finfo(each).min) for each in types)
    return np.asarray((widen(expected) <= lowest) & (widen(actual) <= lowest))


def _sums(expected: Array, actual: Array, dtype: type) -> tuple[float, float, float, int]:
    """The squared norms of both and of their difference, and the worst element's position."""
    left, right = expected.reshape(-1), actual.reshape(-1)
    totals, largest, worst = [0.0, 0.0, 0.0], -1.0, 0
    for start in range(0, left.size, CHUNK):
        a: Array = left[start : start + CHUNK].astype(dtype, copy=False)
        b: Array = right[start : start + CHUNK].astype(dtype, copy=False)
        gap = np.abs(b - a)
        if gap[position := int(gap.argmax())] > largest:
            largest, worst = float(gap[position]), start + position
        # Not `dot`: BLAS would start threads that fight the framework's.
        own = float(np.einsum("i,i->", a, a))
        is_equal = gap[position] == 0  # As an input is that has just been replaced.
        totals[0] += own
        totals[1] += own if is_equal else float(np.einsum("i,i->", b, b))
        totals[2] += 0.0 if is_equal else float(np.einsum("i,i->", gap, gap))
    return totals[0], totals[1], totals[2], worst


def _from_sums(
    expected: Array,
    actual: Array,
    left: float,
    right: float,
    gap: float,
    worst: int,
    mean_square: float | None = None,
) -> Difference:
    error = math.sqrt(gap / left) if left else float(gap > 0)
    cosine = None
    if left and right:
        angular = gap - (math.sqrt(left) - math.sqrt(right)) ** 2
        cosine = min(1.0, max(-1.0, 1 - angular / (2 * math.sqrt(left) * math.sqrt(right))))
    return _at(expected, actual, worst, error, cosine, mean_square=mean_square)


def _at(
    expected: Array,
    actual: Array,
    position: int,
    error: float,
    cosine: float | None,
    problem: str | None = None,
    mean_square: float | None = None,
) -> Difference:
    index = tuple(int(axis) for axis in np.unravel_index(position, expected.shape))
    worst = float(expected[index]), float(actual[index])
    return Difference(error, cosine, index, *worst, problem, mean_square)


def sampled_error(expected: Array, actual: Array) -> float:
    """The error over a few hundred elements: enough to tell a match from an unrelated array."""
    if expected.shape != actual.shape or expected.size <= 2 * SAMPLE:
        return relative_error(expected, actual)
    some = _sample(expected.size)
    return relative_error(expected.flat[some], actual.flat[some])


@lru_cache(256)
def _sample(size: int) -> Array:
    # Not a stride, which could keep to one channel.
    return np.random.default_rng(0).integers(0, size, SAMPLE)


def is_near(expected: Array, actual: Array, limit: float) -> bool:
    """An error within `limit`, but quick to say no to unrelated arrays."""
    plausible = sampled_error(expected, actual) <= max(30 * limit, 0.1)
    return plausible and relative_error(expected, actual) <= limit


def zeroed_at(array: Array, places: Array) -> Array:
    return np.where(places, np.zeros((), array.dtype), array)


def mask_pattern(array: Array) -> Array | None:
    """For an array of just two values, where it has the larger one."""
    if array.size == 0 or array.dtype.kind == "c" or len(set(array.flat[:16].tolist())) > 2:
        return None
    low, high = array.min(), array.max()
    upper = array == high
    return upper if low != high and (upper | (array == low)).all() else None


def is_same_but_for_shape(expected: Value, actual: Array, limit: float) -> bool:
    """As `is_near`, where either may have some neighbouring axes merged."""
    fits = regroups(expected.shape, actual.shape)
    return fits and is_near(expected.read().reshape(actual.shape), actual, limit)


def logit_error(expected: Array, actual: Array) -> float:
    """A constant added to all logits changes no choice, and a large one would hide a gap."""
    # A port may pad its vocabulary.
    return relative_error(centred(expected), centred(actual[: len(expected)]))


def centred(logits: Array) -> Array:
    finite = logits[np.isfinite(logits)]
    return logits.astype(np.float64) - (np.median(finite) if finite.size else 0.0)
