"""A 16-bit stretch that is over its limit: the operation at which the digits or the range go."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ml_dtypes
import numpy as np

from pytest_accuracy.diagnosis import origins
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.causes.weights import differs
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.measuring.isolation import Boundary
from pytest_accuracy.measuring.operations import Intervention, Operation
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_float, widen
from pytest_accuracy.pairing.links import Link
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.widening import CASTS, is_narrow, run_wide

Runner = Callable[[Kernel], Any]
ANGLES = ("sin", "cos", "polar")


def explain(case: Case) -> Outcome | None:
    def wide(kernel: Kernel) -> Any:
        return run_wide(case.target.runtime, kernel)

    operations = case.stretch.trace()
    if found := last_chance(case, operations, wide):
        return Outcome(lost_at(case, operations, found[0], wide), "validated", found[1])
    return rounded_buffers(case, wide)


def follows_an_overflow(case: Case) -> bool:
    """A baseline's value beyond the type's range was handed on as Inf, and spoils what follows."""
    earlier = (each for each in case.lab.measurement.faults if each.order < case.boundary.order)
    return any(map(_is_out_of_range, earlier))


def _is_out_of_range(boundary: Boundary) -> bool:
    dtype = boundary.handed_as
    return dtype == "float16" and _largest(boundary.counterpart.read()) > _limit_of(dtype)


def from_position(first: int, run: Runner) -> Intervention:
    return lambda position, kernel: (
        run(kernel) if position >= first else kernel.run(kernel.arguments)
    )


def last_chance(
    case: Case, operations: list[Operation], run: Runner
) -> tuple[Operation, float] | None:
    """The last 16-bit operation from which on `run` still closes the gap, and the error then."""
    narrow = [op for op in operations if any(is_narrow(v.dtype) for v in op.outputs.values())]
    best, low, high, middle = None, 0, len(narrow) - 1, 0
    while low <= high:
        error = case.attempt(intervention=from_position(narrow[middle].position, run))
        if error is not None and case.closes(error):
            best, low = (narrow[middle], error), middle + 1
        else:
            high = middle - 1
        middle = (low + high + 1) // 2
    return best


def lost_at(case: Case, operations: list[Operation], at: Operation, run: Runner) -> Hypothesis:
    dtype = next(value.dtype for value in at.outputs.values() if is_narrow(value.dtype))
    later = [each for each in operations if each.position >= at.position]
    step = "a cast rounds it" if at.name in CASTS else f"{at.word} rounds it"
    hint = "Compute in float32 from this step on, and cast only the result."
    if reach := _overflow(case, at, run):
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
        change=f"float32 from this {'cast' if at.name in CASTS else at.word} on",
        intervention=from_position(at.position, run),
        places=[place] if place else [],
        values=[Values(name="dtype", baseline="float32", target=dtype)],
    )


def _overflow(case: Case, at: Operation, run: Runner) -> float | None:
    """The largest value of the operation's wide result, if its own type cannot hold that."""
    reach = [0.0]

    def note(position: int, kernel: Kernel) -> Any:
        result = from_position(at.position, run)(position, kernel)
        if position == at.position and case.target.runtime.is_tensor(result):
            reach.append(_largest(case.target.runtime.to_array(result)))
        return result

    if any(value.dtype == "float16" for value in at.outputs.values()):
        case.attempt(intervention=note)
    return max(reach) if max(reach) > _limit_of("float16") else None


def rounded_buffers(case: Case, run: Runner) -> Outcome | None:
    """Casting a whole model also casts tables, such as rotary frequencies, that need the digits."""
    links = [
        link
        for module in case.modules
        for link in case.sides.links.of(module)
        if link.target.kind != "parameter"
        and is_narrow(link.target.value.dtype)
        and not is_narrow(link.sources[0].value.dtype)
        and not differs(link)
    ]
    if not links:
        return None
    first, names = links[0].target, " and ".join(dict.fromkeys(each.target.name for each in links))
    written = origins.assignment(case.sources, type(first.owner.native), first.name)
    dtype, wide = first.value.dtype, links[0].sources[0].value.dtype
    hypothesis = Hypothesis(
        kind="narrow_buffer",
        mistake=(dtype, names),
        domain="dtype",
        summary=f"The buffer {names} is held in {dtype}, as a cast of the whole model leaves it, "
        f"and its rounding grows in use; the baseline holds it in {wide}.",
        hint=f"Compute {names} in {wide} after the model is cast, or keep it out of the cast.",
        change=f"{names} in {wide}",
        mend=lambda: _kept_wide(case, links),
        intervention=from_position(0, run),
        is_local=True,
        module=first.owner,
        places=[written.place] if written else first.owner.built_at[:1],
        values=[Values(name=f"dtype of {names}", baseline=wide, target=dtype)],
    )
    error = case.attempt([hypothesis])
    return Outcome(hypothesis, "validated", error) if case.closes(error) else None


@contextmanager
def _kept_wide(case: Case, links: list[Link]) -> Iterator[None]:
    runtime = case.target.runtime
    with ExitStack() as stack:
        for link in links:
            tensor = link.target.tensor
            wide = runtime.to_tensor(link.expected(), None, link.target.device)
            stack.callback(runtime.swap, tensor, runtime.swap(tensor, wide))
        yield


def unlocated(case: Case) -> Outcome:
    """For a stretch that is right in float32, where no experiment found the step."""
    scope, dtype = case.stretch.scope.module, case.lab.measurement.limits.precision
    hypothesis = Hypothesis(
        kind="narrow_stretch",
        mistake=(dtype, scope.type),
        domain="dtype",
        summary=f"{scope.type} is right in float32, and off by {figure(case.error)} in {dtype} "
        f"(limit {figure(case.limit)}): a fault of precision, not of logic.",
        hint="Run this module in float32, then move its steps back one at a time.",
        places=scope.built_at[:1],
    )
    return Outcome(hypothesis, "suspected")


def _limit_of(dtype: str) -> float:
    return float(ml_dtypes.finfo(dtype_named(dtype)).max)


def _largest(array: Array) -> float:
    sizes = np.abs(widen(array)) if is_float(array.dtype.name) else np.zeros(0)
    return float(sizes[np.isfinite(sizes)].max(initial=0))
