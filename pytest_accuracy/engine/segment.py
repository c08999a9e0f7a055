"""Reruns just the code that made one wrong tensor, which is all that an experiment needs.

That code is a segment: it runs from the last tensors that were replaced to the wrong one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.traces.calls import Call, End, Operation, Slot
from pytest_accuracy.traces.runner import SEED, Observer, Replacement, Seen, Stop
from pytest_accuracy.traces.structure import Module


@dataclass(frozen=True)
class Segment:
    measurement: Measurement
    boundary: Boundary
    scope: Call
    """The target's call that is repeated."""
    is_free: bool = False
    """Run the scope's children too, and replace nothing."""

    @classmethod
    def ending_at(cls, measurement: Measurement, boundary: Boundary) -> Segment:
        return cls(measurement, boundary, measurement.scope_of(boundary))

    @property
    def baseline_calls(self) -> list[Call]:
        """The match of `scope`. There are several where the target fuses them."""
        return self.measurement.call_matches[self.scope].calls

    @property
    def baseline_call(self) -> Call:
        return self.baseline_calls[0]

    def enclosing(self) -> Segment | None:
        """From the enclosing paired call on, to reach what made an input that was not replaced."""
        callers = list(self.scope.lineage())[1:]
        scope = next((c for c in callers if c in self.measurement.call_matches), None)
        return replace(self, scope=scope) if scope else None

    def is_cut_out(self, call: Call) -> bool:
        """Whether this call is judged on its own, so that its code is not in the segment."""
        outputs, isolates = self.measurement.at(call, "output"), self.measurement.sides.isolates
        is_replaced = bool(outputs) and all(each.replaced_as or not isolates for each in outputs)
        if self.boundary.slot.is_written:  # Any call may be the one that writes it.
            return False
        return is_replaced and not self.is_free and call not in self.boundary.slot.call.lineage()

    def modules(self) -> list[Module]:
        """The target's modules whose code or weights the segment may use."""
        end = self.boundary.slot.call
        found, pending = [], [self.scope]
        called: set[Module] = set()
        for call in pending:
            called.update(child.module for child in call.children)
            found.append(call.module)
            pending += [
                child
                for child in call.children
                if not self.is_cut_out(child)
                and not (self.boundary.slot.end == "input" and child.position >= end.position)
            ]
        uncalled = [child for module in found for child in module.children if child not in called]
        idle = [m for child in uncalled if called.isdisjoint(child.walk()) for m in child.walk()]
        return list(dict.fromkeys(found + idle))

    def rerun(self, seed: int = SEED, traced: bool = False) -> Rerun:
        """Under the changes that the target has now."""
        return Rerun(self, seed, traced)

    def spoils_others(self) -> bool:
        """Whether, as the target now is, a tensor of the scope that was right has become wrong."""
        rerun = _ToTheEnd(self)
        rerun.run.without_crash()
        return rerun.is_spoilt

    def baseline_operations(self) -> list[Operation]:
        matches = self.measurement.call_matches
        judged = (call for call in self.scope.walk() if call in matches and self.is_cut_out(call))
        cut_out = {each for call in judged for each in matches[call].calls}
        # The port may compute outside a block what the baseline computes within it.
        cut_out -= set(self.boundary.match.slots[0].call.lineage())
        trace = self.measurement.sides.baseline.operations
        return [op for call in self.baseline_calls for op in trace(call, cut_out.__contains__)]


class Rerun(Observer):
    """Making one runs the segment."""

    result: Array | None = None
    """The tensor that the segment made; None if it did not get that far."""

    def __init__(self, segment: Segment, seed: int = SEED, traced: bool = False) -> None:
        self._segment, self._measurement = segment, segment.measurement
        super().__init__(self._measurement.sides.store if traced else None)
        self.run = self._measurement.sides.target.repeat(segment.scope, self, seed)

    def skips(self, call: Call) -> bool:
        return self._segment.is_cut_out(call)

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        watched = self._segment.boundary.slot
        if (call, end) == watched[:2] and watched.name in tensors:
            self.result = tensors[watched.name].array.copy()
            raise Stop
        return self._replacements(call, end, tensors)

    def _replacements(self, call: Call, end: End, names: Iterable[str]) -> dict[str, Replacement]:
        if self._segment.is_free or (call is self._segment.scope and end == "input"):
            return {}
        found = (self._measurement.boundaries.get(Slot(call, end, name)) for name in names)
        return {
            each.slot.name: each.replacement(each.match.read())
            for each in found
            if each and each.replaced_as and each.distance.differs
        }


class _ToTheEnd(Rerun):
    """Goes on past the wrong tensor, and checks the tensors that were right."""

    is_spoilt = False

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        for boundary in self._measurement.at(call, end):
            if boundary.state == "ok" and (tensor := tensors.get(boundary.slot.name)):
                limits = self._measurement.limits
                found = limits.distance(boundary.match, tensor.array, slices=False)
                self.is_spoilt |= found.error > limits.near
        return self._replacements(call, end, tensors)
