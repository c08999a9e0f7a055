"""Tensors that are made or computed on another device than the one asked for.

The numbers may agree all the same, and then a pass would say nothing of that device.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fnmatch import filter as matching
from typing import Any

from pytest_accuracy.diagnosis.causes.findings import Findings, baseline_paths, forward_cause
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.walk import ENTRY, Tensors, Walk
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.pairing.calls import Call, End
from pytest_accuracy.results.causes import Fix, RootCause, Values
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Module

MOVES = ("_to_copy", "copy_", "detach", "lift_fresh", "clone")


@dataclass(eq=False)
class Detour:
    """Data that left the device at one line."""

    module: Module
    place: Place | None
    device: str
    operations: list[str]
    matters: bool = False
    """What was computed there came back, or is the model's output; not just a figure to log."""


def findings(measurement: Measurement) -> Findings:
    sides = measurement.sides
    asked = sides.target.runtime.device
    if asked is None or len(sides.target.runtime.devices()) < 2:
        return Findings()
    sides.settings.progress("checking where the target's tensors are")
    watch = _Watch(sides.target, asked)
    with suppress(ModelCrashed):  # The comparison has dealt with it.
        watch.first(sides.args, sides.kwargs)
    by_line = defaultdict(list)
    for detour in watch.detours:
        paths = [detour.module.path, *baseline_paths(measurement, [detour.module])]
        if detour.matters and not any(matching(paths, each) for each in sides.settings.ignore):
            by_line[detour.place].append(detour)
    found = Findings([_cause(measurement, group, asked) for group in by_line.values()])
    if found.causes:
        evidence = f"The target was asked to run on {asked}, and part of it did not."
        found.symptoms.append(Symptom(kind="cross_platform", evidence=[evidence]))
    if strays := [w.path for w in sides.target.structure.weights if w.device != asked]:
        found.notes.append(
            f"{name_modules(strays)} stayed off {asked}: a plain attribute does not move with its "
            "module. Register it as a buffer."
        )
    return found


def _cause(measurement: Measurement, group: list[Detour], asked: str) -> RootCause:
    first, sides = group[0], measurement.sides
    kept = _Watch(sides.target, asked, kept_at=first.place)
    try:
        kept.first(sides.args, sides.kwargs)
        is_proven = not any(each.matters and each.place == first.place for each in kept.detours)
        check = f"With the tensor kept on {asked} at this line, the model runs and stays there."
    except ModelCrashed as crash:
        is_proven, check = False, f"With the tensor kept on {asked}: {crash}"
    steps = ", ".join(dict.fromkeys(first.operations))
    return forward_cause(
        measurement,
        [each.module for each in group],
        first.place,
        is_proven,
        f"A tensor is moved to {first.device} and worked on there ({steps}), although the target "
        f"was asked to run on {asked}.",
        kind="off_device",
        domain="device_placement",
        values=[Values(name="device", baseline=asked, target=first.device)],
        evidence=[f"{count(sum(len(d.operations) for d in group), 'operation')} ran there."],
        checks=[check],
        fix=Fix(hint=f"Keep it on {asked}; or, if this is meant, `ignore` the module."),
    )


class _Watch(Walk):
    """Follows data that leaves the device. What is only made elsewhere and moved over is fine."""

    def __init__(self, model: Model, device: str, kept_at: Place | None = None) -> None:
        super().__init__(model)
        self.detours: list[Detour] = []
        self._device, self._kept_at = device, kept_at
        # Each tensor is held, so that no other gets its id.
        self._away: dict[int, tuple[Any, Detour]] = {}
        self._unseen: Detour | None = None

    def around(self, stack: ExitStack) -> None:
        stack.enter_context(self.runtime.intercept_kernels(self._on_kernel))

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        if call.parent is None and end == "output":
            self._arrive(list(tensors.values()))
        self._unseen = None
        return {}

    def _on_kernel(self, kernel: Kernel) -> Any:
        result, module = kernel.run(kernel.arguments), self.module
        if self.is_observing or module is None:
            return result
        inputs, outputs = self._reals(kernel.arguments), self._reals(result)
        away = [each for each in outputs if self.runtime.device_of(each) != self._device]
        if not away:
            self._arrive(inputs if outputs else [])
            return result
        detour = next((self._away[id(each)][1] for each in inputs if id(each) in self._away), None)
        if any(self.runtime.device_of(each) == self._device for each in inputs):
            place = next(map(place_of, user_frames(within=ENTRY)), None)
            if place and place == self._kept_at:
                return result.to(self._device)
            detour = self._unseen = Detour(module, place, self.runtime.device_of(away[0]), [])
            self.detours.append(detour)
        elif detour is None and kernel.name == "lift_fresh" and self._unseen:
            detour = self._unseen  # It went through NumPy, and came back as a new tensor.
            detour.operations.append("NumPy code")
        elif detour and not kernel.is_view and kernel.name not in MOVES:
            detour.operations.append(kernel.name.strip("_"))
        if detour:
            self._away.update((id(each), (each, detour)) for each in away)
        return result

    def _arrive(self, tensors: list[Any]) -> None:
        for tensor in tensors:
            if id(tensor) in self._away:
                detour = self._away[id(tensor)][1]
                detour.matters = bool(detour.operations)

    def _reals(self, values: Any) -> list[Any]:
        tensors = tree.leaves(values, self.runtime.is_tensor).values()
        return [each for each in tensors if is_float(self.runtime.dtype_of(each))]
