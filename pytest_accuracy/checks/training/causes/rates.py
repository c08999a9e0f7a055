"""Another learning rate, from the start or from some step on."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.checks.training.causes.calls import other_arguments, where_written
from pytest_accuracy.checks.training.causes.optimizer import built_at, rates_of
from pytest_accuracy.checks.training.fault import TrainingFault, name_weights, spelled
from pytest_accuracy.checks.training.lockstep import SetRates
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import Values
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
    theirs, ours = rates_of(fault.theirs.rules), rates_of(fault.ours.rules)
    wrong = [p for p in paths if p in theirs and p in ours and _are_apart(theirs[p], ours[p])]
    if not wrong:
        return
    path, (old, new) = wrong[0], (spelled(each[wrong[0]]) for each in (ours, theirs))
    history = [
        (a[path].settings["lr"], b[path].settings["lr"])
        for a, b in fault.inquiry.history
        if path in a and path in b
    ]
    ratio = theirs[path] / ours[path] if ours[path] else 0.0
    is_steady = bool(ratio) and not any(_are_apart(a, b * ratio) for a, b in history)
    is_all = len(wrong) == len(paths)
    some = "" if is_all else say("training.for_parameters", weights=name_weights(wrong))
    suspect = Hypothesis(
        kind="learning_rate" if is_steady else "schedule",
        mistake=(old, new),
        domain="config",
        stage="update",
        summary=say("training.learning_rate_differs", name=kind.name, old=old, some=some, new=new),
        hint=say(
            "training.set_learning_rate",
            which=say("training.the_optimizer" if is_all else "training.these_parameters"),
            new=new,
        ),
        values=[
            Values(name=say("training.rate_in_step", number=fault.number), baseline=new, target=old)
        ],
        evidence=[
            say(
                "training.learning_rates",
                side=side,
                history=", ".join(spelled(each[at]) for each in history[-6:]),
            )
            for at, side in enumerate(("baseline", "target"))
        ],
        **fault.about(wrong),
    )
    is_constant = len({rate for _, rate in history}) == 1
    if not is_steady:
        suspect.summary = say(
            "training.schedules_diverge",
            number=fault.number,
            old=old,
            some=some,
            new=new,
            lag=_lag(history),
        )
        suspect.hint = say("training.use_baselines_schedule")
    elif not is_constant:  # The rate of this step is not the one that the user wrote.
        suspect.hint = say("training.multiply_rate", some=some, ratio=spelled(ratio))
    is_shared = is_all and not any(_are_apart(ours[each], ours[path]) for each in wrong)
    is_written = _locate_rate(fault, suspect, kind, ratio if is_steady and is_shared else None)
    if (schedules := _schedules(fault.ours)) and not (is_steady and is_written):
        suspect.places = [schedules[0].place, *suspect.places]
    yield _by_argument_of_schedule(fault, suspect) or suspect


def _locate_rate(
    fault: TrainingFault, suspect: Hypothesis, kind: Callee, ratio: float | None
) -> bool:
    """Adds the lines and the change. Returns whether the optimizer is given a plain number."""
    name = next(iter(optimizers.spell(kind, {"lr": 1.0}, {})), "lr")
    given = next((use.settings.get(name) for use in fault.ours.uses if use.callee == kind), None)
    wanted = given * ratio if isinstance(given, float) and ratio else None
    written = where_written(fault.sources, built_at(fault, kind), kind, {name: wanted or 0.0})
    rates = [rates_of(baseline) for baseline, _ in fault.inquiry.history]
    edits = written.edits if wanted else []
    suspect.changes = [SetRates(rates, label=say("training.baselines_rate"), edits=edits)]
    suspect.places = written.places
    return isinstance(given, float)


def _by_argument_of_schedule(fault: TrainingFault, general: Hypothesis) -> Hypothesis | None:
    named = {use.name: use for use in _schedules(fault.theirs)}
    for use in (each for each in _schedules(fault.ours) if each.name in named):
        for other in other_arguments(fault, named[use.name], use, "update"):
            if closes(fault.attempt(other.changes)):
                other.summary = sentences(other.summary, general.summary)
                other.evidence = general.evidence
                return other
    return None


def _lag(history: list[tuple[float, float]]) -> str:
    theirs, ours = zip(*history, strict=True)
    if len(set(ours)) == 1:
        return say("training.rate_is_constant")
    for one, other, word in ((theirs, ours, "ahead"), (ours, theirs, "behind")):
        if len(one) > 2 and not any(map(_are_apart, one[1:], other)):
            return say("training.rate_is_a_step_off", word=word)
    return ""
