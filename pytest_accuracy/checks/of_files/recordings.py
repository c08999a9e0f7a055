"""`pytest-accuracy compare` on two recordings, or on two folders of them."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.of_files import training
from pytest_accuracy.checks.of_files.several import first_that_differs
from pytest_accuracy.checks.recorded.scores import Scores, restored
from pytest_accuracy.diagnosis.stored import changes, free_runs
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.metrics.conclusion import conclude
from pytest_accuracy.metrics.gate import Gate
from pytest_accuracy.metrics.measurement import of_values
from pytest_accuracy.recordings.forward import Forward, restore_run
from pytest_accuracy.recordings.manifest import is_manifest, read_manifest
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.settings import Settings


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


KINDS = {"compare": _forward, "train": training.compare, "metric": _scores}
