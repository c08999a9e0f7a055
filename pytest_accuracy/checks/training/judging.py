"""Holds a target's training to a baseline's, live or recorded."""

from __future__ import annotations

from contextlib import ExitStack
from functools import partial

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.layerwise import judging as layerwise
from pytest_accuracy.checks.training.arguments import Arguments
from pytest_accuracy.diagnosis.training.conclusion import conclude
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.sides import Sides
from pytest_accuracy.numerics.dtypes import narrowest
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.training import Training
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Settings
from pytest_accuracy.training.counterparts import Counterparts
from pytest_accuracy.training.course import Course, LiveCourse, look_as_in
from pytest_accuracy.training.ladder import Ladder, climb, holds_from_backward, run_freely
from pytest_accuracy.training.layerwise import first_sides, sides_at
from pytest_accuracy.training.lockstep import Bench, Stride
from pytest_accuracy.training.recipe import Recipe
from pytest_accuracy.training.trainer import first_pass

NOT_LAYERWISE = (
    "The step does not call the model as a whole, so its forward pass was judged by its outputs "
    "only. Add a compare test to go layer by layer."
)


def judge_live(context: Context, arguments: Arguments) -> Training:
    arguments.require_as_many_batches()
    with context.models() as (model, target):
        theirs, ours = arguments.recipe(model), arguments.recipe(target)
        course = LiveCourse(model, theirs, context.settings.memory_mb)
        return judge(course, target, ours, context.settings)


def judge(course: Course, target: Model, recipe: Recipe, settings: Settings) -> Training:
    opening = first_pass(target, recipe, settings.memory_mb)
    look_as_in(target, opening)
    environment = target.environment()
    with first_sides(course, target, opening, settings) as sides:
        comparison = layerwise.judge(sides) if sides else None
    if comparison and comparison.problem:
        raise CannotCheck(comparison.problem.message)
    twins = _counterparts(course, target, sides, settings)
    types = [each.main_dtype() or "float32" for each in (course.structure, target.structure)]
    mixed = filter(None, (course.opening.mixed_precision, opening.mixed_precision))
    bench = Bench(course, target, twins, settings, narrowest(*types, *mixed), recipe)
    accepted = comparison.accepted if comparison else []
    bench.accepted_error = max((gap.error or 0 for gap in accepted), default=0)
    with ExitStack() as stack:
        if settings.weights != "check":
            copied = ((link.target, link.expected()) for link in twins.links.values())
            stack.enter_context(target.with_weights(copied, Store(settings.memory_mb / 4)))
        ladder = _measure(bench, sides, comparison)
        result = conclude(bench, ladder, partial(sides_at, bench, sides))
    result.baseline, result.target, result.accepted = course.environment(), environment, accepted
    if comparison is None:
        result.notes.append(NOT_LAYERWISE)
    return result


def _counterparts(
    course: Course, target: Model, sides: Sides | None, settings: Settings
) -> Counterparts:
    """The first forward pass has paired the weights, where there is one."""
    if sides:
        links = sides.links
    else:
        is_loaded = settings.weights == "check"
        links, _ = pair_weights(
            course.structure, [], target.structure, list, settings.mapping, is_loaded
        )
    twins = Counterparts(links)
    if not twins.links:
        raise CannotCheck(
            "No weight of the target could be paired with the baseline's. Load the same "
            "weights, or give weights='copy' or a `mapping`."
        )
    return twins


def _measure(bench: Bench, first: Sides | None, opening: Comparison | None) -> Ladder:
    def look_closer(stride: Stride, index: int) -> Comparison | None:
        with sides_at(bench, first, stride, index) as sides:
            return layerwise.judge(sides) if sides else None

    ladder = climb(bench, opening, look_closer)
    # A right port may clip or decay on the other side of the optimizer's door.
    if ladder.faults.keys() & {"parameters", "gradients"} and holds_from_backward(bench):
        bench.from_backward = True
        ladder = climb(bench, opening, look_closer)
    run_freely(bench, ladder)
    return ladder
