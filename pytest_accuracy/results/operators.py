"""The result of `accuracy.operator`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure, Unit
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.text import MOST_CAUSES, figure

Part = Literal["output", "gradient"]
GapKind = Literal["values", "nan_inf", "shape", "dtype", "raises", "crashes", "varies"]
Nearer = Literal["baseline", "target", "neither"]
CellStatus = Literal["fail", "known_gap", "pass", "skip"]
WORST_FIRST: tuple[CellStatus, ...] = ("fail", "known_gap", "pass", "skip")


def label(inputs: str, part: Part, kind: GapKind) -> str:
    # On an empty input, kernels return uninitialised memory, so the kind of failure is random.
    return inputs if inputs == "empty" else f"{inputs}/{part}/{kind}"


def agreed(sides: Iterable[Nearer | None]) -> Nearer | None:
    """A side is the nearer one in several places only if the other is in none of them."""
    known = {side for side in sides if side}
    named = known - {"neither"}
    return named.pop() if len(named) == 1 else "neither" if known else None


class Gap(Struct, kw_only=True, omit_defaults=True):
    """One way in which the two sides differ on one family of inputs."""

    inputs: str
    part: Part
    kind: GapKind
    size: float
    """For values, the largest relative error; else the mean share of elements that differ."""
    unit: Unit | None = None
    status: Literal["new", "known", "grown"]
    known_size: float | None = None
    example: str = ""
    baseline_error: Figure = None
    target_error: Figure = None
    """Each side's distance from the float64 reference at the worst element."""
    nearer: Nearer | None = None
    fix: str | None = None
    """What closed the gap when it was tried."""

    @property
    def label(self) -> str:
        return label(self.inputs, self.part, self.kind)


class Cell(Struct, kw_only=True, omit_defaults=True):
    """One operator in one dtype."""

    operator: str
    dtype: str
    status: CellStatus
    form: str = ""
    """Which of a catalogue entry's forms, or which of a model's calls."""
    calls: list[str] = []
    """For a catalogue entry, the baseline's and the target's expression."""
    cases: int = 0
    gradient_cases: int = 0
    error: Figure = None
    """The largest relative distance between the sides, over outputs and gradients."""
    baseline_error: Figure = None
    target_error: Figure = None
    """Each side's median distance from the float64 reference."""
    nearer: Nearer | None = None
    """At its gaps, if it has any; else by those medians."""
    reason: str | None = None
    """Why the cell, or its gradients, could not be compared."""
    gaps: list[Gap] = []
    vanished: list[str] = []
    """Labels of known gaps that this run looked for and did not find."""


class OperatorParity(Check, kw_only=True, tag="operator"):
    cells: list[Cell] = []
    from_catalogue: bool = False

    def details(self) -> list[str]:
        lines = [
            say(
                "pages.worst_from_float64",
                operator=cell.operator,
                dtype=cell.dtype,
                target_error=figure(gap.target_error),
                baseline_error=figure(gap.baseline_error),
            )
            for cell in self.cells
            if cell.nearer != "neither"
            for gap in sorted(cell.gaps, key=lambda each: -each.size)
            if gap.status != "known" and gap.nearer == cell.nearer and gap.target_error is not None
        ]
        grown = [
            say("results.gap_grew", gap=gap.label, old=figure(gap.known_size), new=figure(gap.size))
            for cell in self.cells
            for gap in cell.gaps
            if gap.status == "grown"
        ]
        return [*lines[:1], *grown, *self.next_actions[:MOST_CAUSES]]
