"""Sorts faults by what closes them: arguments, then `mindspore.mint`, and only then a rewrite."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pytest_accuracy.checks.operators.comparing.pair import CaseResult, OperatorPair
from pytest_accuracy.checks.operators.comparing.surveying import (
    PLAIN_FAMILIES,
    Deviation,
    Survey,
    faults_of,
)
from pytest_accuracy.checks.operators.explaining import remedies
from pytest_accuracy.checks.operators.explaining.remedies import Remedy
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.gaps import SMALLEST, Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import closes, prove
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.operators import GapKind
from pytest_accuracy.runtimes import borrowing
from pytest_accuracy.runtimes.operators.implementation import first_line
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.operands import Case


class Attempt(NamedTuple):
    remedy: Remedy
    after: Gap | None
    """The largest gap that is left; None if the remedy could not run."""
    obstacle: str | None = None


@dataclass(eq=False, kw_only=True)
class OperatorFault(Fault):
    deviation: Deviation
    rerun: Callable[[Remedy, Case], CaseResult]
    plain: CaseResult
    """An ordinary case, which a remedy must leave right."""
    attempts: list[Attempt] = field(default_factory=list)

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        remedy, deviation, after = changes[-1], self.deviation, 0.0
        assert isinstance(remedy, Remedy)
        for before in (*deviation.results, self.plain):
            now = self.rerun(remedy, before.case)
            is_own = any(before is each for each in deviation.results)
            raised = now.worst("output", "raises") or now.worst(deviation.part, "raises")
            if raised and is_own:
                error = now.actual and now.actual.error
                reason = error and (remedy.target.missing_kernel(error) or first_line(error))
                self.attempts.append(Attempt(remedy, None, reason or raised.target))
                return None
            kind: GapKind | None = "dtype" if deviation.kind == "dtype" else None
            left = is_own and now.worst(deviation.part, kind)
            if left or _is_worse(before, now):
                size = left.size if left else max((m.size for m in now.mismatches), default=1.0)
                # A single element or a dtype may be wrong while the error is within the limit.
                limit = self.gap.limit if size > self.gap.limit else 0.0
                return self._note(remedy, Gap("", size or SMALLEST, limit))
            after = max([after, *(each.between for each in now.distances if is_own)])
        # Every case is within its own limit, so the largest limit covers the largest error.
        return self._note(remedy, Gap("", after, max(self.gap.limit, after)))

    def _note(self, remedy: Remedy, after: Gap) -> Gap:
        self.attempts.append(Attempt(remedy, after))
        return after


@dataclass
class Explanation:
    """Faults that one remedy closes, or that look alike and none does."""

    pair: OperatorPair
    """The two sides as they show these faults."""
    shown: Deviation
    attempts: list[Attempt]
    faults: dict[Deviation, Deviation] = field(default_factory=dict)
    """For each fault as it was first found, the same fault as `pair` shows it."""

    @property
    def fix(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if closes(attempt.after)), None)


class Triage:
    def __init__(
        self,
        lab: Lab,
        pair: OperatorPair,
        surveys: Iterable[Survey],
        offered: Sequence[Remedy],
        seconds: float,
    ) -> None:
        self._lab, self._pair, self._offered, self._seconds = lab, pair, offered, seconds
        self._results = {each.dtype: each.results for each in surveys if each.results}
        self._reruns: dict[tuple[str, Case], CaseResult] = {}

    def explain(self, faults: Sequence[Deviation]) -> list[Explanation]:
        faults = sorted(faults, key=_most_telling_first)
        arguments = [remedy for remedy in self._offered if remedy.step == "arguments"]
        others = [remedy for remedy in self._offered if remedy.step != "arguments"]
        tried = self._until_closed(arguments, faults[0])
        pair, found = self._pair, {}
        aligned = tried[-1].remedy if tried and closes(tried[-1].after) else None
        if aligned:
            found[aligned.advice] = Explanation(pair, faults[0], tried)
            pair, tried = replace(pair, target=aligned.target), []
        for fault in faults:
            # What is left once the arguments are right is judged with them right.
            left = self._left(aligned, fault) if aligned else fault
            if left is None:
                assert aligned is not None
                found[aligned.advice].faults[fault] = fault
                continue
            candidates = [
                *remedies.switched_off(pair.target, left),
                *others,
                *remedies.general(pair.target, left),
            ]
            explanation = Explanation(pair, left, tried + self._until_closed(candidates, left))
            key = fix.remedy.advice if (fix := explanation.fix) else self._group_key(left, found)
            found.setdefault(key, explanation).faults[fault] = left
        return list(found.values())

    def spoilt(self, explanation: Explanation) -> CaseResult | None:
        """The first case that was right, and is not with the remedy."""
        if (fix := explanation.fix) is None:
            return None
        dtypes = {fault.dtype for fault in explanation.faults}
        for dtype in dtypes if fix.remedy.step == "rewrite" else self._results:
            for before in self._results[dtype]:
                # On an empty input, a kernel that was not surveyed may end the process.
                if before.case.family != "empty" and not before.mismatches:
                    self._lab.require_time()
                    if (now := self._rerun(fix.remedy, before.case)).mismatches:
                        return now
        return None

    @staticmethod
    def _group_key(fault: Deviation, found: dict[str, Explanation]) -> str:
        """Joins an unfixed fault to an earlier one that implies it, such as one on plain inputs."""
        for key, other in found.items():
            shown = other.shown
            if other.fix or "empty" in (fault.family, shown.family):
                continue
            if shown.part in ("output", fault.part) and shown.family in PLAIN_FAMILIES:
                return key
            if any(each.family == fault.family for each in other.faults):
                return key
        is_edge = fault.family in ("empty", "scalar", "strided", "nan", "inf")
        return fault.family if is_edge else f"{fault.part} {fault.kind}"

    def _until_closed(self, remedies: Sequence[Remedy], deviation: Deviation) -> list[Attempt]:
        fault = OperatorFault(
            lab=self._lab,
            stage=stage_of(deviation),
            gap=gap_of(deviation),
            seconds=self._seconds,
            deviation=deviation,
            rerun=self._rerun,
            plain=self._results[deviation.dtype][0],
        )
        guesses = (
            Hypothesis(kind="remedy", domain="framework", summary=each.advice, changes=[each])
            for each in remedies
        )
        (finding,) = prove(fault, guesses=guesses, otherwise=_stopped)
        if finding.proof:
            return fault.attempts
        tried, reason = {each.remedy for each in fault.attempts}, finding.hypothesis.summary
        return fault.attempts + [Attempt(r, None, reason) for r in remedies if r not in tried]

    def _left(self, remedy: Remedy, fault: Deviation) -> Deviation | None:
        reruns = [self._rerun(remedy, result.case) for result in fault.results]
        same = (each for each in faults_of(fault.dtype, reruns) if each.label == fault.label)
        return next(same, None)

    def _rerun(self, remedy: Remedy, case: Case) -> CaseResult:
        if (key := (remedy.advice, case)) not in self._reruns:
            # A stand-in would say nothing about the kernel that is being recommended.
            with borrowing.paused() if remedy.step == "mint" else nullcontext():
                self._reruns[key] = replace(self._pair, target=remedy.target).run(case)
        return self._reruns[key]


def _stopped(obstacle: str | None) -> Hypothesis:
    """Carries the reason why some remedies were not tried, such as a budget that was spent."""
    return Hypothesis(kind="unexplained", domain="framework", summary=obstacle or "")


def _is_worse(before: CaseResult, after: CaseResult) -> bool:
    """Whether a part that was compared and right no longer is."""
    right = {"output", "gradient"} if before.has_gradients else {"output"}
    right -= {each.key.part for each in before.mismatches}
    lost_gradients = before.has_gradients and not after.has_gradients
    return lost_gradients or any(each.key.part in right for each in after.mismatches)


def _most_telling_first(fault: Deviation) -> tuple[bool, bool, bool]:
    is_rare = fault.family in ("nan", "inf", "empty")
    return fault.family not in PLAIN_FAMILIES, is_rare, fault.part != "output"


def stage_of(deviation: Deviation) -> Stage:
    return "forward" if deviation.part == "output" else "backward"


def gap_of(deviation: Deviation) -> Gap:
    mismatch = deviation.worst()[1]
    return Gap("", deviation.size, mismatch.limit, mismatch.unit)
