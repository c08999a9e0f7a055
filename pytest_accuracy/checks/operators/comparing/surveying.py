"""Runs all cases of one dtype, and gathers their mismatches into faults."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from pytest_accuracy.checks.operators.comparing.judging import Mismatch, nearer
from pytest_accuracy.checks.operators.comparing.pair import CaseResult, OperatorPair
from pytest_accuracy.messages import say
from pytest_accuracy.results.operators import Cell, GapKind, Part, label
from pytest_accuracy.runtimes.operators.implementation import first_line
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.operands import Case

PLAIN_FAMILIES = ("ordinary", "given")


@dataclass(eq=False)
class Deviation:
    """The cases of one family on which one part differs in one way."""

    dtype: str
    family: str
    part: Part
    kind: GapKind
    size: float
    results: list[CaseResult]

    @property
    def label(self) -> str:
        return label(self.family, self.part, self.kind)

    def worst(self) -> tuple[CaseResult, Mismatch]:
        hits = [(f, m) for f in self.results if (m := f.worst(self.part, self.kind))]
        return max(hits, key=lambda hit: hit[1].size)


@dataclass
class Survey:
    dtype: str
    results: list[CaseResult] = field(default_factory=list)
    """One for each case that the baseline accepted."""
    reason: str | None = None
    """Why nothing, or no gradient, was compared."""
    lacks_backward: bool = False
    """The baseline has gradients, and the target no kernel for them."""
    crash: tuple[Side, Exception] | None = None
    """A side raised on every case, for another reason than a missing kernel."""

    def faults(self) -> list[Deviation]:
        return faults_of(self.dtype, self.results)

    def cell(self, operator: str, form: str) -> Cell:
        distances = [each for result in self.results for each in result.distances]
        cell = Cell(
            operator=operator,
            form=form,
            dtype=self.dtype,
            status="pass" if self.results else "skip",
            cases=len(self.results),
            gradient_cases=sum(result.has_gradients for result in self.results),
            error=max((each.between for each in distances), default=None),
            reason=self.reason,
        )
        measured = [(b, t) for _, b, t in distances if b is not None and t is not None and b + t]
        if measured:
            baseline, target = (median(side) for side in zip(*measured, strict=True))
            cell.baseline_error, cell.target_error = baseline, target
            cell.nearer = nearer(baseline, target)
        return cell


def survey(pair: OperatorPair, dtype: str, cases: Iterable[Case]) -> Survey:
    found, refusal = Survey(dtype), None
    for case in cases:
        result = pair.run(case)
        if result.actual is None:
            refusal = refusal or result.expected.error
            continue  # The baseline defines the operator, so an input that it refuses is invalid.
        error = result.actual.error
        if error and (missing := pair.target.missing_kernel(error)):
            if result.actual.outputs:
                found.reason = say("operators.gradients_incomplete", missing=missing)
                found.lacks_backward = True
                result.mismatches = [m for m in result.mismatches if m.key.part == "output"]
            elif not found.results:
                return Survey(dtype, reason=missing)
        found.results.append(result)
    # A few edge cases alone would be a pass that says next to nothing.
    if not any(each.case.family in PLAIN_FAMILIES for each in found.results):
        if refusal is None:
            return Survey(dtype, reason=say("operators.inputs_crash"))
        missing = pair.baseline.missing_kernel(refusal)
        reason = missing or say("operators.baseline_refuses", error=first_line(refusal))
        return Survey(dtype, reason=reason, crash=None if missing else ("baseline", refusal))
    first = found.results[0]
    # With a baseline that varies between runs, the floor would be high enough to pass anything.
    if not pair.expectation(first.case).repeats():
        return Survey(dtype, reason=say("operators.baseline_unrepeatable"))
    if (error := first.expected.error) and not any(each.has_gradients for each in found.results):
        found.reason = say("operators.baseline_has_no_gradient", error=first_line(error))
    actuals = [each.actual for each in found.results if each.actual]
    if actuals[0].error and not any(each.outputs for each in actuals):
        found.crash = ("target", actuals[0].error)
    return found


def faults_of(dtype: str, results: list[CaseResult]) -> list[Deviation]:
    groups: dict[tuple[str, Part, GapKind], list[CaseResult]] = defaultdict(list)
    for result in results:
        for part, kind in dict.fromkeys((m.key.part, m.kind) for m in result.mismatches):
            groups[result.case.family, part, kind].append(result)
    cases = Counter(result.case.family for result in results)
    faults: dict[str, Deviation] = {}
    for (family, part, kind), hits in groups.items():
        everywhere = any((plain, part, kind) in groups for plain in PLAIN_FAMILIES)
        if everywhere and family not in PLAIN_FAMILIES and kind in ("shape", "dtype", "raises"):
            continue  # Plain inputs show it already, and such a gap has no size to differ in.
        sizes = [worst.size for each in hits if (worst := each.worst(part, kind))]
        size = max(sizes) if kind == "values" else sum(sizes) / cases[family]
        is_chance = family == "empty" or kind == "varies"
        fault = Deviation(dtype, family, part, kind, 1.0 if is_chance else size, hits)
        faults.setdefault(fault.label, fault)
    return list(faults.values())
