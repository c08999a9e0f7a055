"""From scores to a check's verdict, headline, symptoms and next steps."""

from __future__ import annotations

from typing import TypeVar

from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.thresholds import ALPHA
from pytest_accuracy.results.check import Divergence, Problem, Symptom
from pytest_accuracy.results.metrics import Score, Scored, number
from pytest_accuracy.results.text import count, figure

Result = TypeVar("Result", bound=Scored)
_SYMPTOMS = {
    "regressed": "metric_regression",
    "missed_goal": "metric_regression",
    "not_finite": "nan_inf",
}


def scored_result(kind: type[Result], scores: list[Score]) -> Result:
    """A drop that was seen outranks one that could not have been."""
    result = kind(verdict="pass", scores=scores, notes=_notes(scores))
    if failed := [score for score in scores if score.outcome in _SYMPTOMS]:
        result.verdict = "fail"
        more = (
            say("metrics.and_failed", metrics=count(len(failed) - 1, "more metric"))
            if failed[1:]
            else ""
        )
        result.headline = _failure(failed[0]) + more
        result.first_divergence = Divergence(stage="metric")
        for symptom in dict.fromkeys(_SYMPTOMS[score.outcome] for score in failed):
            evidence = [_failure(s) for s in failed if _SYMPTOMS[s.outcome] == symptom]
            result.symptoms.append(Symptom(kind=symptom, evidence=evidence))
        result.next_actions = _next_actions(failed[0])
    elif undecided := [score for score in scores if not score.passed]:
        result.verdict, result.headline = "error", _problem(undecided[0])
        result.problem = Problem(message=result.headline)
    elif len(scores) == 1:
        result.headline = joined(
            "common.semicolon", [scores[0].movement(), scores[0].sensitivity()]
        )
    else:
        visible = [
            say("metrics.in_slice", smallest_drop=figure(s.smallest_drop), name=s.name)
            for s in scores
            if s.smallest_drop
        ]
        shown = (
            say("metrics.smallest_visible_drop", visible=", ".join(visible[:3])) if visible else ""
        )
        result.headline = say("metrics.metrics_held", score_count=len(scores), shown=shown)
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
    verb = "fell" if score.higher_is_better else "rose"
    return say(
        "metrics.moved_from_to",
        name=score.name,
        verb=verb,
        baseline=baseline,
        target=target,
        margin=margin,
    )


def _problem(score: Score) -> str:
    if score.outcome == "no_direction":
        return say("metrics.direction_unknown", movement=score.movement())
    advice = (
        say("metrics.use_samples", samples_needed=score.samples_needed)
        if score.samples_needed
        else say("metrics.add_samples")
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
    notes = []
    if bare := [s.name for s in scores if s.baseline is not None and s.method is None and s.passed]:
        notes.append(
            say(
                "metrics.bare_numbers",
                bare=", ".join(bare[:5]),
                which=say("metrics.and_others") if bare[5:] else "",
            )
        )
    for score in scores:
        if score.passed and score.baseline is None and score.goal is None:
            notes.append(say("metrics.only_reported", name=score.name))
        if score.passed and score.groups and score.groups[0].p_value <= ALPHA:
            notes.append(
                say("metrics.slice_fell", name=score.name, description=score.groups[0].describe())
            )
    return notes
