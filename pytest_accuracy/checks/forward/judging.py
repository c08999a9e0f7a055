"""Reaches the verdict on two forward passes, and has a failure diagnosed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pytest_accuracy.checks.forward import bit_equality, compiled, low_precision, placement, state
from pytest_accuracy.checks.forward.diagnosis import (
    Inspection,
    inspect,
    judged,
    with_operators_accepted,
)
from pytest_accuracy.checks.forward.quantised import judging as quantised
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.ties import ties_broken
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_16_bit
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.runner import ForwardRunner

EAGER_PASSES = state.inspect, placement.inspect


def compare_sides(sides: Sides) -> Comparison:
    if sides.quantised:
        return quantised.judge(sides, partial(_compare, passes=EAGER_PASSES))
    if sides.settings.output_budget is not None:
        sides.settings = replace(sides.settings, layers=False)
    return _compare(sides, (*EAGER_PASSES, compiled.inspect))


def _compare(sides: Sides, passes: Sequence[Callable[[Measurement], Inspection]]) -> Comparison:
    with ties_broken(measure(sides)) as found:
        measurement = with_operators_accepted(found)
        if is_16_bit(measurement.limits.precision) and sides.isolates:
            result = low_precision.judge(measurement)
        else:
            result = judged(measurement)
    # The layers may all agree, and the target still not be what the user asked to test.
    for further_pass in passes:
        inspect(result, measurement, further_pass)
    if sides.target.has_collectives and result.verdict == "fail":
        result.notes.append(say("forward.other_ranks"))
    if names := ", ".join(sides.target.unreplayed):
        result.notes.append(say("devices.experiments_skipped", names=names))
    result.notes += bit_equality.notes(measurement)
    for side, environment in (("baseline", result.baseline), ("target", result.target)):
        if environment and environment.switches.get("overflow") == "saturation":
            result.notes.append(say("forward.saturation", side=side))
    return result


def compare_runners(
    baseline: ForwardRunner, target: ForwardRunner, settings: Settings
) -> Comparison:
    with paired(baseline, target, settings, Store(settings.memory_mb)) as sides:
        return compare_sides(sides)
