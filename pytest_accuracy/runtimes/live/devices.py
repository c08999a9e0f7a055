"""Follows data that leaves the device on which a model was asked to run."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.walk import ENTRY, Tensors, Walk
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call, End
from pytest_accuracy.traces.changes import KeepOnDevice
from pytest_accuracy.traces.runner import Detour

MOVES = ("_to_copy", "copy_", "detach", "lift_fresh", "clone")


class DeviceWatch(Walk):
    """A tensor that is only made elsewhere and then moved over does not count as a detour."""

    def __init__(self, model: Model, device: str) -> None:
        super().__init__(model)
        self.detours: list[Detour] = []
        self._device = device
        self._kept_at = {change.place for change in model.changes_of(KeepOnDevice)}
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
        inputs, outputs = self._floats(kernel.arguments), self._floats(result)
        away = [each for each in outputs if self.runtime.device_of(each) != self._device]
        if not away:
            self._arrive(inputs if outputs else [])
            return result
        detour = next((self._away[id(each)][1] for each in inputs if id(each) in self._away), None)
        if any(self.runtime.device_of(each) == self._device for each in inputs):
            place = next(map(place_of, user_frames(within=ENTRY)), None)
            if place and place in self._kept_at:
                return result.to(self._device)
            detour = self._unseen = Detour(module, place, self.runtime.device_of(away[0]), [])
            self.detours.append(detour)
        elif detour is None and kernel.name == "lift_fresh" and self._unseen:
            detour = self._unseen  # It went through NumPy, and came back as a new tensor.
            detour.operations.append(say("runtimes.numpy_code"))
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

    def _floats(self, values: Any) -> list[Any]:
        tensors = tree.leaves(values, self.runtime.is_tensor).values()
        return [each for each in tensors if is_float(self.runtime.dtype_of(each))]
