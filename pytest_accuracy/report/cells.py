"""A number, a table cell or a piece of code, as a report shows it."""

from __future__ import annotations

import math
import re
from typing import TypeGuard

from pytest_accuracy.report.blocks import Badge, Cell, Name
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.text import figure

CODE_SPAN = re.compile(r"(?<!`)`([^`|\n]+)`(?!`)")
"""How a sentence quotes code."""


def is_finite(value: Figure) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def show(cell: Cell) -> str:
    """Scores keep four digits; errors, which are small, keep two."""
    if isinstance(cell, Badge | Name):
        return cell.text
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    if not math.isfinite(cell):
        return str(cell)
    if isinstance(cell, int) or 1000 <= abs(cell) < 1e7:
        return f"{round(cell):,}"
    return f"{cell:.4g}" if 0.01 <= abs(cell) < 1000 else figure(cell)
