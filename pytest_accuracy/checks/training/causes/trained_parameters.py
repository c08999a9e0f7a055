"""Parameters that only one side trains, and optimizers that step at other times."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes.optimizer import built_at, rebuilt
from pytest_accuracy.checks.training.fault import TrainingFault, name_weights, on_rung
from pytest_accuracy.checks.training.lockstep import Stride
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import say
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
        summary = say("training.trains_frozen", names=names)
        hint = say("training.freeze")
    elif all(path in fault.bench.twins.plain_tensors for path in paths):
        summary = say("training.plain_tensor", names=names)
        hint = say("training.make_parameter")
    elif is_frozen:
        summary = say("training.frozen", names=names)
        hint = say("training.unfreeze")
    else:
        summary = say("training.not_in_optimizer", names=names)
        hint = say("training.give_every_parameter")
    label = say(
        "training.parameters_added" if missing else "training.parameters_left_out",
        parameters=count(len(paths), "parameter"),
    )
    suspect = Hypothesis(
        kind="trained_parameters",
        mistake=(bool(missing), *paths),
        domain="config",
        stage="update",
        summary=summary + say("training.baseline_trains_them") * bool(missing),
        hint=hint,
        changes=[rebuilt(fault, kind, members=dict.fromkeys(paths, bool(missing)), label=label)],
        is_certain=True,
        places=built_at(fault, kind)[:1],
        **fault.about(paths),
    )

    def measure(judge: Judge, stride: Stride) -> list[Gap]:
        gaps = on_rung("parameters", "update", only=paths.__contains__)(judge, stride)
        return gaps + [Gap(path, 0.0, 0.0) for path in paths]  # One that nobody moves is right.

    return fault.measured_by(say("training.their_update"), measure).prove([suspect])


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
        summary=say(
            "training.update_counts_differ", number=fault.number, target=ours, baseline=theirs
        ),
        hint=say("training.update_in_same_steps"),
        evidence=[
            say(
                "training.update_steps",
                target_steps=our_steps[-MOST_STEPS_SHOWN:],
                baseline_steps=their_steps[-MOST_STEPS_SHOWN:],
            )
        ],
    )
    return Finding(suspect, fault)
