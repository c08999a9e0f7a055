"""The tensor operations of one stretch of code, with their values and their lines."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from pytest_accuracy.measuring.walk import ENTRY, Walk
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.structure import Module

MOST_OPERATIONS = 5000


@dataclass(eq=False)
class Operation:
    name: str
    position: int
    module: Module
    inputs: dict[str, Value]
    outputs: dict[str, Value]
    scalars: dict[str, Any]
    """The arguments that are plain values."""
    places: list[Place]
    """The user's line that ran it, then the lines that called that one."""
    codes: list[CodeType] = field(default_factory=list)
    """The code at each of those places; empty in a recording."""
    device: str = ""
    spelling: str | None = None

    def __repr__(self) -> str:
        return f"Operation({self.position} {self.name} at {self.place and self.place.line})"

    @property
    def place(self) -> Place | None:
        return self.places[0] if self.places else None

    @property
    def word(self) -> str:
        """The name without a framework's decoration: "_softmax" and "Softmax" are "softmax"."""
        name = self.name.lower().replace("_", "").removeprefix("unsafe")
        for suffix in ("view", "ext", "v2", "v3"):
            name = name.removesuffix(suffix) or name
        return name.removeprefix("native").removeprefix("safe").removeprefix("reduce")


Intervention = Callable[[int, Kernel], Any]
"""Runs the operation at this position in its own way, and returns the result."""


class Tracing(Walk):
    """A walk that can record its operations, and step into them."""

    intervention: Intervention | None = None
    store: Store | None = None
    """Operations are recorded only where there is one."""

    def around(self, stack: ExitStack) -> None:
        self.operations: list[Operation] = []
        self._position = -1
        self._weights = {id(weight.tensor): weight for weight in self.model.structure.weights}
        if self.store or self.intervention:
            stack.enter_context(self.runtime.intercept_kernels(self._on_kernel))

    def _on_kernel(self, kernel: Kernel) -> Any:
        module = self.module
        if self.is_observing or module is None:
            return kernel.run(kernel.arguments)
        self._position += 1
        is_recorded = self.store is not None and len(self.operations) < MOST_OPERATIONS
        inputs = self._values(kernel.arguments) if is_recorded else {}
        if self.intervention:
            result = self.intervention(self._position, kernel)
        else:
            result = kernel.run(kernel.arguments)
        if is_recorded and (tensors := tree.leaves(result, self.runtime.is_tensor)):
            frames = list(user_frames(within=ENTRY))
            operation = Operation(
                kernel.name,
                self._position,
                module,
                inputs,
                self._values(result),
                {name: value for name, value in kernel.arguments.items() if tree.is_plain(value)},
                [place_of(frame) for frame in frames],
                [frame.f_code for frame in frames],
                self.runtime.device_of(next(iter(tensors.values()))),
                kernel.spelling,
            )
            self.operations.append(operation)
        return result

    def _values(self, values: Any) -> dict[str, Value]:
        assert self.store is not None
        return {
            name: self._weights[id(tensor)].value
            if id(tensor) in self._weights
            else self.store.keep(self.runtime.to_array(tensor))
            for name, tensor in tree.leaves(values, self.runtime.is_tensor).items()
        }
