"""A weight or a layer that only one side has. It is the cause if the sides agree without it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pytest_accuracy.causes.reaches import baseline_modules
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.settings import SIDES, Side
from pytest_accuracy.source import origins
from pytest_accuracy.traces.changes import BypassLayer, Change, LoadWeights
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Module, Weight, is_saved, role


@register("guess", order=38, only=LayerFault)
def of_the_baseline(fault: LayerFault) -> Iterator[Hypothesis]:
    return _weights(fault, "baseline")


# After the edits, since one that drops the step is a fix as well as a proof.
@register("guess", order=58, only=LayerFault)
def others(fault: LayerFault) -> Iterator[Hypothesis]:
    yield from _weights(fault, "target")
    for side in SIDES:
        yield from _layers(fault, side)


def _unpaired(fault: LayerFault, side: Side) -> dict[Module, list[Weight]]:
    """For each module of the segment that has some."""
    modules = baseline_modules(fault) if side == "baseline" else fault.modules
    links = fault.sides.links
    found = {m: [w for w in m.weights if is_saved(w) and w not in links] for m in modules}
    return {module: weights for module, weights in found.items() if weights}


def _weights(fault: LayerFault, side: Side) -> Iterator[Hypothesis]:
    weights = [each for found in _unpaired(fault, side).values() for each in found]
    biases = [each for each in weights if role(each)[1] == "bias"]
    groups = [[each] for each in weights] + [biases] * (len(biases) > 1)
    for group in groups:
        names = joined("common.and", dict.fromkeys(_name(fault, each) for each in group))
        for neutral in (0,) if group[0] in biases else (1, 0):
            values = {w: Value.of(np.full(w.value.shape, neutral, np.float32)) for w in group}
            label = say("causes.set_to_neutral", side=side, names=names, neutral=neutral)
            change = LoadWeights(values, label=label, side=side, is_fix=False)
            kind = "causes.only_baseline_has" if side == "baseline" else "causes.only_target_has"
            what = say("causes.weight_of_shape", names=names, shape=group[0].value.shape)
            yield _hypothesis(
                fault, change, names, say(kind, what=what), _made_at(fault, side, group[0])
            )


def _layers(fault: LayerFault, side: Side) -> Iterator[Hypothesis]:
    scopes = fault.segment.scope.module, *(each.module for each in fault.segment.baseline_calls)
    for module, weights in _unpaired(fault, side).items():
        if module not in scopes and len(weights) == sum(map(is_saved, module.weights)):
            label = say("causes.layer_bypassed", side=side, name=module.name)
            kind = "causes.only_baseline_has" if side == "baseline" else "causes.only_target_has"
            what = say("causes.layer_of_type", name=module.name, type=module.type)
            change = BypassLayer(module, label=label, side=side)
            yield _hypothesis(fault, change, module.name, say(kind, what=what), module.built_at[:1])


def _name(fault: LayerFault, weight: Weight) -> str:
    is_own = weight.owner in (fault.segment.scope.module, fault.segment.baseline_call.module)
    return weight.name if is_own else f"{weight.owner.name}.{weight.name}"


def _without_digits(name: str) -> str:
    return re.sub(r"\d", "", name)


def _made_at(fault: LayerFault, side: Side, weight: Weight) -> list[Place]:
    runner = fault.baseline if side == "baseline" else fault.target
    code = runner.code_of(weight.owner)
    written = not weight.owner.builtin and origins.assignment(fault.sources, code, weight.name)
    return [written.place] if written else weight.owner.built_at[:1]


def _hypothesis(
    fault: LayerFault, change: Change, name: str, summary: str, made_at: list[Place]
) -> Hypothesis:
    """`made_at` is on the side that has it."""
    found = Hypothesis(
        kind="weight_extra",
        mistake=(name,),
        domain="model",
        summary=summary,
        hint=say("causes.remove_extra", name=name),
        changes=[change],
        places=made_at,
    )
    if change.side == "target":
        return found
    module, slot = fault.segment.scope.module, fault.boundary.slot
    code = fault.target.code_of(module)
    built = origins.lines_that_build(fault.sources, module)
    if not module.builtin:
        built = [Place(each.file, each.line) for each in code.constructors[:1]]
        used = slot.call.site if slot.end == "input" else None
        used = used or (code.forward and Place(code.forward.file, code.forward.last_line))
        built += [used] if used else []
    # Such as scale1 and scale2, which are one mistake.
    weights = (w for each in fault.segment.baseline_call.module.walk() for w in each.weights)
    others = {_name(fault, w) for w in weights if w not in fault.sides.links} - {name}
    alike = sorted(each for each in others if _without_digits(each) == _without_digits(name))
    return replace(
        found,
        kind="weight_missing",
        mistake=(module.type, _without_digits(name)),
        summary=sentences(
            summary, say("causes.also_missing", names=", ".join(alike)) if alike else ""
        ),
        hint=say("causes.add_missing", name=name, type=module.type),
        places=built,
        baseline_place=next(iter(made_at), None),
    )
