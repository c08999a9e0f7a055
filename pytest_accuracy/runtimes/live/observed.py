"""A run that an `Observer` watches. Tensors leave it as arrays, and come back in as arrays."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property
from typing import Any

from pytest_accuracy import deadlines
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.exports import graph
from pytest_accuracy.runtimes.live.kernels import ChangedKernels
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.walk import ENTRY, Tensors, Walk
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import MOST_OPERATIONS, Call, End, Operation, word_of
from pytest_accuracy.traces.changes import KeepInFloat, SwapOutputs
from pytest_accuracy.traces.runner import Observer, Replacement
from pytest_accuracy.traces.structure import Module


class _SeenTensor:
    def __init__(self, walk: Observed, tensor: Any) -> None:
        self._walk, self._tensor = walk, tensor
        self.identity = id(tensor)

    @cached_property
    def array(self) -> Array:
        return self._walk.array(self._tensor)

    def keep(self, store: Store) -> Value:
        """A tensor that is one call's output and the next one's input is kept only once."""
        known = self._walk.kept.get(self.identity)
        # An id may be reused, and a tensor may have been changed in place.
        if known is None or not _is_same(known, self.array):
            known = self._walk.kept[self.identity] = store.keep(self.array)
        return known


class Observed(Walk):
    """It applies the model's changes to calls and operations."""

    def __init__(self, model: Model, observer: Observer) -> None:
        super().__init__(model)
        self.kept: dict[int, Value] = {}
        self.operations = observer.operations
        self.kernels = ChangedKernels(model)
        self._observer, self._store = observer, observer.operations_in
        self._position = -1
        self._float_inputs: dict[Call, dict[str, Array]] = {}
        self._in_float = {k: f for c in model.changes_of(KeepInFloat) for k, f in c.layers.items()}
        self.ties: list[Module] = []

    def skips(self, call: Call) -> bool:
        return self._observer.skips(call)

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        new = self._rerouted(call, end, tensors)
        tensors = {**tensors, **new}
        shown = {name: _SeenTensor(self, tensor) for name, tensor in tensors.items()}
        made: dict[Replacement, Any] = {}
        for name, replacement in self._observer.see(call, end, shown).items():
            if replacement not in made:
                made[replacement] = self._replace(tensors[name], replacement)
            new[name] = made[replacement]
        if end == "input" and (call.module.path, call.index) in self._in_float:
            given = {**tensors, **new}.items()
            self._float_inputs[call] = {name: self.array(each).copy() for name, each in given}
        return new

    def _replace(self, tensor: Any, replacement: Replacement) -> Any:
        runtime, array = self.runtime, replacement.array
        if not runtime.is_tensor(tensor):  # A number or a NumPy array that the model returns.
            return tensor
        own = runtime.dtype_of(tensor)
        dtype = replacement.dtype or own
        dense = runtime.to_tensor(array, dtype, runtime.device_of(tensor))
        new = runtime.layout_like(tensor)(dense)
        if (
            replacement.in_place
            and new is dense
            and (own, tuple(tensor.shape)) == (dtype, array.shape)
        ):
            self.overwrite(tensor, new)
            return tensor
        return new

    def _rerouted(self, call: Call, end: End, tensors: Tensors) -> dict[str, Any]:
        new: dict[str, Any] = {}
        if end == "output" and call in self._float_inputs:
            results = self._in_float[call.module.path, call.index](self._float_inputs.pop(call))
            new = {name: self.runtime.like(tensors[name], each) for name, each in results.items()}
        if (call.parent, end) == (None, "output"):
            for change in self.model.changes_of(SwapOutputs):
                new |= zip(change.names, map(tensors.get, change.names[::-1]), strict=True)
        return new

    def around(self, stack: ExitStack) -> None:
        if self._store or self.kernels.changes:
            tensors = self.model.tensors
            self._weights = {id(tensors[each]): each for each in self.model.structure.weights}
            stack.enter_context(self.runtime.intercept_kernels(self._on_kernel))

    def _on_kernel(self, kernel: Kernel) -> Any:
        module = self.module
        if self.is_observing or module is None:
            return kernel.run(kernel.arguments)
        deadlines.check()
        self._position += 1
        is_listed = self._store is not None and len(self.operations) < MOST_OPERATIONS
        if is_listed and (only := self._observer.only_operations):
            is_listed = only.match(word_of(kernel.name)) is not None
        inputs = self._values(kernel.arguments) if is_listed else {}
        result = self.kernels.run(self._position, kernel)
        self.ties += [module] * (self.kernels.broken_ties - len(self.ties))
        if is_listed and (tensors := tree.leaves(result, self.runtime.is_tensor)):
            frames = list(user_frames(within=ENTRY))
            operation = Operation(
                kernel.name,
                self._position,
                module,
                inputs,
                self._values(result),
                {name: value for name, value in kernel.arguments.items() if tree.is_plain(value)},
                [place_of(frame) for frame in frames],
                [self.model.definition(frame.f_code) for frame in frames],
                self.runtime.device_of(next(iter(tensors.values()))),
                kernel.spelling,
                graph.running_node(),
            )
            self.operations.append(operation)
        return result

    def _values(self, values: Any) -> dict[str, Value]:
        assert self._store is not None
        tensors = tree.leaves(values, self.runtime.is_tensor)
        with our_own_code():
            return {
                name: self._weights[id(tensor)].value
                if id(tensor) in self._weights
                else self._store.keep(self.runtime.to_array(tensor))
                for name, tensor in tensors.items()
                if self.runtime.device_of(tensor) != "meta"  # It has a shape, and no values.
            }


def _is_same(value: Value, array: Array) -> bool:
    if (value.shape, value.dtype) != (array.shape, array.dtype.name):
        return False
    kept = value.read()
    return bool((kept.flat[:8] == array.flat[:8]).all() and (kept == array).all())
