"""The result of `accuracy.train`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

from pytest_accuracy.results.causes import Figure, Unit
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison

RungName = Literal[
    "forward", "dropout", "loss", "parameters", "gradients", "update", "buffers", "state", "run"
]
"""In the order in which they are checked. The batch is judged as the forward pass's input."""


class Rung(Struct, kw_only=True):
    """One stage of a step, at its first fault, or else where it came nearest to its limit."""

    name: RungName
    holds: bool
    step: int
    where: str = ""
    """The target's parameter or output."""
    error: Figure = None
    limit: Figure = None
    unit: Unit | None = None


class Curves(Struct, kw_only=True):
    """One value for each step, with each side training on its own."""

    baseline: list[Figure] = []
    target: list[Figure] = []


class ErrorMap(Struct, kw_only=True):
    """The largest error in each cell, as a multiple of its limit: above 1 is a fault."""

    rung: RungName
    parameters: list[str]
    """One for each row. Of a large model, those that tell most."""
    steps: list[int]
    last_steps: list[int] = []
    """The first and the last of each column; a long run has several to a cell."""
    cells: list[list[Figure]]
    others: int = 0
    other_cells: list[Figure] = []
    """How many parameters have no row of their own, and one row for them all."""


class Training(Check, kw_only=True, tag="train"):
    steps: int = 0
    compared: int = 0
    total: int = 0
    """How many of the parameters that the baseline trains were compared, and how many it has."""
    rungs: list[Rung] = []
    """Those that had something to compare."""
    loss: Curves = field(default_factory=Curves)
    gradient_norm: Curves = field(default_factory=Curves)
    error_maps: list[ErrorMap] = []
    comparison: Comparison | None = None
    """The forward pass layer by layer, where it is at fault."""
    experiments_run: int = 0
