"""`accuracy.train` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward import recording as record
from pytest_accuracy.checks.forward.history import (
    between,
    is_own_past,
    may_edit_recorded_source,
    require_current,
    since,
)
from pytest_accuracy.checks.training.arguments import Arguments
from pytest_accuracy.checks.training.judging import judge, judge_live
from pytest_accuracy.checks.training.of_files import changed_settings, first_loss_divergence
from pytest_accuracy.checks.training.result import fail_with
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import rounding
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings import plain, recorder
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.steps import Steps, StoredDraw, StoredFlow
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.recordings.training import RecordedTraining, store_pass, store_step
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.results.training import Training
from pytest_accuracy.settings import Settings, pick
from pytest_accuracy.traces.steps import Step
from pytest_accuracy.traces.training import TrainingRunner


def train(context: Context, arguments: Arguments) -> Training:
    entry, settings = context.recordings.take("train"), context.settings
    if context.recordings.is_recording:
        return _record(context, entry, arguments)
    recording = entry.load(Steps)
    content, given = recording.content, len(arguments.batches("target"))
    if given != content.batches:
        raise entry.stale(
            say("training.recorded_batch_count", batches=content.batches, given=given)
        )
    # The baseline's own loader may need its framework. The steps' batches are compared anyway.
    inputs = _inputs(arguments.batches("baseline")) if arguments.shares_batches else None
    require_current(context, entry, recording, content.forward, inputs)
    baseline, target = RecordedTraining(recording, settings.root), context.model("target")
    if may_edit_recorded_source(context, content.forward):
        baseline.files.clear()
    with context.placed(target):
        runner = arguments.runner(target, settings)
        result = judge(baseline, runner, settings)
        if is_own_past(context, content.forward) and not pick(settings.dtype, "target"):
            _require_precision(result, content.precision, runner.precision)
        use = result.recording = entry.use("compared", "full")
        use.needed_live = baseline.needed_live()
        use.changes = since(content.forward, baseline.structure, target.structure, result, settings)
    return result


def _require_precision(result: Training, recorded: str, now: str) -> None:
    """Limits widen for a coarser type, so the model's own loss of precision would pass."""
    if rounding(now) <= rounding(recorded):
        return
    summary = say("training.lost_precision", now=now, recorded=recorded)
    hint = say("training.restore_precision", now=now, recorded=recorded)
    fail_with(
        result,
        "forward",
        Hypothesis(
            kind="lost_precision",
            domain="dtype",
            modules=[""],
            summary=summary,
            evidence=[summary],
            hint=hint,
        ),
    )


def _record(context: Context, entry: Entry, arguments: Arguments) -> Training:
    with context.baseline() as model:
        recording, use = _record_steps(context, entry, arguments.runner(model, context.settings))
    if context.can_run_target():
        result = judge_live(context, arguments)
    else:
        with context.baseline() as model:
            settings = record.for_baseline_alone(context.settings, model)
            baseline = RecordedTraining(recording, settings.root)
            result = judge(baseline, arguments.runner(model, settings), settings)
        result.headline = say("common.colon", first=record.AGAINST_ITSELF, second=result.headline)
    result.recording = use
    return result


def _inputs(batches: Sequence[Any]) -> Inputs:
    numbered = enumerate(batches, 1)
    return Inputs.of({say("training.batch_number", number=n): batch for n, batch in numbered})


def _record_steps(
    context: Context, entry: Entry, baseline: TrainingRunner
) -> tuple[Recording[Steps], RecordingUse]:
    settings = context.settings
    steps = []
    with closing(baseline.steps(Store(settings.memory_mb))) as running:
        for step in running:
            settings.progress(say("training.recording_step", number=step.number))
            steps.append(step)
            if not math.isfinite(step.loss):
                break
    pool, files = Pool(settings.memory_mb / 4), Files(settings.root)
    with baseline.forward(None, 0, Store(settings.memory_mb)) as live:
        calls = live.calls if live else []
        inputs = _inputs(baseline.batches)
        forward = record.outline(context, baseline.structure, calls, baseline.files, inputs, pool)
    content = Steps(
        forward,
        store_pass(baseline.opening, pool),
        baseline.precision,
        len(baseline.batches),
        [store_step(step, pool, files) for step in steps],
    )
    about = {
        "losses": [float(f"{step.loss:.7g}") for step in steps[: record.MOST_LISTED]],
        "layers": record.listed_layers(baseline.structure),
    }
    results = content.results(), pool.references
    manifest = entry.manifest(results, environment=baseline.environment(), about=about)

    def fill() -> tuple[Steps, Pool]:
        with baseline.forward(None, 0, Store(settings.memory_mb)) as again:
            if again:
                recorder.add_floors(again, forward.calls, only_free=False)
                recorder.add_operations(again, forward.calls, pool, files)
        _add_measures(baseline, steps, content, pool, settings)
        return content, pool

    return entry.record(manifest, Steps, fill, lambda old, new: _changes(old, new, settings))


def _add_measures(
    baseline: TrainingRunner, steps: list[Step], content: Steps, pool: Pool, settings: Settings
) -> None:
    fresh = baseline.fresh_masks(next((step for step in steps if step.redraws), steps[0])) or []
    for step, stored in zip(steps, content.steps, strict=True):
        stored.fresh_masks = [StoredDraw(draw.rate, draw.module) for draw in fresh if step.redraws]
        settings.progress(say("training.measuring_floors", number=step.number))
        if step.raw or step.gradients:
            floors = baseline.floors(step, content.precision)
            stored.floors = {path: (each.noise, each.kink) for path, each in floors.items()}
    if content.forward.calls and steps[0].passes[0].cotangents:
        with suppress(ModelCrashed):  # Only the search for a layer's wrong gradient needs it.
            flow = baseline.flow(steps[0], 0)
            content.flow = [StoredFlow(*key, pool.add(value)) for key, value in flow.items()]
    if steps[0].passes[0].draws:
        outputs = baseline.with_scaled_dropout(steps[0])
        content.with_scaled_dropout = {name: pool.add(value) for name, value in outputs.items()}
        content.gradients_with_scaled_dropout = baseline.gradients_with_scaled_dropout(steps[0])
    content.drift = [plain.encode(loss) for loss in baseline.drift()]


def _changes(old: Recording[Steps], new: Recording[Steps], settings: Settings) -> list[str]:
    before, now = (RecordedTraining(each, settings.root) for each in (old, new))
    lines = between(old, new, old.content.forward, new.content.forward)
    lines += changed_settings(before, now)
    if found := first_loss_divergence(before, now, [0.0] * len(old.content.steps)):
        lines.append(say("training.losses_first_differ", step=found[0], old=found[1], new=found[2]))
    return lines
