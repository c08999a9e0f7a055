"""Pairs a layer into which a batch norm has been folded, as exporters and quantisers do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from pytest_accuracy.engine.pairing.links import Fold, Link, Links
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.summaries import Summarised
from pytest_accuracy.numerics.thresholds import FOLDED_WEIGHT
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.structure import Module, Structure, Weight, role


def link_folded(baseline: Structure, calls: list[Call], target: Structure, links: Links) -> None:
    """By value, since no name tells it. A port that has only forgotten the norm has the layer's own
    weight, so it is not taken for folded.
    """
    if _count_norms(target) >= _count_norms(baseline):
        return
    if any(isinstance(w.value, Summarised) for w in (*baseline.weights[:1], *target.weights[:1])):
        return
    free = [own for own in map(_by_role, target.modules) if own.keys() == {"weight", "bias"}]
    for fold in _folds(calls):
        source, folded = fold.layer["weight"], {"weight": fold.weight(), "bias": fold.bias()}
        alike = [own for own in free if own["weight"].value.shape == source.value.shape]
        own = min(alike, key=lambda each: _errors(folded, each), default=None)
        if own and min(_errors(folded, own)) >= FOLDED_WEIGHT:
            # In a graph it cannot be a port's own layer, so with wrong values its name will do.
            paths = source.owner.path, fold.norm["mean"].owner.path
            owners = ((each, each["weight"].owner) for each in alike)
            own = next((each for each, m in owners if m.is_graph and m.path in paths), None)
        if own is None or source in links or own["weight"] in links:
            continue
        unfolded = {part: weight.value.read() for part, weight in fold.layer.items()}
        unfolded.setdefault("bias", np.zeros_like(folded["bias"]))
        if max(_errors(unfolded, own)) >= min(FOLDED_WEIGHT, max(_errors(folded, own))):
            free.remove(own)
            others = [w for w in (*fold.norm.values(), *fold.layer.values()) if w is not source]
            links.add(Link(own["weight"], [source], "folded", is_certain=True, fold=fold))
            links.add(Link(own["bias"], others, "folded", is_certain=True, fold=fold))


def _errors(expected: Mapping[str, Array], own: Mapping[str, Weight]) -> list[float]:
    """The smaller first, so that a layer with one wrong weight is still found by the other."""
    errors = [sampled_error(expected[part], own[part].value.read()) for part in own]
    is_telling = expected["bias"].any()
    return sorted(errors) if is_telling else [max(errors)] * 2


def _by_role(module: Module) -> dict[str, Weight]:
    roles = ((role(each), each) for each in module.weights)
    return {part: weight for (stem, part), weight in roles if not stem}


def _count_norms(structure: Structure) -> int:
    return sum(role(each)[1] == "variance" for each in structure.weights)


def _folds(calls: list[Call]) -> Iterator[Fold]:
    for first, second in pairwise(call for call in calls if call.module.weights):
        layer, norm = _by_role(first.module), _by_role(second.module)
        is_fed = not set(first.outputs.values()).isdisjoint(second.inputs.values())
        eps = second.module.settings.get("eps")
        if "weight" in layer and {"mean", "variance"} <= norm.keys() and not second.module.training:
            shape = layer["weight"].value.shape
            if is_fed and eps is not None and shape[1:] and shape[:1] == norm["mean"].value.shape:
                yield Fold(layer, norm, eps)
