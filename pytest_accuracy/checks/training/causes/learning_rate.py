"""Another learning rate, from the start or from some step on."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.checks.training.causes.call_arguments import other_arguments, where_written
from pytest_accuracy.checks.training.causes.optimizer import built_at, given_rate, rates_of, rebuilt
from pytest_accuracy.checks.training.fault import TrainingFault, as_written, name_weights, spelled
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
        summary = sentences(summary, _lag(history))
    recent = history[max(step - 4, 0) : step + 2]
    latest = [", ".join(map(spelled, rates)) for rates in zip(*recent or history, strict=True)]
    shown = say("training.rate_in_step", number=fault.number)
    hypothesis = Hypothesis(
        kind="learning_rate" if is_steady else "schedule",
        mistake=(old, new),
        domain="config",
        summary=summary,
        hint=say("training.use_baselines_schedule"),
        values=[Values(name=shown, baseline=new, target=old)],
        evidence=[
            say("training.learning_rates", side=side, rates=rates)
            for side, rates in zip(SIDES, latest, strict=True)
        ],
        **fault.about(wrong),
    )
    name, given = given_rate(fault, kind)
    rates = [rates_of(baseline) for baseline, _ in fault.diagnosis.history]
    hypothesis.changes = [SetRates(rates, label=say("training.baselines_rate"))]
    hypothesis.places = where_written(
        fault.sources, built_at(fault, kind), kind, {name: 0.0}
    ).places
    schedules, is_constant = _schedules(fault.target_step), len({b for _, b in history}) == 1
    is_shared = is_all and not any(_are_apart(target[each], target[path]) for each in wrong)
    # Where the step sets the rate by hand, the optimizer's argument changes nothing.
    if is_steady and is_shared and given and (schedules or not _are_apart(given, target[path])):
        _set_rate(fault, hypothesis, kind, dict.fromkeys(paths, given * ratio), name)
    elif is_steady and is_constant and len(wanted := {baseline[each] for each in wrong}) == 1:
        _set_rate(fault, hypothesis, kind, target | dict.fromkeys(wrong, wanted.pop()))
        hypothesis.hint = say("training.set_rate_of_some", new=new)
    elif schedules:
        hypothesis.places = [schedules[0].place, *hypothesis.places]
    yield _by_argument_of_schedule(fault, hypothesis) or hypothesis


def _set_rate(
    fault: TrainingFault,
    hypothesis: Hypothesis,
    kind: Callee,
    rates: dict[str, float],
    argument: str | None = None,
) -> None:
    """Builds the optimizer with these rates. `argument` is set where it gives all of them."""
    rates = {path: as_written(rate) for path, rate in rates.items()}
    label, edits = say("training.baselines_rate"), []
    if argument:
        rate = next(iter(rates.values()))
        edits = where_written(fault.sources, built_at(fault, kind), kind, {argument: rate}).edits
        label = f"{argument}={spelled(rate)}"
        hypothesis.hint = say("training.pass_setting", arguments=label, function=kind.name)
    hypothesis.changes = [rebuilt(fault, kind, values={"lr": rates}, label=label, edits=edits)]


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
