"""Records one forward pass of the baseline, and says what moved since the last recording."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_accuracy.checks.context import Args, Context, Kwargs
from pytest_accuracy.checks.forward.history import between
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.padding import find_padding, input_named
from pytest_accuracy.engine.judging.patterns import matches
from pytest_accuracy.engine.sides import paired
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings import recorder
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.forward import Forward, store_call
from pytest_accuracy.recordings.inputs import Inputs, describe
from pytest_accuracy.recordings.manifest import Form
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.recordings.structure import Files, store_structure
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import Settings, Side, pick
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.structure import Structure

MOST_LISTED = 200
AGAINST_ITSELF = say("forward.against_own_recording")


def inputs_of(args: Args, kwargs: Kwargs) -> Inputs:
    return Inputs.of({f"args.{number}": value for number, value in enumerate(args)} | kwargs)


def forward(
    context: Context, entry: Entry, model: Model, args: Args, kwargs: Kwargs, form: Form
) -> tuple[Recording[Forward], RecordingUse]:
    settings = context.settings
    if form == "compact" and settings.weights != "check":
        raise CannotCheck(say("forward.compact_has_no_weights", weights=settings.weights))
    settings.progress(say("common.running_baseline"))
    inputs = inputs_of(args, kwargs)
    live = context.runner(model, args, kwargs, Store(settings.memory_mb))
    pool, files = Pool(settings.memory_mb / 4, form == "compact"), Files(settings.root)
    content = outline(context, live.structure, live.calls, live.files_run(), inputs, pool)
    content.mask = input_named(settings.padding, live.calls[0])
    about = {
        "inputs": _described(inputs.tensors | inputs.options),
        "outputs": _described(live.calls[0].outputs),
        "calls": len(live.calls),
        "layers": listed_layers(live.structure),
    }
    results = content.results(), pool.references
    environment = live.environment(live.calls[0].inputs.values())
    manifest = entry.manifest(results, form, environment=environment, about=about)

    def fill() -> tuple[Forward, Pool]:
        if content.mask and (padding := find_padding(live, content.mask, settings)):
            recorder.add_padding(live, content, padding, pool)
            if pool.is_compact:  # A full recording has a floor for each row.
                live.leave_out_of_floors(padding)
        settings.progress(say("forward.measuring_floors"))
        recorder.add_floors(live, content.calls, only_free=pool.is_compact)
        if pool.is_compact:
            recorder.add_ties(live, content, pool)
        else:
            settings.progress(say("forward.tracing_operations"))
            recorder.add_operations(live, content.calls, pool, files)
        return content, pool

    return entry.record(manifest, Forward, fill, lambda old, new: _moved(old, new, settings))


def outline(
    context: Context,
    structure: Structure,
    calls: list[Call],
    sources: set[str],
    inputs: Inputs,
    pool: Pool,
) -> Forward:
    """The part of a recording that takes no further run. It shows if the last one is current."""
    settings, files = context.settings, Files(context.settings.root)
    return Forward(
        store_structure(structure, pool),
        [store_call(call, pool, files) for call in calls],
        inputs.store(pool),
        dtype=pick(settings.dtype, "baseline"),
        random_weights=settings.weights == "random",
        only_side=_only_side(context),
        sources=files.digests(sources),
    )


def _only_side(context: Context) -> Side | None:
    if not context.has_one_model():
        return None
    is_baseline = context.settings.baseline is not None or context.has_fixture("baseline_model")
    return "baseline" if is_baseline else "target"


def _described(values: dict[str, Any]) -> dict[str, str]:
    return {name or "output": describe(values[name]) for name in list(values)[:MOST_LISTED]}


def listed_layers(structure: Structure) -> dict[str, str]:
    """With their arguments, so that a diff of the manifest shows a changed one."""
    alike = defaultdict(list)
    for module in structure.modules:
        arguments = ", ".join(f"{name}={value!r}" for name, value in module.settings.items())
        if arguments or not module.children:
            alike[f"{module.type}({arguments:.500})"].append(module.path)
    return {name_modules(paths): text for text, paths in list(alike.items())[:MOST_LISTED]}


def for_baseline_alone(settings: Settings, model: Model) -> Settings:
    """For comparing the baseline with its own recording: without the settings about the target."""
    paths = [module.path for module in model.structure.modules[1:]]
    ignore = [pattern for pattern in settings.ignore if matches(pattern, paths)]
    return replace(settings, weights="check", mapping={}, ignore=ignore, padding=None)


def _moved(old: Recording[Forward], new: Recording[Forward], settings: Settings) -> list[str]:
    lines = between(old, new, old.content, new.content)
    before, now = RecordedRunner(old, settings.root), RecordedRunner(new, settings.root, "target")
    with suppress(CannotCheck), paired(before, now, Settings(tolerance="exact"), Store(0)) as sides:
        found = measure(sides)
        if found.faults:
            (call, end, _), error = found.faults[0].slot, figure(found.faults[0].error)
            path = call.module.path or say("common.the_model")
            final = figure(max((each.error for each in found.finals), default=None))
            lines.append(say("forward.values_moved", end=end, path=path, error=error, final=final))
    if len(before.calls) != len(now.calls):
        lines.append(say("forward.call_count_changed", old=len(before.calls), new=len(now.calls)))
    return lines
