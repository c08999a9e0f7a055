"""Investigates every fault, groups the same mistake into one cause, and ranks the causes."""

from __future__ import annotations

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from msgspec import structs

from pytest_accuracy.diagnosis.case import Case, Lab, mended
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.diagnosis.investigation import investigate
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.carry import Carry
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.results.causes import Experiment, Fix, RootCause, Status, shorten
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.frames import Place

BEST_FIRST: tuple[Status, ...] = ("validated", "suspected", "refuted")
MOST_RANKED = 12
MOST_SHOWN = 6
Finding = tuple[Case, Outcome]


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
    findings: list[Finding] = []
    for number, boundary in enumerate(faults := measurement.faults, 1):
        sides.settings.progress(f"diagnosing fault {number} of {len(faults)}")
        case = Case(
            lab, Stretch.ending_at(measurement, boundary), boundary.error, boundary.limit.value
        )
        outcomes = investigate(case)
        if operator := _accepted_as(case, outcomes):
            boundary.state = "accepted"
            diagnosis.accepted[operator].append(case)
        else:
            findings += [(case, outcome) for outcome in outcomes]
    if not measurement.faults:
        findings = [(case, each) for case in _whole_model(lab) for each in investigate(case)]
    groups: dict[object, list[Finding]] = defaultdict(list)
    for case, outcome in findings:
        groups[outcome.hypothesis.key].append((case, outcome))
    _rank(lab, [_best(group) for group in groups.values()], diagnosis)
    if missing := measurement.missing_outputs:
        diagnosis.causes.insert(0, _missing(missing))
    for rank, cause in enumerate(diagnosis.causes, 1):
        cause.rank = rank
    diagnosis.experiments = lab.experiments
    return diagnosis


def _missing(outputs: list[str]) -> RootCause:
    return RootCause(
        status="suspected",
        confidence=0.3,
        domain="model",
        stage="forward",
        kind="output_missing",
        modules=[""],
        target_modules=[""],
        summary=shorten(
            f"An output is missing: only the baseline returns {name_modules(outputs)}."
        ),
        checks=["No experiment could test it."],
        fix=Fix(hint=f"Return it from the target too, or add ignore={outputs[:3]!r}."),
    )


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
        cause = _cause(lab, group, diagnosis)
        if group in standing[:MOST_RANKED]:
            others = [each for other in standing if other is not group for each in other]
            cause.output_gap = _output_gap(lab.measurement, others, left=group)
        diagnosis.causes.append(cause)
    diagnosis.causes.sort(
        key=lambda c: (c.status == "refuted", -(c.output_gap or 0), -c.confidence)
    )
    findings = [each for group in standing for each in group]
    if proven := [each for each in findings if each[1].status == "validated"]:
        rest = [each for each in findings if each not in proven]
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


def _cause(lab: Lab, group: list[Finding], diagnosis: Diagnosis) -> RootCause:
    case, outcome = group[0]
    first, sources = outcome.hypothesis, lab.sources
    hypotheses = list(dict.fromkeys(each.hypothesis for _, each in group))
    ours = list(dict.fromkeys(o.hypothesis.module or c.stretch.scope.module for c, o in group))
    theirs = [
        module.path
        for each, found in group
        for module in (
            [lab.partners[found.hypothesis.module]]
            if found.hypothesis.module in lab.partners.keys() - {each.stretch.scope.module}
            else lab.measurement.blamed(each.boundary)
        )
    ]
    places = list(dict.fromkeys(place for each in hypotheses for place in each.places))
    tested = [(c, o) for c, o in group if o.after is not None][:MOST_SHOWN]
    cause = RootCause(
        status=outcome.status,
        confidence=confidence(case, outcome),
        domain=first.domain,
        stage=first.stage,
        kind=first.kind,
        signature=_signature(first, sources),
        modules=list(dict.fromkeys(theirs)),
        target_modules=[module.path for module in ours],
        operator=first.operator,
        source=sources.name(places[0]) if places else None,
        sources=[sources.name(place) for place in places],
        excerpt=sources.excerpt(places[0]) if places else None,
        summary=shorten(first.summary),
        values=first.values,
        evidence=[*first.evidence, *(_measured(each) for each, _ in group[:MOST_SHOWN])],
        checks=[_check(*each) for each in tested] or ["No experiment could test it."],
        experiments=[
            Experiment(change=o.hypothesis.change, before=c.error, after=o.after, limit=c.limit)
            for c, o in tested
        ],
        triage=first.triage if outcome.status == "validated" else [],
    )
    if outcome.status == "refuted":
        return cause
    edits = {(e.file, e.span): (e, each) for each in hypotheses for e in each.edits}
    called = {call.module for call in lab.measurement.isolation.calls}.difference(ours)
    cause.fix = Fix(
        hint=first.hint,
        edits=[
            structs.replace(
                edit,
                also_builds=sorted(m.path for m in called if not h.is_unaffected(m)),
                baseline_runs_file=edit.file in lab.baseline_files,
            )
            for edit, h in edits.values()
        ],
    )
    if first.repro and (script := first.repro()):
        digest = hashlib.sha256(script.encode()).hexdigest()[:8]
        cause.repro = f"repro/{re.sub(r'[^a-z0-9_]', '', first.operator or '')}_{digest}.py"
        diagnosis.files[cause.repro] = script
    return cause


def confidence(case: Case, outcome: Outcome) -> float:
    """docs/how-it-works.md states this rule."""
    if outcome.status == "refuted":
        return 0.02
    if outcome.status == "suspected":
        if outcome.hypothesis.kind == "unexplained":
            return 0.1
        return 0.3 if outcome.after is None else 0.5
    fall = math.log10(case.error / outcome.after) if outcome.after and case.error else 2
    base = 0.8 if outcome.hypothesis.kind == "code" else 0.9
    return round(base + 0.04 * min(max(fall, 0), 2), 2)


def _signature(hypothesis: Hypothesis, sources: Sources) -> str:
    def text(part: object) -> str:
        return sources.name(part) if isinstance(part, Place) else str(part)

    return ":".join(map(text, hypothesis.key))


def _measured(case: Case) -> str:
    slot, found = case.boundary.slot, case.boundary.gap.difference
    theirs = case.boundary.counterpart.slots[0]
    name = f"{theirs.call.module.path or 'The model'}'s {slot.end} {slot.name}".rstrip()
    if found.problem == "shape":
        assert case.boundary.actual is not None
        return (
            f"{name} has shape {case.boundary.actual.shape}; the baseline's {case.expected.shape}."
        )
    worst = f"{found.actual:.6g} for {found.expected:.6g} at {list(found.index or ())}"
    if found.problem:
        return f"{name} has its first new NaN or Inf: {worst}."
    return f"{name} is off by {figure(case.error)} (limit {figure(case.limit)}); worst: {worst}."


def _check(case: Case, outcome: Outcome) -> str:
    path = case.stretch.partners[0].module.path or "the model"
    before, after = figure(case.error), figure(outcome.after)
    if problem := case.boundary.gap.difference.problem:
        before = "another shape" if problem == "shape" else "NaN or Inf"
        after = before if outcome.after == case.error else after
    if before == after:
        return f"With {outcome.hypothesis.change}, the error of {path} stays at {before}."
    return (
        f"With {outcome.hypothesis.change}, the error of {path} goes from {before} to {after} "
        f"(limit {figure(case.limit)})."
    )
