"""The run before a fix and the run after it, check by check and stage by stage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pytest_accuracy.fix.readings import Point, readings
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.fixing import STAGES, FixAttempt, FixStage, Reading, Step
from pytest_accuracy.results.report import TestResult


@dataclass(frozen=True)
class Results:
    """One run of the tests."""

    tests: Mapping[str, TestResult]
    passed: Mapping[str, bool]
    """For every test that ran, with accuracy checks or without."""


class Recheck:
    """One check in both runs. A test ends at its first failing check, so either may be missing."""

    def __init__(self, nodeid: str, before: Check | None, after: Check | None) -> None:
        self.nodeid, self.before, self.after = nodeid, before, after
        self.old, self.new = dict(readings(before)), dict(readings(after))

    @property
    def has_same_data(self) -> bool:
        """Whether both runs had the same weights and inputs, so that their errors compare."""
        sides = (check.baseline for check in (self.before, self.after) if check)
        return len({(side.weights_hash, side.inputs_hash) for side in sides if side}) < 2

    @property
    def model(self) -> str:
        check = self.before or self.after
        return check.target.model if check and check.target else ""


def rechecks(before: Results, after: Results) -> Iterator[Recheck]:
    for nodeid, test in before.tests.items():
        later = after.tests[nodeid].checks if nodeid in after.tests else []
        for old, new in zip_longest(test.checks, later):
            yield Recheck(nodeid, old, new)


def by_stage(attempt: FixAttempt, checks: Sequence[Recheck]) -> Iterator[Step]:
    """Each stage comes from the checks that had the cause, or else from others of that model."""
    own = [check for check in checks if check.nodeid in attempt.tests and check.before]
    models = {check.model for check in own} - {""}
    related = [check for check in checks if check.model in models or _has_moved(check)]
    at_fault = {
        path
        for check in own
        if check.before
        for cause in check.before.root_causes
        if cause.key == attempt.signature
        for path in cause.target_modules
    }
    for stage in STAGES:
        for group in (own, related):
            before = _worst((check.old for check in group), stage, at_fault)
            after = _worst((check.new for check in group), stage, at_fault)
            if before or after:
                yield Step(rung=stage, before=before, after=after)
                break


def _has_moved(check: Recheck) -> bool:
    return check.has_same_data and check.old != check.new


def _worst(
    measured: Iterable[Mapping[Point, Reading]], stage: FixStage, at_fault: set[str]
) -> Reading | None:
    """The module stage counts only the layers that had the cause, not those with another."""
    found = [
        reading
        for readings in measured
        for point, reading in readings.items()
        if point.stage == stage and (stage != "module" or point.name in at_fault)
    ]
    return max(found, key=lambda each: (not each.within_limit, each.size), default=None)
