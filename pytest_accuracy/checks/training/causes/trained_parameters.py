"""Parameters that only one side trains, and optimizers that step at other times."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes.optimizer import built_at, rebuilt
from pytest_accuracy.checks.training.fault import TrainingFault, at_stages, name_weights
from pytest_accuracy.checks.training.lockstep import StepPair
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import count

MOST_STEPS_SHOWN = 8


def explain(fault: TrainingFault) -> list[Finding]:
    if fault.baseline_step.updates != fault.target_step.updates:
        return [_timing(fault)]
    missing = [path for path in fault.paths if path in fault.baseline_step.rules]
    paths = missing or fault.paths
    rules, names = fault.target_step.rules, name_weights(paths)
    kind = (rules.get(paths[0]) or next(iter(rules.values()))).callee
    assert kind is not None
    is_frozen = not any(fault.sides.matches.links[path].target.is_trainable for path in paths)
    if not missing:
        summary, hint = say("training.trains_frozen", names=names), say("training.freeze")
    elif all(path in fault.sides.matches.plain_tensors for path in paths):
        summary, hint = say("training.plain_tensor", names=names), say("training.make_parameter")
    elif is_frozen:
        summary, hint = say("training.frozen", names=names), say("training.unfreeze")
    else:
        summary, hint = say("training.not_in_optimizer", names=names), say("training.add_them")
    label = say(
        "training.parameters_added" if missing else "training.parameters_left_out",
        parameters=count(len(paths), "parameter"),
    )
    members = dict.fromkeys(paths, bool(missing))
    # A plain tensor is only handed to the optimizer here. It is not made a Parameter.
    is_fix = fault.sides.matches.plain_tensors.isdisjoint(paths)
    hypothesis = Hypothesis(
        kind="trained_parameters",
        mistake=(bool(missing), *paths),
        domain="config",
        summary=summary,
        hint=hint,
        changes=[rebuilt(fault, kind, members=members, label=label, is_fix=is_fix)],
        is_certain=True,
        places=built_at(fault, kind)[:1],
        **fault.about(paths),
    )

    def measure(judge: Judge, pair: StepPair) -> list[Gap]:
        gaps = at_stages("parameters", "update", only=paths.__contains__)(judge, pair)
        return gaps + [Gap(path, 0.0, 0.0) for path in paths]  # Neither side may update it.

    return fault.measured_by(say("training.their_update"), measure).prove([hypothesis])


def _timing(fault: TrainingFault) -> Finding:
    target, baseline = (count(s.updates, "time") for s in (fault.target_step, fault.baseline_step))
    baseline_steps, target_steps = (
        [number for number, rules in enumerate(side, 1) if rules][-MOST_STEPS_SHOWN:]
        for side in zip(*fault.diagnosis.history, strict=True)
    )
    hypothesis = Hypothesis(
        kind="update_timing",
        mistake=(),
        domain="config",
        summary=say(
            "training.update_counts_differ", number=fault.number, target=target, baseline=baseline
        ),
        hint=say("training.update_in_same_steps"),
        evidence=[say("training.update_steps", target=target_steps, baseline=baseline_steps)],
    )
    return Finding(hypothesis, fault)
