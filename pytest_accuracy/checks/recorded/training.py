"""`accuracy.train` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.recorded import record
from pytest_accuracy.checks.recorded.history import between, require_current, since
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring import recorder
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.numerics.dtypes import narrowest
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.shelf import Entry
from pytest_accuracy.recordings.steps import Steps, StoredFlow
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.results.training import Training
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Pair, Settings, Side
from pytest_accuracy.training.course import Course, LiveCourse
from pytest_accuracy.training.recipe import Recipe
from pytest_accuracy.training.recorded import (
    RecordedCourse,
    changed_settings,
    first_parting,
    store_pass,
    store_step,
)
from pytest_accuracy.training.step import Step

Batches = dict[Side, list[Any]]


@dataclass(frozen=True)
class RecordedTraining:
    """The fields are the parts of the live check that this one shares."""

    context: Context
    read_batches: Callable[[Any], Batches]
    recipe: Callable[[Model, Batches], Recipe]
    judge: Callable[[Course, Model, Recipe, Settings], Training]

    def run(self, batches: Any) -> Training:
        entry = self.context.shelf.take("train")
        if self.context.shelf.is_recording:
            return self._record(entry, batches)
        recording, settings = entry.load(Steps), self.context.settings
        # The baseline's own loader may need its framework. The steps' batches are compared anyway.
        is_own = isinstance(batches, Pair)
        kept = self.read_batches(batches.target if is_own else batches)
        _require_steps(entry, recording, kept)
        inputs = None if is_own else _inputs(kept["baseline"])
        require_current(entry, recording, recording.content.forward, inputs, settings)
        course, target = RecordedCourse(recording, settings.root), self.context.model("target")
        with self.context.placed(target):
            result = self.judge(course, target, self.recipe(target, kept), settings)
            use = result.recording = entry.use("compared", "full")
            use.needed_live = course.left_out()
            sides = course.structure, target.structure
            use.changes = since(recording.content.forward, *sides, result, settings)
        return result

    def _record(self, entry: Entry, batches: Any) -> Training:
        context, settings = self.context, self.context.settings
        kept = self.read_batches(batches.baseline if isinstance(batches, Pair) else batches)
        with context.baseline() as model:
            recording, use = _record_steps(context, entry, model, self.recipe(model, kept))
        course = RecordedCourse(recording, settings.root)
        if context.can_run_target():
            if isinstance(batches, Pair):
                kept["target"] = self.read_batches(batches.target)["target"]
                _require_steps(entry, recording, kept)
            with context.models() as models:
                theirs, ours = (self.recipe(each, kept) for each in models)
                live = LiveCourse(models[0], theirs, settings.memory_mb)
                result = self.judge(live, models[1], ours, settings)
        else:
            with context.baseline() as model:
                alone = record.for_baseline_alone(settings, model)
                result = self.judge(course, model, self.recipe(model, kept), alone)
            result.headline = f"{record.AGAINST_ITSELF}: {result.headline}"
        result.recording = use
        return result


def _require_steps(entry: Entry, recording: Recording[Steps], kept: Batches) -> None:
    if (given := len(kept["target"])) != recording.content.batches:
        raise entry.stale(f"it has {recording.content.batches} batches, and the target {given}")


def _inputs(batches: list[Any]) -> Inputs:
    return Inputs.of({f"batch {number}": batch for number, batch in enumerate(batches, 1)})


def _record_steps(
    context: Context, entry: Entry, model: Model, recipe: Recipe
) -> tuple[Recording[Steps], RecordingUse]:
    settings = context.settings
    course, steps = LiveCourse(model, recipe, settings.memory_mb), []
    with closing(course.steps(Store(settings.memory_mb))) as running:
        for step in running:
            settings.progress(f"recording step {step.number}")
            steps.append(step)
            if not math.isfinite(step.loss):
                break
    pool, files = Pool(settings.memory_mb / 4), Files(settings.root)
    with course.forward(None, 0) as live:
        assert live is None or isinstance(live, LiveBaseline)
        calls = live.calls if live else []
        inputs = _inputs(recipe.batches)
        forward = record.outline(context, course.structure, calls, course.files, inputs, pool)
    types = course.structure.main_dtype() or "float32", course.opening.mixed_precision
    content = Steps(
        forward,
        store_pass(course.opening, pool),
        narrowest(*filter(None, types)),
        len(recipe.batches),
        [store_step(step, pool, files) for step in steps],
    )
    about = {
        "losses": [float(f"{step.loss:.7g}") for step in steps[: record.MOST_LISTED]],
        "layers": record.listed_layers(course.structure),
    }
    results = content.results(), pool.references
    manifest = entry.manifest(results, environment=course.environment(), about=about)

    def fill() -> tuple[Steps, Pool]:
        with course.forward(None, 0) as again:
            if isinstance(again, LiveBaseline):
                recorder.add_floors(again, forward.calls, only_free=False)
                recorder.add_operations(again, forward.calls, pool, files)
        _add_measures(course, steps, content, pool, settings)
        return content, pool

    return entry.record(manifest, Steps, fill, lambda old, new: _moved(old, new, settings))


def _add_measures(
    course: LiveCourse, steps: list[Step], content: Steps, pool: Pool, settings: Settings
) -> None:
    for step, stored in zip(steps, content.steps, strict=True):
        settings.progress(f"measuring the rounding floors of step {step.number}")
        if step.raw or step.gradients:
            floors = course.floors(step, content.precision)
            stored.floors = {path: (each.noise, each.kink) for path, each in floors.items()}
    if content.forward.calls and steps[0].passes[0].cotangents:
        with suppress(ModelCrashed):  # Only the search for a layer's wrong gradient needs it.
            flow = course.flow(steps[0], 0)
            content.flow = [StoredFlow(*key, pool.add(value)) for key, value in flow.items()]
    content.drift = [plain.encode(loss) for loss in course.drift()]


def _moved(old: Recording[Steps], new: Recording[Steps], settings: Settings) -> list[str]:
    before, now = (RecordedCourse(each, settings.root) for each in (old, new))
    lines = between(old, new, old.content.forward, new.content.forward)
    lines += changed_settings(before, now)
    if steps := first_parting(before, now, [0.0] * len(old.content.steps)):
        losses = f"was {steps[0].loss:.7g} and is now {steps[1].loss:.7g}"
        lines.append(f"The losses first differ at step {steps[0].number}: it {losses}.")
    return lines
