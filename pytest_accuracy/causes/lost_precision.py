"""In a 16-bit segment over its limit, the operation that loses the digits or the range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import ml_dtypes
import numpy as np

from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import loading
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_16_bit, is_float, widen
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.source import origins
from pytest_accuracy.traces.calls import CASTS, Operation
from pytest_accuracy.traces.changes import WidenOperations

ANGLES = ("sin", "cos", "polar")


def in_16_bits(fault: LayerFault, rounded: Sequence[Value] = ()) -> Iterator[Hypothesis]:
    """Guesses for a model that runs in 16 bits. `rounded` is as in `WidenOperations`."""
    if operation := first_lossy_step(fault, rounded):
        yield lost_at(fault, operation, rounded)
    yield from rounded_buffers(fault, rounded)


def follows_an_overflow(fault: LayerFault) -> bool:
    """A baseline's value beyond the type's range was handed on as Inf, and spoils what follows."""
    earlier = (each for each in fault.measurement.faults if each.order < fault.boundary.order)
    return any(map(_is_out_of_range, earlier))


def _is_out_of_range(boundary: Boundary) -> bool:
    dtype = boundary.replaced_as
    return dtype == "float16" and _largest(boundary.match.read()) > _limit_of(dtype)


def first_lossy_step(fault: LayerFault, rounded: Sequence[Value]) -> Operation | None:
    """Bisects for the last 16-bit operation where switching to float32 still closes the gap."""
    operations = fault.traced().operations
    coarse = [op for op in operations if any(is_16_bit(v.dtype) for v in op.outputs.values())]
    best, low, high, middle = None, 0, len(coarse) - 1, 0
    while low <= high:
        if closes(fault.attempt([WidenOperations("float32", coarse[middle].position, rounded)])):
            best, low = coarse[middle], middle + 1
        else:
            high = middle - 1
        middle = (low + high + 1) // 2
    return best


def lost_at(fault: LayerFault, at: Operation, rounded: Sequence[Value]) -> Hypothesis:
    dtype = next(value.dtype for value in at.outputs.values() if is_16_bit(value.dtype))
    is_cast, word = at.name in CASTS, at.word
    label = say("causes.float32_from_cast")
    step = say("causes.cast_rounds")
    if not is_cast:
        label = say("causes.float32_from", operation=word)
        step = say("causes.operation_rounds", operation=word)
    later = [each for each in fault.traced().operations if each.position >= at.position]
    hint = say("causes.compute_in_float32")
    if largest := _overflow(fault, at):
        kind, hint, limit = "overflow", say("causes.avoid_overflow"), _limit_of(dtype)
        step = say("causes.the_cast_to") if is_cast else say("causes.operation_in", operation=word)
        summary = say("causes.step_overflows", step=step, dtype=dtype, largest=largest, limit=limit)
    elif angle := next((each for each in later if each.word in ANGLES), None):
        kind, word = "narrow_angles", angle.word
        largest = max(_largest(value.read()) for value in angle.inputs.values())
        summary = say(
            "causes.coarse_angles", operation=word, dtype=dtype, step=step, largest=largest
        )
    else:
        kind = "narrow_step"
        summary = say("causes.early_downcast", dtype=dtype, type=at.module.type, step=step)
    place = next(iter(at.module.built_at[:1] if at.module.builtin else at.places), None)
    return Hypothesis(
        kind=kind,
        mistake=(dtype, place),
        domain="dtype",
        summary=summary,
        hint=hint,
        changes=[WidenOperations("float32", at.position, rounded, label=label)],
        places=[place] if place else [],
        values=[Values(name="dtype", baseline="float32", target=dtype)],
    )


def _overflow(fault: LayerFault, at: Operation) -> float | None:
    """The largest value of the operation's result in float32, if its own type cannot hold that."""
    if all(value.dtype != "float16" for value in at.outputs.values()):
        return None
    again = fault.rerun([WidenOperations("float32", at.position)], traced=True).operations
    results = (value for op in again if op.position == at.position for value in op.outputs.values())
    largest = max((_largest(value.read()) for value in results), default=0.0)
    return largest if largest > _limit_of("float16") else None


def rounded_buffers(fault: LayerFault, rounded: Sequence[Value]) -> Iterator[Hypothesis]:
    """Casting a whole model also casts tables, such as rotary frequencies, that need the digits."""
    links = [
        link
        for module in fault.modules
        for link in fault.sides.links.of(module)
        if link.target.kind != "parameter"
        and is_16_bit(link.target.value.dtype)
        and not is_16_bit(link.sources[0].value.dtype)
        and not weight_error(link)
    ]
    if not links:
        return
    first = links[0].target
    names = joined("common.and", dict.fromkeys(each.target.name for each in links))
    written = origins.assignment(fault.sources, fault.target.code_of(first.owner), first.name)
    dtype, high = first.value.dtype, links[0].sources[0].value.dtype
    yield Hypothesis(
        kind="narrow_buffer",
        mistake=(dtype, names),
        domain="dtype",
        summary=say("causes.coarse_buffer", names=names, dtype=dtype, high=high),
        hint=say("causes.compute_buffer_after_cast", names=names, high=high),
        changes=[
            loading(links, say("causes.buffer_in", names=names, high=high), with_dtype=True),
            WidenOperations("float32", 0, rounded),
        ],
        module=first.owner,
        places=[written.place] if written else first.owner.built_at[:1],
        values=[Values(name=say("causes.dtype_of", names=names), baseline=high, target=dtype)],
    )


def unlocated(fault: LayerFault) -> Hypothesis:
    """For a segment that is right in float32, where no experiment found the step."""
    scope, dtype = fault.segment.scope.module, fault.measurement.limits.precision
    return Hypothesis(
        kind="narrow_stretch",
        mistake=(dtype, scope.type),
        domain="dtype",
        summary=say(
            "causes.precision_fault",
            type=scope.type,
            error=figure(fault.error),
            dtype=dtype,
            limit=figure(fault.limit),
        ),
        hint=say("causes.run_in_float32"),
        places=scope.built_at[:1],
    )


def _limit_of(dtype: str) -> float:
    return float(ml_dtypes.finfo(dtype_named(dtype)).max)


def _largest(array: Array) -> float:
    sizes = np.abs(widen(array)) if is_float(array.dtype.name) else np.zeros(0)
    return float(sizes[np.isfinite(sizes)].max(initial=0))
