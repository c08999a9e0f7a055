"""The result of `accuracy.explore`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison

Outcome = Literal["pass", "fail", "crash", "dropped"]
"""It is "dropped" if the baseline crashes on it, or gives nothing to compare with."""


class Case(Struct, kw_only=True):
    inputs: str
    """How they differ from the example."""
    outcome: Outcome
    error: Figure = None
    reason: str = ""


class UnreachedBranch(Struct, kw_only=True):
    source: str
    condition: str
    is_else: bool = False
    """The condition was true each time, instead of false."""


class Exploration(Check, kw_only=True, tag="explore"):
    cases: list[Case] = []
    sizes: dict[str, list[int]] = {}
    """Each size that the baseline lets vary, with the values at which the sides agree."""
    wakes: list[str] = []
    """Where the target turns from right to wrong."""
    reproduce: str | None = None
    """Source text for the `compare` calls that fail."""
    unreached: list[UnreachedBranch] = []
    comparison: Comparison | None = None
    """Of the failing input, or else of the example."""

    def details(self) -> list[str]:
        if not self.reproduce:
            return []
        call = [f"  {line}" for line in self.reproduce.splitlines()]
        return [*self.wakes, say("exploration.to_reproduce"), *call]
