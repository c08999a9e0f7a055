"""What `evaluate` and `generate` share: they compare the code around two models, or around one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.layerwise.judging import judge
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.metrics.streaming.batches import Inputs
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.model import Model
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
    is_borrowed = context.settings.weights != "check" and not has_one_model(context)
    if is_borrowed and not any(setting in note for note in result.notes):
        result.notes.append(f"Under {setting} the target's own weights were not used.")
    return result


def _paired(baseline: Inputs, target: Inputs) -> tuple[Any, Any]:
    return Pair(baseline.args, target.args), Pair(baseline.kwargs, target.kwargs)


@dataclass(frozen=True)
class LayerWise:
    """The layer-wise diagnosis, for packages that may not import it."""

    context: Context

    def compare(self, baseline: Inputs, target: Inputs) -> Comparison:
        with self.context.sides(*_paired(baseline, target)) as sides:
            return judge(sides)

    def locate(self, cause: RootCause, place: Place | None) -> RootCause:
        if place is not None:
            sources = Sources(self.context.settings.root, set())
            cause.source, cause.excerpt = sources.name(place), sources.excerpt(place)
            cause.sources = [cause.source]
        return cause
