"""Asks a live baseline, in advance, all that a comparison with some target may ask of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics.difference import zeroed_at
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.slices import has_slices
from pytest_accuracy.numerics.summaries import summarised
from pytest_accuracy.numerics.thresholds import FLOORS, NEAR, TIE
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.forward import Forward, StoredCall, StoredOperation
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.traces.calls import (
    Call,
    End,
    Operation,
    Padding,
    Slot,
    scopes_of,
    slots_in_order,
    slots_of,
)
from pytest_accuracy.traces.changes import ZeroUnwrittenMemory
from pytest_accuracy.traces.runner import ForwardRunner, Observer, Replacement, Seen, as_first_run

MOST_PLACES = 4
MOST_SCORES = 50_000
WIDEST_TIE = TIE * NEAR / FLOORS
Measure = Callable[[Slot, Set[Slot]], float | None]


def add_floors(live: ForwardRunner, calls: list[StoredCall], only_free: bool) -> None:
    """It is not known yet which tensors will be fixed for a target, so the extremes are kept."""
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
            stored.float16 = measured(partial(live.low_precision_floor, dtype="float16"), slot)
            stored.bfloat16 = measured(partial(live.low_precision_floor, dtype="bfloat16"), slot)
        if has_slices(slot.value.shape, slot.value.dtype) and not only_free:
            slices = [live.slice_floors(slot, cut) for cut in (everything, inputs[live.calls[0]])]
            stored.slices = [each for each in slices if each] if all(slices) else []
        if varies:
            stored.spreads = measured(lambda *segment: min(live.spread(*segment), 1.0), slot)


def add_padding(live: ForwardRunner, content: Forward, padding: Padding, pool: Pool) -> None:
    for slot in slots_in_order(live.calls[0]):
        if (places := padding.places.get(slot.key)) is not None:
            stored = content.calls[slot.call.position].slots(slot.end)[slot.name]
            stored.padded = pool.add_whole(places)
            if pool.is_compact:
                real = summarised(Value.of(zeroed_at(slot.value.read(), places)))
                # The pool holds on to what it is given, and the tensors would double the memory.
                stored.unpadded = pool.add(replace(real, whole=None))


def add_ties(live: ForwardRunner, content: Forward, pool: Pool) -> None:
    """For the compact form, which has no operations to read the choices from."""
    with suppress(ModelCrashed):  # A kernel may not run when it is watched.
        for choice, value, indices in live.chosen():
            scores = value.read()
            if scores.size <= MOST_SCORES and choice.has_tie(scores, indices, WIDEST_TIE):
                ranks = choice.ranks(scores, indices).astype(np.int32)
                content.ties.append((pool.add_whole(scores), pool.add_whole(ranks)))


def add_operations(live: ForwardRunner, calls: list[StoredCall], pool: Pool, files: Files) -> None:
    observer = _Operations(calls, pool, files)
    # If an operation cannot be traced, those before it are still good.
    with live.changed([ZeroUnwrittenMemory()]):
        live.repeat(live.calls[0], observer)


class _Operations(Observer):
    """Gives each call its own operations, run from the very tensors that were recorded."""

    def __init__(self, calls: list[StoredCall], pool: Pool, files: Files) -> None:
        super().__init__(pool)
        self._stored, self._pool, self._files = calls, pool, files

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        if owner := call if end == "output" else call.parent:
            after = len(call.children) if end == "output" else owner.children.index(call)
            own = self._stored[owner.position].operations
            own += [self._store(operation, after) for operation in self.operations]
        self.operations.clear()
        return as_first_run(call, end, tensors)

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
