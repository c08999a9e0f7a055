"""The result of `accuracy.behaviour`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.metrics import Score, Scored
from pytest_accuracy.results.text import figure

FailureKind = Literal[
    "knowledge_gap", "low_confidence", "format_habit", "invented_tool", "undetermined"
]


class Failure(Struct, kw_only=True):
    id: str
    prompt: str
    expected: str | None
    response: str
    reason: str
    tags: list[str] = []
    baseline_response: str | None = None
    kind: FailureKind = "undetermined"
    resamples: int = 0
    right_resamples: int = 0
    invented: list[str] = []


class Cluster(Struct, kw_only=True):
    """Cases with something in common, which fail more often than chance allows."""

    pattern: str
    cases: int
    failed: int
    other_cases: int
    other_failed: int
    p_value: float
    """Of Fisher's exact test, corrected for all the tags and patterns that were tried."""

    def describe(self) -> str:
        return say(
            "results.cluster",
            pattern=self.pattern,
            failed=self.failed,
            cases=self.cases,
            other_failed=self.other_failed,
            other_cases=self.other_cases,
            p_value=figure(self.p_value),
        )


class Trial(Struct, kw_only=True):
    """One remedy on one half of the cases."""

    remedy: str
    cases: int
    before: int
    after: int
    """How many cases pass without the remedy, and with it."""
    mended: list[str]
    broken: list[str]
    worse_tags: list[str] = []

    def describe(self) -> str:
        return say(
            "results.remedy_result",
            before=self.before,
            after=self.after,
            cases=self.cases,
            fixed=len(self.mended),
            broken=len(self.broken),
        )


class Refinement(Struct, kw_only=True):
    trials: list[Trial]
    """Every remedy, on the half that chooses."""
    held_out: Trial | None = None
    """The best of them on the other half; None if none gained anything."""
    gain: Score | None = None
    validated: str | None = None
    """A remedy that was proven on the failures of its kind, in both halves."""

    @property
    def helps(self) -> bool:
        return self.gain is not None and self.gain.outcome == "improved"

    def describe(self) -> str:
        chosen = self.held_out.remedy if self.held_out else self.validated
        if self.validated and chosen == self.validated and not self.helps:
            return say("results.remedy_validated", remedy=self.validated)
        if self.held_out is None:
            tried = ", ".join(trial.remedy for trial in self.trials)
            return say("results.no_remedy_helps", remedies=tried)
        kind = "results.remedy_helps" if self.helps else "results.gain_within_chance"
        worse = ", ".join(self.held_out.worse_tags)
        result = say("results.held_out", result=self.held_out.describe())
        result += say("results.worse_on", tags=worse) if worse else ""
        return say(kind, remedy=self.held_out.remedy, result=result)


class Behaviour(Scored, kw_only=True, tag="behaviour"):
    cases: int = 0
    failures: list[Failure] = []
    clusters: list[Cluster] = []
    refinement: Refinement | None = None

    def details(self) -> list[str]:
        lines = super().details()
        lines += [say("results.failures_gather", cluster=c.describe()) for c in self.clusters[:3]]
        return lines + ([self.refinement.describe()] if self.refinement else [])
