"""What `evaluate` and `generate` share: they compare the code around two models, or around one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.engine.conclude import divergence_of, ranked
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import BEST_FIRST, RootCause
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import SIDES, Pair

Result = TypeVar("Result", bound=Check)


def has_one_model(context: Context) -> bool:
    """Both sides are one object on one device, so only the code around it can differ."""
    baseline, target = (context.built(side) for side in SIDES)
    if baseline is None or target is None:
        return context.settings.target_runtime is None
    return baseline is target


@contextmanager
def ready(
    context: Context, sample: tuple[Inputs, Inputs], may_share: bool
) -> Iterator[tuple[Model, Model]]:
    """Both models with the settings applied. `sample` is a call of each, to pair weights by."""
    with ExitStack() as stack:
        if may_share and has_one_model(context):
            baseline, target = map(context.model, SIDES)
            for model in (baseline, target):
                stack.enter_context(context.placed(model))
            yield baseline, target
        else:
            yield stack.enter_context(context.prepared(*_paired(*sample)))


def noted(result: Result, context: Context) -> Result:
    """A pass on borrowed weights must not be taken for a pass of the target's own."""
    setting = f"weights={context.settings.weights!r}"
    is_borrowed = context.settings.weights != "check" and (
        result.recording is not None or not has_one_model(context)
    )
    if is_borrowed and not any(setting in note for note in result.notes):
        result.notes.append(say("checks.own_weights_unused", setting=setting))
    return result


def _paired(baseline: Inputs, target: Inputs) -> tuple[Any, Any]:
    return Pair(baseline.args, target.args), Pair(baseline.kwargs, target.kwargs)


def compare_layers(
    context: Context, baseline: Inputs, target: Inputs, *, returns_logits: bool = False
) -> Comparison:
    """Layer by layer, with each side's own arguments."""
    with context.sides(*_paired(baseline, target)) as sides:
        sides.returns_logits = returns_logits
        return compare_sides(sides)


def adopt(result: Check, comparison: Comparison) -> list[RootCause]:
    """Moves what a layer-wise comparison found up into the check that asked for it."""
    if problem := comparison.problem:
        raise CannotCheck(problem.message)
    causes, comparison.root_causes = comparison.root_causes, []
    result.files, comparison.files = result.files | comparison.files, {}
    result.baseline, result.target = comparison.baseline, comparison.target
    result.symptoms += comparison.symptoms
    result.accepted += comparison.accepted
    result.warnings += comparison.warnings
    result.notes += [note for note in comparison.notes if note not in result.notes]
    result.next_actions += comparison.next_actions
    return causes


def set_causes(result: Check, causes: Sequence[RootCause]) -> None:
    """`causes` come in the order of the data's flow. Proven ones are ranked first."""
    result.root_causes = ranked(sorted(causes, key=lambda each: BEST_FIRST.index(each.standing)))
    if first := next((each for each in causes if each.status != "refuted"), None):
        result.first_divergence = divergence_of(first)
