"""The gap before a fix and after it, on each rung that the tests reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pytest_accuracy.fix.readings import Point
from pytest_accuracy.fix.runs import Recheck
from pytest_accuracy.results.fixing import RUNGS, FixAttempt, Reading, Rung, Step


def climb(attempt: FixAttempt, checks: Sequence[Recheck]) -> Iterator[Step]:
    """The checks that had the cause speak first. Others of that model fill the other rungs."""
    own = [check for check in checks if check.nodeid in attempt.tests and check.before]
    models = {check.model for check in own} - {""}
    related = [check for check in checks if check.model in models or _has_moved(check)]
    guilty = {
        path
        for check in own
        for cause in (check.before.root_causes if check.before else ())
        if cause.key == attempt.signature
        for path in cause.target_modules
    }
    for rung in RUNGS:
        for group in (own, related):
            before = _worst((check.old for check in group), rung, guilty)
            after = _worst((check.new for check in group), rung, guilty)
            if before or after:
                yield Step(rung=rung, before=before, after=after)
                break


def _has_moved(check: Recheck) -> bool:
    return check.has_same_data and check.old != check.new


def _worst(
    measured: Iterable[Mapping[Point, Reading]], rung: Rung, guilty: set[str]
) -> Reading | None:
    """The module rung is about the layers that had the cause, not about those with another."""
    found = [
        reading
        for readings in measured
        for point, reading in readings.items()
        if point.rung == rung and (rung != "module" or point.name in guilty)
    ]
    return max(found, key=lambda each: (not each.within_limit, each.size), default=None)
