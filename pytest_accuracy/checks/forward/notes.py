"""What differs without being a fault on these inputs, and how the check was made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pytest_accuracy.catalogue import layers
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.traces.structure import Module


def notes(measurement: Measurement) -> Iterator[str]:
    sides = measurement.sides
    if sides.baseline.structure.root.training:
        yield say("forward.baseline_in_training")
    yield from _settings(measurement, blamed_modules(measurement))
    if (budget := sides.settings.output_budget) is not None and not sides.quantised:
        yield say("quantisation.only_outputs_judged", budget=budget)
    if sides.settings.weights != "check":
        yield say("forward.ran_on_baselines_weights", weights=sides.settings.weights)
    for side, runner in (("baseline", sides.baseline), ("target", sides.target)):
        called = {call.module for call in (measurement.calls if side == "target" else runner.calls)}
        if (root := runner.structure.root).is_function:
            kind = (
                "exports.onnx_without_layers"
                if runner.structure.framework == "onnx"
                else "exports.only_outputs"
            )
            yield say(kind, side=side, name=root.type)
        unpaired = [] if sides.has_function else sides.links.unpaired(runner.structure)
        if sides.has_graph and (alone := [w.path for w in unpaired if not w.tied_to]):
            yield say("exports.folded_weights", side=side, weights=name_modules(alone))
        elif idle := [w.path for w in unpaired if w.owner not in called]:
            yield say("warnings.one_sided_weights", side=side, weights=name_modules(idle))
        modules = (each for each in runner.structure.modules if each in called)
        if scripts := [each.path for each in modules if each.is_torchscript]:
            yield say("forward.torchscript", side=side, modules=name_modules(scripts))
    moved = [b for b in measurement.having("boundary") if not (b.follows_other_shape or b.is_final)]
    if moved and sides.settings.layers:
        names = name_modules(each.match.slots[0].call.module.path for each in moved)
        yield say("forward.moved_boundaries", modules=names)
    if padding := measurement.limits.padding:
        gaps = (measurement.plain.distances.get(each.slot.key) for each in measurement.finals)
        error = max((gap.with_padding for gap in gaps if gap), default=0.0)
        yield say("forward.padding_left_out", mask=padding.mask, error=figure(error))
    if measurement.faults and not sides.isolates:
        yield say("forward.ran_freely")


def blamed_modules(measurement: Measurement) -> set[Module]:
    """The target's modules whose differences are told elsewhere, such as in a cause."""
    differing = measurement.having("fault", "accepted", "ignored", "untrusted", "inherited")
    scopes = {
        measurement.scope_of(each).module
        for each in differing
        if not each.is_final or each.state == "fault"
    }
    return scopes.union(*(scope.children for scope in scopes))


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
