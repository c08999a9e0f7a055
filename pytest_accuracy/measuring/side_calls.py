"""Isolates a layer that the port feeds in its own way, such as in chunks.

Its real inputs cannot be replaced, so it is called once more, aside, on the baseline's.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.isolation import Boundary, Isolation
from pytest_accuracy.measuring.limits import Limits
from pytest_accuracy.measuring.walk import Tensors, Walk
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.pairing.slots import counterparts


def side_calls(isolation: Isolation, limits: Limits) -> Iterator[Boundary]:
    """Adds a call to `isolation` for each faint difference. A gross one is another convention."""
    for call, partner in list(isolation.partners.items()):
        theirs, ends = partner.call, isolation.at(call, "input") + isolation.at(call, "output")
        is_simple = len(call.inputs) == len(theirs.inputs) == len(theirs.outputs) == 1
        if call.children or not is_simple or {each.state for each in ends} != {"boundary"}:
            continue
        inputs = dict(zip(call.inputs, theirs.inputs.values(), strict=True))
        aside = replace(call, index=-1 - call.index, position=len(isolation.calls), inputs=inputs)
        walk = _Aside(isolation.model)
        try:
            walk.repeat(aside)
        except ModelCrashed:
            continue
        (expected,) = counterparts([theirs], "output").values()
        for name, array in list(walk.outputs.items())[:1]:
            gap = limits.gap(expected.read(), array)
            if limits.cheap(expected) < gap.error <= limits.near:
                slot, actual = Slot(aside, "output", name), Value.of(array)
                aside.outputs = {name: actual}
                isolation.calls.append(aside)
                isolation.partners[aside] = partner
                boundary = Boundary(slot, expected, gap, len(isolation.boundaries), actual)
                yield isolation.boundaries.setdefault(slot, boundary)


class _Aside(Walk):
    outputs: dict[str, Array]

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        self.outputs = {name: self.array(tensor).copy() for name, tensor in tensors.items()}
        return {}
