"""`pytest-accuracy compare` on two recordings, or on two folders of them."""

from __future__ import annotations

from itertools import accumulate
from pathlib import Path

from pytest_accuracy.checks.of_files.several import first_that_differs
from pytest_accuracy.checks.recorded.scores import Scores, restored
from pytest_accuracy.diagnosis.stored import changes, free_runs
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.measuring.limits import FLOORS
from pytest_accuracy.metrics.conclusion import conclude
from pytest_accuracy.metrics.gate import Gate
from pytest_accuracy.metrics.measurement import of_values
from pytest_accuracy.numerics.dtypes import rounding
from pytest_accuracy.recordings.forward import Forward, restore_run
from pytest_accuracy.recordings.manifest import is_manifest, read_manifest
from pytest_accuracy.recordings.steps import Steps
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.results.check import Check, Divergence, Symptom
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.text import count
from pytest_accuracy.results.training import Curves, Training
from pytest_accuracy.settings import Settings, Tolerance
from pytest_accuracy.training.recorded import RecordedCourse, changed_settings, first_parting


def recognises(path: Path) -> bool:
    return bool(_manifests(path))


def compare(baseline: Path, target: Path, settings: Settings) -> Check:
    def compare_two(before: Path, after: Path) -> Check:
        kind, other = (read_manifest(path).check for path in (before, after))
        if kind != other:
            raise CannotCheck(f"{before} records {kind} and {after} {other}. Give two of a kind.")
        if kind not in KINDS:
            raise CannotCheck(f"{before} records the check {kind!r}. Upgrade pytest-accuracy.")
        return KINDS[kind](before, after, settings)

    return first_that_differs(_manifests(baseline), _manifests(target), compare_two, "recording")


def _manifests(path: Path) -> dict[str, Path]:
    files = sorted(path.rglob("*.yaml")) if path.is_dir() else [path]
    return {file.relative_to(path).as_posix(): file for file in files if is_manifest(file)}


def _forward(baseline: Path, target: Path, settings: Settings) -> Check:
    before, after = (restore_run(load(path, Forward), settings.root) for path in (baseline, target))
    result = free_runs.conclude(FreeRuns(before, after, settings))
    result.notes += changes.of_environment(before.environment, after.environment)
    return result


def _scores(baseline: Path, target: Path, _settings: Settings) -> Check:
    before, after = (restored(load(path, Scores)) for path in (baseline, target))
    if lacking := before.keys() - after.keys():
        raise CannotCheck(f"{target} lacks {min(lacking)}, which {baseline} has.")
    return conclude(Metrics, Gate().judge([of_values(n, before[n], after[n]) for n in before]))


def _training(baseline: Path, target: Path, settings: Settings) -> Check:
    """The first pass layer by layer, and then the losses, with the baseline's drift as floor."""
    before, now = (RecordedCourse(load(path, Steps), settings.root) for path in (baseline, target))
    theirs, ours = ([step.loss for step in course.steps()] for course in (before, now))
    if len(ours) < len(theirs):
        raise CannotCheck(f"{baseline} has {len(theirs)} steps and {target} only {len(ours)}.")
    result = Training(
        verdict="pass", steps=len(theirs), loss=Curves(baseline=[*theirs], target=[*ours])
    )
    result.baseline, result.target = before.environment(), now.environment()
    result.headline = f"the losses of {count(len(theirs), 'step')} compared"
    if before.first_pass and now.first_pass:
        first = free_runs.conclude(FreeRuns(before.first_pass.run, now.first_pass.run, settings))
        if first.verdict == "fail":
            result.verdict, result.comparison, result.headline = "fail", first, first.headline
            result.root_causes, result.symptoms = first.root_causes, first.symptoms
            result.first_divergence = first.first_divergence
            return result
    result.notes = changed_settings(before, now)
    if parting := first_parting(before, now, _loss_limits(before, settings)):
        number, expected, actual = parting[0].number, parting[0].loss, parting[1].loss
        result.verdict = "fail"
        result.headline = f"The loss of step {number} is {actual:.7g} for {expected:.7g}."
        kind = "step1_loss" if number == 1 else "later_divergence"
        result.symptoms = [Symptom(kind=kind, evidence=[result.headline, *result.notes])]
        result.first_divergence = Divergence(stage="loss" if number == 1 else "update", step=number)
        result.next_actions = ["Run accuracy.train with a live target to find the stage at fault."]
    return result


def _loss_limits(course: RecordedCourse, settings: Settings) -> list[float]:
    least = FLOORS * rounding(course.recording.content.precision)
    pairs = zip(course.steps(), course.drift(), strict=False)
    drifts = (abs(drifted - step.loss) / (abs(step.loss) or 1.0) for step, drifted in pairs)
    limits = [min(max(least, FLOORS * each), 1.0) for each in accumulate(drifts, max)]
    if isinstance(settings.tolerance, Tolerance):
        return [settings.tolerance.rtol or 0.0] * len(limits)
    return [limit * (settings.tolerance == "auto") for limit in limits]


KINDS = {"compare": _forward, "train": _training, "metric": _scores}
