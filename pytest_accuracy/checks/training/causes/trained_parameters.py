"""Parameters that only one side trains, and optimizers that step at other times."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes.optimizer import built_at, rebuilt
from pytest_accuracy.checks.training.fault import TrainingFault, name_weights, on_rung
from pytest_accuracy.checks.training.lockstep import Stride
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.results.text import count

MOST_STEPS_SHOWN = 8


def explain(fault: TrainingFault) -> list[Finding]:
    if fault.theirs.updates != fault.ours.updates:
        return [_timing(fault)]
    missing = [path for path in fault.paths if path in fault.theirs.rules]
    paths = missing or fault.paths
    rules, names = fault.ours.rules, name_weights(paths)
    kind = (rules.get(paths[0]) or next(iter(rules.values()))).callee
    assert kind is not None
    is_frozen = not any(fault.bench.twins.links[path].target.is_trainable for path in paths)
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
    label = f"{count(len(paths), 'parameter')} {'added' if missing else 'left out'}"
    suspect = Hypothesis(
        kind="trained_parameters",
        mistake=(bool(missing), *paths),
        domain="config",
        stage="update",
        summary=summary + " The baseline trains them." * bool(missing),
        hint=hint,
        changes=[rebuilt(fault, kind, members=dict.fromkeys(paths, bool(missing)), label=label)],
        is_certain=True,
        places=built_at(fault, kind)[:1],
        **fault.about(paths),
    )

    def measure(judge: Judge, stride: Stride) -> list[Gap]:
        gaps = on_rung("parameters", "update", only=paths.__contains__)(judge, stride)
        return gaps + [Gap(path, 0.0, 0.0) for path in paths]  # One that nobody moves is right.

    return fault.measured_by("their update", measure).prove([suspect])


def _timing(fault: TrainingFault) -> Finding:
    ours, theirs = (count(step.updates, "time") for step in (fault.ours, fault.theirs))
    their_steps, our_steps = (
        [number for number, rules in enumerate(side, 1) if rules]
        for side in zip(*fault.inquiry.history, strict=True)
    )
    suspect = Hypothesis(
        kind="update_timing",
        mistake=(),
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
    return Finding(suspect, fault)
