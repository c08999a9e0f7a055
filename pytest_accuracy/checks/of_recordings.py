"""`pytest-accuracy compare` on two recordings, or on two folders of them."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.forward.history import of_environment
from pytest_accuracy.checks.forward.judging import compare_runners
from pytest_accuracy.checks.generation import recorded as generation
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import of_values
from pytest_accuracy.checks.metrics.recorded import Scores, restored
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.several_files import first_that_differs
from pytest_accuracy.checks.training import of_files as training
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.manifest import is_manifest, read_manifest
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.settings import Settings


def recognises(path: Path) -> bool:
    return bool(_manifests(path))


def compare(baseline: Path, target: Path, settings: Settings) -> Check:
    def compare_two(before: Path, after: Path) -> Check:
        kind, kind_after = (read_manifest(path).check for path in (before, after))
        if kind != kind_after:
            first = say("checks.records", path=before, check=kind)
            raise CannotCheck(say("checks.two_kinds", first=first, path=after, check=kind_after))
        if kind not in KINDS:
            raise CannotCheck(say("checks.unknown_recorded_check", before=before, kind=kind))
        return KINDS[kind](before, after, settings)

    return first_that_differs(_manifests(baseline), _manifests(target), compare_two, "recording")


def _manifests(path: Path) -> dict[str, Path]:
    files = sorted(path.rglob("*.yaml")) if path.is_dir() else [path]
    return {file.relative_to(path).as_posix(): file for file in files if is_manifest(file)}


def _forward(baseline: Path, target: Path, settings: Settings) -> Check:
    before = RecordedRunner(load(baseline, Forward), settings.root)
    after = RecordedRunner(load(target, Forward), settings.root, "target")
    result = compare_runners(before, after, settings)
    result.notes += of_environment(before.environment(), after.environment())
    return result


def _scores(baseline: Path, target: Path, _settings: Settings) -> Check:
    before, after = (restored(load(path, Scores)) for path in (baseline, target))
    if lacking := before.keys() - after.keys():
        raise CannotCheck(
            say("checks.recording_lacks", target=target, lacking=min(lacking), baseline=baseline)
        )
    return scored_result(Metrics, Gate().judge([of_values(n, before[n], after[n]) for n in before]))


KINDS = {
    "compare": _forward,
    "convert": _forward,
    "train": training.compare,
    "metric": _scores,
    "evaluate": _scores,
    "generate": generation.compare_files,
}
