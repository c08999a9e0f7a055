"""A setting of the user's own module, which it keeps as an attribute."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from pytest_accuracy.catalogue.layers import simplest
from pytest_accuracy.causes.built.attributes import edits_for, gives
from pytest_accuracy.causes.built.search import Repair, Search, if_affordable, known_repair
from pytest_accuracy.causes.reaches import baseline_modules, reaches
from pytest_accuracy.causes.registry import register
from pytest_accuracy.causes.side_effects import is_editable
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.frames import can_be_blamed
from pytest_accuracy.source.syntax import is_literal
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import SetAttributes
from pytest_accuracy.traces.structure import Module

LARGEST_COUNT = 64  # Of heads, say. A width in its place could ask for all the memory.
MOST_GUESSES, MOST_GUESSES_FURTHER_OUT = 80, 16


@register("difference", order=5)
def differences(fault: Fault) -> Iterator[Hypothesis]:
    for baseline, target in (pair for pair in fault.pairs if not pair[1].builtin):
        for name, value in target.settings.items():
            if differ(value, wanted := baseline.settings.get(name, value)):
                yield with_edit(fault, attribute(fault, target, name, wanted))


@register("guess", order=33, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    return (with_edit(fault, each) for each in that_close(fault, _other_values(fault)))


def _other_values(fault: LayerFault) -> Iterator[Hypothesis]:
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


@register("guess", order=34, only=LayerFault)
def further_out(fault: LayerFault) -> Iterator[Hypothesis]:
    """A number in a module that made one of the segment's inputs, and has no match of its own."""
    for inner, reach in pairwise(reaches(fault)):
        guesses = islice(_numbers_of_callers(inner, reach), MOST_GUESSES_FURTHER_OUT)
        for found in that_close(reach, guesses):
            yield replace(with_edit(reach, found), seen_as=reach)


def _numbers_of_callers(inner: LayerFault, fault: LayerFault) -> Iterator[Hypothesis]:
    holders = baseline_modules(fault)[::-1]
    known = [
        (m, name, value) for m in holders if not m.builtin for name, value in m.settings.items()
    ]
    for target in (m for m in fault.modules if not m.builtin and m not in inner.modules):
        for name, value in target.settings.items():
            for holder, other, wanted in known:
                are_floats = type(value) is type(wanted) is float and other not in target.settings
                if (are_floats or (other == name and _is_count(wanted))) and differ(value, wanted):
                    words = say("causes.has_value", name=other, value=source_text(wanted))
                    found = attribute(fault, target, name, wanted, words)
                    yield replace(found, modules=[holder.path], target_modules=[target.path])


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
    """It has no edit yet. `words` completes "the baseline ...", if that has no such setting."""
    value = target.settings[name]
    old, new = source_text(value), source_text(wanted)
    chain = _where_written(fault, target, name)
    places = dict.fromkeys(each.place for each in chain[::-1])
    words = words or say("causes.has_value", name=name, value=new)
    summary = say("causes.attribute_differs", type=target.type, name=name, value=old, words=words)
    if isinstance(value, float) and isinstance(wanted, float) and 1e-3 < wanted < 1e3:
        summary = say("causes.scale_factor", summary=summary, factor=value / wanted)
    # One wrong formula may stand for another right value in each layer.
    is_formula = bool(chain) and isinstance(chain[-1].node, ast.BinOp | ast.IfExp)
    return Hypothesis(
        kind="attribute",
        mistake=(name, value) if is_formula else (name, value, wanted),
        domain="api_parameters",
        summary=say("common.full_stop", text=summary),
        hint=say("causes.set_value", name=name, value=new),
        changes=[SetAttributes(target, {name: wanted})],
        module=target,
        places=[each for each in places if can_be_blamed(each.file)] or target.built_at[:1],
        values=[Values(name=name, baseline=new, target=old)],
    )


def _where_written(fault: Fault, target: Module, name: str) -> list[Written]:
    """From the constructor's assignment to where the value comes from."""
    chain = origins.formula(fault.sources, fault.target.code_of(target), name)
    values = [target.settings[name]]
    return chain + [
        origins.origin_of(fault.sources, w, target.built_at, values) for w in chain[-1:]
    ]


def with_edit(fault: Fault, found: Hypothesis) -> Hypothesis:
    """Adds the edit that gives the attribute its value, if there is one that changes no more.

    Where the module can be built again, the experiment is then that edit itself.
    """
    (change,) = found.changes
    assert isinstance(change, SetAttributes)
    target, ((name, wanted),) = change.module, change.values.items()
    chain, search = _where_written(fault, target, name), Search(fault, target)
    literal = chain[-1] if chain and is_literal(chain[-1].node) else None
    mends = gives(target, name, lambda value: not differ(value, wanted))
    with if_affordable():
        after = fault.attempt(found.changes) if isinstance(fault, LayerFault) else None
        if after and after.error == fault.gap.error and not known_repair(fault, mends):
            return found  # No code reads it.
        if after and search.build and (literal is None or search.reaches(literal)):
            edits = edits_for(fault, search, target, name, wanted)
            repair = search.repair((target.type, name), edits, mends)
            return _repaired(found, repair) if repair else found
    if literal is None or origins.feeds_more(name, chain[0]) or not is_editable(fault, literal):
        return found
    for other in fault.running_modules():
        is_right_with_it = fault.matches.get(other, other).settings.get(name) == wanted
        if other is not target and not is_right_with_it:
            code = fault.target.code_of(other)
            if origins.takes_value_from(fault.sources, other, code, literal):
                return found
    edit = fault.sources.replacement(literal, source_text(wanted))
    return replace(found, changes=[replace(change, edits=[edit])])


def _repaired(found: Hypothesis, repair: Repair) -> Hypothesis:
    is_plain = repair.after == found.values[0].baseline and not re.search("[a-df-z]", repair.before)
    hint, changes = found.hint if is_plain else repair.hint, [repair.change]
    return replace(found, mistake=repair.key, hint=hint, changes=changes, places=repair.places)


def that_close(fault: LayerFault, guesses: Iterable[Hypothesis]) -> Iterator[Hypothesis]:
    """Only these are worth the search for an edit."""
    tried = islice(guesses, MOST_GUESSES)
    return (each for each in tried if closes(fault.attempt(each.changes, is_guess=True)))
