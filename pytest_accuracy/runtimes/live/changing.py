"""Applies changes to a live model's modules, weights, code and settings, and undoes them.

Changes to calls, operations and training steps need nothing here. The run that meets them reads
them from `model.changes`.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import singledispatch
from math import prod
from typing import Any

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.expressions.listening import substituted
from pytest_accuracy.runtimes.live.build_editing import edited_anywhere
from pytest_accuracy.runtimes.live.editing import edited
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.state import attributes_set
from pytest_accuracy.runtimes.signatures import constructor_defaults
from pytest_accuracy.traces.changes import (
    BypassLayer,
    Change,
    EditConstruction,
    EditNodes,
    EditSource,
    IgnoreMixedPrecision,
    LoadWeights,
    SetArguments,
    SetAttributes,
    SetModes,
    SubstituteValues,
    SwitchOff,
    UseDeterministicKernels,
)
from pytest_accuracy.traces.runner import SEED
from pytest_accuracy.traces.structure import Module, Weight, role


@contextmanager
def changed(model: Model, changes: Sequence[Change], memory_mb: float) -> Iterator[None]:
    """Raises CannotCheck if the model or its framework refuses one of them."""
    built = (each for each in changes if isinstance(each, EditConstruction))
    changes = [*(effect for each in dict.fromkeys(built) for effect in each.effects), *changes]
    with ExitStack() as stack:
        stack.callback(setattr, model, "changes", model.changes)
        model.changes += tuple(changes)
        for change in changes:
            if isinstance(change, LoadWeights):
                stack.enter_context(model.with_weights(change, Store(memory_mb)))
            else:
                stack.enter_context(apply(change, model))
        yield


@singledispatch
def apply(change: Change, model: Model) -> AbstractContextManager[Any]:
    return nullcontext()


@apply.register
def _set_attributes(change: SetAttributes, model: Model) -> AbstractContextManager[Any]:
    native = model.natives[change.module]
    return attributes_set(vars(native)[change.config] if change.config else native, change.values)


@apply.register
def _edit_construction(change: EditConstruction, model: Model) -> AbstractContextManager[Any]:
    """`forward` may run the edited function too, or read the edited constant."""
    return edited_anywhere(model, change.file, change.edits[0])


@apply.register
def _bypass_layer(change: BypassLayer, model: Model) -> AbstractContextManager[Any]:
    native = model.natives[change.module]
    parts = {model.runtime.forward_attribute(native): lambda first, *_, **__: first}
    return attributes_set(native, parts)


@apply.register(EditNodes)
@contextmanager
def _edit_nodes(change: EditNodes, _model: Model) -> Iterator[None]:
    with ExitStack() as stack:
        for node, fields in change.nodes.items():
            settings = {**node.settings, **fields.get("settings", {})}
            stack.enter_context(attributes_set(node, {**fields, "settings": settings}))
        yield


@apply.register(SetModes)
@contextmanager
def _set_modes(change: SetModes, model: Model) -> Iterator[None]:
    with ExitStack() as stack:
        for module, training in change.training.items():
            stack.enter_context(attributes_set(model.natives[module], {"training": training}))
        yield


@apply.register(SwitchOff)
@contextmanager
def _switch_off(change: SwitchOff, model: Model) -> Iterator[None]:
    with ExitStack() as stack:
        for switch in model.switches():
            if switch.name in change.names:
                if switch.off is None:
                    raise CannotChange(say("runtimes.switch_is_fixed", name=switch.name))
                stack.enter_context(switch.off())
        yield


@apply.register
def _be_deterministic(_: UseDeterministicKernels, model: Model) -> AbstractContextManager[Any]:
    if (block := model.runtime.deterministically()) is None:
        raise CannotChange(say("runtimes.determinism_is_fixed", framework=model.runtime.framework))
    return block


@apply.register
def _ignore_mixed_precision(_: IgnoreMixedPrecision, model: Model) -> AbstractContextManager[Any]:
    return model.runtime.in_float32()


@apply.register(SetArguments)
@contextmanager
def _set_arguments(change: SetArguments, model: Model) -> Iterator[None]:
    """MindSpore's layers ignore an attribute that is set later, so a new layer stands in."""
    module, runtime, old = change.module, model.runtime, model.natives[change.module]
    kind = model.callees[change.other_class] if change.other_class else type(old)
    arguments = {} if change.other_class else dict(module.settings)
    for each in model.changes_of(SetArguments):  # Several arguments may be under test at once.
        if (each.module, each.other_class) == (module, change.other_class):
            arguments |= each.values
    with ExitStack() as stack:
        with model.seeded(SEED):
            new = build_layer(runtime, kind, arguments)
        stack.enter_context(runtime.place(new))
        built = Model(runtime, new, model.side)
        _lend_weights(change, model, built)
        stack.enter_context(attributes_set(old, _parts(model, module, built)))
        yield


def build_layer(runtime: Runtime, kind: type, arguments: Mapping[str, Any]) -> Any:
    """From those of the arguments that it takes. Raises ModelCrashed if it refuses their values."""
    taken = {name: arguments[name] for name in arguments if name in constructor_defaults(kind)}
    with crashes_reported("target", say("runtimes.when_built", type=kind.__name__), runtime):
        return kind(**taken)


def _lend_weights(change: SetArguments, model: Model, built: Model) -> None:
    """The new layer gets the very tensors of the old one, so that training still reaches them."""
    own = _by_role(change.module)
    spare = _by_role(change.spare_weights) if change.spare_weights else {}
    for key, weight in _by_role(built.structure.root).items():
        if key in own and own[key].value.shape == weight.value.shape:
            setattr(built.natives[weight.owner], weight.name, model.tensors[own[key]])
        elif source := own.get(key) or spare.get(key):
            if prod(source.value.shape) != prod(weight.value.shape):
                raise CannotChange(say("runtimes.other_size", path=weight.path))
            array = source.value.read().reshape(weight.value.shape)
            content = model.runtime.to_tensor(array, None, model.device)
            model.runtime.swap(built.tensors[weight], content)


def _by_role(root: Module) -> dict[object, Weight]:
    return {
        (module.path.removeprefix(root.path).lstrip("."), role(weight)): weight
        for module in root.walk()
        for weight in module.weights
        if weight.kind != "constant"
    }


def _parts(model: Model, module: Module, built: Model) -> dict[str, Any]:
    """The attributes that make the old layer act as the new one."""
    new, root, old = built.native, built.structure.root, model.natives[module]
    if any(call.module.parent is module for call in model.templates):
        # A layer that calls layers of its own keeps those, since their tensors are being watched.
        own = {n: v for n, v in vars(new).items() if n in root.settings or inspect.isfunction(v)}
        known = {child.name: child.type for child in module.children}
        others = (c for c in root.children if known.get(c.name) != c.type and not c.weights)
        return own | {child.name: built.natives[child] for child in others}

    def forward(*args: Any, **kwargs: Any) -> Any:
        for native in built.natives.values():
            vars(native)["training"] = old.training
        for weight, own in offloaded.items():  # Only now has the old layer's hook loaded them.
            setattr(new, weight.name, getattr(model.natives[own.owner], own.name))
        return new(*args, **kwargs)

    theirs = {id(model.tensors[weight]): weight for weight in _by_role(module).values()}
    lent = {w: getattr(new, w.name, None) for w in root.weights}
    offloaded = {
        weight: theirs[id(tensor)]
        for weight, tensor in lent.items()
        if id(tensor) in theirs and model.runtime.is_offloaded(tensor)
    }
    return {model.runtime.forward_attribute(old): forward}


@apply.register
def _edit_source(change: EditSource, model: Model) -> AbstractContextManager[Any]:
    alike = (each for each in model.changes_of(EditSource) if each.function == change.function)
    return edited(model, change.function, [edit for each in alike for edit in each.edits])


@apply.register
def _substitute_values(_: SubstituteValues, model: Model) -> AbstractContextManager[Any]:
    return substituted(model, model.changes_of(SubstituteValues))
