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
    gradient_handling,
    loss,
    masks,
    trained_parameters,
    update,
)
from pytest_accuracy.checks.training.causes.loss_gradient import agrees
from pytest_accuracy.checks.training.causes.raw_gradients import raw_gaps
from pytest_accuracy.checks.training.fault import (
    Diagnosis,
    ForwardSidesAt,
    TrainingFault,
    at_stages,
)
from pytest_accuracy.checks.training.lockstep import TrainingSides
from pytest_accuracy.checks.training.result import STAGES, describe_stage
from pytest_accuracy.checks.training.run import RunMeasurement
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
"""Steps kept after the last fault, so that a schedule can be told from a constant rate."""


def _explain_gradients(fault: TrainingFault) -> list[Finding]:
    if found := masks.explain(fault):
        return found
    raw = fault.measured_by(say("training.the_gradients"), raw_gaps)
    if not raw.gap.is_fault and not fault.pair.from_backward:
        return gradient_handling.explain(fault)
    raw = raw if raw.gap.is_fault else fault
    return backward.explain(raw) if agrees(raw) else loss.explain(raw, "backward")


EXPLAINERS: dict[RungName, tuple[str, Callable[[TrainingFault], list[Finding]]]] = {
    "forward": (say("training.the_outputs"), lambda _fault: []),  # `compare` explains these.
    "dropout": (say("training.dropout"), dropout.explain),
    "loss": (say("training.the_loss"), loss.explain),
    "parameters": (say("training.the_trained_parameters"), trained_parameters.explain),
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
"""For each stage, the later ones that cannot be judged as long as it is wrong."""


def add_diagnosis(
    result: Training,
    sides: TrainingSides,
    run: RunMeasurement,
    forward_sides_at: ForwardSidesAt,
    seconds: float,
    lab: Lab,
) -> None:
    layerwise = run.comparison.root_causes if run.comparison else []
    result.files |= run.comparison.files if run.comparison else {}
    skipped: set[RungName] = set()
    if any(cause.stage != "input" and cause.status != "refuted" for cause in layerwise):
        skipped |= SPOILS["forward"]
        if any(cause.kind == "mode" for cause in layerwise):
            skipped.add("dropout")
    findings: list[Finding] = []
    with lab.contained() as obstacle:
        lab.require_time()
        if steps := _baseline_steps(sides, run):
            diagnosis = Diagnosis(lab, sides, steps, forward_sides_at, seconds / result.steps)
            with closing(_search(diagnosis, skipped)) as rounds:
                for found in rounds:
                    findings += found
    result.experiments_run = lab.experiments
    if any(each.hypothesis.kind == "batch" and each.proof for each in findings):
        layerwise = [cause for cause in layerwise if cause.stage != "input"]
    causes = [*layerwise, *conclude(findings)]
    if all(cause.status == "refuted" for cause in [*result.root_causes, *causes]):
        first = next(each for each in result.rungs if each.name == next(iter(run.faults)))
        causes += suspected(STAGES[first.name][0], [_unexplained(first, obstacle.reason)])
    add_causes(result, causes)


def _baseline_steps(sides: TrainingSides, run: RunMeasurement) -> list[Step]:
    """Up to the last fault, and then up to an update at least STEPS_BEYOND later."""
    last = max((step for stage, step in run.faults.items() if stage != "run"), default=0)
    kept = []
    with closing(sides.baseline.steps(Store(sides.settings.memory_mb))) as steps:
        for step in islice(steps, len(run.loss.baseline) if last else 0):
            kept.append(step)
            if step.number >= last + STEPS_BEYOND and step.raw:
                break
    return kept


def _search(diagnosis: Diagnosis, skipped: set[RungName]) -> Generator[list[Finding]]:
    remaining, known = [stage for stage in EXPLAINERS if stage not in skipped], set()
    with ExitStack() as stack:
        for _ in range(MOST_ROUNDS):
            diagnosis.lab.require_time()
            if (earliest := _earliest_fault(diagnosis, remaining)) is None:
                break
            stage, fault = earliest
            found = [each for each in _explain(stage, fault) if each.hypothesis.key not in known]
            yield found
            known |= {each.hypothesis.key for each in found if each.status != "refuted"}
            proven = [each for each in found if each.proof]
            stack.enter_context(fault.target.changed(changes_of(f.hypothesis for f in proven)))
            # A loss that is fixed only in its gradient still returns the wrong value.
            if stage == "loss" and any(each.fault.subject != fault.subject for each in proven):
                remaining.remove(stage)
            elif not proven:
                spoilt = {stage, *SPOILS.get(stage, ())}
                has_other_passes = len(fault.baseline_step.passes) != len(fault.target_step.passes)
                if stage == "forward" and has_other_passes:
                    spoilt.add("loss")  # The target's outputs could not be replaced.
                remaining = [each for each in remaining if each not in spoilt]


def _unexplained(stage: Rung, obstacle: str | None) -> Hypothesis:
    return Hypothesis(
        kind="unexplained",
        mistake=(stage.name,),
        domain="model",
        modules=[""],
        summary=sentences(say("training.unexplained", text=describe_stage(stage)), obstacle),
        evidence=[describe_stage(stage)],
        hint=say("training.look_for_state"),
    )


def _explain(stage: RungName, fault: TrainingFault) -> list[Finding]:
    found = batch.explain(fault) if stage in ("forward", "loss", "gradients") else []
    return found if is_proven(found) else EXPLAINERS[stage][1](fault)


def _earliest_fault(
    diagnosis: Diagnosis, stages: list[RungName]
) -> tuple[RungName, TrainingFault] | None:
    """Runs the target with every fix so far, and returns the first of these stages that fails."""
    judge, faults, diagnosis.history = diagnosis.judge(), {}, []
    with diagnosis.step_pairs() as pairs:
        for pair in pairs:
            diagnosis.history.append((pair.baseline.rules, pair.target.rules))
            for stage, gaps in judge.judge(pair, [s for s in stages if s not in faults]).items():
                if any(gap.is_fault for gap in gaps):
                    faults[stage] = diagnosis.fault(
                        STAGES[stage][0], EXPLAINERS[stage][0], pair, gaps, at_stages(stage)
                    )
    return next(((stage, faults[stage]) for stage in stages if stage in faults), None)
