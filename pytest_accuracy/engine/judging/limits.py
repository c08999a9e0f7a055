"""How far a tensor of the target may be off, going by the baseline's own rounding error."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap

import numpy as np

from pytest_accuracy.engine.judging.gaps import SMALLEST, Distance, Gap, distance, near
from pytest_accuracy.engine.pairing.slots import TensorMatch
from pytest_accuracy.numerics.dtypes import Array, is_16_bit, is_float, least_precise, rounding
from pytest_accuracy.numerics.slices import (
    has_slices,
    largest_slice_error,
    name_slice,
    slice_errors,
)
from pytest_accuracy.numerics.thresholds import (
    COARSE_FLOOR,
    FLOORS,
    FLOORS_IN_16_BITS,
    FLOORS_WHEN_LARGE,
    LARGE_LIMIT,
    LARGEST_LIMIT,
    PURE_NOISE,
    SLICE_MARGIN,
    SLICE_ROUNDINGS,
    SPREADS,
    UNTRUSTED_SPREAD,
)
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.traces.calls import Call, Padding, Slot
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.structure import Structure


@dataclass(frozen=True)
class Limit:
    value: float
    floor: float | None = None
    """None where the error was within the limit of a single rounding, so none was measured."""
    spread: float = 0.0
    is_trusted: bool = True
    of_whole: float | None = None
    """Set where a row or a channel is over its own limit, and the tensor as a whole is not. `value`
    is then the error at which that slice would just touch its limit."""
    worst_slice: Gap | None = None
    """Its name is its index."""
    unjudged_slice: float = 0.0
    """The largest error of a slice, where the baseline has no floors to judge it by."""


def precision_of(structure: Structure, calls: list[Call]) -> str:
    """The type that a model computes in. A cast in a few of its layers does not change that."""
    leaves = [call for call in calls if not call.children]
    mixed = Counter(call.mixed_precision for call in leaves).most_common(1)
    inputs = (value.dtype for call in calls[:1] for value in call.inputs.values())
    declared = structure.main_dtype() or next(filter(is_float, inputs), "float32")
    return (mixed and mixed[0][0]) or declared


@dataclass(frozen=True)
class Limits:
    baseline: ForwardRunner
    tolerance: str | Tolerance
    baseline_precision: str
    target_precision: str
    padding: Padding | None = None
    returns_logits: bool = False
    budget: float | None = None
    """The limit of what the model returns and writes, if the user has set one."""
    least_near: float = 0.0

    @property
    def precision(self) -> str:
        return least_precise(self.baseline_precision, self.target_precision)

    @property
    def near(self) -> float:
        return max(near(self.precision), self.least_near)

    def distance(
        self, match: TensorMatch, actual: Array, expected: Array | None = None, slices: bool = True
    ) -> Distance:
        """`expected` stands in for the match's values. Without `slices`, only the whole counts."""
        expected, actual = match.read() if expected is None else expected, match.within(actual)
        # A mask is a means to an end. What the model returns is numbers, however low they are.
        masks = not match.slots[0].is_final or (self.returns_logits and self.tolerance == "auto")
        measure = partial(distance, self.tolerance, expected, masks=masks)
        found = measure(actual)
        if found.error and found.problem != "shape" and (padded := self.padded(match)) is not None:
            actual = np.where(padded, expected.astype(actual.dtype), actual)
            found = replace(measure(actual), with_padding=found.error)
        found = self.with_budget(found, match)
        is_judged = found.allowed is None and not is_16_bit(self.precision)
        if (
            slices
            and is_judged
            and 0 < found.error <= LARGEST_LIMIT
            and has_slices(match.shape, match.dtype)
        ):
            least = max(
                SLICE_ROUNDINGS * self._one_rounding(match), SLICE_MARGIN * self.cheap(match)
            )
            if largest_slice_error(found.difference) > least:
                return replace(found, slices=self._suspect_slices(match, expected, actual, least))
        return found

    def with_budget(self, found: Distance, match: TensorMatch) -> Distance:
        is_budgeted = self.budget is not None and match.slots[0].is_final
        return replace(found, allowed=self.budget) if is_budgeted else found

    def padded(self, match: TensorMatch) -> Array | None:
        places = self.padding.places if self.padding else {}
        if not all(slot.key in places for slot in match.slots):
            return None
        return match.arranged([np.broadcast_to(places[s.key], s.value.shape) for s in match.slots])

    def _suspect_slices(
        self, match: TensorMatch, expected: Array, actual: Array, least: float
    ) -> dict[tuple[int, int], float]:
        """In the baseline's layout, in which their floors are measured."""
        errors = slice_errors(expected, actual)
        if errors.max() <= least:
            return {}
        pairs = zip(match.as_baselines(expected), match.as_baselines(actual), strict=True)
        return {
            (tensor, int(number)): float(errors[number])
            for tensor, errors in enumerate(starmap(slice_errors, pairs))
            for number in np.flatnonzero(errors > least)
        }

    def cheap(self, match: TensorMatch) -> float:
        """The lowest limit that a tensor can get: that of a single rounding. It takes no rerun."""
        return self._from_floor(self._one_rounding(match))

    def of(self, match: TensorMatch, distance: Distance, fixed: Set[Slot]) -> Limit:
        """Reruns the baseline only for a gap that the cheap limit does not settle."""
        limit = self._of_whole(match, distance, fixed)
        is_within = limit.is_trusted and distance.error <= limit.value
        return self.with_slices(limit, match, distance, fixed) if is_within else limit

    def with_slices(
        self, whole: Limit, match: TensorMatch, distance: Distance, fixed: Set[Slot]
    ) -> Limit:
        """Lowers the limit of a whole tensor if one of its rows or channels is over its own."""
        if not distance.slices:
            return whole
        floors = [self.baseline.slice_floors(slot, fixed) for slot in match.slots]
        # In float32, against a baseline in float64, each floor is so many times as large.
        coarser = self._one_rounding(match) / rounding(match.dtype)
        least = SLICE_ROUNDINGS * self._one_rounding(match)
        limits = {
            (tensor, number): max(
                least, SLICE_MARGIN * self._from_floor(coarser * known.at(number))
            )
            for tensor, number in distance.slices
            if (known := floors[tensor])
        }
        if not limits:
            return replace(whole, unjudged_slice=max(distance.slices.values()))
        tensor, number = at = max(
            limits, key=lambda at: distance.slices[at] / (limits[at] or SMALLEST)
        )
        gap = Gap(
            name_slice(match.slots[tensor].value.shape, number), distance.slices[at], limits[at]
        )
        if not gap.is_fault or any(self.baseline.spread(slot, fixed) for slot in match.slots):
            return whole
        return replace(
            whole, value=distance.error / gap.excess, of_whole=whole.value, worst_slice=gap
        )

    def _of_whole(self, match: TensorMatch, distance: Distance, fixed: Set[Slot]) -> Limit:
        cheap = self.cheap(match) if distance.allowed is None else distance.allowed
        if distance.error <= cheap:
            return Limit(cheap)
        floor = self._one_rounding(match)
        if floor and distance.allowed is None:
            measured = max(self._floor(slot, fixed) for slot in match.slots)
            floor = max(floor, measured) if math.isfinite(measured) else floor
        elif is_16_bit(self.precision) and distance.allowed is None:
            # In 16 bits near scores tie, and an index that is chosen by them may flip.
            flips = (
                self.baseline.low_precision_floor(s, fixed, self.precision) for s in match.slots
            )
            floor = max(each if each and math.isfinite(each) else 0.0 for each in flips)
        limit = self._from_floor(floor) if distance.allowed is None else distance.allowed
        if distance.error <= limit and floor < COARSE_FLOOR:
            return Limit(limit, floor)
        spread = max(self.baseline.spread(slot, fixed) for slot in match.slots)
        if spread > max(UNTRUSTED_SPREAD, self.cheap(match)):
            return Limit(cheap, None, spread, is_trusted=False)
        if distance.allowed is None:
            limit = max(limit, SPREADS * spread)
        return Limit(limit, floor, spread)

    def _floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        coarser = rounding(self.precision) / rounding(self.baseline_precision)
        in_16_bits = None
        if is_16_bit(self.precision) and (coarser > 1 or is_16_bit(slot.value.dtype)):
            # A right port may spell out in 16 bits what the baseline's kernel does in float32.
            in_16_bits = self.baseline.low_precision_floor(slot, fixed, self.precision)
        if in_16_bits is not None and not is_16_bit(self.baseline_precision):
            return in_16_bits
        return max(self.baseline.floor(slot, fixed) * coarser, in_16_bits or 0)

    def _one_rounding(self, match: TensorMatch) -> float:
        if not is_float(match.dtype):
            return 0.0
        # The dtype that the target gives this very tensor does not count: it may be the fault.
        is_less_precise = self.precision != self.baseline_precision
        return rounding(self.precision if is_less_precise else match.dtype)

    def _from_floor(self, floor: float) -> float:
        if isinstance(self.tolerance, Tolerance) and self.tolerance.floors is not None:
            return self.tolerance.floors * floor
        if is_16_bit(self.precision) and floor > COARSE_FLOOR:
            return FLOORS_IN_16_BITS * floor
        limit = min(FLOORS * floor, max(FLOORS_WHEN_LARGE * floor, LARGE_LIMIT))
        return limit if floor > PURE_NOISE else min(limit, LARGEST_LIMIT)
