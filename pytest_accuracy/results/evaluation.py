"""The result of `accuracy.evaluate`."""

from __future__ import annotations

from msgspec import Struct

from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.metrics import Scored


class Confusion(Struct, kw_only=True):
    """Rows are true classes and columns are predicted ones."""

    classes: list[str]
    """Of many classes, those that changed most; the last entry then stands for the rest."""
    baseline: list[list[int]] | None
    target: list[list[int]]


class Flip(Struct, kw_only=True):
    """One sample on which the target is worse."""

    sample: int
    input: str
    """Empty unless the sample is text."""
    label: str
    target_label: str | None = None
    """Where the target's dataset has another."""
    baseline: str
    target: str


class Evaluation(Scored, kw_only=True, tag="evaluate"):
    confusion: Confusion | None = None
    flips: list[Flip] = []
    comparison: Comparison | None = None
    """The layer-wise diagnosis of the worst samples, after a regression."""
