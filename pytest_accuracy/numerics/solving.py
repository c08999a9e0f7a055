"""Solves for the one number that makes a computation give a wanted array."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from pytest_accuracy.numerics.difference import masked_positions
from pytest_accuracy.numerics.dtypes import Array, widen

MOST_ITERATIONS = 14
LONGEST_STEP = 3.0
"""In powers of e."""


def solutions(
    compute: Callable[[float], Array | None], start: float, wanted: Array
) -> Iterator[float]:
    """Numbers to try in the place of `start`, those with the fewest digits first."""
    right = widen(wanted)
    usable = np.isfinite(right) & ~masked_positions(right)

    def gap(number: float) -> Array | None:
        value = compute(float(number))
        if value is None or value.shape != wanted.shape:
            return None
        with np.errstate(all="ignore"):
            found = (widen(value) - right)[usable]
        return found if np.isfinite(found).all() else None

    # A factor or an epsilon may be off by orders of magnitude. An offset may have the other sign.
    scales = [lambda t: start * math.exp(t)] * bool(start) + [
        lambda t: start + t * (abs(start) or 1)
    ]
    for scale in scales:
        if (root := _secant(lambda t, scale=scale: gap(scale(t)))) is not None:  # type: ignore[misc]
            for number in (0.0, *(float(f"{scale(root):.{digits}g}") for digits in range(1, 9))):
                if number != start:
                    yield int(number) if type(start) is int and number.is_integer() else number


def _secant(gap: Callable[[float], Array | None]) -> float | None:
    """Where the gap is least, if it falls by far."""
    before, now = 0.0, 0.25
    first = old = gap(before)
    for iteration in range(MOST_ITERATIONS):
        new = None if old is None else gap(now)
        if first is None or old is None or new is None:
            return None
        slope, left = new - old, float(np.square(new).sum() / (np.square(first).sum() or 1))
        if not slope.any() or abs(now - before) < 1e-7:
            break
        if iteration > 4 and left > 0.9:
            return None
        step = float((new * slope).sum() / np.square(slope).sum()) * (now - before)
        before, now, old = now, now - max(-LONGEST_STEP, min(LONGEST_STEP, step)), new
    return now if left < 0.05 else None
