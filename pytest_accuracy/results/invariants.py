"""The result of `accuracy.invariants`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.check import Check


class Rule(Struct, kw_only=True):
    name: str
    outcome: Literal["pass", "fail", "skip"]
    error: Figure = None
    limit: Figure = None
    """Of the output that is nearest to its limit, or furthest over it."""
    detail: str = ""
    """What was compared, or why nothing was."""


class Invariants(Check, kw_only=True, tag="invariants"):
    rules: list[Rule] = []

    def details(self) -> list[str]:
        return [say("invariants.no_baseline")] if self.verdict == "fail" else []
