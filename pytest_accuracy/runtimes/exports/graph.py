"""An exported graph as a model whose layers run its nodes one by one.

That is how its layers are compared and experimented on. It stands to the graph's own runtime as
eager mode does to compiled code, so a plain call runs the untouched graph, and is judged too.
"""

from __future__ import annotations

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any

from pytest_accuracy.runtimes.base import Compiler, eager_runs
from pytest_accuracy.runtimes.exports.nesting import Nesting, Step
from pytest_accuracy.source.frames import can_be_blamed
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.graphs import Node, Scope

Values = dict[str, Any]
_running: list[Node] = []


def running_node() -> Node | None:
    return _running[-1] if _running else None


def exported_line(stack_trace: str) -> Place | None:
    """The innermost line of the model's own code, in a trace that an exporter has kept."""
    frames = re.findall(r'File "(.*)", line (\d+)', stack_trace)
    own = (Place(file, int(line)) for file, line in frames[::-1] if can_be_blamed(file))
    return next(own, None)


class Graph(ABC):
    layer_class: type
    runtime_name: str
    constants: Values

    @abstractmethod
    def run_untouched(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any: ...

    @abstractmethod
    def inputs_from(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Values: ...

    @abstractmethod
    def result_from(self, values: Values) -> Any: ...

    @abstractmethod
    def run_node(self, node: Node, inputs: list[Any]) -> Sequence[Any]: ...

    @abstractmethod
    def add_layer(self, parent: Any, name: str, layer: Any) -> None: ...

    def build(
        self, name: str, nodes: Sequence[Node], outputs: Iterable[str], sizes: Set[str]
    ) -> Any:
        """Makes the layers, and returns the model."""
        self.root = Nesting(nodes, outputs, self.constants.keys(), sizes).root
        self.steps = list(self.root.walk())
        self._numbers = {step: number for number, step in enumerate(self.steps)}
        self._types = {each.path: each.type for node in nodes for each in node.scopes or ()}
        self._layers = {"": _class_of(name, _Whole, self.layer_class)(self)}
        for step in self.steps:
            self.layer(step.scope.path)
        return self._layers[""]

    def layer(self, path: str) -> Any:
        """One that is never called, such as a list of layers, is made when it is asked for."""
        if path not in self._layers:
            parent, _, name = path.rpartition(".")
            kind = _class_of(
                self._types.get(path, "ModuleList") or "Module", _Part, self.layer_class
            )
            self._layers[path] = kind(self)
            self.add_layer(self.layer(parent), name, self._layers[path])
        return self._layers[path]

    def run_step(self, step: Step, values: Values) -> Values:
        for item in step.items:
            inputs = [values[n] if n in values else self.constants.get(n) for n in item.inputs]
            if isinstance(item, Step):
                layer = self._layers[item.scope.path]
                results = layer(*inputs, step=self._numbers[item])
                results = [results] if len(item.outputs) == 1 else results.values()
            else:
                _running.append(item)
                try:
                    results = self.run_node(item, inputs)
                finally:
                    _running.pop()
            values.update(zip(filter(None, item.outputs), results, strict=True))
        return values


class _Part:
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self._graph, self.training = graph, False

    def forward(self, /, *inputs: Any, step: int) -> Any:
        own = self._graph.steps[step]
        values = self._graph.run_step(own, dict(zip(own.inputs, inputs, strict=True)))
        # By name: the order of a tuple would be taken for that of the original's results.
        results = {f"({name})": values[name] for name in own.outputs}
        return next(iter(results.values())) if len(results) == 1 else results


class _Whole(_Part):
    def forward(self, /, *args: Any, **kwargs: Any) -> Any:
        graph = self._graph
        if not eager_runs:
            return graph.run_untouched(args, kwargs)
        _tell_of_bypass(graph.runtime_name)
        return graph.result_from(graph.run_step(graph.root, graph.inputs_from(args, kwargs)))


def _tell_of_bypass(runtime_name: str) -> None:
    """This frame ends at once, so that no layer counts as compiled on its own."""
    eager_runs[-1](Compiler(runtime_name, lambda model: model), sys._getframe())


@cache
def _class_of(name: str, part: type, layer_class: type) -> type:
    """A report calls a layer by the name of its class."""
    return type(name, (part, layer_class), {"__module__": __name__})


def scopes_in_common(chains: Iterable[tuple[Scope, ...]]) -> tuple[Scope, ...]:
    common: list[Scope] = []
    for level in zip(*chains, strict=False):
        if len(set(level)) > 1:
            break
        common.append(level[0])
    return tuple(common)
