"""A tensor that a constructor computes, such as a table of frequencies, and that is wrong."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import eq
from typing import Any

from pytest_accuracy.causes.built import candidates
from pytest_accuracy.causes.built.attributes import gives
from pytest_accuracy.causes.built.candidates import Candidate
from pytest_accuracy.causes.built.search import Repair, Search, effects_of, if_affordable
from pytest_accuracy.causes.code.matching import matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.results.causes import Expressions
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.frames import can_be_blamed
from pytest_accuracy.source.slices import Step
from pytest_accuracy.source.syntax import unused_parameters
from pytest_accuracy.traces.changes import EditConstruction, LoadWeights
from pytest_accuracy.traces.structure import Module, Weight

ROUNDING_OF_A_TABLE = 1e-5
"""One side may compute it in float64. A smaller difference is not worth a search."""
MOST_BLIND_NUMBERS, MOST_BLIND_EDITS = 8, 24
"""For a table that may well be right, so that the search must not cost much."""


def followed(fault: Fault, links: Sequence[Link], found: Hypothesis) -> Hypothesis | None:
    """`found` says how the buffers differ, and loads the baseline's. This adds where and why.

    None if they only follow from an attribute that differs, which is then the cause.
    """
    weight, source = links[0].target, links[0].sources[0]
    written, theirs = (
        origins.formula(fault.sources, runner.code_of(each.owner), each.name)
        for runner, each in ((fault.target, weight), (fault.baseline, source))
    )
    places = [each.place for each in written[::-1]] or weight.owner.built_at[:1]
    found = replace(found, places=places, baseline_place=theirs[-1].place if theirs else None)
    if written and theirs and _text(theirs[-1]) != _text(written[-1]):
        both = Expressions(baseline=_text(theirs[-1]), target=_text(written[-1]))
        found = replace(found, computation=both)
    search, repair, baseline, steps = Search(fault, weight.owner), None, {}, []
    with if_affordable():
        can_search = isinstance(fault, LayerFault) and fault.can_experiment and fault.sides.isolates
        if can_search and weight_error(links[0], "exact") > ROUNDING_OF_A_TABLE:
            baseline, steps = (
                candidates.baseline_numbers(fault, [source.owner]),
                search.steps_to(weight.name),
            )
            edits = chain(
                _other_numbers(steps, weight.name, baseline),
                _other_formulas(fault, search, steps, weight.name, baseline),
            )
            key = weight.owner.type, weight.name
            repair = search.repair(key, edits, partial(_gives_the_baselines, links))
    if repair:
        match = fault.matches.get(weight.owner)
        for name, value in match.settings.items() if match else ():
            if name in weight.owner.settings and gives(weight.owner, name, partial(eq, value))(
                repair.change
            ):
                return None
        summary = sentences(found.summary, say("common.full_stop", text=repair.words))
        return _repaired(replace(found, summary=summary), repair)
    if ignored := _ignored_arguments(fault, search, weight.owner, steps, baseline):
        words = say(
            "causes.argument_never_used", number=len(ignored), names=joined("common.and", ignored)
        )
        hint = say("causes.use_argument", hint=found.hint, names=joined("common.and", ignored))
        return replace(found, summary=sentences(found.summary, words), hint=hint)
    return found


def _text(written: Written) -> str:
    return ast.unparse(written.node)


def _repaired(found: Hypothesis, repair: Repair) -> Hypothesis:
    places = list(dict.fromkeys([*repair.places, *found.places]))
    changes = [repair.change]
    return replace(found, mistake=repair.key, hint=repair.hint, changes=changes, places=places)


def _other_numbers(
    steps: Sequence[Step], name: str, baseline: Mapping[str, Any]
) -> Iterator[Candidate]:
    lacking = {n: v for n, v in baseline.items() if v not in candidates.numbers_used(steps)}
    yield from candidates.other_variables(steps, name, lacking, related=True)
    yield from candidates.other_literals(steps, baseline)


def _other_formulas(
    fault: Fault, search: Search, steps: Sequence[Step], name: str, baseline: Mapping[str, Any]
) -> Iterator[Candidate]:
    yield from candidates.other_variables(steps, name, baseline, related=True)
    yield from candidates.with_other_signs(steps)
    yield from candidates.small_edits(fault, steps, search.run_as_far_as)
    yield from candidates.other_variables(steps, name, baseline, related=False)


def _gives_the_baselines(links: Sequence[Link], change: EditConstruction) -> bool:
    values = {w: v for each in effects_of(change, LoadWeights) for w, v in each.values.items()}
    return all(
        link.target in values
        and values[link.target].shape == link.target.value.shape
        and relative_error(link.expected(), values[link.target].read()) <= ROUNDING_OF_A_TABLE
        for link in links
    )


def _ignored_arguments(
    fault: Fault, search: Search, module: Module, steps: Sequence[Step], baseline: Mapping[str, Any]
) -> list[str]:
    """Where their values are known, only those that the baseline alone computes with."""
    runs = (
        [run for run in search.build.runs if run.builds is module] if steps and search.build else []
    )
    given = {name: value for run in runs[::-1] for name, value in run.numbers.items()}
    missed = set(baseline.values()) - candidates.numbers_used(steps)
    found = []
    for constructor in fault.target.code_of(module).constructors:
        file = fault.sources.file(constructor.file) if can_be_blamed(constructor.file) else None
        function = file and file.function_at(constructor.last_line)
        for name in unused_parameters(function) if function else ():
            if not runs:
                found.append(name)
            elif given.get(name) in missed:
                found.append(f"{name}={source_text(given[name])}")
    return found


@register("guess", order=36, only=LayerFault)
def other_numbers(fault: LayerFault) -> Iterator[Hypothesis]:
    """For a table that the baseline does not hold in this form, so that only a rerun can tell."""
    return _guesses(fault, with_formulas=False)


@register("guess", order=56, only=LayerFault)
def other_formulas(fault: LayerFault) -> Iterator[Hypothesis]:
    return _guesses(fault, with_formulas=True)


def _unpaired_tables(fault: LayerFault, modules: Sequence[Module]) -> list[Weight]:
    weights = (weight for each in modules if not each.builtin for weight in each.weights)
    tables = (each for each in weights if each.kind != "parameter" and each.value.shape)
    return [each for each in tables if each not in fault.sides.links]


def _guesses(fault: LayerFault, with_formulas: bool) -> Iterator[Hypothesis]:
    if not _unpaired_tables(fault, fault.target.structure.modules):
        return
    theirs = _unpaired_tables(fault, fault.baseline.structure.modules)
    holders = list({w.owner.type: w.owner for w in theirs if is_float(w.value.dtype)}.values())
    for module, (reach, tables) in _suspect_tables(fault).items():
        search, name = Search(reach, module), " ".join(each.name for each in tables)
        found = {s.written.node: s for each in tables for s in search.steps_to(each.name)}
        steps, near = list(found.values()), [*holders, reach.segment.baseline_call.module]
        baseline = candidates.baseline_numbers(reach, near if steps else [])
        edits = islice(_other_numbers(steps, name, baseline), MOST_BLIND_NUMBERS)
        if with_formulas:
            edits = islice(_other_formulas(reach, search, steps, name, baseline), MOST_BLIND_EDITS)
        key = module.type, name, with_formulas
        if repair := search.repair(key, edits, partial(_closes, reach, module)):
            yield _of_tables(reach, module, repair, holders)


def _suspect_tables(fault: LayerFault) -> dict[Module, tuple[LayerFault, list[Weight]]]:
    """Those that are read on the way from the last values that agree to the wrong one."""
    found: dict[Module, tuple[LayerFault, list[Weight]]] = {}
    for matching in matchings(fault):
        read = {value for each in matching.suspects for value in each.operation.inputs.values()}
        for table in _unpaired_tables(fault, matching.fault.modules):
            reach, tables = found.get(table.owner, (matching.fault, []))
            if table.value in read and table not in tables:
                found[table.owner] = reach, [*tables, table]
    return found


def _changed_tables(change: EditConstruction, module: Module) -> list[str]:
    changed = (weight for each in effects_of(change, LoadWeights) for weight in each.values)
    return [each.name for each in changed if each.owner is module]


def _closes(fault: LayerFault, module: Module, change: EditConstruction) -> bool:
    return bool(_changed_tables(change, module)) and closes(fault.attempt([change], is_guess=True))


def _of_tables(
    fault: LayerFault, module: Module, repair: Repair, holders: list[Module]
) -> Hypothesis:
    """`holders` are the baseline's modules with tables that the target lacks."""
    names = _changed_tables(repair.change, module)
    summary = say(
        "causes.tables_computed_wrongly",
        type=module.type,
        names=joined("common.and", names),
        words=repair.words,
    )
    found = Hypothesis(kind="weight_computed", domain="config", summary=summary, module=module)
    paths, target_paths = fault.located(found)
    if len(holders) == 1:
        paths = [holders[0].path, *paths]
    found = replace(found, modules=paths, target_modules=target_paths, seen_as=fault)
    return _repaired(found, repair)
