"""Dropout at another rate, in another place, or on one side only."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.stages import rates_drawn
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import listed, say, sentences
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.traces.steps import Draw
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import TrainInTrainingMode


def explain(fault: TrainingFault) -> list[Finding]:
    # If a change leaves neither side with a dropout, there is no gap, and that counts as closed.
    judge, no_gap = fault.judge, [Gap("", 0.0, 0.0)]
    fault = fault.measured_by(fault.subject, lambda *given: judge(*given) or no_gap)
    baseline, target = rates_drawn(fault.baseline_step), rates_drawn(fault.target_step)
    if baseline == target:
        return _in_another_place(fault)
    baseline_pass, target_pass = fault.baseline_step.passes[0], fault.target_step.passes[0]
    layer_pairs = _dropout_layers(fault)
    names = {layer.path: match.path for match, layer in layer_pairs}
    missing, extra = _unmatched(baseline_pass.draws, target_pass.draws, names)
    modules = [draw.module for draw in missing] or [names.get(d.module, "") for d in extra]
    about: dict[str, Any] = {
        "modules": list(dict.fromkeys(modules)),
        "target_modules": list(dict.fromkeys(draw.module for draw in extra)) or [""],
    }
    pairs = [pair for pair in layer_pairs if pair[0].path in modules]
    texts = _listed(target), _listed(baseline)
    context, known = say("training.dropouts_differ", target=texts[0], baseline=texts[1]), []
    if not target and baseline_pass.training and not target_pass.training:
        known.append(_left_in_eval(fault, context, about))
    owners = (m for m in fault.target.structure.modules if m.path in about["target_modules"])
    functions, domain = edits.module_functions(fault, owners), "api_parameters"
    if bool(baseline_pass.training) != bool(target_pass.training):
        functions, domain = edits.step_functions(fault, "step"), "config"
        context = sentences(context, say("training.modes_differ"))
    guesses = edits.edits(fault, functions, [edits.mutations], context, domain=domain, **about)
    measured = Hypothesis(
        kind="dropout",
        mistake=texts,
        domain="config",
        summary=context,
        hint=say("training.same_dropouts"),
        places=[draw.place for draw in extra[:1] if draw.place],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses, pairs), measured)


def _listed(rates: Mapping[float, int]) -> str:
    texts = (
        say("training.dropouts_at_rate", dropouts=count(n, "dropout"), rate=rate)
        for rate, n in rates.items()
    )
    return listed(texts) or say("training.no_dropout")


def _in_another_place(fault: TrainingFault) -> list[Finding]:
    context = say("training.dropout_elsewhere", error=figure(fault.gap.error))
    modules = {module.path: module for module in fault.target.structure.modules}
    drawing = (modules[draw.module] for draw in fault.target_step.passes[0].draws)
    callers = dict.fromkeys(m.parent if m.builtin and m.parent else m for m in drawing)
    functions = edits.module_functions(fault, callers)
    guesses = edits.edits(fault, functions, [edits.dropout_moved], context, domain="model")
    measured = Hypothesis(
        kind="dropout_place",
        mistake=(),
        domain="model",
        summary=context,
        hint=say("training.move_dropout"),
        places=list(dict.fromkeys(d.place for d in fault.target_step.passes[0].draws if d.place)),
    )
    return fault.or_else(fault.prove((), guesses), measured)


def _dropout_layers(fault: TrainingFault) -> list[tuple[Module, Module]]:
    """By name where the names are shared, and else in the order that they were defined."""
    baseline, target = (
        {module.path: module for module in each.modules if "Dropout" in module.type}
        for each in (fault.sides.baseline.structure, fault.target.structure)
    )
    if len(baseline) == len(target) and baseline.keys() != target.keys():
        return list(zip(baseline.values(), target.values(), strict=True))
    return [(baseline[path], target[path]) for path in baseline if path in target]


def _unmatched(
    baseline: list[Draw], target: list[Draw], names: Mapping[str, str]
) -> tuple[list[Draw], list[Draw]]:
    """Each side's dropouts without a match of the same rate. One in the same layer is preferred."""
    missing, extra = list(baseline), list(target)
    for by_layer in (True, False):
        for draw in list(extra):
            home = names.get(draw.module, draw.module)
            alike = (d for d in missing if d.rate == draw.rate)
            if match := next((d for d in alike if d.module == home or not by_layer), None):
                missing.remove(match)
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
