"""A program from `torch.export` as a graph, with the modules that it was exported from."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from pytest_accuracy.runtimes.exports.graph import Graph, Values, exported_line
from pytest_accuracy.traces.graphs import Node, Scope
from pytest_accuracy.traces.tree import is_plain


def open_program(given: Any) -> Any:
    """Any other FX graph calls its layers as modules, so it is a model as it is."""
    module = given.module() if isinstance(given, torch.export.ExportedProgram) else given
    return _Program(module).model if hasattr(module, "range_constraints") else module


class _Program(Graph):
    layer_class = torch.nn.Module
    runtime_name = "torch.export"

    def __init__(self, module: Any) -> None:
        self._module, graph = module, module.graph
        held = {node.name: node.target for node in graph.nodes if node.op == "get_attr"}
        self.constants = {name: operator.attrgetter(path)(module) for name, path in held.items()}
        self._inputs = [node.name for node in graph.nodes if node.op == "placeholder"]
        self._output = next(node for node in graph.nodes if node.op == "output")
        self._natives = {_node_of(each): each for each in graph.nodes if each.op.startswith("call")}
        self._as_exported = {node: (node.operator, node.settings) for node in self._natives}
        nodes, outputs = list(self._natives), [each.name for each in self._output.all_input_nodes]
        stacks = (each.meta.get("nn_module_stack") for each in self._natives.values())
        _, kind = next(iter(next(filter(None, stacks), {"": ("", "Program")}).values()))
        self.model = self.build(_short(kind), nodes, outputs, self._sizes(nodes))
        self._add_weights(set(held.values()))

    def _sizes(self, nodes: list[Node]) -> set[str]:
        data = set(self._inputs)
        for node in nodes:
            if node.operator != "sym_size" and not data.isdisjoint(node.inputs):
                data.update(node.outputs)
        return {node.name for node in nodes} - data

    def _add_weights(self, read: set[str]) -> None:
        """The layers hold the very tensors of the program, so a change to one reaches it."""
        for path, owner in self._module.named_modules():
            for name, parameter in owner._parameters.items():
                self.layer(path)._parameters[name] = parameter
            for name, buffer in owner._buffers.items():
                is_saved = name not in owner._non_persistent_buffers_set
                self.layer(path).register_buffer(name, buffer, is_saved)
            for name, value in vars(owner).items():
                if isinstance(value, torch.Tensor) and f"{path}.{name}".lstrip(".") in read:
                    vars(self.layer(path))[name] = value

    def add_layer(self, parent: Any, name: str, layer: Any) -> None:
        parent._modules[name] = layer

    def run_untouched(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        positional, keywords = self._as_it_was_called(args, kwargs)
        return self._module(*positional, **keywords)

    def inputs_from(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Values:
        call = self._as_it_was_called(args, kwargs)
        return dict(zip(self._inputs, self._module._in_spec.flatten_up_to(call), strict=True))

    def _as_it_was_called(
        self, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], Values]:
        """A program takes each argument only in the way in which the export was given it."""
        names = self._module.graph._codegen.pytree_info.orig_args
        given = dict(zip(names, args, strict=False)) | dict(kwargs)
        if len(args) > len(names) or given.keys() != set(names):
            return tuple(args), dict(kwargs)  # The program's own error says what it takes.
        spec = self._module._in_spec
        positional, keywords = spec.unflatten([None] * spec.num_leaves)
        return tuple(given[n] for n in names[: len(positional)]), {n: given[n] for n in keywords}

    def result_from(self, values: Values) -> Any:
        known = self.constants | values
        results = torch.fx.node.map_arg(self._output.args[0], lambda each: known[each.name])
        return self._module.graph.process_outputs(results)

    def run_node(self, node: Node, inputs: list[Any]) -> Sequence[Any]:
        native, (name, settings) = self._natives[node], self._as_exported[node]
        given = dict(zip(native.all_input_nodes, inputs, strict=True))
        args, kwargs = torch.fx.node.map_arg((native.args, native.kwargs), given.__getitem__)
        if native.op == "call_module":  # It checks the shapes of the inputs.
            return [self._module.get_submodule(native.target)(*args, **kwargs)]
        if native.op == "call_method":
            return [getattr(args[0], native.target)(*args[1:], **kwargs)]
        if node.operator != name:
            return [getattr(torch.ops.aten, node.operator)(*args)]
        if node.settings is not settings:
            names = _parameters(native)[: len(args)]
            changed = {n: v for n, v in node.settings.items() if v != settings[n]}
            args = [changed.pop(n, each) for n, each in zip(names, args, strict=True)]
            kwargs = {**kwargs, **changed}
        return [native.target(*args, **kwargs)]


def _node_of(native: Any) -> Node:
    stack = native.meta.get("nn_module_stack", {}) if native.op != "call_module" else {}
    scopes = [
        Scope(path, _short(kind), call.partition("@")[2])
        for call, (path, kind) in stack.items()
        if path
    ]
    settings = {}
    if schema := getattr(native.target, "_schema", None):
        settings = {a.name: a.default_value for a in schema.arguments if a.has_default_value()}
        settings |= dict(zip(_parameters(native), native.args, strict=False)) | native.kwargs
    return Node(
        native.name,
        getattr(native.target, "__name__", str(native.target)).partition(".")[0],
        [each.name for each in native.all_input_nodes],
        [native.name],
        {name: value for name, value in settings.items() if is_plain(value)},
        tuple(scopes),
        exported_line(native.meta.get("stack_trace") or ""),
    )


def _parameters(native: Any) -> list[str]:
    return [each.name for each in native.target._schema.arguments]


def _short(kind: Any) -> str:
    return getattr(kind, "__name__", str(kind)).rpartition(".")[2]
