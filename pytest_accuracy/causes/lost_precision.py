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
    if operation := last_chance(fault, rounded):
        yield lost_at(fault, operation, rounded)
    yield from rounded_buffers(fault, rounded)


def follows_an_overflow(fault: LayerFault) -> bool:
    """A baseline's value beyond the type's range was handed on as Inf, and spoils what follows."""
    earlier = (each for each in fault.measurement.faults if each.order < fault.boundary.order)
    return any(map(_is_out_of_range, earlier))


def _is_out_of_range(boundary: Boundary) -> bool:
    dtype = boundary.replaced_as
    return dtype == "float16" and _largest(boundary.counterpart.read()) > _limit_of(dtype)


def last_chance(fault: LayerFault, rounded: Sequence[Value]) -> Operation | None:
    """The last 16-bit operation from which on float32 still closes the gap, found by bisection."""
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
    label = f"float32 from this {'cast' if at.name in CASTS else at.word} on"
    change = WidenOperations("float32", at.position, rounded, label=label)
    later = [each for each in fault.traced().operations if each.position >= at.position]
    step = "a cast rounds it" if at.name in CASTS else f"{at.word} rounds it"
    hint = "Compute in float32 from this step on, and cast only the result."
    if reach := _overflow(fault, at):
        kind, where = "overflow", "The cast to" if at.name in CASTS else f"{at.word} in"
        summary = (
            f"{where} {dtype} overflows: it gives values up to {reach:.3g}, and {dtype} ends at "
            f"{_limit_of(dtype):g}. The baseline's stay finite."
        )
        hint = (
            "Keep this step and what uses it in float32, or use bfloat16, or scale it down first."
        )
    elif angle := next((each for each in later if each.word in ANGLES), None):
        kind = "narrow_angles"
        largest = max(_largest(value.read()) for value in angle.inputs.values())
        summary = (
            f"The angles for {angle.word} are computed in {dtype} ({step}), which is too coarse "
            f"for angles up to {largest:.3g}; the baseline keeps them in float32."
        )
    else:
        kind = "narrow_step"
        summary = (
            f"An early downcast to {dtype} in {at.module.type}: the baseline keeps this value in "
            f"float32, and here {step}."
        )
    place = next(iter(at.module.built_at[:1] if at.module.builtin else at.places), None)
    return Hypothesis(
        kind=kind,
        mistake=(dtype, place),
        domain="dtype",
        summary=summary,
        hint=hint,
        changes=[change],
        places=[place] if place else [],
        values=[Values(name="dtype", baseline="float32", target=dtype)],
    )


def _overflow(fault: LayerFault, at: Operation) -> float | None:
    """The largest value of the operation's result in float32, if its own type cannot hold that."""
    if all(value.dtype != "float16" for value in at.outputs.values()):
        return None
    wide = fault.rerun([WidenOperations("float32", at.position)], traced=True).operations
    results = (value for op in wide if op.position == at.position for value in op.outputs.values())
    reach = max((_largest(value.read()) for value in results), default=0.0)
    return reach if reach > _limit_of("float16") else None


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
    first, names = links[0].target, " and ".join(dict.fromkeys(each.target.name for each in links))
    written = origins.assignment(fault.sources, fault.target.code_of(first.owner), first.name)
    dtype, wide = first.value.dtype, links[0].sources[0].value.dtype
    yield Hypothesis(
        kind="narrow_buffer",
        mistake=(dtype, names),
        domain="dtype",
        summary=f"The buffer {names} is held in {dtype}, as a cast of the whole model leaves it, "
        f"and its rounding grows in use; the baseline holds it in {wide}.",
        hint=f"Compute {names} in {wide} after the model is cast, or keep it out of the cast.",
        changes=[
            loading(links, f"{names} in {wide}", with_dtype=True),
            WidenOperations("float32", 0, rounded),
        ],
        module=first.owner,
        places=[written.place] if written else first.owner.built_at[:1],
        values=[Values(name=f"dtype of {names}", baseline=wide, target=dtype)],
    )


def unlocated(fault: LayerFault) -> Hypothesis:
    """For a segment that is right in float32, where no experiment found the step."""
    scope, dtype = fault.segment.scope.module, fault.measurement.limits.precision
    return Hypothesis(
        kind="narrow_stretch",
        mistake=(dtype, scope.type),
        domain="dtype",
        summary=f"{scope.type} is right in float32, and off by {figure(fault.error)} in {dtype} "
        f"(limit {figure(fault.limit)}): a fault of precision, not of logic.",
        hint="Run this module in float32, then move its steps back one at a time.",
        places=scope.built_at[:1],
    )


def _limit_of(dtype: str) -> float:
    return float(ml_dtypes.finfo(dtype_named(dtype)).max)


def _largest(array: Array) -> float:
    sizes = np.abs(widen(array)) if is_float(array.dtype.name) else np.zeros(0)
    return float(sizes[np.isfinite(sizes)].max(initial=0))
