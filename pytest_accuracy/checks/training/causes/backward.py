"""The loss's gradient is right and a parameter's is not: finds where backward diverges."""

from __future__ import annotations

import math
import sys
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.causes import edits, weight_gradients
from pytest_accuracy.checks.training.causes.gradient_flow import GradientFlow
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import widen
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.calls import Call, Slot
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import IgnoreHandWrittenBackward


def explain(fault: TrainingFault) -> list[Finding]:
    for index, forward_pass in enumerate(fault.pair.original.passes):
        try:
            flow = GradientFlow.of(fault, index) if forward_pass.cotangents else None
        except CannotCheck:  # The step runs, so it is only the replay that cannot.
            flow = None
        if flow and (faulty := flow.faulty()):
            return _explain_at(fault, flow, faulty)
    return weight_gradients.explain(fault)


def _explain_at(fault: TrainingFault, flow: GradientFlow, faulty: list[Slot]) -> list[Finding]:
    # A change must also leave right what was right.
    judged = faulty + [slot for slot in flow.actual if not flow.gap(slot, flow.actual).is_fault]

    def replay() -> list[Gap]:
        actual = flow.run()
        return [flow.gap(slot, actual) for slot in judged]

    first, scopes = faulty[0], [flow.scope(slot) for slot in faulty]
    path = first.call.module.path or say("common.the_model")
    subject = say("training.gradient_at", end=first.end, path=path)
    gaps = [flow.gap(slot, flow.actual) for slot in faulty]
    fault = replace(fault, subject=subject, gaps=gaps, replay=replay)
    calls = sorted({*scopes, *(slot.call for slot in faulty)}, key=lambda call: call.position)
    baseline = (each.module.path for call in calls for each in flow.call_matches[call].calls)
    about: dict[str, Any] = {
        "modules": list(dict.fromkeys(baseline)),
        "target_modules": list(dict.fromkeys(call.module.path for call in calls)),
        "domain": "model",
    }
    how = _how_it_differs(flow, first, gaps[0])
    context = say("training.in_backward", subject=subject, how=how)
    own = (module for each in scopes for module in _own_modules(each, flow.call_matches))
    modules = list(dict.fromkeys(own))
    sources: list[edits.Source] = [edits.stops_removed]
    if math.isinf(gaps[0].error):
        sources.append(edits.guards)
    if not flow.is_stopped(first):
        sources += [edits.stops_added, edits.mutations]
    pairs = dict.fromkeys((flow.call_matches[each].call.module, each.module) for each in scopes)
    functions = edits.module_functions(fault, modules)
    guesses = edits.edits(fault, functions, sources, context, **about)
    findings = fault.prove(hand_written(fault, modules, context, about), guesses, list(pairs))
    findings = with_backward_edited(fault, findings, modules)
    if math.isinf(gaps[0].error) and not is_proven(findings):
        findings += _source_of_nan(fault, functions, context, about)
    owner = scopes[0].module
    place = first.call.site if first.end == "output" else next(iter(owner.built_at), None)
    measured = Hypothesis(
        kind="unexplained",
        mistake=("backward", owner.type),
        summary=say("training.forward_is_right", context=context, type=owner.type),
        hint=say("training.look_for_detach"),
        places=[place] if place else [],
        **about,
    )
    measured.domain = "framework" if owner.builtin else "model"
    return fault.or_else(findings, measured)


def _source_of_nan(
    fault: TrainingFault, functions: list[Definition], context: str, about: dict[str, Any]
) -> list[Finding]:
    """A guard that removes the NaN shows where it is made, even if the gradient still differs."""
    replay = fault.replay
    assert replay is not None

    def any_finite() -> list[Gap]:
        return [replace(gap, limit=sys.float_info.max) for gap in replay()]

    guesses = edits.edits(fault, functions, [edits.guards], context, **about)
    # The gap is not closed, so the guard is no fix and the cause is only suspected.
    return [
        Finding(
            replace(each.hypothesis, changes=[Change(label=each.hypothesis.change)]),
            fault,
            after=each.after and replace(each.after, limit=fault.gap.limit),
        )
        for each in replace(fault, replay=any_finite).prove((), guesses)
    ]


def _how_it_differs(flow: GradientFlow, slot: Slot, gap: Gap) -> str:
    expected, actual = flow.expected[slot].read(), flow.actual[slot].read()
    if flow.is_stopped(slot):
        return say("training.is_stopped")
    if not np.isfinite(widen(actual)).all():
        return say("training.has_first_nan")
    if not expected.any():
        return say("training.is_not_zero")
    factor, residual = fit([(expected, actual)])
    if residual <= flow.limit:
        return say("training.is_multiple", factor=factor)
    return say("training.is_off_by", error=figure(gap.error))


def _own_modules(scope: Call, paired: Container[Call]) -> Iterator[Module]:
    yield scope.module
    for child in scope.children:
        if child not in paired:
            yield from _own_modules(child, paired)


def with_backward_edited(
    fault: TrainingFault, findings: list[Finding], modules: list[Module]
) -> list[Finding]:
    found = (f for m in modules for f in fault.target.hand_written_backward(m).values())
    return fault.with_fix(findings, edits.edits(fault, dict.fromkeys(found), [edits.mutations]))


def hand_written(
    fault: TrainingFault, modules: list[Module], context: str, about: dict[str, Any]
) -> Iterator[Hypothesis]:
    functions = {m: found for m in modules if (found := fault.target.hand_written_backward(m))}
    for name, function in list(next(iter(functions.values()), {}).items())[:1]:
        label = say("training.autograd_in_place_of", name=name)
        yield Hypothesis(
            kind="hand_written_backward",
            mistake=(name,),
            summary=say("training.wrong_backward", name=name, context=context),
            hint=say("training.correct_backward", name=name),
            changes=[IgnoreHandWrittenBackward(list(functions), label=label)],
            places=[Place(function.file, function.last_line)],
            **about,
        )
