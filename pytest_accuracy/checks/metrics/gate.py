"""The rule that turns measurements into scores with outcomes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics import direction
from pytest_accuracy.checks.metrics.groups import find_groups
from pytest_accuracy.checks.metrics.measurement import Measurement
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.statistics import Change, holm
from pytest_accuracy.numerics.thresholds import ALPHA, SCORE_ROUNDING
from pytest_accuracy.results.metrics import Outcome, Score

MOST_SAMPLES_NAMED = 50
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
            ("margin", "a number >= 0", lambda value: _is_finite(value) and value >= 0),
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
            for pattern in given if isinstance(given, Mapping) else ():
                if not any(_matches(name, pattern) for name in names):
                    raise CannotCheck(
                        say(
                            "metrics.unknown_option_name",
                            option=option,
                            pattern=pattern,
                            names=", ".join(names[:20]),
                        )
                    )

    def direction(self, name: str, known: bool | None = None) -> bool | None:
        choices = (_look_up(self.higher_is_better, name), known, direction.higher_is_better(name))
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
                score.method, score.interval, score.p_value = (
                    change.method,
                    change.interval,
                    p_worse,
                )
                _add_sensitivity(score, change, ALPHA / len(changes))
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
        losses = measurement.losses(score.higher_is_better is not False)
        score.worse, score.better = int((losses > 0).sum()), int((losses < 0).sum())
        ids = measurement.ids or range(len(losses))
        worst = np.argsort(-losses, kind="stable")[: min(score.worse, MOST_SAMPLES_NAMED)]
        best = np.argsort(losses, kind="stable")[: min(score.better, MOST_SAMPLES_NAMED)]
        score.worse_samples = [str(ids[row]) for row in worst]
        score.better_samples = [str(ids[row]) for row in best]
        score.groups = find_groups(measurement, losses)
        return score


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _matches(name: str, pattern: str) -> bool:
    """The last part of a name, as f1 in eval/f1, is enough."""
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
    # The slack is that of a float32 score: 0.9 in float32 is below 0.9.
    if score.goal is not None and sign * (score.goal - score.target) > 2e-7 * abs(score.goal):
        return "missed_goal"
    return "improved" if surely_better and drop < -noise else "held"


def _add_sensitivity(score: Score, change: Change, alpha: float) -> None:
    smallest = change.sensitivity.smallest_drop(alpha)
    # With a handful of samples the test cannot reject at all, so a seen drop must not pass.
    cannot_fail = math.isinf(smallest) and score.worse > score.better
    if score.outcome == "held" and (0 < score.margin < smallest or cannot_fail):
        drop = score.margin or abs(score.difference or 0)
        score.outcome = "too_few_samples"
        score.samples_needed = change.sensitivity.samples_needed(drop, alpha) if drop else None
    smallest = max(smallest, SCORE_ROUNDING * abs(score.baseline or 0))
    score.smallest_drop = smallest if math.isfinite(smallest) else None
