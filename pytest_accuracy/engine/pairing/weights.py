"""Pairs weights: by the user's mapping, by value, by name, and last by structure."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from math import prod

import numpy as np

from pytest_accuracy.engine.pairing.folding import link_folded
from pytest_accuracy.engine.pairing.forks import Tracer, branches
from pytest_accuracy.engine.pairing.links import Link, Links
from pytest_accuracy.engine.pairing.names import Names, is_telling, pair_names
from pytest_accuracy.engine.pairing.structural import link_by_structure
from pytest_accuracy.numerics.layouts import squeezed
from pytest_accuracy.results.text import LAYER_NUMBER
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.structure import Module, Structure, Weight, is_saved, role


def pair_weights(
    baseline: Structure,
    baseline_calls: list[Call],
    target: Structure,
    survey_target: Callable[[], list[Call]],
    mapping: Mapping[str, str],
    is_loaded: bool,
    tracers: tuple[Tracer, Tracer] = (lambda _: [], lambda _: []),
) -> tuple[Links, Names]:
    """`survey_target` costs a forward pass, so it is called only if names and values fall short."""
    links = Links(_transposed(baseline, baseline_calls) | _transposed(target, []))
    names = pair_names(baseline, target, mapping, links)
    if is_loaded:
        link_folded(baseline, baseline_calls, target, links)
    by_value = _in_numbered_order(_equal_values(baseline, target, links)) if is_loaded else {}
    for module, match in names.equal.items():
        for link in links.by_role(match, module, "name"):
            equal = by_value.get(link.target)
            if equal and equal.sources == link.sources:
                link.method, link.is_certain = "name and value", True
            elif equal and not is_telling(module):
                continue
            elif not is_loaded:
                link.is_certain = is_telling(module)
            _add_if_free(link, links)
    for link in by_value.values():
        _add_if_free(link, links)
    _link_siblings(links)
    if links.unpaired(baseline) and links.unpaired(target):
        target_calls = survey_target()
        links.transposed |= _transposed(target, target_calls)
        link_by_structure(baseline, baseline_calls, target, target_calls, links, is_loaded)
        _note_guesses(links, baseline_calls, target_calls, tracers)
    _link_constants(baseline, target, links)
    return links, names


def _note_guesses(
    links: Links,
    baseline_calls: list[Call],
    target_calls: list[Call],
    tracers: tuple[Tracer, Tracer],
) -> None:
    guesses = [link for link in links.by_target.values() if link.method == "structure"]
    alike = Counter((role(k.target), links.shape(k.target)) for k in guesses)
    links.is_on_trial = max(alike.values(), default=0) > 1
    paired = {w for k in links.by_target.values() if k.method != "structure" for w in k.sources}
    sources = {c.module for c in baseline_calls if set(filter(is_saved, c.module.weights)) - paired}
    links.branches = branches(baseline_calls, sources, tracers[0])
    links.branches |= branches(target_calls, {k.target.owner for k in guesses}, tracers[1])


def _add_if_free(link: Link, links: Links) -> None:
    if link.target not in links and link.sources[0] not in links:
        links.add(link)


def _transposed(structure: Structure, calls: list[Call]) -> set[Module]:
    """The modules that store their matrix as (in, out). Only a matrix that is not square shows
    that, so the other modules of its class are taken to do the same.
    """
    widths = {
        call.module: next(iter(call.outputs.values())).shape[-1:]
        for call in calls
        if call.outputs and not call.children
    }
    types = set()
    for module in structure.modules:
        shapes = {role(weight): weight.value.shape for weight in module.weights}
        matrix = shapes.get(("", "weight"), ())
        outputs = shapes.get(("", "bias"))
        if outputs is None and "embed" not in module.type.lower():
            outputs = widths.get(module)
        if len(matrix) == 2 and _is_users(module) and outputs == matrix[1:] != matrix[:1]:
            types.add(module.type)
    return {module for module in structure.modules if module.type in types and _is_users(module)}


def _is_users(module: Module) -> bool:
    return not module.builtin or module.is_graph


def _equal_values(baseline: Structure, target: Structure, links: Links) -> dict[Weight, Link]:
    """Only values that one weight alone has, on each side, prove a pair."""
    sources, found = _by_fingerprint(baseline), {}
    for fingerprint, weights in _by_fingerprint(target).items():
        is_unique = len(weights) == len(sources.get(fingerprint, ())) == 1
        if is_unique and (link := links.between(sources[fingerprint][0], weights[0], "value")):
            found[link.target] = link
    return found


def _in_numbered_order(found: dict[Weight, Link]) -> dict[Weight, Link]:
    """If "body.N.fc" is paired with "blocks.N.linear" over the same numbers, equal numbers are
    paired. Two layers that were loaded in each other's place then show as a fault.
    """
    families = defaultdict(list)
    for link in found.values():
        paths = link.target.path, link.sources[0].path
        families[tuple(LAYER_NUMBER.sub("*", path) for path in paths)].append(link)
    for family in families.values():
        sources = {tuple(LAYER_NUMBER.findall(k.sources[0].path)): k.sources[0] for k in family}
        by_numbers = {tuple(LAYER_NUMBER.findall(link.target.path)): link for link in family}
        if by_numbers.keys() != sources.keys():
            continue
        for numbers, link in by_numbers.items():
            source = sources[numbers]
            if source is not link.sources[0] and source.value.shape == link.sources[0].value.shape:
                link.sources, link.method = [source], "number"
    return found


def _by_fingerprint(structure: Structure) -> dict[tuple[float, ...], list[Weight]]:
    """Reads the corners and the middle of each weight, which a transposition leaves in place."""
    groups = defaultdict(list)
    for weight in filter(is_saved, structure.weights):
        if shape := weight.value.shape:
            array = weight.value.read()
            places = {tuple((size - 1) * step // 8 for size in shape) for step in range(9)}
            values = sorted(float(np.real(array[place])) for place in places if prod(shape))
            if len(set(values)) > 1:
                groups[(prod(shape), *values)].append(weight)
    return groups


def _link_siblings(links: Links) -> None:
    """A layer that is paired through one of its weights brings the others along."""
    for link in list(links.by_target.values()):
        if not (link.fusion or link.fold):
            for other in links.by_role(link.sources[0].owner, link.target.owner, link.method):
                if role(other.target)[0] == role(link.target)[0]:
                    _add_if_free(other, links)


def _link_constants(baseline: Structure, target: Structure, links: Links) -> None:
    """Pairs what is left, such as tensors that no checkpoint holds: as their layers are paired, by
    name, or else by shape.
    """
    layers = [
        (k.sources[0].owner, k.target.owner) for k in links.by_target.values() if not k.fusion
    ]
    for layer in dict.fromkeys(layers):
        for link in links.by_role(*layer, "name"):
            if link.target.name == link.sources[0].name:
                _add_if_free(link, links)
    keys: list[Callable[[Weight], object]] = [
        lambda weight: (weight.name, squeezed(weight.value.shape)),
        lambda weight: (weight.kind == "constant", weight.value.shape, weight.value.dtype),
    ]
    for key in keys:
        groups: dict[object, tuple[list[Weight], list[Weight]]] = defaultdict(lambda: ([], []))
        for side, structure in enumerate((baseline, target)):
            for weight in structure.weights:
                if weight not in links:
                    groups[key(weight)][side].append(weight)
        for sources, targets in groups.values():
            if len(sources) == len(targets):
                for source, weight in zip(sources, targets, strict=True):
                    links.add(Link(weight, [source], "name" if key is keys[0] else "structure"))
