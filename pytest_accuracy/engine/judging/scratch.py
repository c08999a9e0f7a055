"""Tells an input that a model works on in place from one that it writes for its caller."""

from __future__ import annotations

from pytest_accuracy.numerics.difference import is_same_but_for_shape
from pytest_accuracy.numerics.summaries import Summarised, estimated_difference
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Call, slots_in_order
from pytest_accuracy.traces.effects import Effect
from pytest_accuracy.traces.runner import ForwardRunner


def is_scratch(runner: ForwardRunner, root: Call, argument: Effect, near: float) -> bool:
    """Whether the write is a step on the way to the output, as with `ReLU(inplace=True)`.

    That holds if the tensor is returned, if an in-place layer is given it, or if it is the first
    argument and later code reads what was written. A cache that is filled is none of these.
    """
    if runner.whole is not runner:
        runner, root = runner.whole, runner.whole.calls[0]
    before, after = root.inputs.get(argument.name), root.outputs.get(argument.label)
    if argument.is_returned or not (before and after):
        return argument.is_returned

    def is_same(one: Value, other: Value) -> bool:
        if isinstance(one, Summarised) and isinstance(other, Summarised):
            return estimated_difference(one, other, in_order=True).error <= near
        return is_same_but_for_shape(one, other.read(), near)

    layers = (call for call in root.walk() if call.parent and call.writes_inputs)
    given = (value for call in layers if len(call.inputs) == 1 for value in call.inputs.values())
    if any(is_same(value, before) for value in given):
        return True
    if argument.position:
        return False
    later = (slot.value for slot in slots_in_order(root) if not slot.is_written)
    if any(is_same(value, after) for value in later if value is not before):
        return True
    operations = runner.operations(root, lambda _call: False)
    # A compact recording has no operations to tell by.
    return not operations or any(is_same(v, after) for op in operations for v in op.inputs.values())
