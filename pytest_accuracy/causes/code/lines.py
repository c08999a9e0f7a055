"""Finds the guilty line of a segment, and says what is wrong on it."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pytest_accuracy.causes.code.edits import brief
from pytest_accuracy.causes.code.matching import Matching, matchings
from pytest_accuracy.causes.code.relations import Fit, fit_relation
from pytest_accuracy.causes.code.substitution import Blame, blame, by_line
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import capitalized, joined, say, sentences
from pytest_accuracy.numerics.dtypes import widen
from pytest_accuracy.results.causes import LONGEST_SUMMARY
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.code import Definition, Place

PREPROCESSING = ("flipped", "per_channel", "scaled", "affine", "shifted", "transposed")


@dataclass(frozen=True)
class Line:
    """What is known about the guilty line before any edit is tried."""

    matching: Matching
    blame: Blame | None
    fit: Fit | None
    not_finite: tuple[Operation, str] | None
    """The operation that made the first NaN or Inf, and a sentence on it."""


@once_per_fault
def guilty_line(fault: LayerFault) -> Line:
    matching = matchings(fault)[-1]
    found = blame(matching.fault, matching)
    not_finite = _first_not_finite(matching) if fault.boundary.distance.problem else None
    return Line(matching, found, fit_relation(matching.fault, matching, found), not_finite)


def describe_line(line: Line) -> Hypothesis:
    matching, found, fit, fault = line.matching, line.blame, line.fit, line.matching.fault
    places = places_of(fault, matching, found)
    code = _quote(fault, places[0]) if places else None
    where = say("causes.here")
    if code:
        is_exact = fit is not None and not fit.is_of_input
        where = say("causes.in_code" if is_exact else "causes.at_or_before_code", code=brief(code))
    mistake: object = places[0] if places else fault.segment.scope.module.type
    summary = _divergence(fault, matching, found, where)
    hint = say("causes.compare_line", at=_baseline_place(fault, found))
    if fit:
        summary = say("causes.first_wrong_value", where=where, sentence=fit.sentence)
        hint = capitalized(say("common.full_stop", text=fit.relation.undo))
    if line.not_finite:
        operation, sentence = line.not_finite
        places, mistake = operation.places[:1] + places, operation.place
        summary = say("causes.baseline_is_finite", sentence=sentence)
    number, total = len(matching.suspects), len(matching.target.results)
    return Hypothesis(
        kind="code",
        mistake=(mistake,),
        domain="data" if _is_preprocessing(fault, fit) else "model",
        summary=summary,
        hint=hint,
        places=places,
        seen_as=fault,
        evidence=[say("causes.unmatched_values", suspects=number, total=total)],
    )


def with_baselines_steps(line: Line, located: Hypothesis) -> Hypothesis:
    fault = line.matching.fault
    if not (steps := line.matching.steps_only_in_baseline(fault.expected)):
        return located
    own = fault.segment.baseline_call.module
    doers = (s.module.type if s.module.builtin and s.module is not own else s.word for s in steps)
    names = ", ".join(list(dict.fromkeys(doers))[:4])
    at = f" ({fault.sources.name(steps[0].place)})" if steps[0].place else ""
    sentence = say("causes.only_baseline_runs", names=names, at=at)
    fits = len(located.summary) + len(sentence) < LONGEST_SUMMARY
    summary = sentences(located.summary, sentence) if fits else located.summary
    return replace(located, summary=summary, evidence=[*located.evidence, sentence])


def places_of(fault: LayerFault, matching: Matching, found: Blame | None) -> list[Place]:
    """The blamed line; with no operation to blame, the call that got the wrong value."""
    call = fault.boundary.slot.call
    if found and found.place:
        # With two faults in one segment only the later line closes the gap.
        first = by_line(matching)[0][0].operation.place
        return [found.place] if found.swaps or first is None else [first, found.place]
    if fault.boundary.slot.end == "input" and call.site:
        return [call.site]
    if function := own_function(fault):
        return [Place(function.file, function.last_line)]
    return call.module.built_at[:1]


def own_function(fault: LayerFault) -> Definition | None:
    """The forward method that passed the wrong tensor on, or returned it."""
    call = fault.boundary.slot.call
    module = (call.parent or call).module if fault.boundary.slot.end == "input" else call.module
    return fault.target.code_of(module).forward


def _quote(fault: LayerFault, place: Place) -> str | None:
    file = fault.sources.file(place.file)
    statement = file.enclosing(place.line)[-1:] if file else []
    return ast.unparse(statement[0]).partition("\n")[0] if statement else None


def _divergence(fault: LayerFault, matching: Matching, found: Blame | None, where: str) -> str:
    if fault.boundary.has_other_shape:
        call, end, _ = fault.boundary.slot
        shapes = say(
            "causes.two_shapes", target=matching.wrong.shape, baseline=fault.expected.shape
        )
        layer = call.module.type
        return say("causes.shapes_diverge", where=where, end=end, type=layer, shapes=shapes)
    steps = ""
    if found and found.swaps:
        target, baseline = (each.operation.word for each in next(iter(found.swaps.items())))
        if target != baseline:
            steps = say("causes.last_operations", target=target, baseline=baseline)
    return say("causes.values_diverge", error=figure(fault.error), where=where, steps=steps)


def _baseline_place(fault: LayerFault, found: Blame | None) -> str:
    place = next(iter(found.swaps.values())).operation.place if found and found.swaps else None
    return say("common.at_place", places=fault.sources.name(place)) if place else ""


def _is_preprocessing(fault: LayerFault, fit: Fit | None) -> bool:
    """The model changed its own input before any layer saw it."""
    call = fault.boundary.slot.call
    is_first = fault.boundary.slot.end == "input" and call.position == len(list(call.lineage())) - 1
    is_first &= fault.expected.shape in (v.shape for v in fault.segment.scope.inputs.values())
    return is_first and fit is not None and fit.relation.kind in PREPROCESSING


def _first_not_finite(matching: Matching) -> tuple[Operation, str] | None:
    """The operation that made the first NaN, or else Inf, and a sentence with its operands."""
    for test, word in ((np.isnan, "NaN"), (np.isinf, "Inf")):
        for result in matching.suspects:
            operation, made = result.operation, widen(result.value.read())
            inputs = [widen(value.read()) for value in operation.inputs.values()]
            if test(made).any() and not any(test(each).any() for each in inputs):
                at = np.unravel_index(test(made).argmax(), made.shape)
                operands = [_operand(each, made.shape, at) for each in inputs]
                operands += [f"{v:g}" for v in operation.scalars.values() if type(v) is float]
                name, given = operation.name, joined("common.and", operands)
                sentence = say("causes.first_not_finite", name=name, value=word, operands=given)
                return operation, sentence
    return None


def _operand(array: Any, shape: tuple[int, ...], at: Any) -> str:
    try:
        return f"{np.broadcast_to(array, shape)[at]:.4g}"
    except ValueError:
        return say("causes.value_range", min=array.min(), max=array.max())
