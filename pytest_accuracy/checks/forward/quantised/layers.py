"""One call of a quantised layer: its error, the error that it should have, and its float form."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.side_calls import outputs_on
from pytest_accuracy.engine.pairing.matcher import FOLDED
from pytest_accuracy.numerics.dtypes import Array, is_float, rounding, widen
from pytest_accuracy.numerics.thresholds import DYNAMIC_LEVELS
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Call, Slot
from pytest_accuracy.traces.changes import KeepInFloat
from pytest_accuracy.traces.runner import Ability
from pytest_accuracy.traces.structure import Grid, Weight


@dataclass(eq=False)
class LayerCall:
    measurement: Measurement
    call: Call
    weights: list[Weight]
    """Its quantised ones."""

    @property
    def grid(self) -> Grid:
        assert self.weights[0].grid is not None
        return self.weights[0].grid

    @cached_property
    def outputs(self) -> list[Boundary]:
        found = self.measurement.at(self.call, "output")
        return [each for each in found if is_float(each.match.dtype) and not each.has_other_shape]

    @property
    def error(self) -> float | None:
        return max((each.error for each in self.outputs), default=None)

    @cached_property
    def expected_error(self) -> float | None:
        """For one product or lookup. Each rounding adds a variance of its step squared over 12.

        None for a static layer, which clips at a calibrated range as well.
        """
        grid, inputs = self.grid, self.measurement.at(self.call, "input")
        is_simple = len(self.weights) == len(self.outputs) == 1 and not self.call.children
        if grid.scale is None or grid.activations == "static" or not is_simple:
            return None
        floats = [widen(each.match.read()) for each in inputs if is_float(each.match.dtype)]
        if not inputs or floats[1:] or not all(each.size for each in floats):
            return None
        weight, variance = self.weights[0].value, _mean_square(grid.scale) / 12
        for given in floats:
            span = max(given.max(), 0) - min(given.min(), 0)
            step = span / DYNAMIC_LEVELS if grid.activations == "dynamic" else 0.0
            each = variance * _mean_square(given) + step**2 / 12 * _mean_square(weight.read())
            variance = each * math.prod(weight.shape[1:])
        size = _mean_square(widen(self.outputs[0].match.read()))
        if not 0 < size < math.inf:
            return None
        return math.sqrt(variance / size) + rounding(self.measurement.limits.precision)

    @property
    def can_run_in_float(self) -> bool:
        baseline = self.measurement.sides.baseline
        is_paired = bool(self.outputs) and self.call.parent is not None
        if not (is_paired and baseline.can(Ability.RERUN)):
            return False
        reached = {*self._paired, *self._baseline_calls_from(self._paired[0])}
        slots = (slot for each in self.outputs for slot in each.match.slots)
        return all(slot.end == "output" and slot.call in reached for slot in slots)

    def in_float(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """What the baseline's layer makes of these inputs of the target's."""
        given = {}
        for boundary in self.measurement.at(self.call, "input"):
            match, actual = boundary.match, inputs.get(boundary.slot.name)
            fits = actual is not None and actual.shape == match.shape
            if actual is not None and fits and not np.array_equal(actual, match.read()):
                given[match.slots[0].name] = Value.of(match.as_baselines(actual)[0])
        return {
            each.slot.name: each.match.arranged(
                [self._again(s, given).read() for s in each.match.slots]
            )
            for each in self.outputs
        }

    def _again(self, slot: Slot, given: Mapping[str, Value]) -> Value:
        """Runs the baseline from this layer's match on, as far as the slot."""
        if not given:
            return slot.value
        first, baseline = self._paired[0], self.measurement.sides.baseline
        is_fused = (
            len(self._paired) > 1 and self.measurement.call_matches[self.call].method != FOLDED
        )
        outputs: Mapping[str, Value] = {}
        for call in [slot.call] if is_fused else self._baseline_calls_from(first):
            fed = dict(zip(call.inputs, outputs.values(), strict=False)) if outputs else given
            outputs = outputs_on(
                baseline, replace(call, inputs={**call.inputs, **fed}, copy_of=call)
            )
            if call is slot.call:
                break
        return outputs[slot.name]

    @property
    def _paired(self) -> list[Call]:
        match = self.measurement.call_matches.get(self.call)
        return match.calls if match else []

    def _baseline_calls_from(self, first: Call) -> list[Call]:
        """It and the next few that are not its own children."""
        later = self.measurement.sides.baseline.calls[first.position : first.position + 64]
        return [each for each in later if each is first or first not in each.lineage()][:4]


def layer_calls(measurement: Measurement) -> Iterator[LayerCall]:
    """A layer that is never called, such as attention's projection, counts as its caller."""
    called = {call.module for call in measurement.calls}
    held: dict[object, list[Weight]] = {}
    for weight in measurement.sides.quantised:
        module = next((each for each in weight.owner.lineage() if each in called), None)
        if weight.value.shape[1:] and (module is weight.owner or (module and module.builtin)):
            held.setdefault(module, []).append(weight)
    for call in (each for each in measurement.calls if each.module in held):
        yield LayerCall(measurement, call, held[call.module])


def keeping_in_float(layers: list[LayerCall], label: str, is_fix: bool = False) -> KeepInFloat:
    functions = {(each.call.module.path, each.call.index): each.in_float for each in layers}
    return KeepInFloat(functions, label=label, is_fix=is_fix)


def _mean_square(array: Array) -> float:
    return float(np.square(array).mean(dtype=np.float64))
