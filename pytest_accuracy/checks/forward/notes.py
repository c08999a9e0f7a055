"""What differs, or went uncompared, without being a fault on these inputs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.catalogue import layers
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.dtypes import is_float, widen
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.traces.structure import Module


def notes(measurement: Measurement) -> Iterator[str]:
    differing = measurement.having("fault", "accepted", "ignored", "untrusted", "inherited")
    scopes = {measurement.scope_of(each).module for each in differing}
    blamed = scopes.union(*(scope.children for scope in scopes))
    yield from _about_baseline(measurement)
    yield from _settings(measurement, blamed)
    yield from _weights(measurement, blamed)
    if moved := [each for each in measurement.having("boundary") if not each.follows_other_shape]:
        names = name_modules(each.match.slots[0].call.module.path for each in moved)
        yield say("forward.moved_boundaries", modules=names)
    yield from _outputs(measurement)
    if measurement.faults and not measurement.sides.isolates:
        yield say("forward.ran_freely")


def _about_baseline(measurement: Measurement) -> Iterator[str]:
    baseline = measurement.sides.baseline
    if baseline.structure.root.training:
        yield say("forward.baseline_in_training")
    for name, value in baseline.calls[0].outputs.items():
        if is_float(value.dtype) and (nans := int(np.isnan(widen(value.read())).sum())):
            output = name or say("forward.output")
            yield say("forward.baseline_not_finite", name=output, nans=count(nans, "NaN"))


def _settings(measurement: Measurement, blamed: set[Module]) -> Iterator[str]:
    alike = defaultdict(list)
    for target, baseline in measurement.called_matches.items():
        if target in blamed:
            continue
        if target.training != baseline.training and not target.children:
            alike[say("forward.modes_differ")].append(baseline.path)
        is_fused = any(link.fusion for link in measurement.sides.links.of(target))
        if target.builtin and layers.kind_of(target) == layers.kind_of(baseline) and not is_fused:
            for name, (wanted, found) in layers.differing_arguments(baseline, target).items():
                words = say(
                    "forward.setting_differs",
                    type=target.type,
                    name=name,
                    found=found,
                    wanted=wanted,
                )
                alike[words].append(baseline.path)
    for words, paths in alike.items():
        yield say("forward.dormant_difference", difference=words, modules=name_modules(paths))


def _weights(measurement: Measurement, blamed: set[Module]) -> Iterator[str]:
    sides, links = measurement.sides, measurement.sides.links
    if sides.settings.weights == "check":
        others = (link for link in links.by_target.values() if link.target.owner not in blamed)
        if differing := [link.target.path for link in others if weight_error(link)]:
            yield say("forward.weights_differ", weights=name_modules(differing))
    else:
        yield say("forward.ran_on_baselines_weights", weights=sides.settings.weights)
    for side, runner in (("baseline", sides.baseline), ("target", sides.target)):
        if alone := [weight.path for weight in links.unpaired(runner.structure)]:
            note = say("forward.one_sided_weights", side=side, weights=name_modules(alone))
            is_hidden = side == "baseline" and sides.settings.weights == "copy"
            yield sentences(note, say("forward.try_random_weights") if is_hidden else None)


def _outputs(measurement: Measurement) -> Iterator[str]:
    compared = {
        "baseline": {each.match.slots[0].name for each in measurement.finals},
        "target": {each.slot.name for each in measurement.finals},
    }
    order = [b.match.slots[0].name for b in measurement.finals if b.slot.name[:1].isdigit()]
    if order != [name for name in measurement.sides.baseline.calls[0].outputs if name in order]:
        yield say("forward.tuple_reordered", order=", ".join(order))
    missing = set(measurement.missing_outputs)
    roots = measurement.sides.baseline.calls[0], measurement.calls[0]
    for (side, names), root in zip(compared.items(), roots, strict=True):
        if alone := [name for name in root.outputs if name not in names | missing]:
            outputs = name_modules(name or say("forward.its_tensor") for name in alone)
            yield say("forward.one_sided_output", side=side, outputs=outputs)
