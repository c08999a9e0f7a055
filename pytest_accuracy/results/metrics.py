"""The result of `accuracy.metric`: scores, and whether they moved by more than chance."""

from __future__ import annotations

import math
from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.text import count, figure

Outcome = Literal[
    "held", "improved", "regressed", "missed_goal", "not_finite", "too_few_samples", "no_direction"
]
MOST_LINES = 6


def number(value: Figure, sign: str = "") -> str:
    """A score as people write it: 0.9125."""
    if value is None or not math.isfinite(value):
        return say("results.not_finite")
    return f"{value:{sign}.4g}"


class Group(Struct, kw_only=True):
    """The samples of one class or slice. Both values are means of the samples' scores."""

    by: str
    name: str
    samples: int
    baseline: Figure
    target: Figure
    worse: int
    better: int
    share: Figure
    """Its part of the whole drop; None where there is no drop."""
    p_value: float
    """Of a sign test within the group, corrected for the number of groups."""

    def describe(self) -> str:
        share = "" if self.share is None else say("results.share_of_drop", share=self.share)
        return say(
            "results.slice_scores",
            by=self.by,
            name=self.name,
            baseline=number(self.baseline),
            target=number(self.target),
            samples=count(self.samples, "sample"),
            share=share,
        )


class Score(Struct, kw_only=True):
    """One metric on both sides. Differences are the target's value minus the baseline's."""

    name: str
    outcome: Outcome
    higher_is_better: bool | None
    direction_is_guessed: bool = False
    """Only a part of the name says which way is better."""
    target: Figure
    is_defined_otherwise: bool = False
    target_by_own_definition: Figure = None
    """The target's own definition gives this instead. All other fields use the baseline's."""
    baseline: Figure = None
    goal: Figure = None
    margin: float = 0.0
    samples: int | None = None
    difference: Figure = None
    interval: tuple[Figure, Figure] | None = None
    """Of the difference, at 95%."""
    method: str | None = None
    p_value: float | None = None
    """One-sided, towards worse, and corrected for the number of metrics."""
    smallest_drop: Figure = None
    """The smallest true drop that this data shows 4 times in 5; None if it can show none."""
    samples_needed: int | None = None
    worse: int = 0
    better: int = 0
    worse_samples: list[str] = []
    better_samples: list[str] = []
    """The first few of each, the largest change first."""
    groups: list[Group] = []
    """Those that carry most of the drop come first."""

    @property
    def passed(self) -> bool:
        return self.outcome in ("held", "improved")

    @property
    def is_at_fault(self) -> bool:
        return self.is_defined_otherwise or not self.passed

    @property
    def drop(self) -> float:
        """How much worse the target is. Without a direction, any move may be a drop."""
        change = self.difference or 0.0
        if self.higher_is_better is None:
            return abs(change)
        return -change if self.higher_is_better else change

    def movement(self) -> str:
        goal = "" if self.goal is None else say("results.with_goal", goal=number(self.goal))
        if self.baseline is None:
            return say("results.metric_is", name=self.name, target=number(self.target), goal=goal)
        return self.name + f" {number(self.baseline)} -> {number(self.target)}" + goal

    def statistics(self) -> str:
        if self.interval is None or self.p_value is None:
            return ""
        low, high = (number(end, "+") for end in self.interval)
        return say(
            "results.interval",
            difference=number(self.difference, "+"),
            low=low,
            high=high,
            p_value=figure(self.p_value),
            method=self.method,
        )

    def sensitivity(self) -> str:
        if self.method is None:
            return ""
        data = count(self.samples, "sample") if self.samples else say("results.this_data")
        if self.smallest_drop is None:
            return say("results.no_drop_visible", data=data)
        return say("results.smallest_drop", data=data, smallest_drop=figure(self.smallest_drop))

    def rescoring(self) -> str:
        if not self.is_defined_otherwise:
            return ""
        own, rescored = number(self.target_by_own_definition), number(self.target)
        return say("pages.rescored", name=self.name, own=own, rescored=rescored)

    def describe(self) -> list[str]:
        flips = ""
        if self.worse or self.better:
            flips = say("results.worse_and_better", worse=self.worse, better=self.better)
        lines = [
            self.rescoring(),
            ": ".join(filter(None, [self.movement(), self.statistics()])),
            "  " + "; ".join(filter(None, [flips, self.sensitivity()])),
        ]
        if self.outcome == "regressed":
            carrying = [group for group in self.groups if group.worse > group.better]
            lines += [f"  {group.describe()}" for group in carrying[:3]]
        return [line for line in lines if line.strip()]


class Scored(Check, kw_only=True):
    """What the checks that gate on metrics have in common."""

    scores: list[Score] = []

    def score(self, name: str) -> Score:
        return {score.name: score for score in self.scores}[name]

    def details(self) -> list[str]:
        shown = [score for score in self.scores if score.is_at_fault] or self.scores
        lines = [line for score in shown[:MOST_LINES] for line in score.describe()]
        if len(shown) > MOST_LINES:
            lines.append(say("results.more_metrics", number=len(shown) - MOST_LINES))
        return lines


class Metrics(Scored, kw_only=True, tag="metric"):
    pass
