"""From scores to a check's verdict, headline, symptoms and next steps."""

from __future__ import annotations

from typing import TypeVar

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
        more = f", and {count(len(failed) - 1, 'more metric')} failed" if failed[1:] else ""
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
        result.headline = "; ".join(filter(None, [scores[0].movement(), scores[0].sensitivity()]))
    else:
        visible = [f"{figure(s.smallest_drop)} in {s.name}" for s in scores if s.smallest_drop]
        shown = f"; the smallest visible drop is {', '.join(visible[:3])}" if visible else ""
        result.headline = f"{len(scores)} metrics held{shown}"
    return result


def _failure(score: Score) -> str:
    target = number(score.target)
    if score.outcome == "not_finite":
        return f"The target's {score.name} is {score.target}"
    if score.outcome == "missed_goal":
        return f"{score.name} is {target}, which misses the goal of {number(score.goal)}"
    baseline = number(score.baseline)
    if baseline == target:
        baseline, target = f"{score.baseline:.7g}", f"{score.target:.7g}"
    margin = f", beyond the margin of {number(score.margin)}" if score.margin else ""
    verb = "fell" if score.higher_is_better else "rose"
    return f"{score.name} {verb} from {baseline} to {target}{margin}"


def _problem(score: Score) -> str:
    if score.outcome == "no_direction":
        return (
            f"{score.movement()}, and its name does not tell which way is better. "
            "Say so with higher_is_better."
        )
    advice = (
        f"Use about {score.samples_needed:,} samples" if score.samples_needed else "Add samples"
    )
    if not score.margin:
        return f"Too little data to judge {score.movement()}: {score.sensitivity()}. {advice}."
    return (
        f"Too little data to see a drop of {number(score.margin)} in {score.name}: "
        f"{score.sensitivity()}. {advice}, or a larger margin."
    )


def _next_actions(score: Score) -> list[str]:
    if score.worse_samples:
        worst = ", ".join(score.worse_samples[:5])
        return [f"Run accuracy.compare on the samples that lost most: {worst}."]
    if score.outcome == "regressed":
        return [f"Give {score.name} for each sample, to test for chance and see which ones lost."]
    return []


def _notes(scores: list[Score]) -> list[str]:
    notes = []
    if bare := [s.name for s in scores if s.baseline is not None and s.method is None and s.passed]:
        notes.append(
            f"{', '.join(bare[:5])}{' and others' if bare[5:] else ''}: two bare numbers, so no "
            "test of chance was possible. Give a score for each sample to get one."
        )
    for score in scores:
        if score.passed and score.baseline is None and score.goal is None:
            notes.append(f"{score.name} has no baseline and no goal, so it is only reported.")
        if score.passed and score.groups and score.groups[0].p_value <= ALPHA:
            notes.append(f"{score.name} held overall, but not in {score.groups[0].describe()}.")
    return notes
