"""The ways in which a segment of the baseline runs again, to measure its rounding noise."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from contextlib import ExitStack
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.numerics.difference import relative_error, zeroed_at
from pytest_accuracy.numerics.dtypes import Array, is_float, perturb
from pytest_accuracy.numerics.slices import has_slices, slice_errors
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.live.kernels import ChangedKernels
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.rounding import LowPrecision
from pytest_accuracy.runtimes.live.walk import Tensors, Walk
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.runner import SEED


def scope_of(slot: Slot, fixed: Set[Slot]) -> Call:
    """The smallest call that holds the whole segment. One with state needs all that came before."""
    scope = slot.call if slot.end == "output" else slot.call.parent or slot.call
    while scope.parent and (scope.sets_attributes or not _is_fixed(scope, "input", fixed)):
        scope = scope.parent
    return scope


def _is_fixed(call: Call, end: End, fixed: Set[Slot]) -> bool:
    values = call.values(end)
    return all(Slot(call, end, name) in fixed for name in values if is_float(values[name].dtype))


class Moves(NamedTuple):
    """How far each tensor was from the first run: as a whole, and by row and channel."""

    whole: dict[Slot, float]
    slices: dict[Slot, Array]


class Rerun(Walk):
    """Measures each slot's distance from the first run, and restores the values of fixed slots."""

    watched: Slot | None = None
    seen: Array | None = None
    padded: Mapping[Key, Array] = MappingProxyType({})
    """These elements count as zeros."""
    is_rounding = False
    """It measures the rounding of the model's own dtype, and does so by row and channel too."""

    def __init__(
        self, model: Model, fixed: Set[Slot], seed: int, changes: Sequence[Change] = ()
    ) -> None:
        super().__init__(model)
        self._kernels = ChangedKernels(model, changes) if changes else None
        self.moves = Moves({}, {})
        self._fixed, self._seed = fixed, seed

    def run(self, scope: Call) -> None:
        self.repeat(scope)

    def around(self, stack: ExitStack) -> None:
        if self._kernels:
            stack.enter_context(self.runtime.intercept_kernels(self._run))

    def _run(self, kernel: Kernel) -> Any:
        if self._kernels and not self.is_observing:
            return self._kernels.run(0, kernel)
        return kernel.run(kernel.arguments)

    def skips(self, call: Call) -> bool:
        is_cut = _is_fixed(call, "input", self._fixed) and _is_fixed(call, "output", self._fixed)
        return is_cut and bool(call.outputs)

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        new = {}
        for name in tensors.keys() & call.values(end).keys():
            slot, tensor = Slot(call, end, name), tensors[name]
            first, now = slot.value.read(), self.array(tensor)
            both = first, now
            if slot.key in self.padded and first.shape == now.shape:
                both = (
                    zeroed_at(first, self.padded[slot.key]),
                    zeroed_at(now, self.padded[slot.key]),
                )
            self.moves.whole[slot] = relative_error(*both)
            if (
                self.is_rounding
                and first.shape == now.shape
                and has_slices(first.shape, slot.value.dtype)
            ):
                self.moves.slices[slot] = slice_errors(first, now)
            if slot == self.watched:
                self.seen = self.array(tensor).copy()
            if slot in self._fixed and self.runtime.is_tensor(tensor):
                new[name] = self.runtime.like(tensor, first)
        return new


class Reseeded(Rerun):
    def run(self, scope: Call) -> None:
        self.repeat(scope, SEED + 1)


class InFloat64(Rerun):
    is_rounding = True

    def run(self, scope: Call) -> None:
        if self.runtime.in_float64():
            self.repeat(scope)

    def around(self, stack: ExitStack) -> None:
        super().around(stack)
        if mode := self.runtime.in_float64():
            stack.enter_context(mode)


class Perturbed(Rerun):
    """Where float64 cannot run: every result moves by about one rounding, at random."""

    is_rounding = True

    def around(self, stack: ExitStack) -> None:
        self._generator = np.random.default_rng(self._seed)
        stack.enter_context(self.runtime.intercept_kernels(self._on_kernel))

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        return {n: self._perturb(n, t) for n, t in super().observe(call, end, tensors).items()}

    def _on_kernel(self, kernel: Kernel) -> Any:
        result = self._run(kernel)
        if self.is_observing or kernel.is_view:
            return result
        return tree.rebuild(result, self.runtime.is_tensor, self._perturb)

    def _perturb(self, _name: str, tensor: Any) -> Any:
        return self.runtime.like(tensor, perturb(self.array(tensor), self._generator))


class _InFloat16(Rerun):
    dtype = "float16"

    def __init__(self, model: Model, fixed: Set[Slot], seed: int) -> None:
        super().__init__(model, fixed, seed)
        self._low_precision = LowPrecision(model, self.dtype, seed)

    def around(self, stack: ExitStack) -> None:
        def on_kernel(kernel: Kernel) -> Any:
            if self.is_observing:
                return kernel.run(kernel.arguments)
            return self._low_precision.run(kernel)

        stack.enter_context(self.runtime.intercept_kernels(on_kernel))

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        handed = super().observe(call, end, tensors)
        return {name: self._low_precision.round(name, tensor) for name, tensor in handed.items()}

    def _fill(self, template: Any, values: Mapping[str, Value]) -> Any:
        filled = super()._fill(template, values)
        return tree.rebuild(filled, self._is_data, self._low_precision.round)


class _InBFloat16(_InFloat16):
    dtype = "bfloat16"


IN_16_BITS = {each.dtype: each for each in (_InFloat16, _InBFloat16)}
