"""Pairs a layer into which a batch norm has been folded, as exporters and quantisers do."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from pytest_accuracy.engine.pairing.links import Fold, Link, Links
from pytest_accuracy.numerics.difference import sampled_error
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
    for fold in dict.fromkeys(_folds(calls)):
        source = fold.layer["weight"]
        folded, unfolded = fold.weight(), source.value.read()
        alike = (own for own in free if own["weight"].value.shape == source.value.shape)
        errors = [(sampled_error(folded, own["weight"].value.read()), own) for own in alike]
        error, own = min(errors, key=lambda each: each[0], default=(FOLDED_WEIGHT, {}))
        if error >= FOLDED_WEIGHT or source in links:
            continue
        # Without a scale of its own a norm may fold to nearly nothing, so the bias counts too.
        bias = own["bias"].value.read()
        before = fold.layer["bias"].value.read() if "bias" in fold.layer else None
        is_unfolded = sampled_error(unfolded, own["weight"].value.read()) <= error and (
            before is None or sampled_error(before, bias) < sampled_error(fold.bias(), bias)
        )
        if not is_unfolded and own["weight"] not in links:
            free.remove(own)
            others = [w for w in (*fold.norm.values(), *fold.layer.values()) if w is not source]
            links.add(Link(own["weight"], [source], "folded", is_certain=True, fold=fold))
            links.add(Link(own["bias"], others, "folded", is_certain=True, fold=fold))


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
