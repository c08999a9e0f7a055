"""`accuracy.convert`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_accuracy.checks.around_models import adopt
from pytest_accuracy.checks.context import Args, Context, Kwargs
from pytest_accuracy.checks.conversion.contents import Contents
from pytest_accuracy.checks.forward import recording as record
from pytest_accuracy.checks.forward.check import paired_with
from pytest_accuracy.checks.forward.history import (
    may_edit_recorded_source,
    require_current,
    since,
)
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.engine.qualified import settle_warnings
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import move_to_new
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.values import digest
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.conversion import Conversion
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.runtimes.live import checkpoints
from pytest_accuracy.runtimes.live.model import Model

SUFFIXES = (".safetensors", ".ckpt")
Pairing = Callable[[], AbstractContextManager[Sides]]
"""Pairs the two sides under the context's present settings."""


def convert(
    context: Context, /, path: str | os.PathLike[str], *args: Any, **kwargs: Any
) -> Conversion:
    """Writes the baseline's weights to a new .safetensors or .ckpt file, as the target names and
    lays them out, if the target passes with that file loaded. The rest is as for `compare`.
    """
    if not isinstance(path, str | os.PathLike) or Path(path).suffix not in SUFFIXES:
        raise CannotCheck(say("conversion.bad_path", path=f"{path!r:.60}"))
    file = Path(path).expanduser()
    context.settings = replace(context.settings, weights="copy", corrected_checkpoints=None)
    if not context.uses_recording("convert"):
        return _live(context, file, args, kwargs)
    run = _record if context.recordings.is_recording else _with_recording
    return run(context, context.recordings.take("convert"), file, args, kwargs)


def _live(context: Context, path: Path, args: Args, kwargs: Kwargs) -> Conversion:
    _require_new(context, path)
    with context.models() as models:
        return _convert(context, path, models[1], lambda: context.paired(models, args, kwargs))


def _record(context: Context, entry: Entry, path: Path, args: Args, kwargs: Kwargs) -> Conversion:
    with context.baseline() as model:
        _, use = record.forward(context, entry, model, args, kwargs, "full")
    if context.can_run_target():
        result = _live(context, path, args, kwargs)
    else:
        headline = say("conversion.only_recorded", path=path)
        result = Conversion(verdict="pass", headline=headline, warnings=[headline])
    result.recording = use
    return result


def _with_recording(
    context: Context, entry: Entry, path: Path, args: Args, kwargs: Kwargs
) -> Conversion:
    _require_new(context, path)
    recording = entry.load(Forward)
    require_current(context, entry, recording, recording.content, record.inputs_of(args, kwargs))
    baseline, target = RecordedRunner(recording, context.settings.root), context.model("target")
    if may_edit_recorded_source(context, recording.content):
        baseline.files.clear()

    def pair() -> AbstractContextManager[Sides]:
        return paired_with(baseline, target, (args, kwargs), context.settings)

    with context.placed(target):
        result, settings = _convert(context, path, target, pair), context.settings
        use = result.recording = entry.use("compared", "full")
        use.needed_live = baseline.needed_live()
        use.changes = since(
            recording.content, baseline.structure, target.structure, result, settings
        )
    return result


def _require_new(context: Context, path: Path) -> None:
    if os.path.lexists(path) and not context.verifies_fix:
        raise CannotCheck(say("conversion.exists", path=path))


def _convert(context: Context, path: Path, target: Model, pair: Pairing) -> Conversion:
    """The first comparison settles which weight goes where. The second is the file's own."""
    if not target.structure.takes_checkpoints:
        raise CannotCheck(say("conversion.weights_built_in"))
    files, settings = checkpoints.checkpoints_of(target), context.settings
    if path.suffix not in files.suffixes:
        suffixes = joined("common.or", files.suffixes)
        raise CannotCheck(say("conversion.other_suffix", suffixes=suffixes, path=path))
    with ExitStack() as stack:
        with pair() as sides:
            first = compare_sides(sides)
            if first.verdict != "pass":
                return _result_of(first, path)
            contents = Contents(sides, target)
            contents.require_sources()
            weights, warnings, meant = contents.weights(), [*contents.warnings(first)], _now(target)
            draft = stack.enter_context(checkpoints.drafted(target, path))
        with checkpoints.loaded(target, draft, settings.memory_mb, from_zero=True):
            if lost := [name for name, values in _now(target).items() if values != meant[name]]:
                raise CannotCheck(say("conversion.not_restored", weights=name_modules(lost)))
            context.settings = replace(settings, weights="check")
            with pair() as sides:
                result = _result_of(compare_sides(sides), path)
            context.settings = settings
        result.weights = weights
        result.warnings += warnings
        settle_warnings(result, settings.strict)  # Under --accuracy-strict a warning fails.
        if result.verdict == "pass":
            _publish(context, draft, path)
            result.path, result.loading = str(path), files.loading(path.as_posix())
            tensors = count(len(weights), "tensor")
            result.headline = say(
                "conversion.wrote", tensors=tensors, path=path, how=result.headline
            )
    return result


def _now(target: Model) -> dict[str, str]:
    return {each.path: digest([each.value]) for each in checkpoints.saved_weights(target)}


def _publish(context: Context, draft: Path, path: Path) -> None:
    with checkpoints.writing(path):
        try:
            move_to_new(draft, path)
        except FileExistsError:
            _require_new(context, path)


def _result_of(comparison: Comparison, path: Path) -> Conversion:
    result = Conversion(verdict=comparison.verdict, headline=comparison.headline)
    result.root_causes = adopt(result, comparison)
    result.comparison, result.first_divergence = comparison, comparison.first_divergence
    if result.verdict != "pass":
        stated = say("common.full_stop", text=comparison.headline)
        result.headline = sentences(stated, say("conversion.not_written", path=path))
    return result
