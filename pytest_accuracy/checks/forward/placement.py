"""Tensors that are made or computed on another device than the one asked for.

The numbers may agree all the same, and then a pass would say nothing of that device.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.forward.diagnosis import Inspection
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import listed, say
from pytest_accuracy.results.causes import RootCause, Values
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.traces.changes import Change, KeepOnDevice
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import Detour, ForwardRunner, Run


def inspect(measurement: Measurement) -> Inspection:
    target, settings = measurement.sides.target, measurement.sides.settings
    if (watched := target.detours()) is None:
        return Inspection()
    by_line = defaultdict(list)
    for detour in watched[1]:  # If it crashed, the comparison has dealt with that.
        paths = [detour.module.path, *measurement.baseline_paths([detour.module])]
        names = [name for path in paths for name in enclosing(path)]
        if detour.matters and not is_ignored(settings, names):
            by_line[detour.place].append(detour)
    notes = []
    if strays := [each.path for each in target.structure.weights if each.device != target.device]:
        tensors = name_modules(strays)
        notes.append(say("forward.stayed_off_device", tensors=tensors, device=target.device))
    if not by_line:
        return Inspection(notes)
    evidence = say("forward.left_device", device=target.device)

    def explain(lab: Lab) -> list[RootCause]:
        return conclude(f for group in by_line.values() for f in _prove(lab, measurement, group))

    return Inspection(notes, (), Symptom(kind="cross_platform", evidence=[evidence]), explain)


@dataclass(eq=False, kw_only=True)
class _OffDevice(Fault):
    """Its error is the number of times that one line moves data off the device to work on it."""

    target: ForwardRunner
    place: Place | None

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        with self.target.changed(changes):
            run, detours = self.target.detours() or (Run(), [])
        run.without_crash()
        return Gap("", sum(each.matters and each.place == self.place for each in detours), 0)

    def tested(self, change: str, after: Gap) -> str:
        if after.is_fault:
            return say("forward.still_leaves_device", change=change)
        return say("forward.stays_on_device", change=change)


def _prove(lab: Lab, measurement: Measurement, group: list[Detour]) -> list[Finding]:
    first, target = group[0], measurement.sides.target
    modules, steps = [each.module for each in group], listed(dict.fromkeys(first.operations))
    device, operations = target.device, sum(len(each.operations) for each in group)
    hypothesis = Hypothesis(
        kind="off_device",
        mistake=(first.module.type, first.place),
        domain="device_placement",
        summary=say("forward.moved_off_device", other=first.device, steps=steps, device=device),
        hint=say("forward.keep_on_device", device=device),
        changes=[KeepOnDevice(first.place, label=say("forward.tensor_kept_on", device=device))],
        is_certain=True,
        modules=measurement.baseline_paths(modules),
        target_modules=[module.path for module in modules],
        places=[first.place] if first.place else [],
        values=[Values(name="device", baseline=str(device), target=first.device)],
        evidence=[say("forward.ran_there", operations=count(operations, "operation"))],
    )
    gap = Gap("", len(group), 0, "transfers")
    fault = _OffDevice(
        lab=lab, stage="forward", gap=gap, target=target, place=first.place, seconds=target.seconds
    )
    return prove(fault, [hypothesis])
