"""Runs all cases of one dtype, and gathers their mismatches into faults."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from pytest_accuracy.checks.operators.comparing.judging import Mismatch, nearer
from pytest_accuracy.checks.operators.comparing.trial import CaseResult, Trial
from pytest_accuracy.messages import say
from pytest_accuracy.results.operators import Cell, GapKind, Part, label
from pytest_accuracy.runtimes.operators.implementation import first_line
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.operands import Case

PLAIN_FAMILIES = ("ordinary", "given")
PARTS: tuple[Part, Part] = ("output", "gradient")


@dataclass(eq=False)
class Deviation:
    """The cases of one family on which one part differs in one way."""

    dtype: str
    family: str
    part: Part
    kind: GapKind
    size: float
    findings: list[CaseResult]

    @property
    def label(self) -> str:
        return label(self.family, self.part, self.kind)

    def worst(self) -> tuple[CaseResult, Mismatch]:
        hits = [(f, m) for f in self.findings if (m := f.worst(self.part, self.kind))]
        return max(hits, key=lambda hit: hit[1].size)


@dataclass
class Survey:
    dtype: str
    findings: list[CaseResult] = field(default_factory=list)
    """Of the cases that the baseline took."""
    reason: str | None = None
    """Why nothing, or no gradient, was compared."""
    crash: tuple[Side, Exception] | None = None
    """A side raised on every case, and not for want of a kernel."""

    def faults(self) -> list[Deviation]:
        return faults_of(self.dtype, self.findings)

    def cell(self, operator: str, form: str) -> Cell:
        distances = [each for finding in self.findings for each in finding.distances]
        cell = Cell(
            operator=operator,
            form=form,
            dtype=self.dtype,
            status="pass" if self.findings else "skip",
            cases=len(self.findings),
            gradient_cases=sum(finding.has_gradients for finding in self.findings),
            error=max((each.between for each in distances), default=None),
            reason=self.reason,
        )
        measured = [(b, t) for _, b, t in distances if b is not None and t is not None and b + t]
        if measured:
            baseline, target = (median(side) for side in zip(*measured, strict=True))
            cell.baseline_error, cell.target_error = baseline, target
            cell.nearer = nearer(baseline, target)
        return cell


def survey(trial: Trial, dtype: str, cases: Iterable[Case]) -> Survey:
    result, refusal = Survey(dtype), None
    for case in cases:
        finding = trial.run(case)
        if finding.actual is None:
            refusal = refusal or finding.expected.error
            continue  # The baseline defines the operator, so this input is not one of its own.
        error = finding.actual.error
        if error and (missing := trial.target.missing_kernel(error)):
            if finding.actual.outputs:
                result.reason = say("operators.gradients_incomplete", missing=missing)
                finding.mismatches = [m for m in finding.mismatches if m.slot.part == "output"]
            elif not result.findings:
                return Survey(dtype, reason=missing)
        result.findings.append(finding)
    # A few edge cases alone would be a pass that says next to nothing.
    if not any(each.case.family in PLAIN_FAMILIES for each in result.findings):
        if refusal is None:
            return Survey(dtype, reason=say("operators.inputs_crash"))
        missing = trial.baseline.missing_kernel(refusal)
        reason = missing or say("operators.baseline_refuses", first_line=first_line(refusal))
        return Survey(dtype, reason=reason, crash=None if missing else ("baseline", refusal))
    first = result.findings[0]
    # Measured against a baseline that varies, the floor would be wide enough for anything.
    if not trial.expectation(first.case).repeats():
        return Survey(dtype, reason=say("operators.baseline_unrepeatable"))
    if first.expected.error and not any(each.has_gradients for each in result.findings):
        result.reason = say(
            "operators.baseline_has_no_gradient", first_line=first_line(first.expected.error)
        )
    actuals = [each.actual for each in result.findings if each.actual]
    if actuals[0].error and not any(each.outputs for each in actuals):
        result.crash = ("target", actuals[0].error)
    return result


def faults_of(dtype: str, findings: list[CaseResult]) -> list[Deviation]:
    groups: dict[tuple[str, Part, GapKind], list[CaseResult]] = defaultdict(list)
    for finding in findings:
        for part, kind in dict.fromkeys((m.slot.part, m.kind) for m in finding.mismatches):
            groups[finding.case.family, part, kind].append(finding)
    cases = Counter(finding.case.family for finding in findings)
    faults: dict[str, Deviation] = {}
    for (family, part, kind), hits in groups.items():
        everywhere = any((plain, part, kind) in groups for plain in PLAIN_FAMILIES)
        if everywhere and family not in PLAIN_FAMILIES and kind in ("shape", "dtype", "raises"):
            continue  # These have no size, so it says nothing new.
        sizes = [worst.size for each in hits if (worst := each.worst(part, kind))]
        size = max(sizes) if kind == "values" else sum(sizes) / cases[family]
        is_chance = family == "empty" or kind == "varies"
        fault = Deviation(dtype, family, part, kind, 1.0 if is_chance else size, hits)
        faults.setdefault(fault.label, fault)
    return list(faults.values())
