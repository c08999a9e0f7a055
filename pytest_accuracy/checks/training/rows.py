"""Judges a gradient's small rows and columns, which a large one hides in the norm of the whole."""

from __future__ import annotations

import numpy as np

from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.patterns import allowance
from pytest_accuracy.numerics.dtypes import Array, rounding, widen
from pytest_accuracy.numerics.norms import row_norms
from pytest_accuracy.numerics.thresholds import FLOORS, GROSS_ROW_ERROR, SMALL_ROW, SUM_ROUNDINGS
from pytest_accuracy.traces.steps import Values


def with_rows(
    sides: TrainingSides, pair: StepPair, gaps: list[Gap], baseline: Values, target: Values
) -> list[Gap]:
    """Each gap that holds as a whole is replaced by its worst row's, if that one is a fault.

    A row's noise is measured on the target, since that is live and has the right layout.
    """

    def of_rows(path: str, noise: Array | None = None) -> Gap:
        expected, actual = (widen(side[path].read()) for side in (baseline, target))
        found = Gap(path, 0.0, GROSS_ROW_ERROR)
        for axis in range(min(expected.ndim, 2)):
            sizes, errors = row_norms(expected, axis), row_norms(actual - expected, axis)
            # A row that is zero but for rounding has the rounding of a usual row.
            allowed = GROSS_ROW_ERROR * sizes + FLOORS * SUM_ROUNDINGS * rounding(
                "float32"
            ) * np.median(sizes)
            allowed += 0 if noise is None else FLOORS * row_norms(noise, axis)
            is_hidden = (sizes > 0) & (sizes < SMALL_ROW * sizes.max())
            excess = np.where(is_hidden, errors / allowed, 0)
            if excess.flat[row := excess.argmax()] > max(found.excess, 1):
                error, limit = (float(e.flat[row] / sizes.flat[row]) for e in (errors, allowed))
                found = Gap(path, error, limit)
        return found

    # A gradient whose limit is this wide is mostly noise, or the user accepts its error.
    clear = (gap.name for gap in gaps if 0 < gap.error <= gap.limit < GROSS_ROW_ERROR)
    paths = (
        p
        for p in clear
        if p in baseline and p in target and not allowance(sides.settings, sides.names(p))
    )
    with np.errstate(all="ignore"):
        suspects = [path for path in paths if of_rows(path).is_fault]
        noise = sides.target.gradient_noise(pair.target, suspects) if suspects else {}
        faults = {path: gap for path in noise if (gap := of_rows(path, noise[path])).is_fault}
    return [faults.get(gap.name, gap) for gap in gaps]
