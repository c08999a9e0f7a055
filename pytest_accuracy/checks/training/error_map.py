"""Every parameter's error in every step, cut down to a map that can be read."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence

import numpy as np

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.training import ErrorMap, RungName

MOST_ROWS, MOST_COLUMNS = 48, 50


def error_map(
    stage: RungName,
    paths: Sequence[str],
    columns: Sequence[tuple[int, Array]],
    first: str,
    blamed: Container[str],
) -> ErrorMap:
    """A column has a step's number and each error as a multiple of its limit, or -1 for none.

    Rows go to `first`, then to the faults: in the `blamed` modules, the earliest, the largest.
    """
    grid = np.stack([column for _, column in columns], 1)

    def priority(row: int) -> tuple[bool, bool, float, float]:
        faults = np.flatnonzero(grid[row] > 1)
        is_blamed = faults.size > 0 and paths[row].rpartition(".")[0] in blamed
        return paths[row] != first, not is_blamed, min(faults, default=math.inf), -grid[row].max()

    rows = sorted(np.flatnonzero(grid.max(1) >= 0).tolist(), key=priority)
    most = MOST_ROWS if len(rows) <= MOST_ROWS else MOST_ROWS - 1
    shown, others = sorted(rows[:most]), rows[most:]
    lefts = np.arange(0, len(columns), math.ceil(len(columns) / MOST_COLUMNS))
    cells = np.maximum.reduceat(grid, lefts, 1).clip(0)
    return ErrorMap(
        rung=stage,
        parameters=[paths[row] for row in shown],
        steps=[columns[left][0] for left in lefts],
        last_steps=[columns[end - 1][0] for end in (*lefts[1:], len(columns))],
        cells=[list(map(_rounded, cells[row])) for row in shown],
        others=len(others),
        other_cells=list(map(_rounded, cells[others].max(0))) if others else [],
    )


def _rounded(excess: float) -> Figure:
    """A fault stays above 1."""
    return None if excess >= 1e29 else max(float(f"{excess:.3g}"), 1.01 if excess > 1 else 0.0)
