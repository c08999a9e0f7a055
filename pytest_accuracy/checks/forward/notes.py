"""What differs, or went uncompared, without being a fault on these inputs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.catalogue import layers
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.numerics.dtypes import is_float, widen
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.traces.structure import Module, is_saved

NO_EFFECT = "On these inputs it has no effect beyond rounding."


def notes(measurement: Measurement) -> Iterator[str]:
    differing = measurement.having("fault", "accepted", "ignored", "untrusted", "inherited")
    scopes = {measurement.scope_of(each).module for each in differing}
    blamed = scopes.union(*(scope.children for scope in scopes))
    yield from _about_baseline(measurement)
    yield from _settings(measurement, blamed)
    yield from _weights(measurement, blamed)
    if moved := [each for each in measurement.having("boundary") if not each.follows_other_shape]:
        names = name_modules(each.counterpart.slots[0].call.module.path for each in moved)
        yield (
            f"Tensors at {names} differ, but the enclosing code agrees: the port draws these "
            "boundaries elsewhere, or they have no effect with these inputs and weights."
        )
    yield from _outputs(measurement)
    if measurement.faults and not measurement.sides.isolates:
        yield (
            "Both sides ran freely, so layers after the first fault inherit its error and are not "
            "judged. A fault there that is not much larger shows once the first is fixed."
        )


def _about_baseline(measurement: Measurement) -> Iterator[str]:
    baseline = measurement.sides.baseline
    if baseline.structure.root.training:
        yield "The baseline is in training mode. If that is not meant, put it in eval mode."
    for name, value in baseline.calls[0].outputs.items():
        if is_float(value.dtype) and (nans := int(np.isnan(widen(value.read())).sum())):
            yield f"The baseline's {name or 'output'} has {count(nans, 'NaN')}: check it first."


def _settings(measurement: Measurement, blamed: set[Module]) -> Iterator[str]:
    alike = defaultdict(list)
    pairs = {call.module: each.call.module for call, each in measurement.partners.items()}
    for ours, theirs in pairs.items():
        if ours in blamed:
            continue
        if ours.training != theirs.training and not ours.children:
            alike["The sides are in different modes (training and eval)"].append(theirs.path)
        if ours.builtin and layers.kind_of(ours) == layers.kind_of(theirs):
            is_fused = any(link.fusion for link in measurement.sides.links.of(ours))
            differing = {} if is_fused else layers.differing_arguments(theirs, ours)
            for name, (wanted, found) in differing.items():
                words = f"{ours.type} has {name}={found!r} for the baseline's {wanted!r}"
                alike[words].append(theirs.path)
    for words, paths in alike.items():
        yield f"{words} in {name_modules(paths)}. {NO_EFFECT}"


def _weights(measurement: Measurement, blamed: set[Module]) -> Iterator[str]:
    sides, links = measurement.sides, measurement.sides.links
    if sides.settings.weights == "check":
        others = (link for link in links.by_target.values() if link.target.owner not in blamed)
        if differing := [link.target.path for link in others if weight_error(link)]:
            yield f"The weights {name_modules(differing)} differ from the baseline's. {NO_EFFECT}"
    else:
        yield (
            f"The target ran on the baseline's weights (weights={sides.settings.weights!r}), "
            "so this says nothing of your checkpoint or its converter."
        )
    for side, structure in (
        ("baseline", sides.baseline.structure),
        ("target", sides.target.structure),
    ):
        if alone := [w.path for w in structure.weights if is_saved(w) and w not in links]:
            advice = " If they are as initialised, weights='random' shows whether they matter."
            is_hidden = side == "baseline" and sides.settings.weights == "copy"
            yield f"Only the {side} has the weights {name_modules(alone)}.{advice * is_hidden}"


def _outputs(measurement: Measurement) -> Iterator[str]:
    compared = {
        "baseline": {each.counterpart.slots[0].name for each in measurement.finals},
        "target": {each.slot.name for each in measurement.finals},
    }
    ours = [b.counterpart.slots[0].name for b in measurement.finals if b.slot.name[:1].isdigit()]
    if ours != [name for name in measurement.sides.baseline.calls[0].outputs if name in ours]:
        yield f"The target's tuple has the baseline's outputs in another order: {', '.join(ours)}."
    missing = set(measurement.missing_outputs)
    roots = measurement.sides.baseline.calls[0], measurement.calls[0]
    for (side, names), root in zip(compared.items(), roots, strict=True):
        if alone := [name or "its tensor" for name in root.outputs if name not in names | missing]:
            yield f"Not compared, since only the {side} returns it: {name_modules(alone)}."
