"""Puts a flat list of nodes back into the nested calls of modules that it was exported from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from pytest_accuracy.traces.graphs import Node, Scope


@dataclass(eq=False)
class Step:
    """One call of a module."""

    scope: Scope
    items: list[Node | Step]
    inputs: list[str]
    outputs: list[str]

    def walk(self) -> Iterator[Step]:
        yield self
        for item in self.items:
            yield from item.walk() if isinstance(item, Step) else ()


class Nesting:
    def __init__(
        self, nodes: Sequence[Node], outputs: Iterable[str], constants: Set[str], sizes: Set[str]
    ) -> None:
        """`nodes` can run in their order. `sizes` depend only on the shapes of the inputs."""
        self._constants, self._sizes = constants, sizes
        self._readers = Counter([*outputs, *(name for node in nodes for name in node.inputs)])
        self.root = self._step(Scope(""), nodes, 0)

    def _step(self, scope: Scope, nodes: Sequence[Node], depth: int) -> Step:
        items: list[Node | Step] = []
        for group in _in_runnable_order(nodes, depth):
            inner = _scope_at(group[0], depth)
            items.append(self._step(inner, group, depth + 1) if inner else group[0])
        made = dict.fromkeys(name for node in nodes for name in node.outputs if name)
        read = Counter(name for node in nodes for name in node.inputs if name)
        inputs = [name for name in read if name not in made and name not in self._constants]
        outputs = [name for name in made if self._readers[name] > read[name]]
        # Calls are paired by their first tensors, so the main input and the last result lead.
        results = [name for name in reversed(outputs) if name not in self._sizes]
        results += [name for name in outputs if name in self._sizes]
        return Step(scope, items, sorted(inputs, key=self._sizes.__contains__), results)


def _scope_at(node: Node, depth: int) -> Scope | None:
    return next(iter((node.scopes or ())[depth:]), None)


def _in_runnable_order(nodes: Sequence[Node], depth: int) -> Iterator[list[Node]]:
    """Each of a call's own nodes alone, and the nodes of each call that it makes together.

    An optimiser may have interleaved those. Where a module's nodes cannot all run at once, the
    module was called several times.
    """
    groups: dict[object, list[Node]] = {}
    for node in nodes:
        groups.setdefault(_scope_at(node, depth) or node, []).append(node)
    missing = {name for node in nodes for name in node.outputs if name}
    position = {node: at for at, node in enumerate(nodes)}
    while groups:
        key = next((k for k, g in groups.items() if len(_runnable(g, missing)) == len(g)), None)
        key = key or min(groups, key=lambda each: position[groups[each][0]])
        ready = _runnable(groups[key], missing)
        missing.difference_update(name for node in ready for name in node.outputs)
        if rest := [node for node in groups[key] if node not in ready]:
            groups[key] = rest
        else:
            del groups[key]
        yield list(ready)


def _runnable(group: Sequence[Node], missing: Set[str]) -> dict[Node, None]:
    ready: dict[Node, None] = {}
    made: set[str] = set()
    for node in group:
        if all(name in made or name not in missing for name in node.inputs):
            ready[node] = None
            made.update(node.outputs)
    return ready
