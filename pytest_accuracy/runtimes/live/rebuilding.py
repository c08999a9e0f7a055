"""Builds a model or a part of it again, with an edit in its source, to see what the edit changes.

The user's model is never replaced, since it may have been loaded, cast or moved after it was built.
Two new ones are built, without the edit and with it. What differs between those is the edit's
effect, wherever the user's model still has the value that it was built with.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.errors import CannotChange, CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.values import Store, Value, digest
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.live.build_editing import edited_anywhere
from pytest_accuracy.runtimes.live.build_tracing import BuildTracer
from pytest_accuracy.runtimes.live.describing import bookkeeping
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.state import MEMORY_MB, state_restored
from pytest_accuracy.runtimes.ranks import current_rank
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.building import Build
from pytest_accuracy.traces.changes import (
    Change,
    EditConstruction,
    LoadWeights,
    SetArguments,
    SetAttributes,
)
from pytest_accuracy.traces.runner import SEED
from pytest_accuracy.traces.structure import Module, Weight

MOST_ELEMENTS = 1 << 25
"""Of the weights that are built again. Two copies of them are in memory at a time."""


class _Part(NamedTuple):
    module: Module
    by_factory: bool


class Rebuilder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._builds: dict[_Part, Build | None] = {}
        self._unedited: dict[_Part, Model] = {}

    def build_of(self, module: Module, alone: bool = False) -> Build | None:
        """Of the largest part around the module that is small enough, and can be built again."""
        parts = [_Part(each, False) for each in module.lineage()]
        for part in parts[:1] if alone else [_Part(parts[-1].module, True), *parts[::-1]]:
            if part not in self._builds:
                self._builds[part] = None
                with suppress(CannotCheck):
                    self._builds[part] = self._traced(part) if self._can_build(part) else None
            if build := self._builds[part]:
                return build
        return None

    def history_of(self, weight: Weight) -> Build | None:
        build = self.build_of(weight.owner)
        return self._traced(_Part(build.part, True), weight) if build and build.by_factory else None

    def rebuilt(
        self, build: Build, file: str, edit: Edit | None, only: Module | None
    ) -> EditConstruction:
        parts = [_Part(each, build.by_factory) for each in self._alike(build.part)]
        effects: list[Change] = []
        for part in [_Part(only, False)] if only else parts:
            if part not in self._unedited:
                self._unedited[part] = self._built(part)
            with edited_anywhere(self._model, file, edit) if edit else nullcontext():
                new = self._built(part)
            triples = zip(*(each.walk() for each in self._roots(part, new)), strict=True)
            effects += [
                e for each in triples for e in self._effects(self._unedited[part], new, *each)
            ]
        return EditConstruction(file, effects, edits=[edit] if edit else [])

    def _roots(self, part: _Part, new: Model) -> list[Module]:
        return [part.module, self._unedited[part].structure.root, new.structure.root]

    def _alike(self, module: Module) -> list[Module]:
        """An edit of one block's constructor is an edit of every such block's."""
        modules = self._model.structure.modules
        return [each for each in modules if each.type == module.type] if module.parent else [module]

    def _recipe(self, part: _Part) -> construction.Recipe | None:
        native = self._model.natives[part.module]
        return (construction.factory_of if part.by_factory else construction.recipe_of)(native)

    def _can_build(self, part: _Part) -> bool:
        if current_rank():  # A constructor may wait for the other ranks.
            return False
        if part.by_factory and self._model.is_offloaded:  # It would write its weights' files anew.
            return False
        alike = self._alike(part.module)
        weights = (weight for each in alike for inner in each.walk() for weight in inner.weights)
        is_small = sum(prod(each.value.shape) for each in weights) <= MOST_ELEMENTS
        return is_small and all(self._recipe(part._replace(module=each)) for each in alike)

    def _traced(self, part: _Part, followed: Weight | None = None) -> Build:
        model, tracer = self._model, BuildTracer(self._model, followed)
        # A factory may hand out a model that it keeps, and change it on the way.
        with state_restored(model, part.module, Store(MEMORY_MB)):
            new = self._unedited[part] = self._built(part, tracer)
        model.namespaces |= tracer.namespaces
        pairs = zip(part.module.walk(), new.structure.modules, strict=True)
        natives = {own: new.natives[other] for own, other in pairs}
        modules = {id(native): own for own, native in natives.items()}
        for run, owner in tracer.runs.items():
            run.builds = modules.get(id(owner))
        smaller = {each for each in natives if self._recipe(_Part(each, False))}
        loaded_at = tracer.loaded_at.get(id(natives[followed.owner])) if followed else None
        made_at = tracer.made_at if loaded_at else None
        return Build(*part, list(tracer.runs), smaller, made_at, loaded_at)

    def _built(self, part: _Part, tracer: BuildTracer | None = None) -> Model:
        model, runtime, recipe = self._model, self._model.runtime, self._recipe(part)
        assert recipe is not None
        doing = say("runtimes.when_built", type=part.module.type)
        with ExitStack() as stack:
            stack.enter_context(construction.watching())
            stack.enter_context(model.seeded(SEED))
            stack.enter_context(crashes_reported(model.side, doing, runtime))
            stack.enter_context(tracer.tracing() if tracer else nullcontext())
            native = recipe()
        if isinstance(native, runtime.module_class):
            new = Model(runtime, native, model.side)
            is_new = new.modules_by_id.keys().isdisjoint(model.modules_by_id)
            if is_new and _outline(new.structure.root) == _outline(part.module):
                return new
        raise CannotChange(say("runtimes.built_otherwise", type=part.module.type))

    def _effects(
        self, unedited: Model, edited: Model, own: Module, old: Module, new: Module
    ) -> Iterator[Change]:
        if own.builtin:
            sides = own.settings, old.settings, new.settings
            if arguments := _taken_over(*sides):
                yield SetArguments(own, arguments, spare_weights=new)
        else:
            natives = self._model.natives[own], unedited.natives[old], edited.natives[new]
            if attributes := _taken_over(*map(self._attributes, natives)):
                yield SetAttributes(own, attributes)
        before, after = ({each.name: each for each in m.weights} for m in (old, new))
        values = {}
        for weight in (each for each in own.weights if each.name in before.keys() & after.keys()):
            was, now = (partial(_as_held, weight, each[weight.name]) for each in (before, after))
            is_resized = before[weight.name].value.shape != after[weight.name].value.shape
            if is_resized and weight.kind == "parameter":
                raise CannotChange(say("runtimes.other_size", path=weight.path))
            if _are_equal(weight.value.read(), was()) and not _are_equal(was(), now()):
                values[weight] = Value.of(now())
        if values:
            is_resized = any(each.value.shape != value.shape for each, value in values.items())
            yield LoadWeights(values, with_dtype=is_resized)

    def _attributes(self, native: Any) -> dict[str, Any]:
        """Apart from its layers and its tensors."""
        runtime = self._model.runtime
        return {
            name: value
            for name, value in vars(native).items()
            if name not in bookkeeping(runtime.module_class)
            and not runtime.is_tensor(value)
            and not tree.leaves(value, lambda each: isinstance(each, runtime.module_class))
        }


def _outline(root: Module) -> list[tuple[str, int]]:
    return [(each.type, len(each.children)) for each in root.walk()]


def _as_held(weight: Weight, other: Weight) -> Array:
    return other.value.read().astype(dtype_named(weight.value.dtype))


def _are_equal(one: Array, other: Array) -> bool:
    return one.shape == other.shape and bool(np.all((one == other) | (one != one)))


def _taken_over(own: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in new.items()
        if _contents(value) != _contents(old.get(name)) == _contents(own.get(name))
    }


def _contents(value: Any) -> dict[str, str]:
    """Equal for the same attribute of two builds, such as a number, a config or a function."""

    def is_leaf(each: Any) -> bool:
        return isinstance(each, (*tree.SCALARS, np.generic)) or is_array(each) or callable(each)

    def text(leaf: Any) -> str:
        if is_array(leaf):
            return digest([Value.of(as_array(leaf))])
        return re.sub(r"0x[0-9a-f]+", "", repr(leaf))

    return {name: text(leaf) for name, leaf in tree.leaves(value, is_leaf, objects=True).items()}
