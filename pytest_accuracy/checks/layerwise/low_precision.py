"""Comparing in 16 bits, where rounding is coarse enough to hide a fault. So there are three looks.

The logic is judged in float32. What is over its limit in 16 bits alone is a fault of precision.
And the traced types show a downcast that no limit could.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from functools import partial

from pytest_accuracy.checks.layerwise.conclusion import add, conclude
from pytest_accuracy.diagnosis.case import BudgetSpent, Case
from pytest_accuracy.diagnosis.causes import downcasts, narrow
from pytest_accuracy.diagnosis.causes.findings import Findings
from pytest_accuracy.diagnosis.hypothesis import Outcome
from pytest_accuracy.diagnosis.investigation import investigate
from pytest_accuracy.diagnosis.ranking import diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring import retyped
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.measuring.isolation import Key
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.runtimes.widening import is_narrow
from pytest_accuracy.settings import Tolerance

# A float32 copy may not fit on the card, and frameworks report that as a RuntimeError.
CANNOT_RERUN = (CannotCheck, MemoryError, RuntimeError)


@dataclass
class _Logic:
    """What the rerun in float32 found."""

    failure: Comparison | None
    wrong: Set[Key]
    agreeing: Set[Key]
    unjudged: list[str]


def judge(measurement: Measurement) -> Comparison:
    dtype = measurement.limits.precision
    logic: _Logic | None = None
    try:
        logic = _judge_logic(measurement)
        but = f" but for {name_modules(logic.unjudged)}" if logic.unjudged else ""
        note = f"Rerun in float32, the sides agree{but}: the logic is right."
    except CANNOT_RERUN as error:
        note = f"The logic was judged only to {dtype}'s precision, not in float32. {error}"
    if logic and any(each.slot.key in logic.agreeing for each in measurement.having("boundary")):
        measurement = Measurement(measurement.sides, logic.agreeing)
    diagnosis = diagnose(measurement, partial(_investigate, logic))
    result = conclude(measurement, diagnosis)
    if logic and (failure := logic.failure):
        note = f"The gap stays in float32, so it is not {dtype}'s doing. The figures are float32's."
        failure.baseline, failure.target = result.baseline, result.target
        add(failure, Findings([each for each in result.root_causes if each.status == "validated"]))
        result = failure
    result.notes.insert(0, note)
    add(result, _compare_types(measurement))
    return result


def _judge_logic(measurement: Measurement) -> _Logic:
    is_live = isinstance(measurement.sides.baseline, LiveBaseline)
    if is_narrow(measurement.limits.baseline_precision) and not is_live:
        measurement.sides.baseline.needed_live(
            "Rerunning the baseline in float32, to tell logic from precision."
        )
        raise CannotCheck("That takes a live baseline, or one recorded in float32.")
    measurement.sides.settings.progress("rerunning in float32")
    with retyped.in_float32(measurement) as wide:
        result = conclude(wide, diagnose(wide, _investigate_logic))
    has_cause = any(each.status != "refuted" for each in result.root_causes)
    wrong, agreeing = ({b.slot.key for b in wide.having(state)} for state in ("fault", "ok"))
    unjudged = [module.path for each in wide.having("ignored") for module in wide.blamed(each)]
    return _Logic(result if has_cause else None, wrong, agreeing, unjudged)


def _investigate_logic(case: Case) -> list[Outcome]:
    """How exact a float32 kernel or formula is, is nothing to a model that runs in 16 bits."""
    outcomes = investigate(case)
    standing = [each.hypothesis for each in outcomes if each.status != "refuted"]
    kinds = ("coarse_kernel", "unstable_formula", "reduced_precision_switch")
    if all(each.kind in kinds for each in standing):
        case.boundary.state = "ignored"
        return []
    return outcomes


def _investigate(logic: _Logic | None, case: Case) -> list[Outcome]:
    if logic and logic.failure and (case.boundary.slot.key in logic.wrong or case.stretch.is_free):
        return []
    if narrow.follows_an_overflow(case):
        return []
    try:
        found = narrow.explain(case)
    except BudgetSpent:
        found = None
    if found is None and (logic is None or case.sides.settings.tolerance == "exact"):
        return investigate(case)
    return [found or narrow.unlocated(case)]


def _compare_types(measurement: Measurement) -> Findings:
    sides, limits = measurement.sides, measurement.limits
    is_cast = sides.target.structure.main_dtype() == limits.precision
    if isinstance(sides.settings.tolerance, Tolerance) or not is_narrow(limits.target_precision):
        return Findings()  # The user has set a limit of their own, or the target is the wide side.
    sides.settings.progress("comparing the traced types")
    try:
        if limits.baseline_precision == limits.target_precision:
            return downcasts.findings(measurement)
        if not is_cast or is_narrow(limits.baseline_precision):
            return Findings()  # Mixed precision chooses each operation's type by itself.
        if not isinstance(sides.baseline, LiveBaseline):
            sides.baseline.needed_live(
                f"Running the baseline in {limits.precision}, to compare what goes down to it."
            )
            raise CannotCheck(f"That takes a live baseline, or one recorded in {limits.precision}.")
        with retyped.with_narrow_baseline(measurement) as both_narrow:
            known = {each.slot.key for each in measurement.having("fault", "accepted")}
            for boundary in both_narrow.having("ok"):
                if boundary.slot.key in known:
                    boundary.state = "fault"
            return downcasts.findings(both_narrow)
    except CANNOT_RERUN as error:
        note = (
            f"The steps that go down to {limits.precision} were not compared with the baseline's."
        )
        return Findings(notes=[f"{note} {error}"])
