"""The isolated run: each paired tensor of the target is compared, and then replaced.

What differs at a call's output is then that module's own error. What differs at its input is the
error of the caller's code since the last call. Stored runs are read in the same way, but nothing
can be replaced in them.
"""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Literal

from pytest_accuracy.engine.judging.gaps import Distance
from pytest_accuracy.engine.judging.limits import Limit, Limits
from pytest_accuracy.engine.pairing.matcher import FOLDED, MOST_CONTENTS, Matcher
from pytest_accuracy.engine.pairing.outputs import EffectPair, OutputPairing
from pytest_accuracy.engine.pairing.slots import (
    TensorMatch,
    is_other_form_of_mask,
    match_slots,
    tensor_matches,
)
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.summaries import Summarised, estimated_difference, summarised
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.runner import Observer, Replacement, Seen

State = Literal["ok", "fault", "accepted", "ignored", "boundary", "untrusted", "inherited"]
"""A "boundary" differs only because the port divides the work differently. An error is "inherited"
if it comes from an earlier fault, in a run that could not be isolated."""


@dataclass(frozen=True, eq=False)
class Boundary:
    """One of the target's tensors that has a match in the baseline."""

    slot: Slot
    match: TensorMatch
    distance: Distance
    order: int
    actual: Value | None = None
    """What the target made. It is kept only where it differs."""
    replaced_as: str | None = None
    """The dtype in which the baseline's value took its place; None where it was left as it is."""
    is_free: bool = False
    """The policy leaves it as it is, here or where this very tensor was first seen."""
    is_shared: bool = False
    """The caller uses this tensor elsewhere too, and it is right there."""
    follows_other_shape: bool = False
    """It comes after a tensor of another shape, which could not be replaced."""
    limit: Limit = field(default_factory=lambda: Limit(0.0))
    state: State = "ok"
    accepted_as: str | None = None
    """The entry of `accept` that allows it."""
    accepted_when_carried: float = 0.0
    """For an output: the error that this entry allows it in a free run."""

    def __repr__(self) -> str:
        return f"Boundary({self.slot.key} {self.error:.1e} {self.state})"

    @property
    def error(self) -> float:
        return self.distance.error

    @property
    def has_other_shape(self) -> bool:
        return self.distance.problem == "shape"

    @property
    def is_final(self) -> bool:
        return self.slot.is_final

    @property
    def is_overwritten(self) -> bool:
        """The caller may use a wrong input again, as a residual, which would be a second fault."""
        is_wrong_input = self.slot.end == "input" and self.actual is not None
        return is_wrong_input and self.replaced_as is not None and not self.is_shared

    def replacement(self, array: Array, in_place: bool = True) -> Replacement:
        return Replacement(array, self.replaced_as, in_place and self.is_overwritten)


@dataclass(frozen=True)
class Policy:
    free: Set[Key] = frozenset()
    """Boundaries that are compared but not replaced."""
    shared: Set[Key] = frozenset()
    """Wrong inputs that are replaced only for the callee, not for whoever else holds them."""
    force_shapes: bool = False
    """Also replace an output of another shape, so that the layers after it can be compared."""
    gentle: bool = False
    """Replace only what is near: for a model that crashes on a value of another meaning."""
    only_outputs: bool = False
    """Pair nothing but what the model returns and writes."""


def scope_of(slot: Slot, call_matches: Container[Call]) -> Call:
    """The paired call whose code made this tensor; the root for the model's own inputs."""
    start = slot.call if slot.end == "output" else slot.call.parent or slot.call
    return next(each for each in start.lineage() if each in call_matches)


class Isolation(Observer):
    def __init__(self, sides: Sides, limits: Limits, policy: Policy) -> None:
        super().__init__()
        baseline = sides.baseline
        self.boundaries: dict[Slot, Boundary] = {}
        self.matcher = Matcher(
            baseline.structure,
            baseline.calls,
            sides.target.structure,
            sides.links,
            sides.names,
            limits.near,
        )
        self.effects: list[EffectPair] = []
        self._sides, self._store, self._isolates = sides, sides.store, sides.isolates
        self._limits, self._policy = limits, policy
        self._other_shape: Slot | None = None
        self._freed: dict[tuple[Value, int], Seen] = {}

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        matched = self._match(call, end, {name: each.array for name, each in tensors.items()})
        kept = call.values(end)
        new: dict[str, Replacement] = {}
        replaced: dict[int, str] = {}  # The first name of each tensor that is replaced.
        for name, tensor in tensors.items():
            match = matched.get(name)
            boundary = match and self._compare(Slot(call, end, name), tensor, match)
            if not boundary or boundary.replaced_as is None:
                earlier = replaced.get(tensor.identity, "")
                is_overwritten = earlier in new and new[earlier].in_place
                kept[name] = kept[earlier] if is_overwritten else tensor.keep(self._store)
                continue
            expected, first = boundary.match, replaced.setdefault(tensor.identity, name)
            if first != name and _is_one_value(matched[first], expected):
                kept[name] = kept[first]
                new |= {name: new[first]} if first in new else {}
                continue
            kept[name] = Value(expected.shape, expected.dtype, expected.read)
            if boundary.distance.differs or boundary.replaced_as != tensor.array.dtype.name:
                # One tensor may be in two places, and wrong only in the second.
                new[name] = boundary.replacement(expected.read(), in_place=first == name)
        return new

    def _match(self, call: Call, end: End, arrays: dict[str, Array]) -> dict[str, TensorMatch]:
        matcher, near, is_root = self.matcher, self._limits.near, call.parent is None
        if is_root and end == "output":
            modules = {own.module: each.call.module for own, each in matcher.call_matches.items()}
            modules = self._sides.names.equal | modules
            self.effects = list(OutputPairing(self._sides, call, arrays, modules, near).pairs())
            return {name: match for pair in self.effects for name, match in pair.matches.items()}
        if self._policy.only_outputs:
            if is_root:
                matcher.enter(call, arrays)
            return {}
        if end == "input":
            call_match = matcher.enter(call, arrays)
            call.writes_inputs = call_match is not None and call_match.call.writes_inputs
        elif (call_match := matcher.call_matches.get(call)) is None:
            inputs = {name: value.read() for name, value in call.inputs.items()}
            call_match = matcher.leave(call, inputs, arrays)
        if call_match is None:
            return {}
        expected = tensor_matches(call_match.calls, end, call_match.fusion)
        matched = match_slots(arrays, expected, near, is_final=False)
        # A static quantiser may have put the activation after a layer into it.
        is_static = end == "output" and bool(self._limits.least_near)
        for name, match in list(matched.items()):
            if is_root or sampled_error(match.read(), arrays[name]) <= near:
                continue
            is_mask = is_other_form_of_mask(match.read(), arrays[name])
            if is_mask or call_match.method == MOST_CONTENTS:
                del matched[name]
            elif call_match.method in ("contents", FOLDED) or is_static:
                matched[name] = matcher.elsewhere(call, end, arrays[name]) or match
        return matched

    def _compare(self, slot: Slot, tensor: Seen, match: TensorMatch) -> Boundary | None:
        if isinstance(expected := match.slots[0].value, Summarised):
            if match.fusion:  # A summary cannot be cut or joined as its tensor is.
                return None
            found = self._estimate(match, expected, summarised(tensor.keep(self._store)))
        else:
            found = self._limits.distance(match, tensor.array)
        limit = self._limits.cheap(match) if found.allowed is None else found.allowed
        # A mask in another form is passed to every layer. Once it is left free at one of them, it
        # is at all, since finding each would take another isolated run.
        identity = expected, tensor.identity
        is_free = slot.key in self._policy.free or identity in self._freed
        if is_free and slot.end == "input":
            self._freed[identity] = tensor
        actual = tensor.keep(self._store) if found.error > limit or found.slices else None
        boundary = Boundary(slot, match, found, len(self.boundaries), actual, is_free=is_free)
        if self._isolates:
            boundary = replace(boundary, follows_other_shape=self._follow_shapes(boundary))
        if self._isolates and self._replaces(boundary):
            dtype, usual = tensor.array.dtype.name, self._limits.precision
            # A stray 16-bit tensor would round what it is given, and the next layer be blamed.
            is_stray = rounding(dtype) > max(rounding(usual), rounding(match.dtype))
            dtype = usual if is_stray and not self._policy.gentle else dtype
            is_shared = slot.key in self._policy.shared
            boundary = replace(boundary, replaced_as=dtype, is_shared=is_shared)
        self.boundaries[slot] = boundary
        return boundary

    def _estimate(self, match: TensorMatch, expected: Summarised, actual: Summarised) -> Distance:
        in_order = not (match.layout and match.layout.axes)
        found = estimated_difference(expected, actual, in_order, masks=not match.slots[0].is_final)
        if match.shape != actual.shape:
            found = replace(found, error=math.inf, problem="shape")
        allowed = 0.0 if self._limits.tolerance == "exact" else None
        return self._limits.with_budget(Distance(found, allowed), match)

    def _follow_shapes(self, boundary: Boundary) -> bool:
        """An input of another shape spoils the rest of its caller, unless the callee absorbs it."""
        call, end, _ = boundary.slot
        origin, differs = self._other_shape, boundary.has_other_shape
        if (
            origin is None
            or (scope := scope_of(origin, self.matcher.call_matches)) not in call.lineage()
        ):
            is_origin = differs and end == "input" and call.parent is not None
            self._other_shape = boundary.slot if is_origin and not boundary.is_free else None
        elif (call, end, differs) == (origin.call, "output", False):
            self._other_shape = None
        else:
            return differs or call is scope
        return False

    def _replaces(self, boundary: Boundary) -> bool:
        if boundary.is_final or boundary.is_free:
            return False
        if boundary.has_other_shape:
            origin, call = self._other_shape, boundary.slot.call
            is_inside = origin and call is not scope_of(origin, self.matcher.call_matches)
            return self._policy.force_shapes and boundary.slot.end == "output" and not is_inside
        return not self._policy.gentle or boundary.error <= self._limits.near


def _is_one_value(one: TensorMatch, other: TensorMatch) -> bool:
    return one.slots[0].value is other.slots[0].value and one.layout == other.layout
