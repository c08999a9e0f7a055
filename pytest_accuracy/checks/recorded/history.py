"""Whether a recording still fits its test, and what has changed since it was made."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.diagnosis.stored import changes
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.shelf import Entry
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files, restore_structure
from pytest_accuracy.results.check import Check
from pytest_accuracy.runtimes.structure import Structure
from pytest_accuracy.settings import Settings, pick


def require_current(
    context: Context,
    entry: Entry,
    recording: Recording[Any],
    content: Forward,
    inputs: Inputs | None,
) -> None:
    settings = context.settings
    if content.only_side == "target" and not context.has_one_model():
        raise entry.stale("it was made from the target, before the test had a baseline")
    if (asked := pick(settings.dtype, "baseline")) != content.dtype:
        raise entry.stale(f"it was made with dtype={content.dtype!r}, and the test has {asked!r}")
    if content.random_weights != (settings.weights == "random"):
        made = "with" if content.random_weights else "without"
        raise entry.stale(f"it was made {made} weights='random'")
    if inputs and (reason := inputs.change_from(_restored(recording, content)[0])):
        raise entry.stale(reason)


def is_own_past(context: Context, content: Forward) -> bool:
    """The recorded source is then the target's too, so a fix may edit it."""
    return content.only_side is not None and context.has_one_model()


def since(
    content: Forward, before: Structure, now: Structure, result: Check, settings: Settings
) -> list[str]:
    """Between the recording and the live target. A port's own arguments are no change."""
    lines: list[str] = []
    if result.verdict == "fail" and before.framework == now.framework:
        lines += _of_model(before, now, settings.mapping, settings.weights == "check")
    if result.baseline and result.target:
        lines += changes.of_environment(result.baseline, result.target)
    files = Files(settings.root)
    present = files.digests(map(files.path, content.sources))
    return [*lines, *changes.of_sources(content.sources, present)]


def between(old: Recording[Any], new: Recording[Any], before: Forward, now: Forward) -> list[str]:
    """Between two recordings, all but the values that they computed."""
    (old_inputs, old_model), (new_inputs, new_model) = _restored(old, before), _restored(new, now)
    lines = []
    if old.manifest.form != new.manifest.form:
        lines.append(f"The form was {old.manifest.form} and is now {new.manifest.form}.")
    if reason := new_inputs.change_from(old_inputs):
        lines.append(f"Other inputs: {reason}.")
    if old_model.framework != new_model.framework:
        lines.append(f"The framework was {old_model.framework} and is now {new_model.framework}.")
    lines += _of_model(old_model, new_model, {}, True)
    if old.manifest.environment and new.manifest.environment:
        lines += changes.of_environment(old.manifest.environment, new.manifest.environment)
    return [*lines, *changes.of_sources(before.sources, now.sources)]


def _restored(recording: Recording[Any], content: Forward) -> tuple[Inputs, Structure]:
    with decoding(recording.path):
        values = recording.values
        return Inputs.restore(content.inputs, values), restore_structure(content.structure, values)


def _of_model(
    before: Structure, now: Structure, mapping: Mapping[str, str], is_loaded: bool
) -> Iterator[str]:
    links, names = pair_weights(before, [], now, list, mapping, is_loaded)
    yield from changes.of_modules({now.root: before.root} | names.equal | names.mapped)
    if is_loaded:
        yield from changes.of_weights(before, now, links)
