"""Another learning rate, from the start or from some step on."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.checks.training.causes.call_arguments import other_arguments, where_written
from pytest_accuracy.checks.training.causes.optimizer import built_at, rates_of
from pytest_accuracy.checks.training.fault import TrainingFault, name_weights, spelled
from pytest_accuracy.checks.training.lockstep import SetRates
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import Values
from pytest_accuracy.settings import SIDES
from pytest_accuracy.traces.code import Callee
from pytest_accuracy.traces.steps import Step, Use

SAME_RATE = 2e-5
"""A schedule that multiplies in float32 drifts by this much."""


def _are_apart(one: float, other: float) -> bool:
    return abs(one - other) > SAME_RATE * max(one, other)


def _schedules(step: Step) -> list[Use]:
    names = {optimizers.rule_of(rule.optimizer) for rule in step.rules.values()}
    names |= {rule.optimizer.rpartition(".")[2] for rule in step.rules.values()}
    return [u for u in step.uses if not u.tensors and u.name not in names and "clip" not in u.name]


def differences(fault: TrainingFault, kind: Callee, paths: list[str]) -> Iterator[Hypothesis]:
    baseline, target = rates_of(fault.baseline_step.rules), rates_of(fault.target_step.rules)
    shared = (path for path in paths if path in baseline and path in target)
    wrong = [path for path in shared if _are_apart(baseline[path], target[path])]
    if not wrong:
        return
    path, step = wrong[0], fault.number
    old, new = spelled(target[path]), spelled(baseline[path])
    history = [
        (a[path].settings["lr"], b[path].settings["lr"])
        for a, b in fault.diagnosis.history
        if path in a and path in b
    ]
    ratio = baseline[path] / target[path] if target[path] else 0.0
    is_steady = bool(ratio) and not any(_are_apart(a, b * ratio) for a, b in history)
    is_all = len(wrong) == len(paths)
    some = "" if is_all else say("training.for_parameters", weights=name_weights(wrong))
    summary = say("training.learning_rate_differs", name=kind.name, old=old, subset=some, new=new)
    if not is_steady:
        summary = say("training.schedules_diverge", step=step, old=old, subset=some, new=new)
        summary, hint = sentences(summary, _lag(history)), say("training.use_baselines_schedule")
    elif len({rate for _, rate in history}) > 1:  # This step's rate is not what the user wrote.
        hint = say("training.multiply_rate", subset=some, ratio=spelled(ratio))
    else:
        hint = say("training.set_rate" if is_all else "training.set_rate_of_some", new=new)
    latest = [", ".join(map(spelled, rates)) for rates in zip(*history[-6:], strict=True)]
    shown = say("training.rate_in_step", number=fault.number)
    hypothesis = Hypothesis(
        kind="learning_rate" if is_steady else "schedule",
        mistake=(old, new),
        domain="config",
        summary=summary,
        hint=hint,
        values=[Values(name=shown, baseline=new, target=old)],
        evidence=[
            say("training.learning_rates", side=side, rates=rates)
            for side, rates in zip(SIDES, latest, strict=True)
        ],
        **fault.about(wrong),
    )
    is_shared = is_all and not any(_are_apart(target[each], target[path]) for each in wrong)
    is_written = _locate_rate(fault, hypothesis, kind, ratio if is_steady and is_shared else None)
    if (schedules := _schedules(fault.target_step)) and not (is_steady and is_written):
        hypothesis.places = [schedules[0].place, *hypothesis.places]
    yield _by_argument_of_schedule(fault, hypothesis) or hypothesis


def _locate_rate(
    fault: TrainingFault, hypothesis: Hypothesis, kind: Callee, ratio: float | None
) -> bool:
    """Adds the lines and the change. Returns whether the optimizer is given a plain number."""
    name = next(iter(optimizers.spell(kind, {"lr": 1.0}, {})), "lr")
    given = next((u.settings.get(name) for u in fault.target_step.uses if u.callee == kind), None)
    wanted = given * ratio if isinstance(given, float) and ratio else None
    written = where_written(fault.sources, built_at(fault, kind), kind, {name: wanted or 0.0})
    rates = [rates_of(baseline) for baseline, _ in fault.diagnosis.history]
    edits = written.edits if wanted else []
    hypothesis.changes = [SetRates(rates, label=say("training.baselines_rate"), edits=edits)]
    hypothesis.places = written.places
    return isinstance(given, float)


def _by_argument_of_schedule(fault: TrainingFault, general: Hypothesis) -> Hypothesis | None:
    named = {use.name: use for use in _schedules(fault.baseline_step)}
    for use in (each for each in _schedules(fault.target_step) if each.name in named):
        for other in other_arguments(fault, named[use.name], use, "update"):
            if closes(fault.attempt(other.changes)):
                other.summary = sentences(other.summary, general.summary)
                other.evidence = general.evidence
                return other
    return None


def _lag(history: list[tuple[float, float]]) -> str:
    baseline, target = zip(*history, strict=True)
    if len(set(target)) == 1:
        return say("training.rate_is_constant")
    if len(history) > 2 and not any(map(_are_apart, baseline[1:], target)):
        return say("training.rate_ahead")
    if len(history) > 2 and not any(map(_are_apart, target[1:], baseline)):
        return say("training.rate_behind")
    return ""
