"""The values of an ONNX graph that are known before it runs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from onnx import numpy_helper

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.exports.onnx.nodes import Nodes
from pytest_accuracy.runtimes.quantised import dequantised, levels_of, spread
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.structure import Grid

FOLDED = ("Constant", "Identity", "Transpose", "Cast", "Reshape", "DequantizeLinear")
"""These only present a constant in another form, so they are run once."""
QUANTISED = "_quantized"
"""ONNX Runtime's quantiser gives a weight's integers, scale and zero point a common stem."""


@dataclass(frozen=True)
class Constant:
    array: Array
    name: str
    """The parameter that it was, as far as the graph says."""
    initializer: str = ""
    grid: Grid | None = None
    """With it, `array` holds either the integers or the dequantised values."""
    is_transposed: bool = False


def read_constants(
    graph: Any, nodes: Nodes, outputs: Set[str]
) -> tuple[dict[str, Constant], list[Node]]:
    """The constants by the names of their values, and the nodes that are left to run."""
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    constants = {name: _initializer(name, arrays) for name in arrays}
    left = []
    for node in nodes.protos:
        inputs = [constants.get(name) for name in node.inputs if name]
        if node.operator in FOLDED and all(inputs) and node.outputs[0] not in outputs:
            constants[node.outputs[0]] = _folded(node, nodes, list(filter(None, inputs)))
        else:
            left.append(node)
            constants |= _integer_bias(node, constants)
    return constants, left


def _initializer(name: str, arrays: Mapping[str, Array]) -> Constant:
    array, stem = arrays[name], name.removesuffix(QUANTISED)
    scales = [n for n in (f"{stem}_scale", f"{name}_scale") if n in arrays and stem != name]
    if not scales or not array.ndim:
        return Constant(array, _parameter(name), name)
    scale, zero_point = arrays[scales[0]], arrays.get(f"{stem}_zero_point", np.zeros(()))
    # A matrix is stored as (in, out), and a convolution's kernel with its channels first.
    axis = int(array.ndim == 2 and scale.size == array.shape[1])
    return Constant(array, _parameter(stem), name, _grid(array, scale, zero_point, axis, "dynamic"))


def _parameter(name: str) -> str:
    """The quantiser renames a Gemm's weight, and the exporter names a folded bias after one."""
    return re.sub(r"weight_bias$", "bias", name).removesuffix("_Transposed")


def _integer_bias(node: Node, constants: Mapping[str, Constant]) -> dict[str, Constant]:
    """Its scale is not stored, since it is the product of the input's and the weight's."""
    position = {"QLinearConv": 8, "QGemm": 6}.get(node.operator, len(node.inputs))
    names = [node.inputs[at] for at in (position, 1, 4)] if node.inputs[position:] else [""]
    if not all(name in constants for name in names):
        return {}
    bias, first, second = (constants[name] for name in names)
    grid = _grid(bias.array, first.array * second.array, np.zeros(()), 0, "static")
    return {names[0]: replace(bias, grid=grid)}


def _grid(levels: Array, scale: Array, zero_point: Array, axis: int, activations: Any) -> Grid:
    name = levels.dtype.name
    if "int" not in name:
        return Grid(f"unscaled {name}", activations)
    scale, zero_point = (spread(each, levels.shape, axis) for each in (scale, zero_point))
    return Grid(name, activations, scale, zero_point, levels_of(name))


def _folded(node: Node, nodes: Nodes, inputs: list[Constant]) -> Constant:
    name = node.outputs[0]
    if not inputs:
        tensors = (each.t for each in nodes.protos[node].attribute if each.name == "value")
        array = next(map(numpy_helper.to_array, tensors), None)
        return Constant(nodes.run(node, [])[0] if array is None else array, name)
    source = inputs[0]
    if node.operator == "Identity":  # The older exporter keeps an equal parameter's name so.
        return replace(source, name=name)
    if node.operator == "DequantizeLinear" and source.array.ndim:
        zero_point = inputs[2].array if inputs[2:] else np.zeros(())
        axis = node.settings.get("axis", 1)
        grid = _grid(source.array, inputs[1].array, zero_point, axis, "float")
        if grid.scale is not None:
            array = dequantised(source.array, grid).astype(inputs[1].array.dtype)
            return replace(source, array=array, grid=grid)
    (array,) = nodes.run(node, [each.array for each in inputs])
    if node.operator == "Transpose" and array.ndim == 2:
        other = source.grid and transposed(source.grid)
        return replace(source, array=array, grid=other, is_transposed=not source.is_transposed)
    is_vector = source.array.ndim == 1 and array.size == max(array.shape, default=1)
    is_same = node.operator == "Cast" or (is_vector and not source.grid)
    return replace(source, array=array) if is_same else Constant(array, name)


def transposed(grid: Grid) -> Grid:
    if grid.scale is None:
        return grid
    return replace(grid, scale=grid.scale.T, zero_point=np.transpose(grid.zero_point))
