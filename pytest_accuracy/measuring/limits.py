"""How far a tensor may be from the baseline's."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.measuring.baseline import Baseline
from pytest_accuracy.numerics.difference import Difference, difference
from pytest_accuracy.numerics.dtypes import Array, is_float, narrowest, rounding, widen
from pytest_accuracy.pairing.calls import Call, Slot
from pytest_accuracy.pairing.slots import Counterpart
from pytest_accuracy.runtimes.structure import Structure
from pytest_accuracy.runtimes.widening import is_narrow
from pytest_accuracy.settings import Tolerance

# Right ports reach 14 floors; the faintest known fault, an eps of 1e-7 for 1e-5, is 72.
FLOORS = 30
# One 16-bit rounding is so coarse that 30 would pass anything. docs/devices.md has the figures.
FLOORS_IN_16_BITS = 3
FLOORS_WHEN_LARGE = 4
LARGE = 1e-3
LARGEST_LIMIT = 0.01
NOISE = 0.3
SPREADS = 3
UNTRUSTED_SPREAD = 1e-3
COARSE = 1e-5  # A floor above this is not float32's doing alone.
SMALLEST = 5e-324


@dataclass(frozen=True)
class Gap:
    """A difference, with the limit that the user's own tolerance gives it, if any."""

    difference: Difference
    allowed: float | None = None

    @property
    def error(self) -> float:
        return self.difference.error


@dataclass(frozen=True)
class Limit:
    value: float
    floor: float | None = None
    """None where the error was within the limit of a single rounding, so none was measured."""
    spread: float = 0.0
    is_trusted: bool = True


def precision_of(structure: Structure, calls: list[Call]) -> str:
    """The type that a model computes in. A cast in a few of its layers does not change that."""
    leaves = [call for call in calls if not call.children]
    mixed = Counter(call.mixed_precision for call in leaves).most_common(1)
    inputs = (value.dtype for call in calls[:1] for value in call.inputs.values())
    declared = structure.main_dtype() or next(filter(is_float, inputs), "float32")
    return (mixed and mixed[0][0]) or declared


@dataclass
class Limits:
    baseline: Baseline
    tolerance: str | Tolerance
    baseline_precision: str
    target_precision: str

    @property
    def precision(self) -> str:
        return narrowest(self.baseline_precision, self.target_precision)

    @property
    def near(self) -> float:
        """Within this, two values are the same value. Beyond it they are different things."""
        return max(1e-3, 16 * rounding(self.precision))

    def gap(self, expected: Array, actual: Array) -> Gap:
        found = difference(expected, actual)
        if found.problem == "shape":
            return Gap(found)
        if self.tolerance == "exact":
            is_alike = expected.dtype == actual.dtype and is_float(expected.dtype.name)
            if not found.error and is_alike and _bits(expected) != _bits(actual):
                found = replace(found, error=SMALLEST)
            return Gap(found, 0.0)
        if not isinstance(self.tolerance, Tolerance) or self.tolerance.rtol is None:
            return Gap(found)
        if found.problem or not is_float(expected.dtype.name):
            return Gap(found, 0.0)
        left, right = widen(expected), widen(actual)
        with np.errstate(all="ignore"):
            shares = np.abs(right - left) / (
                self.tolerance.rtol * abs(left) + (self.tolerance.atol or 0)
            )
        # The error at which the worst element would just touch its allowance.
        excess = float(np.nanmax(np.nan_to_num(shares, nan=0.0), initial=0))
        return Gap(found, found.error / excess if excess else self.tolerance.rtol)

    def cheap(self, counterpart: Counterpart) -> float:
        """The limit from a single rounding, which no measured floor can lower."""
        return self._from_floor(self._one_rounding(counterpart))

    def of(self, counterpart: Counterpart, gap: Gap, fixed: Set[Slot]) -> Limit:
        """Reruns the baseline only for a gap that the cheap limit does not settle."""
        cheap = self.cheap(counterpart) if gap.allowed is None else gap.allowed
        if gap.error <= cheap:
            return Limit(cheap)
        floor = self._one_rounding(counterpart)
        if floor and gap.allowed is None:
            measured = max(self._floor(slot, fixed) for slot in counterpart.slots)
            floor = max(floor, measured) if math.isfinite(measured) else floor
        elif is_narrow(self.precision) and gap.allowed is None:
            # In 16 bits near scores tie, and an index that is chosen by them may flip.
            flips = (
                self.baseline.narrow_floor(s, fixed, self.precision) for s in counterpart.slots
            )
            floor = max(each if each and math.isfinite(each) else 0.0 for each in flips)
        limit = self._from_floor(floor) if gap.allowed is None else gap.allowed
        if gap.error <= limit and floor < COARSE:
            return Limit(limit, floor)
        spread = max(self.baseline.spread(slot, fixed) for slot in counterpart.slots)
        if spread > max(UNTRUSTED_SPREAD, self.cheap(counterpart)):
            return Limit(cheap, None, spread, is_trusted=False)
        return Limit(
            limit if gap.allowed is not None else max(limit, SPREADS * spread), floor, spread
        )

    def _floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        coarser = rounding(self.precision) / rounding(self.baseline_precision)
        narrow = None
        if is_narrow(self.precision) and (coarser > 1 or is_narrow(slot.value.dtype)):
            # A right port may spell out in 16 bits what the baseline's kernel does in float32.
            narrow = self.baseline.narrow_floor(slot, fixed, self.precision)
        if narrow is not None and not is_narrow(self.baseline_precision):
            return narrow
        return max(self.baseline.floor(slot, fixed) * coarser, narrow or 0)

    def _one_rounding(self, counterpart: Counterpart) -> float:
        if not is_float(counterpart.dtype):
            return 0.0
        # The dtype that the target gives this very tensor does not count: it may be the fault.
        is_narrower = self.precision != self.baseline_precision
        return rounding(self.precision if is_narrower else counterpart.dtype)

    def _from_floor(self, floor: float) -> float:
        if isinstance(self.tolerance, Tolerance) and self.tolerance.floors is not None:
            return self.tolerance.floors * floor
        if is_narrow(self.precision) and floor > COARSE:
            return FLOORS_IN_16_BITS * floor
        # A large floor comes from values that jump, as in a quantiser. It is no rounding, and
        # must not pass a real error. Only a value that is itself noise keeps its limit.
        limit = min(FLOORS * floor, max(FLOORS_WHEN_LARGE * floor, LARGE))
        return limit if floor > NOISE else min(limit, LARGEST_LIMIT)


def _bits(array: Array) -> bytes:
    """One NaN is as good as another."""
    return np.where(array != array, np.zeros((), array.dtype), array).tobytes()
