"""Says whether a pair is right or materially wrong, from plain runs without the plugin."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.generated.plain_runs import Call, results, results_in_float64
from benchmarks.generated.programs import SIDES, Program


@dataclass(frozen=True)
class Limit:
    """A gap counts if it is above both, in a whole tensor, in a row or in a channel."""

    relative: float
    roundings: float
    """Times the distance of a float32 run from the float64 one, in the same part."""


# Float64 rounds at 1e-16, and the outliers here magnify that by a million at most.
SAME_MEANING = Limit(1e-9, 0)
# Some 8,000 float32 roundings, which no order of summation explains. The second number guards
# parts that are themselves mostly rounding, as after a cancellation.
MATERIAL = Limit(1e-3, 100)
# A translation that computes something else is off by far more than this.
SAME_AS_TWIN = Limit(2e-5, 30)


def truth_of(program: Program, builder: Callable[[str, str], Callable[[], Any]]) -> str:
    """`right`, `material`, `immaterial`, or `dropped: ` and why the pair has no truth.

    `builder` gives the factory for a side in a framework. MindSpore lacks float64 kernels, so the
    same program in torch, its twin, stands in for it.
    """
    calls, exact, rounded = program.inputs(), {}, {}
    for side in SIDES:
        try:
            exact[side] = results_in_float64(builder(side, "torch"), calls)
            rounded[side] = results(builder(side, "torch")(), calls)
            if program.framework(side) == "torch":
                continue
            native = results(builder(side, "mindspore")(), calls)
        except Exception as error:
            return f"dropped: a plain run raises {type(error).__name__}"
        if differ(exact[side], native, rounded[side], calls, SAME_AS_TWIN):
            return "dropped: MindSpore differs from its twin"
    runs = exact["baseline"], exact["target"], rounded["baseline"], calls
    if program.faults:
        return "material" if differ(*runs, MATERIAL) else "immaterial"
    return "dropped: a rewrite changed the meaning" if differ(*runs, SAME_MEANING) else "right"


def differ(
    expected: list[Call], actual: list[Call], rounded: list[Call], calls: list[Call], limit: Limit
) -> bool:
    """Whether any call returned or wrote something else. `rounded` is `expected` in float32."""
    for wanted, got, rough, call in zip(expected, actual, rounded, calls, strict=True):
        got = got | {"returned": _without_extras(wanted["returned"], got["returned"])}
        if _differs(wanted, got, rough, call.get("attention_mask"), limit):
            return True
    return False


def _without_extras(expected: Any, actual: Any) -> Any:
    """A port may return a tuple for a dict, and may add a named or a trailing output."""
    if isinstance(actual, tuple):
        kept = actual[: len(expected)]
        return dict(zip(expected, kept, strict=False)) if isinstance(expected, dict) else kept
    if isinstance(actual, dict):
        return {name: item for name, item in actual.items() if name in expected}
    return actual


def _differs(expected: Any, actual: Any, rounded: Any, mask: Any, limit: Limit) -> bool:
    if type(expected) is not type(actual):
        return True
    if isinstance(expected, np.ndarray):
        if expected.shape != actual.shape:
            return True
        return _is_far(*(_real_rows(array, mask) for array in (expected, actual, rounded)), limit)
    if not isinstance(expected, dict | tuple | list):
        return expected != actual
    keys, others = (set(v if isinstance(v, dict) else range(len(v))) for v in (expected, actual))
    return keys != others or any(
        _differs(expected[key], actual[key], rounded[key], mask, limit) for key in keys
    )


def _real_rows(array: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """In the templates, only tensors of three axes or more have positions: the last but one."""
    if mask is not None and array.ndim > 2:
        array = np.moveaxis(array, -2, 1)[mask > 0]
    return array.reshape(-1, array.shape[-1])


def _is_far(expected: np.ndarray, actual: np.ndarray, rounded: np.ndarray, limit: Limit) -> bool:
    if expected.dtype.kind != "f":
        return not np.array_equal(expected, actual)
    for axis in (None, 0, 1):
        parts = actual - expected, expected, rounded - expected
        gap, size, rounding = (np.linalg.norm(part, axis=axis) for part in parts)
        # Written this way round, a NaN is far.
        if not np.all(gap <= np.maximum(limit.relative * size, limit.roundings * rounding)):
            return True
    return False
