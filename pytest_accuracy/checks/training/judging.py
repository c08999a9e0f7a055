"""Compares a target's training with a baseline's, live or recorded."""

from __future__ import annotations

import math
import time
from functools import partial

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.checks.training.arguments import Arguments
from pytest_accuracy.checks.training.diagnosis import add_diagnosis
from pytest_accuracy.checks.training.layerwise import first_forward_sides, forward_sides_at
from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides
from pytest_accuracy.checks.training.result import fail_with, show_causes, verdict_of
from pytest_accuracy.checks.training.run import (
    RunMeasurement,
    holds_from_backward,
    run_freely,
    run_in_lockstep,
)
from pytest_accuracy.checks.training.weights import WeightMatches
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.lab import diagnose
from pytest_accuracy.engine.pairing.links import loading
from pytest_accuracy.engine.pairing.weights import pair_weights
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import least_precise
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.results.training import Training
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.training import TrainingRunner


def judge_live(context: Context, arguments: Arguments) -> Training:
    arguments.require_as_many_batches()
    with context.models() as models:
        baseline, target = (arguments.runner(model, context.settings) for model in models)
        return judge(baseline, target, context.settings)


def judge(baseline: TrainingRunner, target: TrainingRunner, settings: Settings) -> Training:
    environment = target.environment()
    with first_forward_sides(baseline, target, settings) as forward_sides:
        comparison = compare_sides(forward_sides) if forward_sides else None
    if comparison and comparison.problem:
        raise CannotCheck(comparison.problem.message)
    matches = _matched_weights(baseline, target, forward_sides, settings)
    precision = least_precise(baseline.precision, target.precision)
    sides = TrainingSides(baseline, target, matches, settings, precision)
    target.follow_as_buffers(matches.plain_tensors)
    accepted = comparison.accepted if comparison else []
    sides.accepted_error = max((gap.error or 0 for gap in accepted), default=0)
    with target.changed([] if settings.weights == "check" else [loading(matches.links.values())]):
        began = time.monotonic()
        run = _measure(sides, forward_sides, comparison)
        result = verdict_of(sides, run)
        result.baseline, result.target = baseline.environment(), environment
        result.accepted += accepted
        result.warnings += comparison.warnings if comparison else [say("training.not_layerwise")]
        if comparison is None and settings.weights == "check":
            _check_weights(result, sides, run)
        if run.faults:
            seconds = time.monotonic() - began
            at_step = partial(forward_sides_at, sides, forward_sides)
            explain = partial(add_diagnosis, result, sides, run, at_step, seconds)
            # Each side has run its steps twice, once freely and once in lockstep or for its floors.
            diagnose(result, settings, explain, seconds / 2)
            show_causes(result, run)
    return result


def _check_weights(result: Training, sides: TrainingSides, run: RunMeasurement) -> None:
    """The lockstep overwrites the target's own, and no layer-wise comparison has seen them."""
    links = {
        p: link for p, link in sides.matches.links.items() if not sides.ignores(sides.names(p))
    }
    errors = {
        p: e for p, link in links.items() if (e := weight_error(link, sides.settings.tolerance))
    }
    wrong = [
        p for p in errors if math.isinf(errors[p]) or run.trained & {*sides.matches.sources(p)}
    ]
    if unused := [path for path in errors if path not in wrong]:
        result.warnings.append(say("training.other_weights", weights=name_modules(unused)))
    if wrong:
        summary = say("training.other_weights", weights=name_modules(wrong))
        evidence = [
            say("training.weight_error", path=p, error=figure(errors[p])) for p in wrong[:5]
        ]
        hint = say("training.load_same_weights")
        fail_with(
            result,
            "weights",
            Hypothesis(
                kind="weights",
                domain="checkpoint",
                modules=[""],
                summary=summary,
                evidence=evidence,
                hint=hint,
            ),
        )


def _matched_weights(
    baseline: TrainingRunner, target: TrainingRunner, first: Sides | None, settings: Settings
) -> WeightMatches:
    """The first forward pass has paired the weights, where there is one."""
    if first:
        links = first.links
    else:
        is_loaded = settings.weights == "check"
        links, _ = pair_weights(
            baseline.structure, [], target.structure, list, settings.mapping, is_loaded
        )
    matches = WeightMatches(links)
    if not matches.links:
        raise CannotCheck(say("training.no_weight_paired"))
    return matches


def _measure(
    sides: TrainingSides, first: Sides | None, opening: Comparison | None
) -> RunMeasurement:
    def compare_layers(pair: StepPair, index: int) -> Comparison | None:
        with forward_sides_at(sides, first, pair, index) as forward_sides:
            return compare_sides(forward_sides) if forward_sides else None

    run = run_in_lockstep(sides, opening, compare_layers)
    if run.updates_by_hand and max(sides.backwards.values(), default=0) > 1:
        run = run_in_lockstep(sides, opening, compare_layers)  # Now it knows the last backward.
    # A right port may clip or decay inside its optimizer while the baseline does so before it.
    if run.faults.keys() & {"parameters", "gradients"} and holds_from_backward(sides):
        sides.from_backward = True
        run = run_in_lockstep(sides, opening, compare_layers)
    run_freely(sides, run)
    return run
