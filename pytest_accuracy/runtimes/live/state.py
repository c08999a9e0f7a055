"""What a run may leave behind in a model, and how to put it back."""

from __future__ import annotations

import operator
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import prod
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Store, raw_bytes
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.live.describing import bookkeeping
from pytest_accuracy.source.frames import is_standard, is_users_class
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.structure import Module

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.live.model import Model

ALWAYS_COPIED = 1 << 16
"""Elements. A larger buffer is copied for the first run, and after that only if a run wrote it."""
PARAMETERS_COPIED = 1 << 23
"""Elements in all, smallest first. Copying more would cost as much as the forward pass."""
MEMORY_MB = 256
LONGEST_SEARCHED = 10_000
"""A longer container, such as a vocabulary, is put back without a look at its items."""
ABSENT = object()

Attribute = tuple[Module, str]


@dataclass
class Writes:
    """What the runs of one model have shown of the tensors that it writes."""

    is_known: bool = False
    tensors: dict[int, Any] = field(default_factory=dict)
    """By id. Each is held, so that no other gets its id."""
    unrestored: dict[str, None] = field(default_factory=dict)
    """The paths of those that were written and had no copy."""


class _Kept(NamedTuple):
    owner: Attribute
    thing: Any
    has_changed: Callable[[], bool]
    restore: Callable[[], object]


class Snapshot:
    """All that a part of a model holds: tensors, containers, objects and random generators.

    With a store to keep them in, it has all the weights too, as for training.
    """

    def __init__(self, model: Model, part: Module, store: Store | None = None) -> None:
        self._model, self._runtime = model, model.runtime
        self._store, self._copies_all = store or Store(MEMORY_MB), store is not None
        self._kept: list[_Kept] = []
        self._seen = set(model.modules_by_id)
        self._is_whole = part.parent is None
        self._registries = [
            (module, registry, dict(registry))
            for module in part.walk()
            for registry in self._runtime.registries(model.natives[module])
        ]
        room = PARAMETERS_COPIED
        weights = (weight for module in part.walk() for weight in module.weights if not weight.grid)
        for weight in sorted(weights, key=lambda each: prod(each.value.shape)):
            is_parameter = weight.kind == "parameter"
            room -= prod(weight.value.shape) * is_parameter
            owner, tensor = (weight.owner, weight.name), model.tensors[weight]
            self._keep_tensor(owner, tensor, is_parameter, may_copy=room >= 0 or not is_parameter)
        frameworks = bookkeeping(self._runtime.module_class)
        for module, _, before in self._registries:
            for name, value in before.items():
                if name not in frameworks:
                    self._keep((module, name), value, 0)

    def changed(self, excepted: Mapping[int, object]) -> dict[Attribute, tuple[Any, Any]]:
        """Each attribute that was set or written, with what it was bound to and what it is now."""
        written = {k.owner for k in self._kept if id(k.thing) not in excepted and k.has_changed()}
        frameworks, found = bookkeeping(self._runtime.module_class), {}
        for module, registry, before in self._registries:
            now = dict(registry)
            for name in (each for each in {**before, **now} if each not in frameworks):
                old, new = before.get(name, ABSENT), now.get(name, ABSENT)
                if old is not new or (module, name) in written:
                    found[module, name] = before.get(name), now.get(name)
        return found

    def restore(self) -> None:
        for _, registry, before in self._registries:
            _refill(registry, before)
        for kept in self._kept:
            if kept.has_changed():
                kept.restore()
        self._model.writes.is_known |= self._is_whole

    def _keep(self, owner: Attribute, value: Any, depth: int) -> None:
        if isinstance(value, tree.SCALARS) or id(value) in self._seen or depth > tree.DEEPEST:
            return
        if self._runtime.is_tensor(value) or isinstance(value, np.ndarray):
            self._keep_tensor(owner, value)
            return
        self._seen.add(id(value))
        if generator := _generator_state(value):
            read, write = generator
            state = read()
            self._add(owner, value, lambda: _differs(read(), state), partial(write, state))
            return
        items = self._keep_items(owner, value)
        for item in items if len(items) <= LONGEST_SEARCHED else ():
            self._keep(owner, item, depth + 1)

    def _keep_items(self, owner: Attribute, value: Any) -> list[Any]:
        if isinstance(value, tuple):
            return list(value)
        if isinstance(value, list | deque | set):
            items = list(value)
            self._add(
                owner, value, lambda: not _are_same(items, value), lambda: _reset(value, items)
            )
            return items
        read: Callable[[], dict[Any, Any]]
        if isinstance(value, dict):
            read, write = partial(dict, value), partial(_refill, value)
        elif self._is_users_object(value):
            read, write = partial(tree.attributes_of, value), partial(_set_attributes, value)
        else:
            return []
        before = read()

        def has_changed() -> bool:
            now = read()
            return not (_are_same(before, now) and _are_same(before.values(), now.values()))

        self._add(owner, value, has_changed, partial(write, before))
        return list(before.values())

    def _is_users_object(self, value: Any) -> bool:
        kind = type(value)
        is_users = is_users_class(kind) and not is_standard(kind) and not isinstance(value, type)
        return is_users or kind is SimpleNamespace

    def _keep_tensor(
        self, owner: Attribute, tensor: Any, is_parameter: bool = False, may_copy: bool = True
    ) -> None:
        is_numpy, writes = isinstance(tensor, np.ndarray), self._model.writes
        if id(tensor) in self._seen or (is_numpy and tensor.dtype.hasobject):
            return
        self._seen.add(id(tensor))
        is_small = not is_parameter and prod(tensor.shape) <= ALWAYS_COPIED
        is_suspect = id(tensor) in writes.tensors or (may_copy and not writes.is_known)
        if self._copies_all or is_small or is_suspect:
            read = (lambda: tensor) if is_numpy else partial(self._runtime.to_array, tensor)
            copy = self._store.keep(read())
            put_back = partial(self._put_back, tensor, copy.read)
            version = None if is_numpy else self._runtime.version_of(tensor)

            def has_changed() -> bool:
                # A write that changes no value would look like a change in a run without a copy.
                if not (
                    is_numpy or self._copies_all or self._runtime.version_of(tensor) == version
                ):
                    writes.tensors[id(tensor)] = tensor
                return not _is_equal(copy.read(), read())

            self._add(owner, tensor, has_changed, put_back)
        elif not is_numpy:
            current = partial(self._runtime.version_of, tensor)
            before, path = current(), f"{owner[0].path}.{owner[1]}".lstrip(".")
            self._add(
                owner,
                tensor,
                lambda: current() != before,
                lambda: writes.unrestored.setdefault(path),
            )

    def _put_back(self, tensor: Any, read: Callable[[], Array]) -> None:
        if not self._copies_all:
            self._model.writes.tensors[id(tensor)] = tensor
        if isinstance(tensor, np.ndarray):
            tensor[...] = read()
        else:
            self._model.overwrite(tensor, read())

    def _add(
        self,
        owner: Attribute,
        thing: Any,
        has_changed: Callable[[], bool],
        restore: Callable[[], object],
    ) -> None:
        self._kept.append(_Kept(owner, thing, has_changed, restore))


@contextmanager
def state_restored(model: Model, part: Module, store: Store | None = None) -> Iterator[Snapshot]:
    snapshot = Snapshot(model, part, store)
    try:
        yield snapshot
    finally:
        snapshot.restore()


def _generator_state(value: Any) -> tuple[Callable[[], Any], Callable[[Any], Any]] | None:
    """For a random generator of Python, NumPy or a framework: how to read and to set its state."""
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return value.getstate, value.setstate
    if isinstance(value, np.random.Generator):
        bits = value.bit_generator
        return lambda: bits.state, partial(setattr, bits, "state")
    if type(value).__name__ in ("Generator", "RandomState") and hasattr(value, "set_state"):
        return value.get_state, value.set_state
    return None


def _differs(state: Any, other: Any) -> bool:
    one, two = (
        tree.rebuild(s, is_array, lambda _, a: as_array(a).tobytes()) for s in (state, other)
    )
    return bool(one != two)


def _is_equal(one: Array, other: Array) -> bool:
    """Bit for bit, so that a NaN equals itself."""
    if (one.shape, one.dtype) != (other.shape, other.dtype):
        return False
    return np.array_equal(np.asarray(raw_bytes(one)), np.asarray(raw_bytes(other)))


def _are_same(before: Any, now: Any) -> bool:
    return len(before) == len(now) and all(map(operator.is_, before, now))


def _reset(container: Any, items: list[Any]) -> None:
    container.clear()
    (container.update if isinstance(container, set) else container.extend)(items)


def _refill(live: Any, before: dict[Any, Any]) -> None:
    """Item by item, since a scripted module's registry is no real dict."""
    now = dict(live)
    for name in now.keys() - before.keys():
        del live[name]
    for name, value in before.items():
        if name not in now or now[name] is not value:
            live[name] = value


def _set_attributes(owner: Any, before: dict[str, Any]) -> None:
    for name in tree.attributes_of(owner).keys() - before.keys():
        object.__delattr__(owner, name)
    for name, value in before.items():
        if name in getattr(owner, "__dict__", ()):
            vars(owner)[name] = value
        else:
            object.__setattr__(owner, name, value)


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
