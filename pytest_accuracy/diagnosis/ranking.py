"""Investigates every fault, groups the same mistake into one cause, and ranks the causes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pytest_accuracy.diagnosis.case import BudgetSpent, Case, Lab, mended
from pytest_accuracy.diagnosis.describing import Finding, missing_outputs, root_cause
from pytest_accuracy.diagnosis.hypothesis import Outcome
from pytest_accuracy.diagnosis.investigation import by_known_edits, investigate
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.carry import Carry
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.results.causes import RootCause, Status
from pytest_accuracy.results.text import figure

BEST_FIRST: tuple[Status, ...] = ("validated", "suspected", "refuted")
MOST_RANKED = 12


@dataclass
class Diagnosis:
    causes: list[RootCause] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    accepted: dict[str, list[Case]] = field(default_factory=lambda: defaultdict(list))
    """By the operator's name in `accept`."""
    remaining_gap: float | None = None
    experiments: int = 0
    sources: Sources | None = None


def diagnose(
    measurement: Measurement, investigate: Callable[[Case], list[Outcome]] = investigate
) -> Diagnosis:
    """Also moves to "accepted" each fault whose operator the user accepts."""
    sides = measurement.sides
    lab = Lab(measurement, Sources(sides.settings.root, sides.baseline.files))
    diagnosis = Diagnosis(sources=lab.sources)
    found: dict[Case, list[Outcome]] = {}
    for number, boundary in enumerate(faults := measurement.faults, 1):
        sides.settings.progress(f"diagnosing fault {number} of {len(faults)}")
        case = Case(
            lab, Stretch.ending_at(measurement, boundary), boundary.error, boundary.limit.value
        )
        outcomes = investigate(case)
        if not _is_proven(outcomes) and (wider := _where_shapes_meet(case)):
            beyond = investigate(wider)
            case, outcomes = (wider, beyond) if _is_proven(beyond) else (case, outcomes)
        if operator := _accepted_as(case, outcomes):
            boundary.state = "accepted"
            diagnosis.accepted[operator].append(case)
        else:
            found[case] = outcomes
    for case, outcomes in found.items():  # A later fault's edit may mend an earlier one too.
        with suppress(BudgetSpent):
            if outcomes and not _is_proven(outcomes) and (edited := by_known_edits(case)):
                found[case] = [edited]
    findings = [(case, outcome) for case, outcomes in found.items() for outcome in outcomes]
    if not measurement.faults:
        findings = [(case, each) for case in _whole_model(lab) for each in investigate(case)]
    groups: dict[object, list[Finding]] = defaultdict(list)
    for case, outcome in findings:
        groups[outcome.hypothesis.key].append((case, outcome))
    _rank(lab, [_best(group) for group in groups.values()], diagnosis)
    if missing := measurement.missing_outputs:
        diagnosis.causes.insert(0, missing_outputs(missing))
    for rank, cause in enumerate(diagnosis.causes, 1):
        cause.rank = rank
    diagnosis.experiments = lab.experiments
    return diagnosis


def _is_proven(outcomes: list[Outcome]) -> bool:
    return any(each.status == "validated" for each in outcomes)


def _where_shapes_meet(case: Case) -> Case | None:
    """Other shapes inside a call may be the port's way, with the real fault among them."""
    measurement = case.lab.measurement
    if case.boundary.gap.difference.problem != "shape" or case.boundary.slot.end != "input":
        return None
    for end in measurement.isolation.at(case.stretch.scope, "output"):
        if end.is_knock_on and end.actual and math.isfinite(end.error):
            limit = measurement.limits.of(end.counterpart, end.gap, measurement.fixed).value
            return Case(case.lab, Stretch.ending_at(measurement, end), end.error, limit)
    return None


def _accepted_as(case: Case, outcomes: list[Outcome]) -> str | None:
    operators = {each.hypothesis.operator for each in outcomes if each.status != "refuted"}
    for name, allowed in case.sides.settings.accept.items():
        if operators == {name.lower()}:
            if case.error <= allowed:
                return name
            grown = f"The gap has grown past the accepted {figure(allowed)}."
            outcomes[0].hypothesis.evidence.insert(0, grown)
    return None


def _whole_model(lab: Lab) -> list[Case]:
    """No layer is over its limit on its own, but an output of the free run may be."""
    measurement, free = lab.measurement, lab.measurement.free
    over = [
        b for b in measurement.finals if b.state != "ignored" and not measurement.holds(b, free)
    ]
    return [
        Case(
            lab,
            replace(Stretch.ending_at(measurement, boundary), is_free=True),
            free.gaps[boundary.slot.key].error,
            measurement.free_limit(boundary, free).value,
        )
        for boundary in over[:1]
        if boundary.slot.key in free.gaps
    ]


def _best(group: list[Finding]) -> list[Finding]:
    """A mistake that is refuted in one layer and proven in another is proven."""
    standing = [each for each in group if each[1].status != "refuted"]
    # The first speaks for all: one that broke, as by overflow, or else the earliest.
    return sorted(
        standing or group,
        key=lambda each: (BEST_FIRST.index(each[1].status), math.isfinite(each[0].error)),
    )


def _rank(lab: Lab, groups: list[list[Finding]], diagnosis: Diagnosis) -> None:
    standing = [group for group in groups if group[0][1].status != "refuted"]
    for group in groups:
        cause = root_cause(lab, group, diagnosis.files)
        if group in standing[:MOST_RANKED]:
            others = [each for other in standing if other is not group for each in other]
            cause.output_gap = _output_gap(lab.measurement, others, left=group)
        diagnosis.causes.append(cause)
    diagnosis.causes.sort(
        key=lambda c: (c.status == "refuted", -(c.output_gap or 0), -c.confidence)
    )
    if proven := [
        each for group in standing if group[0][1].status == "validated" for each in group
    ]:
        rest = [each for group in standing for each in group if each not in proven]
        diagnosis.remaining_gap = _output_gap(lab.measurement, proven, left=rest)


def _output_gap(measurement: Measurement, findings: list[Finding], left: list[Finding]) -> float:
    """In a free run with these findings mended: by their change, or by subtracting their error."""
    if not findings:
        return measurement.output_gap(measurement.free)
    changes = {
        outcome.hypothesis: None
        for _, outcome in findings
        if outcome.status == "validated"
        and outcome.hypothesis.mend
        and not outcome.hypothesis.is_local
    }
    subtracted = {case.boundary for case, outcome in findings if outcome.hypothesis not in changes}
    subtracted -= {case.boundary for case, _ in left}
    sides, waived = measurement.sides, measurement.having("ignored", "untrusted")
    with mended(list(changes)):
        run = Carry(
            measurement.isolation,
            measurement.limits,
            sides.args,
            sides.kwargs,
            [*subtracted, *measurement.having("accepted")],
            waived,
            only_final=True,
        )
    return measurement.output_gap(run)
