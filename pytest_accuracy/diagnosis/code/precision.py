"""Faults of precision: a narrowing cast, a formula that amplifies rounding, the first NaN."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.code.twins import Twins
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.measuring.operations import Intervention, Operation
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes import tree, widening
from pytest_accuracy.runtimes.base import Kernel, Runtime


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


def casts(case: Case, twins: Twins) -> Iterator[Hypothesis]:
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
        effect = f"which keeps only {-math.log10(rounding(narrow)):.0f} digits"
        if overflows:
            largest = max(
                float(np.abs(widen(v.read())).max()) for v in overflows[0].inputs.values()
            )
            effect = (
                f"and {overflows[0].name} overflows to inf there, from values up to {largest:.3g}"
            )
        yield Hypothesis(
            kind="narrowing_cast",
            mistake=(narrow, first.place),
            domain="dtype",
            summary=f"A {wide} value is cast to {narrow}, {effect}; the baseline keeps {wide}.",
            hint=f"Remove the cast to {narrow}, or make it after this step.",
            change=f"{wide} kept",
            intervention=_skipping(case.target.runtime, positions),
            places=[operation.place for operation, _, _ in group if operation.place],
            values=[Values(name="dtype", baseline=wide, target=narrow)],
        )


def _overflows(operation: Operation) -> bool:
    def has_inf(values: Any) -> bool:
        return any(is_float(v.dtype) and np.isinf(widen(v.read())).any() for v in values.values())

    return has_inf(operation.outputs) and not has_inf(operation.inputs)


def _skipping(runtime: Runtime, positions: set[int]) -> Intervention:
    def intervene(position: int, kernel: Kernel) -> Any:
        if position in positions:
            return next(iter(tree.leaves(kernel.arguments, runtime.is_tensor).values()))
        return kernel.run(kernel.arguments)

    return intervene


def unstable_formula(case: Case, twins: Twins) -> Hypothesis | None:
    """Each kernel is accurate, but together they cancel or overflow."""
    runtime, first = case.target.runtime, next(iter(twins.suspects), None)
    if first is None or not is_float(first.value.dtype):
        return None

    def intervene(position: int, kernel: Kernel) -> Any:
        is_late = position >= first.operation.position
        return kernel.run(
            widening.cast_all(runtime, kernel.arguments, "float64") if is_late else kernel.arguments
        )

    steps = ", ".join(dict.fromkeys(each.operation.word for each in twins.suspects[:8]))
    trouble = "overflows to inf or NaN" if math.isinf(case.error) else "loses precision"
    return Hypothesis(
        kind="unstable_formula",
        mistake=(first.operation.place,),
        domain="dtype",
        summary=f"This formula ({steps}) is right in float64 but {trouble} in "
        f"{first.value.dtype}; the baseline's form does not.",
        hint="Use the baseline's form, such as subtracting the mean or the maximum first.",
        change="float64",
        intervention=intervene,
        places=first.operation.places[:1],
    )


def first_not_finite(twins: Twins) -> tuple[Operation, str] | None:
    """The operation that made the first NaN, or else Inf, and a sentence with its operands."""
    for test, word in ((np.isnan, "NaN"), (np.isinf, "Inf")):
        for result in twins.suspects:
            operation, made = result.operation, widen(result.value.read())
            inputs = [widen(value.read()) for value in operation.inputs.values()]
            if test(made).any() and not any(test(each).any() for each in inputs):
                at = np.unravel_index(test(made).argmax(), made.shape)
                operands = [_operand(each, made.shape, at) for each in inputs]
                operands += [f"{v:g}" for v in operation.scalars.values() if type(v) is float]
                return (
                    operation,
                    f"{operation.name} makes the first {word}, from {' and '.join(operands)}",
                )
    return None


def _operand(array: Any, shape: tuple[int, ...], at: Any) -> str:
    try:
        return f"{np.broadcast_to(array, shape)[at]:.4g}"
    except ValueError:
        return f"values from {array.min():.3g} to {array.max():.3g}"
