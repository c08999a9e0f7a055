"""Blames the earliest line whose values, once they are the baseline's, close the gap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pytest_accuracy.causes.code.matching import Matching, Result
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


def by_line(matching: Matching) -> list[list[Result]]:
    """All values of a line are replaced together, also if it runs several times. One at a time
    they would not close the gap, and a later line would get the blame.
    """
    lines = defaultdict(list)
    for result in matching.suspects:
        lines[result.operation.place].append(result)
    return list(lines.values())


def blame(fault: LayerFault, matching: Matching) -> Blame | None:
    lines = by_line(matching)
    for results in lines:
        place = results[0].operation.place
        leaving = [r for r in results if {op.place for op in matching.readers(r)} != {place}]
        tried: list[dict[Result, Result]] = []
        for swaps in _assignments(matching, leaving):
            if swaps in tried or len(tried) == MOST_TRIES_A_LINE:
                continue
            tried.append(swaps)
            values = {target: baseline.value for target, baseline in swaps.items()}
            change = substituting(values, say("causes.baselines_values"))
            if closes(fault.attempt([change], is_guess=True)):
                is_circular = any(matching.is_match(v, fault.expected) for v in values.values())
                return Blame(results, swaps, change, is_circular)
    return Blame(lines[-1], {}, None, True) if lines else None


def _assignments(matching: Matching, leaving: list[Result]) -> Iterator[dict[Result, Result]]:
    options = {result: found for result in leaving if (found := matching.candidates(result))}
    if not options:
        return
    nearest = {result: _by_nearness(result, found) for result, found in options.items()}
    yield {result: found[0] for result, found in nearest.items()}
    for offset in (0, 1):  # In the order in which each side made values of that shape.
        seen: dict[object, int] = defaultdict(int)
        in_order = {}
        for result, found in options.items():
            in_order[result] = found[min(offset + seen[result.value.shape], len(found) - 1)]
            seen[result.value.shape] += 1
        yield in_order
    for rank in range(1, MOST_CANDIDATES):
        yield {result: found[min(rank, len(found) - 1)] for result, found in nearest.items()}
    for rank in range(MOST_CANDIDATES):
        yield from ({result: found[rank]} for result, found in nearest.items() if rank < len(found))
    yield {result: found[-1] for result, found in options.items()}


def _by_nearness(result: Result, candidates: list[Result]) -> list[Result]:
    actual = result.value.read()

    def distance(candidate: Result) -> tuple[bool, float]:
        error = sampled_error(candidate.value.read().reshape(actual.shape), actual)
        return candidate.operation.word != result.operation.word, error

    return sorted(candidates, key=distance)
