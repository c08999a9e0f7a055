"""The free run, in which errors are carried along, with chosen faults mended on the way."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.isolation import Boundary, Isolation, Key, hand_over
from pytest_accuracy.measuring.limits import Gap, Limits
from pytest_accuracy.measuring.walk import Tensors, Walk
from pytest_accuracy.numerics.difference import is_near, masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.pairing.calls import Call, End, Slot

AMPLIFICATION = 50
Disturbance = Callable[[Array, Array], Array]
"""From the baseline's tensor and the target's, the one to go on with."""


def amplify(expected: Array, actual: Array) -> Array:
    """A mask that only one side has added by now is no error to scale."""
    is_masked = masked_positions(expected) | masked_positions(actual)
    with np.errstate(all="ignore"):
        larger = expected + AMPLIFICATION * (actual - expected)
    return np.where(is_masked, actual, larger).astype(actual.dtype)


def scramble(_expected: Array, actual: Array) -> Array:
    return np.asarray(np.random.default_rng(0).standard_normal(actual.shape), actual.dtype)


class Carry(Walk):
    """A mended boundary has its own error subtracted, so that what it inherits passes on."""

    def __init__(
        self,
        isolation: Isolation,
        limits: Limits,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        mended: Collection[Boundary] = (),
        replaced: Collection[Boundary] = (),
        disturbed: Collection[Boundary] = (),
        disturb: Disturbance = amplify,
        only_final: bool = False,
    ) -> None:
        super().__init__(isolation.model)
        self.gaps: dict[Key, Gap] = {}
        self.blocked: list[int] = []
        """The order of each boundary at which an inherited error was wiped out, not passed on."""
        self.crash: ModelCrashed | None = None
        self._limits, self.mended = limits, mended
        # By key, since a boundary may be from an earlier isolated run.
        self._replaced = {each.slot.key for each in replaced}
        self._disturbed = {each.slot.key for each in disturbed}
        self._changed = {each.slot.key for each in mended} | self._replaced | self._disturbed
        self._boundaries = {slot.key: each for slot, each in isolation.boundaries.items()}
        self._only_final, self._disturb = only_final, disturb
        try:
            self.first(args, kwargs)
        except ModelCrashed as crash:
            self.crash = crash
        self.calls = []

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        new = {}
        for name, tensor in tensors.items():
            boundary = self._boundaries.get(key := Slot(call, end, name).key)
            is_changed = key in self._changed
            is_wanted = end == "output" or (boundary is not None and boundary.state == "fault")
            is_wanted &= not (self._only_final and call.parent)
            if boundary is None or not (is_changed or is_wanted):
                continue
            array, expected = self.array(tensor), boundary.counterpart.read()
            if is_changed:
                array = self._mend(boundary, array, expected)
                if boundary.handed_as:
                    new[name] = hand_over(self, boundary, tensor, array)
            self.gaps[key] = self._limits.gap(expected, array)
        return new

    def _mend(self, boundary: Boundary, array: Array, expected: Array) -> Array:
        if boundary.slot.key in self._disturbed:
            return self._disturb(expected, array)
        limit = self._limits.cheap(boundary.counterpart)
        if boundary.actual is None or is_near(expected, array, min(boundary.error, 1e-2) / 30):
            return array  # It differed only because of a replacement before it.
        actual = boundary.actual.read()
        has_moved = not is_near(actual, array, limit)
        if boundary.slot.key in self._replaced or not (
            has_moved or boundary.gap.difference.problem
        ):
            return expected
        is_number = is_float(array.dtype.name) and array.shape == actual.shape
        if boundary.gap.difference.problem or not is_number:
            self.blocked.append(boundary.order)
            return expected
        with np.errstate(all="ignore"):
            inherited = np.nan_to_num(array.astype(np.float64) - actual, nan=0.0)
            return np.asarray(expected + inherited).astype(expected.dtype)
