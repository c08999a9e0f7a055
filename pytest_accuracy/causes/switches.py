"""Process-wide settings: TF32 and HF32, and kernels that are free to differ between runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import SwitchOff, UseDeterministicKernels
from pytest_accuracy.traces.runner import Ability, Runner
from pytest_accuracy.traces.switches import Switch

USUAL_GAP = 2e-3


@register("difference", order=7, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.target.can(Ability.OPERATIONS):
        for switch in _only_for(fault.target, fault.baseline):
            if affected := _affected(switch, fault.traced().operations):
                yield _hypothesis(fault, [switch], affected, "target")


@register("guess", order=10, only=LayerFault)
def of_baseline(fault: LayerFault) -> Iterator[Hypothesis]:
    """The target may be the more exact side, since convolutions use TF32 and HF32 by default."""
    if fault.error > LARGEST_TF32_GAP or len(fault.boundary.match.slots) > 1:
        return
    switches = _only_for(fault.baseline, fault.target)
    if not (switches := [s for s in switches if _affected(s, fault.baseline_operations)]):
        return
    affected = _affected(switches[0], fault.baseline_operations)
    hypothesis = _hypothesis(fault, switches, affected, "baseline")
    if switches[0].off is not None:
        yield hypothesis
        return
    note = say("causes.rerun_baseline_without", switch=switches[0].word.upper())
    fault.baseline.left_out[note] = None
    if fault.error < USUAL_GAP:
        yield replace(hypothesis, changes=())


@register("guess", order=11, only=LayerFault)
def unrepeatable(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.target.device not in (None, "cpu", "CPU"):
        yield Hypothesis(
            kind="nondeterministic",
            mistake=(),
            domain="config",
            summary=say("causes.nondeterministic", device=fault.target.device),
            hint=say("causes.make_deterministic"),
            changes=[UseDeterministicKernels(label=say("causes.deterministic_kernels"))],
            places=fault.segment.scope.module.built_at[:1],
            values=[Values(name="deterministic", baseline="True", target="False")],
        )


def _only_for(runner: Runner, other: Runner) -> list[Switch]:
    shared = {(each.word, each.kernels) for each in other.switches()}
    return [each for each in runner.switches() if (each.word, each.kernels) not in shared]


def _affected(switch: Switch, operations: list[Operation]) -> list[Operation]:
    named = (each for each in operations if re.search(switch.kernels, each.word))
    return [op for op in named if any(value.dtype == "float32" for value in op.inputs.values())]


def _hypothesis(
    fault: LayerFault, switches: list[Switch], affected: list[Operation], side: Side
) -> Hypothesis:
    switch, word, first = switches[0], switches[0].word, affected[0]
    names = [each.name for each in switches]
    hint = say("causes.set_switch", source=switch.source, side=side)
    faint = [each.error for each in fault.measurement.faults if each.error <= LARGEST_TF32_GAP]
    if faint:
        hint += say("causes.accept_switch", switch=word, allowed=figure(1.5 * max(faint)))
    label = say("causes.switch_off", switch=word.upper(), side=side)
    baseline, target = ("off", switch.value) if side == "target" else (switch.value, "off")
    return Hypothesis(
        kind="reduced_precision_switch",
        mistake=(switch.name, side),
        domain="config",
        summary=say(
            "causes.switch_is_on",
            switch=word.upper(),
            side=side,
            name=switch.name,
            value=switch.value,
            operation=first.word,
        ),
        hint=hint,
        changes=[SwitchOff(names, side=side, label=label)],
        places=(first.module.built_at[:1] or first.places[:1]) if side == "target" else [],
        operator=word,
        values=[Values(name=word, baseline=baseline, target=target)],
    )
