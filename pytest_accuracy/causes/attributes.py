"""A setting of the user's own module: an attribute, or an argument that its caller passes."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_accuracy.catalogue.layers import simplest
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.source.syntax import is_literal
from pytest_accuracy.traces.calls import Call, Operation
from pytest_accuracy.traces.changes import PassArguments, SetAttributes
from pytest_accuracy.traces.structure import Module

LARGEST_COUNT = 64  # Of heads, say. A width in its place could ask for all the memory.


@register("difference", order=5)
def differences(fault: Fault) -> Iterator[Hypothesis]:
    for baseline, target in (pair for pair in fault.pairs if not pair[1].builtin):
        for name, value in target.settings.items():
            if differ(value, wanted := baseline.settings.get(name, value)):
                yield attribute(
                    fault,
                    target,
                    name,
                    wanted,
                    say("causes.has_value", name=name, values=source_text(wanted)),
                )


@register("difference", order=6, only=LayerFault)
def of_the_call(fault: LayerFault) -> Iterator[Hypothesis]:
    call, match = fault.segment.scope, fault.segment.call_matches[0]
    for name, value in call.options.items():
        if differ(value, match.options.get(name, value)):
            yield _option(call, name, match.options[name])


@register("guess", order=33, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """Under another name, or none: the numbers that the baseline's code computes with."""
    theirs = fault.segment.call_matches[0].module
    numbers = baseline_numbers(fault.baseline_operations, theirs)
    for ours in (module for module in fault.modules if not module.builtin):
        for name, value in ours.settings.items():
            if isinstance(value, bool):
                yield attribute(
                    fault,
                    ours,
                    name,
                    not value,
                    say("causes.acts_as_value", name=name, value=not value),
                )
            elif isinstance(value, int) and abs(value) <= LARGEST_COUNT:
                for other, wanted in theirs.settings.items():
                    if (
                        type(wanted) is int
                        and value != wanted
                        and other not in ours.settings
                        and abs(wanted) <= LARGEST_COUNT
                    ):
                        yield attribute(
                            fault,
                            ours,
                            name,
                            wanted,
                            say("causes.has_value", name=other, values=wanted),
                        )
            elif isinstance(value, float):
                for wanted in (each for each in numbers if differ(value, each)):
                    yield attribute(
                        fault, ours, name, wanted, say("causes.computes_with", wanted=wanted)
                    )


def baseline_numbers(operations: Iterable[Operation], module: Module) -> list[float]:
    """With their inverses and squares: a scale may be a divisor, or shared by two factors."""
    found = [*module.settings.values()]
    for operation in operations:
        found += operation.scalars.values()
        found += [v.read().item() for v in operation.inputs.values() if v.shape == ()]
    plain = [each for each in found if isinstance(each, float) and not math.isnan(each)]
    scales = [each for each in plain if 1e-3 < each < 1e3]
    derived = [each**power for power in (-1, 2, -2) for each in scales]
    return list(dict.fromkeys(float(f"{each:.12g}") for each in plain + derived))[:24]


def differ(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return not math.isclose(one, other, rel_tol=1e-9)
    return simplest(one) != simplest(other)


def attribute(fault: Fault, ours: Module, name: str, wanted: Any, said: str) -> Hypothesis:
    value = ours.settings[name]
    written = origins.assignment(fault.sources, fault.target.code_of(ours), name)
    origin = written and origins.origin_of(fault.sources, written, ours.built_at, [value])
    summary = say(
        "causes.attribute_differs", type=ours.type, name=name, value=source_text(value), words=said
    )
    if isinstance(value, float) and isinstance(wanted, float) and 1e-3 < wanted < 1e3:
        summary = say("causes.scale_factor", summary=summary[:-1], value=value / wanted)
    # One wrong formula may stand for another right value in each layer.
    is_formula = origin is not None and isinstance(origin.node, ast.BinOp | ast.IfExp)
    is_editable = origin is not None and is_literal(origin.node)
    edits = (
        [fault.sources.replacement(origin, source_text(wanted))] if origin and is_editable else []
    )
    return Hypothesis(
        kind="attribute",
        mistake=(name, value) if is_formula else (name, value, wanted),
        domain="api_parameters",
        summary=summary,
        hint=say("causes.set_value", name=name, wanted=source_text(wanted)),
        changes=[SetAttributes(ours, {name: wanted}, edits=edits)],
        module=ours,
        places=[each.place for each in (origin, written) if each] or ours.built_at[:1],
        values=[Values(name=name, baseline=source_text(wanted), target=source_text(value))],
        is_unaffected=lambda other: (
            origin is None
            or fault.matches.get(other, other).settings.get(name) == wanted
            or not origins.takes_value_from(
                fault.sources, other, fault.target.code_of(other), origin
            )
        ),
    )


def _option(call: Call, name: str, wanted: Any) -> Hypothesis:
    value = call.options[name]
    return Hypothesis(
        kind="call_argument",
        mistake=(name, value, wanted),
        domain="api_parameters",
        summary=say(
            "causes.call_argument_differs",
            type=call.module.type,
            name=name,
            value=source_text(value),
            which="" if name in call.passed else say("common.by_default"),
            wanted=source_text(wanted),
        ),
        hint=say("causes.pass_in_call", name=name, wanted=source_text(wanted)),
        changes=[PassArguments(call, {name: wanted})],
        places=[call.site] if call.site else [],
        values=[
            Values(
                name=name,
                baseline=source_text(wanted),
                target=source_text(value),
                is_default=name not in call.passed,
            )
        ],
    )
