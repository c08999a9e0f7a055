"""Asks a live baseline, in advance, all that a comparison with some target may ask of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Set
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.measuring.operations import Operation, Tracing
from pytest_accuracy.measuring.walk import Tensors
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.forward import (
    StoredCall,
    StoredOperation,
    scopes_of,
    slots_in_order,
    slots_of,
)
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.runtimes.base import Kernel

MOST_PLACES = 4
UNINITIALISED = ("empty", "empty_like", "empty_strided", "new_empty")
Measure = Callable[[Slot, Set[Slot]], float | None]


def add_floors(live: LiveBaseline, calls: list[StoredCall], only_free: bool) -> None:
    """Which tensors a target will be handed is not known yet, so this measures the extremes."""
    slots = list(slots_in_order(live.calls[0]))
    everything = frozenset(slots)
    inputs = {call: frozenset(slots_of(call, "input")) for call in live.calls}

    def measured(measure: Measure, slot: Slot) -> list[float]:
        scopes = scopes_of(slot)
        cuts = [everything, *(inputs[each] if each.children else everything for each in scopes)]
        found = [measure(slot, fixed) for fixed in cuts[-1 if only_free else 0 :]]
        known = [each if math.isfinite(each) else 0.0 for each in found if each is not None]
        return [float(f"{each:.2g}") for each in known] if len(known) == len(found) else []

    made = [slot for slot in slots if scopes_of(slot)]
    varies = any(live.spread(slot, inputs[live.calls[0]]) for slot in made)
    for slot in made:
        stored = calls[slot.call.position].slots(slot.end)[slot.name]
        if is_float(slot.value.dtype):
            stored.floors = measured(live.floor, slot)
            stored.float16 = measured(partial(live.narrow_floor, dtype="float16"), slot)
            stored.bfloat16 = measured(partial(live.narrow_floor, dtype="bfloat16"), slot)
        if varies:
            stored.spreads = measured(lambda *stretch: min(live.spread(*stretch), 1.0), slot)


def add_operations(live: LiveBaseline, calls: list[StoredCall], pool: Pool, files: Files) -> None:
    # An operation may be one that cannot be traced. Those before it are good.
    with live.alone(), suppress(ModelCrashed):
        _Trace(live, calls, pool, files).repeat(live.calls[0])


class _Trace(Tracing):
    """Gives each call its own operations, run from the very tensors that were recorded."""

    def __init__(
        self, live: LiveBaseline, calls: list[StoredCall], pool: Pool, files: Files
    ) -> None:
        super().__init__(live.model)
        self.store = self._pool = pool
        self.intervention = self._without_garbage
        self._stored, self._files = calls, files

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        if owner := call if end == "output" else call.parent:
            after = len(call.children) if end == "output" else owner.children.index(call)
            own = self._stored[owner.position].operations
            own += [self._store(operation, after) for operation in self.operations]
        self.operations.clear()
        # Expanded, a fused operator rounds differently, and later layers would drift.
        return {
            name: self.runtime.like(tensors[name], value.read())
            for name, value in call.values(end).items()
            if self.runtime.is_tensor(tensors.get(name))
            and not np.array_equal(value.read(), self.array(tensors[name]))
        }

    def _store(self, operation: Operation, after: int) -> StoredOperation:
        return StoredOperation(
            operation.name,
            after,
            {name: self._pool.add(value) for name, value in operation.inputs.items()},
            {name: self._pool.add(value) for name, value in operation.outputs.items()},
            plain.encode_all(operation.scalars),
            [self._files.store(place) for place in operation.places[:MOST_PLACES]],
            operation.device,
        )

    def _without_garbage(self, _position: int, kernel: Kernel) -> Any:
        """Whatever lay in memory must not end up in a file that is shared."""
        result = kernel.run(kernel.arguments)
        if kernel.name in UNINITIALISED:
            self.runtime.assign(result, np.zeros(tuple(result.shape)))
        return result
