"""The rule that turns measurements into scores with outcomes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics import direction
from pytest_accuracy.checks.metrics.measurement import Measurement, Values
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.statistics import Change, holm, sign_test
from pytest_accuracy.numerics.thresholds import (
    ALPHA,
    GOAL_ROUNDING,
    GUESSED_MOVE,
    LARGE_DROP,
    SCORE_ROUNDING,
)
from pytest_accuracy.results.metrics import Group, Outcome, Score

MOST_SAMPLES_NAMED = 50
MOST_GROUPS = 40
Limit = float | Mapping[str, float] | None
Direction = bool | Mapping[str, bool] | None


@dataclass(frozen=True, kw_only=True)
class Gate:
    """Each option is one value for all metrics, or a mapping from names or patterns."""

    margin: Limit = None
    goal: Limit = None
    higher_is_better: Direction = None

    def __post_init__(self) -> None:
        for option, wanted, fits in (
            ("margin", say("metrics.not_negative"), lambda value: _is_finite(value) and value >= 0),
            ("goal", say("metrics.finite_number"), _is_finite),
            (
                "higher_is_better",
                say("metrics.true_or_false"),
                lambda value: isinstance(value, bool),
            ),
        ):
            given = getattr(self, option)
            values = given.values() if isinstance(given, Mapping) else [given]
            if given is not None and not all(map(fits, values)):
                raise CannotCheck(
                    say("metrics.bad_option", option=option, given=given, wanted=wanted)
                )

    def check_names(self, names: Sequence[str]) -> None:
        """A misspelt name would silently drop a goal."""
        for option, given in vars(self).items():
            if not isinstance(given, Mapping):
                continue
            for pattern in given:
                if not any(_matches(name, pattern) for name in names):
                    raise CannotCheck(
                        say(
                            "metrics.unknown_option_name",
                            option=option,
                            pattern=pattern,
                            names=", ".join(names[:20]),
                        )
                    )

    def stated_direction(self, name: str) -> bool | None:
        stated: bool | None = _look_up(self.higher_is_better, name)
        return stated

    def names_direction_of(self, name: str) -> bool:
        """Then the user takes it for a metric, whatever it is called."""
        return isinstance(self.higher_is_better, Mapping) and name in self.higher_is_better

    def direction(self, name: str, known: bool | None = None) -> bool | None:
        choices = (self.stated_direction(name), known, direction.higher_is_better(name))
        return next((choice for choice in choices if choice is not None), None)

    def judge(self, measurements: Sequence[Measurement]) -> list[Score]:
        self.check_names([measurement.name for measurement in measurements])
        scores = [self._describe(measurement) for measurement in measurements]
        is_finite = all(math.isfinite(measurement.target) for measurement in measurements)
        if is_finite and all(score.baseline is None and score.goal is None for score in scores):
            raise CannotCheck(say("metrics.nothing_to_hold_against", name=scores[0].name))
        changes = {
            index: change
            for index, measurement in enumerate(measurements)
            if (change := measurement.change(tests=len(measurements)))
        }
        tails = [_tails(change, scores[i].higher_is_better) for i, change in changes.items()]
        worse, better = (holm([tail[side] for tail in tails]) for side in (0, 1))
        evidence = dict(zip(changes, zip(worse, better, strict=True), strict=True))
        for index, score in enumerate(scores):
            # Bare numbers carry no measure of chance, so any change in them counts.
            p_worse, p_better = evidence.get(index, (0.0, 0.0))
            score.outcome = _outcome(score, p_worse <= ALPHA, p_better <= ALPHA)
            if change := changes.get(index):
                score.method, score.interval = change.method, change.interval
                score.p_value = p_worse
                scale = measurements[index].scale(score.higher_is_better)
                _add_sensitivity(score, change, ALPHA / len(changes), scale)
            if score.passed and _outruns_a_guess(score):
                score.outcome = "no_direction"
        return scores

    def _describe(self, measurement: Measurement) -> Score:
        name, baseline = measurement.name, measurement.baseline
        if baseline is not None and not math.isfinite(baseline):
            raise CannotCheck(
                say("metrics.baseline_value_not_finite", name=name, baseline=baseline)
            )
        goal = _look_up(self.goal, name)
        score = Score(
            name=name,
            outcome="held",
            higher_is_better=self.direction(name, measurement.higher_is_better),
            baseline=baseline,
            target=measurement.target,
            difference=None if baseline is None else measurement.target - baseline,
            goal=None if goal is None else float(goal),
            margin=float(_look_up(self.margin, name) or 0),
            samples=measurement.size,
        )
        score.direction_is_guessed = (
            score.higher_is_better is not None
            and (self.stated_direction(name), measurement.higher_is_better) == (None, None)
            and not direction.is_known(name)
        )
        losses = measurement.losses(score.higher_is_better is not False)
        score.worse, score.better = int((losses > 0).sum()), int((losses < 0).sum())
        ids = measurement.ids or range(len(losses))
        worst = np.argsort(-losses, kind="stable")[: min(score.worse, MOST_SAMPLES_NAMED)]
        best = np.argsort(losses, kind="stable")[: min(score.better, MOST_SAMPLES_NAMED)]
        score.worse_samples = [str(ids[row]) for row in worst]
        score.better_samples = [str(ids[row]) for row in best]
        score.groups = _groups(measurement, losses)
        return score


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _matches(name: str, pattern: str) -> bool:
    """A pattern may match just the last part of a name, such as f1 in eval/f1."""
    return name == pattern or any(fnmatchcase(name, f"{start}{pattern}") for start in ("", "*/"))


def _look_up(option: Any, name: str) -> Any:
    if not isinstance(option, Mapping):
        return option
    matching = (value for pattern, value in option.items() if _matches(name, pattern))
    return option.get(name, next(matching, None))


def _tails(change: Change, higher_is_better: bool | None) -> tuple[float, float]:
    """The p-values for worse and for better. Without a direction, the test is two-sided."""
    if higher_is_better is None:
        return min(2 * min(change.p_down, change.p_up), 1.0), 1.0
    return (change.p_down, change.p_up) if higher_is_better else (change.p_up, change.p_down)


def _outcome(score: Score, surely_worse: bool, surely_better: bool) -> Outcome:
    if score.target is None or not math.isfinite(score.target):
        return "not_finite"
    if score.goal is not None and score.higher_is_better is None:
        return "no_direction"
    sign = -1 if score.higher_is_better is False else 1
    drop = noise = 0.0
    if score.baseline is not None:
        drop = sign * (score.baseline - score.target)
        noise = SCORE_ROUNDING * abs(score.baseline)
    if score.higher_is_better is None:
        return "no_direction" if surely_worse and abs(drop) > score.margin + noise else "held"
    if surely_worse and drop > score.margin + noise:
        return "regressed"
    goal = score.goal
    if goal is not None and sign * (goal - score.target) > GOAL_ROUNDING * abs(goal):
        return "missed_goal"
    return "improved" if surely_better and drop < -noise else "held"


def _outruns_a_guess(score: Score) -> bool:
    most = max(score.margin, GUESSED_MOVE * abs(score.baseline or 0))
    return score.direction_is_guessed and abs(score.difference or 0) > most


def _add_sensitivity(score: Score, change: Change, alpha: float, scale: float) -> None:
    smallest = change.sensitivity.smallest_drop(alpha)
    # With a handful of samples the test cannot reject at all, so a seen drop must not pass.
    cannot_fail = math.isinf(smallest) and score.worse > score.better
    is_large = score.drop > score.margin + LARGE_DROP * scale
    if score.outcome == "held" and (0 < score.margin < smallest or cannot_fail or is_large):
        drop = score.margin or abs(score.difference or 0)
        score.outcome = "too_few_samples"
        score.samples_needed = change.sensitivity.samples_needed(drop, alpha) if drop else None
    smallest = max(smallest, SCORE_ROUNDING * abs(score.baseline or 0))
    score.smallest_drop = smallest if math.isfinite(smallest) else None


def _groups(measurement: Measurement, losses: Values) -> list[Group]:
    """The classes and slices that carry a change: by p-value, then by their share of the drop."""
    if measurement.samples is None:
        return []
    baseline, target = measurement.samples
    total = float(losses.sum())
    groups = []
    for by, labels in measurement.slices.items():
        if len(labels) != len(losses):
            raise CannotCheck(
                say("metrics.slice_length", by=by, entries=len(labels), samples=len(losses))
            )
        for name, rows in _members(labels).items():
            if len(rows) == len(losses):
                continue
            worse, better = int((losses[rows] > 0).sum()), int((losses[rows] < 0).sum())
            groups.append(
                Group(
                    by=by,
                    name=name,
                    samples=len(rows),
                    baseline=float(baseline[rows].mean()),
                    target=float(target[rows].mean()),
                    worse=worse,
                    better=better,
                    share=float(losses[rows].sum()) / total if 0 < total < np.inf else None,
                    p_value=sign_test(worse, better),
                )
            )
    for group, p_value in zip(groups, holm([group.p_value for group in groups]), strict=True):
        group.p_value = p_value
    groups.sort(key=lambda group: (group.p_value, -(group.share or 0), group.better - group.worse))
    return groups[:MOST_GROUPS]


def _members(labels: Sequence[Any]) -> dict[str, list[int]]:
    members = defaultdict(list)
    for row, label in enumerate(labels.tolist() if hasattr(labels, "tolist") else labels):
        for name in label if isinstance(label, list | tuple) else [label]:
            members[str(name)].append(row)
    return members
