"""Blames the earliest line whose values, once they are the baseline's, close the gap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pytest_accuracy.causes.code.matching import Result, Twins
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import Change, SubstituteResults
from pytest_accuracy.traces.code import Place

MOST_CANDIDATES = 4
MOST_TRIES_A_LINE = 14


@dataclass(frozen=True)
class Blame:
    results: list[Result]
    """The line's suspect values."""
    swaps: Mapping[Result, Result]
    """For those that leave the line, the baseline's that closed the gap."""
    change: Change | None
    is_circular: bool
    """The value that was replaced is the wrong tensor itself, which proves nothing."""

    @property
    def place(self) -> Place | None:
        return self.results[0].operation.place


def substituting(values: Mapping[Result, Value], label: str = "") -> SubstituteResults:
    by_place = {(each.operation.position, each.name): value for each, value in values.items()}
    return SubstituteResults(by_place, label=label)


def by_line(twins: Twins) -> list[list[Result]]:
    """One line's values go together, over all its calls: singly they blame later lines."""
    lines = defaultdict(list)
    for result in twins.suspects:
        lines[result.operation.place].append(result)
    return list(lines.values())


def blame(fault: LayerFault, twins: Twins) -> Blame | None:
    lines = by_line(twins)
    for results in lines:
        place = results[0].operation.place
        leaving = [
            result
            for result in results
            if {reader.place for reader in twins.readers(result)} != {place}
        ]
        tried: list[dict[Result, Result]] = []
        for swaps in _assignments(twins, leaving):
            if swaps in tried or len(tried) == MOST_TRIES_A_LINE:
                continue
            tried.append(swaps)
            values = {ours: theirs.value for ours, theirs in swaps.items()}
            change = substituting(values, say("causes.baselines_values"))
            if closes(fault.attempt([change], is_guess=True)):
                return Blame(results, swaps, change, _is_circular(fault, twins, swaps))
    return Blame(lines[-1], {}, None, True) if lines else None


def _is_circular(fault: LayerFault, twins: Twins, swaps: Mapping[Result, Result]) -> bool:
    expected = fault.expected
    return any(twins.are_twins(theirs.value, expected) for theirs in swaps.values())


def _assignments(twins: Twins, leaving: list[Result]) -> Iterator[dict[Result, Result]]:
    options = {result: found for result in leaving if (found := twins.candidates(result))}
    if not options:
        return
    nearest = {result: _by_nearness(result, found) for result, found in options.items()}
    yield {result: found[0] for result, found in nearest.items()}
    for offset in (0, 1):  # In the order in which each side made values of that shape.
        seen: dict[object, int] = defaultdict(lambda start=offset: start)  # type: ignore[misc]
        in_order = {}
        for result, found in options.items():
            in_order[result] = found[min(seen[result.value.shape], len(found) - 1)]
            seen[result.value.shape] += 1
        yield in_order
    for rank in range(1, MOST_CANDIDATES):
        yield {result: found[min(rank, len(found) - 1)] for result, found in nearest.items()}
    for rank in range(MOST_CANDIDATES):
        yield from ({result: found[rank]} for result, found in nearest.items() if rank < len(found))
    yield {result: found[-1] for result, found in options.items()}


def _by_nearness(result: Result, candidates: list[Result]) -> list[Result]:
    ours = result.value.read()

    def distance(theirs: Result) -> tuple[bool, float]:
        error = sampled_error(theirs.value.read().reshape(ours.shape), ours)
        return theirs.operation.word != result.operation.word, error

    return sorted(candidates, key=distance)
