"""Isolates a layer that the port feeds in its own way, such as in chunks.

Its real inputs cannot be replaced, so it is called once more, on the baseline's inputs.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement, judge
from pytest_accuracy.engine.pairing.slots import tensor_matches
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.traces.calls import Call, End, Slot, slots_of
from pytest_accuracy.traces.runner import ForwardRunner, Observer, Replacement, Seen


def with_side_calls(found: Measurement) -> Measurement:
    """Keeps each such call that shows a small error. A large one only means another convention."""
    for call, call_match in list(found.call_matches.items()):
        baseline, ends = call_match.call, found.at(call, "input") + found.at(call, "output")
        is_simple = len(call.inputs) == len(baseline.inputs) == len(baseline.outputs) == 1
        if call.children or not is_simple or {each.state for each in ends} != {"boundary"}:
            continue
        inputs = dict(zip(call.inputs, baseline.inputs.values(), strict=True))
        position = len(found.calls)
        aside = replace(call, index=-1 - call.index, position=position, inputs=inputs, copy_of=call)
        observer = _Outputs(found.sides.store)
        if found.sides.target.repeat(aside, observer).crash or not observer.values:
            continue
        (expected,) = tensor_matches([baseline], "output").values()
        name, actual = next(iter(observer.values.items()))
        distance = found.limits.distance(expected, actual.read())
        if found.limits.cheap(expected) < distance.error <= found.limits.near:
            aside.outputs = {name: actual}
            found = replace(
                found,
                calls=[*found.calls, aside],
                call_matches={**found.call_matches, aside: call_match},
                fixed=found.fixed | set(slots_of(baseline, "input")),
            )
            slot = Slot(aside, "output", name)
            boundary = Boundary(slot, expected, distance, len(found.boundaries), actual)
            found = found.with_boundaries([judge(found, boundary)])
    return found


def outputs_on(runner: ForwardRunner, call: Call) -> dict[str, Value]:
    """Of a copy of one of its calls that has other inputs."""
    observer = _Outputs(Store(math.inf))
    runner.repeat(call, observer).without_crash()
    return observer.values


class _Outputs(Observer):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.values: dict[str, Value] = {}
        self._store = store

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        if end == "output":
            self.values = {name: each.keep(self._store) for name, each in tensors.items()}
        return {}
