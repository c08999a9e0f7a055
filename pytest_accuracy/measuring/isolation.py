"""The isolated run: every paired tensor of the target is compared, then replaced.

What differs at a call's output is then that module's own error, and what differs at its input
is the error of the caller's code since the last call.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_accuracy.measuring.limits import Gap, Limit, Limits
from pytest_accuracy.measuring.walk import Capture, Tensors, Walk
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.dtypes import Array, is_float, rounding
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.pairing.matcher import MOST_CONTENTS, Matcher, Partner
from pytest_accuracy.pairing.slots import (
    Counterpart,
    counterparts,
    is_other_form_of_mask,
    match_slots,
)
from pytest_accuracy.runtimes.model import Model

Key = tuple[str, int, End, str]
State = Literal["ok", "fault", "accepted", "ignored", "boundary", "untrusted"]


@dataclass(eq=False)
class Boundary:
    """One of the target's tensors that has a counterpart in the baseline."""

    slot: Slot
    counterpart: Counterpart
    gap: Gap
    order: int
    actual: Value | None = None
    """What the target made, kept where it differs."""
    handed_as: str | None = None
    """The dtype in which the baseline's value took its place; None where it was left free."""
    limit: Limit = field(default_factory=lambda: Limit(0.0))
    state: State = "ok"
    is_free: bool = False
    """The policy leaves it as it is, here or where this very tensor was first seen."""
    is_knock_on: bool = False
    """It follows a tensor of another shape, which could not be replaced."""

    def __repr__(self) -> str:
        return f"Boundary({self.slot.key} {self.gap.error:.1e} {self.state})"

    @property
    def error(self) -> float:
        return self.gap.error

    @property
    def is_final(self) -> bool:
        return self.slot.call.parent is None and self.slot.end == "output"


@dataclass(frozen=True)
class Policy:
    free: Set[Key] = frozenset()
    """Boundaries that are compared but not replaced."""
    force_shapes: bool = False
    """Also replace an output of another shape, so that the layers after it can be compared."""
    gentle: bool = False
    """Replace only what is near: for a model that crashes on a value of another meaning."""


def hand_over(walk: Walk, boundary: Boundary, tensor: Any, array: Array) -> Any:
    """The tensor to pass on in place of the target's own."""
    runtime = walk.runtime
    new = runtime.to_tensor(array, boundary.handed_as, runtime.device_of(tensor))
    is_alike = (runtime.dtype_of(tensor), tuple(tensor.shape)) == (boundary.handed_as, array.shape)
    # The caller may use a wrong input again, as a residual, which would look like a second fault.
    if boundary.slot.end == "input" and boundary.actual is not None and is_alike:
        walk.overwrite(tensor, new)
        return tensor
    return new


class Isolation(Capture):
    def __init__(
        self, target: Model, store: Store, matcher: Matcher, limits: Limits, policy: Policy
    ) -> None:
        super().__init__(target, store)
        self.boundaries: dict[Slot, Boundary] = {}
        self.partners = matcher.partners
        self._matcher, self._limits, self._policy = matcher, limits, policy
        self._parted: Boundary | None = None
        self._freed: dict[tuple[Value, int], Any] = {}

    def scope_of(self, boundary: Boundary) -> Call:
        """The paired call whose code made this tensor; the root for the model's own inputs."""
        call = boundary.slot.call
        start = call if boundary.slot.end == "output" else call.parent or call
        return next(each for each in start.lineage() if each in self.partners)

    def at(self, call: Call, end: End) -> list[Boundary]:
        found = (self.boundaries.get(Slot(call, end, name)) for name in call.values(end))
        return [boundary for boundary in found if boundary]

    def is_absorbed(self, boundary: Boundary) -> bool:
        """An input that was left as it is, from which the call made the right output."""
        outputs = self.at(boundary.slot.call, "output")
        is_right = bool(outputs) and all(each.state == "ok" for each in outputs)
        is_real = any(is_float(each.counterpart.dtype) for each in outputs)
        return boundary.slot.end == "input" and not boundary.handed_as and is_right and is_real

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        arrays = {name: self.array(tensor) for name, tensor in tensors.items()}
        if end == "input":
            partner = self._matcher.enter(call, arrays)
            call.writes_inputs = partner is not None and partner.call.writes_inputs
        elif (partner := self.partners.get(call)) is None:
            inputs = {name: value.read() for name, value in call.inputs.items()}
            partner = self._matcher.leave(call, inputs, arrays)
        matched = self._match(call, end, arrays, partner) if partner else {}
        new: dict[str, Any] = {}
        done: dict[int, str] = {}
        for name, tensor in tensors.items():
            slot = Slot(call, end, name)
            boundary = (
                self._compare(slot, tensor, arrays[name], matched[name])
                if name in matched
                else None
            )
            if boundary is None or boundary.handed_as is None:
                call.values(end)[name] = self.keep(tensor)
                continue
            counterpart, first = boundary.counterpart, done.setdefault(id(tensor), name)
            if first != name and _is_one_value(matched[first], counterpart):
                call.values(end)[name] = call.values(end)[first]
                new[name] = new.get(first, tensor)
                continue
            call.values(end)[name] = Value(counterpart.shape, counterpart.dtype, counterpart.read)
            if boundary.error or boundary.handed_as != arrays[name].dtype.name:
                if first != name:  # One tensor in two places, of which only this one is wrong.
                    tensor = self.runtime.like(tensor, arrays[name])
                new[name] = hand_over(self, boundary, tensor, counterpart.read())
        return new

    def _match(
        self, call: Call, end: End, arrays: dict[str, Array], partner: Partner
    ) -> dict[str, Counterpart]:
        near, is_root = self._limits.near, call.parent is None
        expected = counterparts(partner.calls, end, partner.fusion)
        matched = match_slots(arrays, expected, near, is_final=is_root and end == "output")
        for name, counterpart in list(matched.items()):
            if is_root or sampled_error(counterpart.read(), arrays[name]) <= near:
                continue
            if partner.method == MOST_CONTENTS or is_other_form_of_mask(
                counterpart.read(), arrays[name]
            ):
                del matched[name]
            elif partner.method == "contents":
                matched[name] = self._matcher.elsewhere(call, end, arrays[name]) or counterpart
        return matched

    def _compare(self, slot: Slot, tensor: Any, array: Array, counterpart: Counterpart) -> Boundary:
        gap = self._limits.gap(counterpart.read(), array)
        boundary = self.boundaries[slot] = Boundary(slot, counterpart, gap, len(self.boundaries))
        if gap.error > (self._limits.cheap(counterpart) if gap.allowed is None else gap.allowed):
            boundary.actual = self._store.keep(array)
        # A mask of another form reaches every layer, and must not take a run for each.
        identity = counterpart.slots[0].value, id(tensor)
        boundary.is_free = slot.key in self._policy.free or identity in self._freed
        if boundary.is_free and slot.end == "input":
            self._freed[identity] = tensor  # Held, so that no other gets its id.
        self._follow_shapes(boundary)
        if self._replaces(boundary):
            dtype, usual = array.dtype.name, self._limits.precision
            # A stray narrow tensor would round what it is handed, and blame the next layer.
            is_stray = rounding(dtype) > max(rounding(usual), rounding(counterpart.dtype))
            boundary.handed_as = usual if is_stray and not self._policy.gentle else dtype
        return boundary

    def _follow_shapes(self, boundary: Boundary) -> None:
        """An input of another shape spoils the rest of its caller, unless the callee absorbs it."""
        call, end, _ = boundary.slot
        has_parted = boundary.gap.difference.problem == "shape"
        if self._parted is None or self.scope_of(self._parted) not in call.lineage():
            is_origin = has_parted and end == "input" and call.parent is not None
            self._parted = boundary if is_origin and not boundary.is_free else None
        elif (call, end, has_parted) == (self._parted.slot.call, "output", False):
            self._parted = None
        else:
            boundary.is_knock_on = has_parted or call is self.scope_of(self._parted)

    def _replaces(self, boundary: Boundary) -> bool:
        if boundary.is_final or boundary.is_free:
            return False
        if boundary.gap.difference.problem == "shape":
            is_inside = self._parted and boundary.slot.call is not self.scope_of(self._parted)
            return self._policy.force_shapes and boundary.slot.end == "output" and not is_inside
        return not self._policy.gentle or boundary.error <= self._limits.near


def _is_one_value(one: Counterpart, other: Counterpart) -> bool:
    return one.slots[0].value is other.slots[0].value and one.layout == other.layout
