"""Reads a live model's modules, weights and code into plain data."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.quantised import QuantisedWeight
from pytest_accuracy.runtimes.signatures import constructor_defaults, defaults_of
from pytest_accuracy.source.frames import can_be_blamed, is_foreign, is_users_class
from pytest_accuracy.traces.code import Callee, Config, Definition, ModuleCode
from pytest_accuracy.traces.structure import Module, Structure, Weight, WeightKind, join
from pytest_accuracy.traces.tree import is_plain


class Description(NamedTuple):
    structure: Structure
    modules: dict[Module, Any]
    tensors: dict[Weight, Any]
    """These two hold the framework's object for each module and each weight."""


def describe(runtime: Runtime, root: Any) -> Description:
    modules: dict[int, Module] = {}
    first_use: dict[int, Weight] = {}
    found = Description(Structure(runtime.framework, []), {}, {})

    def visit(native: Any, path: str, parent: Module | None) -> None:
        kind = type(native)
        module = modules[id(native)] = Module(
            path,
            kind.__name__,
            parent,
            len(modules),
            builtin=None if is_users_class(kind) else kind.__module__,
            training=bool(getattr(native, "training", False)),  # A frozen module has no mode.
            settings=_settings(runtime, native),
            built_at=construction.built_at(native),
            mixed_precision=runtime.mixed_precision(native),
        )
        found.modules[module] = native
        if parent:
            parent.children.append(module)
        for name, tensor, weight_kind in runtime.own_weights(native):
            is_weight = runtime.is_tensor(tensor) or isinstance(tensor, QuantisedWeight)
            if is_weight and all(name != each.name for each in module.weights):
                weight = _weight(runtime, module, name, tensor, weight_kind)
                weight.stored_as = runtime.stored_as(native, name)
                if first_use.setdefault(id(tensor), weight) is not weight:
                    weight.tied_to = first_use[id(tensor)]
                module.weights.append(weight)
                found.tensors[weight] = tensor
        if parent and any(each.grid for each in module.weights):
            module.training = parent.training  # A quantiser leaves its new layers in training mode.
        for name, child in _children(runtime, native):
            if id(child) not in modules:
                visit(child, join(path, name), module)

    visit(root, "", None)
    found.structure.modules += modules.values()
    return found


def _weight(runtime: Runtime, owner: Module, name: str, tensor: Any, kind: WeightKind) -> Weight:
    if isinstance(tensor, QuantisedWeight):
        value, path = Value(tensor.shape, "float32", tensor.read), join(owner.path, name)
        return Weight(path, owner, name, kind, value, tensor.device, grid=tensor.grid)
    try:
        shape = tuple(tensor.shape)
    except RuntimeError as error:
        raise CannotCheck(say("runtimes.lazy_weight", path=join(owner.path, name))) from error
    value = Value(shape, runtime.dtype_of(tensor), lambda: runtime.to_array(tensor))
    device, is_trainable = runtime.device_of(tensor), getattr(tensor, "requires_grad", False)
    if device == "meta":
        raise CannotCheck(say("runtimes.meta_weight", path=join(owner.path, name)))
    return Weight(join(owner.path, name), owner, name, kind, value, device, bool(is_trainable))


def _children(runtime: Runtime, native: Any) -> Iterator[tuple[str, Any]]:
    for name, child in runtime.children(native).items():
        if child is not None:
            yield name, child
    for name, value in vars(native).items():  # Layers in a plain list are not registered.
        if isinstance(value, list | tuple) and not name.startswith("_"):
            for index, item in enumerate(value):
                if isinstance(item, runtime.module_class):
                    yield f"{name}.{index}", item


@cache
def bookkeeping(module_class: type) -> frozenset[str]:
    """The attributes that the framework itself keeps on every module."""
    return frozenset(vars(module_class()))


def _settings(runtime: Runtime, native: Any) -> dict[str, Any]:
    attributes = {
        name: copy.deepcopy(value) if isinstance(value, list) else value  # A call may fill a list.
        for name, value in vars(native).items()
        if name not in bookkeeping(runtime.module_class)
        and not name.startswith("_")
        and is_plain(value)
    }
    if is_users_class(type(native)):
        return attributes
    # A layer that was built unwatched still shows most of its arguments as attributes.
    names = constructor_defaults(type(native))
    seen = {name: attributes[name] for name in names if name in attributes}
    given = {n: v for n, v in construction.built_with(native).items() if n in names}
    return runtime.layer_arguments(type(native), given, seen)


def callee_of(function: Any) -> Callee:
    """Of a function or a class."""
    is_class = isinstance(function, type)
    defaults = constructor_defaults(function) if is_class else defaults_of(function)
    plain = {n: v if is_plain(v) else inspect.Parameter.empty for n, v in defaults.items()}
    return Callee(function.__module__, function.__name__, plain)


def describe_code(
    runtime: Runtime, native: Any, callee: Callee, define: Callable[[CodeType], Definition]
) -> ModuleCode:
    classes = type(native).__mro__[:-1]
    constructors = (getattr(vars(each).get("__init__"), "__code__", None) for each in classes)
    forward = inspect.unwrap(getattr(type(native), runtime.forward_method, None) or object)
    members = (item for kind in filter(is_users_class, classes) for item in vars(kind).items())
    methods = [f for name, f in members if inspect.isfunction(f) and name != "__init__"]
    methods.sort(key=lambda method: method.__name__ != runtime.forward_method)
    named = (each.__globals__.get(name) for each in methods for name in each.__code__.co_names)
    helpers: list[Any] = [each for each in named if inspect.isfunction(each)]
    written = [each for each in methods if not each.__name__.startswith("__")]
    written += [each for each in helpers if not is_foreign(each.__module__)]
    written = [each for each in written if can_be_blamed(each.__code__.co_filename)]
    is_users = is_users_class(type(native))
    return ModuleCode(
        callee,
        constructors=[define(code) for code in constructors if code],
        forward=define(forward.__code__) if is_users and inspect.isfunction(forward) else None,
        methods=list(dict.fromkeys(define(each.__code__) for each in written)),
        names_read={name for method in methods for name in method.__code__.co_names},
        configs=list(_configs(native)) if is_users else [],
    )


def _configs(native: Any) -> Iterator[Config]:
    for name, held in vars(native).items():
        is_object = hasattr(held, "__dict__") and not callable(held) and not is_array(held)
        if is_object and not name.startswith("_"):
            file = getattr(inspect.getmodule(type(held)), "__file__", None)
            values = {n: copy.deepcopy(v) for n, v in vars(held).items() if is_plain(v)}
            yield Config(name, type(held).__name__, file, values)
