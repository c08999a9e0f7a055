"""The error of each row and each channel of a tensor, which one norm for all of it could hide.

The slices of a tensor are numbered: first its rows, which run along the last axis, and then, for
each axis, one slice for each index. Axes of length 1 do not count.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pytest_accuracy.numerics.difference import Difference, masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import Shape, squeezed
from pytest_accuracy.numerics.thresholds import (
    FEW_ELEMENTS,
    MANY_SLICES,
    MASKED,
    NOISY_SLICE,
    SMALLEST_SLICE,
)


class SliceFloors(NamedTuple):
    """How far rounding moves a typical slice, and each of the few that it moves much further."""

    typical: float
    noisy: dict[int, float]

    @classmethod
    def of(cls, errors: Array, shape: Shape, least: float) -> SliceFloors:
        """One noisy row makes every column noisy, so each axis has a median of its own."""
        sizes = squeezed(shape)
        counts = [math.prod(sizes[:-1])] * (len(sizes) > 2) + list(sizes)
        groups = np.split(errors, np.cumsum(counts)[:-1])
        errors = np.concatenate([np.maximum(each, np.median(each)) for each in groups])
        typical = max(float(errors.min()), least)
        noisy = np.flatnonzero(errors > NOISY_SLICE * typical)
        return cls(float(f"{typical:.2g}"), {int(at): float(f"{errors[at]:.2g}") for at in noisy})

    def at(self, number: int) -> float:
        return self.noisy.get(number, self.typical)


def has_slices(shape: Shape, dtype: str) -> bool:
    return is_float(dtype) and math.prod(shape) > 1


def has_small_slices(shape: Shape) -> bool:
    sizes = squeezed(shape)
    return min(sizes[-1], math.prod(sizes) // max(sizes)) < FEW_ELEMENTS


def largest_slice_error(whole: Difference) -> float:
    """A bound that takes no look at the slices: none is further off than the worst element."""
    if whole.mean_square is None or whole.actual is None or whole.expected is None:
        return math.inf
    smallest = SMALLEST_SLICE * math.sqrt(min(whole.mean_square, 1.0))
    return 1.01 * abs(whole.actual - whole.expected) / smallest


def slice_errors(expected: Array, actual: Array) -> Array:
    """Each slice's L2 distance, relative to its own size. NaN, Inf and masks are left out."""
    with np.errstate(all="ignore"):
        is_narrow = expected.dtype == actual.dtype == np.float32
        left, right = (each if is_narrow else _wide(each) for each in (expected, actual))
        sizes, gaps = _mean_squares(left), _mean_squares(right - left)
        whole = float(sizes[-1].mean())
        is_plain = 1e-20 < whole < 1e30 and np.isfinite(gaps[-1]).all()
        if not is_plain or (whole * left.size > MASKED**2 and left.real.min() <= MASKED):
            left, right = _wide(expected), _wide(actual)
            is_left_out = ~(np.isfinite(left) & np.isfinite(right)) | masked_positions(left.real)
            left, right = np.where(is_left_out, 0, left), np.where(is_left_out, 0, right)
            sizes, gaps = _mean_squares(left), _mean_squares(right - left)
            whole = float(sizes[-1].mean())
        errors = []
        for size, gap in zip(sizes, gaps, strict=True):
            least = SMALLEST_SLICE**2 * min(whole, 1.0)
            if left.size < FEW_ELEMENTS * len(size) and len(size) >= MANY_SLICES:
                # Among many sums of a few terms, some cancel to almost nothing by chance.
                least = max(least, float(np.quantile(size, 0.25)))
            errors.append(np.sqrt(gap / np.maximum(size, least)))
        return np.nan_to_num(np.concatenate(errors), nan=0.0, posinf=0.0)


def _wide(array: Array) -> Array:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)


def _mean_squares(array: Array) -> list[Array]:
    """For the rows of an array with three axes or more, and then for each axis."""
    shape = squeezed(array.shape)
    flat = (np.abs(array) if array.dtype.kind == "c" else array).reshape(-1, shape[-1])
    # Not `dot`: BLAS would start threads that fight the framework's.
    rows = np.einsum("ij,ij->i", flat, flat).astype(np.float64) / shape[-1]
    columns = np.einsum("ij,ij->j", flat, flat).astype(np.float64) / len(flat)
    grid, axes = rows.reshape(shape[:-1]), range(len(shape) - 1)
    leading = [grid.mean(tuple(other for other in axes if other != axis)) for axis in axes]
    return [*([rows] if len(shape) > 2 else []), *leading, columns]


def name_slice(shape: Shape, number: int) -> str:
    """As an index, such as "[:, 3]"."""
    fixed = next(each for at, each in enumerate(_fixed_axes(shape)) if at == number)
    return f"[{', '.join(str(fixed.get(axis, ':')) for axis in range(len(shape)))}]"


def _fixed_axes(shape: Shape) -> Iterator[dict[int, int]]:
    axes = [axis for axis, size in enumerate(shape) if size != 1]
    if len(axes) > 2:
        for index in np.ndindex(*squeezed(shape)[:-1]):
            yield dict(zip(axes, index, strict=False))
    yield from ({axis: index} for axis in axes for index in range(shape[axis]))
