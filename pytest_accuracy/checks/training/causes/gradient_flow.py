"""One backward pass in which every layer of the target is handed the baseline's gradient.

What differs at a layer's input is then that layer's own error, and what differs at its output
is the error of the caller's code after it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.layerwise import comparable
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.pairing.matcher import CallMatch
from pytest_accuracy.engine.pairing.slots import TensorMatch, agrees, match_slots, tensor_matches
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.steps import Pass

FAINTEST_REPEAT = 0.01
"""As a share of the worst error. A smaller gap in a similar layer comes from a ReLU that flips."""


@dataclass
class GradientFlow:
    fault: TrainingFault
    call_matches: Mapping[Call, CallMatch]
    index: int
    forward_pass: Pass
    expected: dict[Slot, Value]
    """In the order of the forward pass."""

    def __post_init__(self) -> None:
        self.limit = self.fault.sides.fit_limit
        self.actual = self.run()

    @classmethod
    def of(cls, fault: TrainingFault, index: int) -> GradientFlow | None:
        original, passes = fault.pair.original, fault.target_step.passes
        baseline = fault.sides.baseline.flow(original, index)
        if index >= len(passes) or not baseline:
            return None
        with fault.diagnosis.forward_sides_at(fault.pair, index) as forward_sides:
            if forward_sides is None:
                return None
            measurement = measure(forward_sides)
            arguments = comparable(forward_sides.baseline, passes[index])
        given = original.passes[index].cotangents
        names = {each.slot.name: each.match.slots[0].name for each in measurement.finals}
        cotangents = {name: given[match] for name, match in names.items() if match in given}
        forward_pass = replace(passes[index], arguments=arguments, cotangents=cotangents)
        expected = {
            slot: gradient
            for slot, match in _equal_slots(measurement, measurement.calls[0], fault.sides.near)
            if (gradient := _gradient(measurement.call_matches[slot.call], slot, match, baseline))
        }
        return cls(fault, measurement.call_matches, index, forward_pass, expected)

    def run(self) -> dict[Slot, Value]:
        given = {slot.key: each for slot, each in self.expected.items()}
        found = self.fault.target.flow(self.fault.target_step, self.index, self.forward_pass, given)
        return {slot: found[slot.key] for slot in self.expected if slot.key in found}

    def gap(self, slot: Slot, actual: Mapping[Slot, Value]) -> Gap:
        error = relative_error(self.expected[slot].read(), actual[slot].read())
        return Gap(slot.call.module.path, error, self.limit)

    def is_stopped(self, slot: Slot) -> bool:
        return not self.actual[slot].read().any() and bool(self.expected[slot].read().any())

    def scope(self, slot: Slot) -> Call:
        """The paired call whose backward made this gradient."""
        start = slot.call if slot.end == "input" else slot.call.parent or slot.call
        return next(each for each in start.lineage() if each in self.call_matches)

    def faulty(self) -> list[Slot]:
        """The slot with the worst fault, followed by the same fault in other layers."""
        errors, was_stopped = {}, False
        for slot in reversed(self.actual):
            is_stopped, gap = self.is_stopped(slot), self.gap(slot, self.actual)
            # Nothing can be handed to a layer that no gradient reaches, nor to those before it.
            if gap.is_fault and not (is_stopped and was_stopped):
                errors[slot] = math.inf if is_stopped else gap.error
            was_stopped = is_stopped
        ranked = sorted(errors, key=lambda slot: -errors[slot])
        return [
            slot
            for slot in ranked
            if self._sort(slot) == self._sort(ranked[0])
            and errors[slot] >= errors[ranked[0]] * FAINTEST_REPEAT
        ]

    def _sort(self, slot: Slot) -> tuple[object, ...]:
        return self.scope(slot).module.type, slot.end == "output" and slot.call.site


def _equal_slots(
    measurement: Measurement, call: Call, near: float
) -> Iterator[tuple[Slot, TensorMatch]]:
    """The inputs and outputs that have the baseline's values, where gradients can be compared."""

    def at(end: End) -> Iterator[tuple[Slot, TensorMatch]]:
        if call_match := measurement.call_matches.get(call):
            arrays = {name: value.read() for name, value in call.values(end).items()}
            baseline = tensor_matches(call_match.calls, end, call_match.fusion)
            free = {each.slot.name for each in measurement.at(call, end) if each.state != "ok"}
            for name, found in match_slots(arrays, baseline, near, is_final=False).items():
                if name not in free and agrees(found, arrays[name], near):
                    yield Slot(call, end, name), found

    yield from at("input")
    for child in call.children:
        yield from _equal_slots(measurement, child, near)
    yield from at("output")


def _gradient(
    call_match: CallMatch, slot: Slot, match: TensorMatch, flow: Mapping[Key, Value]
) -> Value | None:
    """The baseline's gradient at this slot, in the target's layout."""
    first = match.slots[0]
    keys = [Slot(call, slot.end, first.name).key for call in call_match.calls]
    is_part = slot.end == "input" and call_match.fusion and call_match.fusion.part is not None
    if is_part or not all(key in flow for key in keys):
        return None
    values = [flow[key] for key in keys]
    if slot.end == "input" and len(values) > 1:  # Layers that the target fuses share one input.
        values = [Value.of(np.sum([each.read() for each in values], 0))]
    slots = (Slot(replace(first.call, outputs={"": value}), "output", "") for value in values)
    return Value(match.shape, values[0].dtype, replace(match, slots=tuple(slots)).read)
