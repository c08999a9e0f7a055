"""The run before a fix and the run after it, check by check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from pytest_accuracy.fix.readings import readings
from pytest_accuracy.results.check import Check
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
        """Without it, the sizes of two errors say little."""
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
