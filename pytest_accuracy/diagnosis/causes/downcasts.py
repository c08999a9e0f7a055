"""A norm or an angle that goes down to 16 bits sooner than the baseline's.

That costs less than two roundings, so no limit on the error can show it. The traced types do.
The proof is that the target, rounded only where the baseline rounds, gives the baseline's bits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_accuracy.diagnosis.case import Case, Lab
from pytest_accuracy.diagnosis.causes import narrow
from pytest_accuracy.diagnosis.causes.findings import Findings
from pytest_accuracy.diagnosis.hypothesis import Outcome
from pytest_accuracy.diagnosis.ranking import diagnose
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.isolation import Boundary
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.operations import Operation
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array, dtype_named, rounding
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.runtimes.widening import CASTS, cast, is_narrow, run_wide

STATISTICS = ("mean", "sum", "var", "varmean", "std", "rsqrt", "sqrt", "linalgvectornorm")
FUSED = ("layernorm", "rmsnorm", "fusedrmsnorm", "groupnorm")
# In roundings. Two sides that round at the same steps differ in a few elements by chance.
SAME_ROUNDING = 0.125


def findings(measurement: Measurement) -> Findings:
    """Both sides are in the same 16-bit type. What is found becomes a fault of the measurement."""
    found = dict(_proven(measurement))
    # Every model that is cast as a whole has these, so they fail only once they are over the limit.
    buffers = {b: each for b, each in found.items() if each.hypothesis.kind == "narrow_buffer"}
    summaries = dict.fromkeys(each.hypothesis.summary for each in buffers.values())
    notes = [
        f"{each} It is within the limit on these inputs; try longer ones." for each in summaries
    ]
    proven = {boundary: each for boundary, each in found.items() if boundary not in buffers}
    for boundary, outcome in proven.items():
        boundary.state, boundary.limit = "fault", replace(boundary.limit, value=_limit(measurement))
        outcome.hypothesis.evidence.append(
            "Rounded only where the baseline rounds, the target gives the baseline's result."
        )
    if not proven:
        return Findings(notes=notes)
    ranked = diagnose(measurement, lambda c: [proven[c.boundary]] if c.boundary in proven else [])
    return Findings(ranked.causes, notes=notes)


def _limit(measurement: Measurement) -> float:
    return SAME_ROUNDING * rounding(measurement.limits.precision)


def _proven(measurement: Measurement) -> Iterator[tuple[Boundary, Outcome]]:
    sides, limit = measurement.sides, _limit(measurement)
    lab = Lab(measurement, Sources(sides.settings.root, sides.baseline.files))
    cleared = set()
    for boundary in measurement.having("ok"):
        call, end, name = boundary.slot
        kind = call.module.type, end, name, call.site if end == "input" else None
        if boundary.error > 2 * limit and kind not in cleared:
            case = Case(lab, Stretch.ending_at(measurement, boundary), boundary.error, limit)
            lab.experiments = 0  # A spent budget must not turn into a pass.
            if outcome := _explain(case):
                yield boundary, outcome
            else:
                cleared.add(kind)


def _explain(case: Case) -> Outcome | None:
    theirs = case.baseline_operations
    delicate = [op for op in theirs if _is_delicate(op)]
    if not delicate or any("softmax" in each.word for each in theirs):
        return None
    ours, dtype = case.stretch.trace(), case.lab.measurement.limits.precision
    rounded = [value for op in theirs for value in op.outputs.values() if is_narrow(value.dtype)]
    run = partial(_round_as_baseline, case.target.runtime, dtype, rounded)
    found = narrow.last_chance(case, ours, run)
    if found is None:
        return narrow.rounded_buffers(case, run)
    # One call of a fused norm says that the statistics are wide, and nothing of the other steps.
    if len({op.place for op in theirs if op in delicate or op.name in CASTS}) == 1:
        statistics = [op for op in ours if op.word in (*STATISTICS, *narrow.ANGLES)]
        if not any(is_narrow(v.dtype) for op in statistics for v in op.inputs.values()):
            return None
    # The gap may also close because the target was the wider side, which is no fault.
    values = (value for op in theirs for value in (*op.inputs.values(), *op.outputs.values()))
    kept_wide = (value for value in values if value.dtype == "float32")
    if not any(op.word in FUSED for op in delicate) and not _has_twin(found[0], kept_wide, dtype):
        return None
    return Outcome(narrow.lost_at(case, ours, found[0], run), "validated", found[1])


def _is_delicate(operation: Operation) -> bool:
    is_wide = any(value.dtype == "float32" for value in operation.inputs.values())
    return operation.word in FUSED or (is_wide and operation.word in (*STATISTICS, *narrow.ANGLES))


def _has_twin(operation: Operation, values: Iterator[Value], dtype: str) -> bool:
    result = next(iter(operation.outputs.values())).read()
    return any(_is_same(value, result, 4 * rounding(dtype)) for value in values)


def _is_same(theirs: Value, ours: Array, limit: float) -> bool:
    fits = regroups(theirs.shape, ours.shape)
    return fits and is_near(theirs.read().reshape(ours.shape), ours, limit)


def _round_as_baseline(runtime: Runtime, dtype: str, rounded: list[Value], kernel: Kernel) -> Any:
    def settle(_name: str, tensor: Any) -> Any:
        if kernel.is_view or runtime.dtype_of(tensor) != "float32":
            return tensor
        array = runtime.to_array(tensor).astype(dtype_named(dtype))
        is_rounded = any(_is_same(v, array, SAME_ROUNDING * rounding(dtype)) for v in rounded)
        return cast(runtime, tensor, dtype) if is_rounded else tensor

    return tree.rebuild(run_wide(runtime, kernel), runtime.is_tensor, settle)
