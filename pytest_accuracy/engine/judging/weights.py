"""Whether a weight of the target is the baseline's."""

from __future__ import annotations

import math

import numpy as np

from pytest_accuracy.engine.judging.gaps import users_limit
from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, least_precise, rounding
from pytest_accuracy.numerics.summaries import Summarised, estimated_difference, summarised
from pytest_accuracy.numerics.thresholds import (
    COARSE_FLOOR,
    FOLDED_ROUNDINGS,
    STATISTICS_LIMIT,
    WEIGHT_ROUNDINGS,
    WEIGHT_STEPS,
)
from pytest_accuracy.settings import Tolerance


def weight_error(link: Link, tolerance: str | Tolerance = "auto") -> float:
    """0 for a weight that differs only by rounding, or whose summary cannot tell."""
    source, target = link.sources[0].value, link.target.value
    unit = rounding(least_precise(source.dtype, target.dtype))
    if isinstance(source, Summarised) or isinstance(target, Summarised):
        if link.fusion:
            return 0.0
        expected, actual = summarised(source), summarised(target)
        in_order = link.transpose_sources == link.transpose_target
        error = estimated_difference(expected, actual, in_order).error
        is_rough = expected.summary.sketch is None or actual.summary.sketch is None
        # A sketch may double a distance.
        allowed = max(2 * WEIGHT_ROUNDINGS * unit, STATISTICS_LIMIT * is_rough)
        return error if error > allowed else 0.0
    arrays = link.expected(), target.read()
    if np.array_equal(*arrays):
        return 0.0
    error = relative_error(*arrays)
    limit = users_limit(tolerance, *arrays, error)
    if limit is None and link.target.grid and not link.sources[0].grid:
        return error * (steps_off(link) > WEIGHT_STEPS)
    if limit is None:
        roundings = FOLDED_ROUNDINGS if link.fold else WEIGHT_ROUNDINGS
        limit = unit * (roundings if unit < COARSE_FLOOR else 1)
    return error if error > limit else 0.0


def errors_in_steps(link: Link) -> Array | None:
    """For each element of a quantised weight, by rows. A quantiser may clip the largest values on
    purpose, so that is no error. None where the steps are unknown.
    """
    grid = link.target.grid
    if grid is None or grid.scale is None:
        return None
    least, most = ((each - grid.zero_point) * grid.scale for each in grid.levels)
    expected = np.clip(link.expected().astype(np.float32), least, most)
    with np.errstate(all="ignore"):
        errors = np.nan_to_num((link.target.value.read() - expected) / grid.scale, nan=np.inf)
    return np.where(grid.scale == 0, 0, errors).reshape(len(errors), -1)


def steps_off(link: Link) -> float:
    """The root mean square error of a quantised weight's worst row."""
    errors = errors_in_steps(link)
    return 0.0 if errors is None else float(np.sqrt(np.square(errors).mean(1)).max(initial=0))


def has_new_nan(link: Link) -> bool:
    """Whether a saved weight of the target has NaN or Inf that the baseline's lacks."""
    if link.target.kind == "constant" or not math.isinf(weight_error(link)):
        return False
    own, *sources = (summarised(w.value).summary.not_finite for w in (link.target, *link.sources))
    return own > sum(sources)
