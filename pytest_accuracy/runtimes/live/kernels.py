"""Applies changes to single tensor operations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.numerics.choices import Choice
from pytest_accuracy.numerics.difference import is_same_but_for_shape, relative_error
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_float, rounding
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.norms import correlation
from pytest_accuracy.numerics.thresholds import SAME_ROUNDING
from pytest_accuracy.runtimes import borrowing
from pytest_accuracy.runtimes.base import BorrowedKernel, Kernel, Runtime
from pytest_accuracy.runtimes.casting import cast, is_float_tensor, run_in_float32
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import INDEXES, SELECTS, word_of
from pytest_accuracy.traces.changes import (
    BreakTies,
    Change,
    CheckIndices,
    OperationChange,
    ReplaceOperator,
    SkipOperations,
    WidenOperations,
    WidenOperator,
    ZeroUnwrittenMemory,
)

UNINITIALISED = ("empty", "empty_like", "empty_strided", "new_empty")
MOST_CHOICES_TRIED = 3


class ChangedKernels:
    def __init__(self, model: Model, changes: Sequence[Change] | None = None) -> None:
        self._runtime = model.runtime
        self.changes = model.changes_of(OperationChange) if changes is None else changes
        self.errors: list[float] = []
        """How far each result that `WidenOperator` replaced was from the one in float64."""
        self.broken_ties = 0

    def run(self, position: int, kernel: Kernel) -> Any:
        """Each change wraps the kernel as the changes before it have left it."""
        for change in self.changes:
            if isinstance(change, CheckIndices) and not INDEXES.search(kernel.name):
                continue
            run = partial(self._apply, change, position, kernel)
            kernel = replace(kernel, run=run)
        return kernel.run(kernel.arguments)

    def _apply(
        self, change: Change, position: int, kernel: Kernel, arguments: dict[str, Any]
    ) -> Any:
        runtime, kernel = self._runtime, replace(kernel, arguments=arguments)
        match change:
            case CheckIndices():
                require_range(runtime, kernel)
            case SkipOperations() if position in change.positions:
                return self._first(arguments)
            case WidenOperations(dtype="float32") if position >= change.start:
                result = run_in_float32(runtime, kernel)
                if kernel.is_view or not change.rounded:
                    return result
                return tree.rebuild(result, runtime.is_tensor, partial(self._round, change))
            case WidenOperations() if position >= change.start:
                return runtime.run_in_float64(kernel)
            case WidenOperator() if (
                kernel.name == change.name and type(kernel) is not BorrowedKernel
            ):
                return kernel.run(arguments) if kernel.is_view else self._widened(kernel)
            case ReplaceOperator() if kernel.name == change.name:
                with borrowing.paused():
                    return runtime.find(change.function)(*arguments.values())
            case ZeroUnwrittenMemory() if kernel.name in UNINITIALISED:
                result = kernel.run(arguments)
                runtime.assign(result, np.zeros(tuple(result.shape)))
                return result
            case BreakTies() if SELECTS.match(word_of(kernel.name)):
                return self._break_ties(change, kernel)
        return kernel.run(arguments)

    def _widened(self, kernel: Kernel) -> Any:
        """Its result in float64, in the type and on the device of its own."""
        runtime = self._runtime
        tensors = tree.leaves(runtime.run_in_float64(kernel), runtime.is_tensor)
        exact = {name: runtime.to_array(each) for name, each in tensors.items()}
        own = kernel.run(kernel.arguments)
        if not exact:
            return own
        first = next(iter(exact.values()))
        self.errors.append(relative_error(first, runtime.to_array(self._first(own))))

        def rounded(name: str, tensor: Any) -> Any:
            # What a card keeps for its backward pass may have a form of its own.
            is_alike = name in exact and exact[name].shape == tuple(tensor.shape)
            return runtime.like(tensor, exact[name]) if is_alike else tensor

        return tree.rebuild(own, runtime.is_tensor, rounded)

    def _break_ties(self, change: BreakTies, kernel: Kernel) -> Any:
        runtime, result = self._runtime, kernel.run(kernel.arguments)

        def indices_in(values: Any) -> Array | None:
            arrays = map(runtime.to_array, tree.leaves(values, runtime.is_tensor).values())
            return next((each for each in arrays if each.dtype.kind in "iu"), None)

        tensor, own = self._first(kernel.arguments), indices_in(result)
        scores = runtime.to_array(tensor)
        if own is None or not is_float(scores.dtype.name) or not (choice := Choice.of(scores, own)):
            return result
        # One side may choose from logits and the other from probabilities, so only ranks compare.
        own_ranks = choice.ranks(scores, own)
        alike = [each for each in change.scores if regroups(each[0].shape, scores.shape)]
        alike.sort(key=lambda each: -correlation(own_ranks, each[1].read()))

        def choosing_by(ranks: Array) -> Any:
            first = {next(iter(kernel.arguments)): runtime.like(tensor, choice.sign * ranks)}
            return kernel.run(kernel.arguments | first)

        options = []
        for values in alike[:MOST_CHOICES_TRIED]:
            theirs, ranks = (each.read().reshape(scores.shape) for each in values)
            if (indices := indices_in(choosing_by(ranks))) is None:
                return result
            tied = [choice.tied_rows(each, own, indices, change.limit) for each in (scores, theirs)]
            options.append(np.where(tied[0] & tied[1], ranks, own_ranks))
            if np.all(tied):
                del options[:-1]
                break
        # Rows that are not tied, such as those at padded positions, keep their own choice.
        indices = indices_in(other := choosing_by(options[0])) if options else None
        if indices is None or np.array_equal(indices, own):
            return result
        self.broken_ties += 1
        # The values are still the target's own, so that an error in its scores shows.
        chosen = runtime.like(tensor, choice.taken(scores, indices))
        return tree.rebuild(other, partial(is_float_tensor, runtime), lambda *_: chosen)

    def _first(self, values: Any) -> Any:
        return next(iter(tree.leaves(values, self._runtime.is_tensor).values()))

    def _round(self, change: WidenOperations, _name: str, tensor: Any) -> Any:
        if self._runtime.dtype_of(tensor) != "float32":
            return tensor
        dtype = change.rounded[0].dtype
        array = self._runtime.to_array(tensor).astype(dtype_named(dtype))
        limit = SAME_ROUNDING * rounding(dtype)
        is_rounded = any(is_same_but_for_shape(each, array, limit) for each in change.rounded)
        return cast(self._runtime, tensor, dtype) if is_rounded else tensor


def with_ties_kept(model: Model) -> AbstractContextManager[None]:
    run = partial(ChangedKernels(model, model.ties).run, 0)
    return model.runtime.intercept_kernels(run) if model.ties else nullcontext()


def require_range(runtime: Runtime, kernel: Kernel) -> None:
    """Raises IndexError where the kernel is about to be given an index that is out of range.

    The kernel itself would not: MindSpore's CPU kernels end the process, and a card's kernels leave
    the device unusable.
    """

    def is_index(value: Any) -> bool:
        return runtime.is_tensor(value) and "int" in runtime.dtype_of(value)

    if runtime.checks_indices or not INDEXES.search(kernel.name):
        return
    arguments = list(kernel.arguments.values())
    if kernel.name == "Embedding":  # MindSpore's takes the ids first.
        arguments[:2] = arguments[1::-1]
    table, rest = arguments[0], arguments[1:]
    indices: list[Array] = [runtime.to_array(each) for each in tree.leaves(rest, is_index).values()]
    if not (indices and runtime.is_tensor(table)):
        return
    key: Any
    if kernel.name == "Index":
        key = tree.rebuild(rest[0], runtime.is_tensor, lambda _, each: runtime.to_array(each))
    elif isinstance(rest[0], list | tuple):  # torch's form: None for an axis that is kept whole.
        key = tuple(slice(None) if each is None else runtime.to_array(each) for each in rest[0])
    elif re.search("Nd|^TensorScatter(?!Elements)", kernel.name):
        key = tuple(np.moveaxis(indices[0], -1, 0))
    else:
        axes = [each for each in rest if type(each) is int and "mbedding" not in kernel.name]
        if not axes and kernel.name.endswith("Elements"):
            return  # Its axis is an attribute, which cannot be seen here.
        axis = axes[0] % len(table.shape) if axes else 0
        key = (*[slice(None)] * axis, np.unique(indices[0]))
    np.broadcast_to(False, tuple(table.shape))[key]
