"""Tests the hypotheses about one case, from what is known to differ to what might."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pytest_accuracy.diagnosis.case import BudgetSpent, Case, mended
from pytest_accuracy.diagnosis.causes import (
    arguments,
    attributes,
    chance,
    configs,
    inputs,
    mixed_precision,
    mode,
    omitted,
    switches,
    weights,
    wiring,
)
from pytest_accuracy.diagnosis.code import search
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.results.text import figure

DIFFERENCES = (
    mode.differences,
    mixed_precision.differences,
    weights.differences,
    arguments.differences,
    attributes.differences,
    switches.differences,
)
"""Each yields what really differs between the sides. Those that do not matter are refuted."""
GUESSES = (wiring.guesses, weights.guesses, configs.guesses, attributes.guesses, arguments.guesses)
"""Each yields changes to try blindly. Those that fail are forgotten."""
MOST_GUESSES = 80


def investigate(case: Case) -> list[Outcome]:
    slot = case.boundary.slot
    if slot.call.parent is None and slot.end == "input":
        return [inputs.explain(case)]
    known = [hypothesis for source in DIFFERENCES for hypothesis in source(case)]
    try:
        return _investigate(case, known)
    except BudgetSpent:
        reason = "The budget of experiments is spent; raise accuracy_experiments."
    except ModelCrashed:  # The fault stands, though its code cannot be run out of context.
        reason = "The stretch could not be run on its own."
    return [Outcome(each, "suspected") for each in known] or [_unexplained(case, reason)]


def _investigate(case: Case, known: list[Hypothesis]) -> list[Outcome]:
    if known and case.closes(together := case.attempt(known)):
        return _needed(case, known, [], together)
    alone = {each: case.attempt([each]) for each in known}
    for hypothesis, error in alone.items():
        if case.closes(error):
            return _proven([Outcome(hypothesis, "validated", error)], alone)
    # A stretch may have two faults, so what does no harm stays mended during the search.
    held = [h for h, error in alone.items() if error is not None and error <= 1.01 * case.error]
    with mended(held):
        found = _search(case)
    if found.status == "validated" and (found.hypothesis.mend or found.hypothesis.intervention):
        needed = _needed(case, held, [found.hypothesis], found.after)
        return _proven([found, *(each for each in needed if each.status == "validated")], alone)
    rest = []
    for hypothesis, error in alone.items():
        # It stands if it helped, or if it could not run and nothing else explains the gap.
        stands = found.status != "validated" if error is None else error < case.error / 2
        rest.append(Outcome(hypothesis, "suspected" if stands else "refuted", error))
    if found.hypothesis.kind == "unexplained" and any(each.status == "suspected" for each in rest):
        return rest
    return [found, *rest]


def _search(case: Case) -> Outcome:
    if switched := switches.of_baseline(case) or switches.unrepeatable(case):
        return switched
    if edited := by_known_edits(case):
        return edited
    if repeated := _as_in_earlier_layers(case):
        return repeated
    found = _search_anew(case)
    case.lab.outcomes[_code_of(case)].append(found)
    return found


def _code_of(case: Case) -> object:
    """Equal for the same stretch of every repeat of a block."""
    call, end, name = case.boundary.slot
    return (
        case.stretch.scope.module.type,
        call.module.type,
        call.site if end == "input" else None,
        end,
        name,
    )


def _as_in_earlier_layers(case: Case) -> Outcome | None:
    """A line that no edit mends is searched for in two repeats of a block, not in all of them."""
    earlier = [each.hypothesis for each in case.lab.outcomes[_code_of(case)]]
    is_settled = len(earlier) >= 2 and len({each.key for each in earlier}) == 1
    return Outcome(earlier[0], "suspected") if is_settled and earlier[0].kind == "code" else None


def _search_anew(case: Case) -> Outcome:
    for source in GUESSES:
        if guessed := _first_that_closes(case, source(case)):
            return guessed
    if case.stretch.is_free:
        return _unexplained(case, "Many small errors add up, or unpaired code adds one.")
    random = chance.explain(case)
    found = search.explain(case)
    if found and found.status == "validated" and found.hypothesis.mend:
        case.lab.edits.append(found.hypothesis)
        if random:
            found.hypothesis.domain = "config"
            found.hypothesis.summary += f" {random.hypothesis.summary}"
        return found
    # After the edits, since one of those would be a fix as well as a proof.
    if guessed := _first_that_closes(case, omitted.guesses(case)):
        return guessed
    # A kernel that returns unwritten memory varies too, and then the line says more.
    if random and (random.hypothesis.places or found is None or not found.hypothesis.places):
        return random
    if found and random:
        found.hypothesis.evidence += random.hypothesis.evidence
    return found or _unexplained(case, "The stretch could not be run on its own.")


def by_known_edits(case: Case) -> Outcome | None:
    """Tries the edits that mended other faults."""
    for reach in _reaches(case):
        for hypothesis in case.lab.edits:
            if case.closes(error := reach.attempt([hypothesis])):
                return Outcome(hypothesis, "validated", error)
    return None


def _first_that_closes(case: Case, guesses: Iterator[Hypothesis]) -> Outcome | None:
    for hypothesis in islice(guesses, MOST_GUESSES):
        if case.closes(error := case.guess([hypothesis])):
            return Outcome(hypothesis, "validated", error)
    return None


def _reaches(case: Case) -> Iterator[Case]:
    """The case, and the same from further out for as long as an input was not replaced."""
    yield case
    scope = case.stretch.scope
    replaced = [
        each for each in case.lab.measurement.isolation.at(scope, "input") if each.handed_as
    ]
    if len(replaced) < len(scope.inputs) and (wider := case.stretch.wider()):
        yield from _reaches(replace(case, stretch=wider))


def _needed(
    case: Case, changes: list[Hypothesis], fixed: list[Hypothesis], error: float | None
) -> list[Outcome]:
    """Of changes that close the gap together, drops each mistake that it closes without."""
    kept, dropped = list(changes), []
    for key in dict.fromkeys(each.key for each in changes):
        others = [each for each in kept if each.key != key]
        if (others or fixed) and case.closes(without := case.attempt([*others, *fixed])):
            dropped += [each for each in kept if each.key == key]
            kept, error = others, without
    validated = [Outcome(each, "validated", error) for each in kept]
    return validated + [Outcome(each, "refuted", case.attempt([each])) for each in dropped]


def _proven(validated: list[Outcome], alone: dict[Hypothesis, float | None]) -> list[Outcome]:
    """The gap closes without the other differences, which refutes them."""
    needed = {each.hypothesis for each in validated}
    return validated + [
        Outcome(h, "refuted", error) for h, error in alone.items() if h not in needed
    ]


def _unexplained(case: Case, reason: str) -> Outcome:
    slot, scope = case.boundary.slot, case.stretch.scope.module
    size = f"by {figure(case.error)}" if math.isfinite(case.error) else "in shape, NaN or Inf"
    place = slot.call.site if slot.end == "input" else next(iter(scope.built_at), None)
    hypothesis = Hypothesis(
        kind="unexplained",
        mistake=(scope.type, slot.end),
        domain="model",
        summary=f"Unexplained: the {slot.end} of {slot.call.module.type} differs {size} "
        f"(limit {figure(case.limit)}). {reason}",
        hint="Next, compare with dtype='float64': a gap that stays is logic, one that goes is "
        "precision. Or split the code into smaller modules.",
        places=[place] if place else [],
    )
    return Outcome(hypothesis, "suspected")
