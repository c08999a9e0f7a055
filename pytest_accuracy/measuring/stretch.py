"""Reruns just the code that made one wrong tensor, which is what an experiment needs."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pytest_accuracy.measuring.isolation import Boundary, Isolation, hand_over
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.operations import Intervention, Operation, Tracing
from pytest_accuracy.measuring.walk import Stop, Tensors, can_skip
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.runtimes.model import SEED
from pytest_accuracy.runtimes.structure import Module


@dataclass(frozen=True)
class Stretch:
    measurement: Measurement
    boundary: Boundary
    scope: Call
    """The target's call that is repeated."""
    is_free: bool = False
    """Run the scope's children too, and replace nothing."""

    @classmethod
    def ending_at(cls, measurement: Measurement, boundary: Boundary) -> Stretch:
        return cls(measurement, boundary, measurement.isolation.scope_of(boundary))

    @property
    def partners(self) -> list[Call]:
        return self.measurement.isolation.partners[self.scope].calls

    def wider(self) -> Stretch | None:
        """From the enclosing paired call on, to reach what made an input that was not replaced."""
        enclosing = list(self.scope.lineage())[1:]
        scope = next((c for c in enclosing if c in self.measurement.isolation.partners), None)
        return replace(self, scope=scope) if scope else None

    def is_cut_out(self, call: Call) -> bool:
        """Whether this call's result is the baseline's, so that its code is not in the stretch."""
        outputs = self.measurement.isolation.at(call, "output")
        is_replaced = bool(outputs) and all(each.handed_as for each in outputs)
        return is_replaced and not self.is_free and call not in self.boundary.slot.call.lineage()

    def modules(self) -> list[Module]:
        """The target's modules whose code or weights the stretch may use."""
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

    def run(self, intervention: Intervention | None = None, seed: int = SEED) -> Array | None:
        """The tensor that the stretch makes now; None if it no longer gets that far."""
        rerun = _Rerun(self)
        rerun.intervention = intervention
        rerun.repeat(self.scope, seed)
        return rerun.result

    def spoils_others(self) -> bool:
        """Whether, as the target now is, a tensor of the scope that was right has become wrong."""
        rerun = _ToTheEnd(self)
        rerun.repeat(self.scope)
        return rerun.is_spoilt

    def trace(self) -> list[Operation]:
        rerun = _Rerun(self)
        rerun.store = self.measurement.sides.store
        rerun.repeat(self.scope)
        return rerun.operations

    def baseline_trace(self) -> list[Operation]:
        partners = self.measurement.isolation.partners
        cut_out = {
            theirs
            for call in self.scope.walk()
            if call in partners and self.is_cut_out(call)
            for theirs in partners[call].calls
        }
        # The port may compute outside a block what the baseline computes within it.
        cut_out -= set(self.boundary.counterpart.slots[0].call.lineage())
        baseline = self.measurement.sides.baseline
        return [
            op for call in self.partners for op in baseline.operations(call, cut_out.__contains__)
        ]


class _Rerun(Tracing):
    def __init__(self, stretch: Stretch) -> None:
        self._isolation: Isolation = stretch.measurement.isolation
        super().__init__(self._isolation.model)
        self._stretch = stretch
        self.result: Array | None = None

    def skips(self, call: Call) -> bool:
        return self._stretch.is_cut_out(call) and can_skip(call)

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        watched = self._stretch.boundary.slot
        if (call, end) == watched[:2] and watched.name in tensors:
            self.result = self.array(tensors[watched.name]).copy()
            raise Stop
        return self._replacements(call, end, tensors)

    def _replacements(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        if self._stretch.is_free or (call is self._stretch.scope and end == "input"):
            return {}
        new = {}
        for name, tensor in tensors.items():
            boundary = self._isolation.boundaries.get(Slot(call, end, name))
            if boundary and boundary.handed_as and boundary.error:
                new[name] = hand_over(self, boundary, tensor, boundary.counterpart.read())
        return new


class _ToTheEnd(_Rerun):
    is_spoilt = False

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        limits = self._stretch.measurement.limits
        for boundary in self._isolation.at(call, end):
            if boundary.state == "ok" and (tensor := tensors.get(boundary.slot.name)) is not None:
                gap = limits.gap(boundary.counterpart.read(), self.array(tensor))
                self.is_spoilt |= gap.error > limits.near
        return self._replacements(call, end, tensors)
