"""Reads the nodes of an ONNX graph, and runs each alone in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import helper

from pytest_accuracy.runtimes.exports.graph import exported_line
from pytest_accuracy.runtimes.exports.onnx.session import new_session
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.tree import is_plain

METADATA = "pkg.torch.onnx."
PLAIN_ATTRIBUTES = ("FLOAT", "INT", "STRING", "FLOATS", "INTS")


def metadata(proto: Any, key: str) -> str:
    return next((each.value for each in proto.metadata_props if each.key == METADATA + key), "")


def short_float(number: float) -> float:
    """The fewest digits that give the same float32: 1e-05, and not 9.999999747e-06."""
    return float(str(np.float32(number)))


class Nodes:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._versions = {each.domain: each.version for each in model.opset_import}
        self.protos = {self._read(proto, at): proto for at, proto in enumerate(model.graph.node)}
        self._attributes = {node: dict(node.settings) for node in self.protos}
        self._sessions: dict[object, Any] = {}

    def _read(self, proto: Any, position: int) -> Node:
        given = [*_defaults(proto.op_type, proto.domain, self._versions.get(proto.domain, 1))]
        settings = {each.name: _plain(each) for each in (*given, *proto.attribute)}
        return Node(
            proto.name or f"{proto.op_type}_{position}",
            proto.op_type,
            [*proto.input, *dict.fromkeys(_read_from_outside(proto))],
            list(proto.output),
            {name: value for name, value in settings.items() if value is not None},
            place=exported_line(metadata(proto, "stack_trace")),
        )

    def run(self, node: Node, inputs: Sequence[Any]) -> list[Any]:
        """With the operator and the attributes that the node has now."""
        original = self._attributes[node]
        changed = {n: node.settings[n] for n in original if node.settings[n] != original[n]}
        types = tuple(None if each is None else _type_of(each) for each in inputs)
        names = self._input_names(node)
        if (key := (node, node.operator, repr(changed), types)) not in self._sessions:
            model = self._alone(node, changed, dict(zip(names, types, strict=True)))
            # Most nodes are alike but for their names, and share a session.
            if model not in self._sessions:
                self._sessions[model] = new_session(model, is_whole=False)
            self._sessions[key] = self._sessions[model]
        feed = {name: each for name, each in zip(names, inputs, strict=True) if each is not None}
        return self._sessions[key].run(None, feed)

    def _input_names(self, node: Node) -> list[str]:
        """A subgraph reads values from outside by their own names."""
        proto = self.protos[node]
        own = [f"input:{at}" if name else "" for at, name in enumerate(proto.input)]
        return own + node.inputs[len(own) :]

    def _alone(self, node: Node, changed: Mapping[str, Any], types: Mapping[str, Any]) -> bytes:
        proto = self.protos[node]
        inputs = self._input_names(node)[: len(proto.input)]
        outputs = [f"output:{at}" if name else "" for at, name in enumerate(proto.output)]
        new = helper.make_node(node.operator, inputs, outputs, domain=proto.domain, **changed)
        taken = _attribute_names(node.operator, proto.domain, self._versions.get(proto.domain, 1))
        for each in proto.attribute:
            if each.name not in changed and (node.operator == proto.op_type or each.name in taken):
                new.attribute.append(each)
        graph = helper.make_graph(
            [new],
            "node",
            [_value_info(name, *kind) for name, kind in types.items() if kind],
            [helper.make_empty_tensor_value_info(name) for name in outputs if name],
        )
        functions = self._model.functions if proto.domain else ()
        model = helper.make_model(
            graph,
            opset_imports=self._model.opset_import,
            ir_version=self._model.ir_version,
            functions=functions,
        )
        return model.SerializeToString()


def _schemas(operator: str, domain: str, version: int) -> list[Any]:
    with suppress(onnx.defs.SchemaError):
        return list(onnx.defs.get_schema(operator, version, domain).attributes.values())
    return []


@cache
def _defaults(operator: str, domain: str, version: int) -> list[Any]:
    given = (each.default_value for each in _schemas(operator, domain, version))
    return [each for each in given if each.name]


def _attribute_names(operator: str, domain: str, version: int) -> set[str]:
    return {each.name for each in _schemas(operator, domain, version)}


def _plain(attribute: Any) -> Any:
    if onnx.AttributeProto.AttributeType.Name(attribute.type) not in PLAIN_ATTRIBUTES:
        return None
    value = helper.get_attribute_value(attribute)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return short_float(value) if isinstance(value, float) else value if is_plain(value) else None


def _read_from_outside(proto: Any) -> Iterator[str]:
    """What the branches of an If or the body of a Loop read from the graph around them."""
    for graph in (g for a in proto.attribute for g in (*a.graphs, *[a.g] * a.HasField("g"))):
        own = {each.name for each in (*graph.input, *graph.initializer)}
        own.update(name for node in graph.node for name in node.output)
        read = [name for node in graph.node for name in (*node.input, *_read_from_outside(node))]
        yield from (n for n in (*read, *(each.name for each in graph.output)) if n and n not in own)


def _type_of(value: Any) -> tuple[bool, Any]:
    """Whether it is a sequence of tensors, and their dtype."""
    if isinstance(value, list):
        return True, value[0].dtype if value else np.dtype("float32")
    return False, value.dtype


def _value_info(name: str, is_sequence: bool, dtype: Any) -> Any:
    make = helper.make_tensor_sequence_value_info if is_sequence else helper.make_tensor_value_info
    return make(name, helper.np_dtype_to_tensor_dtype(dtype), None)
