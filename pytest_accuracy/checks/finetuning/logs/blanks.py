"""Tells a loss that was not finite from one that was not logged. Files leave both blank.

pandas writes a NaN as an empty cell and JSON as null. A table also has a blank wherever a row is
about something else, as an evaluation's is, or where the loss is logged less often than the rest.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

STEP, EPOCH, RECORD, VALUE = range(4)
"""The columns of a series' points."""
Points = NDArray[np.float64]


def with_lost_values(given: Points, blank: Points, is_training: bool) -> Points:
    """Adds a NaN for each blank where a value was due. Both hold rows of the same kind."""
    clock = [STEP, EPOCH]
    logged = {tuple(row) for row in np.nan_to_num(given[:, clock], nan=-1).tolist()}
    places = np.nan_to_num(blank[:, clock], nan=-1).tolist()
    # A whole epoch's rows may share their clock, and then it tells nothing.
    if len(logged) > len(given) / 2 and logged != {(-1, -1)}:
        blank = blank[[tuple(place) not in logged for place in places]]
    rows = np.vstack([given, blank])
    order = np.argsort(rows[:, RECORD], kind="stable")
    filled = np.flatnonzero(order < len(given))
    keep = order < len(given)
    if stride := _stride(filled, is_training):
        for start, end in zip(filled, [*filled[1:], None], strict=True):
            if end is None or (end - start) % stride == 0:
                keep[start:end:stride] = True
    return rows[order[keep]]


def _stride(filled: NDArray[np.intp], is_training: bool) -> int | None:
    """Every how many rows a value is due; None where they keep no rhythm."""
    gaps = np.diff(filled)
    if not len(gaps):
        return int(filled[0]) + 1 if is_training else None
    counts = np.bincount(gaps)
    stride = len(counts) - 1 - int(counts[::-1].argmax())
    if stride == 1:
        return 1 if 2 * counts[1] > len(gaps) else None
    # A run may also log at its very first and last step.
    return None if (gaps[1:-1] % stride).any() else stride
