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
                yield attribute(fault, target, name, wanted)


@register("difference", order=6, only=LayerFault)
def of_the_call(fault: LayerFault) -> Iterator[Hypothesis]:
    call, match = fault.segment.scope, fault.segment.baseline_call
    for name, value in call.options.items():
        if differ(value, match.options.get(name, value)):
            yield _option(call, name, match.options[name])


@register("guess", order=33, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """The baseline may have the setting under another name, or only as a number in its code."""
    baseline = fault.segment.baseline_call.module
    numbers = baseline_numbers(fault.baseline_operations, baseline)
    for target in (module for module in fault.modules if not module.builtin):
        for name, value in target.settings.items():
            if isinstance(value, bool):
                words = say("causes.acts_as", arguments=f"{name}={not value}")
                yield attribute(fault, target, name, not value, words)
            elif _is_count(value):
                for other, wanted in baseline.settings.items():
                    if _is_count(wanted) and value != wanted and other not in target.settings:
                        words = say("causes.has_value", name=other, value=wanted)
                        yield attribute(fault, target, name, wanted, words)
            elif isinstance(value, float):
                for wanted in (each for each in numbers if differ(value, each)):
                    words = say("causes.computes_with", number=wanted)
                    yield attribute(fault, target, name, wanted, words)


def _is_count(value: Any) -> bool:
    return type(value) is int and abs(value) <= LARGEST_COUNT


def baseline_numbers(operations: Iterable[Operation], module: Module) -> list[float]:
    found = [*module.settings.values()]
    for operation in operations:
        found += operation.scalars.values()
        found += [v.read().item() for v in operation.inputs.values() if v.shape == ()]
    return with_inverses(found)


def with_inverses(found: Iterable[object]) -> list[float]:
    """The floats, their inverses and squares: a scale may divide, or be shared by two factors."""
    plain = [each for each in found if isinstance(each, float) and not math.isnan(each)]
    scales = [each for each in plain if 1e-3 < each < 1e3]
    derived = [each**power for power in (-1, 2, -2) for each in scales]
    return list(dict.fromkeys(float(f"{each:.12g}") for each in plain + derived))[:24]


def differ(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return not math.isclose(one, other, rel_tol=1e-9)
    return simplest(one) != simplest(other)


def attribute(fault: Fault, target: Module, name: str, wanted: Any, words: str = "") -> Hypothesis:
    """`words` completes "the baseline ...", if it has no setting of the same name."""
    value, sources = target.settings[name], fault.sources
    old, new = source_text(value), source_text(wanted)
    written = origins.assignment(sources, fault.target.code_of(target), name)
    origin = written and origins.origin_of(sources, written, target.built_at, [value])
    words = words or say("causes.has_value", name=name, value=new)
    summary = say("causes.attribute_differs", type=target.type, name=name, value=old, words=words)
    if isinstance(value, float) and isinstance(wanted, float) and 1e-3 < wanted < 1e3:
        summary = say("causes.scale_factor", summary=summary, factor=value / wanted)
    # One wrong formula may stand for another right value in each layer.
    is_formula = origin is not None and isinstance(origin.node, ast.BinOp | ast.IfExp)
    edits = [sources.replacement(origin, new)] if origin and is_literal(origin.node) else []

    def is_unaffected(other: Module) -> bool:
        if origin is None or fault.matches.get(other, other).settings.get(name) == wanted:
            return True
        return not origins.takes_value_from(sources, other, fault.target.code_of(other), origin)

    return Hypothesis(
        kind="attribute",
        mistake=(name, value) if is_formula else (name, value, wanted),
        domain="api_parameters",
        summary=say("common.full_stop", text=summary),
        hint=say("causes.set_value", name=name, value=new),
        changes=[SetAttributes(target, {name: wanted}, edits=edits)],
        module=target,
        places=[each.place for each in (origin, written) if each] or target.built_at[:1],
        values=[Values(name=name, baseline=new, target=old)],
        is_unaffected=is_unaffected,
    )


def _option(call: Call, name: str, wanted: Any) -> Hypothesis:
    old, new = source_text(call.options[name]), source_text(wanted)
    is_default, layer = name not in call.passed, call.module.type
    kind = "causes.call_default_differs" if is_default else "causes.call_argument_differs"
    return Hypothesis(
        kind="call_argument",
        mistake=(name, call.options[name], wanted),
        domain="api_parameters",
        summary=say(kind, type=layer, name=name, target=old, baseline=new),
        hint=say("causes.pass_in_call", name=name, value=new),
        changes=[PassArguments(call, {name: wanted})],
        places=[call.site] if call.site else [],
        values=[Values(name=name, baseline=new, target=old, is_default=is_default)],
    )
