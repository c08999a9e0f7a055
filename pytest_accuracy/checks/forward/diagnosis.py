"""Explains a failing comparison, and says what each cause costs at the model's output."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pytest_accuracy.causes import weights
from pytest_accuracy.causes.code.layers import known_edits, search_in
from pytest_accuracy.causes.code.matching import module_within
from pytest_accuracy.causes.investigation import fault_at, investigate
from pytest_accuracy.checks.forward.confirming import (
    can_fix_whole_model,
    confirmed,
    mismatches_left,
)
from pytest_accuracy.checks.forward.corrected import save_corrected
from pytest_accuracy.checks.forward.joining import explained
from pytest_accuracy.checks.forward.result import show_causes, verdict_of
from pytest_accuracy.engine.conclude import add_causes, conclude, grouped
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.outputs import Mismatch
from pytest_accuracy.engine.judging.patterns import accepting, matches
from pytest_accuracy.engine.lab import Lab, diagnose, report_bug
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import changes_of, is_proven, prove
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.errors import CannotCheck, OurBug
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.results.comparison import Comparison, Output
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import Ability

Investigate = Callable[[LayerFault], list[Finding]]


def judged(measurement: Measurement, investigate: Investigate = investigate) -> Comparison:
    """The result of a measurement, with its causes if it fails."""
    result = verdict_of(measurement)
    if result.verdict == "fail":
        add_diagnosis(result, measurement, partial(_explain, result, measurement, investigate))
    return result


def add_diagnosis(
    result: Comparison, measurement: Measurement, explain: Callable[[Lab], None]
) -> None:
    sides = measurement.sides

    def counted(lab: Lab) -> None:
        try:
            explain(lab)
        finally:
            result.experiments_run += lab.experiments

    diagnose(result, sides.settings, counted, sides.baseline.seconds + sides.target.seconds)
    show_causes(result)


class Inspection(NamedTuple):
    """What a further pass found: of devices, compiled code or dtypes. With `explain` it fails."""

    notes: Sequence[str] = ()
    accepted: Sequence[AcceptedGap] = ()
    symptom: Symptom | None = None
    explain: Callable[[Lab], list[RootCause]] | None = None
    warnings: Sequence[str] = ()
    outputs: Sequence[Output] = ()
    """In the place of the result's own."""


def inspect(
    result: Comparison, measurement: Measurement, run_pass: Callable[[Measurement], Inspection]
) -> None:
    """If the check has failed already, this is part of its diagnosis and cannot change that."""

    def add(found: Inspection) -> None:
        result.notes += found.notes
        result.accepted += found.accepted
        result.warnings += found.warnings
        result.outputs = list(found.outputs or result.outputs)
        if explain := found.explain:
            result.verdict, result.problem = "fail", None
            result.symptoms += filter(None, [found.symptom])
            show_causes(result)
            add_diagnosis(result, measurement, lambda lab: add_causes(result, explain(lab)))

    def contained(lab: Lab) -> None:
        with lab.contained() as obstacle:
            lab.require_time()
            add(run_pass(measurement))
        if obstacle.reason and obstacle.reason != result.diagnosis_stopped:
            result.notes.append(obstacle.reason)

    # The other ranks may have passed, and would wait for ever if this one skipped the pass.
    if result.verdict == "fail" and not measurement.sides.target.has_collectives:
        add_diagnosis(result, measurement, contained)
        return
    try:
        add(run_pass(measurement))
    except CannotCheck as crash:
        if result.verdict != "fail":
            raise
        result.notes.append(str(crash))
    except (Exception, OurBug) as error:
        if result.verdict != "fail":
            raise
        state = measurement.sides.settings.diagnosis
        state.stopped = say("engine.diagnosis_incomplete", bug=report_bug(error, state.files))


def with_operators_accepted(measurement: Measurement) -> Measurement:
    """`accept` may name an operator, and it takes experiments to tell whose a gap is."""
    if not measurement.sides.target.can(Ability.CHANGE):
        return measurement
    settings, lab = measurement.sides.settings, Lab(measurement.sides.settings)
    structures = measurement.sides.baseline.structure, measurement.sides.target.structure
    paths = [module.path for each in structures for module in each.modules]
    # A name may be both a module's and an operator's.
    operators = (key for key in settings.accept if key.isidentifier() or not matches(key, paths))
    largest, accepted = max((settings.accept[name] for name in operators), default=0.0), []
    for boundary in measurement.faults:
        if boundary.error <= largest:
            findings = investigate(fault_at(lab, measurement, boundary))
            entry = _entry_for(settings, findings)
            if entry and boundary.error <= settings.accept[entry]:
                accepted.append(replace(boundary, state="accepted", accepted_as=entry))
    measurement = measurement.with_boundaries(accepted) if accepted else measurement
    # A kernel's error may be within its layer's limit, and over the output's once it is carried on.
    while largest and not measurement.faults and (whole := _whole_model(lab, measurement)):
        output, error = whole[0].boundary, whole[0].error
        entry = _entry_for(settings, investigate(whole[0])) if error <= largest else None
        if not entry or error > settings.accept[entry] or output.accepted_when_carried:
            break
        allowed = settings.accept[entry]
        output = replace(output, state="accepted", accepted_as=entry, accepted_when_carried=allowed)
        measurement = measurement.with_boundaries([output])
    return measurement


def _entry_for(settings: Settings, findings: list[Finding]) -> str | None:
    """If `accept` names each operator that these findings point to, its strictest such entry."""
    standing = [each.hypothesis for each in findings if each.status != "refuted"]
    # A cause that can be tested must have closed the gap, or another fault could hide behind it.
    if not is_proven(findings) and all(each.changes and not each.is_certain for each in standing):
        return None
    operators = {each.operator for each in standing}
    entries = [name and accepting(settings, operators=[name]) for name in operators]
    named = [each for each in entries if each]
    return min(named, key=settings.accept.__getitem__) if named and all(entries) else None


def _explain(
    result: Comparison, measurement: Measurement, investigate: Investigate, lab: Lab
) -> None:
    faults = [fault_at(lab, measurement, each) for each in measurement.faults]
    each_alone = partial(_investigated, investigate=investigate)
    found = list(explained(faults or _whole_model(lab, measurement), each_alone))
    findings = confirmed(
        lab, measurement, [each for own in found for each in _with_later_edits(own)]
    )
    findings += _weights_further_on(lab, measurement)
    for group in grouped(each for each in findings if each.status != "refuted"):
        _name_inner_module(group)
    inherited = _caches_left_unexplained(findings)
    others = [each for each in findings if each not in inherited]
    causes = ranked_by_effect(lab, measurement, others) + conclude(inherited.values())
    mismatches = mismatches_left(lab, measurement, findings)
    add_causes(result, [*causes, *causes_of_mismatches(lab, measurement, mismatches)])
    save_corrected(lab, measurement.sides, findings, result.root_causes)
    standing = [group for group in grouped(findings) if group[0].status != "refuted"]
    if proven := [group for group in standing if group[0].status == "validated"]:
        left = [each for group in standing if group not in proven for each in group]
        result.remaining_gap = _output_error(lab, measurement, left, proven)


def _caches_left_unexplained(findings: list[Finding]) -> dict[Finding, Finding]:
    """A wrong layer writes its part of a cache before its output is replaced. So beside another
    cause, a returned cache that nothing explains goes last, with other advice.
    """

    def is_cache(finding: Finding) -> bool:
        slot = finding.fault.boundary.slot if isinstance(finding.fault, LayerFault) else None
        return bool(slot and slot.effect and slot.effect.parts[slot.name].is_in_cache)

    if not any(each.status != "refuted" and not is_cache(each) for each in findings):
        return {}
    hint = say("forward.cache_may_follow")
    return {
        each: replace(each, hypothesis=replace(each.hypothesis, hint=hint))
        for each in findings
        if each.standing == "suspected" and is_cache(each)
    }


def _investigated(fault: LayerFault, investigate: Investigate) -> list[Finding]:
    findings = investigate(fault)
    if not any(each.proof == "fix" for each in findings) and (later := _where_shapes_meet(fault)):
        beyond = investigate(later)
        findings = beyond if is_proven(beyond) else findings
    if entry := _entry_for(fault.lab.settings, findings):
        grown = say("forward.gap_has_grown", allowed=figure(fault.lab.settings.accept[entry]))
        hypothesis = findings[0].hypothesis
        hypothesis = replace(hypothesis, evidence=[grown, *hypothesis.evidence])
        findings[0] = replace(findings[0], hypothesis=hypothesis)
    return findings


def _with_later_edits(findings: list[Finding]) -> list[Finding]:
    """A later fault's edit may fix an earlier one too."""
    fault = findings[0].fault if findings else None
    if not isinstance(fault, LayerFault) or any(each.proof == "fix" for each in findings):
        return findings
    return prove(fault, guesses=known_edits(fault)) or findings


def _where_shapes_meet(fault: LayerFault) -> LayerFault | None:
    """The port may use other shapes inside a call on purpose. The real fault then shows at the
    call's output, where the shapes agree again.
    """
    measurement = fault.measurement
    if not fault.boundary.has_other_shape or fault.boundary.slot.end != "input":
        return None
    for end in measurement.at(fault.segment.scope, "output"):
        if end.follows_other_shape and end.actual and math.isfinite(end.error):
            limit = measurement.limits.of(end.match, end.distance, measurement.fixed).value
            segment = Segment.ending_at(measurement, end)
            return LayerFault.of(fault.lab, segment, Gap("", end.error, limit))
    return None


def _whole_model(lab: Lab, measurement: Measurement) -> list[LayerFault]:
    """No layer is over its limit on its own, but an output of the free run may be."""
    free = measurement.free
    for each in measurement.finals:
        is_judged = each.state != "ignored" and each.slot.key in free.distances
        if is_judged and not measurement.holds(each, free):
            found = free.distances[each.slot.key]
            limit = measurement.limits.of(each.match, found, measurement.fixed_in_free_run)
            each = replace(each, distance=found, limit=limit)
            segment = replace(Segment.ending_at(measurement, each), is_free=True)
            return [LayerFault.of(lab, segment, measurement.free_gap(each, free))]
    return []


def _weights_further_on(lab: Lab, measurement: Measurement) -> Iterator[Finding]:
    """Behind a fault in a stored run no layer can be judged, but its weights still can."""
    for boundary in measurement.having("inherited"):
        fault = fault_at(lab, measurement, boundary)
        yield from (Finding(each, fault) for each in weights.differences(fault))


def _name_inner_module(group: list[Finding]) -> None:
    """The port may write as a plain function what is a module in the baseline."""
    fault, hypothesis = group[0].fault, group[0].hypothesis
    if not isinstance(fault, LayerFault) or not fault.can_experiment:
        return
    if fault.sides.has_function or fault.segment.scope.module.hides_layers:
        return
    with fault.lab.contained():
        fault.lab.require_time()
        outer = hypothesis.seen_as
        if isinstance(outer, LayerFault) and outer.segment.scope is not fault.segment.scope:
            search = search_in(outer)
            if (
                module := search and search.wording.baseline_module
            ) and module not in fault.matches.values():
                for each in _layer_faults(group):
                    each.made_in = module
        is_in_code = hypothesis.stage in (None, "forward")
        if is_in_code and hypothesis.module in (None, fault.segment.scope.module):
            inner = module_within(fault)
            for each in _layer_faults(group):
                each.inner_module = inner


def ranked_by_effect(
    lab: Lab, measurement: Measurement, findings: list[Finding]
) -> list[RootCause]:
    return conclude(findings, partial(_output_error, lab, measurement))


def _output_error(
    lab: Lab, measurement: Measurement, left: list[Finding], fixed: list[list[Finding]]
) -> float | None:
    """In a free run with some findings fixed: by their changes, or by subtracting their error."""
    findings = [each for group in fixed for each in group]
    if not findings:
        return measurement.output_error(measurement.free)
    if not measurement.sides.isolates:
        return None
    applied = list(filter(can_fix_whole_model, findings))
    changes = dict.fromkeys(changes_of(each.hypothesis for each in applied))
    subtracted = _boundaries(each for each in findings if each not in applied) - _boundaries(left)
    target, corrected = measurement.sides.target, [*subtracted, *measurement.having("accepted")]

    def run() -> float:
        waived = measurement.having("ignored", "untrusted")
        return measurement.output_error(measurement.run_with(list(changes), corrected, waived))

    with lab.contained():
        return lab.experiment(say("common.the_output"), run, target.seconds, cost=0)
    return None


def _boundaries(findings: Iterable[Finding]) -> set[Boundary]:
    return {boundary for each in _layer_faults(findings) for boundary in each.boundaries}


def _layer_faults(findings: Iterable[Finding]) -> list[LayerFault]:
    return [each.fault for each in findings if isinstance(each.fault, LayerFault)]


def causes_of_mismatches(
    lab: Lab, measurement: Measurement, mismatches: Iterable[Mismatch]
) -> list[RootCause]:
    """Each is an observation. It points at the end of the `forward` that returns or writes."""
    target = measurement.sides.target

    def observed(mismatch: Mismatch) -> Finding:
        module, is_weight = (
            target.structure.modules[mismatch.module],
            mismatch.kind.startswith("weight"),
        )
        forward = None if is_weight else target.code_of(module).forward
        hypothesis = Hypothesis(
            kind=mismatch.kind,
            domain="checkpoint" if is_weight else "model",
            modules=measurement.baseline_paths([module]),
            target_modules=[module.path],
            summary=mismatch.summary,
            hint=mismatch.hint,
            places=[Place(forward.file, forward.last_line)] if forward else [],
        )
        return Finding(hypothesis, Fault(lab=lab, stage="weights" if is_weight else "forward"))

    return conclude(map(observed, mismatches))
