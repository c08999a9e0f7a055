"""From an operator and its cases to a verdict."""

from __future__ import annotations

import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pytest_accuracy.catalogue.known_gaps import GROWTH
from pytest_accuracy.operators.comparing.surveying import Fault, Survey, survey
from pytest_accuracy.operators.comparing.trial import Trial
from pytest_accuracy.operators.explaining import causes, repro
from pytest_accuracy.operators.explaining.remedies import Remedy
from pytest_accuracy.operators.explaining.shrinking import shrink
from pytest_accuracy.operators.explaining.triage import Explanation, Triage
from pytest_accuracy.operators.inputs.cases import Case
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.results.operators import Cell, Gap, OperatorParity, label
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.settings import Settings

Locate = Callable[[RootCause, Place | None], RootCause]
"""Gives a cause its source and excerpt."""
SHRINKING_TRIES = 120
SHRINKING_TRIES_IF_KNOWN = 12


@dataclass(kw_only=True)
class Subject:
    name: str
    trial: Trial
    cases: Mapping[str, Iterable[Case]]
    """By dtype."""
    form: str = ""
    remedies: Callable[[], Sequence[Remedy]] = tuple
    is_frameworks: bool = True
    """The target is the framework's own, and not the user's code."""
    place: Place | None = None
    known: Mapping[str, float] = field(default_factory=dict)
    """Sizes by label, for a subject of one dtype."""
    erratic: Sequence[str] = ()
    """Families on which the target is right or wrong by luck."""

    def known_size(self, fault: Fault) -> float | None:
        """Where a result is known to vary, how it is wrong in this run is chance."""
        varying = {label(fault.family, part, "varies") for part in ("output", fault.part)}
        if fault.family in self.erratic or varying & self.known.keys():
            return 1.0
        return self.known.get(fault.label)


class Examination:
    """Gathers any number of subjects into one result."""

    def __init__(self, settings: Settings, locate: Locate = lambda cause, _: cause) -> None:
        self._settings, self._locate = settings, locate
        self.result = OperatorParity(verdict="skip")

    def add(self, subject: Subject) -> list[Survey]:
        baseline, target = subject.trial.baseline.runtime, subject.trial.target.runtime
        self.result.baseline = self.result.baseline or baseline.environment()
        self.result.target = self.result.target or target.environment()
        with baseline.seeded(0), target.seeded(0), warnings.catch_warnings():
            # Edge cases make frameworks warn, and under -W error that would pass for a refusal.
            warnings.simplefilter("ignore")
            surveys = []
            for dtype, cases in subject.cases.items():
                self._settings.progress(f"{subject.name} in {dtype}")
                surveys.append(survey(subject.trial, dtype, cases))
            gaps: dict[Fault, Gap] = {}
            for each in surveys:
                cell = each.cell(subject.name, subject.form)
                gaps |= self._judge(subject, each, cell)
                self.result.cells.append(cell)
            # A known gap is explained apart, so that it never lends a new one its example.
            for is_known in (False, True):
                if faults := [f for f, gap in gaps.items() if (gap.status == "known") == is_known]:
                    triage = Triage(subject.trial, surveys, subject.remedies())
                    for explanation in triage.explain(faults):
                        self._explain(subject, explanation, gaps, is_known)
        return surveys

    def _judge(self, subject: Subject, survey: Survey, cell: Cell) -> dict[Fault, Gap]:
        gaps = {}
        for fault in survey.faults():
            known = subject.known_size(fault)
            gap = gaps[fault] = Gap(
                inputs=fault.family,
                part=fault.part,
                kind=fault.kind,
                size=fault.size,
                known_size=known,
                status="new" if not known else "grown" if fault.size > known * GROWTH else "known",
            )
            if gap.status != "known" and (accepted := self._accepted(subject.name, fault)):
                self.result.accepted.append(accepted)
                gap.status, gap.known_size = "known", accepted.allowed
        cell.gaps = list(gaps.values())
        if gaps:
            cell.status = "known_gap" if all(g.status == "known" for g in cell.gaps) else "fail"
        ran = {finding.case.family for finding in survey.findings} - {*subject.erratic}
        cell.vanished = [
            known
            for known in subject.known
            if known not in {gap.label for gap in cell.gaps}
            and known.partition("/")[0] in ran
            and (cell.gradient_cases or "/gradient/" not in known)
        ]
        self.result.notes += [f"The known gap {each} has vanished." for each in cell.vanished]
        if any(finding.has_other_zeros for finding in survey.findings):
            self.result.notes.append(f"{subject.name}: some zeros differ in their sign.")
        return gaps

    def _accepted(self, name: str, fault: Fault) -> AcceptedGap | None:
        full = f"{name}/{fault.dtype}/{fault.label}"
        for pattern, allowed in self._settings.accept.items():
            # A bare name, as `compare` takes it, is about precision, and excuses no NaN or shape.
            subject = full if "/" in pattern else name if fault.kind == "values" else None
            if subject and fnmatchcase(subject.lower(), pattern.lower()) and fault.size <= allowed:
                return AcceptedGap(
                    pattern=pattern, modules=[full], error=fault.size, allowed=allowed
                )
        return None

    def _explain(
        self, subject: Subject, explanation: Explanation, gaps: Mapping[Fault, Gap], is_known: bool
    ) -> None:
        tries = SHRINKING_TRIES_IF_KNOWN if is_known else SHRINKING_TRIES
        finding, mismatch = shrink(explanation.trial, *explanation.shown.worst(), tries)
        example = causes.example(finding, mismatch)
        for fault in explanation.faults:
            gaps[fault].example, gaps[fault].nearer = example, fault.worst()[1].nearer
            gaps[fault].fix = cure.remedy.advice if (cure := explanation.cure) else None
        if is_known:
            return
        path = None
        if text := repro.script(explanation.trial, finding, mismatch, f"{subject.name}: {example}"):
            stem = re.sub(r"\W", "_", subject.name)[:40]
            path = f"repro/{stem}_{zlib.crc32(text.encode()):08x}.py"
            self.result.files[path] = text
        cause = causes.root_cause(
            subject.name, explanation, finding, mismatch, subject.is_frameworks, path
        )
        cause = self._locate(cause, subject.place)
        if any(cause.signature == other.signature for other in self.result.root_causes):
            self.result.files.pop(path or "", None)
            return
        self.result.root_causes.append(cause)
        kind = "nan_inf" if explanation.shown.kind == "nan_inf" else "wrong_output"
        self.result.symptoms.append(Symptom(kind=kind, evidence=[cause.summary]))
        steps = [f"To see it alone, run {path} from the output folder."] if path else []
        if cause.domain != "api_parameters" and not self.result.from_catalogue:
            line = causes.accept_line(subject.name, list(explanation.faults.values()))
            steps.append(f"To allow it: {line}")
        if steps:
            number = len(self.result.root_causes)
            self.result.next_actions.append(f"Cause {number}: {' '.join(steps)}")

    def conclude(self, title: str) -> OperatorParity:
        result = self.result
        result.notes = list(dict.fromkeys(result.notes))
        for rank, cause in enumerate(result.root_causes, 1):
            cause.rank = rank
        statuses = Counter(cell.status for cell in result.cells)
        if statuses["skip"] == len(result.cells):
            result.headline = next((cell.reason for cell in result.cells if cell.reason), title)
            return result
        result.verdict = "fail" if statuses["fail"] else "pass"
        result.headline = f"{title}: {', '.join(_counts(result))}"
        if result.from_catalogue and result.verdict == "fail":
            result.next_actions.append(
                "To keep it as a known gap, copy operators/known-gaps.yaml from the output folder, "
                "and name the copy with --accuracy-operators."
            )
        return result


def _counts(result: OperatorParity) -> Iterator[str]:
    cells = result.cells
    is_one_operator = len({(cell.operator, cell.form) for cell in cells}) == 1

    def named(some: list[Cell]) -> str:
        return " and ".join(c.dtype for c in some) if is_one_operator else count(len(some), "call")

    if result.root_causes:
        yield count(len(result.root_causes), "cause")
    yield f"{count(sum(cell.cases for cell in cells), 'case')} compared"
    if known := sum(gap.status == "known" for cell in cells for gap in cell.gaps):
        yield count(known, "known gap")
    if skipped := [cell for cell in cells if cell.status == "skip"]:
        yield f"{named(skipped)} skipped"
    if partly := [cell for cell in cells if cell.reason and cell.status != "skip"]:
        yield f"gradients missing in {named(partly)}"
