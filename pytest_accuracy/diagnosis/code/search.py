"""From a guilty stretch to its line: precision, then substitution, then an edit or a relation."""

from __future__ import annotations

import ast
import inspect
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from types import CodeType

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.code import kernels, precision, routing
from pytest_accuracy.diagnosis.code.edits import brief
from pytest_accuracy.diagnosis.code.repairs import repair
from pytest_accuracy.diagnosis.code.substitution import Blame, blame, by_line, substituting
from pytest_accuracy.diagnosis.code.twins import Twins
from pytest_accuracy.diagnosis.code.wording import Account, account
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.measuring.operations import Operation
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.pairing.calls import Slot
from pytest_accuracy.results.causes import LONGEST_SUMMARY
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.frames import Place

PREPROCESSING = ("flipped", "per_channel", "scaled", "affine", "shifted", "transposed")


def explain(case: Case) -> Outcome | None:
    if (actual := case.rerun()) is None:
        return None
    twins = Twins(case, actual)
    for cast in precision.casts(case, twins):
        if case.closes(error := case.attempt([cast])):
            return Outcome(cast, "validated", error)
    if kernel := kernels.coarse(case, twins):
        return Outcome(kernel, "validated", case.attempt([kernel]))
    # An input that could not be replaced, such as a mask in another form, may be the fault.
    wider = case.stretch.wider() if _reads_a_stranger(case, twins) else None
    if wider and (outside := explain(replace(case, stretch=wider))):
        return outside
    routed = routing.explain(case, actual, _places(case, twins, None), bool(twins.suspects))
    if routed and (routed.status == "validated" or routed.hypothesis.kind == "layer_order"):
        return routed
    found = _by_line(case, twins)
    return found if found.status == "validated" else routed or found


def _reads_a_stranger(case: Case, twins: Twins) -> bool:
    scope, boundaries = case.stretch.scope, case.lab.measurement.isolation.boundaries
    strangers = {twins.ours.print_of(value) for value in twins.strangers}
    return any(
        twins.ours.print_of(value) in strangers
        for name, value in scope.inputs.items()
        if not getattr(boundaries.get(Slot(scope, "input", name)), "handed_as", None)
    )


def _by_line(case: Case, twins: Twins) -> Outcome:
    found = blame(case, twins)
    told = account(case, twins, found)
    not_finite = precision.first_not_finite(twins) if case.boundary.gap.difference.problem else None
    outcome = _located(case, twins, found, told)
    if not_finite:
        outcome.hypothesis.places = not_finite[0].places[:1] + outcome.hypothesis.places
        outcome.hypothesis.summary = f"{not_finite[1]}; the baseline has none there."
        outcome.hypothesis.mistake = (not_finite[0].place,)
    is_known = any(each.key == outcome.hypothesis.key for each in case.lab.searched)
    if is_known:
        return outcome
    case.lab.searched.append(outcome.hypothesis)
    suspects = [*(found.results if found else ()), *twins.suspects]
    operations = [*(not_finite[:1] if not_finite else ()), *(each.operation for each in suspects)]
    sites = [site for operation in operations for site in _sites(operation)]
    if code := _own_code(case):
        sites += [(place, code) for place in _places(case, twins, None)]
    wanted = [*(found.swaps.values() if found else ()), twins.theirs.maker(Value.of(case.expected))]
    words = [result.operation.word for result in wanted if result]
    if repaired := repair(case, twins, sites, told.relation.kind if told else "", words):
        edit, error = repaired
        why = not_finite[1] if not_finite else told.sentence if told else None
        edit.summary += "."
        if why and edit.domain == "model":
            edit.summary += f" {why}."
        edit.evidence = outcome.hypothesis.evidence
        edit.domain = "data" if outcome.hypothesis.domain == "data" else edit.domain
        return Outcome(edit, "validated", error)
    formula = precision.unstable_formula(case, twins)
    if formula and case.closes(wide := case.attempt([formula])):
        return Outcome(formula, "validated", wide)
    if steps := twins.steps_only_in_baseline(case.expected):
        own = case.stretch.partners[0].module
        doers = (
            s.module.type if s.module.builtin and s.module is not own else s.word for s in steps
        )
        names = ", ".join(list(dict.fromkeys(doers))[:4])
        at = f" ({case.sources.name(steps[0].place)})" if steps[0].place else ""
        outcome.hypothesis.evidence.append(sentence := f"Only the baseline runs {names}{at}.")
        if len(outcome.hypothesis.summary) + len(sentence) < LONGEST_SUMMARY:
            outcome.hypothesis.summary += f" {sentence}"
    return outcome


def _located(case: Case, twins: Twins, found: Blame | None, told: Account | None) -> Outcome:
    places = _places(case, twins, found)
    code = _quote(case, places[0]) if places else None
    where = (
        f"{'at or before' if told is None or told.is_of_input else 'in'} `{brief(code)}`"
        if code
        else "here"
    )
    hypothesis = Hypothesis(
        kind="code",
        mistake=(places[0] if places else case.stretch.scope.module.type,),
        domain="data" if _is_preprocessing(case, told) else "model",
        summary=f"The first wrong value is made {where}. {told.sentence}."
        if told
        else _parting(case, twins, found, where),
        hint=f"{told.relation.undo[0].upper()}{told.relation.undo[1:]}."
        if told
        else f"Compare this line with the baseline's{_baseline_place(case, found)}.",
        places=places,
        evidence=[
            f"{len(twins.suspects)} of the stretch's {len(twins.ours.results)} values lead to the "
            "wrong tensor and have no twin in the baseline."
        ],
    )
    if found and found.swaps and not found.is_circular:
        values = {ours: theirs.value.read for ours, theirs in found.swaps.items()}
        hypothesis.change = "the baseline's values on this line"
        hypothesis.intervention = substituting(case.target.runtime, values)
        return Outcome(hypothesis, "validated", found.error)
    if told and told.relation.error <= max(case.limit, twins.tolerance):
        hypothesis.change = f"this law undone ({told.relation.undo})"
        return Outcome(hypothesis, "validated", told.relation.error)
    hypothesis.evidence.append(
        "Only the wrong tensor itself could be replaced, which proves nothing."
    )
    return Outcome(hypothesis, "suspected")


def _places(case: Case, twins: Twins, found: Blame | None) -> list[Place]:
    """The blamed line; with no operation to blame, the call that got the wrong value."""
    call = case.boundary.slot.call
    if found and found.place:
        # With two faults in one stretch only the later line closes the gap.
        first = by_line(twins)[0][0].operation.place
        return [found.place] if found.swaps or first is None else [first, found.place]
    if case.boundary.slot.end == "input" and call.site:
        return [call.site]
    code = _own_code(case)
    if code and (lines := [line for _, _, line in code.co_lines() if line]):
        return [Place(os.path.abspath(code.co_filename), max(lines))]
    return call.module.built_at[:1]


def _own_code(case: Case) -> CodeType | None:
    """Of the forward method that passed the wrong tensor on, or returned it."""
    call = case.boundary.slot.call
    module = (call.parent or call).module if case.boundary.slot.end == "input" else call.module
    method = getattr(type(module.native), case.target.runtime.forward_method)
    return None if module.builtin else getattr(inspect.unwrap(method), "__code__", None)


def _sites(operation: Operation) -> Iterator[tuple[Place, CodeType]]:
    """The operation's line and those that called it, each with the function that holds it."""
    for depth, place in enumerate(operation.places[:3]):
        # A comprehension has code of its own, inside the function that can be patched.
        named = (code for code in operation.codes[depth:] if not code.co_name.startswith("<"))
        yield from ((place, code) for code in islice(named, 1))


def _quote(case: Case, place: Place) -> str | None:
    file = case.sources.file(place.file)
    statement = file.enclosing(place.line)[-1:] if file else []
    return ast.unparse(statement[0]).partition("\n")[0] if statement else None


def _parting(case: Case, twins: Twins, found: Blame | None, where: str) -> str:
    slot = case.boundary.slot
    if case.boundary.gap.difference.problem == "shape":
        shapes = f"{twins.wrong.shape} against the baseline's {case.expected.shape}"
        return f"The shapes part {where}: the {slot.end} of {slot.call.module.type} is {shapes}."
    swap = next(iter(found.swaps.items()), None) if found else None
    steps = ""
    if swap:
        ours, theirs = (each.operation.word for each in swap)
        steps = f": the target ends in {ours}, the baseline in {theirs}" if ours != theirs else ""
    return f"The values part by {figure(case.error)} {where}{steps}."


def _baseline_place(case: Case, found: Blame | None) -> str:
    places = [theirs.operation.place for theirs in found.swaps.values()] if found else []
    return f" at {case.sources.name(places[0])}" if places and places[0] else ""


def _is_preprocessing(case: Case, told: Account | None) -> bool:
    """The model changed its own input before any layer saw it."""
    call = case.boundary.slot.call
    is_first = case.boundary.slot.end == "input" and call.position == len(list(call.lineage())) - 1
    is_first &= any(
        value.shape == case.expected.shape for value in case.stretch.scope.inputs.values()
    )
    return is_first and told is not None and told.relation.kind in PREPROCESSING
