"""Compares two runs that cannot be repeated, so that every error is carried along.

The first tensor over its limit is then a fault, and a later one only where the error leaps.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.limits import Gap, Limits, precision_of
from pytest_accuracy.measuring.recorded import StoredBaseline
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.pairing.matcher import Matcher, Partner
from pytest_accuracy.pairing.slots import (
    Counterpart,
    counterparts,
    is_other_form_of_mask,
    match_slots,
)
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.recordings.forward import Run, slots_in_order, slots_of
from pytest_accuracy.recordings.summaries import Summarised, estimated_difference, summarised
from pytest_accuracy.settings import Settings, Tolerance

LEAP = 30
GROWTH = 10
"""How much right layers may magnify an error that no measured floor allows for."""
STATISTICS_LIMIT = 1e-4  # A norm summed in float32 is itself off by up to 1e-5.
State = Literal["ok", "fault", "inherited", "boundary", "accepted", "ignored", "untrusted"]


@dataclass(eq=False)
class Reading:
    """One of the target's tensors beside the baseline's."""

    slot: Slot
    counterpart: Counterpart
    gap: Gap
    scope: Call
    """The target's paired call whose code made it."""
    limit: float = 0.0
    state: State = "ok"
    inherited: float = 0.0
    """The largest error before it."""

    @property
    def error(self) -> float:
        return self.gap.error


class FreeRuns:
    def __init__(self, baseline: Run, target: Run, settings: Settings) -> None:
        self.baseline, self.target, self.settings = baseline, target, settings
        self.is_summarised = _has_summaries(baseline) or _has_summaries(target)
        if self.is_summarised:
            if isinstance(settings.tolerance, Tolerance) and settings.tolerance.rtol is not None:
                raise CannotCheck(
                    "rtol and atol hold for each element, and here only summaries of the tensors "
                    "are stored. Use the tolerance 'auto' or 'exact', or store whole tensors."
                )
            _summarise(baseline)
            _summarise(target)
        precisions = (precision_of(run.structure, run.calls) for run in (baseline, target))
        self._limits = Limits(StoredBaseline(baseline), settings.tolerance, *precisions)
        sides = baseline.structure, baseline.calls, target.structure
        self.links, self.names = pair_weights(*sides, lambda: target.calls, settings.mapping, True)
        self._matcher = Matcher(*sides, self.links, self.names, self._limits.near, lambda _: None)
        self.partners = self._matcher.partners
        self.readings = {each.slot: each for each in self._walk(target.calls[0])}
        self._judge()

    def having(self, *states: State) -> list[Reading]:
        return [each for each in self.readings.values() if each.state in states]

    def outputs(self, call: Call) -> list[Reading]:
        """A dump has no entry for the model itself, so there its last layer stands in."""
        found = [self.readings[s] for s in slots_of(call, "output") if s in self.readings]
        if found or call.parent or call.outputs:
            return found
        last = [each for each in self.readings.values() if each.slot.end == "output"][-1:]
        return [each for reading in last for each in self.outputs(reading.slot.call)]

    def _walk(self, call: Call) -> Iterator[Reading]:
        inputs, outputs = _arrays(call, "input"), _arrays(call, "output")
        if partner := self._matcher.enter(call, inputs):
            yield from self._read(call, "input", inputs, partner)
        for child in call.children:
            yield from self._walk(child)
        if partner := partner or self._matcher.leave(call, inputs, outputs):
            yield from self._read(call, "output", outputs, partner)

    def _read(
        self, call: Call, end: End, arrays: dict[str, Array], partner: Partner
    ) -> Iterator[Reading]:
        is_final = call.parent is None and end == "output"
        expected = counterparts(partner.calls, end, partner.fusion)
        start = call if end == "output" else call.parent or call
        scope = next(each for each in start.lineage() if each in self.partners)
        for name, theirs in match_slots(arrays, expected, self._limits.near, not is_final).items():
            slot = Slot(call, end, name)
            if self.is_summarised:
                gap = None if theirs.fusion else self._estimate(theirs, slot)
            elif call.parent and is_other_form_of_mask(theirs.read(), arrays[name]):
                gap = None
            else:
                gap = self._limits.gap(theirs.read(), arrays[name])
            if gap:
                yield Reading(slot, theirs, gap, scope)

    def _estimate(self, theirs: Counterpart, slot: Slot) -> Gap:
        expected, actual = summarised(theirs.slots[0].value), summarised(slot.value)
        found = estimated_difference(expected, actual, not (theirs.layout and theirs.layout.axes))
        if theirs.shape != actual.shape:
            found = replace(found, error=float("inf"), problem="shape")
        return Gap(found, 0.0 if self.settings.tolerance == "exact" else None)

    def _judge(self) -> None:
        self._set_limits()
        # Such as a mask with other axes. It is blamed only where nothing else can be.
        reshaped = [each for each in self.having("inherited") if self._is_reshaped_aside(each)]
        for reading in reshaped:
            reading.state = "boundary"
        self._find_origins()
        if reshaped and not self.having("fault"):
            for reading in reshaped:
                reading.state = "inherited"
            self._find_origins()

    def _is_reshaped_aside(self, reading: Reading) -> bool:
        """An input of another shape, beside one that agrees."""
        slot = reading.slot
        if slot.end != "input" or not slot.call.parent or reading.gap.difference.problem != "shape":
            return False
        beside = (self.readings.get(each) for each in slots_of(slot.call, "input"))
        return any(each and each.state == "ok" for each in beside)

    def _find_origins(self) -> None:
        worst = 0.0
        for reading in self.having("inherited", "ignored"):
            reading.inherited = worst
            if reading.state == "inherited" and self._is_drawn_elsewhere(reading, worst):
                reading.state = "boundary"
            elif reading.error > reading.limit:
                if reading.state == "inherited" and reading.error > LEAP * worst:
                    reading.state = "fault"
                worst = max(worst, reading.error)

    def _set_limits(self) -> None:
        """Whatever is over its limit is taken for inherited, until `_judge` finds its origin."""
        inputs, accept = frozenset(slots_of(self.baseline.calls[0], "input")), self.settings.accept
        rounded = accepted = 0.0
        for reading in self.readings.values():
            limit = self._limits.of(reading.counterpart, reading.gap, inputs)
            estimated = self._without_floors(reading, rounded)
            reading.limit = max(limit.value, estimated, GROWTH * accepted)
            allowed = (accept[each] for each in accept if self.matches(each, reading))
            if any(self.matches(pattern, reading) for pattern in self.settings.ignore):
                reading.state = "ignored"
            elif not limit.is_trusted:
                reading.state = "untrusted"
            elif reading.error <= reading.limit:
                rounded = max(rounded, reading.error)
            elif reading.error <= max(allowed, default=0):
                reading.state, accepted = "accepted", reading.error
            else:
                reading.state = "inherited"

    def _without_floors(self, reading: Reading, rounded: float) -> float:
        is_automatic = self.settings.tolerance == "auto" and is_float(reading.counterpart.dtype)
        if self.baseline.measured or not is_automatic:
            return 0.0
        values = reading.slot.value, reading.counterpart.slots[0].value
        is_rough = any(isinstance(v, Summarised) and v.summary.sketch is None for v in values)
        return max(min(GROWTH * rounded, self._limits.near / 10), STATISTICS_LIMIT * is_rough)

    def matches(self, pattern: str, reading: Reading) -> bool:
        calls = [*reading.scope.lineage(), *self.partners[reading.scope].call.lineage()]
        names = [call.module.path for call in calls]
        if reading.slot.call.parent is None and reading.slot.end == "output":
            names.append(reading.slot.name)
        return any(name and fnmatchcase(name, pattern) for name in names)

    def _is_drawn_elsewhere(self, reading: Reading, inherited: float) -> bool:
        """Another quantity altogether, of which an enclosing call's result shows nothing."""
        if reading.error <= self._limits.near and is_float(reading.counterpart.dtype):
            return False
        for call in list(reading.slot.call.lineage())[reading.slot.end == "output" :]:
            outputs = self.outputs(call)
            allowed = min(LEAP * inherited, self._limits.near)
            holds = all(each.error <= max(each.limit, allowed) for each in outputs)
            if holds and any(is_float(each.counterpart.dtype) for each in outputs):
                return True
        return False


def _arrays(call: Call, end: End) -> dict[str, Array]:
    return {name: value.read() for name, value in call.values(end).items()}


def _has_summaries(run: Run) -> bool:
    return any(isinstance(slot.value, Summarised) for slot in slots_in_order(run.calls[0]))


def _summarise(run: Run) -> None:
    done: dict[object, Summarised] = {}
    for slot in list(slots_in_order(run.calls[0])):
        if slot.value not in done:
            done[slot.value] = summarised(slot.value)
        slot.call.values(slot.end)[slot.name] = done[slot.value]
    for weight in run.structure.weights:
        weight.value = summarised(weight.value)
