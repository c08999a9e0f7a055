"""An error with its limit, and the one place where the user's tolerance sets that limit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pytest_accuracy.numerics.difference import Difference, difference
from pytest_accuracy.numerics.dtypes import Array, is_float, rounding, widen
from pytest_accuracy.numerics.thresholds import FLOORS, NEAR, NEAR_ROUNDINGS
from pytest_accuracy.results.causes import Unit
from pytest_accuracy.settings import Tolerance

SMALLEST = 5e-324


@dataclass(frozen=True)
class Gap:
    """Without a unit, the error and the limit are relative to the baseline's value."""

    name: str
    error: float
    limit: float
    unit: Unit | None = None

    @property
    def is_fault(self) -> bool:
        return not self.error <= self.limit

    @property
    def excess(self) -> float:
        return self.error / self.limit if self.limit else math.inf if self.error else 0.0


def worst(gaps: Iterable[Gap]) -> Gap | None:
    return max(gaps, key=lambda gap: gap.excess, default=None)


def near(precision: str) -> float:
    """Within this error, two tensors are the same quantity."""
    return max(NEAR, NEAR_ROUNDINGS * rounding(precision))


def floors_allowed(tolerance: str | Tolerance, usual: float = FLOORS) -> float:
    asked = tolerance.floors if isinstance(tolerance, Tolerance) else None
    return usual if asked is None else asked


def is_elementwise(tolerance: str | Tolerance) -> bool:
    """Whether the user's tolerance sets the limit, so that no floor counts."""
    return tolerance == "exact" or getattr(tolerance, "rtol", None) is not None


def excess_of_elements(tolerance: str | Tolerance, expected: Array, actual: Array) -> Array:
    """Each element's error as a multiple of what an element-wise tolerance allows it."""
    rtol, atol = (getattr(tolerance, name, 0.0) for name in ("rtol", "atol"))
    left, right = widen(expected), widen(actual)
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.abs(right - left) / (rtol * np.abs(left) + atol), nan=0.0)


def users_limit(
    tolerance: str | Tolerance, expected: Array, actual: Array, error: float
) -> float | None:
    """The error at which the worst element would just touch an element-wise tolerance.

    It is None for any other tolerance, where the limit comes from rounding.
    """
    if not is_elementwise(tolerance):
        return None
    if isinstance(tolerance, str) or math.isinf(error) or not is_float(expected.dtype.name):
        return 0.0
    excess = float(excess_of_elements(tolerance, expected, actual).max(initial=0))
    return error / excess if excess else tolerance.rtol


@dataclass(frozen=True)
class Distance:
    """A difference, with the limit that the user's own tolerance gives it, if it gives one."""

    difference: Difference
    allowed: float | None = None
    slices: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """The error of each row or channel that may be over its limit, by the number of its tensor
    among the baseline's, and its own number."""
    with_padding: float = 0.0
    """The error with the padded positions included, if they differ."""

    @property
    def differs(self) -> bool:
        return bool(self.error or self.with_padding)

    @property
    def error(self) -> float:
        return self.difference.error

    @property
    def problem(self) -> str | None:
        return self.difference.problem


def distance(
    tolerance: str | Tolerance, expected: Array, actual: Array, masks: bool = True
) -> Distance:
    found = difference(expected, actual, masks)
    if found.problem == "shape":
        return Distance(found)
    is_alike = expected.dtype == actual.dtype and is_float(expected.dtype.name)
    if tolerance == "exact" and not found.error and is_alike and _bits(expected) != _bits(actual):
        found = replace(found, error=SMALLEST)
    return Distance(found, users_limit(tolerance, expected, actual, found.error))


def _bits(array: Array) -> bytes:
    """One NaN is as good as another."""
    return np.where(array != array, np.zeros((), array.dtype), array).tobytes()
