"""Precision that a float32 model loses: by mixed precision, a cast, or an unstable formula."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from pytest_accuracy.causes.code.matching import Matching, matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_16_bit, is_float, rounding, widen
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import IgnoreMixedPrecision, SkipOperations, WidenOperations


@register("difference", order=2, only=LayerFault)
def mixed_precision(fault: LayerFault) -> Iterator[Hypothesis]:
    call, high = fault.segment.scope, fault.measurement.limits.precision
    low = call.mixed_precision
    if low and not is_16_bit(high) and not fault.segment.baseline_call.mixed_precision:
        outermost = [each for each in call.lineage() if each.mixed_precision][-1]
        module, site = outermost.module, outermost.site
        yield Hypothesis(
            kind="mixed_precision",
            mistake=(low,),
            domain="dtype",
            summary=say("causes.mixed_precision", type=module.type, low=low, high=high),
            hint=say("causes.leave_mixed_precision", dtype=high),
            changes=[IgnoreMixedPrecision(label=high)],
            places=[site] if site and not module.mixed_precision else module.built_at[:1],
            values=[Values(name="dtype", baseline=high, target=low)],
        )


def _downcasts(operations: list[Operation]) -> Iterator[tuple[Operation, str, str]]:
    """Each with the dtype that it casts from, and the 16-bit one that it casts to."""
    for operation in operations:
        if len(operation.inputs) == len(operation.outputs) == 1:
            (source,), (result,) = operation.inputs.values(), operation.outputs.values()
            is_lower = rounding(result.dtype) > rounding(source.dtype) > 0
            if is_lower and source.shape == result.shape != () and is_16_bit(result.dtype):
                yield operation, source.dtype, result.dtype


@register("guess", order=40, only=LayerFault)
def casts(fault: LayerFault) -> Iterator[Hypothesis]:
    for matching in matchings(fault):
        yield from _casts(matching)


def _casts(matching: Matching) -> Iterator[Hypothesis]:
    found = list(_downcasts(matching.target.operations))
    lines = defaultdict(list)
    for cast in found:
        lines[cast[0].place].append(cast)
    for group in [*lines.values(), *([found] if len(lines) > 1 else [])]:
        first, high, low = group[0]
        positions = {operation.position for operation, _, _ in group}
        later = (each for each in matching.target.operations if each.position >= first.position)
        effect = say("causes.keeps_few_digits", digits=-math.log10(rounding(low)))
        if overflow := next(filter(_overflows, later), None):
            largest = max(float(np.abs(widen(v.read())).max()) for v in overflow.inputs.values())
            effect = say("causes.overflows_there", name=overflow.name, largest=largest)
        yield Hypothesis(
            kind="narrowing_cast",
            mistake=(low, first.place),
            domain="dtype",
            summary=say("causes.needless_cast", high=high, low=low, effect=effect),
            hint=say("causes.remove_cast", dtype=low),
            changes=[SkipOperations(positions, label=say("causes.dtype_kept", dtype=high))],
            seen_as=matching.fault,
            places=[operation.place for operation, _, _ in group if operation.place],
            values=[Values(name="dtype", baseline=high, target=low)],
        )


def _overflows(operation: Operation) -> bool:
    def has_inf(values: Mapping[str, Value]) -> bool:
        return any(is_float(v.dtype) and np.isinf(widen(v.read())).any() for v in values.values())

    return has_inf(operation.outputs) and not has_inf(operation.inputs)


@register("guess", order=62, only=LayerFault)
def unstable_formulas(fault: LayerFault) -> Iterator[Hypothesis]:
    for matching in matchings(fault)[-1:]:
        yield from filter(None, [unstable_formula(matching.fault)])


@once_per_fault
def unstable_formula(fault: LayerFault) -> Hypothesis | None:
    """Each kernel is accurate, but together they cancel or overflow. Float64 only shows that."""
    suspects = [each for matching in matchings(fault)[:1] for each in matching.suspects]
    if not suspects or not is_float((first := suspects[0]).value.dtype):
        return None
    widened = WidenOperations("float64", first.operation.position, label="float64", is_fix=False)
    if not closes(fault.attempt([widened], is_guess=True)):
        return None
    steps = ", ".join(dict.fromkeys(each.operation.word for each in suspects[:8]))
    kind = "causes.formula_overflows" if math.isinf(fault.error) else "causes.inexact_formula"
    return Hypothesis(
        kind="unstable_formula",
        mistake=(first.operation.place,),
        domain="dtype",
        summary=say(kind, steps=steps, dtype=first.value.dtype),
        hint=say("causes.use_stable_formula"),
        changes=[widened],
        seen_as=fault,
        places=first.operation.places[:1],
    )
