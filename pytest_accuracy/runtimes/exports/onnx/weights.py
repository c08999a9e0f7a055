"""Gives the constants of an ONNX graph back to the layers whose weights they were.

Exporters merge equal weights, and store a Linear's transposed under a made-up name. So a weight
belongs to the layer that uses it, and what it is follows from how it is used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.runtimes.exports.onnx.constants import Constant, transposed
from pytest_accuracy.runtimes.quantised import QuantisedWeight, dequantised
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.structure import Grid, WeightKind, join

LAYER_TYPES = {
    "MatMul": "Linear", "Gemm": "Linear", "MatMulInteger": "Linear", "QLinearMatMul": "Linear",
    "QGemm": "Linear", "Conv": "Conv", "ConvInteger": "Conv", "QLinearConv": "Conv",
    "ConvTranspose": "ConvTranspose", "Gather": "Embedding", "FusedConv": "Conv",
    "FusedGemm": "Linear", "DynamicQuantizeMatMul": "Linear", "MatMulIntegerToFloat": "Linear",
}  # fmt: skip
WEIGHT_AND_BIAS = {1: "weight", 2: "bias"}
ROLES = {
    **dict.fromkeys(("Gemm", "Conv", "ConvTranspose", "FusedGemm", "FusedConv"), WEIGHT_AND_BIAS),
    **dict.fromkeys(("LayerNormalization", "GroupNormalization"), WEIGHT_AND_BIAS),
    **{name: {1: "weight"} for name in ("MatMul", "MatMulInteger", "ConvInteger")},
    **{name: {1: "weight"} for name in ("RMSNormalization", "PRelu")},
    "BatchNormalization": {**WEIGHT_AND_BIAS, 3: "running_mean", 4: "running_var"},
    "DynamicQuantizeMatMul": {1: "weight", 4: "bias"},
    "MatMulIntegerToFloat": {1: "weight", 6: "bias"},
    "MatMulNBits": {1: "packed_weight"},
    "DynamicQuantizeLSTM": {1: "packed_weight_ih", 2: "packed_weight_hh"},
    "QLinearMatMul": {3: "weight"},
    "QLinearConv": {3: "weight", 8: "bias"},
    "QGemm": {3: "weight", 6: "bias"},
    "Gather": {0: "weight"},
    "Add": {0: "bias", 1: "bias"},
    "Mul": {0: "weight", 1: "weight"},
}
"""By the operator and the operand's position."""
MADE_UP = re.compile(r"onnx::|/|val_\d|_|[\d.]+$")


@dataclass(frozen=True)
class GraphWeight:
    path: str
    tensor: Any
    """An array or a QuantisedWeight. Writing to it changes `operand`."""
    kind: WeightKind
    stored_as: tuple[str, str]
    operand: Array


def is_layers_matrix(node: Node, constants: Mapping[str, Constant]) -> bool:
    """Whether it multiplies by a weight, or looks ids up in one."""
    if node.operator not in LAYER_TYPES:
        return False
    found = constants.get(node.inputs[next(iter(ROLES[node.operator]))])
    return found is not None and found.array.ndim > 1 and _holds_floats(found)


def _holds_floats(constant: Constant) -> bool:
    return constant.grid is not None or is_float(constant.array.dtype.name)


def take_weights(
    nodes: Sequence[Node], constants: Mapping[str, Constant]
) -> dict[str, GraphWeight]:
    """Renames each operand that is a weight, and returns the weights by those new names."""
    parents = {each.path for node in nodes for each in (node.scopes or ())[:-1]}
    parents |= {""} if any(node.scopes for node in nodes) else set()
    is_static = any(node.operator == "QuantizeLinear" for node in nodes)
    found: dict[str, GraphWeight] = {}
    sources: dict[str, int] = {}
    for node in nodes:
        for position, constant in _constant_operands(node, constants):
            path = _path_of(node, position, constant, parents)
            if path is None or sources.setdefault(path, id(constant.array)) != id(constant.array):
                continue
            node.inputs[position] = name = f"weight {path}"
            if name not in found:
                found[name] = _weight(path, node, position, constant, is_static)
    return found


def _constant_operands(
    node: Node, constants: Mapping[str, Constant]
) -> Iterator[tuple[int, Constant]]:
    # A subgraph reads a value by its name, so that cannot change.
    for position, name in enumerate(
        node.inputs if node.operator not in ("If", "Loop", "Scan") else ()
    ):
        constant = constants.get(name)
        if constant and "packed" in ROLES.get(node.operator, {}).get(position, ""):
            constant = replace(constant, grid=Grid(f"int{node.settings.get('bits', 8)}", "dynamic"))
        if constant and _holds_floats(constant) and not re.search("_(scale|zero_point)$", name):
            yield position, constant


def _path_of(node: Node, position: int, constant: Constant, parents: set[str]) -> str | None:
    paths = ["", *(each.path for each in node.scopes or ())]
    module, name, role = paths[-1], constant.name, ROLES.get(node.operator, {}).get(position)
    is_named, is_leaf = not MADE_UP.match(name), module not in parents
    if is_leaf and role and node.operator not in ("Add", "Mul"):
        # It may be a child's that is never called, as attention's projection is.
        is_inside = name.startswith(f"{module}.") or not (module or "." in name)
        is_own = is_named and is_inside and "Conv" not in node.operator and "packed" not in role
        return name if is_own else join(module, role)
    if is_named and module and f".{module}." in f".{name}":
        return join(module, f".{name}".partition(f".{module}.")[2])
    array = constant.array
    if is_leaf and role and array.size == max(array.shape, default=0) > 1 and constant.initializer:
        return join(module, role)
    # A module may hand one of its own parameters to a child.
    return name if is_named and array.ndim and name.rpartition(".")[0] in paths else None


def _weight(
    path: str, node: Node, position: int, constant: Constant, is_static: bool
) -> GraphWeight:
    operand, grid, name = constant.array.copy(), constant.grid, path.rpartition(".")[2]
    is_product = LAYER_TYPES.get(node.operator) == "Linear" and operand.ndim == 2
    is_in_by_out = is_product and position > 0 and not node.settings.get("transB")
    view = operand
    if is_in_by_out if name == "weight" else constant.is_transposed:
        view, grid = operand.T, grid and transposed(grid)
    elif name in ("weight", "bias") and node.operator in ("Add", "Mul"):
        view = operand.reshape(-1) if operand.size == max(operand.shape, default=1) else operand
    kind: WeightKind = "buffer" if name.startswith("running_") else "parameter"
    if "." not in path and name not in ("weight", "bias"):
        kind = "constant"  # A value that the exporter has folded has such a name too.
    tensor: Any = view
    if grid:
        activations: Any = "float" if node.operator == "Gather" else grid.activations
        tensor = _quantised(view, replace(grid, activations="static" if is_static else activations))
    return GraphWeight(
        path, tensor, kind, (constant.initializer or constant.name, node.name), operand
    )


def _quantised(view: Array, grid: Grid) -> QuantisedWeight:
    holds_levels = not is_float(view.dtype.name)

    def read() -> Array:
        is_scaled = holds_levels and grid.scale is not None
        return dequantised(view, grid) if is_scaled else view.astype("float32")

    def set_levels(levels: Array) -> None:
        view[...] = levels if holds_levels else dequantised(levels, grid)

    return QuantisedWeight(view.shape, grid, read, set_levels)
