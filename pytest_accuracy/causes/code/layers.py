"""Brings the fault of a layer to the search for its cause in the code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from pytest_accuracy.causes import casts, randomness, registry, weights
from pytest_accuracy.causes.attributes import baseline_numbers
from pytest_accuracy.causes.code import routing
from pytest_accuracy.causes.code.difference import WrongValue
from pytest_accuracy.causes.code.matching import Matching, matchings
from pytest_accuracy.causes.code.search import Search
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.dtypes import widen
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import Ability

SEARCHES = 40
"""Guesses from this order on trace the code, and look into enclosing calls themselves."""
PREPROCESSING = ("flipped", "per_channel", "scaled", "affine", "shifted", "transposed")


@register("guess", order=20, only=LayerFault, most=None)
def known_edits(fault: LayerFault) -> Iterator[Hypothesis]:
    """The edits that fixed other faults. If an input of the segment was not replaced, the edited
    code may have made it, so they are tried in the enclosing call too.
    """
    proven = (each.hypothesis for each in fault.lab.findings if each.status == "validated")
    edits = {id(h.changes): h for h in proven if any(isinstance(c, EditSource) for c in h.changes)}
    reach: LayerFault | None = fault
    while reach and edits:
        yield from (replace(each, seen_as=reach) for each in edits.values())
        scope = reach.segment.scope
        replaced = [each for each in fault.measurement.at(scope, "input") if each.replaced_as]
        reach = reach.enclosing() if len(replaced) < len(scope.inputs) else None


@register("guess", order=21, only=LayerFault)
def as_in_earlier_layers(fault: LayerFault) -> Iterator[Hypothesis]:
    """A line that no edit fixes is searched for in two repeats of a block, not in all of them."""
    earlier = [
        each.hypothesis
        for each in fault.lab.findings
        if each.status != "refuted" and _code_of(each.fault) == _code_of(fault)
    ]
    if len(earlier) >= 2 and {each.key for each in earlier} == {earlier[0].key}:
        yield from (replace(h, changes=()) for h in earlier[:1] if h.kind in ("code", "condition"))


def _code_of(fault: Fault) -> object:
    """Equal for the same segment of every repeat of a block."""
    assert isinstance(fault, LayerFault)
    (call, end, name), segment = fault.boundary.slot, fault.segment
    site = end == "input" and call.site
    return segment.scope.module.type, segment.is_joined, call.module.type, site, end, name


@once_per_fault
def search_in(fault: LayerFault) -> Search | None:
    """In the fault's own segment."""
    if (wrong := fault.traced().result) is None:
        return None
    can_rerun, module = fault.baseline.can(Ability.RERUN), fault.segment.baseline_call.module
    code = WrongValue(
        fault=fault,
        wrong=wrong,
        right=fault.expected,
        run_target=fault.rerun,
        run_baseline=fault.segment.rerun_baseline if can_rerun else None,
        baseline_operations=fault.baseline_operations,
        target_operations=fault.traced().operations,
        known=_known(fault),
        inputs=fault.measurement.calls[0].inputs,
        numbers=baseline_numbers(fault.baseline_operations, module),
    )
    return Search.of(code)


def _known(fault: LayerFault) -> dict[str, Value]:
    """The values that a forgotten term could be, nearest first."""
    scope, end = fault.segment.baseline_call, fault.boundary.match.slots[0].call
    named = {say("causes.the_input", name=name): value for name, value in scope.inputs.items()}
    named |= {say("causes.the_weight", name=w.name): w.value for w in scope.module.weights}
    before = [call for call in scope.children if end is scope or call.position < end.position]
    for call in reversed(before):
        for kind, values in (("causes.output_of", call.outputs), ("causes.fed_to", call.inputs)):
            for value in list(values.values())[:1]:
                if value not in named.values():
                    named[say(kind, layer=call.module.name)] = value
    return named


@register("guess", order=45, only=LayerFault)
def settings_further_out(fault: LayerFault) -> Iterator[Hypothesis]:
    """An input that could not be replaced, such as a rotary table, has settings behind it too."""
    for matching in matchings(fault)[1:][-1:]:
        outer = matching.fault
        makers = {each.operation.module for each in matching.suspects} - {*fault.modules}
        found = chain(registry.differences(outer), registry.guesses(outer, before=SEARCHES))
        own = (each for each in found if each.changes and each.module in (None, *makers))
        yield from (replace(each, seen_as=outer) for each in own)


@register("guess", order=49, only=LayerFault, most=None)
def omitted_arguments(fault: LayerFault) -> Iterator[Hypothesis]:
    """If the baseline's layer is given a tensor that the target's is not, look at its caller."""
    call = fault.segment.scope
    has_fewer = len(set(call.inputs.values())) < len(
        set(fault.segment.baseline_call.inputs.values())
    )
    outer = fault.enclosing() if has_fewer and None in call.options.values() else None
    with suppress(ModelCrashed):  # The enclosing call may not run out of its context.
        if search := outer and search_in(outer):
            yield from search.other_arguments()


@register("guess", order=50, only=LayerFault, most=None)
def edits(fault: LayerFault) -> Iterator[Hypothesis]:
    if not matchings(fault):
        return
    matching = matchings(fault)[-1]
    search = search_in(matching.fault)
    yield from search.other_loops() if search else ()
    if order := routing.layers_out_of_order(matching):
        yield order
    if search:
        yield from (in_its_layer(matching, search, each) for each in search.edits())


@register("guess", order=70, only=LayerFault)
def places(fault: LayerFault) -> Iterator[Hypothesis]:
    random = randomness.observed(fault)
    if not matchings(fault):
        yield from filter(None, [random])
        return
    matching = matchings(fault)[-1]
    yield from filter(None, [routing.swapped_outputs(matching, _last_place(matching))])
    search = search_in(matching.fault)
    for each in search.places() if search else [_without_source(matching)]:
        if random and not each.places:
            yield random
        each = replace(each, evidence=[*each.evidence, *(random.evidence if random else ())])
        if found := _first_not_finite(matching):
            operation, sentence = found
            summary = say("causes.baseline_is_finite", sentence=sentence)
            each = replace(each, summary=summary, places=[*operation.places[:1], *each.places])
        yield replace(each, domain="data") if search and _is_preprocessing(search) else each


def in_its_layer(matching: Matching, search: Search, edit: Hypothesis) -> Hypothesis:
    fault, summary = matching.fault, edit.summary
    if edit.kind == "code_branch" and fault.sides.settings.stateful:
        # The earlier calls may need the other branch, and they cannot be made again.
        changes = [replace(each, is_fix=False) for each in edit.changes]
        edit = replace(edit, changes=changes, hint=say("causes.fix_condition"))
        summary = search.line.summary
    domain = "data" if _is_preprocessing(search) else edit.domain
    if edit.domain == "model" and (found := _first_not_finite(matching)):
        summary = sentences(summary, say("common.full_stop", text=found[1]))
    if unstable := casts.unstable_formula(fault):
        domain, summary = unstable.domain, unstable.summary
    if random := randomness.observed(fault):
        domain, summary = "config", sentences(summary, random.summary)
    scope = fault.segment.scope.module
    return replace(
        edit, summary=summary, domain=domain, is_unaffected=lambda m: m.type != scope.type
    )


def _without_source(matching: Matching) -> Hypothesis:
    """For a framework's own layer, or code in a notebook."""
    fault, places = matching.fault, _last_place(matching)
    call, end, _ = fault.boundary.slot
    if call.module.builtin and (weight := next(iter(weights.differences(fault)), None)):
        hint = say("causes.weights_in_another_form")
        return replace(
            weight,
            kind="weight_form",
            mistake=(call.module.type,),
            hint=hint,
            changes=(),
            weights={},
        )
    first = next((each.operation for each in matching.suspects), None)
    places = [*(first.places[:1] if first else ()), *places]
    summary = say(
        "causes.tensor_diverges", end=end, type=call.module.type, error=figure(fault.error)
    )
    if fault.boundary.has_other_shape:
        summary = say(
            "causes.shapes_differ", target=matching.wrong.shape, baseline=fault.expected.shape
        )
    if steps := matching.steps_only_in_baseline(fault.expected):
        names = ", ".join(list(dict.fromkeys(each.word for each in steps))[:4])
        summary = sentences(summary, say("causes.steps_missing", names=names))
    return Hypothesis(
        kind="code",
        mistake=(places[0] if places else fault.segment.scope.module.type,),
        domain="model",
        summary=summary,
        hint=say("causes.compare_line", at=""),
        places=places,
    )


def _last_place(matching: Matching) -> list[Place]:
    """The call that got the wrong tensor, or the end of the method that returned it."""
    call, end, _ = matching.fault.boundary.slot
    if end == "input" and call.site:
        return [call.site]
    module = (call.parent or call).module if end == "input" else call.module
    if function := matching.fault.target.code_of(module).forward:
        return [Place(function.file, function.last_line)]
    return call.module.built_at[:1]


def _is_preprocessing(search: Search) -> bool:
    """The model changed its own input before any layer saw it."""
    fault, relation = search.difference.fault, search.wording.relation
    assert isinstance(fault, LayerFault)
    call = fault.boundary.slot.call
    is_first = fault.boundary.slot.end == "input" and call.position == len(list(call.lineage())) - 1
    is_first &= fault.expected.shape in (v.shape for v in fault.segment.scope.inputs.values())
    return is_first and relation is not None and relation.kind in PREPROCESSING


def _first_not_finite(matching: Matching) -> tuple[Operation, str] | None:
    """The operation that made the first NaN, or else Inf, and a sentence with its operands."""
    if matching.fault.boundary.distance.problem != "nan":
        return None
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
