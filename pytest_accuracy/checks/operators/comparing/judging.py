"""Whether two arrays differ by more than rounding accounts for."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import ml_dtypes
import numpy as np

from pytest_accuracy.engine.judging.gaps import excess_of_elements, floors_allowed, is_elementwise
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_16_bit, is_float, rounding, widen
from pytest_accuracy.numerics.norms import row_norms
from pytest_accuracy.numerics.thresholds import (
    FEW_IN_A_ROW,
    FLOORS,
    GROSS_ROW_ERROR,
    INPUT_ROUNDINGS,
    ONE_ELEMENT,
    OPERATOR_FLOORS_IN_16_BITS,
    SMALL_ROW,
)
from pytest_accuracy.results.causes import Unit
from pytest_accuracy.results.operators import GapKind, Nearer, Part
from pytest_accuracy.settings import Tolerance

CLEARLY = 3
"""A side is called nearer the truth only if it is this many times nearer."""


class ResultKey(NamedTuple):
    part: Part
    name: str
    """The output's position, or the input that the gradient is for."""


class Spread(NamedTuple):
    """For each element, what rounding does near these inputs."""

    noise: Array
    """The baseline's largest distance from the reference."""
    slope: Array
    """How far the true result moves when every input moves by one rounding."""
    cancelled: Array
    """The slope where it comes from terms that cancel, and else zero. A function that is merely
    steep, such as exp, can still be computed to one rounding."""


@dataclass(frozen=True)
class Mismatch:
    key: ResultKey
    kind: GapKind
    size: float
    baseline: str
    target: str
    """Where the kind is "varies", these are the target's values in two runs."""
    truth: str | None = None
    index: tuple[int, ...] = ()
    limit: float = 0.0
    nearer: Nearer | None = None
    from_truth: tuple[float, float] | None = None
    """Each side's relative distance from float64 at this element."""
    unit: Unit | None = "share"
    """Of the size. Only floating values have a relative error."""


class Distances(NamedTuple):
    between: float
    baseline: float | None
    target: float | None


def nearer(baseline: float, target: float) -> Nearer:
    if CLEARLY * baseline < target:
        return "baseline"
    return "target" if CLEARLY * target < baseline else "neither"


def _norm(array: Array) -> float:
    largest = float(np.abs(array).max(initial=0))
    if not 0 < largest < math.inf:
        return largest
    return largest * math.sqrt(float(np.square(array / largest).sum()))


def _ratio(gap: float, scale: float) -> float:
    # Past 1, a result is simply wrong, and how wrong depends on how near zero the right one is.
    return 0.0 if gap == 0 else 1.0 if gap >= scale else gap / scale


def _same_special(left: Array, right: Array) -> Array:
    both_finite, both_nan = np.isfinite(left) & np.isfinite(right), np.isnan(left) & np.isnan(right)
    return both_finite | both_nan | (left == right)


class ArrayPair:
    """One output or gradient, as both sides and the reference have it."""

    def __init__(
        self,
        key: ResultKey,
        expected: Array,
        actual: Array,
        truth: Array | None,
        dtype: str,
        counted: Array | bool = True,
    ) -> None:
        """`dtype` is the least precise type that the baseline's result has been through."""
        self.key, self.dtype = key, dtype
        self._raw = expected, actual
        self.expected, self.actual = widen(expected), widen(actual)
        if self.expected.shape != self.actual.shape:  # Only one of them is complex.
            self.expected, self.actual = (widen(each.astype(complex)) for each in self._raw)
        self.truth = None if truth is None or truth.shape != expected.shape else widen(truth)
        self.counted = np.broadcast_to(counted, self.expected.shape)
        self.finite = self.counted & np.isfinite(self.expected) & np.isfinite(self.actual)
        self.gap = self._apart(self.actual, self.expected)
        self.magnitude = np.where(self.finite, np.abs(self.expected), 0)

    def _apart(self, left: Array, right: Array) -> Array:
        return np.where(self.finite & np.isfinite(right), np.abs(left - right), 0)

    def distances(self) -> Distances:
        scale = _norm(self.magnitude)
        between = _ratio(_norm(self.gap), scale)
        if self.truth is None or not is_float(self.dtype) or not scale:
            return Distances(between, None, None)
        sides = (self._apart(side, self.truth) for side in (self.expected, self.actual))
        return Distances(between, *(_ratio(_norm(each), scale) for each in sides))

    def has_other_zeros(self) -> bool:
        return bool(self._other_zeros().any())

    def _other_zeros(self) -> Array:
        zeros = self.counted & (self.expected == 0) & (self.actual == 0)
        return zeros & (np.signbit(self.expected) != np.signbit(self.actual))

    def mismatches(
        self, tolerance: str | Tolerance, spread: Callable[[], Spread]
    ) -> list[Mismatch]:
        found = [self._specials(), self._values(tolerance, spread)]
        return [each for each in found if each]

    def _specials(self) -> Mismatch | None:
        clash = self.counted & ~_same_special(self.expected, self.actual)
        if not clash.any():
            return None
        side = None
        if self.truth is not None:
            sides = (self.expected, self.actual)
            wrong = (clash & ~_same_special(each, self.truth) for each in sides)
            side = nearer(*(float(each.sum()) for each in wrong))
        return self._at(clash, "nan_inf", float(clash.mean()), 0.0, side)

    def _values(self, tolerance: str | Tolerance, spread: Callable[[], Spread]) -> Mismatch | None:
        if not is_float(self.dtype):
            # Not as float64, which cannot tell large integers apart.
            wrong = np.asarray(self._raw[0] != self._raw[1])
            return self._at(wrong, "values", float(wrong.mean()), 0.0) if wrong.any() else None
        if tolerance == "exact":
            return self._past(self.gap + self._other_zeros(), 0.0)
        if not self.gap.any():
            return None
        if is_elementwise(tolerance):
            excess = excess_of_elements(tolerance, self.expected, self.actual)
            return self._past(np.where(self.finite, excess - 1, 0), getattr(tolerance, "rtol", 0.0))
        usual = OPERATOR_FLOORS_IN_16_BITS if is_16_bit(self.dtype) else FLOORS
        floors = floors_allowed(tolerance, usual)
        noise = 0 * self.gap if self.truth is None else self._apart(self.expected, self.truth)
        if self._past_rounding(floors, Spread(noise, 0 * noise, 0 * noise)) is None:
            return None
        # The baseline may have been lucky on these very inputs, so look at their neighbours too.
        nearby = Spread(*(np.where(self.finite & np.isfinite(each), each, 0) for each in spread()))
        return self._past_rounding(floors, nearby._replace(noise=np.maximum(noise, nearby.noise)))

    def _past(self, excess: Array, limit: float) -> Mismatch | None:
        if not (excess > 0).any():
            return None
        return self._at(excess, "values", self.distances().between, limit)

    def _past_rounding(self, floors: float, spread: Spread) -> Mismatch | None:
        unit, formats = rounding(self.dtype), ml_dtypes.finfo(dtype_named(self.dtype))
        # Many kernels flush subnormal numbers to 0, but float16's are too large to be dropped.
        least = float(formats.smallest_subnormal if self.dtype == "float16" else formats.tiny)
        # float64 has no more precise type to measure its floor in, so the slope stands in for it.
        noise = np.maximum(spread.noise, spread.slope) if self.truth is None else spread.noise
        slope = spread.cancelled * min(INPUT_ROUNDINGS, floors)
        scale, root = _norm(self.magnitude), math.sqrt(self.gap.size)
        limit = max(floors * max(unit * scale, _norm(noise), least * root), _norm(slope))
        if _norm(self.gap) > limit:
            return self._at(self.gap, "values", self.distances().between, _ratio(limit, scale))
        # A few huge results, as exp gives, would drown an error in all the others.
        own_scale = np.maximum(self.magnitude, min(scale / root, 1.0))
        floor = np.maximum(np.maximum(unit * own_scale, noise), least)
        allowed = ONE_ELEMENT * np.maximum(floors * floor, slope)
        hidden = self._in_small_rows(floors * np.maximum(np.maximum(noise, spread.slope), least))
        own_scale = np.where(hidden, self.magnitude, own_scale)
        allowed = np.where(hidden, GROSS_ROW_ERROR * own_scale, allowed)
        errors = np.where(self.gap > allowed, self.gap / np.maximum(own_scale, least), 0)
        if not errors.any():
            return None
        worst = int(errors.argmax())
        own_limit = _ratio(float(allowed.flat[worst]), float(own_scale.flat[worst]))
        return self._at(errors, "values", min(float(errors.flat[worst]), 1.0), own_limit)

    def _in_small_rows(self, noise: Array) -> Array:
        """The elements of the rows and columns that are far off, and too small for that to show."""
        found = np.zeros(self.gap.shape, bool)
        for axis, length in enumerate(self.gap.shape):
            if self.gap.size >= FEW_IN_A_ROW * length:
                sizes, errors, floors = (
                    row_norms(a, axis) for a in (self.magnitude, self.gap, noise)
                )
                is_small = (sizes > 0) & (sizes < SMALL_ROW * sizes.max())
                found |= is_small & (errors > GROSS_ROW_ERROR * sizes + ONE_ELEMENT * floors)
        return found & (self.magnitude > 0)

    def _at(
        self, badness: Array, kind: GapKind, size: float, limit: float, side: Nearer | None = None
    ) -> Mismatch:
        index = tuple(int(axis) for axis in np.unravel_index(badness.argmax(), badness.shape))
        expected, actual = float(self.expected[index]), float(self.actual[index])
        truth = None if self.truth is None else float(self.truth[index])
        from_truth = None
        if kind == "values" and truth is not None and math.isfinite(truth):
            off, scale = (abs(expected - truth), abs(actual - truth)), abs(truth)
            side = nearer(*off)
            from_truth = (off[0] / scale, off[1] / scale) if scale else None
        apart = (n for n in range(3, 17) if f"{expected:.{n - 1}g}" != f"{actual:.{n - 1}g}")
        digits = next(apart, 17)
        texts = [f"{each:.{max(digits, 4)}g}" for each in (expected, actual, truth or 0.0)]
        shown = None if truth is None else texts[2]
        unit: Unit | None = None if kind == "values" and is_float(self.dtype) else "share"
        return Mismatch(
            self.key, kind, size, texts[0], texts[1], shown, index, limit, side, from_truth, unit
        )
