"""A model's modules and weights as plain data, the same for every framework."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.base import Runtime, WeightKind
from pytest_accuracy.runtimes.frames import Place, is_users_class
from pytest_accuracy.runtimes.signatures import constructor_defaults
from pytest_accuracy.runtimes.tree import is_plain


@dataclass(eq=False)
class Weight:
    path: str
    owner: Module
    name: str
    kind: WeightKind
    value: Value
    device: str = ""
    tensor: Any = None
    """The live tensor; None in a recording."""
    tied_to: Weight | None = None
    """The first weight that is the very same tensor."""

    def __repr__(self) -> str:
        return f"Weight({self.path})"


@dataclass(eq=False)
class Module:
    path: str
    type: str
    parent: Module | None
    position: int
    """In the order of definition."""
    builtin: str | None = None
    """For a framework's own layer, the Python module that defines it."""
    training: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    """A built-in layer's arguments with defaults filled in; any other module's plain attributes."""
    built_at: list[Place] = field(default_factory=list)
    children: list[Module] = field(default_factory=list)
    weights: list[Weight] = field(default_factory=list)
    native: Any = None
    """The live module; None in a recording."""

    def __repr__(self) -> str:
        return f"Module({self.path})"

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def lineage(self) -> Iterator[Module]:
        yield self
        yield from self.parent.lineage() if self.parent else ()

    def walk(self) -> Iterator[Module]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Structure:
    framework: str
    modules: list[Module]

    @property
    def root(self) -> Module:
        return self.modules[0]

    @property
    def weights(self) -> list[Weight]:
        return [weight for module in self.modules for weight in module.weights]

    def main_dtype(self) -> str | None:
        """The type that most of the weights' elements have."""
        sizes: Counter[str] = Counter()
        for weight in self.weights:
            if is_float(weight.value.dtype) and weight.kind != "constant":
                sizes[weight.value.dtype] += prod(weight.value.shape)
        return sizes.most_common(1)[0][0] if sizes else None


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def describe(runtime: Runtime, root: Any) -> Structure:
    modules: dict[int, Module] = {}
    first_use: dict[int, Weight] = {}

    def visit(native: Any, path: str, parent: Module | None) -> None:
        kind = type(native)
        module = modules[id(native)] = Module(
            path,
            kind.__name__,
            parent,
            len(modules),
            builtin=None if is_users_class(kind) else kind.__module__,
            training=bool(native.training),
            settings=_settings(runtime, native),
            built_at=construction.built_at(native),
            native=native,
        )
        if parent:
            parent.children.append(module)
        for name, tensor, weight_kind in runtime.own_weights(native):
            if runtime.is_tensor(tensor) and all(name != each.name for each in module.weights):
                weight = _weight(runtime, module, name, tensor, weight_kind)
                if first_use.setdefault(id(tensor), weight) is not weight:
                    weight.tied_to = first_use[id(tensor)]
                module.weights.append(weight)
        for name, child in _children(runtime, native):
            if id(child) not in modules:
                visit(child, join(path, name), module)

    visit(root, "", None)
    return Structure(runtime.framework, list(modules.values()))


def _weight(runtime: Runtime, owner: Module, name: str, tensor: Any, kind: WeightKind) -> Weight:
    try:
        shape = tuple(tensor.shape)
    except RuntimeError as error:
        raise CannotCheck(
            f"{join(owner.path, name)} has no shape yet: it is a lazy layer's. "
            "Run the model once in its factory."
        ) from error
    value = Value(shape, runtime.dtype_of(tensor), lambda: runtime.to_array(tensor))
    return Weight(
        join(owner.path, name), owner, name, kind, value, runtime.device_of(tensor), tensor
    )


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
def _bookkeeping(module_class: type) -> frozenset[str]:
    return frozenset(vars(module_class()))


def _settings(runtime: Runtime, native: Any) -> dict[str, Any]:
    attributes = {
        name: value
        for name, value in vars(native).items()
        if name not in _bookkeeping(runtime.module_class)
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
