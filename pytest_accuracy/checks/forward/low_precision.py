"""Comparing in 16 bits, where rounding is coarse enough to hide a fault. So there are three passes.

The logic is judged in float32. What is over its limit only in 16 bits is a fault of precision. And
the traced dtypes show a downcast that no limit could.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from pytest_accuracy.causes import casts, coarse_kernels, fused_attention, lost_precision, switches
from pytest_accuracy.causes.inputs import InputFault
from pytest_accuracy.causes.investigation import fault_at, investigate
from pytest_accuracy.checks.forward import downcasts
from pytest_accuracy.checks.forward.diagnosis import (
    Inspection,
    inspect,
    judged,
    with_operators_accepted,
)
from pytest_accuracy.checks.forward.result import show_causes
from pytest_accuracy.engine.conclude import add_causes
from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.ties import ties_broken
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.engine.prove import is_proven, prove
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array, is_16_bit, rounding
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.traces.calls import Key
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.runner import Ability, ForwardRunner

# A float32 copy may not fit on the card, and frameworks report that as a RuntimeError.
CANNOT_RERUN = (CannotCheck, MemoryError, RuntimeError)


@dataclass
class _Logic:
    """What the pass in float32 found."""

    failure: Comparison | None
    wrong: Set[Key]
    agreeing: Set[Key]
    unjudged: list[str]


def judge(measurement: Measurement) -> Comparison:
    dtype = measurement.limits.precision
    logic: _Logic | None = None
    try:
        logic = _judge_logic(measurement)
        note = say("forward.logic_is_right")
        if logic.unjudged:
            note = say("forward.logic_is_right_except", modules=name_modules(logic.unjudged))
    except CANNOT_RERUN as error:
        note = say("forward.logic_judged_coarsely", dtype=dtype, error=error)
    if logic and any(each.slot.key in logic.agreeing for each in measurement.having("boundary")):
        measurement = with_operators_accepted(measure(measurement.sides, logic.agreeing))
    result = judged(measurement, partial(_investigate, logic))
    if logic and (failure := logic.failure):
        note = say("forward.gap_stays_in_float32", dtype=dtype)
        failure.baseline, failure.target = result.baseline, result.target
        failure.files |= result.files
        add_causes(failure, [each for each in result.root_causes if each.status == "validated"])
        show_causes(result := failure)
    result.notes.insert(0, note)
    with ExitStack() as stack:  # A cast baseline must stay so while its faults are explained.
        inspect(result, measurement, partial(_compare_dtypes, stack))
    return result


def _judge_logic(measurement: Measurement) -> _Logic:
    baseline = measurement.sides.baseline
    if is_16_bit(measurement.limits.baseline_precision) and not baseline.can(Ability.WIDEN):
        baseline.left_out[say("forward.rerun_baseline_in_float32")] = None
        raise CannotCheck(say("forward.needs_float32_baseline"))
    measurement.sides.settings.progress(say("forward.rerunning_in_float32"))
    with _in_float32(measurement) as rerun:
        lab = Lab(rerun.sides.settings)
        faults = (fault_at(lab, rerun, each) for each in rerun.faults)
        excused = [f for f in faults if _is_still_16_bit(measurement, f) or _is_precision(f)]
        rerun = rerun.with_boundaries(replace(each.boundary, state="ignored") for each in excused)
        rerun = with_operators_accepted(rerun)
        failure = judged(rerun) if rerun.fails else None
    wrong, agreeing = ({b.slot.key for b in rerun.having(state)} for state in ("fault", "ok"))
    failure = failure if failure and failure.verdict == "fail" else None
    return _Logic(failure, wrong, agreeing, rerun.blamed_paths(rerun.having("ignored")))


def _is_precision(fault: LayerFault) -> bool:
    """How exact a float32 kernel or formula is does not matter to a model that runs in 16 bits."""
    if isinstance(fault, InputFault):
        return False
    kinds = (
        fused_attention.guesses,
        switches.guesses,
        coarse_kernels.guesses,
        casts.unstable_formulas,
    )
    guesses = (each for kind in kinds for each in kind(fault))
    findings = prove(fault, switches.differences(fault), guesses)
    # A recording cannot be rerun with TF32 off, so there the gap's size has to do as proof.
    is_faint = fault.error <= LARGEST_TF32_GAP
    return is_proven(findings) or (is_faint and any(f.status == "suspected" for f in findings))


def _investigate(logic: _Logic | None, fault: LayerFault) -> list[Finding]:
    key = fault.boundary.slot.key
    if logic and logic.failure and (key in logic.wrong or fault.segment.is_free):
        return []  # The pass in float32 has explained it.
    if lost_precision.follows_an_overflow(fault):
        return []
    found = prove(fault, guesses=lost_precision.in_16_bits(fault))
    if not found and (logic is None or fault.sides.settings.tolerance == "exact"):
        return investigate(fault)
    return found or [Finding(lost_precision.unlocated(fault), fault)]


def _compare_dtypes(stack: ExitStack, measurement: Measurement) -> Inspection:
    sides, limits = measurement.sides, measurement.limits
    dtype, baseline = limits.precision, sides.baseline
    has_own_limit = isinstance(sides.settings.tolerance, Tolerance) or limits.budget is not None
    if has_own_limit or not is_16_bit(limits.target_precision):
        return Inspection()  # The user has set a limit of their own, or the target is in float32.
    sides.settings.progress(say("forward.comparing_dtypes"))
    try:
        if limits.baseline_precision == limits.target_precision:
            return downcasts.inspect(measurement, set())
        if sides.target.structure.main_dtype() != dtype or is_16_bit(limits.baseline_precision):
            return Inspection()  # Mixed precision chooses each operation's dtype by itself.
        if not baseline.can(Ability.WIDEN):
            baseline.left_out[say("forward.run_baseline_in", dtype=dtype)] = None
            raise CannotCheck(say("forward.needs_baseline_in", dtype=dtype))
        if baseline.has_collectives:  # The other ranks may not come this way.
            raise CannotCheck(say("forward.same_dtype_for_ranks"))
        # Cast to the target's dtype, the baseline shows which steps its code keeps in float32.
        store = Store(sides.settings.memory_mb)
        cast = stack.enter_context(baseline.in_dtype(dtype, store))
        target = stack.enter_context(sides.target.in_dtype(None, store))
        both = stack.enter_context(_measured(sides, cast, target, store))
        known = {each.slot.key for each in measurement.having("fault", "accepted")}
        return downcasts.inspect(both, known)
    except CANNOT_RERUN as error:
        note = say("forward.downcasts_not_compared", dtype=dtype)
        return Inspection(notes=[sentences(note, str(error))])


@contextmanager
def _in_float32(measurement: Measurement) -> Iterator[Measurement]:
    """A weight that differs from the baseline's only by rounding gets the baseline's value."""
    sides, baseline = measurement.sides, measurement.sides.baseline
    store = Store(sides.settings.memory_mb)
    exact = {link.target.path: store.keep(array) for link, array in _only_rounded(sides)}
    with ExitStack() as stack:
        if is_16_bit(measurement.limits.baseline_precision):
            baseline = stack.enter_context(baseline.in_dtype("float32", store))
        target = stack.enter_context(sides.target.in_dtype("float32", store))
        weights = {w: exact[w.path] for w in target.structure.weights if w.path in exact}
        stack.enter_context(target.changed([LoadWeights(weights)]))
        yield stack.enter_context(_measured(sides, baseline, target, store))


@contextmanager
def _measured(
    sides: Sides, baseline: ForwardRunner, target: ForwardRunner, store: Store
) -> Iterator[Measurement]:
    tolerance = "auto" if sides.settings.tolerance == "exact" else sides.settings.tolerance
    settings = replace(sides.settings, weights="check", tolerance=tolerance)
    with paired(baseline, target, settings, store) as again, ties_broken(measure(again)) as found:
        yield found


def _only_rounded(sides: Sides) -> Iterator[tuple[Link, Array]]:
    for link in sides.links.by_target.values():
        expected, actual = link.expected(), link.target.value.read()
        if expected.dtype != actual.dtype or link.target.kind == "constant":
            limit = max(rounding(expected.dtype.name), rounding(actual.dtype.name))
            if limit > rounding("float32") and is_near(expected, actual, limit):
                yield link, expected


def _is_still_16_bit(original: Measurement, fault: LayerFault) -> bool:
    """Whether the segment still uses a 16-bit value, because no float32 one exists for it."""
    if fault.error > original.limits.near:
        return False
    if isinstance(fault, InputFault):
        return fault.error <= rounding(original.limits.precision)
    sides = original.sides
    used = (
        (sides.target.structure, {module.path for module in fault.modules}),
        (sides.baseline.structure, {call.module.path for call in fault.segment.baseline_calls}),
    )
    has_own_table = any(
        is_16_bit(weight.value.dtype) and weight not in sides.links and not weight.tied_to
        for structure, paths in used
        for weight in structure.weights
        if weight.owner.path in paths
    )
    return has_own_table or any(
        is_16_bit(value.dtype)
        for operation in fault.traced().operations
        for value in (*operation.inputs.values(), *operation.outputs.values())
    )
