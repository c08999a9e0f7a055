"""An ONNX graph as a model: with layers if it says which they were, or else as a function."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.exports.arrays import Layer, run_kernel
from pytest_accuracy.runtimes.exports.functions import as_layer
from pytest_accuracy.runtimes.exports.graph import Graph, Values
from pytest_accuracy.runtimes.exports.onnx.constants import Constant, read_constants
from pytest_accuracy.runtimes.exports.onnx.nodes import Nodes, metadata, short_float
from pytest_accuracy.runtimes.exports.onnx.scopes import read_scopes, with_all_scopes
from pytest_accuracy.runtimes.exports.onnx.session import Session, new_session
from pytest_accuracy.runtimes.exports.onnx.weights import take_weights
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.graphs import Node, operand_setting

BUILT_IN_DOMAINS = ("", "ai.onnx", "ai.onnx.ml", "com.microsoft")
ONLY_ARRANGE = ("Reshape", "Transpose", "Squeeze", "Unsqueeze", "Slice", "Expand", "Identity")
LONGEST_SETTING = 8


def open_onnx(given: Any, side: Side) -> Layer:
    native, model = _session_and_model(given, side)
    protos = model.graph.node if model else ()
    made_up = {name for each in protos for name in each.output if _is_made_up(name, each)}
    session = Session(native, side, made_up)
    if model and _can_run_by_node(model):
        nodes = Nodes(model)
        constants, left = read_constants(model.graph, nodes, set(session.outputs))
        if name := read_scopes({node: nodes.protos[node] for node in left}, constants):
            del model.graph.initializer[:]
            return _OnnxGraph(name, session, nodes, left, constants).model
    return as_layer(session, "InferenceSession")


def _is_made_up(name: str, proto: Any) -> bool:
    """torch's exporter names an output after its last operation, if its user gives no name."""
    scopes = metadata(proto, "name_scopes")
    return name.startswith(("getitem", "clone", "alias")) or scopes.endswith(f"'{name}']")


def _session_and_model(given: Any, side: Side) -> tuple[Any, Any]:
    """The model is None where a session's graph cannot be read."""
    if isinstance(given, onnxruntime.InferenceSession):
        path, data = (getattr(given, name, None) for name in ("_model_path", "_model_bytes"))
        if path and str(path).lower().endswith(".onnx") and os.path.isfile(path):
            return given, onnx.load(path, "protobuf")
        is_onnx = data and data[4:8] != b"ORTM"
        return given, onnx.load_from_string(data) if is_onnx else None
    if is_path := isinstance(given, str | os.PathLike):
        source: Any = os.path.abspath(os.path.expanduser(given))
        if not os.path.isfile(source):
            raise CannotCheck(say("exports.no_such_file", side=side, path=source))
    else:
        source = getattr(given, "model_proto", given).SerializeToString()
    try:
        session = new_session(source)
    except Exception as error:  # Its errors have no common class.
        reason = str(error).strip().partition("\n")[0][:400]
        raise CannotCheck(say("exports.cannot_load", side=side, reason=reason)) from error
    return session, onnx.load(source, "protobuf") if is_path else onnx.load_from_string(source)


def _can_run_by_node(model: Any) -> bool:
    """Not with operators from a library of the user's, or with tensors that NumPy cannot pass."""
    known = {*BUILT_IN_DOMAINS, *(each.domain for each in model.functions)}
    graph, bfloat16 = model.graph, onnx.TensorProto.BFLOAT16
    casts = (a.i for node in graph.node if node.op_type == "Cast" for a in node.attribute)
    return (
        all(node.domain in known for node in graph.node)
        and bfloat16 not in (*casts, *(each.data_type for each in graph.initializer))
        and not any(each.external_data for each in graph.initializer)
        and not graph.sparse_initializer
    )


class _OnnxGraph(Graph):
    layer_class = Layer
    runtime_name = "ONNX Runtime"

    def __init__(
        self,
        name: str,
        session: Session,
        nodes: Nodes,
        left: list[Node],
        constants: Mapping[str, Constant],
    ) -> None:
        self._session, self._nodes = session, nodes
        self._originals = with_all_scopes(left, constants)
        running = list(self._originals)
        weights = take_weights(running, constants)
        read = {each for node in running for each in node.inputs} | set(session.outputs)
        self.constants = {n: each.array for n, each in constants.items() if n in read}
        for node in running:
            node.settings |= _small_operands(node, self.constants)
        self.constants |= {n: each.operand for n, each in weights.items()}
        self._sizes = _sizes(running, self.constants) - set(session.outputs)
        self.model = self.build(name, running, session.outputs, self._sizes)
        for weight in weights.values():
            path, _, own_name = weight.path.rpartition(".")
            self.layer(path)._weights[own_name] = weight.tensor, weight.kind
            self.layer(path)._stored_as[own_name] = weight.stored_as

    def add_layer(self, parent: Any, name: str, layer: Any) -> None:
        parent._layers[name] = layer

    def run_untouched(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return self._session(*args, **kwargs)

    def inputs_from(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Values:
        return dict(self._session.feed(args, kwargs))

    def result_from(self, values: Values) -> Any:
        known = self.constants | values
        return self._session.packed(known[name] for name in self._session.outputs)

    def run_node(self, node: Node, inputs: list[Any]) -> Sequence[Any]:
        operands = {str(at): _as_operand(node, at, each) for at, each in enumerate(inputs)}

        def run(given: dict[str, Any]) -> Any:
            return tuple(self._nodes.run(self._originals[node], [given[at] for at in operands]))

        numbers = {name: each for name, each in node.settings.items() if isinstance(each, float)}
        kernel = Kernel(node.operator, operands | numbers, run, None, node.operator in ONLY_ARRANGE)
        results = zip(filter(None, node.outputs), run_kernel(kernel), strict=True)
        return [_as_numbers(each) if name in self._sizes else each for name, each in results]


def _sizes(nodes: Sequence[Node], constants: Mapping[str, Any]) -> set[str]:
    sizes: set[str] = set()
    for node in nodes:
        is_of_sizes = all(not name or name in sizes or name in constants for name in node.inputs)
        if is_of_sizes or node.operator in ("Shape", "Size"):
            sizes.update(node.outputs)
    return sizes


def _as_numbers(value: Any) -> Any:
    """A size was a plain number in the original, so it must not be paired with a tensor."""
    if not isinstance(value, np.ndarray) or value.dtype != np.int64 or value.ndim > 1:
        return value
    return tuple(value.tolist()) if value.ndim else int(value)


def _as_operand(node: Node, position: int, value: Any) -> Any:
    if (name := operand_setting(position)) in node.settings:
        setting = np.asarray(node.settings[name], value.dtype)
        return setting.reshape(value.shape) if setting.size == value.size else setting
    return np.asarray(value, np.int64) if isinstance(value, int | tuple) else value


def _small_operands(node: Node, constants: Mapping[str, Any]) -> dict[str, Any]:
    """Such as a factor, an epsilon, or the axes of a reduction."""
    settings: dict[str, Any] = {}
    for position, name in enumerate(node.inputs):
        if (array := constants.get(name)) is None:
            continue
        if array.dtype == np.float32 and array.size == 1:
            settings[operand_setting(position)] = short_float(array.item())
        elif array.dtype == np.int64 and array.ndim <= 1 and 0 < array.size <= LONGEST_SETTING:
            settings[operand_setting(position)] = array.tolist()
    return settings
