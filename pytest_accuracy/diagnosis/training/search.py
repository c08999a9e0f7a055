"""Explains the lowest failing rung, keeps it mended, and looks at what is left."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack

from pytest_accuracy.diagnosis.case import BudgetSpent, mended
from pytest_accuracy.diagnosis.training import (
    backward,
    batch,
    buffers,
    dropout,
    handling,
    loss,
    members,
    update,
)
from pytest_accuracy.diagnosis.training.cotangents import agrees
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Inquiry, is_proven, on_rung
from pytest_accuracy.diagnosis.training.raw_gradients import raw_gaps
from pytest_accuracy.results.training import RungName

MOST_ROUNDS = 8


def _explain_gradients(fault: Fault) -> list[Finding]:
    raw = fault.measured_by("the gradients", raw_gaps)
    if not raw.gap.is_fault and not fault.stride.from_backward:
        return handling.explain(fault)
    raw = raw if raw.gap.is_fault else fault
    return backward.explain(raw) if agrees(raw) else loss.explain(raw, "backward")


EXPLAINERS: dict[RungName, tuple[str, Callable[[Fault], list[Finding]]]] = {
    "forward": ("the outputs", lambda _fault: []),  # `compare` has done it.
    "dropout": ("dropout", dropout.explain),
    "loss": ("the loss", loss.explain),
    "parameters": ("the trained parameters", members.explain),
    "gradients": ("the gradients", _explain_gradients),
    "update": ("the update", update.explain),
    "buffers": ("the running statistics", buffers.explain),
    "state": ("the optimizer's state", update.explain),
}
SPOILS: dict[RungName, set[RungName]] = {
    "forward": {"gradients", "buffers"},
    "loss": {"gradients"},
    "parameters": {"gradients", "update", "state"},
    "update": {"state"},
}
"""What cannot be judged while a rung stays broken."""


def search(inquiry: Inquiry, skipped: set[RungName]) -> list[Finding]:
    findings: list[Finding] = []
    left = [rung for rung in EXPLAINERS if rung not in skipped]
    with ExitStack() as stack:
        for _ in range(MOST_ROUNDS):
            if (lowest := _lowest(inquiry, left)) is None:
                break
            rung, fault = lowest
            inquiry.bench.settings.progress(f"diagnosing {fault.subject}")
            known = {each.suspect.key for each in findings if each.status != "refuted"}
            found = [each for each in _explain(rung, fault) if each.suspect.key not in known]
            findings += found
            proven = [each for each in found if each.status == "validated"]
            stack.enter_context(mended([each.suspect for each in proven]))
            # A loss that is mended only in its gradient still returns the wrong value.
            if rung == "loss" and any(each.fault.subject != fault.subject for each in proven):
                left.remove(rung)
            elif not any(each.suspect.mend for each in proven):
                spoilt = {rung, *SPOILS.get(rung, ())}
                if rung == "forward" and len(fault.theirs.passes) != len(fault.ours.passes):
                    spoilt.add("loss")  # The target's outputs could not be replaced.
                left = [each for each in left if each not in spoilt]
    return findings


def _explain(rung: RungName, fault: Fault) -> list[Finding]:
    try:
        found = batch.explain(fault) if rung in ("forward", "loss", "gradients") else []
        return found if is_proven(found) else EXPLAINERS[rung][1](fault)
    except BudgetSpent:
        return []


def _lowest(inquiry: Inquiry, rungs: list[RungName]) -> tuple[RungName, Fault] | None:
    """Runs the target with all that is mended so far."""
    judge, faults, inquiry.history = inquiry.judge(), {}, []
    with inquiry.strides() as strides:
        for stride in strides:
            inquiry.history.append((stride.theirs.rules, stride.ours.rules))
            for rung, gaps in judge.judge(stride, [r for r in rungs if r not in faults]).items():
                if any(gap.is_fault for gap in gaps):
                    faults[rung] = Fault(inquiry, EXPLAINERS[rung][0], stride, gaps, on_rung(rung))
    return next(((rung, faults[rung]) for rung in rungs if rung in faults), None)
