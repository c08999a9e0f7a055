"""Precision that a float32 model loses, by a cast to 16 bits or by an unstable formula."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_accuracy.causes.code.matching import Twins, matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import SkipOperations, WidenOperations


def narrowing_casts(operations: list[Operation]) -> list[tuple[Operation, str, str]]:
    """Each with the type that it narrows from and to."""
    found = []
    for operation in operations:
        if len(operation.inputs) == len(operation.outputs) == 1:
            (source,), (result,) = operation.inputs.values(), operation.outputs.values()
            narrows = rounding(result.dtype) > rounding(source.dtype) > 0
            if narrows and source.shape == result.shape != () and rounding(result.dtype) > 1e-5:
                found.append((operation, source.dtype, result.dtype))
    return found


@register("guess", order=40, only=LayerFault)
def casts(fault: LayerFault) -> Iterator[Hypothesis]:
    for matching in matchings(fault):
        yield from _casts(matching)


def _casts(twins: Twins) -> Iterator[Hypothesis]:
    found = narrowing_casts(twins.ours.operations)
    lines = defaultdict(list)
    for cast in found:
        lines[cast[0].place].append(cast)
    for group in [*lines.values(), *([found] if len(lines) > 1 else [])]:
        first, wide, narrow = group[0]
        positions = {operation.position for operation, _, _ in group}
        overflows = [
            op for op in twins.ours.operations if op.position >= first.position and _overflows(op)
        ]
        effect = say("causes.keeps_few_digits", digits=-math.log10(rounding(narrow)))
        if overflows:
            largest = max(
                float(np.abs(widen(v.read())).max()) for v in overflows[0].inputs.values()
            )
            effect = say("causes.overflows_there", name=overflows[0].name, largest=largest)
        yield Hypothesis(
            kind="narrowing_cast",
            mistake=(narrow, first.place),
            domain="dtype",
            summary=say("causes.needless_cast", wide=wide, narrow=narrow, effect=effect),
            hint=say("causes.remove_cast", narrow=narrow),
            changes=[SkipOperations(positions, label=say("causes.dtype_kept", wide=wide))],
            seen_as=twins.fault,
            places=[operation.place for operation, _, _ in group if operation.place],
            values=[Values(name="dtype", baseline=wide, target=narrow)],
        )


def _overflows(operation: Operation) -> bool:
    def has_inf(values: Any) -> bool:
        return any(is_float(v.dtype) and np.isinf(widen(v.read())).any() for v in values.values())

    return has_inf(operation.outputs) and not has_inf(operation.inputs)


@register("guess", order=62, only=LayerFault)
def unstable_formula(fault: LayerFault) -> Iterator[Hypothesis]:
    """Each kernel is accurate, but together they cancel or overflow."""
    for twins in matchings(fault)[-1:]:
        first = next(iter(twins.suspects), None)
        if first is None or not is_float(first.value.dtype):
            return
        steps = ", ".join(dict.fromkeys(each.operation.word for each in twins.suspects[:8]))
        trouble = (
            say("causes.overflows") if math.isinf(fault.error) else say("causes.loses_precision")
        )
        yield Hypothesis(
            kind="unstable_formula",
            mistake=(first.operation.place,),
            domain="dtype",
            summary=say(
                "causes.unstable_formula", steps=steps, trouble=trouble, dtype=first.value.dtype
            ),
            hint=say("causes.use_stable_formula"),
            changes=[WidenOperations("float64", first.operation.position, label="float64")],
            seen_as=twins.fault,
            places=first.operation.places[:1],
        )
