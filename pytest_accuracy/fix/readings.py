"""What each kind of check measured, as readings at each stage from one operator to evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import singledispatch
from typing import NamedTuple

from pytest_accuracy.messages import edited, say
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.conversion import Conversion
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.exploration import Exploration
from pytest_accuracy.results.fixing import FixStage, Reading
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.metrics import Score, Scored
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.training import RungName, Training

TRAINING_STAGES: dict[RungName, FixStage] = {
    "forward": "output", "dropout": "output", "loss": "first_loss", "parameters": "gradients",
    "gradients": "gradients", "update": "update", "buffers": "update", "state": "update",
    "run": "short_run",
}  # fmt: skip


class Point(NamedTuple):
    """One thing that a check measures. It is the same thing in another run of that check."""

    stage: FixStage
    name: str
    call: int = 0


Readings = Iterator[tuple[Point, Reading]]


@singledispatch
def readings(check: Check | None) -> Readings:
    yield from ()


@readings.register
def _of_comparison(check: Comparison) -> Readings:
    for layer in check.layers:
        if layer.target_module is not None and layer.status in ("ok", "fault", "accepted"):
            holds = layer.status != "fault"
            reading = Reading(error=layer.own_error, limit=layer.limit, within_limit=holds)
            yield Point("module", layer.target_module, layer.call), reading
    for output in check.outputs:
        reading = Reading(error=output.error, limit=output.limit, within_limit=output.within_limit)
        yield Point("output", output.name), reading


@readings.register
def _of_exploration(check: Exploration) -> Readings:
    yield from readings(check.comparison)


@readings.register
def _of_conversion(check: Conversion) -> Readings:
    yield from readings(check.comparison)


@readings.register
def _of_training(check: Training) -> Readings:
    for stage in check.rungs:
        # Some stages only hold or fail. One of those that holds has no error to show.
        if stage.error is not None or not stage.holds:
            name = say("fix.in_stage", where=stage.where, stage=stage.name, step=stage.step)
            name = edited(name, str.strip)
            reading = Reading(error=stage.error, limit=stage.limit, within_limit=stage.holds)
            yield Point(TRAINING_STAGES[stage.name], name), reading
    yield from readings(check.comparison)


@readings.register
def _of_operators(check: OperatorParity) -> Readings:
    for cell in check.cells:
        if cell.status != "skip":
            name = " ".join(filter(None, [cell.operator, cell.form, cell.dtype]))
            holds = cell.status != "fail"
            yield Point("operator", name), Reading(error=cell.error, within_limit=holds)


@readings.register
def _of_scores(check: Scored) -> Readings:
    for score in check.scores:
        reading = Reading(error=_shortfall(score), within_limit=not score.is_at_fault)
        yield Point("evaluation", score.name), reading
    if isinstance(check, Evaluation):
        yield from readings(check.comparison)


@readings.register
def _of_generation(check: Generation) -> Readings:
    if prompts := check.continuations:
        diverged = sum(1 for each in prompts if each.fork and each.fork.kind == "fault")
        reading = Reading(error=diverged / len(prompts), within_limit=check.verdict == "pass")
        yield Point("evaluation", say("fix.forking_share")), reading
    yield from readings(check.comparison)


def _shortfall(score: Score) -> float | None:
    """By how much the target is worse than the baseline, or else than the goal."""
    wanted = score.goal if score.baseline is None else score.baseline
    if wanted is None or score.target is None:
        return 0.0 if score.passed else None
    drop = wanted - score.target
    return max(-drop if score.higher_is_better is False else drop, 0.0)
