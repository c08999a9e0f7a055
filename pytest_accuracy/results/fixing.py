"""The fix that a run proposed, and what came of it."""

from __future__ import annotations

import math
from typing import Literal, get_args

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.text import figure

FixStage = Literal[
    "operator", "module", "output", "first_loss", "gradients", "update", "short_run", "evaluation"
]
"""From the smallest piece of a model to its whole use."""
STAGES: tuple[FixStage, ...] = get_args(FixStage)
FixStatus = Literal[
    "proposed", "declined", "by_hand", "refused", "applied", "rolled_back", "written"
]
FixOutcome = Literal["zero-gap", "reduced-gap", "unresolved"]
PATCH = "fix.patch"
VERIFICATION_LOG = "fix-verification.log"


def in_words(name: FixStage | FixStatus) -> str:
    return name.replace("_", " ")


class Reading(Struct, kw_only=True, frozen=True):
    """The gap at one stage."""

    error: Figure
    """None for NaN, Inf or another shape."""
    limit: Figure = None
    within_limit: bool

    @property
    def size(self) -> float:
        return math.inf if self.error is None else self.error

    def describe(self) -> str:
        kind = "results.within_limit" if self.within_limit else "results.over_limit"
        return say(kind, error=figure(self.error))


class Step(Struct, kw_only=True):
    """One stage, at its worst in the tests that had the cause. None where a run measured none."""

    rung: FixStage
    before: Reading | None
    after: Reading | None


class Verification(Struct, kw_only=True):
    outcome: FixOutcome
    summary: str
    bit_exact: bool = False
    is_cause_left: bool = True
    ladder: list[Step] = []
    not_run: list[FixStage] = []
    tests_run: int = 0
    regressions: list[str] = []
    """Each is a reason to roll the fix back."""
    remaining_gap: Figure = None
    """At the last stage that is still over its limit."""
    next_cause: str | None = None

    @classmethod
    def without_results(cls) -> Verification:
        return cls(
            outcome="unresolved", summary=say("results.nothing_verified"), not_run=list(STAGES)
        )


class FixAttempt(Struct, kw_only=True):
    status: FixStatus
    """Only with "applied" is the source changed. "written" is for a corrected checkpoint."""
    summary: str
    cause: str
    signature: str = ""
    tests: list[str] = []
    """Those that have the cause."""
    expected_effect: str = ""
    files: list[str] = []
    diff: str = ""
    reason: str = ""
    """Why the source was left as it is, or put back."""
    verification: Verification | None = None
    next_steps: list[str] = []
