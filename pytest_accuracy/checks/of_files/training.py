"""`pytest-accuracy compare` on two recordings of `accuracy.train`, which ran apart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from pytest_accuracy.diagnosis.stored import free_runs
from pytest_accuracy.diagnosis.stored.causes import NO_EXPERIMENT
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.measuring.limits import FLOORS
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float, rounding
from pytest_accuracy.recordings.steps import Steps
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.results.causes import Fix, RootCause, Stage, shorten
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.results.training import Curves, Training
from pytest_accuracy.settings import Settings, Tolerance
from pytest_accuracy.training.recorded import RecordedCourse, changed_settings, first_parting

LEAST_STATISTICS_LIMIT = 1e-3
NEXT = "Run accuracy.train with a live target to find the stage at fault."
LACKS = (
    "Both runs were free, so gradients and updates were judged only by the losses after them. "
    "The last update was not judged."
)


def compare(baseline: Path, target: Path, settings: Settings) -> Training:
    """The first pass layer by layer, the first running statistics, and then the losses."""
    before, now = (RecordedCourse(load(path, Steps), settings.root) for path in (baseline, target))
    theirs, ours = ([step.loss for step in course.steps()] for course in (before, now))
    if len(ours) < len(theirs):
        raise CannotCheck(f"{baseline} has {len(theirs)} steps and {target} only {len(ours)}.")
    result = Training(
        verdict="pass",
        headline=f"the losses of {count(len(theirs), 'step')} compared",
        steps=len(theirs),
        loss=Curves(baseline=[*theirs], target=[*ours]),
        baseline=before.environment(),
        target=now.environment(),
    )
    if before.first_pass and now.first_pass:
        first = free_runs.conclude(FreeRuns(before.first_pass.run, now.first_pass.run, settings))
        if first.verdict == "fail":
            result.verdict, result.comparison, result.headline = "fail", first, first.headline
            result.root_causes, result.symptoms = first.root_causes, first.symptoms
            result.first_divergence = first.first_divergence
            return result
    changed = changed_settings(before, now)
    result.notes = [*changed, LACKS]
    if parting := first_parting(before, now, _loss_limits(before, settings)):
        number, expected, actual = parting[0].number, parting[0].loss, parting[1].loss
        summary = f"The loss of step {number} is {actual:.7g} for {expected:.7g}."
        _fail(result, " ".join([summary, *changed]), "loss" if number == 1 else "update", number)
    elif summary := next(_other_statistics(before, now), ""):
        _fail(result, summary, "update", 1)
    return result


def _loss_limits(course: RecordedCourse, settings: Settings) -> list[float]:
    """The baseline's own drift is the floor."""
    least = FLOORS * rounding(course.recording.content.precision)
    pairs = zip(course.steps(), course.drift(), strict=False)
    drifts = (abs(drifted - step.loss) / (abs(step.loss) or 1.0) for step, drifted in pairs)
    limits = [min(max(least, FLOORS * each), 1.0) for each in accumulate(drifts, max)]
    if isinstance(settings.tolerance, Tolerance):
        return [settings.tolerance.rtol or 0.0] * len(limits)
    return [limit * (settings.tolerance == "auto") for limit in limits]


def _other_statistics(before: RecordedCourse, now: RecordedCourse) -> Iterator[str]:
    """No loss shows them, and after the first step no chaos has touched them yet."""
    theirs, ours = next(before.steps()).after, next(now.steps()).after
    coarsest = max(rounding(each.recording.content.precision) for each in (before, now))
    limit = max(LEAST_STATISTICS_LIMIT, FLOORS * coarsest)
    for weight in before.structure.weights:
        path, is_statistic = weight.path, weight.kind == "buffer" and is_float(weight.value.dtype)
        if is_statistic and path in theirs and path in ours:
            # A mean that is 0 but for rounding has no relative error, so 1 is added to its size.
            error = relative_error(*(abs(each[path].read()) + 1 for each in (theirs, ours)))
            if error > limit:
                yield f"After step 1, the running statistic {path} is off by {figure(error)}."


def _fail(result: Training, summary: str, stage: Stage, step: int) -> None:
    kind = "step1_loss" if stage == "loss" else "later_divergence"
    result.verdict, result.headline = "fail", f"1 cause, {result.headline}"
    result.symptoms, result.next_actions = [Symptom(kind=kind, evidence=[summary])], [NEXT]
    result.first_divergence = Divergence(stage=stage, step=step)
    result.root_causes = [
        RootCause(
            rank=1,
            status="suspected",
            confidence=0.3,
            domain="config",
            stage=stage,
            kind="unexplained",
            modules=[""],
            summary=shorten(summary),
            evidence=[summary],
            checks=[NO_EXPERIMENT],
            fix=Fix(hint=NEXT),
        )
    ]
