"""What a run may leave behind in a model, and how to put it back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from typing import TYPE_CHECKING, Any

from pytest_accuracy.numerics.values import Store, Value, raw_bytes
from pytest_accuracy.traces.structure import Module

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.live.model import Model

LARGEST_RUNNING_STATE = 1 << 20  # Larger than this, a buffer is taken for a frozen weight.


@contextmanager
def state_restored(model: Model, part: Module, store: Store | None = None) -> Iterator[None]:
    """Undoes running statistics, and what layers keep on themselves.

    With a store to keep them in, it undoes changes to all weights, as after training.
    """
    runtime, modules = model.runtime, list(part.walk())
    registries = [(r, dict(r)) for m in modules for r in runtime.registries(model.natives[m])]
    lists = [(v, list(v)) for _, before in registries for v in before.values() if type(v) is list]
    weights = [
        (weight, store.keep(weight.value.read()) if store else Value.of(weight.value.read().copy()))
        for module in modules
        for weight in module.weights
        if (store and not weight.tied_to)
        or (weight.kind != "parameter" and prod(weight.value.shape) <= LARGEST_RUNNING_STATE)
    ]
    try:
        yield
    finally:
        for live, before in registries:
            # Item by item, since a scripted module's registry is no real dict.
            now = dict(live)
            for name in now.keys() - before.keys():
                del live[name]
            for name, value in before.items():
                if name not in now or now[name] is not value:
                    live[name] = value
        for items, content in lists:
            items[:] = content
        for weight, value in weights:
            if raw_bytes(weight.value.read()) != raw_bytes(value.read()):
                runtime.assign(model.tensors[weight], value.read())


@contextmanager
def attributes_set(owner: Any, values: Mapping[str, Any]) -> Iterator[None]:
    """Goes around a framework's `__setattr__`, which may register or refuse the value."""
    held = vars(owner)
    before = {name: held[name] for name in values if name in held}
    held.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            held.pop(name, None)
        held.update(before)
