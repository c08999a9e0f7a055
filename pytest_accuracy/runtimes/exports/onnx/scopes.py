"""Finds the module that each node of an ONNX graph was exported from.

torch's exporter writes the modules into a node's metadata, and its older one into the node's name.
A node that an optimiser or a quantiser has made has neither, so it goes by its neighbours.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_accuracy.runtimes.exports.graph import scopes_in_common
from pytest_accuracy.runtimes.exports.onnx.constants import Constant
from pytest_accuracy.runtimes.exports.onnx.nodes import metadata
from pytest_accuracy.runtimes.exports.onnx.weights import LAYER_TYPES, is_layers_matrix
from pytest_accuracy.traces.graphs import Node, Scope

STATIC_ROUNDING = ("QuantizeLinear", "DequantizeLinear")
AFTER_A_MATRIX = ("Cast", "Mul", "Add", "DequantizeLinear")
"""What a quantiser puts after a product of integers, to scale it and to add the bias."""
Scopes = tuple[Scope, ...]


def read_scopes(protos: Mapping[Node, Any], constants: Mapping[str, Constant]) -> str | None:
    """Sets those that the graph states. Returns the model's class; None if no node has any."""
    model = None
    for node, proto in protos.items():
        paths, types = (_listed(metadata(proto, k)) for k in ("name_scopes", "class_hierarchy"))
        if paths and len(paths) == len(types):
            types = [each.rpartition(".")[2] for each in types]
            node.scopes = tuple(Scope(*each) for each in zip(paths[1:-1], types[1:], strict=False))
            model = model or types[0]
    if named := [node for node in protos if node.name.startswith("/") and node.scopes is None]:
        _from_names(named, constants)
    return model or ("Model" if named else None)


def _listed(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _from_names(nodes: Sequence[Node], constants: Mapping[str, Constant]) -> None:
    """ "/blocks/blocks.0/act_1/Relu" is in the second call of `blocks.0.act`."""
    paths = {node: list(_paths(node.name.split("/")[1:-1])) for node in nodes}
    known = {path for each in paths.values() for path in each}
    parents = {path for each in paths.values() for path in each[:-1]}
    owners = {each.name.rpartition(".")[0] for each in constants.values()}
    operators = defaultdict(list)
    for node, chain in paths.items():
        call, repeated = "", re.fullmatch(r"(.*)_(\d+)", chain[-1]) if chain else None
        if repeated and repeated[1] in known and chain[-1] not in owners | parents:
            # A parent's number is not in the names of its children, so its calls stay as one.
            chain[-1], call = repeated[1], "" if repeated[1] in parents else repeated[2]
        node.scopes = tuple(Scope(path, call=call * (path == chain[-1])) for path in chain)
        if chain and chain[-1] not in parents:
            operators[chain[-1]].append(node)
    types = {path: _type_of(own, constants) for path, own in operators.items()}
    for node in nodes:
        node.scopes = tuple(s._replace(type=types.get(s.path, "")) for s in node.scopes or ())


def _paths(names: Sequence[str]) -> Iterator[str]:
    path = before = ""
    for name in names:
        path = f"{path}.{name.removeprefix(f'{before}.')}".lstrip(".")
        before = name
        yield path


def _type_of(nodes: Sequence[Node], constants: Mapping[str, Constant]) -> str:
    if matrix := next((node for node in nodes if is_layers_matrix(node, constants)), None):
        return LAYER_TYPES[matrix.operator]
    operators = {node.operator for node in nodes} - {*STATIC_ROUNDING, "Constant"}
    return operators.pop() if len(operators) == 1 else ""


def with_all_scopes(nodes: Sequence[Node], constants: Mapping[str, Constant]) -> dict[Node, Node]:
    """Gives every node its scopes. Returns the nodes to run, each with the one that it copies."""
    makers = {name: node for node in nodes for name in node.outputs}
    readers = defaultdict(list)
    for node in nodes:
        if node.operator in (*STATIC_ROUNDING, "DynamicQuantizeLinear"):
            node.scopes = None  # It is named after its input.
        for name in dict.fromkeys(node.inputs):
            readers[name].append(node)

    def readers_of(node: Node) -> list[Node]:
        return [reader for name in node.outputs if name for reader in readers[name]]

    known = {node.scopes[:end] for node in nodes if node.scopes for end in range(9)}
    for node in (each for each in nodes if each.scopes is None):
        if is_layers_matrix(node, constants):
            _as_a_layer(node, readers_of, makers, constants, known)
    before: dict[Node, list[Scopes]] = {}
    for node in nodes:
        earlier = [makers[name] for name in node.inputs if name and name in makers]
        if node.operator in STATIC_ROUNDING:  # Whoever makes a value also rounds it.
            node.scopes = earlier[0].scopes if earlier else ()
        before[node] = [node.scopes] if node.scopes is not None else _all(earlier, before)
    after: dict[Node, list[Scopes]] = {}
    for node in reversed(nodes):
        after[node] = [node.scopes] if node.scopes is not None else _all(readers_of(node), after)
        if node.scopes is None:
            node.scopes = scopes_in_common([*before[node], *(after[node] or [()])])
    return _with_own_rounding(nodes)


def _all(nodes: Sequence[Node], scopes: Mapping[Node, list[Scopes]]) -> list[Scopes]:
    return list(dict.fromkeys(each for node in nodes for each in scopes[node]))


def _as_a_layer(
    matrix: Node,
    readers_of: Any,
    makers: Mapping[str, Node],
    constants: Mapping[str, Constant],
    known: set[Scopes],
) -> None:
    """It joins the layer that adds its bias, or that its weight is named after, or a new one."""
    chain, scopes = [matrix], None
    while len(readers := readers_of(chain[-1])) == 1 and readers[0].operator in AFTER_A_MATRIX:
        (reader,) = readers
        is_bias = reader.operator == "Add" and any(name in constants for name in reader.inputs)
        if reader.scopes is not None or (reader.operator == "Add" and not is_bias):
            scopes = reader.scopes if is_bias else None
            break
        chain.append(reader)
    names = (constants[name].name for node in chain for name in node.inputs if name in constants)
    if not scopes and (path := next((n.rpartition(".")[0] for n in names if "." in n), None)):
        outer = (s for s in known if not s or path.startswith(f"{s[-1].path}."))
        scopes = (*max(outer, key=len, default=()), Scope(path, LAYER_TYPES[matrix.operator]))
    if not scopes:
        around = [*_scoped(matrix, lambda n: [makers[i] for i in n.inputs[:1] if i in makers])]
        outer_scopes = scopes_in_common([*around, *_scoped(chain[-1], readers_of)])
        path = ".".join(
            [*(each.path for each in outer_scopes[-1:]), re.sub(r"\W", "_", matrix.name)]
        )
        scopes = (*outer_scopes, Scope(path, LAYER_TYPES[matrix.operator]))
    # The product of the two scales is an operand of the chain.
    scales = (makers.get(name) for node in chain[1:] for name in node.inputs)
    for node in (*chain, *(n for n in scales if n and n.scopes is None and n.operator == "Mul")):
        node.scopes = scopes


def _scoped(node: Node, neighbours: Any) -> Iterator[Scopes]:
    """Those of the nearest nodes that have any, in one direction."""
    pending = list(neighbours(node))
    for each in pending:
        if each.scopes is None:
            pending += (other for other in neighbours(each) if other not in pending)
        else:
            yield each.scopes


def _with_own_rounding(nodes: Sequence[Node]) -> dict[Node, Node]:
    """Layers with one input share the node that quantises it. Each gets a copy, so that it takes
    the float tensor, as the original layer does.
    """
    shared = {
        n: node for node in nodes if node.operator == "DynamicQuantizeLinear" for n in node.outputs
    }
    result: dict[Node, Node] = {}
    copied: set[tuple[Node, Scopes | None]] = set()
    for node in (each for each in nodes if each.operator != "DynamicQuantizeLinear"):
        for source in dict.fromkeys(shared[name] for name in node.inputs if name in shared):
            if (source, node.scopes) not in copied:
                copied.add((source, node.scopes))
                outputs = [f"{name} in {node.scopes}" for name in source.outputs]
                result[replace(source, outputs=outputs, scopes=node.scopes)] = source
        node.inputs = [f"{n} in {node.scopes}" if n in shared else n for n in node.inputs]
        result[node] = node
    return result
