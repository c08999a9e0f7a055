"""`accuracy.compare`: with a live baseline, with a recorded one, or while it records one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from pytest_accuracy.checks.context import Args, Context, Kwargs, for_side
from pytest_accuracy.checks.forward import recording as record
from pytest_accuracy.checks.forward.history import (
    hold_to_recorded_precision,
    is_own_past,
    may_edit_recorded_source,
    require_current,
    since,
)
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.checks.forward.state import Sequel
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.runner import Ability


def compare(context: Context, /, *args: Any, **kwargs: Any) -> Comparison:
    """Runs both models on these inputs. Every argument goes to the model; any may be a Pair."""
    context.before_compare(context, args, kwargs)
    sequel = Sequel(context, args, kwargs)
    if context.uses_recording("compare"):
        run = _record if context.recordings.is_recording else _with_recording
        result = run(context, context.recordings.take("compare"), args, kwargs, sequel)
    else:
        result = _live(context, args, kwargs, sequel)
    sequel.keep()
    return result


def _live(context: Context, args: Args, kwargs: Kwargs, sequel: Sequel) -> Comparison:
    with context.models() as models, context.paired(models, args, kwargs) as sides:
        result = compare_sides(sides)
        sequel.advance(*models)
        return result


def _with_recording(
    context: Context, entry: Entry, args: Args, kwargs: Kwargs, sequel: Sequel
) -> Comparison:
    recording, settings = entry.load(Forward), context.settings
    require_current(context, entry, recording, recording.content, record.inputs_of(args, kwargs))
    baseline, target = RecordedRunner(recording, settings.root), context.model("target")
    is_own = is_own_past(context, recording.content)
    if may_edit_recorded_source(context, recording.content):
        baseline.files.clear()
    with context.placed(target), _against(baseline, target, (args, kwargs), settings) as result:
        is_same_factory = settings.baseline is not None and settings.baseline == settings.target
        if (is_own or is_same_factory) and settings.dtype is None:
            hold_to_recorded_precision(result, baseline)
        use = result.recording = entry.use("compared", recording.manifest.form)
        use.needed_live = baseline.needed_live()
        sides = baseline.structure, target.structure
        use.changes = since(recording.content, *sides, result, settings)
        sequel.advance(target)
    return result


def _record(
    context: Context, entry: Entry, args: Args, kwargs: Kwargs, sequel: Sequel
) -> Comparison:
    with context.baseline() as model:
        recording, use = record.forward(
            context, entry, model, args, kwargs, context.recordings.form
        )
    if context.can_run_target():
        result = _live(context, args, kwargs, sequel)
    else:
        with context.baseline() as model:
            settings = record.for_baseline_alone(context.settings, model)
            baseline = RecordedRunner(recording, settings.root)
            with _against(baseline, model, (args, kwargs), settings) as result:
                sequel.advance(model)
        result.headline = say("common.colon", first=record.AGAINST_ITSELF, second=result.headline)
    result.recording = use
    return result


@contextmanager
def _against(
    baseline: RecordedRunner,
    model: Model,
    inputs: tuple[Args, Kwargs],
    settings: Settings,
) -> Iterator[Comparison]:
    """Within the block, the model still has the weights that it was compared with."""
    with paired_with(baseline, model, inputs, settings) as sides:
        result = compare_sides(sides)
        if model.enters_at_forward and model.overrides_call(model.structure.root):
            result.warnings.append(say("warnings.own_call_not_stored"))
        yield result


def paired_with(
    baseline: RecordedRunner, model: Model, inputs: tuple[Args, Kwargs], settings: Settings
) -> AbstractContextManager[Sides]:
    if not baseline.can(Ability.TENSORS):
        if settings.weights != "check":
            raise CannotCheck(say("forward.compact_has_no_weights", weights=settings.weights))
        baseline.left_out[say("forward.compact_cannot_isolate")] = None
    store, (args, kwargs) = Store(settings.memory_mb), for_side(inputs, model.side)
    # A recording of format 1 began where an overridden `__call__` hands over to `forward`.
    model.enters_at_forward, model.shows_writes = not baseline.calls[0].effects, True
    return paired(baseline, LiveRunner(model, args, kwargs, store), settings, store)
