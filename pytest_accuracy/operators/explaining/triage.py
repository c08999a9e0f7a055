"""Sorts faults by what closes them: arguments, then the mint twin, and only then a rewrite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from pytest_accuracy.operators.comparing.surveying import PLAIN_FAMILIES, Fault, Survey, faults_of
from pytest_accuracy.operators.comparing.trial import Finding, Trial
from pytest_accuracy.operators.explaining import remedies
from pytest_accuracy.operators.explaining.remedies import Remedy
from pytest_accuracy.operators.inputs.cases import Case
from pytest_accuracy.operators.sides.implementation import first_line


class Attempt(NamedTuple):
    remedy: Remedy
    closed: bool
    after: float
    """The largest gap that is left."""
    obstacle: str | None = None
    """Why the remedy could not run."""


@dataclass
class Explanation:
    """Faults that one remedy closes, or that look alike and none does."""

    trial: Trial
    """The two sides as they show these faults."""
    shown: Fault
    attempts: list[Attempt]
    faults: dict[Fault, Fault] = field(default_factory=dict)
    """Each as it was found, and as it is in this trial."""

    @property
    def cure(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.closed), None)


class Triage:
    def __init__(self, trial: Trial, surveys: Iterable[Survey], offered: Sequence[Remedy]) -> None:
        self._trial, self._offered = trial, offered
        self._plain = {each.dtype: each.findings[0] for each in surveys if each.findings}
        self._reruns: dict[tuple[str, Case], Finding] = {}

    def explain(self, faults: Sequence[Fault]) -> list[Explanation]:
        faults = sorted(faults, key=_most_telling_first)
        arguments = [remedy for remedy in self._offered if remedy.step == "arguments"]
        others = [remedy for remedy in self._offered if remedy.step != "arguments"]
        tried = self._until_closed(arguments, faults[0])
        trial, found = self._trial, {}
        aligned = tried[-1].remedy if tried and tried[-1].closed else None
        if aligned:
            found[aligned.advice] = Explanation(trial, faults[0], tried)
            trial, tried = replace(trial, target=aligned.target), []
        for fault in faults:
            # What is left once the arguments are right is judged with them right.
            left = self._left(aligned, fault) if aligned else fault
            if left is None:
                assert aligned is not None
                found[aligned.advice].faults[fault] = fault
                continue
            candidates = chain(others, remedies.general(trial.target, left))
            explanation = Explanation(trial, left, tried + self._until_closed(candidates, left))
            key = cure.remedy.advice if (cure := explanation.cure) else self._kin(left, found)
            found.setdefault(key, explanation).faults[fault] = left
        return list(found.values())

    @staticmethod
    def _kin(fault: Fault, found: dict[str, Explanation]) -> str:
        """An operator that is wrong on plain inputs, or in its output, is no news elsewhere."""
        for key, other in found.items():
            shown = other.shown
            if other.cure or "empty" in (fault.family, shown.family):
                continue
            if shown.part in ("output", fault.part) and shown.family in PLAIN_FAMILIES:
                return key
            if any(each.family == fault.family for each in other.faults):
                return key
        is_edge = fault.family in ("empty", "scalar", "strided", "nan", "inf")
        return fault.family if is_edge else f"{fault.part} {fault.kind}"

    def _until_closed(self, candidates: Iterable[Remedy], fault: Fault) -> list[Attempt]:
        attempts = []
        for remedy in candidates:
            attempts.append(self._attempt(remedy, fault))
            if attempts[-1].closed:
                break
        return attempts

    def _attempt(self, remedy: Remedy, fault: Fault) -> Attempt:
        after = 0.0
        for before in fault.findings:
            finding = self._rerun(remedy, before.case)
            if raised := finding.worst("output", "raises") or finding.worst(fault.part, "raises"):
                error = finding.actual and finding.actual.error
                reason = error and (remedy.target.missing_kernel(error) or first_line(error))
                return Attempt(remedy, False, 1.0, reason or raised.target)
            if left := finding.worst(fault.part, "dtype" if fault.kind == "dtype" else None):
                return Attempt(remedy, False, left.size)
            if _is_worse(before, finding):
                return Attempt(remedy, False, max(each.size for each in finding.mismatches))
            after = max(after, *(each.between for each in finding.distances), 0.0)
        plain = self._plain[fault.dtype]
        return Attempt(remedy, not _is_worse(plain, self._rerun(remedy, plain.case)), after)

    def _left(self, remedy: Remedy, fault: Fault) -> Fault | None:
        reruns = [self._rerun(remedy, finding.case) for finding in fault.findings]
        same = (each for each in faults_of(fault.dtype, reruns) if each.label == fault.label)
        return next(same, None)

    def _rerun(self, remedy: Remedy, case: Case) -> Finding:
        if (key := (remedy.advice, case)) not in self._reruns:
            self._reruns[key] = replace(self._trial, target=remedy.target).run(case)
        return self._reruns[key]


def _is_worse(before: Finding, after: Finding) -> bool:
    """Whether a part that was compared and right no longer is."""
    right = {"output", "gradient"} if before.has_gradients else {"output"}
    right -= {each.slot.part for each in before.mismatches}
    lost_gradients = before.has_gradients and not after.has_gradients
    return lost_gradients or any(each.slot.part in right for each in after.mismatches)


def _most_telling_first(fault: Fault) -> tuple[bool, bool, bool]:
    is_rare = fault.family in ("nan", "inf", "empty")
    return fault.family not in PLAIN_FAMILIES, is_rare, fault.part != "output"
