"""Explains the first stage that fails, keeps it fixed, and looks at what is left."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from itertools import islice

from pytest_accuracy.checks.training.causes import (
    backward,
    batch,
    buffers,
    dropout,
    handling,
    loss,
    update,
)
from pytest_accuracy.checks.training.causes import trained_parameters as members
from pytest_accuracy.checks.training.causes.cotangents import agrees
from pytest_accuracy.checks.training.causes.raw_gradients import raw_gaps
from pytest_accuracy.checks.training.fault import Inquiry, SidesAt, TrainingFault, on_rung
from pytest_accuracy.checks.training.lockstep import Bench
from pytest_accuracy.checks.training.result import RUNGS, describe_rung
from pytest_accuracy.checks.training.run import Ladder
from pytest_accuracy.engine.conclude import add_causes, conclude, suspected
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import changes_of, is_proven
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.training import Rung, RungName, Training
from pytest_accuracy.traces.steps import Step

MOST_ROUNDS = 8
STEPS_BEYOND = 2
"""After the last fault, to tell a schedule from a constant."""


def _explain_gradients(fault: TrainingFault) -> list[Finding]:
    raw = fault.measured_by(say("training.the_gradients"), raw_gaps)
    if not raw.gap.is_fault and not fault.stride.from_backward:
        return handling.explain(fault)
    raw = raw if raw.gap.is_fault else fault
    return backward.explain(raw) if agrees(raw) else loss.explain(raw, "backward")


EXPLAINERS: dict[RungName, tuple[str, Callable[[TrainingFault], list[Finding]]]] = {
    "forward": (say("training.the_outputs"), lambda _fault: []),  # `compare` has done it.
    "dropout": ("dropout", dropout.explain),
    "loss": (say("training.the_loss"), loss.explain),
    "parameters": (say("training.the_trained_parameters"), members.explain),
    "gradients": (say("training.the_gradients"), _explain_gradients),
    "update": (say("training.the_update"), update.explain),
    "buffers": (say("training.the_running_statistics"), buffers.explain),
    "state": (say("training.the_optimizers_state"), update.explain),
}
SPOILS: dict[RungName, set[RungName]] = {
    "forward": {"gradients", "buffers"},
    "loss": {"gradients"},
    "parameters": {"gradients", "update", "state"},
    "update": {"state"},
}
"""What cannot be judged while a rung stays broken."""


def add_diagnosis(
    result: Training, bench: Bench, ladder: Ladder, sides_at: SidesAt, seconds: float, lab: Lab
) -> None:
    layerwise = ladder.comparison.root_causes if ladder.comparison else []
    result.files |= ladder.comparison.files if ladder.comparison else {}
    skipped: set[RungName] = set()
    if any(cause.stage != "input" and cause.status != "refuted" for cause in layerwise):
        skipped = SPOILS["forward"] | (
            {"dropout"} if any(c.kind == "mode" for c in layerwise) else set()
        )
    findings: list[Finding] = []
    with lab.contained() as obstacle:
        lab.require_time()
        if steps := _baseline_steps(bench, ladder):
            inquiry = Inquiry(lab, bench, steps, sides_at, seconds / result.steps)
            with closing(_search(inquiry, skipped)) as rounds:
                for found in rounds:
                    findings += found
    result.experiments_run = lab.experiments
    if any(each.hypothesis.kind == "batch" and each.status == "validated" for each in findings):
        layerwise = [cause for cause in layerwise if cause.stage != "input"]
    causes = [*layerwise, *conclude(findings)]
    if all(cause.status == "refuted" for cause in causes):
        first = next(each for each in result.rungs if each.name == next(iter(ladder.faults)))
        causes += suspected(RUNGS[first.name][0], [_unexplained(first, obstacle.reason)])
    add_causes(result, causes)


def _baseline_steps(bench: Bench, ladder: Ladder) -> list[Step]:
    """As far as the last fault, and a little beyond."""
    last = max((step for rung, step in ladder.faults.items() if rung != "run"), default=0)
    kept = []
    with closing(bench.baseline.steps(Store(bench.settings.memory_mb))) as steps:
        for step in islice(steps, len(ladder.loss.baseline) if last else 0):
            kept.append(step)
            if step.number >= last + STEPS_BEYOND and step.raw:
                break
    return kept


def _search(inquiry: Inquiry, skipped: set[RungName]) -> Generator[list[Finding]]:
    left, known = [rung for rung in EXPLAINERS if rung not in skipped], set()
    with ExitStack() as stack:
        for _ in range(MOST_ROUNDS):
            inquiry.lab.require_time()
            if (lowest := _lowest(inquiry, left)) is None:
                break
            rung, fault = lowest
            found = [each for each in _explain(rung, fault) if each.hypothesis.key not in known]
            yield found
            known |= {each.hypothesis.key for each in found if each.status != "refuted"}
            proven = [each for each in found if each.status == "validated"]
            stack.enter_context(
                inquiry.bench.target.changed(changes_of(f.hypothesis for f in proven))
            )
            # A loss that is fixed only in its gradient still returns the wrong value.
            if rung == "loss" and any(each.fault.subject != fault.subject for each in proven):
                left.remove(rung)
            elif not proven:
                spoilt = {rung, *SPOILS.get(rung, ())}
                if rung == "forward" and len(fault.theirs.passes) != len(fault.ours.passes):
                    spoilt.add("loss")  # The target's outputs could not be replaced.
                left = [each for each in left if each not in spoilt]


def _unexplained(rung: Rung, obstacle: str | None) -> Hypothesis:
    return Hypothesis(
        kind="unexplained",
        mistake=(rung.name,),
        domain="model",
        modules=[""],
        summary=sentences(say("training.unexplained", text=describe_rung(rung)), obstacle),
        evidence=[describe_rung(rung)],
        hint=say("training.look_for_state"),
    )


def _explain(rung: RungName, fault: TrainingFault) -> list[Finding]:
    found = batch.explain(fault) if rung in ("forward", "loss", "gradients") else []
    return found if is_proven(found) else EXPLAINERS[rung][1](fault)


def _lowest(inquiry: Inquiry, rungs: list[RungName]) -> tuple[RungName, TrainingFault] | None:
    """Runs the target with all that is mended so far."""
    judge, faults, inquiry.history = inquiry.judge(), {}, []
    with inquiry.strides() as strides:
        for stride in strides:
            inquiry.history.append((stride.theirs.rules, stride.ours.rules))
            for rung, gaps in judge.judge(stride, [r for r in rungs if r not in faults]).items():
                if any(gap.is_fault for gap in gaps):
                    faults[rung] = TrainingFault.of(
                        inquiry, RUNGS[rung][0], EXPLAINERS[rung][0], stride, gaps, on_rung(rung)
                    )
    return next(((rung, faults[rung]) for rung in rungs if rung in faults), None)
