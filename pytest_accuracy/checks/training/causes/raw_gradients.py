"""The gradients as backward made them, and how a side then clips or scales them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.checks.training.lockstep import StepPair
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named, widen
from pytest_accuracy.numerics.norms import fit, norm, shared, total_norm
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.steps import Values

HANDLINGS = {
    "none": "training.leaves_gradients",
    "scaled": "training.scales_gradients",
    "global": "training.clips_global_norm",
    "value": "training.clips_by_value",
    "tensor": "training.clips_each_norm",
    "rounded": "training.rounds_gradients",
    "leftovers": "training.accumulates_gradients",
    "last_only": "training.keeps_last_gradients",
    "other": "training.changes_otherwise",
}
"""The message for each kind of Handling."""


def scale_of(pair: StepPair) -> float:
    """The target's raw gradients over the baseline's. A right port may scale its loss."""
    baseline, target = pair.baseline.raw, pair.target.raw
    fits = [fit([arrays]) for arrays in shared(baseline, target)]
    factors = [factor for factor, residual in fits if residual < 0.1]
    scale = float(np.median(factors)) if factors else 1.0
    return scale if scale and not math.isclose(scale, 1, rel_tol=1e-4) else 1.0


def times(values: Values, factor: float) -> Values:
    def scaled(value: Value) -> Value:
        return Value(value.shape, value.dtype, lambda: value.read().astype(np.float64) * factor)

    return {path: scaled(value) for path, value in values.items()}


def raw_gaps(judge: Judge, pair: StepPair, up_to_scale: bool = True) -> list[Gap]:
    target = times(pair.target.raw, 1 / scale_of(pair) if up_to_scale else 1.0)
    return judge.gradient_gaps(pair, pair.baseline.raw, target)


@dataclass
class Handling:
    """What one side does to its gradients between backward and the optimizer."""

    kind: str
    apply: Callable[[Values], Values] | None = None
    size: float = 1.0
    """The norm or the value that it clips to."""
    factor: float | None = None
    """What it multiplies by apart from that; None where this cannot be told."""
    dtype: str = ""

    def words(self, gradients: str = say("training.them")) -> str:
        """Completes "The target ..."."""
        return say(HANDLINGS[self.kind], gradients=gradients, **vars(self))


def handling_of(raw: Values, arrived: Values, near: float, calls_clipping: bool) -> Handling:
    raw = {path: raw[path] for path in arrived if path in raw}
    for dtype in ("bfloat16", "float16"):
        if _fits_in(dtype, arrived) and not _fits_in(dtype, raw):
            return Handling("rounded", dtype=dtype)
    factor, residual = fit(shared(raw, arrived))
    if residual <= near:
        return _uniform(factor, _rounded(total_norm(arrived.values())), calls_clipping)
    for handling in _clippings(raw, arrived):
        assert handling.apply is not None
        if fit(shared(handling.apply(raw), arrived))[1] <= near:
            return handling
    return Handling("other")


def _uniform(factor: float, size: float, calls_clipping: bool) -> Handling:
    """One factor for all gradients is clipping if it leaves a round norm, and else a scale."""
    if math.isclose(factor, 1, rel_tol=1e-5):
        return Handling("none", dict, factor=1.0)
    divisor = _rounded(1 / factor)
    is_round = _rounded(size, 2) == size and _rounded(divisor, 4) != divisor
    if factor < 1 and (is_round or (calls_clipping and divisor % 1)):
        return Handling(
            "global", lambda values: times(values, min(1, size / total_norm(values.values()))), size
        )
    return Handling("scaled", lambda values: times(values, factor), factor=factor)


def _clippings(raw: Values, arrived: Values) -> list[Handling]:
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
    return [
        Handling("value", by_value, most, factor),
        Handling("tensor", by_tensor, longest, factor),
    ]


def _fits_in(dtype: str, values: Values) -> bool:
    arrays = (each.read() for each in values.values())
    return all(
        np.array_equal(each.astype(dtype_named(dtype)).astype(each.dtype), each) for each in arrays
    )


def _rounded(size: float, digits: int = 5) -> float:
    return float(f"{size:.{digits}g}")
