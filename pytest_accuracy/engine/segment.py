"""Reruns just the code that made one wrong tensor, which is all that an experiment needs.

That code is a segment: it runs from the last tensors that were replaced to the wrong one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.traces.calls import Call, End, Operation, Slot
from pytest_accuracy.traces.runner import SEED, Observer, Replacement, Run, Seen, Stop
from pytest_accuracy.traces.structure import Module


@dataclass(frozen=True)
class Segment:
    measurement: Measurement
    boundary: Boundary
    scope: Call
    """The target's call that is repeated."""
    is_free: bool = False
    """Run the scope's children too, and replace nothing."""
    is_joined: bool = False
    """Run the scope's children too, and replace a tensor only while the run is on course. A step
    that has moved across a layer is then one fault, and not one before the layer and one after."""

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
        if self.boundary.slot.is_written or self.is_joined:  # Any call may write it.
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

    def baseline_operations(self) -> list[Operation]:
        trace, cut_out = self.measurement.sides.baseline.operations, self._cut_out_of_baseline()
        return [op for call in self.baseline_calls for op in trace(call, cut_out.__contains__)]

    def rerun_baseline(self) -> list[Run]:
        repeat, cut_out = self.measurement.sides.baseline.repeat, self._cut_out_of_baseline()
        return [repeat(call, _Skipping(cut_out)).without_crash() for call in self.baseline_calls]

    def _cut_out_of_baseline(self) -> set[Call]:
        matches = self.measurement.call_matches
        judged = (call for call in self.scope.walk() if call in matches and self.is_cut_out(call))
        cut_out = {each for call in judged for each in matches[call].calls}
        # The port may compute outside a block what the baseline computes within it.
        return cut_out - set(self.boundary.match.slots[0].call.lineage())


class _Skipping(Observer):
    def __init__(self, calls: set[Call]) -> None:
        super().__init__()
        self._calls = calls

    def skips(self, call: Call) -> bool:
        return call in self._calls


class Rerun(Observer):
    """Making one runs the segment."""

    result: Array | None = None
    """The tensor that the segment made; None if it did not get that far."""

    def __init__(
        self,
        segment: Segment,
        seed: int = SEED,
        traced: bool = False,
        earlier: Set[Slot] = frozenset(),
    ) -> None:
        self.on_the_way: dict[Slot, Value] = {}
        """What it made for the `earlier` slots, before each was replaced."""
        self._earlier, self._store = earlier, Store(segment.measurement.sides.store.budget_mb / 4)
        self._segment, self._measurement = segment, segment.measurement
        self._off_course: set[Call] = set()
        super().__init__(self._measurement.sides.store if traced else None)
        self.run = self._measurement.sides.target.repeat(segment.scope, self, seed)

    def skips(self, call: Call) -> bool:
        return self._segment.is_cut_out(call)

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        watched = self._segment.boundary.slot
        for name, tensor in tensors.items() if self._earlier else ():
            if (slot := Slot(call, end, name)) in self._earlier:
                self.on_the_way[slot] = self._store.keep(tensor.array)
        if (call, end) == watched[:2] and watched.name in tensors:
            self.result = tensors[watched.name].array.copy()
            raise Stop
        if self._segment.is_joined and not self._is_on_course(call, end, tensors):
            return {}
        return self._replacements(call, end, tensors)

    def _is_on_course(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> bool:
        """Whether this is the scope's child, or inside one, that was given the right inputs."""
        if end == "input" and call.parent is self._segment.scope:
            limits, given = self._measurement.limits, self._measurement.at(call, end)
            errors = (
                limits.distance(each.match, tensors[each.slot.name].array, slices=False).error
                for each in given
                if each.replaced_as and each.slot.name in tensors
            )
            if max(errors, default=0) > limits.near:
                self._off_course.add(call)
        return self._off_course.isdisjoint(call.lineage())

    def _replacements(self, call: Call, end: End, names: Iterable[str]) -> dict[str, Replacement]:
        if self._segment.is_free or (call is self._segment.scope and end == "input"):
            return {}
        found = (self._measurement.boundaries.get(Slot(call, end, name)) for name in names)
        return {
            each.slot.name: each.replacement(each.match.read())
            for each in found
            if each and each.replaced_as and each.distance.differs
        }
