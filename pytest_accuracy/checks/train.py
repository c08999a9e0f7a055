"""`accuracy.train`: a short run of both sides' own training steps, stage by stage."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.context import Context, for_side
from pytest_accuracy.checks.layerwise.judging import judge
from pytest_accuracy.checks.recorded.training import RecordedTraining
from pytest_accuracy.diagnosis.training.conclusion import conclude
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.baseline import Baseline
from pytest_accuracy.measuring.sides import Sides, paired
from pytest_accuracy.numerics.dtypes import narrowest
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.training import Training
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.learning import learning
from pytest_accuracy.runtimes.model import Model, is_array
from pytest_accuracy.settings import SIDES, Pair, Settings, Side, pick, resolve
from pytest_accuracy.training.counterparts import Counterparts
from pytest_accuracy.training.course import Course, LiveCourse, look_as_in
from pytest_accuracy.training.ladder import climb, holds_from_backward, run_freely
from pytest_accuracy.training.lockstep import Bench, Stride
from pytest_accuracy.training.recipe import Recipe, keep_batches
from pytest_accuracy.training.replay import as_in
from pytest_accuracy.training.step import Pass
from pytest_accuracy.training.trainer import first_pass


def train(
    context: Context,
    /,
    batches: Any,
    *,
    optimizer: Any,
    step: Any = None,
    loss: Any = None,
    steps: int | None = None,
) -> Training:
    """Trains both models on these batches, one step for each. Any argument may be a Pair.

    `optimizer(model)` builds what `step(model, optimizer, batch) -> loss` is given. With
    `loss(model, batch)` in place of `step`, the usual step is supplied.
    """
    if (step is None) == (loss is None):
        raise CannotCheck(
            "Give either step=, a function (model, optimizer, batch) that returns the loss, or "
            "loss=, a function (model, batch)."
        )
    if steps is not None and (type(steps) is not int or steps < 1):
        raise CannotCheck(f"steps={steps!r} must be a whole number from 1.")
    if context.uses_recording("train"):
        read = functools.partial(_batches, steps=steps)
        recipe = functools.partial(_recipe, optimizer=optimizer, step=step, loss=loss)
        return RecordedTraining(context, read, recipe, judge_training).run(batches)
    kept = _batches(batches, steps)
    with context.models() as (model, target):
        theirs, ours = (_recipe(each, kept, optimizer, step, loss) for each in (model, target))
        course = LiveCourse(model, theirs, context.settings.memory_mb)
        return judge_training(course, target, ours, context.settings)


def _batches(batches: Any, steps: int | None) -> dict[Side, list[Any]]:
    def read(given: Any) -> list[Any]:
        given = resolve(given)
        return keep_batches(given() if callable(given) else given, steps)

    both = Pair(*(read(pick(batches, s)) for s in SIDES)) if isinstance(batches, Pair) else None
    shared = both or read(batches)
    kept = {side: for_side(pick(shared, side), side) for side in SIDES}
    if len(kept["baseline"]) != len(kept["target"]):
        raise CannotCheck(
            f"The baseline has {len(kept['baseline'])} batches and the target "
            f"{len(kept['target'])}. Check how each treats the last one, or give steps=."
        )
    return kept


def _recipe(
    model: Model, batches: dict[Side, list[Any]], optimizer: Any, step: Any, loss: Any
) -> Recipe:
    def function(name: str, given: Any, form: str) -> Callable[..., Any]:
        found = resolve(pick(given, model.side))
        if not callable(found) or (name == "optimizer" and hasattr(found, "parameters")):
            raise CannotCheck(
                f"The {model.side}'s {name}= is a {type(found).__name__}. It must be a function "
                f"{form}, since a check runs it several times."
            )
        return found

    factory = function("optimizer", optimizer, "of the model that builds one")
    if step is not None:
        return Recipe(
            batches[model.side], factory, function("step", step, "(model, optimizer, batch)")
        )
    usual = learning(model.runtime.framework).usual_step
    step = functools.partial(usual, function("loss", loss, "(model, batch)"))
    return Recipe(batches[model.side], factory, step)


def judge_training(course: Course, target: Model, recipe: Recipe, settings: Settings) -> Training:
    opening = first_pass(target, recipe, settings.memory_mb)
    look_as_in(target, opening)
    environment = target.environment()
    with _paired(course, target, opening, settings) as (twins, sides, comparison):
        if comparison and comparison.problem:
            raise CannotCheck(comparison.problem.message)
        types = [s.main_dtype() or "float32" for s in (course.structure, target.structure)]
        mixed = filter(None, (course.opening.mixed_precision, opening.mixed_precision))
        bench = Bench(course, target, twins, settings, narrowest(*types, *mixed), recipe)
        accepted = comparison.accepted if comparison else []
        bench.accepted_error = max((gap.error or 0 for gap in accepted), default=0)

        def look_closer(stride: Stride, index: int) -> Comparison | None:
            with _sides_at(bench, sides, stride, index) as found:
                return judge(found) if found else None

        ladder = climb(bench, comparison, look_closer)
        # A right port may clip or decay on the other side of the optimizer's door.
        if ladder.faults.keys() & {"parameters", "gradients"} and holds_from_backward(bench):
            bench.from_backward = True
            ladder = climb(bench, comparison, look_closer)
        run_freely(bench, ladder)
        result = conclude(bench, ladder, functools.partial(_sides_at, bench, sides))
    result.baseline, result.target = course.environment(), environment
    result.accepted = accepted
    if comparison is None:
        result.notes.append(
            "The step does not call the model as a whole, so its forward pass was judged by its "
            "outputs only. Add a compare test to go layer by layer."
        )
    return result


@contextmanager
def _paired(
    course: Course, target: Model, opening: Pass, settings: Settings
) -> Iterator[tuple[Counterparts, Sides | None, Comparison | None]]:
    """The first forward pass pairs the weights, and is the first rung."""
    store, sides, comparison = Store(settings.memory_mb), None, None
    with ExitStack() as stack:
        with course.forward(None, 0) as baseline:
            if baseline and not opening.module:
                args, kwargs = _comparable(baseline, opening)
                with (
                    as_in(target, {}, opening, settings.memory_mb),
                    paired(baseline, target, args, kwargs, settings, store) as sides,
                ):
                    comparison, links = judge(sides), sides.links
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
        if settings.weights != "check":
            copied = ((link.target, link.expected()) for link in twins.links.values())
            stack.enter_context(target.with_weights(copied, Store(settings.memory_mb / 4)))
        yield twins, sides, comparison


@contextmanager
def _sides_at(
    bench: Bench, sides: Sides | None, stride: Stride, index: int
) -> Iterator[Sides | None]:
    """Both models as they were for one pass of a step."""
    made, memory_mb = stride.ours.passes[index], bench.settings.memory_mb
    with bench.course.forward(stride.original, index) as baseline:
        if sides is None or baseline is None or made.module:
            yield None
            return
        args, kwargs = _comparable(baseline, made)
        with as_in(bench.target, stride.ours.before, made, memory_mb):
            sides = replace(sides, store=Store(memory_mb), load=lambda _links: None)
            yield replace(sides, baseline=baseline, args=args, kwargs=kwargs)


def _comparable(baseline: Baseline, made: Pass) -> Any:
    """A right step may cut its batch otherwise. The layers are then compared on the baseline's."""
    theirs = list(baseline.calls[0].inputs.values())
    ours = tree.leaves(made.arguments, is_array)
    if len(theirs) != len(ours) or all(
        np.prod(one.shape) == other.size for one, other in zip(theirs, ours.values(), strict=True)
    ):
        return made.arguments
    by_name = {name.rpartition(".")[2]: value for name, value in baseline.calls[0].inputs.items()}
    by_place = dict(zip(ours, theirs, strict=True))

    def given(name: str, array: Any) -> Any:
        key = name.rpartition(".")[2]
        value = by_place[name] if key.isdigit() else by_name.get(key, by_place[name])
        return value.read().astype(array.dtype)

    return tree.rebuild(made.arguments, is_array, given)
