"""Makes a failing case small, for as long as it fails in the same way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.operators.comparing.judging import Mismatch
from pytest_accuracy.checks.operators.comparing.pair import CaseResult, OperatorPair
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.traces.operands import MOST_SHOWN, Axis, Case, cast, is_real

Group = dict[tuple[str, int], Axis]
"""Axes that must be cut together, by operand and position."""
WHOLE = Axis("size")


def shrink(
    pair: OperatorPair, result: CaseResult, mismatch: Mismatch, tries: int
) -> tuple[CaseResult, Mismatch]:
    if not result.case.can_shrink or result.case.family == "empty":
        return result, mismatch
    original = mismatch
    seen: set[object] = set()
    candidates = _candidates(result.case, mismatch)
    while len(seen) < tries and (case := next(candidates, None)):
        operands = case.operands.values()
        key = tuple((o.array.shape, hash(o.array.tobytes()), o.layout) for o in operands)
        if key in seen:
            continue
        seen.add(key)
        smaller = pair.run(case)
        found = smaller.worst(original.key.part, original.kind)
        if found and _is_alike(original, found):
            result, mismatch = smaller, found
            candidates = _candidates(case, found)
    return result, mismatch


def _is_alike(original: Mismatch, found: Mismatch) -> bool:
    if original.kind == "raises":
        return original.target[:40] == found.target[:40]
    return original.kind != "values" or found.size >= original.size / 4


def _candidates(case: Case, mismatch: Mismatch) -> Iterator[Case]:
    if any(each.layout for each in case.operands.values()):
        yield replace(case, operands={n: replace(o, layout=None) for n, o in case.operands.items()})
    groups = [group for group in _groups(case) if _size(case, group) > 1]
    if groups and (point := _at_worst_element(case, mismatch)):
        yield point
    for group in sorted(groups, key=lambda group: -_size(case, group)):
        size = _size(case, group)
        spans = [(0, 1), (0, size // 2), (size // 2, size), (0, size - 1), (1, size)]
        for start, stop in spans[: 5 if size <= 16 else 3]:
            yield _cut(case, group, start, stop)
    yield from _with_rounder_values(case)


def _groups(case: Case) -> list[Group]:
    groups: dict[Any, Group] = defaultdict(dict)
    for name, operand in case.operands.items():
        for place, size in enumerate(() if operand.is_weight else operand.array.shape):
            if operand.axes is None:
                # Which axes must stay equal is unknown. The baseline refuses a wrong guess.
                for key in ((size,), (size, operand.array.ndim - place), (size, name, place)):
                    groups[key][name, place] = WHOLE
            elif operand.axes and operand.axes[place].name:
                groups[operand.axes[place].name][name, place] = operand.axes[place]
    return list({tuple(group): group for group in groups.values()}.values())


def _size(case: Case, group: Group) -> int:
    (name, place), axis = next(iter(group.items()))
    return (case.operands[name].array.shape[place] - axis.plus) // axis.times


def _cut(case: Case, group: Group, start: int, stop: int) -> Case:
    arrays = {name: operand.array for name, operand in case.operands.items()}
    for (name, place), axis in group.items():
        span = slice(start * axis.times, stop * axis.times + axis.plus)
        arrays[name] = arrays[name][(*[slice(None)] * place, span)].copy()
    for name, operand in case.operands.items():
        if operand.below and operand.below in (axis.name for axis in group.values()):
            indices = np.clip(arrays[name].astype(np.int64) - start, 0, stop - start - 1)
            arrays[name] = cast(indices, operand.array.dtype.name)
    return _with_arrays(case, arrays)


def _with_arrays(case: Case, arrays: dict[str, Array]) -> Case:
    changed = {name: replace(case.operands[name], array=each) for name, each in arrays.items()}
    return replace(case, operands=case.operands | changed)


def _at_worst_element(case: Case, mismatch: Mismatch) -> Case | None:
    """Cuts the inputs down to the worst element, which is enough for an elementwise operator."""
    name, first = next(iter(case.operands.items()))
    if first.array.ndim != len(mismatch.index):
        return None
    for place, at in enumerate(mismatch.index):
        group = next((each for each in _groups(case) if (name, place) in each), None)
        if group and at < _size(case, group):
            case = _cut(case, group, at, at + 1)
    return case if case.operands[name] is not first else None


def _with_rounder_values(case: Case) -> Iterator[Case]:
    for name, operand in case.operands.items():
        if is_real(operand.array) and not operand.is_weight and operand.array.size <= MOST_SHOWN:
            for digits in (1, 3):
                rounded = _rounded(operand.array, digits)
                if rounded.tobytes() == operand.array.tobytes():
                    break
                yield _with_arrays(case, {name: rounded})


def _rounded(array: Array, digits: int) -> Array:
    values = [float(f"{float(value):.{digits}g}") for value in array.flat]
    return cast(np.reshape(values, array.shape), array.dtype.name)
