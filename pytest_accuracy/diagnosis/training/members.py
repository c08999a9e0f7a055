"""Parameters that only one side trains, and optimizers that step at other times."""

from __future__ import annotations

from pytest_accuracy.diagnosis.training.inquiry import (
    Fault,
    Finding,
    Suspect,
    name_weights,
    on_rung,
)
from pytest_accuracy.diagnosis.training.optimizer import built_at
from pytest_accuracy.diagnosis.training.rebuilding import Rebuilding
from pytest_accuracy.results.text import count
from pytest_accuracy.training.lockstep import Stride
from pytest_accuracy.training.rungs import Gap, Judge

MOST_STEPS_SHOWN = 8


def explain(fault: Fault) -> list[Finding]:
    if fault.theirs.updates != fault.ours.updates:
        return [_timing(fault)]
    missing = [path for path in fault.paths if path in fault.theirs.rules]
    paths = missing or fault.paths
    trainer, names = fault.stride.trainer, name_weights(paths)
    kind = type(trainer.optimizers.get(paths[0]) or next(iter(trainer.optimizers.values())))
    is_frozen = not any(getattr(trainer.weights[p].tensor, "requires_grad", False) for p in paths)
    if not missing:
        summary = f"The target's optimizer updates {names}, which the baseline keeps frozen."
        hint = "Freeze them, or leave them out of the target's optimizer."
    elif all(path in fault.bench.twins.plain_tensors for path in paths):
        summary = f"A plain tensor in the target, so never trained: {names}."
        hint = "Make it a Parameter."
    elif is_frozen:
        summary = f"Frozen (requires_grad=False), so not updated by the optimizer: {names}."
        hint = "Set requires_grad on them before the optimizer is built."
    else:
        summary = f"Missing from the target's optimizer, so not updated: {names}."
        hint = "Give the optimizer every trainable parameter."
    rebuilding = Rebuilding(fault, kind)
    suspect = Suspect(
        kind="trained_parameters",
        mistake=(bool(missing), *paths),
        domain="config",
        stage="update",
        summary=summary + " The baseline trains them." * bool(missing),
        hint=hint,
        change=f"{count(len(paths), 'parameter')} {'added' if missing else 'left out'}",
        mend=lambda: rebuilding.changed(members=dict.fromkeys(paths, bool(missing))),
        places=built_at(fault, kind)[:1],
        **fault.about(paths),
    )

    def measure(judge: Judge, stride: Stride) -> list[Gap]:
        gaps = on_rung("parameters", "update", only=paths.__contains__)(judge, stride)
        return gaps + [Gap(path, 0.0, 0.0) for path in paths]  # One that nobody moves is right.

    updated = fault.measured_by("their update", measure)
    findings = updated.prove([suspect])
    for each in findings:  # That it is a difference is certain, whatever else is wrong there.
        each.status = "suspected" if each.status == "refuted" else each.status
    return findings


def _timing(fault: Fault) -> Finding:
    ours, theirs = (count(step.updates, "time") for step in (fault.ours, fault.theirs))
    their_steps, our_steps = (
        [number for number, rules in enumerate(side, 1) if rules]
        for side in zip(*fault.inquiry.history, strict=True)
    )
    suspect = Suspect(
        kind="update_timing",
        domain="config",
        stage="update",
        summary=f"In step {fault.number} the target's optimizer updates the weights {ours}, and "
        f"the baseline's {theirs}. Gradient accumulation differs, or a step was skipped for "
        "overflow.",
        hint="Call the optimizer after the same batches as the baseline does.",
        evidence=[
            f"The target updates in the steps {our_steps[-MOST_STEPS_SHOWN:]}, and the baseline in "
            f"{their_steps[-MOST_STEPS_SHOWN:]}."
        ],
    )
    return Finding(suspect, "suspected", fault)
