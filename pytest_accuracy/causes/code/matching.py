"""Matches both sides' intermediate values, and walks back from the wrong one to a match."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import xxhash

from pytest_accuracy.engine.hypothesis import once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics.difference import is_near, mask_pattern, masked_positions
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.values import Value, raw_bytes
from pytest_accuracy.traces.calls import Operation

MOST_STEPS = 24
MOVES = ("view", "reshape", "clone", "expand", "unsqueeze", "squeeze", "tocopy", "t")
Fingerprint = tuple[tuple[int, ...], str, int]


def fingerprint(array: Array) -> Fingerprint:
    """Neither framework says which operation made an input, so equal values have to tell."""
    return array.shape, array.dtype.name, xxhash.xxh3_64_intdigest(raw_bytes(array))


@dataclass(frozen=True, eq=False)
class Result:
    """One tensor that an operation returned."""

    operation: Operation
    name: str

    @property
    def value(self) -> Value:
        return self.operation.outputs[self.name]


class Graph:
    """One side's operations as a graph."""

    def __init__(self, operations: list[Operation]) -> None:
        self.operations = operations
        self.results = [Result(each, name) for each in operations for name in each.outputs]
        self._fingerprints: dict[Value, Fingerprint] = {}

    @cached_property
    def _makers(self) -> dict[Fingerprint, list[Result]]:
        makers = defaultdict(list)
        for result in self.results:
            makers[self.fingerprint(result.value)].append(result)
        return makers

    def fingerprint(self, value: Value) -> Fingerprint:
        if value not in self._fingerprints:
            self._fingerprints[value] = fingerprint(value.read())
        return self._fingerprints[value]

    def maker(self, value: Value, before: Operation | None = None) -> Result | None:
        if not any(result.value.shape == value.shape for result in self.results):
            return None  # Saves hashing a large weight.
        earlier = (
            result
            for result in reversed(self._makers.get(self.fingerprint(value), []))
            if before is None or result.operation.position < before.position
        )
        return next(earlier, None)

    def is_idle(self, result: Result) -> bool:
        """Whether the operation returned one of its inputs unchanged."""
        inputs = (v for v in result.operation.inputs.values() if v.shape == result.value.shape)
        return any(self.fingerprint(value) == self.fingerprint(result.value) for value in inputs)


class Matching:
    """The operations of one segment on both sides. Two values match if they are nearly equal."""

    def __init__(self, fault: LayerFault, actual: Array) -> None:
        self.fault = fault
        self.target = Graph(fault.traced().operations)
        self.baseline = Graph(fault.baseline_operations)
        self.wrong = Value.of(actual)
        # A faint fault's values are nearly right too, and must not count as matches.
        self.tolerance = max(min(10 * fault.limit, fault.error / 3), fault.limit / 2, 1e-6)
        operations = self.baseline.operations
        known = [v for op in operations for v in (*op.outputs.values(), *op.inputs.values())]
        for call in (inner for outer in fault.segment.baseline_calls for inner in outer.walk()):
            known += [*call.inputs.values(), *call.outputs.values()]
        self._by_size: dict[int, list[Value]] = defaultdict(list)
        for value in dict.fromkeys(known):
            self._by_size[prod(value.shape)].append(value)
        self._has_match: dict[Fingerprint, bool] = {self.target.fingerprint(self.wrong): False}
        self._weights = {weight.value for weight in fault.target.structure.weights}
        self.unmatched_inputs: list[Value] = []
        """Values without a match that no traced operation made: inputs and constants."""
        self.suspects = self._walk_back()
        """The target's results that lead to the wrong tensor and have no match."""

    def has_match(self, value: Value) -> bool:
        if value in self._weights or (value.shape == () and self.wrong.shape != ()):
            return True
        if (key := self.target.fingerprint(value)) not in self._has_match:
            array = value.read()
            alike = self._by_size[array.size]
            self._has_match[key] = any(self.is_match(each, array) for each in alike)
        return self._has_match[key]

    def is_match(self, value: Value, actual: Array) -> bool:
        """`value` is the baseline's."""
        if not regroups(value.shape, actual.shape):
            return False
        expected = value.read().reshape(actual.shape)
        if is_near(expected, actual, self.tolerance):
            return True
        left, right = _hidden(expected), _hidden(actual)
        if left is None or right is None:
            return False
        # A boolean mask may mark either the kept places or the hidden ones.
        is_boolean = "bool" in (expected.dtype.name, actual.dtype.name)
        return np.array_equal(left, right) or (is_boolean and np.array_equal(left, ~right))

    def _walk_back(self) -> list[Result]:
        found: dict[Result, None] = {}
        pending: list[tuple[Value, Operation | None]] = [(self.wrong, None)]
        while pending:
            value, reader = pending.pop()
            result = self.target.maker(value, reader)
            if result is None and not self.has_match(value):
                self.unmatched_inputs.append(value)
            if result is None or result in found:
                continue
            # Adding a wrong mask of zeros changes nothing, so its result has a match all the same.
            if self.target.is_idle(result) or not self.has_match(value):
                found[result] = None
                pending += [(each, result.operation) for each in result.operation.inputs.values()]
        return sorted(found, key=lambda result: result.operation.position)

    def steps_only_in_baseline(self, expected: Array) -> list[Operation]:
        """On the way to the right tensor: operations of a kind that the target never gets to."""
        known = {op.word.removesuffix(end) for op in self.target.operations for end in ("", "s")}
        steps = self.unmatched_baseline_steps(expected)
        return [each for each in steps if each.word not in known and each.word not in MOVES]

    def unmatched_baseline_steps(self, expected: Array) -> list[Operation]:
        """The baseline's operations from the last values that match to the right tensor."""
        made = [result.value for result in self.target.results]
        made += [value for op in self.target.operations for value in op.inputs.values()]
        found: dict[Operation, None] = {}
        pending: list[tuple[Value, Operation | None]] = [(Value.of(expected), None)]
        while pending and len(found) < MOST_STEPS:
            value, reader = pending.pop()
            alike = (each for each in (*made, self.wrong) if each.shape == value.shape)
            result = self.baseline.maker(value, reader)
            is_new = result is not None and result.operation not in found
            if result and is_new and not any(self.is_match(value, each.read()) for each in alike):
                found[result.operation] = None
                pending += [(each, result.operation) for each in result.operation.inputs.values()]
        return sorted(found, key=lambda each: each.position)


def _hidden(array: Array) -> Array | None:
    """The places that a mask hides, if the array is one."""
    if (upper := mask_pattern(array)) is None:
        return None
    return ~upper if array.dtype == bool or masked_positions(array).any() else None


@once_per_fault
def matchings(fault: LayerFault) -> list[Matching]:
    """For the segment, and then for each enclosing call while the last reads an unmatched input.

    An input that could not be replaced, such as a mask in another form, may be the fault itself.
    """
    if fault.segment.is_free or (actual := fault.traced().result) is None:
        return []
    matching = Matching(fault, actual)
    outer = fault.enclosing() if _reads_unmatched_input(matching) else None
    try:
        return [matching, *(matchings(outer) if outer else [])]
    except ModelCrashed:  # The enclosing call may not run out of its context.
        return [matching]


def _reads_unmatched_input(matching: Matching) -> bool:
    scope, measurement = matching.fault.segment.scope, matching.fault.measurement
    replaced = {each.slot.name for each in measurement.at(scope, "input") if each.replaced_as}
    unmatched = {matching.target.fingerprint(value) for value in matching.unmatched_inputs}
    inputs = (value for name, value in scope.inputs.items() if name not in replaced)
    return any(matching.target.fingerprint(value) in unmatched for value in inputs)


def module_within(fault: LayerFault) -> str | None:
    """The baseline's module in which the sides diverge, if the port has it as a plain function.

    Its path is relative to the segment's own module.
    """
    scope, paired = fault.segment.baseline_call, set(fault.matches.values())
    paired -= {call.module for call in list(fault.boundary.match.slots[0].call.lineage())[1:]}
    paired.add(scope.module)
    if all(call.module in paired for call in scope.children) or not matchings(fault):
        return None
    steps = matchings(fault)[0].unmatched_baseline_steps(fault.expected)
    if not steps or steps[0].module in paired or scope.module not in steps[0].module.lineage():
        return None
    return steps[0].module.path.removeprefix(scope.module.path).lstrip(".")
