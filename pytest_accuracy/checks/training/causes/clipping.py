"""Reads off what one side does to its gradients on their way to the optimizer."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.checks.training.causes.raw_gradients import times
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named, widen
from pytest_accuracy.numerics.norms import fit, norm, shared, total_norm
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.steps import Values


@dataclass
class Treatment:
    kind: str
    words: str
    """Completes "The target ..."."""
    apply: Callable[[Values], Values] | None = None
    size: float = 1.0
    """What it clips to."""
    factor: float | None = None
    """What it multiplies by apart from that; None where this cannot be told."""


UNKNOWN = Treatment("other", say("training.changes_otherwise"))


def treatment_of(raw: Values, arrived: Values, near: float, calls_clipping: bool) -> Treatment:
    raw = {path: raw[path] for path in arrived if path in raw}
    for dtype in ("bfloat16", "float16"):
        if _fits_in(dtype, arrived) and not _fits_in(dtype, raw):
            return Treatment("rounded", say("training.rounds_gradients", dtype=dtype))
    factor, left = fit(shared(raw, arrived))
    if left <= near:
        return _uniform(factor, _rounded(total_norm(arrived.values())), calls_clipping)
    for treatment in _clippings(raw, arrived):
        assert treatment.apply is not None
        if fit(shared(treatment.apply(raw), arrived))[1] <= near:
            return treatment
    return UNKNOWN


def _uniform(factor: float, size: float, calls_clipping: bool) -> Treatment:
    """One factor for all is clipping if it is the norm that is round, and else a scale."""
    if math.isclose(factor, 1, rel_tol=1e-5):
        return Treatment("none", say("training.leaves_gradients"), dict, factor=1.0)
    divisor = _rounded(1 / factor)
    is_round = _rounded(size, 2) == size and _rounded(divisor, 4) != divisor
    if factor < 1 and (is_round or (calls_clipping and divisor % 1)):
        return Treatment(
            "global",
            say("training.clips_global_norm", size=size),
            lambda values: times(values, min(1, size / total_norm(values.values()))),
            size,
        )
    words = say("training.scales_gradients", factor=factor)
    return Treatment("scaled", words, lambda values: times(values, factor), factor=factor)


def _clippings(raw: Values, arrived: Values) -> list[Treatment]:
    # Clipping only shrinks, so the largest ratio is what was applied besides.
    ratios = (
        np.abs(widen(after)[before != 0] / widen(before)[before != 0])
        for before, after in shared(raw, arrived)
    )
    factor = _rounded(max((float(np.median(each)) for each in ratios if each.size), default=1.0))
    most = _rounded(max(float(np.abs(each.read()).max(initial=0)) for each in arrived.values()))
    longest = _rounded(max(norm(each.read()) for each in arrived.values()))

    def after_scaling(change: Callable[[Array], Array]) -> Callable[[Values], Values]:
        return lambda values: {p: Value.of(change(factor * v.read())) for p, v in values.items()}

    by_value = after_scaling(lambda array: array.clip(-most, most))
    by_tensor = after_scaling(lambda array: array * min(1, longest / (norm(array) or 1)))
    tensor_words = say("training.clips_each_norm", longest=longest)
    return [
        Treatment("value", say("training.clips_by_value", most=most), by_value, most, factor),
        Treatment("tensor", tensor_words, by_tensor, longest, factor),
    ]


def _fits_in(dtype: str, values: Values) -> bool:
    arrays = (each.read() for each in values.values())
    return all(
        np.array_equal(each.astype(dtype_named(dtype)).astype(each.dtype), each) for each in arrays
    )


def _rounded(size: float, digits: int = 5) -> float:
    return float(f"{size:.{digits}g}")
