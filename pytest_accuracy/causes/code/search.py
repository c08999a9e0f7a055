"""From a wrong segment to its line: an edit that closes the gap, or else the line alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pytest_accuracy.causes import randomness
from pytest_accuracy.causes.code import routing
from pytest_accuracy.causes.code.lines import (
    describe_line,
    guilty_line,
    own_function,
    places_of,
    with_baselines_steps,
)
from pytest_accuracy.causes.code.matching import matchings
from pytest_accuracy.causes.code.repairs import repairs
from pytest_accuracy.causes.code.substitution import substituting
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Definition, Place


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
        yield from (replace(each, changes=()) for each in earlier[:1] if each.kind == "code")


def _code_of(fault: Fault) -> object:
    """Equal for the same segment of every repeat of a block."""
    assert isinstance(fault, LayerFault)
    call, end, name = fault.boundary.slot
    return (
        fault.segment.scope.module.type,
        call.module.type,
        end == "input" and call.site,
        end,
        name,
    )


@once_per_fault
def _routed(fault: LayerFault) -> Hypothesis | None:
    matching = matchings(fault)[-1]
    found = routing.found_in(matching, places_of(matching.fault, matching, None))
    return found and replace(found, seen_as=matching.fault)


@register("guess", order=50, only=LayerFault, most=None)
def edits(fault: LayerFault) -> Iterator[Hypothesis]:
    if not matchings(fault):
        return
    if (routed := _routed(fault)) and (routed.changes or routed.kind == "layer_order"):
        yield routed
    line = guilty_line(fault)
    matching, found, fit, located = line.matching, line.blame, line.fit, describe_line(line)
    if any(each.hypothesis.key == located.key for each in fault.lab.findings):
        return  # Every edit of this line has been tried.
    suspects = [*(found.results if found else ()), *matching.suspects]
    operations = [line.not_finite[0]] if line.not_finite else []
    operations += [each.operation for each in suspects]
    sites = [site for operation in operations for site in _sites(operation)]
    if function := own_function(fault):
        sites += [(place, function) for place in places_of(matching.fault, matching, None)]
    last = matching.baseline.maker(Value.of(fault.expected))
    wanted = [*(found.swaps.values() if found else ()), last]
    words = [result.operation.word for result in wanted if result]
    why = line.not_finite[1] if line.not_finite else fit.sentence if fit else None
    random = randomness.observed(fault)
    for edit in repairs(matching, sites, fit.relation.kind if fit else "", words):
        parts = [edit.summary, *([why] if why and edit.domain == "model" else [])]
        said = (say("common.full_stop", text=each) for each in parts)
        domain = "config" if random else "data" if located.domain == "data" else edit.domain
        summary = sentences(*said, random.summary if random else None)
        yield replace(edit, summary=summary, domain=domain, evidence=located.evidence)


@register("guess", order=70, only=LayerFault)
def located_lines(fault: LayerFault) -> Iterator[Hypothesis]:
    """No edit closes the gap. Putting the baseline's values on a line can still locate it."""
    random = randomness.observed(fault)
    line = guilty_line(fault) if matchings(fault) else None
    located = line and with_baselines_steps(line, describe_line(line))
    if not (line and located) or (random and not located.places):
        yield from filter(None, [random])
        return
    located = replace(located, evidence=[*located.evidence, *(random.evidence if random else ())])
    found, fit = line.blame, line.fit
    if found and found.change and not found.is_circular:
        yield replace(located, changes=[found.change])
    if fit and fit.result and fit.relation.undone is not None:
        label = say("causes.relation_undone", undo=fit.relation.undo)
        undone = {fit.result: Value.of(fit.relation.undone)}
        yield replace(located, changes=[substituting(undone, label)])
    if (routed := _routed(fault)) and routed.kind == "layer_left_out":
        yield replace(routed, changes=())
    unproven = say("causes.only_wrong_tensor_replaced")
    yield replace(located, evidence=[*located.evidence, unproven])


def _sites(operation: Operation) -> Iterator[tuple[Place, Definition]]:
    """The operation's line and those that called it, each with the function that holds it."""
    for depth, place in enumerate(operation.places[:3]):
        # A comprehension has code of its own, inside the function that can be edited.
        named = (each for each in operation.functions[depth:] if not each.name.startswith("<"))
        yield from ((place, each) for each in islice(named, 1))
