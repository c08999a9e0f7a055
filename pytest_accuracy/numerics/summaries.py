"""A few numbers that stand for a tensor, from which its distance to another can be estimated."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct, structs

from pytest_accuracy.numerics import sketches
from pytest_accuracy.numerics.difference import Difference, buried_positions, masked_positions
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_float, rounding, widen
from pytest_accuracy.numerics.layouts import squeezed
from pytest_accuracy.numerics.sketches import Part
from pytest_accuracy.numerics.thresholds import (
    COARSE_FLOOR,
    FLOORS,
    MASKED,
    NEAR,
    QUIET_BY_CHANCE,
    QUIET_PART,
)
from pytest_accuracy.numerics.values import Value, raw_bytes

STATISTICS = 5
FIGURES = STATISTICS + sketches.BUCKETS
LARGEST_EXPONENT = 300  # Of 2. Beyond it, squares and their sums may not fit a float64.
DEPTH_OF_INFINITY = 1000.0  # Above the logarithm of any float64.


class Details(Struct, frozen=True, omit_defaults=True):
    """What a summary of format 1 lacks. An element is buried if it is far below the others, as
    under a mask, and ordinary if it is finite and not buried.
    """

    check: float = 0.0
    """One more sum of the ordinary elements, in which two equal errors cannot cancel."""
    parts: tuple[Part, ...] = ()
    ordinary: tuple[float, ...] = ()
    """The figures of the ordinary elements, where they are not the summary's own."""
    exponent: int = 0
    """The three fields above are in units of 2 to this power."""
    counts: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Of NaN, Inf, -Inf that is not buried, and buried elements."""
    places: str = ""
    """A digest of where those are."""
    depths: tuple[float, ...] = ()
    """A sketch of the buried elements' logarithms."""
    is_mask: bool = False
    integers: str = ""
    """A digest of the values, whatever their width."""
    labels: tuple[float, ...] = ()
    """A sketch that tells how many integers differ, and not by how much."""


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the elements that are finite and not masked; the others count as 0."""

    largest: float
    smallest: float
    mean: float
    norm: float
    not_finite: float = 0
    sketch: Array | None = None
    """Sums under random signs. Two sketches are about as far apart as their tensors."""
    details: Details | None = None
    """A dump's statistics and a recording of format 1 have none."""
    size: int = 0
    """A complex number counts as two."""

    @property
    def has_nan(self) -> bool:
        """Without `details`, an Inf counts too."""
        return self._nans > 0

    @property
    def is_all_nan(self) -> bool:
        return 0 < self.size == self._nans

    @property
    def is_all_zeros(self) -> bool:
        """False without `details`, since a mask then looks the same."""
        is_plain = self.details is not None and not any(self.details.counts)
        return is_plain and self.size > 0 and self.largest == self.smallest == 0

    @property
    def _nans(self) -> float:
        return self.details.counts[0] if self.details else self.not_finite

    def as_array(self) -> Array:
        assert self.sketch is not None
        figures = [self.largest, self.smallest, self.mean, self.norm, self.not_finite]
        return np.concatenate([figures, self.sketch])

    @classmethod
    def from_array(cls, array: Array, details: Details | None = None) -> Summary:
        if details and details.ordinary and len(details.ordinary) != FIGURES:
            raise ValueError(details.ordinary)
        largest, smallest, mean, norm, not_finite = array[:STATISTICS].tolist()
        return cls(largest, smallest, mean, norm, not_finite, array[STATISTICS:], details)

    def of_ordinary(self) -> Summary:
        figures = self.details.ordinary if self.details else ()
        return replace(Summary.from_array(np.array(figures)), size=self.size) if figures else self

    def details_to_store(self) -> Details | None:
        """An error in a part that is not quiet shows in the whole."""
        if self.details is None:
            return None
        quiet = QUIET_PART * self.of_ordinary().norm / math.sqrt(self.size or 1)
        parts = tuple(part for part in self.details.parts if part.level < quiet)
        return structs.replace(self.details, parts=parts)


@dataclass(frozen=True, eq=False)
class Summarised(Value):
    """`read` gives one typical value throughout, which serves to pair tensors and for no more."""

    summary: Summary
    digest: str | None = None
    whole: Value | None = None
    """The tensor itself, unless the summary was read from a file."""

    @classmethod
    def standing_for(
        cls, shape: tuple[int, ...], dtype: str, summary: Summary, digest: str | None = None
    ) -> Summarised:
        spread = summary.norm / math.sqrt(math.prod(shape) or 1)
        typical = spread + abs(summary.mean) + (summary.largest - summary.smallest) / 8
        with np.errstate(all="ignore"):
            element = np.asarray(typical).astype(dtype_named(dtype))
        summary = replace(summary, size=math.prod(shape) * (2 if element.dtype.kind == "c" else 1))
        return cls(shape, dtype, lambda: np.broadcast_to(element, shape), summary, digest)


def digest_of(array: Array) -> str:
    return hashlib.sha256(raw_bytes(array)).hexdigest()[:16]


def summarised(value: Value) -> Summarised:
    if isinstance(value, Summarised):
        return value
    array = value.read()
    with np.errstate(all="ignore"):
        summary = _summary(widen(array) if array.dtype.kind == "c" else array)
    found = Summarised.standing_for(value.shape, value.dtype, summary, digest_of(array))
    return replace(found, whole=value)


def whole_of(value: Value) -> Value | None:
    return value.whole if isinstance(value, Summarised) else None


def _summary(array: Array) -> Summary:
    # NumPy is slow with 16 bits, and a large weight should not be copied as float64.
    is_wide = array.itemsize > 4 or array.dtype.kind in "iu"
    real = array.astype(np.float64 if is_wide else np.float32, "C", copy=False)
    details, ordinary, shown = Details(), real, real
    if real.size and not MASKED < real.min() <= real.max() < math.inf:
        details, ordinary = _without_special_values(real)
        # Every format has the same figures, which leave out a mask only if there is no NaN.
        if details.is_mask and not details.counts[0]:
            shown = (
                np.where(np.less_equal(real, MASKED), 0, real) if details.counts[1] else ordinary
            )
    exponent = math.frexp(max(ordinary.max(initial=0), -ordinary.min(initial=0)))[1]
    if abs(exponent) > LARGEST_EXPONENT:
        ordinary = np.ldexp(ordinary, -exponent)
        details = structs.replace(details, exponent=exponent)
    figures, check = sketches.figures(shown)
    if ordinary is not shown:
        own, check = sketches.figures(ordinary)
        details = structs.replace(details, ordinary=tuple(own.tolist()))
    if not is_float(array.dtype.name):
        integers = array.astype("<i8", "C").reshape(-1)
        labels = sketches.of_labels(integers)
        details = structs.replace(details, integers=digest_of(integers), labels=labels)
    details = structs.replace(details, check=check, parts=sketches.parts(ordinary))
    return Summary.from_array(figures, details)


def _without_special_values(real: Array) -> tuple[Details, Array]:
    buried, kinds = buried_positions(real), np.zeros(real.shape, np.uint8)
    for kind, where in enumerate((np.isnan(real), real == np.inf, real == -np.inf, buried), 1):
        kinds[where] = kind
    if not kinds.any():
        return Details(), real
    nans, above, below, deep = (int((kinds == kind).sum()) for kind in (1, 2, 3, 4))
    logarithms = np.minimum(np.log(-widen(real[buried])), DEPTH_OF_INFINITY)
    details = Details(
        counts=(nans, above, below, deep),
        places=digest_of(kinds),
        depths=sketches.small(logarithms) if deep else (),
        is_mask=bool(masked_positions(real).any()),
    )
    return details, np.where(kinds, 0, real)


def estimated_difference(
    expected: Summarised, actual: Summarised, in_order: bool, masks: bool = True
) -> Difference:
    """`in_order`: both hold their elements in one order. If not, only counts and statistics
    compare. With `masks`, two masks at the same places are equal whatever they are filled with.
    """
    if math.prod(expected.shape) != math.prod(actual.shape):
        return Difference(math.inf, problem="shape")
    if expected.digest and (expected.digest, expected.dtype) == (actual.digest, actual.dtype):
        return Difference(0.0)
    ours, theirs = expected.summary.details, actual.summary.details
    if ours is None or theirs is None:
        if expected.summary.not_finite != actual.summary.not_finite:
            return Difference(math.inf, problem="nan")
        # Integers of one type are equal only if their bytes are.
        is_unequal = in_order and expected.dtype == actual.dtype and not is_float(actual.dtype)
        least = bool(is_unequal and expected.digest and actual.digest) / (actual.summary.size or 1)
        return Difference(max(_of_figures(expected.summary, actual.summary, in_order), least))
    if in_order and ours.integers and theirs.integers:
        # Two unrelated labels are 2 apart in their squares.
        wrong = max(_apart(ours.labels, theirs.labels) ** 2 / 2, 1)
        share = min(wrong / (expected.summary.size or 1), 1.0)
        return Difference(0.0 if ours.integers == theirs.integers else share)
    is_moved = in_order and ours.places != theirs.places
    if ours.counts[:3] != theirs.counts[:3] or (is_moved and any(ours.counts[:3])):
        return Difference(math.inf, problem="nan")
    if is_moved or ours.counts != theirs.counts:
        return Difference(1.0)
    error = _of_ordinary(expected, actual, in_order)
    if in_order and ours.depths and not (masks and ours.is_mask and theirs.is_mask):
        error = max(error, _apart(ours.depths, theirs.depths) / math.sqrt(ours.counts[3] or 1))
    return Difference(error)


def _apart(one: tuple[float, ...], other: tuple[float, ...]) -> float:
    return math.dist(one, other) if len(one) == len(other) else math.inf


def _of_figures(one: Summary, other: Summary, in_order: bool) -> float:
    extreme = max(abs(one.largest), abs(one.smallest))
    if not (extreme or one.norm):
        return float(bool(other.largest or other.smallest or other.norm))
    norm = one.norm if 0 < one.norm < math.inf else extreme  # Its squares were out of range.
    if in_order and one.sketch is not None and other.sketch is not None:
        shares = [math.dist(one.sketch, other.sketch) / norm]
    else:
        shares = [
            abs(one.norm - other.norm) / norm if one.norm != other.norm else 0.0,
            abs(one.mean - other.mean) * math.sqrt(one.size) / norm,
            abs(one.largest - other.largest) / (extreme or 1.0),
            abs(one.smallest - other.smallest) / (extreme or 1.0),
        ]
    return math.inf if any(map(math.isnan, shares)) else max(shares)


def _of_ordinary(expected: Summarised, actual: Summarised, in_order: bool) -> float:
    """The error of the whole, or of a quiet part of it that is grossly wrong."""
    one, other = expected.summary.of_ordinary(), actual.summary.of_ordinary()
    ours, theirs = expected.summary.details, actual.summary.details
    assert ours is not None and theirs is not None
    if abs(theirs.exponent - ours.exponent) > 1:
        return 1.0
    if (factor := 2.0 ** (theirs.exponent - ours.exponent)) != 1:
        other = Summary.from_array(other.as_array() * factor)
    whole = _of_figures(one, other, in_order)
    if not (in_order and one.norm):
        return whole
    whole = math.hypot(whole, (ours.check - theirs.check * factor) / one.norm / sketches.BUCKETS)
    if squeezed(expected.shape) != squeezed(actual.shape):
        return whole
    noise = max(whole, rounding(expected.dtype), rounding(actual.dtype))
    # A function that saturates, as GELU does, is only right to within a rounding of 1.
    least = FLOORS * noise * min(one.norm / math.sqrt(one.size), 1.0)
    sums = {part.number: part.sum * factor for part in theirs.parts}
    errors = [whole]
    for part in ours.parts:
        gap = abs(sums.get(part.number, part.sum) - part.sum)
        allowed = max(NEAR, noise * max(FLOORS, QUIET_BY_CHANCE ** (-1 / max(part.nonzero, 1))))
        may_wake = not part.nonzero and noise > COARSE_FLOOR  # As a ReLU's channel may, in 16 bits.
        if gap > max(least, allowed * part.level) and not may_wake:
            errors.append(gap / max(part.level, gap))
    return max(errors)


def has_nan(value: Value) -> bool:
    if isinstance(value, Summarised):
        return value.summary.details is not None and value.summary.has_nan
    return is_float(value.dtype) and bool(np.isnan(value.read()).any())


def is_all_nan(value: Value) -> bool:
    if isinstance(value, Summarised):
        return value.summary.is_all_nan
    return is_float(value.dtype) and bool(np.isnan(value.read()).all())


def is_all_zeros(value: Value) -> bool:
    return value.summary.is_all_zeros if isinstance(value, Summarised) else not value.read().any()
