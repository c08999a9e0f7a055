"""The baseline as measuring sees it, and its live form."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, Protocol

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.narrowed import Narrowing
from pytest_accuracy.measuring.operations import Operation, Tracing
from pytest_accuracy.measuring.walk import Capture, Tensors, Walk, can_skip
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float, nudge, rounding
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.model import SEED, Model
from pytest_accuracy.runtimes.structure import Structure

FEW_ELEMENTS = 16  # With 16, a norm is below half its usual size about once in a thousand.
NUDGES = 4
IMPLAUSIBLE_ROUNDINGS = 1000


class Baseline(Protocol):
    """`fixed` holds the slots that the target is handed, so the stretches that end and begin."""

    structure: Structure
    calls: list[Call]
    files: set[str]
    """The source files that build or run it, which a fix must leave alone."""

    def environment(self) -> Environment: ...

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        """The relative error that rounding alone leaves in the stretch that ends at this slot."""

    def narrow_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        """How far that stretch moves if all of it is rounded to a 16-bit type; None if unknown."""

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        """How far that stretch is from itself in another run."""

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        """Those of the call and its descendants, but for the skipped ones'."""


class LiveBaseline:
    def __init__(
        self, model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], store: Store
    ) -> None:
        capture = Capture(model, store)
        with model.runtime.on_its_own() as self.exchanges:
            capture.first(args, kwargs)
        self.model, self.structure, self.calls = model, model.structure, capture.calls
        self.files = model.source_files() | {call.site.file for call in self.calls if call.site}
        self.inputs = args, kwargs
        self._store = store
        self._distances: dict[tuple[object, ...], dict[Slot, float]] = {}

    def environment(self) -> Environment:
        return self.model.environment(self.calls[0].inputs.values())

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        wide = self._distance(slot, fixed, _InFloat64) if slot.value.dtype != "float64" else None
        # A few elements may be near by luck, which says nothing of the next run.
        is_small = np.prod(slot.value.shape) < FEW_ELEMENTS
        # In float64 a score survives the -1e9 that wipes it out in float32. That is no noise.
        is_suspect = wide is not None and wide > IMPLAUSIBLE_ROUNDINGS * rounding(slot.value.dtype)
        if wide is not None and not is_small and not is_suspect:
            return wide
        seeds = range(NUDGES if is_small else 1)
        nudged = max(self._distance(slot, fixed, _Nudged, seed) or 0.0 for seed in seeds)
        return max(nudged, min(wide or 0.0, 10 * nudged))

    def narrow_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        if dtype not in NARROWED:
            return None
        seeds = range(NUDGES if np.prod(slot.value.shape) < FEW_ELEMENTS else 1)
        found = (self._distance(slot, fixed, NARROWED[dtype], seed) for seed in seeds)
        return max((each for each in found if each is not None), default=None)

    def again(self, slot: Slot, fixed: Set[Slot]) -> Array | None:
        """The tensor from another run of its stretch, under whatever settings hold now."""
        rerun = _Rerun(self.model, fixed, 0)
        rerun.watched = slot
        with self.alone(), suppress(ModelCrashed):
            rerun.run(_scope(slot, fixed))
        return rerun.seen

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._distance(slot, fixed, _Reseeded) or 0.0

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        trace = _Skipping(self.model, skipped)
        trace.store = self._store
        with self.alone():
            trace.repeat(call)
        return trace.operations

    def alone(self) -> AbstractContextManager[object]:
        """Reruns in this block do without the other ranks."""
        return self.model.runtime.on_its_own(self.exchanges)

    def _distance(
        self, slot: Slot, fixed: Set[Slot], kind: type[_Rerun], seed: int = 0
    ) -> float | None:
        scope = _scope(slot, fixed)
        key = kind, seed, scope, fixed
        if key not in self._distances:
            rerun = kind(self.model, fixed, seed)
            # It may have no float64 kernel, say. What it reached is still good.
            with self.alone(), suppress(ModelCrashed):
                rerun.run(scope)
            self._distances[key] = rerun.distances
        return self._distances[key].get(slot)


def _scope(slot: Slot, fixed: Set[Slot]) -> Call:
    """The smallest call that holds the whole stretch."""
    scope = slot.call if slot.end == "output" else slot.call.parent or slot.call
    while scope.parent and not _is_fixed(scope, "input", fixed):
        scope = scope.parent
    return scope


def _is_fixed(call: Call, end: End, fixed: Set[Slot]) -> bool:
    values = call.values(end)
    return all(Slot(call, end, name) in fixed for name in values if is_float(values[name].dtype))


class _Skipping(Tracing):
    def __init__(self, model: Model, skipped: Callable[[Call], bool]) -> None:
        super().__init__(model)
        self._skipped = skipped

    def skips(self, call: Call) -> bool:
        return self._skipped(call) and can_skip(call)


class _Rerun(Walk):
    """Measures how far each slot lands from the first run, and puts the fixed ones back."""

    watched: Slot | None = None
    seen: Array | None = None

    def __init__(self, model: Model, fixed: Set[Slot], seed: int) -> None:
        super().__init__(model)
        self.distances: dict[Slot, float] = {}
        self._fixed, self._seed = fixed, seed

    def run(self, scope: Call) -> None:
        self.repeat(scope)

    def skips(self, call: Call) -> bool:
        is_cut = _is_fixed(call, "input", self._fixed) and _is_fixed(call, "output", self._fixed)
        return is_cut and bool(call.outputs) and can_skip(call)

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        new = {}
        for name in tensors.keys() & call.values(end).keys():
            slot, tensor = Slot(call, end, name), tensors[name]
            first = slot.value.read()
            self.distances[slot] = relative_error(first, self.array(tensor))
            if slot == self.watched:
                self.seen = self.array(tensor).copy()
            if slot in self._fixed and self.runtime.is_tensor(tensor):
                new[name] = self.runtime.like(tensor, first)
        return new


class _Reseeded(_Rerun):
    def run(self, scope: Call) -> None:
        self.repeat(scope, SEED + 1)


class _InFloat64(_Rerun):
    def run(self, scope: Call) -> None:
        if self.runtime.in_float64():
            self.repeat(scope)

    def around(self, stack: ExitStack) -> None:
        if mode := self.runtime.in_float64():
            stack.enter_context(mode)


class _Nudged(_Rerun):
    """Where float64 cannot run: every result moves by about one rounding, at random."""

    def around(self, stack: ExitStack) -> None:
        self._generator = np.random.default_rng(self._seed)
        stack.enter_context(self.runtime.intercept_kernels(self._on_kernel))

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        return {n: self._nudge(n, t) for n, t in super().observe(call, end, tensors).items()}

    def _on_kernel(self, kernel: Kernel) -> Any:
        result = kernel.run(kernel.arguments)
        if self.is_observing or kernel.is_view:
            return result
        return tree.rebuild(result, self.runtime.is_tensor, self._nudge)

    def _nudge(self, _name: str, tensor: Any) -> Any:
        return self.runtime.like(tensor, nudge(self.array(tensor), self._generator))


class _InFloat16(_Rerun):
    dtype = "float16"

    def __init__(self, model: Model, fixed: Set[Slot], seed: int) -> None:
        super().__init__(model, fixed, seed)
        self._narrowing = Narrowing(model, self.dtype, seed)

    def around(self, stack: ExitStack) -> None:
        def on_kernel(kernel: Kernel) -> Any:
            return (
                kernel.run(kernel.arguments) if self.is_observing else self._narrowing.run(kernel)
            )

        stack.enter_context(self.runtime.intercept_kernels(on_kernel))

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        handed = super().observe(call, end, tensors)
        return {name: self._narrowing.narrow(name, tensor) for name, tensor in handed.items()}

    def _fill(self, template: Any, values: Mapping[str, Value]) -> Any:
        filled = super()._fill(template, values)
        return tree.rebuild(filled, self._is_data, self._narrowing.narrow)


class _InBFloat16(_InFloat16):
    dtype = "bfloat16"


NARROWED = {each.dtype: each for each in (_InFloat16, _InBFloat16)}
