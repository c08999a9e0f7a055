"""A model's modules and weights as plain data, the same for every framework."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal

from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.code import Place

WeightKind = Literal["parameter", "buffer", "constant"]
"""A constant is a tensor that no checkpoint holds: an unsaved buffer or a plain attribute."""

ROLES = {
    "weight": "weight", "gamma": "weight", "embedding_table": "weight", "kernel": "weight",
    "w": "weight", "scale": "weight",
    "bias": "bias", "beta": "bias",
    "running_mean": "mean", "moving_mean": "mean",
    "running_var": "variance", "moving_variance": "variance",
}  # fmt: skip


EXPORTS = "pytest_accuracy.runtimes.exports"


@dataclass(frozen=True, eq=False)
class Grid:
    """The values that a quantised weight can take: (level - zero_point) * scale."""

    format: str
    """Such as "int8"."""
    activations: Literal["float", "dynamic", "static"] = "float"
    """Whether the layer rounds its input too: by that input's own range, or by a calibrated one."""
    scale: Array | None = None
    """It broadcasts to the weight's shape. None where the steps are uneven or cannot be read."""
    zero_point: Array | int = 0
    levels: tuple[int, int] = (-128, 127)


@dataclass(eq=False)
class Weight:
    path: str
    owner: Module
    name: str
    kind: WeightKind
    value: Value
    device: str = ""
    is_trainable: bool = False
    tied_to: Weight | None = None
    """The first weight that is the very same tensor."""
    grid: Grid | None = None
    """Set if it is quantised. Its value is then the dequantised one."""
    stored_as: tuple[str, str] | None = None
    """In an ONNX graph: the initializer that holds it, and the first node that reads it."""

    def __repr__(self) -> str:
        return f"Weight({self.path})"

    @property
    def is_static(self) -> bool:
        """Its layer takes and gives quantised tensors."""
        return self.grid is not None and self.grid.activations == "static"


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
    mixed_precision: str | None = None
    """The type that the module itself is marked to run in, as by MindSpore's `to_float`."""
    children: list[Module] = field(default_factory=list)
    weights: list[Weight] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"Module({self.path})"

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_torchscript(self) -> bool:
        """It is traced, scripted or frozen, so Python does not see it call its layers."""
        return (self.builtin or "").startswith("torch.jit")

    @property
    def hides_layers(self) -> bool:
        return self.is_torchscript or self.is_function

    @property
    def is_graph(self) -> bool:
        """It is the nodes that an exporter made of one module."""
        return self.builtin == f"{EXPORTS}.graph"

    @property
    def is_function(self) -> bool:
        """It is a callable of which only the results can be seen."""
        return self.builtin == f"{EXPORTS}.functions"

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

    @property
    def takes_checkpoints(self) -> bool:
        """An exported graph, a function and a quantised model have their weights built in."""
        is_built_in = self.root.is_graph or self.root.is_function
        return not (is_built_in or any(weight.grid for weight in self.weights))

    def main_dtype(self) -> str | None:
        """The type that most of the weights' elements have."""
        sizes: Counter[str] = Counter()
        for weight in self.weights:
            if is_float(weight.value.dtype) and weight.kind != "constant":
                sizes[weight.value.dtype] += prod(weight.value.shape)
        return sizes.most_common(1)[0][0] if sizes else None


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def role(weight: Weight) -> tuple[str, str]:
    """The layer within its owner and its part in it: "in_proj_bias" is ("in_proj", "bias")."""
    if weight.name in ROLES:
        return "", ROLES[weight.name]
    stem, _, last = weight.name.rpartition("_")
    return (stem, ROLES[last]) if last in ROLES else (weight.name, "weight")


def is_saved(weight: Weight) -> bool:
    return weight.kind != "constant" and is_float(weight.value.dtype)
