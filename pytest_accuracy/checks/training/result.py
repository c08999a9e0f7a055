"""The measured stages as the check's result: its verdict, its symptoms and its notes."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pytest_accuracy.checks.training.lockstep import Bench
from pytest_accuracy.checks.training.run import Ladder
from pytest_accuracy.engine.conclude import with_count
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.text import count, figure, name_modules
from pytest_accuracy.results.training import Rung, RungName, Training

RUNGS: dict[RungName, tuple[Stage, str]] = {
    "forward": ("forward", say("training.the_forward_pass")),
    "dropout": ("forward", "dropout"),
    "loss": ("loss", say("training.the_loss")),
    "parameters": ("update", say("training.the_trained_set")),
    "gradients": ("backward", say("training.the_gradient")),
    "update": ("update", say("training.the_update")),
    "buffers": ("update", say("training.the_running_statistic")),
    "state": ("update", say("training.the_optimizers_state")),
    "run": ("update", say("training.the_free_loss")),
}


def verdict_of(bench: Bench, ladder: Ladder) -> Training:
    paired = {source for path in bench.twins.links for source in bench.twins.sources(path)}
    ignored = (path for path in bench.twins.links if bench.ignores(bench.names(path)))
    judged = paired.difference(*map(bench.twins.sources, ignored))
    result = Training(
        verdict="pass",
        steps=len(ladder.loss.baseline),
        compared=len(ladder.trained & judged),
        total=len(ladder.trained),
        rungs=list(ladder.rungs()),
        loss=ladder.loss,
        gradient_norm=ladder.gradient_norm,
        error_maps=list(ladder.maps(list(bench.twins.links))),
        comparison=ladder.comparison,
        notes=list(_notes(bench, ladder, sorted(ladder.trained - paired))),
    )
    result.headline = _coverage(result)
    if ladder.faults:
        result.verdict, result.symptoms = "fail", list(_symptoms(result, ladder))
        show_causes(result, ladder)
    elif not result.compared or not ladder.has_moved:
        raise CannotCheck(say("training.nothing_trained"))
    return result


def show_causes(result: Training, ladder: Ladder) -> None:
    """Brings a failure's headline and its first divergence up to date with the causes."""
    name, step = next(iter(ladder.faults.items()))
    result.headline = with_count(result, _coverage(result))
    first = result.first_divergence = Divergence(
        stage=RUNGS[name][0], module="", target_module="", step=step
    )
    for cause in (each for each in result.root_causes[:1] if each.status != "refuted"):
        first.stage = cause.stage if cause.stage in ("input", "weights") else first.stage
        first.module, first.target_module = (
            next(iter(each), "") for each in (cause.modules, cause.target_modules)
        )
        first.source = cause.source


def _coverage(result: Training) -> str:
    steps, total = count(result.steps, "step"), count(result.total, "parameter")
    return say("training.compared", steps=steps, compared=result.compared, total=total)


def _notes(bench: Bench, ladder: Ladder, unpaired: list[str]) -> Iterator[str]:
    if "dropout" in ladder.worst:
        yield say("training.dropout_off")
    if bench.from_backward:
        yield (say("training.same_updates"))
    if unpaired:
        yield say("training.unpaired_weights", modules=name_modules(unpaired))
    if ladder.broken_at:
        yield say("training.baseline_loss_not_finite", broken_at=ladder.broken_at)
    if bench.is_16_bit:
        yield say("training.judged_coarsely", precision=bench.precision)


def describe_rung(rung: Rung) -> str:
    where = say("common.of_name", path=rung.where) if rung.where else ""
    size = say("training.is_off_with_limit", error=figure(rung.error), limit=figure(rung.limit))
    size = size if rung.limit else "differs"
    size = say("training.has_new_nan") if rung.error == math.inf else size
    return say(
        "training.stage_differs", step=rung.step, stages=RUNGS[rung.name][1], where=where, size=size
    )


def _symptoms(result: Training, ladder: Ladder) -> Iterator[Symptom]:
    failing = {rung.name: rung for rung in result.rungs}
    evidence = [describe_rung(failing[name]) for name in ladder.faults]
    if ladder.first_nan:
        step, name, where = ladder.first_nan
        found = Rung(name=name, holds=False, step=step, where=where, error=math.inf)
        yield Symptom(kind="nan_inf", evidence=[describe_rung(found)])
    is_at_once = any(ladder.faults.get(name) == 1 for name in ("forward", "loss"))
    yield Symptom(kind="step1_loss" if is_at_once else "later_divergence", evidence=evidence)
