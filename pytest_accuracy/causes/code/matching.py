"""Matches both sides' intermediate values, and walks back from the wrong one to the twins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import xxhash

from pytest_accuracy.engine.hypothesis import once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics.difference import is_near, mask_pattern, masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.values import Value, raw_bytes
from pytest_accuracy.traces.calls import Operation

MOST_STEPS = 24
MOVES = ("view", "reshape", "clone", "expand", "unsqueeze", "squeeze", "tocopy", "t")
Fingerprint = tuple[tuple[int, ...], str, int]


def fingerprint(array: Array) -> Fingerprint:
    """Equal values stand for an edge of the data flow, which neither framework exposes."""
    return array.shape, array.dtype.name, xxhash.xxh3_64_intdigest(raw_bytes(array))


@dataclass(frozen=True, eq=False)
class Result:
    """One tensor that an operation returned."""

    operation: Operation
    name: str

    @property
    def value(self) -> Value:
        return self.operation.outputs[self.name]


class Flow:
    """One side's operations as a graph."""

    def __init__(self, operations: list[Operation]) -> None:
        self.operations = operations
        self.results = [Result(each, name) for each in operations for name in each.outputs]
        self._prints: dict[Value, Fingerprint] = {}

    @cached_property
    def _makers(self) -> dict[Fingerprint, list[Result]]:
        makers = defaultdict(list)
        for result in self.results:
            makers[self.print_of(result.value)].append(result)
        return makers

    def print_of(self, value: Value) -> Fingerprint:
        if value not in self._prints:
            self._prints[value] = fingerprint(value.read())
        return self._prints[value]

    def maker(self, value: Value, before: Operation | None = None) -> Result | None:
        if not any(result.value.shape == value.shape for result in self.results):
            return None  # Saves hashing a large weight.
        earlier = (
            result
            for result in reversed(self._makers.get(self.print_of(value), []))
            if before is None or result.operation.position < before.position
        )
        return next(earlier, None)

    def is_idle(self, result: Result) -> bool:
        """Whether the operation returned one of its inputs unchanged."""
        inputs = (v for v in result.operation.inputs.values() if v.shape == result.value.shape)
        return any(self.print_of(value) == self.print_of(result.value) for value in inputs)


class Twins:
    def __init__(self, fault: LayerFault, actual: Array) -> None:
        self.fault = fault
        self.ours, self.theirs = Flow(fault.traced().operations), Flow(fault.baseline_operations)
        self.wrong = Value.of(actual)
        # A faint fault's values are nearly right too, and must not pass for twins.
        self.tolerance = max(min(10 * fault.limit, fault.error / 3), fault.limit / 2, 1e-6)
        known = [
            v for op in self.theirs.operations for v in (*op.outputs.values(), *op.inputs.values())
        ]
        for call in (
            call for call_match in fault.segment.call_matches for call in call_match.walk()
        ):
            known += [*call.inputs.values(), *call.outputs.values()]
        self._by_size: dict[int, list[Value]] = defaultdict(list)
        for value in dict.fromkeys(known):
            self._by_size[prod(value.shape)].append(value)
        self._has_twin: dict[Fingerprint, bool] = {self.ours.print_of(self.wrong): False}
        self._weights = {weight.value for weight in fault.target.structure.weights}
        self.strangers: list[Value] = []
        """Values without a twin that no traced operation made: inputs and constants."""
        self.suspects = self._walk_back()

    def has_twin(self, value: Value) -> bool:
        if value in self._weights or (value.shape == () and self.wrong.shape != ()):
            return True
        if (key := self.ours.print_of(value)) not in self._has_twin:
            array = value.read()
            self._has_twin[key] = any(
                self.are_twins(each, array) for each in self._by_size[array.size]
            )
        return self._has_twin[key]

    def are_twins(self, theirs: Value, ours: Array) -> bool:
        if not regroups(theirs.shape, ours.shape):
            return False
        other = theirs.read().reshape(ours.shape)
        if is_near(other, ours, self.tolerance):
            return True
        left, right = _hidden(other), _hidden(ours)
        if left is None or right is None:
            return False
        # A boolean mask may mark either the kept places or the hidden ones.
        is_boolean = "bool" in (other.dtype.name, ours.dtype.name)
        return np.array_equal(left, right) or (is_boolean and np.array_equal(left, ~right))

    def candidates(self, result: Result) -> list[Result]:
        """The baseline's values that could stand here: those that the target never computes.

        The twin of the operation's own input counts too, since the step may be one too many.
        """
        shape, is_real = result.value.shape, is_float(result.value.dtype)
        inputs = {
            self.ours.print_of(v) for v in result.operation.inputs.values() if v.shape == shape
        }
        alike = (each.value for each in self.ours.results if each.value.shape == shape)
        ours = [value.read() for value in alike if self.ours.print_of(value) not in inputs]
        found: dict[Fingerprint, Result] = {}
        for each in self.theirs.results:
            value = each.value
            if regroups(value.shape, shape) and is_float(value.dtype) == is_real:
                found.setdefault((shape, *self.theirs.print_of(value)[1:]), each)
        alone = (r for r in found.values() if not any(self.are_twins(r.value, a) for a in ours))
        return list(alone)

    def _walk_back(self) -> list[Result]:
        found: dict[Result, None] = {}
        pending: list[tuple[Value, Operation | None]] = [(self.wrong, None)]
        while pending:
            value, reader = pending.pop()
            result = self.ours.maker(value, reader)
            if result is None and not self.has_twin(value):
                self.strangers.append(value)
            # A mask of zeros leaves a twin behind, and is the fault all the same.
            if (
                result
                and result not in found
                and (self.ours.is_idle(result) or not self.has_twin(value))
            ):
                found[result] = None
                pending += [(each, result.operation) for each in result.operation.inputs.values()]
        return sorted(found, key=lambda result: result.operation.position)

    def steps_only_in_baseline(self, expected: Array) -> list[Operation]:
        """On the way to the right tensor: operations of a kind that the target never gets to."""
        known = {each.word.removesuffix(end) for each in self.ours.operations for end in ("", "s")}
        steps = self.theirs_without_twins(expected)
        return [each for each in steps if each.word not in known and each.word not in MOVES]

    def theirs_without_twins(self, expected: Array) -> list[Operation]:
        """The baseline's way from where the sides part to the right tensor."""
        ours = [result.value for result in self.ours.results]
        ours += [value for operation in self.ours.operations for value in operation.inputs.values()]
        found: dict[Operation, None] = {}
        pending: list[tuple[Value, Operation | None]] = [(Value.of(expected), None)]
        while pending and len(found) < MOST_STEPS:
            value, reader = pending.pop()
            alike = (each for each in (*ours, self.wrong) if each.shape == value.shape)
            result = self.theirs.maker(value, reader)
            is_new = result is not None and result.operation not in found
            if result and is_new and not any(self.are_twins(value, each.read()) for each in alike):
                found[result.operation] = None
                pending += [(each, result.operation) for each in result.operation.inputs.values()]
        return sorted(found, key=lambda each: each.position)

    def readers(self, result: Result) -> Iterator[Operation]:
        for other in self.suspects:
            inputs = other.operation.inputs.values()
            if any(self.ours.maker(value, other.operation) is result for value in inputs):
                yield other.operation


def _hidden(array: Array) -> Array | None:
    """The places that a mask hides, if the array is one."""
    if (upper := mask_pattern(array)) is None:
        return None
    return ~upper if array.dtype == bool or masked_positions(array).any() else None


@once_per_fault
def matchings(fault: LayerFault) -> list[Twins]:
    """Of the segment, and then from further out for as long as it reads an unmatched input.

    An input that could not be replaced, such as a mask in another form, may be the fault itself.
    """
    if fault.segment.is_free or (actual := fault.traced().result) is None:
        return []
    twins = Twins(fault, actual)
    wider = fault.wider() if _reads_unmatched_input(twins) else None
    try:
        return [twins, *(matchings(wider) if wider else [])]
    except ModelCrashed:  # The enclosing call may not run out of its context.
        return [twins]


def _reads_unmatched_input(twins: Twins) -> bool:
    scope, measurement = twins.fault.segment.scope, twins.fault.measurement
    replaced = {each.slot.name for each in measurement.at(scope, "input") if each.replaced_as}
    unmatched = {twins.ours.print_of(value) for value in twins.strangers}
    inputs = (value for name, value in scope.inputs.items() if name not in replaced)
    return any(twins.ours.print_of(value) in unmatched for value in inputs)
