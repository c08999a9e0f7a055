"""The measured stages as the check's result: its verdict, its symptoms and its notes."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pytest_accuracy.checks.training.lockstep import TrainingSides
from pytest_accuracy.checks.training.run import RunMeasurement
from pytest_accuracy.engine.conclude import add_causes, suspected, with_count
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.text import count, figure, name_modules
from pytest_accuracy.results.training import Rung, RungName, Training

STAGES: dict[RungName, tuple[Stage, str]] = {
    "forward": ("forward", say("training.the_forward_pass")),
    "dropout": ("forward", say("training.dropout")),
    "loss": ("loss", say("training.the_loss")),
    "parameters": ("update", say("training.the_trained_set")),
    "gradients": ("backward", say("training.the_gradient")),
    "update": ("update", say("training.the_update")),
    "buffers": ("update", say("training.the_running_statistic")),
    "state": ("update", say("training.the_optimizers_state")),
    "run": ("update", say("training.the_free_loss")),
}


def verdict_of(sides: TrainingSides, run: RunMeasurement) -> Training:
    paired = {source for path in sides.matches.links for source in sides.matches.sources(path)}
    ignored = (path for path in sides.matches.links if sides.ignores(sides.names(path)))
    judged = paired.difference(*map(sides.matches.sources, ignored))
    result = Training(
        verdict="pass",
        steps=len(run.loss.baseline),
        compared=len(run.trained & judged),
        total=len(run.trained),
        rungs=list(run.rungs()),
        loss=run.loss,
        gradient_norm=run.gradient_norm,
        error_maps=list(run.maps()),
        comparison=run.comparison,
        notes=list(_notes(sides, run)),
        accepted=list(run.accepted.values()),
        warnings=[*run.warnings, *_warnings(run, paired)],
    )
    result.headline = _coverage(result)
    if run.faults:
        result.verdict, result.symptoms = "fail", list(_symptoms(result, run))
        show_causes(result, run)
    elif not result.compared or not run.trained & run.changed:
        raise CannotCheck(say("training.nothing_trained"))
    return result


def show_causes(result: Training, run: RunMeasurement) -> None:
    """Brings a failure's headline, its first divergence and its maps up to date with the causes."""
    name, step = next(iter(run.faults.items()))
    result.headline = with_count(result, _coverage(result))
    first = result.first_divergence = Divergence(
        stage=STAGES[name][0], module="", target_module="", step=step
    )
    if result.root_causes and (cause := result.root_causes[0]).status != "refuted":
        first.stage = cause.stage if cause.stage in ("input", "weights") else first.stage
        first.module = next(iter(cause.modules), "")
        first.target_module = next(iter(cause.target_modules), "")
        first.source = cause.source
        standing = (each for each in result.root_causes if each.status != "refuted")
        result.error_maps = list(run.maps({p for each in standing for p in each.target_modules}))


def fail_with(result: Training, stage: Stage, cause: Hypothesis, step: int = 1) -> None:
    """For a fault that is seen without running a stage."""
    add_causes(result, suspected(stage, [cause]))
    if result.verdict != "fail":
        kind = "later_divergence" if stage == "update" else "step1_loss"
        result.verdict, result.headline = "fail", with_count(result, result.headline)
        result.symptoms = [Symptom(kind=kind, evidence=[cause.summary])]
        result.first_divergence = Divergence(stage=stage, step=step)


def _coverage(result: Training) -> str:
    steps, total = count(result.steps, "step"), count(result.total, "parameter")
    return say("training.compared", steps=steps, compared=result.compared, total=total)


def _notes(sides: TrainingSides, run: RunMeasurement) -> Iterator[str]:
    if "dropout" in run.worst:
        yield say("training.dropout_off")
    if sides.from_backward:
        yield say("training.same_updates")
    if sides.is_16_bit:
        yield say("training.judged_coarsely", precision=sides.precision)


def _warnings(run: RunMeasurement, paired: set[str]) -> Iterator[str]:
    if unpaired := sorted(run.trained - paired):
        yield say("training.unpaired_weights", modules=name_modules(unpaired))
    if unpaired := sorted(run.changed - run.trained - paired):
        yield say("training.unpaired_buffers", modules=name_modules(unpaired))
    if run.broken_at:
        yield say("training.baseline_loss_not_finite", step=run.broken_at)


def describe_stage(stage: Rung) -> str:
    where = say("common.of_name", path=stage.where) if stage.where else ""
    how = say("training.is_off_with_limit", error=figure(stage.error), limit=figure(stage.limit))
    how = how if stage.limit else say("training.differs")
    how = say("training.has_new_nan") if stage.error == math.inf else how
    return say(
        "training.stage_differs", step=stage.step, stage=STAGES[stage.name][1], where=where, how=how
    )


def _symptoms(result: Training, run: RunMeasurement) -> Iterator[Symptom]:
    failing = {stage.name: stage for stage in result.rungs}
    evidence = [describe_stage(failing[name]) for name in run.faults]
    if run.first_nan:
        step, name, where = run.first_nan
        found = Rung(name=name, holds=False, step=step, where=where, error=math.inf)
        yield Symptom(kind="nan_inf", evidence=[describe_stage(found)])
    is_at_once = any(run.faults.get(name) == 1 for name in ("forward", "loss"))
    yield Symptom(kind="step1_loss" if is_at_once else "later_divergence", evidence=evidence)
