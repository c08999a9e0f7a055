"""Keeps a cause validated only if its fix, made in the whole model, leaves nothing wrong."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pytest_accuracy.causes.side_effects import compared_with
from pytest_accuracy.engine.conclude import grouped
from pytest_accuracy.engine.downstream import left_wrong
from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.outputs import Mismatch
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import changes_of
from pytest_accuracy.messages import say


def confirmed(lab: Lab, measurement: Measurement, findings: list[Finding]) -> list[Finding]:
    """One run clears all the fixes at once. Only if it fails is each one run alone."""
    fixes = list(filter(can_fix_whole_model, findings))
    if not fixes or not _left_wrong(lab, measurement, fixes):
        return findings
    doubted: dict[Finding, Boundary] = {}
    for group in grouped(fixes):
        faults = {each.fault for each in group}  # One fault may need several fixes.
        if wrong := _left_wrong(lab, measurement, [f for f in fixes if f.fault in faults]):
            doubted |= dict.fromkeys(group, wrong)
    if not doubted:  # Each works alone, so they undo each other. One of them may be enough.
        for group in grouped(fixes):
            # A run that the deadline has cut short shows nothing wrong either.
            if not _left_wrong(lab, measurement, fixes, group) and lab.has_time_to_search():
                return [each for each in findings if each in group or each not in fixes]
    return [_suspected(each, doubted[each]) if each in doubted else each for each in findings]


def can_fix_whole_model(finding: Finding) -> bool:
    changes = finding.hypothesis.changes
    is_global = not any(each.is_local or each.side == "baseline" for each in changes)
    return finding.status == "validated" and is_global


def _left_wrong(
    lab: Lab, measurement: Measurement, fixes: list[Finding], made: list[Finding] | None = None
) -> Boundary | None:
    """With `made`, only those fixes are made, for the faults of all."""
    changes = list(dict.fromkeys(changes_of(each.hypothesis for each in made or fixes)))
    faults = (each.fault for each in fixes if isinstance(each.fault, LayerFault))
    mended = [boundary for fault in faults for boundary in fault.boundaries]
    keeps_pairs = not any(each.hypothesis.kind.startswith("wiring_") for each in fixes)
    run = partial(left_wrong, measurement, changes, mended, keeps_pairs)
    with lab.contained():
        return lab.experiment(say("common.the_output"), run, measurement.sides.target.seconds, 0)
    return None


def _suspected(finding: Finding, wrong: Boundary) -> Finding:
    hypothesis, module = finding.hypothesis, wrong.match.slots[0].call.module.path
    module, change = module or say("common.the_model"), hypothesis.change
    doubt = say("forward.fix_is_not_enough", change=change, end=wrong.slot.end, module=module)
    hint = say("forward.look_beyond_fix")
    hypothesis = replace(hypothesis, checks=[doubt], hint=hint, changes=())
    return replace(finding, hypothesis=hypothesis, status="suspected", proof=None, after=None)


def mismatches_left(lab: Lab, measurement: Measurement, findings: list[Finding]) -> list[Mismatch]:
    """State that only the target writes, say, is no cause of its own if a fix ends that too."""
    fixes = list(filter(can_fix_whole_model, findings))
    if measurement.mismatches and fixes and isinstance(fault := fixes[0].fault, LayerFault):
        with lab.contained():
            changes = dict.fromkeys(changes_of(each.hypothesis for each in fixes))
            if after := compared_with(fault, *changes):
                left = {each.summary for each in after.mismatches}
                return [each for each in measurement.mismatches if each.summary in left]
    return measurement.mismatches
