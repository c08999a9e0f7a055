"""Process-wide settings: TF32, HF32 and their like, and kernels that may differ between runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_accuracy.catalogue import devices
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP, USUAL_TF32_GAP
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import Change, SwitchOff, UseDeterministicKernels, WidenOperator
from pytest_accuracy.traces.runner import Ability, Runner
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.switches import Switch


class _Use(NamedTuple):
    """A switch that is on for one side, with what it affects in the fault's segment."""

    switch: Switch
    side: Side
    layer: Module
    operations: Sequence[Operation] = ()
    """Empty where the run was stored without them."""


@register("difference", order=7, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    """The target's. Where the baseline has one too, only both together can close the gap."""
    if not fault.can_experiment:
        yield from _untested(fault, [*_uses(fault, "target"), *_uses(fault, "baseline")])
        return
    if not (own := _uses(fault, "target")):
        return
    theirs = _uses(fault, "baseline") if fault.error <= LARGEST_TF32_GAP else []
    is_masked = fault.error < USUAL_TF32_GAP and not all(_changes(fault, use) for use in theirs)
    for use in [*own, *theirs]:
        if changes := _changes(fault, use):
            yield replace(_hypothesis(fault, use, changes), is_certain=is_masked)
        elif use.side == "target" and not fault.error < USUAL_TF32_GAP:
            yield _hypothesis(fault, use, ())


@register("guess", order=10, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """The target may be the more exact side, since convolutions use TF32 and HF32 by default.

    A switch that cannot be turned off here ends the search, since no change could close its gap.
    """
    if fault.error > LARGEST_TF32_GAP:
        return
    own, theirs = _uses(fault, "target"), _uses(fault, "baseline")
    if not own and (changes := [change for use in theirs for change in _changes(fault, use)]):
        yield _hypothesis(fault, theirs[0], changes)
    yield from _untested(fault, [use for use in (*theirs, *own) if not _changes(fault, use)])


@register("guess", order=11, only=LayerFault)
def unrepeatable(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.target.device not in (None, "cpu", "CPU"):
        yield Hypothesis(
            kind="nondeterministic",
            mistake=(),
            domain="config",
            summary=say("causes.nondeterministic", device=fault.target.device),
            hint=say("devices.make_deterministic"),
            changes=[UseDeterministicKernels(label=say("causes.deterministic_kernels"))],
            places=fault.segment.scope.module.built_at[:1],
            values=[Values(name="deterministic", baseline="True", target="False")],
        )


def _untested(fault: LayerFault, uses: list[_Use]) -> Iterator[Hypothesis]:
    for use in uses:
        if use.side == "baseline":
            note = say("causes.rerun_baseline_without", switch=use.switch.word.upper())
            fault.baseline.left_out[note] = None
        if fault.error < USUAL_TF32_GAP:
            yield _hypothesis(fault, use, ())


def _on_for(runner: Runner) -> list[Switch]:
    return runner.switches() if runner.can(Ability.CHANGE) else devices.switches(runner.platform())


def _unshared(runner: Runner, other: Runner) -> list[Switch]:
    """One format on both sides gives the same digits only on the same kind of card."""
    if not (switches := _on_for(runner)):
        return []
    if len({runner.platform().card, other.platform().card} - {None}) > 1:
        return switches
    shared = {(each.word, each.kernels) for each in _on_for(other)}
    return [each for each in switches if (each.word, each.kernels) not in shared]


def _uses(fault: LayerFault, side: Side) -> list[_Use]:
    is_target = side == "target"
    runner, other = (fault.target, fault.baseline) if is_target else (fault.baseline, fault.target)
    if not (switches := _unshared(runner, other)):
        return []
    if runner.can(Ability.OPERATIONS):
        operations = fault.traced().operations if is_target else fault.baseline_operations
        affected = ((switch, _affected(switch, operations)) for switch in switches)
        return [_Use(switch, side, found[0].module, found) for switch, found in affected if found]
    modules = (pair[is_target] for pair in fault.pairs)
    layers = [
        m for m in modules if m.builtin and any(w.value.dtype == "float32" for w in m.weights)
    ]
    return [
        _Use(switch, side, layer)
        for switch in switches
        for layer in [each for each in layers if re.search(switch.kernels, each.type.lower())][:1]
    ]


def _affected(switch: Switch, operations: list[Operation]) -> list[Operation]:
    named = (each for each in operations if re.search(switch.kernels, each.word))
    return [op for op in named if any(value.dtype == "float32" for value in op.inputs.values())]


def _changes(fault: LayerFault, use: _Use) -> Sequence[Change]:
    """What gives its operations all their digits; nothing if this process has no way to."""
    switch, side = use.switch, use.side
    runner = fault.target if side == "target" else fault.baseline
    if not runner.can(Ability.CHANGE) or (side == "baseline" and fault.boundary.match.slots[1:]):
        return ()
    if switch.off is not None:
        label = say("causes.switch_off", switch=switch.word.upper(), side=side)
        return [SwitchOff([switch.name], side=side, label=label)]
    if (key := (_changes, switch.name, side)) not in fault.remembered:
        on_the_host = [
            WidenOperator(name, side=side, label=say("devices.on_the_host", operation=word))
            for name, word in {op.name: op.word for op in use.operations}.items()
        ]
        fault.remembered[key] = on_the_host if on_the_host and fault.attempt(on_the_host) else ()
    return fault.remembered[key]


def _hypothesis(fault: LayerFault, use: _Use, changes: Sequence[Change]) -> Hypothesis:
    switch, word, side = use.switch, use.switch.word, use.side
    runner = fault.target if side == "target" else fault.baseline
    operation = use.operations[0].word if use.operations else use.layer.type
    places = use.layer.built_at[:1] or [place for op in use.operations for place in op.places][:1]
    faint = [each.error for each in fault.measurement.faults if each.error <= LARGEST_TF32_GAP]
    faint += [fault.error] * (fault.error <= LARGEST_TF32_GAP)
    allowed = figure(1.5 * max(faint)) if faint and fault.can_experiment else None
    name, value = switch.name, switch.value
    if not switch.source:
        summary = say(
            "devices.card_has_no_float32", side=side, operation=operation, name=name, value=value
        )
        hint = say("devices.use_newer_card")
    else:
        summary = say(
            "causes.switch_is_on",
            switch=word.upper(),
            side=side,
            operation=operation,
            name=name,
            value=value,
        )
        hint = say("causes.set_switch", source=switch.source, side=side)
        if not runner.whole.can(Ability.RERUN):
            hint = say("devices.record_without", statement=switch.source, side=side)
    if allowed:
        hint = sentences(hint, say("devices.or_accept", name=word, allowed=allowed))
    baseline, target = ("off", switch.value) if side == "target" else (switch.value, "off")
    return Hypothesis(
        kind="reduced_precision_switch",
        mistake=(switch.name, side),
        domain="config" if switch.source else "framework",
        summary=summary,
        hint=hint,
        accept={word: float(allowed)} if allowed else {},
        changes=changes,
        places=places if side == "target" else [],
        operator=word,
        values=[Values(name=word, baseline=baseline, target=target)],
    )
