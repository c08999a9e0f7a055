"""Blames the earliest line whose values, once they are the baseline's, close the gap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.code.twins import Result, Twins
from pytest_accuracy.measuring.operations import Intervention
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.runtimes.frames import Place

MOST_CANDIDATES = 4
MOST_TRIES_A_LINE = 14


@dataclass(frozen=True)
class Blame:
    results: list[Result]
    """The line's suspect values."""
    swaps: Mapping[Result, Result]
    """For those that leave the line, the baseline's that closed the gap."""
    error: float | None
    is_circular: bool
    """The value that was replaced is the wrong tensor itself, which proves nothing."""

    @property
    def place(self) -> Place | None:
        return self.results[0].operation.place


def substituting(runtime: Runtime, values: Mapping[Result, Callable[[], Array]]) -> Intervention:
    by_position: dict[int, dict[str, Callable[[], Array]]] = defaultdict(dict)
    for result, read in values.items():
        by_position[result.operation.position][result.name] = read

    def intervene(position: int, kernel: Kernel) -> Any:
        def change(name: str, tensor: Any) -> Any:
            read = by_position[position].get(name)
            return runtime.like(tensor, read().reshape(tuple(tensor.shape))) if read else tensor

        return tree.rebuild(kernel.run(kernel.arguments), runtime.is_tensor, change)

    return intervene


def by_line(twins: Twins) -> list[list[Result]]:
    """One line's values go together, over all its calls: singly they blame later lines."""
    lines = defaultdict(list)
    for result in twins.suspects:
        lines[result.operation.place].append(result)
    return list(lines.values())


def blame(case: Case, twins: Twins) -> Blame | None:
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
            values = {ours: theirs.value.read for ours, theirs in swaps.items()}
            error = case.guess(intervention=substituting(case.target.runtime, values))
            if case.closes(error):
                return Blame(results, swaps, error, _is_circular(case, twins, swaps))
    return Blame(lines[-1], {}, None, True) if lines else None


def _is_circular(case: Case, twins: Twins, swaps: Mapping[Result, Result]) -> bool:
    expected = case.expected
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
