"""Explains the first stage that fails, keeps it fixed, and looks at what is left."""

from __future__ import annotations

import math
from collections.abc import Callable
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
from pytest_accuracy.checks.training.confirmation import Confirmation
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
MOST_SPARE_STEPS = 20
"""Up to this step, all that fit in memory are kept, since a fix must hold in each."""
BYTES_A_WEIGHT = 12
"""A step keeps it in float32, with its gradient before and after clipping."""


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
    confirmation = Confirmation(run, is_forward_right=not skipped)
    with lab.contained() as obstacle:
        lab.require_time()
        if steps := _baseline_steps(sides, run):
            stages = [stage for stage in EXPLAINERS if stage not in skipped]
            seconds_a_step = seconds / result.steps
            diagnosis = Diagnosis(lab, sides, steps, forward_sides_at, seconds_a_step, stages)
            _search(diagnosis, confirmation)
    findings = confirmation.findings()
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
            size = BYTES_A_WEIGHT * sum(math.prod(each.shape) for each in step.before.values())
            spare = min(sides.settings.memory_mb * 2**20 // size, MOST_SPARE_STEPS)
            if step.number >= max(last + STEPS_BEYOND, spare) and step.raw:
                break
    return kept


def _search(diagnosis: Diagnosis, confirmation: Confirmation) -> None:
    known: set[object] = set()
    with ExitStack() as stack:
        for _ in range(MOST_ROUNDS):
            diagnosis.lab.require_time()
            diagnosis.now = diagnosis.survey(diagnosis.stages)
            if not diagnosis.now.failures:
                break
            stage, failure = next(iter(diagnosis.now.failures.items()))
            subject = EXPLAINERS[stage][0]
            fault = diagnosis.fault(STAGES[stage][0], subject, *failure, at_stages(stage))
            found = [each for each in _explain(stage, fault) if each.hypothesis.key not in known]
            confirmation.add(stage, found)
            known |= {each.hypothesis.key for each in found if each.status != "refuted"}
            proven = [each for each in found if each.proof]
            stack.enter_context(fault.target.changed(changes_of(f.hypothesis for f in proven)))
            spoilt = _spoilt(stage, fault, proven)
            diagnosis.stages = [each for each in diagnosis.stages if each not in spoilt]
        confirmation.run(diagnosis)


def _spoilt(stage: RungName, fault: TrainingFault, proven: list[Finding]) -> set[RungName]:
    """The stages that cannot be judged any more."""
    if proven:
        # A loss that is fixed only in its gradient still returns the wrong value.
        is_in_gradient = any(each.fault.subject != fault.subject for each in proven)
        return {stage} if stage == "loss" and is_in_gradient else set()
    spoilt = {stage, *SPOILS.get(stage, ())}
    if stage == "forward" and len(fault.baseline_step.passes) != len(fault.target_step.passes):
        spoilt.add("loss")  # The target's outputs could not be replaced.
    return spoilt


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
