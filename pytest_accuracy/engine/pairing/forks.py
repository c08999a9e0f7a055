"""Tells apart layers that have the same shapes and read the same tensor, as a shortcut's does.

Only names, sizes and which layers feed which are used. The operations between the layers are not,
since choosing by those would undo a wiring fault such as a gate on the wrong branch.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from itertools import takewhile
from math import prod

from pytest_accuracy.numerics.values import digest
from pytest_accuracy.traces.calls import Call, Operation
from pytest_accuracy.traces.structure import Module, is_saved, role

FILLER = {"proj", "linear", "lin", "dense", "to", "w", "layer", "fc"}
SHORT = {"query": "q", "key": "k", "value": "v", "wq": "q", "wk": "k", "wv": "v"}
Tracer = Callable[[Call], list[Operation]]
"""All the operations of a call, or none if they cannot be had."""


@dataclass(frozen=True)
class Branch:
    """A layer among those that it could be taken for. A trait comes with all of theirs, so that it
    counts only if the other side has the same choice.
    """

    name: tuple[str, frozenset[str]] | None = None
    tail: tuple[int, tuple[int, ...]] | None = None
    """How many weights lie after this layer, and after none of the others."""
    output_size: int | None = None
    rank: int = 0
    """In the order of definition."""

    def likeness(self, other: Branch) -> list[bool]:
        traits = ((each.name, each.tail, each.output_size) for each in (self, other))
        return [own is not None and own == theirs for own, theirs in zip(*traits, strict=True)]


def word_of(name: str) -> str:
    """The name without what is only convention: "q_proj" and "query" are both "q"."""
    words = [each for each in re.split(r"[_\W]+", name.lower()) if each not in FILLER]
    return "".join(SHORT.get(each, each) for each in words)


def weight_shapes(module: Module) -> frozenset[object]:
    return frozenset((role(weight), weight.value.shape) for weight in module.weights)


def first_input(call: Call) -> object:
    """Equal for calls that read the same tensor."""
    return next(iter(call.inputs.values()), call)


def branches(calls: list[Call], layers: Set[Module], trace: Tracer) -> dict[Module, Branch]:
    first_calls = {call.module: call for call in reversed(calls) if call.module in layers}
    found, forks = {}, defaultdict(list)
    for module, call in sorted(first_calls.items(), key=lambda item: item[0].position):
        sizes = (prod(value.shape) for value in call.outputs.values())
        found[module] = Branch(output_size=next(sizes, None))
        forks[first_input(call), weight_shapes(module)].append(call)
    known: dict[object, list[int]] = {}  # Tracing is slow, and a model repeats its blocks.
    for fork in (fork for fork in forks.values() if len(fork) > 1):
        scope = next(up for up in fork[0].lineage() if all(up in c.lineage() for c in fork))
        modules, start = [call.module for call in fork], len(scope.module.path)
        inside = ((c.module.path[start:], weight_shapes(c.module)) for c in scope.walk())
        key = scope.module.type, tuple(inside), tuple(each.path[start:] for each in modules)
        if key not in known:
            known[key] = _tails(modules, trace(scope))
        tails, words = known[key], _words(modules)
        for rank, module in enumerate(modules):
            found[module] = replace(
                found[module],
                name=(words[rank], frozenset(words)) if words else None,
                tail=(tails[rank], tuple(sorted(tails))) if tails else None,
                rank=rank,
            )
    return found


def where_they_part(paths: Iterable[str]) -> list[list[str]]:
    """Each path without what all begin with; none if they part at an index, which tells little."""
    split = [path.split(".") for path in paths]
    common = list(takewhile(lambda names: len(set(names)) == 1, zip(*split, strict=False)))
    ends = [names[len(common) :] for names in split]
    return ends if all(end and not end[0].isdigit() for end in ends) else []


def _words(modules: list[Module]) -> list[str]:
    words = [word_of(end[0]) for end in where_they_part(each.path for each in modules)]
    return words if len(set(words)) == len(words) else []


def _tails(modules: list[Module], operations: Iterable[Operation]) -> list[int]:
    """A value is known by its bytes, and comes from the last operation that made them."""
    origins: dict[str, frozenset[Module]] = {}
    fed_by: dict[Module, frozenset[Module]] = defaultdict(frozenset)
    for operation in operations:
        layer = operation.module
        own = {weight.value for weight in layer.weights}
        read, made = (
            [digest([v]) for v in values.values() if v not in own and prod(v.shape) > 1]
            for values in (operation.inputs, operation.outputs)
        )
        origin = frozenset[Module]().union(*(origins.get(each, ()) for each in read))
        if layer in modules:  # A view of its input is still what the others read.
            origin, made = frozenset({layer}), [each for each in made if each not in read]
        origins |= dict.fromkeys(made, origin)
        fed_by[layer] |= origin
    if set(modules) not in origins.values():  # The branches never meet, so one may be lost.
        return []
    return [
        sum(_size(layer) for layer, origin in fed_by.items() if origin == {module})
        for module in modules
    ]


def _size(module: Module) -> int:
    """Without biases, which a port may add or leave out."""
    saved = filter(is_saved, module.weights)
    return sum(prod(weight.value.shape) for weight in saved if role(weight)[1] == "weight")
