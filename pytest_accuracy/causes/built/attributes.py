"""From an attribute that should have another value to the edit that gives it that value."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from pytest_accuracy.causes.built import candidates
from pytest_accuracy.causes.built.candidates import Candidate
from pytest_accuracy.causes.built.search import Search, effects_of
from pytest_accuracy.engine.hypothesis import Fault
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.syntax import is_literal
from pytest_accuracy.traces.changes import EditConstruction, SetAttributes
from pytest_accuracy.traces.structure import Module

MOST_SMALL_EDITS = 40


def gives(
    module: Module, name: str, is_right: Callable[[Any], bool]
) -> Callable[[EditConstruction], bool]:
    def mends(change: EditConstruction) -> bool:
        changed = (each for each in effects_of(change, SetAttributes) if each.module is module)
        return any(name in each.values and is_right(each.values[name]) for each in changed)

    return mends


def edits_for(
    fault: Fault, search: Search, module: Module, name: str, wanted: Any
) -> Iterator[Candidate]:
    steps, value, text = search.steps_to(name), module.settings[name], source_text(wanted)
    same = candidates.handed_down(steps, value)
    are_numbers = {type(value), type(wanted)} <= {int, float}
    match = fault.matches.get(module)
    baseline = candidates.baseline_numbers(fault, [match] if match and are_numbers else [])
    baseline |= {name: wanted} if are_numbers else {}
    yield from candidates.other_variables(steps, name, baseline, related=True)
    yield from (Candidate(s, s.written.node, text) for s in same if is_literal(s.written.node))
    yield from islice(candidates.one_operand(same), MOST_SMALL_EDITS // 4)
    yield from candidates.other_literals(steps, baseline)
    if are_numbers and value and wanted:
        formulas = [each for each in same if isinstance(each.written.node, ast.BinOp)]
        yield from candidates.with_factors(formulas or same, wanted / value)
    yield from candidates.with_other_signs(steps)
    # A bare number is the last resort, so the search for a formula must leave room for it.
    yield from islice(candidates.small_edits(fault, steps, search.run_as_far_as), MOST_SMALL_EDITS)
    yield from candidates.other_variables(steps, name, baseline, related=False)
    yield from (Candidate(each, each.written.node, text) for each in same)
