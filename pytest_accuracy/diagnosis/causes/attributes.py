"""A setting of the user's own module: an attribute, or an argument that its caller passes."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_accuracy.catalogue.layers import simplest
from pytest_accuracy.diagnosis import origins
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, attributes_set
from pytest_accuracy.diagnosis.syntax import is_literal
from pytest_accuracy.measuring.operations import Operation
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.runtimes.structure import Module

LARGEST_COUNT = 64  # Of heads, say. A width in its place could ask for all the memory.


def differences(case: Case) -> Iterator[Hypothesis]:
    for ours in case.modules:
        theirs = case.lab.partners.get(ours)
        for name, value in ours.settings.items() if theirs and not ours.builtin else ():
            assert theirs is not None
            if differ(value, wanted := theirs.settings.get(name, value)):
                yield attribute(case, ours, name, wanted, f"has {name}={source_text(wanted)}")
    scope, partner = case.stretch.scope, case.stretch.partners[0]
    for name, value in scope.options.items():
        if differ(value, partner.options.get(name, value)):
            yield _option(case, scope, name, partner.options[name])


def guesses(case: Case) -> Iterator[Hypothesis]:
    """Under another name, or none: the numbers that the baseline's code computes with."""
    theirs = case.stretch.partners[0].module
    numbers = baseline_numbers(case.baseline_operations, theirs)
    for ours in (module for module in case.modules if not module.builtin):
        for name, value in ours.settings.items():
            if isinstance(value, bool):
                yield attribute(case, ours, name, not value, f"acts as {name}={not value}")
            elif isinstance(value, int) and abs(value) <= LARGEST_COUNT:
                for other, wanted in theirs.settings.items():
                    if (
                        type(wanted) is int
                        and value != wanted
                        and other not in ours.settings
                        and abs(wanted) <= LARGEST_COUNT
                    ):
                        yield attribute(case, ours, name, wanted, f"has {other}={wanted}")
            elif isinstance(value, float):
                for wanted in (each for each in numbers if differ(value, each)):
                    yield attribute(case, ours, name, wanted, f"computes with {wanted:.6g}")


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


def attribute(case: Case, ours: Module, name: str, wanted: Any, said: str) -> Hypothesis:
    value = ours.settings[name]
    written = origins.assignment(case.sources, type(ours.native), name)
    origin = written and origins.origin_of(case.sources, written, ours.built_at, [value])
    summary = f"{ours.type} has {name}={source_text(value)}; the baseline {said}."
    if isinstance(value, float) and isinstance(wanted, float) and 1e-3 < wanted < 1e3:
        summary = f"{summary[:-1]}: a scale factor of {value / wanted:.4g} between them."
    # One wrong formula may stand for another right value in each layer.
    is_formula = origin is not None and isinstance(origin.node, ast.BinOp | ast.IfExp)
    return Hypothesis(
        kind="attribute",
        mistake=(name, value) if is_formula else (name, value, wanted),
        domain="api_parameters",
        summary=summary,
        hint=f"Set {name} to {source_text(wanted)}.",
        change=f"{name}={source_text(wanted)}",
        mend=lambda: attributes_set(ours.native, **{name: wanted}),
        module=ours,
        places=[each.place for each in (origin, written) if each] or ours.built_at[:1],
        values=[Values(name=name, baseline=source_text(wanted), target=source_text(value))],
        edits=[case.sources.replacement(origin, source_text(wanted))]
        if origin and is_literal(origin.node)
        else [],
        is_unaffected=lambda other: (
            origin is None
            or case.lab.partners.get(other, other).settings.get(name) == wanted
            or not origins.takes_value_from(case.sources, other, origin)
        ),
    )


def _option(case: Case, call: Call, name: str, wanted: Any) -> Hypothesis:
    value = call.options[name]
    positional, named = call.arguments
    return Hypothesis(
        kind="call_argument",
        mistake=(name, value, wanted),
        domain="api_parameters",
        summary=f"{call.module.type} is called with {name}={source_text(value)}"
        f"{'' if name in named else ' by default'}; "
        f"the baseline's with {name}={source_text(wanted)}.",
        hint=f"Pass {name}={source_text(wanted)} in the call.",
        change=f"{name}={source_text(wanted)}",
        mend=lambda: attributes_set(
            call, arguments=(positional, call.arguments[1] | {name: wanted})
        ),
        is_local=True,
        places=[call.site] if call.site else [],
        values=[
            Values(
                name=name,
                baseline=source_text(wanted),
                target=source_text(value),
                is_default=name not in named,
            )
        ],
    )
