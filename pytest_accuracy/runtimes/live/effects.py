"""Finds all that one call of a whole model returns and writes."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import xxhash

from pytest_accuracy.numerics.values import raw_bytes
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.live.parts import Parts
from pytest_accuracy.runtimes.live.state import Snapshot
from pytest_accuracy.traces.effects import Effect
from pytest_accuracy.traces.structure import join
from pytest_accuracy.traces.tree import SCALARS, leaves


class EffectWatch:
    """It is made as the call begins. Without a snapshot, only what is returned is found."""

    def __init__(self, arguments: Mapping[str, Any], snapshot: Snapshot | None) -> None:
        self._arguments, self._snapshot = arguments if snapshot else {}, snapshot
        self._given = {name: Parts(value) for name, value in self._arguments.items()}
        self._before = {name: _contents(parts) for name, parts in self._given.items()}

    def found(self, output: Any, ours: Mapping[int, Any]) -> tuple[list[Effect], dict[str, Any]]:
        """The effects, and their tensors by name. `ours` has the tensors that the run overwrote."""
        returned = Parts(output)
        found = [(Effect("output", returned.parts), returned)]
        found += [*self._written_arguments(output, returned, ours), *self._written_state(ours)]
        tensors = {name: each for _, parts in found for name, each in parts.tensors.items()}
        return [effect for effect, _ in found], tensors

    def _written_arguments(
        self, output: Any, returned: Parts, ours: Mapping[int, Any]
    ) -> Iterator[tuple[Effect, Parts]]:
        handed_back = set(map(id, returned.tensors.values()))
        for position, (name, value) in enumerate(self._arguments.items()):
            now, before = _contents(Parts(value)), self._before[name]
            changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
            written = {id(self._given[name].tensors.get(key)) for key in changed}
            if written - ours.keys():
                is_in_output = leaves(output, partial(operator.is_, value), objects=True)
                is_returned = bool(is_in_output) or written <= handed_back
                parts = Parts(value, f"argument {name}")
                yield (
                    Effect("argument", parts.parts, name, position, is_returned=is_returned),
                    parts,
                )

    def _written_state(self, ours: Mapping[int, Any]) -> Iterator[tuple[Effect, Parts]]:
        changed = self._snapshot.changed(ours) if self._snapshot else {}
        for (module, name), (old, new) in changed.items():
            is_frameworks = module.builtin and name.startswith("_")
            if is_frameworks or (old is not new and _contents(Parts(old)) == _contents(Parts(new))):
                continue
            path = join(module.path, name)
            parts = Parts(new, f"state {path}")
            yield Effect("state", parts.parts, path, module.position, _outline(old)), parts


def _contents(held: Parts) -> dict[str, object]:
    """A digest of each part. A tensor's version would miss a write through `.data` or NumPy."""
    arrays = {name: as_array(tensor) for name, tensor in held.tensors.items()}
    digests = {n: (a.shape, xxhash.xxh3_64_intdigest(raw_bytes(a))) for n, a in arrays.items()}
    return {name: digests.get(name, (part.kind, part.text)) for name, part in held.parts.items()}


def _outline(value: Any) -> str:
    """Its shape, or its plain value. A container or an object may be changed in place by now."""
    return (
        str(tuple(value.shape))
        if is_array(value)
        else repr(value)
        if isinstance(value, SCALARS)
        else ""
    )
