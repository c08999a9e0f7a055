"""Dropout at another rate, in another place, or on one side only."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.stages import rates_drawn
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.traces.steps import Draw
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import TrainInTrainingMode


def explain(fault: TrainingFault) -> list[Finding]:
    rung, none_left = fault.judge, [Gap("", 0.0, 0.0)]
    fault = fault.measured_by(fault.subject, lambda *given: rung(*given) or none_left)
    theirs, ours = rates_drawn(fault.theirs), rates_drawn(fault.ours)
    if theirs == ours:
        return _in_another_place(fault)
    draws = [step.passes[0].draws for step in (fault.theirs, fault.ours)]
    layer_pairs = _dropout_layers(fault)
    names = {mine.path: other.path for other, mine in layer_pairs}
    missing, extra = _unmatched(draws[0], draws[1], names)
    modules = [draw.module for draw in missing] or [names.get(d.module, "") for d in extra]
    about: dict[str, Any] = {
        "modules": list(dict.fromkeys(modules)),
        "target_modules": list(dict.fromkeys(draw.module for draw in extra)) or [""],
    }
    pairs = [pair for pair in layer_pairs if pair[0].path in modules]
    known = []
    texts = [
        ", ".join(
            say("training.dropout_at_rate", dropouts=count(n, "dropout"), rate=rate)
            for rate, n in each.items()
        )
        or say("training.no_dropout")
        for each in (ours, theirs)
    ]
    context = say("training.dropouts_differ", texts=texts[0], other_texts=texts[1])
    if not ours and fault.theirs.passes[0].training and not fault.ours.passes[0].training:
        known.append(_left_in_eval(fault, context, about))
    owners = (m for m in fault.target.structure.modules if m.path in about["target_modules"])
    codes, domain = edits.module_functions(fault, owners), "api_parameters"
    if bool(fault.theirs.passes[0].training) != bool(fault.ours.passes[0].training):
        codes, domain = edits.step_functions(fault, "step"), "config"
        context += say("training.modes_differ")
    guesses = edits.edits(fault, codes, [edits.slips], context, domain=domain, **about)
    measured = Hypothesis(
        kind="dropout",
        mistake=tuple(texts),
        domain="config",
        summary=context,
        hint=say("training.same_dropouts"),
        places=[draw.place for draw in extra[:1] if draw.place],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses, pairs), measured)


def _in_another_place(fault: TrainingFault) -> list[Finding]:
    context = say("training.dropout_elsewhere", error=figure(fault.gap.error))
    modules = {module.path: module for module in fault.target.structure.modules}
    drawing = (modules[draw.module] for draw in fault.ours.passes[0].draws)
    callers = dict.fromkeys(m.parent if m.builtin and m.parent else m for m in drawing)
    codes = edits.module_functions(fault, callers)
    guesses = edits.edits(fault, codes, [edits.dropout_moved], context, domain="model")
    measured = Hypothesis(
        kind="dropout_place",
        mistake=(),
        domain="model",
        summary=context,
        hint=say("training.move_dropout"),
        places=list(dict.fromkeys(d.place for d in fault.ours.passes[0].draws if d.place)),
    )
    return fault.or_else(fault.prove((), guesses), measured)


def _dropout_layers(fault: TrainingFault) -> list[tuple[Module, Module]]:
    """By name where the names are shared, and else in the order that they were defined."""
    theirs, ours = (
        {module.path: module for module in each.modules if "Dropout" in module.type}
        for each in (fault.bench.baseline.structure, fault.target.structure)
    )
    if len(theirs) == len(ours) and theirs.keys() != ours.keys():
        return list(zip(theirs.values(), ours.values(), strict=True))
    return [(theirs[path], ours[path]) for path in theirs if path in ours]


def _unmatched(
    theirs: list[Draw], ours: list[Draw], names: Mapping[str, str]
) -> tuple[list[Draw], list[Draw]]:
    """Each side's draws without a twin: first one in the same layer, then one of the same rate."""
    missing, extra = list(theirs), list(ours)
    for by_layer in (True, False):
        for draw in list(extra):
            home = names.get(draw.module, draw.module)
            twins = [
                d for d in missing if d.rate == draw.rate and (d.module == home or not by_layer)
            ]
            if twins:
                missing.remove(twins[0])
                extra.remove(draw)
    return missing, extra


def _left_in_eval(fault: TrainingFault, context: str, about: dict[str, Any]) -> Hypothesis:
    call = fault.target.mode_call(training=True)
    return Hypothesis(
        kind="mode",
        mistake=(False,),
        domain="config",
        summary=say("training.target_in_eval_mode", context=context),
        hint=say("training.set_training_mode", call=call),
        changes=[TrainInTrainingMode(label=say("training.training_mode"))],
        values=[Values(name="mode", baseline="training", target="eval")],
        **about,
    )
