"""Tests the weights and the nodes of an exported graph, and says what is known of a function."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pytest_accuracy.causes import mode, weights
from pytest_accuracy.causes.exports import nodes
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.runner import Ability
from pytest_accuracy.traces.structure import Weight


def of_graph(fault: LayerFault) -> list[Finding]:
    return prove(fault, _weights(fault), nodes.guesses(fault), partial(nodes.unexplained, fault))


def _weights(fault: LayerFault) -> Iterator[Hypothesis]:
    for found in weights.differences(fault):
        loads = (each for each in found.changes if isinstance(each, LoadWeights))
        for weight in [weight for each in loads for weight in each.values][:1]:
            summary = sentences(found.summary, where_stored(weight))
            if found.kind.endswith(("changed", "not_loaded", "computed")):
                found = replace(found, hint=say("exports.export_same_weights"))
            else:
                found = replace(found, hint=say("exports.export_or_convert", hint=found.hint))
            yield replace(found, summary=summary, places=())


def where_stored(weight: Weight) -> str | None:
    if weight.stored_as is None:
        return None
    return say("exports.stored_as", initializer=weight.stored_as[0], node=weight.stored_as[1])


def of_function(fault: LayerFault) -> list[Finding]:
    """Where either side is one, there are no layers to pair."""
    boundary, relation = fault.boundary, None
    if boundary.actual and not boundary.distance.problem and fault.baseline.can(Ability.TENSORS):
        relation = relate(fault.expected, boundary.actual.read(), fault.limit)
    function = next(s for s in (fault.target, fault.baseline) if s.structure.root.is_function)
    hypothesis = Hypothesis(
        kind="only_outputs",
        mistake=(function.side, function.structure.root.type),
        domain="model",
        summary=sentences(
            fault.measured()[0], say("causes.it_is", words=relation.words) if relation else None
        ),
        hint=say("exports.return_model_itself", side=function.side),
        checks=[say("exports.cannot_look_inside", name=function.structure.root.type)],
        confidence=0.1,
    )
    modes = () if function is fault.target else mode.differences(fault)
    return prove(fault, modes, otherwise=lambda _obstacle: hypothesis)
