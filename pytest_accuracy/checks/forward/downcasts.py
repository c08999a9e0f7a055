"""A norm or an angle that goes down to 16 bits sooner than the baseline's.

That costs less than two roundings, so no limit on the error can show it. The traced types do.
The proof is that the target, rounded only where the baseline rounds, gives the baseline's bits.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

from pytest_accuracy.causes import lost_precision
from pytest_accuracy.causes.lost_precision import ANGLES
from pytest_accuracy.checks.forward.diagnosis import Inspection, ranked_by_effect
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_same_but_for_shape
from pytest_accuracy.numerics.dtypes import is_16_bit, rounding
from pytest_accuracy.numerics.thresholds import SAME_ROUNDING
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.text import count
from pytest_accuracy.traces.calls import CASTS, Key, Operation

STATISTICS = ("mean", "sum", "var", "varmean", "std", "rsqrt", "sqrt", "linalgvectornorm")
FUSED = ("layernorm", "rmsnorm", "fusedrmsnorm", "groupnorm")


def inspect(measurement: Measurement, known: Set[Key]) -> Inspection:
    """Both sides are in the same 16-bit dtype. The `known` boundaries have their causes already."""
    found = list(_findings(measurement, known))
    # Every model that is cast as a whole has rounded buffers. They fail only when over the limit.
    buffers = [each for each in found if each.hypothesis.kind == "narrow_buffer"]
    summaries = dict.fromkeys(each.hypothesis.summary for each in buffers)
    notes = [say("forward.try_longer_inputs", summary=each) for each in summaries]
    if not (proven := [each for each in found if each not in buffers]):
        return Inspection(notes)
    evidence = list(dict.fromkeys(each.hypothesis.summary for each in proven))
    symptom = Symptom(kind="wrong_output", evidence=evidence)
    return Inspection(notes, (), symptom, lambda lab: ranked_by_effect(lab, measurement, proven))


def _findings(measurement: Measurement, known: Set[Key]) -> Iterator[Finding]:
    limit, cleared = SAME_ROUNDING * rounding(measurement.limits.precision), set()
    for boundary in measurement.having("ok"):
        call, end, name = boundary.slot
        kind = call.module.type, end, name, call.site if end == "input" else None
        if boundary.error > 2 * limit and kind not in cleared and boundary.slot.key not in known:
            # A lab for each, since a spent budget must not turn into a pass.
            lab, gap = Lab(measurement.sides.settings), Gap("", boundary.error, limit)
            fault = LayerFault.of(lab, Segment.ending_at(measurement, boundary), gap)
            if not (found := prove(fault, guesses=_guesses(fault))):
                cleared.add(kind)
            if lab.too_slow:
                slow = count(lab.too_slow, "experiment")
                raise CannotCheck(say("engine.experiments_stopped", experiments=slow))
            yield from found


def _guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    expected = fault.baseline_operations
    delicate = [op for op in expected if _is_delicate(op)]
    if not delicate or any("softmax" in each.word for each in expected):
        return
    rounded = [value for op in expected for value in op.outputs.values() if is_16_bit(value.dtype)]
    if (operation := lost_precision.first_lossy_step(fault, rounded)) is None:
        yield from lost_precision.rounded_buffers(fault, rounded)
        return
    # One call of a fused norm says that its statistics are in float32, and nothing of other steps.
    if len({op.place for op in expected if op in delicate or op.name in CASTS}) == 1:
        statistics = [op for op in fault.traced().operations if op.word in (*STATISTICS, *ANGLES)]
        if not any(is_16_bit(v.dtype) for op in statistics for v in op.inputs.values()):
            return
    # The gap may also close because the target was the more precise side, which is no fault.
    values = (value for op in expected for value in (*op.inputs.values(), *op.outputs.values()))
    result = next(iter(operation.outputs.values())).read()
    limit = 4 * rounding(fault.measurement.limits.precision)
    is_kept = any(v.dtype == "float32" and is_same_but_for_shape(v, result, limit) for v in values)
    if is_kept or any(op.word in FUSED for op in delicate):
        proof = say("forward.same_rounding_agrees")
        yield replace(lost_precision.lost_at(fault, operation, rounded), evidence=[proof])


def _is_delicate(operation: Operation) -> bool:
    is_float32 = any(value.dtype == "float32" for value in operation.inputs.values())
    return operation.word in FUSED or (is_float32 and operation.word in (*STATISTICS, *ANGLES))
