"""Holds a target's training to a baseline's, live or recorded."""

from __future__ import annotations

import time
from contextlib import ExitStack
from functools import partial

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.checks.training.arguments import Arguments
from pytest_accuracy.checks.training.diagnosis import add_diagnosis
from pytest_accuracy.checks.training.layerwise import first_sides, sides_at
from pytest_accuracy.checks.training.lockstep import Bench, Stride
from pytest_accuracy.checks.training.result import show_causes, verdict_of
from pytest_accuracy.checks.training.run import Ladder, climb, holds_from_backward, run_freely
from pytest_accuracy.checks.training.weights import Counterparts
from pytest_accuracy.engine.lab import diagnose
from pytest_accuracy.engine.pairing.links import loading
from pytest_accuracy.engine.pairing.weights import pair_weights
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import least_precise
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.training import Training
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.training import TrainingRunner

NOT_LAYERWISE = say("training.not_layerwise")


def judge_live(context: Context, arguments: Arguments) -> Training:
    arguments.require_as_many_batches()
    with context.models() as models:
        baseline, target = (arguments.runner(model, context.settings) for model in models)
        return judge(baseline, target, context.settings)


def judge(baseline: TrainingRunner, target: TrainingRunner, settings: Settings) -> Training:
    environment = target.environment()
    with first_sides(baseline, target, settings) as sides:
        comparison = compare_sides(sides) if sides else None
    if comparison and comparison.problem:
        raise CannotCheck(comparison.problem.message)
    twins = _counterparts(baseline, target, sides, settings)
    types = [each.main_dtype() or "float32" for each in (baseline.structure, target.structure)]
    mixed = filter(None, (baseline.opening.mixed_precision, target.opening.mixed_precision))
    bench = Bench(baseline, target, twins, settings, least_precise(*types, *mixed))
    target.follow_as_buffers(twins.plain_tensors)
    accepted = comparison.accepted if comparison else []
    bench.accepted_error = max((gap.error or 0 for gap in accepted), default=0)
    with ExitStack() as stack:
        if settings.weights != "check":
            stack.enter_context(target.changed([loading(twins.links.values())]))
        began = time.monotonic()
        ladder = _measure(bench, sides, comparison)
        result = verdict_of(bench, ladder)
        result.baseline, result.target = baseline.environment(), environment
        result.accepted = accepted
        if result.verdict == "fail":
            seconds = time.monotonic() - began
            explain = partial(
                add_diagnosis, result, bench, ladder, partial(sides_at, bench, sides), seconds
            )
            # Each side has run its steps twice, once freely and once in lockstep or for its floors.
            diagnose(result, settings, explain, seconds / 2)
            show_causes(result, ladder)
    if comparison is None:
        result.notes.append(NOT_LAYERWISE)
    return result


def _counterparts(
    baseline: TrainingRunner, target: TrainingRunner, sides: Sides | None, settings: Settings
) -> Counterparts:
    """The first forward pass has paired the weights, where there is one."""
    if sides:
        links = sides.links
    else:
        is_loaded = settings.weights == "check"
        links, _ = pair_weights(
            baseline.structure, [], target.structure, list, settings.mapping, is_loaded
        )
    twins = Counterparts(links)
    if not twins.links:
        raise CannotCheck(say("training.no_weight_paired"))
    return twins


def _measure(bench: Bench, first: Sides | None, opening: Comparison | None) -> Ladder:
    def look_closer(stride: Stride, index: int) -> Comparison | None:
        with sides_at(bench, first, stride, index) as sides:
            return compare_sides(sides) if sides else None

    ladder = climb(bench, opening, look_closer)
    # A right port may clip or decay on the other side of the optimizer's door.
    if ladder.faults.keys() & {"parameters", "gradients"} and holds_from_backward(bench):
        bench.from_backward = True
        ladder = climb(bench, opening, look_closer)
    run_freely(bench, ladder)
    return ladder
