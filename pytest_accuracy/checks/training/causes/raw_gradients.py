"""The gradients as backward made them, before any clipping or unscaling."""

from __future__ import annotations

import math

import numpy as np

from pytest_accuracy.checks.training.lockstep import Stride
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.steps import Values


def scale_of(stride: Stride) -> float:
    """How many times the baseline's the target's are: a right port may scale its loss."""
    theirs, ours = stride.theirs.raw, stride.ours.raw
    fits = [fit([(theirs[path].read(), ours[path].read())]) for path in theirs if path in ours]
    factors = [factor for factor, left in fits if left < 0.1]
    scale = float(np.median(factors)) if factors else 1.0
    return scale if scale and not math.isclose(scale, 1, rel_tol=1e-4) else 1.0


def times(values: Values, factor: float) -> Values:
    def scaled(value: Value) -> Value:
        return Value(value.shape, value.dtype, lambda: value.read().astype(np.float64) * factor)

    return {path: scaled(value) for path, value in values.items()}


def raw_gaps(judge: Judge, stride: Stride, up_to_scale: bool = True) -> list[Gap]:
    ours = times(stride.ours.raw, 1 / scale_of(stride) if up_to_scale else 1.0)
    return judge.gradient_gaps(stride, stride.theirs.raw, ours)
