"""`pytest-accuracy compare` on two training logs."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.finetuning.comparison.parting import compare_curves
from pytest_accuracy.checks.finetuning.logs.files import is_surely_log, read_log
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.finetuning import Finetuning
from pytest_accuracy.settings import Settings


def recognises(path: Path) -> bool:
    """Whether this is a training log, or a folder with one."""
    try:
        log = read_log(path)
    except CannotCheck:
        # A damaged file of such a name is still ours, so that `compare` says what is wrong.
        return is_surely_log(path)
    # Scores of single rows may have a loss too, but no steps and no learning rate.
    return log.unit != "entry" or bool(log["learning_rate"] or log["epoch"])


def compare(baseline: Path, target: Path, settings: Settings) -> Finetuning:
    return compare_curves(read_log(baseline), read_log(target), settings.tolerance)
