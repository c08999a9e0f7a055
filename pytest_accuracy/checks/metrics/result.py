"""From scores to a check's verdict, headline, symptoms and next steps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from pytest_accuracy.messages import joined, listed, say
from pytest_accuracy.numerics.thresholds import ALPHA, NOTABLE_DROP, SCORE_ROUNDING
from pytest_accuracy.results.check import Divergence, Problem, Symptom
from pytest_accuracy.results.metrics import Score, Scored, number
from pytest_accuracy.results.text import count, figure, some_of

Result = TypeVar("Result", bound=Scored)
_SYMPTOMS = {
    "regressed": "metric_regression",
    "missed_goal": "metric_regression",
    "not_finite": "nan_inf",
}


def scored_result(kind: type[Result], scores: list[Score]) -> Result:
    """A metric that fell fails the check, even if another has too few samples to be judged."""
    result = kind(verdict="pass", scores=scores, notes=_notes(scores))
    result.warnings += (each for score in scores if score.passed for each in _warnings(score))
    if guessed := [score for score in scores if _rests_on_a_guess(score)]:
        ways = (
            say("metrics.higher" if s.higher_is_better else "metrics.lower", name=s.name)
            for s in guessed
        )
        result.warnings.append(say("metrics.direction_guessed", ways=some_of(ways)))
    if failed := [score for score in scores if score.outcome in _SYMPTOMS]:
        result.verdict = "fail"
        result.headline = _failure(failed[0])
        if more := len(failed) - 1:
            result.headline += say("metrics.and_failed", metrics=count(more, "more metric"))
        result.first_divergence = Divergence(stage="metric")
        for symptom in dict.fromkeys(_SYMPTOMS[score.outcome] for score in failed):
            evidence = [_failure(s) for s in failed if _SYMPTOMS[s.outcome] == symptom]
            result.symptoms.append(Symptom(kind=symptom, evidence=evidence))
        result.next_actions = _next_actions(failed[0])
    elif undecided := [score for score in scores if not score.passed]:
        result.verdict, result.headline = "error", _problem(undecided[0])
        result.problem = Problem(message=result.headline)
        result.next_actions = _next_actions(undecided[0])
    elif len(scores) == 1:
        result.headline = joined(
            "common.semicolon", [scores[0].movement(), scores[0].sensitivity()]
        )
    else:
        visible = [
            say("metrics.drop_in_metric", drop=figure(s.smallest_drop), name=s.name)
            for s in scores
            if s.smallest_drop
        ]
        result.headline = say("metrics.metrics_held", score_count=len(scores))
        if visible:
            result.headline += say("metrics.smallest_visible_drop", visible=listed(visible[:3]))
    return result


def _failure(score: Score) -> str:
    target = number(score.target)
    if score.outcome == "not_finite":
        return say("metrics.target_value", name=score.name, target=score.target)
    if score.outcome == "missed_goal":
        return say("metrics.misses_goal", name=score.name, target=target, goal=number(score.goal))
    baseline = number(score.baseline)
    if baseline == target:
        baseline, target = f"{score.baseline:.7g}", f"{score.target:.7g}"
    margin = say("metrics.beyond_margin", margin=number(score.margin)) if score.margin else ""
    return say(
        "metrics.fell" if score.higher_is_better else "metrics.rose",
        name=score.name,
        baseline=baseline,
        target=target,
        beyond_margin=margin,
    )


def _problem(score: Score) -> str:
    if score.outcome == "no_direction":
        is_guess = score.direction_is_guessed
        kind = "metrics.too_far_to_guess" if is_guess else "metrics.direction_unknown"
        return say(kind, movement=score.movement())
    needed = score.samples_needed
    advice = say("metrics.use_samples", needed=needed) if needed else say("metrics.add_samples")
    if not score.margin and score.smallest_drop is not None:
        flips = say("results.worse_and_better", worse=score.worse, better=score.better)
        return say(
            "metrics.large_drop_unconfirmed",
            movement=score.movement(),
            evidence=flips if score.worse else score.sensitivity(),
            advice=advice,
        )
    if not score.margin:
        return say(
            "metrics.too_little_to_judge",
            movement=score.movement(),
            sensitivity=score.sensitivity(),
            advice=advice,
        )
    return say(
        "metrics.too_little_to_see",
        margin=number(score.margin),
        name=score.name,
        sensitivity=score.sensitivity(),
        advice=advice,
    )


def _next_actions(score: Score) -> list[str]:
    if score.worse_samples:
        worst = ", ".join(score.worse_samples[:5])
        return [say("metrics.compare_worst_samples", worst=worst)]
    if score.outcome == "regressed":
        return [say("metrics.give_sample_scores", name=score.name)]
    return []


def _notes(scores: list[Score]) -> list[str]:
    bare = [s.name for s in scores if s.baseline is not None and s.method is None and s.passed]
    return [say("metrics.bare_numbers", names=some_of(bare))] if bare else []


def _rests_on_a_guess(score: Score) -> bool:
    """A score that did not move is judged alike whichever way is better."""
    has_moved = abs(score.difference or 0) > SCORE_ROUNDING * abs(score.baseline or 0)
    matters = has_moved or score.goal is not None
    return score.direction_is_guessed and matters and score.outcome != "no_direction"


def _warnings(score: Score) -> Iterator[str]:
    if score.baseline is None and score.goal is None:
        yield say("metrics.only_reported", name=score.name)
    if score.groups and score.groups[0].p_value <= ALPHA:
        yield say("metrics.slice_fell", name=score.name, description=score.groups[0].describe())
    if score.method and score.baseline is not None and score.outcome == "held":
        if score.drop > score.margin + NOTABLE_DROP * abs(score.baseline):
            yield say("metrics.may_be_chance", movement=score.movement())
        elif score.smallest_drop is None and score.goal is None:
            yield say("metrics.no_drop_visible", name=score.name)
