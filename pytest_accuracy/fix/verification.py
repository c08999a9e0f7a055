"""Judges a fix by the same tests' results before it and after it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pytest_accuracy.fix.ladder import Point, readings
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.fixing import (
    RUNGS,
    FixAttempt,
    Reading,
    Rung,
    Step,
    Verification,
    in_words,
)
from pytest_accuracy.results.report import TestResult
from pytest_accuracy.results.text import count, figure

# Factors on an error that is over its limit. Independent faults add up with either sign, so
# mending one may raise their sum a little; and other random weights give another error altogether.
UNCHANGED = 1.01
WORSE = 1.5
WORSE_ON_OTHER_DATA = 10.0
MOST_REGRESSIONS = 10


@dataclass(frozen=True)
class Results:
    """One run of the tests."""

    tests: Mapping[str, TestResult]
    passed: Mapping[str, bool]
    """For every test that ran, with accuracy checks or without."""


@dataclass(frozen=True)
class _Rerun:
    """One check, in both runs."""

    nodeid: str
    before: Check
    after: Check | None

    @property
    def has_same_data(self) -> bool:
        sides = (self.before.baseline, self.after and self.after.baseline)
        return len({side and (side.weights_hash, side.inputs_hash) for side in sides}) == 1


def verify(attempt: FixAttempt, before: Results, after: Results) -> Verification:
    reruns = list(_reruns(before, after))
    affected = [each for each in reruns if each.nodeid in attempt.tests]
    retested = [after.tests[nodeid] for nodeid in attempt.tests if nodeid in after.tests]
    ladder = _ladder(attempt, before, after)
    reached = {step.rung for step in ladder if step.after}
    result = Verification(
        outcome="unresolved",
        summary="",
        is_cause_left=any(_has_cause(test, attempt) for test in retested),
        ladder=ladder,
        not_run=[rung for rung in RUNGS if rung not in reached],
        tests_run=len(after.passed),
        regressions=list(_regressions(reruns, before, after))[:MOST_REGRESSIONS],
    )
    if result.regressions:
        result.summary = "The fix made things worse."
        return result
    result.next_cause = _next_cause([*retested, *after.tests.values()])
    if all(test.verdict == "pass" for test in retested):
        errors = {step.after.error for step in ladder if step.after and step.rung != "evaluation"}
        result.outcome, result.bit_exact = "zero-gap", errors == {0}
        size = "gone: both sides are bit-exact" if result.bit_exact else "within the limit"
        result.summary = f"In {count(len(retested), 'test')} that had it, the gap is {size}."
        return result
    _judge_what_remains(result, all(each.has_same_data for each in affected))
    return result


def _has_cause(test: TestResult, attempt: FixAttempt) -> bool:
    return any(cause.key == attempt.signature for cause in test.standing_causes)


def _judge_what_remains(result: Verification, has_same_data: bool) -> None:
    pairs = [(step.before, step.after) for step in result.ladder if step.before and step.after]
    over = [(old, new) for old, new in pairs if not old.within_limit]
    fell = any(
        new.within_limit or (has_same_data and _grew(new, old, UNCHANGED)) for old, new in over
    )
    rose = has_same_data and any(_grew(old, new, UNCHANGED) for old, new in over)
    if result.is_cause_left and not fell:
        result.summary = "The fix had no effect."
        result.regressions = ["The cause is still there, and the gap is no smaller."]
        return
    result.outcome = "reduced-gap" if fell and not rose else "unresolved"
    result.summary = "The gap is smaller." if fell and not rose else "The gap is no smaller."
    if not result.is_cause_left:
        result.summary = f"The cause is gone. {result.summary}"
    left = [(s.rung, s.after) for s in result.ladder if s.after and not s.after.within_limit]
    for rung, reading in left[-1:]:
        result.remaining_gap = reading.error
        limit = "" if reading.limit is None else f" (limit {figure(reading.limit)})"
        result.summary += (
            f" What remains in the {in_words(rung)} is {figure(reading.error)}{limit}."
        )
    if not has_same_data:
        result.summary += " The two runs had other weights or inputs; seed them to compare sizes."


def _reruns(before: Results, after: Results) -> Iterator[_Rerun]:
    for nodeid, test in before.tests.items():
        later = dict(enumerate(after.tests[nodeid].checks if nodeid in after.tests else ()))
        for position, check in enumerate(test.checks):
            yield _Rerun(nodeid, check, later.get(position))


def _regressions(reruns: list[_Rerun], before: Results, after: Results) -> Iterator[str]:
    broken = [n for n, passed in before.passed.items() if passed and not after.passed.get(n)]
    for nodeid in broken:
        yield f"{nodeid} passed before, and does not now."
    for rerun in reruns:
        if rerun.nodeid in broken or rerun.before.verdict not in ("pass", "fail"):
            continue
        if rerun.after is None or rerun.after.verdict not in ("pass", "fail"):
            why = after.tests[rerun.nodeid].headline if rerun.nodeid in after.tests else "not run."
            yield f"{rerun.nodeid} can no longer be checked: {why}"
        elif worse := next(_worsened(rerun), None):
            yield f"{rerun.nodeid}: {worse}"


def _worsened(rerun: _Rerun) -> Iterator[str]:
    earlier = dict(readings(rerun.before))
    factor = WORSE if rerun.has_same_data else WORSE_ON_OTHER_DATA
    for point, new in readings(rerun.after):
        old = earlier.get(point)
        if old and not new.within_limit and (old.within_limit or _grew(old, new, factor)):
            name = point.name or "the model"
            yield f"the error of {name} went from {old.describe()} to {new.describe()}."


def _ladder(attempt: FixAttempt, before: Results, after: Results) -> list[Step]:
    """The module rung is about the layers that had the cause, not about those with another."""
    old, new = (dict(_measured(attempt.tests, each)) for each in (before, after))
    guilty = {
        (nodeid, path)
        for nodeid in attempt.tests
        for cause in before.tests[nodeid].standing_causes
        if cause.key == attempt.signature
        for path in cause.target_modules
    }

    def worst(measured: Mapping[tuple[str, int, Point], Reading], rung: Rung) -> Reading | None:
        found = [
            reading
            for (nodeid, _, point), reading in measured.items()
            if point.rung == rung and (rung != "module" or (nodeid, point.name) in guilty)
        ]
        return max(found, key=lambda each: (not each.within_limit, _size(each)), default=None)

    steps = (Step(rung=rung, before=worst(old, rung), after=worst(new, rung)) for rung in RUNGS)
    return [step for step in steps if step.before or step.after]


def _measured(
    nodeids: Iterable[str], results: Results
) -> Iterator[tuple[tuple[str, int, Point], Reading]]:
    for test in filter(None, map(results.tests.get, nodeids)):
        for position, check in enumerate(test.checks):
            for point, reading in readings(check):
                yield (test.nodeid, position, point), reading


def _next_cause(tests: list[TestResult]) -> str | None:
    for test in (each for each in tests if each.blocks):
        for cause in test.standing_causes:
            place = ", ".join(filter(None, [cause.status, cause.source]))
            return f"{cause.summary} ({place})"
        return f"{test.nodeid}: {test.headline}"
    return None


def _size(reading: Reading) -> float:
    return math.inf if reading.error is None else reading.error


def _grew(old: Reading, new: Reading, factor: float) -> bool:
    return _size(new) > factor * _size(old)
