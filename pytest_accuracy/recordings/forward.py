"""What a recording of one forward pass holds, as it is stored and as it is used."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.slices import SliceFloors
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.inputs import StoredInputs
from pytest_accuracy.recordings.pool import Index, Pool
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import (
    DEEPEST,
    Files,
    StoredPlace,
    StoredStructure,
    restore_structure,
)
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Call, End, Floors, Padding, Slot, Trace
from pytest_accuracy.traces.effects import Effect
from pytest_accuracy.traces.structure import Module


class StoredSlot(Struct, omit_defaults=True):
    value: Index
    floors: list[float] = []
    """The first is with all other tensors fixed; then from each enclosing call, innermost first."""
    spreads: list[float] = []
    float16: list[float] = []
    bfloat16: list[float] = []
    """The floors of the same segments with their arithmetic in these types."""
    slices: list[SliceFloors] = []
    """The floors of its rows and channels: with all other tensors fixed, and in a free run."""
    padded: Index | None = None
    """The value that says which of its elements stand at padded positions."""
    unpadded: Index | None = None
    """In the compact form: its summary with zeros at those."""


class StoredOperation(Struct, omit_defaults=True):
    name: str
    after: Index = 0
    """How many of its call's children had returned."""
    inputs: dict[str, Index] = {}
    outputs: dict[str, Index] = {}
    scalars: dict[str, Any] = {}
    places: list[StoredPlace] = []
    device: str = ""


class StoredCall(Struct, omit_defaults=True):
    module: Index
    parent: Index | None = None
    site: StoredPlace | None = None
    inputs: dict[str, StoredSlot] = {}
    outputs: dict[str, StoredSlot] = {}
    options: dict[str, Any] = {}
    mixed_precision: str | None = None
    writes_inputs: bool = False
    operations: list[StoredOperation] = []
    effects: list[Effect] = []
    """Only the model's own call has them, from format 2 on."""
    passed: tuple[str, ...] = ()
    maps_layers: bool = False

    def slots(self, end: End) -> dict[str, StoredSlot]:
        return self.inputs if end == "input" else self.outputs


class Forward(Struct, omit_defaults=True):
    structure: StoredStructure
    calls: list[StoredCall]
    inputs: StoredInputs
    dtype: str | None = None
    random_weights: bool = False
    only_side: Side | None = None
    """Where the test had one model: the side that it was given as."""
    sources: dict[str, str] = {}
    """The digest of each of the project's files that built or ran the model."""
    mask: str | None = None
    """The input by which the padded positions were found."""
    ties: list[tuple[Index, Index]] = []
    """In the compact form: the scores and the ranks of each choice that has a tie."""

    def results(self) -> Any:
        """Without line numbers, floors and operations, which move while the results stay."""
        calls = [
            (c.module, c.parent, c.inputs, c.outputs, c.options, c.effects) for c in self.calls
        ]
        settings = self.dtype, self.random_weights, self.only_side, self.mask
        return self.structure, calls, self.inputs, *settings


def store_call(call: Call, pool: Pool, files: Files) -> StoredCall:
    return StoredCall(
        call.module.position,
        call.parent.position if call.parent else None,
        call.site and files.store(call.site),
        {name: StoredSlot(pool.add(value)) for name, value in call.inputs.items()},
        {name: StoredSlot(pool.add(value)) for name, value in call.outputs.items()},
        plain.encode_all(call.options),
        call.mixed_precision,
        call.writes_inputs,
        effects=call.effects,
        passed=() if call.parent else call.passed,
        maps_layers=call.maps_layers,
    )


def restore_trace(recording: Recording[Forward], root: Path) -> Trace:
    content, values = recording.content, recording.values
    with decoding(recording.path):
        structure = restore_structure(content.structure, values)
        trace = Trace(
            structure, [], padding=Padding(content.mask, {}, {}) if content.mask else None
        )
        trace.ties = [(values[scores], values[ranks]) for scores, ranks in content.ties]
        if any(scores.shape != ranks.shape for scores, ranks in trace.ties):
            raise ValueError(content.ties)
        counts: dict[Module, int] = {}
        for stored in content.calls:
            module = structure.modules[stored.module]
            parent = None if stored.parent is None else trace.calls[stored.parent]
            counts[module] = counts.get(module, -1) + 1
            call = Call(module, counts[module], len(trace.calls), parent)
            if bool(parent) != bool(trace.calls) or len(list(call.lineage())) > DEEPEST:
                raise ValueError(say("recordings.calls_not_a_tree"))
            _fill(call, stored, values, trace)
            call.site = stored.site and Files(root).restore(stored.site)
            trace.calls.append(call)
        if not trace.calls:
            raise ValueError(say("recordings.no_call"))
    return trace


def _fill(call: Call, stored: StoredCall, values: list[Value], trace: Trace) -> None:
    call.options, call.mixed_precision = plain.decode_all(stored.options), stored.mixed_precision
    call.writes_inputs, call.maps_layers = stored.writes_inputs, stored.maps_layers
    call.effects, call.passed = stored.effects, stored.passed
    if any(
        each.position >= len(trace.structure.modules)
        for each in call.effects
        if each.kind == "state"
    ):
        raise ValueError(say("recordings.calls_not_a_tree"))
    if call.parent:
        call.parent.children.append(call)
    ends: tuple[End, End] = ("input", "output")
    for end in ends:
        for name, slot in stored.slots(end).items():
            call.values(end)[name] = values[slot.value]
            floors = Floors(slot.floors, slot.spreads, slot.float16, slot.bfloat16, slot.slices)
            trace.floors[key := Slot(call, end, name).key] = floors
            if trace.padding and slot.padded is not None:
                places = values[slot.padded].read().astype(bool)
                np.broadcast_to(places, values[slot.value].shape)  # Refuses one that does not fit.
                trace.padding.places[key] = places
                if slot.unpadded is not None:
                    trace.padding.unpadded[key] = values[slot.unpadded]
