"""From an operator and its cases to a verdict."""

from __future__ import annotations

import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from pytest_accuracy.catalogue import devices
from pytest_accuracy.checks.operators.comparing import switches
from pytest_accuracy.checks.operators.comparing.pair import CaseResult, OperatorPair
from pytest_accuracy.checks.operators.comparing.surveying import Deviation, Survey, survey
from pytest_accuracy.checks.operators.explaining import causes, own_code, repro
from pytest_accuracy.checks.operators.explaining.remedies import Remedy
from pytest_accuracy.checks.operators.explaining.shrinking import shrink
from pytest_accuracy.checks.operators.explaining.triage import Explanation, Triage
from pytest_accuracy.checks.validation import with_code
from pytest_accuracy.engine.conclude import conclude, ranked
from pytest_accuracy.engine.judging.patterns import accepting
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.messages import clauses, joined, say, sentences
from pytest_accuracy.numerics.thresholds import KNOWN_GAP_GROWTH
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.results.operators import Cell, OperatorParity, agreed, label
from pytest_accuracy.results.operators import Gap as OperatorGap
from pytest_accuracy.results.text import count
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.operands import Case, is_real

SHRINKING_TRIES = 120
SHRINKING_TRIES_IF_KNOWN = 12


@dataclass(kw_only=True)
class Subject:
    name: str
    pair: OperatorPair
    cases: Mapping[str, Iterable[Case]]
    """By dtype."""
    form: str = ""
    remedies: Callable[[], Sequence[Remedy]] = tuple
    is_frameworks: bool = True
    """The target is the framework's own, and not the user's code."""
    place: Place | None = None
    known: Mapping[str, float] = field(default_factory=dict)
    """The size of each known gap by its label, for a subject of one dtype."""
    erratic: Sequence[str] = ()
    """Families on which the target is right or wrong by luck."""

    def known_size(self, fault: Deviation) -> float | None:
        """A result that is known to vary between runs may be wrong in any way, by any amount."""
        varying = {label(fault.family, part, "varies") for part in ("output", fault.part)}
        if fault.family in self.erratic or varying & self.known.keys():
            return 1.0
        return self.known.get(fault.label)


class Examination:
    """Gathers any number of subjects into one result."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._seconds = settings, 0.0
        self._mistakes: set[object] = set()
        self._known: dict[str, None] = {}
        self._to_explain: list[tuple[Subject, list[Survey], dict[Deviation, OperatorGap]]] = []
        self.result = OperatorParity(verdict="skip")

    def add(self, subject: Subject) -> list[Survey]:
        self.result.baseline = self.result.baseline or subject.pair.baseline.runtime.environment()
        self.result.target = self.result.target or subject.pair.target.runtime.environment()
        surveys, began = [], time.monotonic()
        with _quietly(subject.pair):
            for dtype, cases in subject.cases.items():
                self._settings.progress(say("operators.in_dtype", name=subject.name, dtype=dtype))
                surveys.append(_left_out(subject.pair, dtype) or survey(subject.pair, dtype, cases))
        self._seconds += time.monotonic() - began
        gaps: dict[Deviation, OperatorGap] = {}
        for each in surveys:
            cell = each.cell(subject.name, subject.form)
            gaps |= self._judge(subject, each, cell)
            self.result.warnings += _warnings(subject.name, each)
            self.result.cells.append(cell)
        if gaps:
            self._to_explain.append((subject, surveys, gaps))
        return surveys

    def _judge(self, subject: Subject, survey: Survey, cell: Cell) -> dict[Deviation, OperatorGap]:
        gaps = {}
        for fault in survey.faults():
            known = subject.known_size(fault)
            has_grown = known and fault.size > known * KNOWN_GAP_GROWTH
            worst = fault.worst()[1]
            baseline_error, target_error = worst.from_truth or (None, None)
            gap = gaps[fault] = OperatorGap(
                inputs=fault.family,
                part=fault.part,
                kind=fault.kind,
                size=fault.size,
                unit=worst.unit,
                known_size=known,
                baseline_error=baseline_error,
                target_error=target_error,
                nearer=worst.nearer,
                status="grown" if has_grown else "known" if known else "new",
            )
            if gap.status == "known":
                self._known[subject.name] = None
            elif accepted := self._accepted(subject, fault):
                self.result.accepted.append(accepted)
                gap.status, gap.known_size = "known", accepted.allowed
        cell.gaps = list(gaps.values())
        if gaps:
            cell.status = "known_gap" if all(g.status == "known" for g in cell.gaps) else "fail"
            # The side that is the more precise on most inputs may be the wrong one on these.
            cell.nearer = agreed(gap.nearer for gap in cell.gaps)
        ran = {result.case.family for result in survey.results} - {*subject.erratic}
        cell.vanished = [
            known
            for known in subject.known
            if known not in {gap.label for gap in cell.gaps}
            and known.partition("/")[0] in ran
            and (cell.gradient_cases or "/gradient/" not in known)
        ]
        self.result.notes += [say("operators.gap_vanished", name=each) for each in cell.vanished]
        if any(result.has_other_zeros for result in survey.results):
            self.result.notes.append(say("operators.signed_zeros", name=subject.name))
        return gaps

    def _accepted(self, tested: Subject, fault: Deviation) -> AcceptedGap | None:
        name = tested.name
        full, accept = f"{name}/{fault.dtype}/{fault.label}", self._settings.accept
        # A bare name, as `compare` takes it, is about precision, and excuses no NaN or shape.
        for subject in (full, name) if fault.kind == "values" else (full,):
            alike = {p: size for p, size in accept.items() if ("/" in p) == (subject == full)}
            pattern = accepting(replace(self._settings, accept=alike), operators=[subject])
            if pattern and fault.size <= accept[pattern]:
                return AcceptedGap(
                    pattern=pattern, modules=[full], error=fault.size, allowed=accept[pattern]
                )
        if not accept:
            return None
        with _quietly(tested.pair):
            named = {}
            for switch in switches.affecting(tested.pair.target, fault):
                entry = accepting(self._settings, operators=[switch.word])
                if entry and fault.size <= accept[entry]:
                    named[switch] = entry
            if not (named and switches.explain(tested.pair, fault, list(named))):
                return None
        entry = min(named.values(), key=accept.__getitem__)
        return AcceptedGap(pattern=entry, modules=[full], error=fault.size, allowed=accept[entry])

    def _diagnose(self, lab: Lab) -> None:
        for subject, surveys, gaps in self._to_explain:
            # Known gaps are explained separately, so that a new gap never shows a known example.
            for is_known in (False, True):
                faults = [each for each, gap in gaps.items() if (gap.status == "known") == is_known]
                if not faults:
                    continue
                with lab.contained(), _quietly(subject.pair):
                    lab.require_time()
                    triage = Triage(lab, subject.pair, surveys, subject.remedies(), self._seconds)
                    for explanation in triage.explain(faults):
                        spoilt = None if is_known else triage.spoilt(explanation)
                        self._explain(lab, subject, explanation, gaps, is_known, spoilt, surveys)

    def _explain(
        self,
        lab: Lab,
        subject: Subject,
        explanation: Explanation,
        gaps: Mapping[Deviation, OperatorGap],
        is_known: bool,
        spoilt: CaseResult | None,
        surveys: list[Survey],
    ) -> None:
        tries = SHRINKING_TRIES_IF_KNOWN if is_known else SHRINKING_TRIES
        small, mismatch = shrink(explanation.pair, *explanation.shown.worst(), tries)
        example = causes.example(small, mismatch)
        for fault in explanation.faults:
            gaps[fault].example = example
            gaps[fault].fix = fix.remedy.advice if (fix := explanation.fix) else None
        if is_known:
            return
        summary = say("common.colon", first=subject.name, second=example)
        script = repro.script(explanation.pair, small, mismatch, summary)
        objection = causes.example(spoilt, spoilt.mismatches[0]) if spoilt else ""
        finding = causes.finding_of(
            lab,
            subject.name,
            explanation,
            small,
            mismatch,
            subject.is_frameworks,
            script,
            objection,
        )
        if finding.hypothesis.mistake in self._mistakes:
            return
        self._mistakes.add(finding.hypothesis.mistake)
        finding.hypothesis.places = [subject.place] if subject.place else []
        if finding.proof != "fix" and not subject.is_frameworks:
            results = [result for each in surveys for result in each.results]
            with lab.catching():
                finding = with_code(
                    finding, own_code.search(lab, explanation, results, self._seconds)
                )
        (cause,) = conclude([finding])
        self.result.root_causes = ranked([*self.result.root_causes, cause])
        kind = "nan_inf" if explanation.shown.kind == "nan_inf" else "wrong_output"
        self.result.symptoms.append(Symptom(kind=kind, evidence=[cause.summary]))
        steps = [say("operators.run_repro", repro=cause.repro)] if cause.repro else []
        if cause.domain != "api_parameters" and not cause.accept and not self.result.from_catalogue:
            line = causes.accept_line(subject.name, list(explanation.faults.values()))
            steps.append(say("operators.to_allow", line=line))
        if steps:
            action = say(
                "operators.cause_number", rank=len(self.result.root_causes), steps=sentences(*steps)
            )
            self.result.next_actions.append(action)

    def skip(self, name: str, form: str, dtype: str, reason: str) -> None:
        self.result.cells.append(
            Cell(operator=name, form=form, dtype=dtype, status="skip", reason=reason)
        )

    def conclude(self, title: str) -> OperatorParity:
        result = self.result
        result.notes = list(dict.fromkeys(result.notes))
        if self._known:
            result.warnings.append(say("operators.known_gaps", names=", ".join(self._known)))
        statuses = Counter(cell.status for cell in result.cells)
        if statuses["skip"] == len(result.cells):
            result.headline = next((cell.reason for cell in result.cells if cell.reason), title)
            return result
        result.verdict = "fail" if statuses["fail"] else "pass"
        result.headline = say("common.colon", first=title, second=clauses(_counts(result)))
        if self._to_explain:
            diagnose(result, self._settings, self._diagnose, self._seconds)
            result.headline = say("common.colon", first=title, second=clauses(_counts(result)))
        if result.from_catalogue and result.verdict == "fail":
            result.next_actions.append(say("operators.keep_as_known_gap"))
        return result


def _left_out(pair: OperatorPair, dtype: str) -> Survey | None:
    """A card may take a type that it lacks, and quietly compute in another."""
    for side in (pair.baseline, pair.target):
        if reason := devices.lacks(side.runtime.platform(), dtype):
            return Survey(dtype, reason=reason)
    return None


def _warnings(name: str, survey: Survey) -> Iterator[str]:
    for result in survey.results:
        for each in result.overwritten:
            yield say("operators.in_place_on_one_side", name=name, input=each)
        for kind in result.expected.returned.unread if result.expected.returned else ():
            yield say("operators.not_compared", name=name, type=kind)
        # Generated inputs are meant to give some.
        outputs = filter(is_real, result.expected.outputs if result.case.family == "given" else ())
        if not result.mismatches and any(np.isnan(each).any() for each in outputs):
            yield say("operators.nan_on_both_sides", name=name)


@contextmanager
def _quietly(pair: OperatorPair) -> Iterator[None]:
    with pair.baseline.runtime.seeded(0), pair.target.runtime.seeded(0), warnings.catch_warnings():
        # Edge cases make frameworks warn, and under -W error that would pass for a refusal.
        warnings.simplefilter("ignore")
        yield


def _counts(result: OperatorParity) -> Iterator[str]:
    cells = result.cells
    is_one_operator = len({(cell.operator, cell.form) for cell in cells}) == 1

    def named(some: list[Cell]) -> str:
        dtypes = joined("common.and", (cell.dtype for cell in some))
        return dtypes if is_one_operator else count(len(some), "call")

    if result.root_causes:
        yield count(len(result.root_causes), "cause")
    yield say("operators.compared", cases=count(sum(cell.cases for cell in cells), "case"))
    if known := sum(gap.status == "known" for cell in cells for gap in cell.gaps):
        yield count(known, "known gap")
    if skipped := [cell for cell in cells if cell.status == "skip"]:
        yield say("operators.skipped", cells=named(skipped))
    if partly := [cell for cell in cells if cell.reason and cell.status != "skip"]:
        yield say("operators.gradients_missing", cells=named(partly))
