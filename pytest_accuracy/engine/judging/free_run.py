"""The free run, in which errors are carried along. Chosen faults may be taken out on the way."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np

from pytest_accuracy.engine.judging.gaps import Distance
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.limits import Limits
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics.difference import is_near, masked_positions, relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.thresholds import AMPLIFICATION, AMPLIFIED_ERROR
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.runner import ForwardRunner, Observer, Replacement, Seen
from pytest_accuracy.traces.structure import Module

Disturbance = Callable[[Array, Array], Array]
"""From the baseline's tensor and the target's, the one to go on with."""


def amplify(expected: Array, actual: Array) -> Array:
    """A mask that only one side has added by now is no error to scale."""
    is_masked = masked_positions(expected) | masked_positions(actual)
    with np.errstate(all="ignore"):
        factor = max(AMPLIFICATION, AMPLIFIED_ERROR / (relative_error(expected, actual) or 1))
        larger = expected + factor * (actual - expected)
    return np.where(is_masked, actual, larger).astype(actual.dtype)


def scramble(_expected: Array, actual: Array) -> Array:
    return np.asarray(np.random.default_rng(0).standard_normal(actual.shape), actual.dtype)


class FreeRun(Observer):
    """A corrected boundary has its own error subtracted, so that what it inherits passes on."""

    def __init__(
        self,
        boundaries: Iterable[Boundary],
        limits: Limits,
        corrected: Collection[Boundary] = (),
        replaced: Collection[Boundary] = (),
        disturbed: Collection[Boundary] = (),
        disturb: Disturbance = amplify,
        only_final: bool = False,
    ) -> None:
        super().__init__()
        self.distances: dict[Key, Distance] = {}
        self.before_correction: dict[Key, float] = {}
        """The error of each replaced fault, as the run made it."""
        self.blocked: list[int] = []
        """The order of each boundary at which an inherited error was wiped out, not passed on."""
        self.crash: ModelCrashed | None = None
        self.ties: list[Module] = []
        self._limits, self.corrected = limits, corrected
        # By key, since this run makes calls of its own.
        self._replaced = {each.slot.key for each in replaced}
        self._disturbed = {each.slot.key for each in disturbed}
        self._changed = {each.slot.key for each in corrected} | self._replaced | self._disturbed
        self._boundaries = {each.slot.key: each for each in boundaries}
        self._has_faults = any(each.state == "fault" for each in self._boundaries.values())
        self._only_final, self._disturb = only_final, disturb

    def of(self, target: ForwardRunner) -> FreeRun:
        run = target.run(self)
        self.crash, self.ties = run.crash, run.ties
        return self

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        new = {}
        for name, tensor in tensors.items():
            boundary = self._boundaries.get(key := Slot(call, end, name).key)
            is_changed = key in self._changed
            is_wanted = end == "output" or (boundary is not None and boundary.state == "fault")
            is_wanted &= not (self._only_final and call.parent)
            if boundary is None or not (is_changed or is_wanted):
                continue
            array, expected = tensor.array, boundary.match.read()
            if key in self._replaced and boundary.state == "fault":
                found = self._limits.distance(boundary.match, array, expected, False)
                self.before_correction[key] = found.error
            if is_changed:
                array = self._correct(boundary, boundary.match.within(array), expected)
                if boundary.replaced_as:
                    new[name] = boundary.replacement(array)
            slices = self._has_faults or boundary.is_final  # Only then is it judged in this run.
            self.distances[key] = self._limits.distance(boundary.match, array, expected, slices)
        return new

    def _correct(self, boundary: Boundary, array: Array, expected: Array) -> Array:
        if boundary.slot.key in self._disturbed:
            return self._disturb(expected, array)
        limit = self._limits.cheap(boundary.match)
        if boundary.actual is None or is_near(expected, array, min(boundary.error, 1e-2) / 30):
            return array  # It differed only because of a replacement before it.
        actual = boundary.match.within(boundary.actual.read())
        has_moved = not is_near(actual, array, limit)
        if boundary.slot.key in self._replaced or not (has_moved or boundary.distance.problem):
            return expected
        is_number = is_float(array.dtype.name) and array.shape == actual.shape
        if boundary.distance.problem or not is_number:
            self.blocked.append(boundary.order)
            return expected
        with np.errstate(all="ignore"):
            inherited = np.nan_to_num(array.astype(np.float64) - actual, nan=0.0)
            return np.asarray(expected + inherited).astype(expected.dtype)
