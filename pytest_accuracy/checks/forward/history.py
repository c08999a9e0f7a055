"""Whether a recording still fits its test, and what has changed since it was made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.result import show_causes
from pytest_accuracy.engine.conclude import add_causes, suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.limits import precision_of
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.pairing.links import Links
from pytest_accuracy.engine.pairing.weights import pair_weights
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import rounding
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files, restore_structure
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.check import Check, Environment, Symptom
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.settings import Settings, pick
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.structure import Module, Structure


def require_current(
    context: Context,
    entry: Entry,
    recording: Recording[Any],
    content: Forward,
    inputs: Inputs | None,
) -> None:
    settings = context.settings
    if content.only_side == "target" and not context.has_one_model():
        raise entry.stale(say("forward.recorded_from_target"))
    if (asked := pick(settings.dtype, "baseline")) != content.dtype:
        raise entry.stale(say("forward.recorded_in_dtype", dtype=content.dtype, asked=asked))
    if content.random_weights != (settings.weights == "random"):
        was_random = content.random_weights
        raise entry.stale(say("forward.with_random" if was_random else "forward.without_random"))
    if inputs and (reason := inputs.change_from(_restored(recording, content)[0])):
        raise entry.stale(reason)


def is_own_past(context: Context, content: Forward) -> bool:
    """Whether the test's only model is the one that was recorded."""
    return content.only_side is not None and context.has_one_model()


def may_edit_recorded_source(context: Context, content: Forward) -> bool:
    """A fix cannot reach a model's own past. Another interpreter would run the edited file."""
    return is_own_past(context, content) and context.recordings.interpreter is None


def since(
    content: Forward, before: Structure, now: Structure, result: Check, settings: Settings
) -> list[str]:
    """What differs between the recording and the live target. Layers are compared only within one
    framework, since a port has other arguments in any case.
    """
    lines: list[str] = []
    if result.baseline and result.target:  # First, since a failure's text shows only a few.
        lines += of_environment(result.baseline, result.target)
    if result.verdict == "fail" and before.framework == now.framework:
        lines += _of_model(before, now, settings.mapping, settings.weights == "check")
    files = Files(settings.root)
    present = files.digests(map(files.path, content.sources))
    return [*lines, *_of_sources(content.sources, present)]


def between(old: Recording[Any], new: Recording[Any], before: Forward, now: Forward) -> list[str]:
    """What differs between two recordings, apart from the values that they computed."""
    (old_inputs, old_model), (new_inputs, new_model) = _restored(old, before), _restored(new, now)
    lines = []
    if old.manifest.form != new.manifest.form:
        lines.append(say("forward.form_changed", old=old.manifest.form, new=new.manifest.form))
    if reason := new_inputs.change_from(old_inputs):
        lines.append(say("forward.inputs_changed", reason=reason))
    if (framework := old_model.framework) != new_model.framework:
        lines.append(say("forward.framework_changed", old=framework, new=new_model.framework))
    lines += _of_model(old_model, new_model, {}, True)
    if old.manifest.environment and new.manifest.environment:
        lines += of_environment(old.manifest.environment, new.manifest.environment)
    return [*lines, *_of_sources(before.sources, now.sources)]


def _restored(recording: Recording[Any], content: Forward) -> tuple[Inputs, Structure]:
    with decoding(recording.path):
        values = recording.values
        return Inputs.restore(content.inputs, values), restore_structure(content.structure, values)


def _of_model(
    before: Structure, now: Structure, mapping: Mapping[str, str], is_loaded: bool
) -> Iterator[str]:
    links, names = pair_weights(before, [], now, list, mapping, is_loaded)
    yield from _of_modules({now.root: before.root} | names.equal | names.mapped)
    if is_loaded:
        yield from _of_weights(before, now, links)


def of_environment(before: Environment, now: Environment) -> Iterator[str]:
    """Only what both have: two frameworks' own versions and switches say nothing of each other."""
    if before.runtime.partition(":")[0] != now.runtime.partition(":")[0]:
        return
    for old, new in ((before.versions, now.versions), (before.switches, now.switches)):
        for name in old:
            if new.get(name, old[name]) != old[name]:
                yield say("common.was_and_is", name=name, old=old[name], new=new[name])
    for name, then, present in (
        (say("forward.the_device"), before.devices, now.devices),
        (say("forward.weights_dtype"), before.dtypes, now.dtypes),
    ):
        if then and present and then != present:
            yield say("common.was_and_is", name=name, old=", ".join(then), new=", ".join(present))


def _of_modules(pairs: Mapping[Module, Module]) -> Iterator[str]:
    """`pairs` gives the recorded module for each of the present ones."""
    settings, retyped = defaultdict(list), defaultdict(list)
    for now, before in pairs.items():
        if now.training != before.training and not now.children:
            settings["training", str(before.training), str(now.training)].append(before.path)
        if layers.kind_of(now) != layers.kind_of(before):
            retyped[before.type, now.type].append(before.path)
            continue
        for name, (old, new) in layers.differing_arguments(before, now).items():
            if repr(old) != repr(new):
                settings[name, repr(old), repr(new)].append(before.path)
    for (name, old, new), paths in settings.items():
        modules = name_modules(paths)
        yield say("forward.setting_changed", name=name, old=old, new=new, modules=modules)
    for (old, new), paths in retyped.items():
        yield say("forward.class_changed", old=old, new=new, modules=name_modules(paths))


def _of_weights(before: Structure, now: Structure, links: Links) -> Iterator[str]:
    gaps = {link.target.path: weight_error(link) for link in links.by_target.values()}
    if moved := [path for path, gap in gaps.items() if gap]:
        error = figure(max(gaps.values()))
        yield say("forward.weights_moved", weights=name_modules(moved), error=error)
    for structure, kind in ((before, "forward.weights_are_gone"), (now, "forward.weights_are_new")):
        if alone := links.unpaired(structure):
            yield say(kind, weights=name_modules(each.path for each in alone))


def _of_sources(recorded: Mapping[str, str], now: Mapping[str, str]) -> Iterable[str]:
    edited = [name for name in recorded if now.get(name, recorded[name]) != recorded[name]]
    return [say("forward.source_edited", files=", ".join(edited[:5]))] if edited else []


def hold_to_recorded_precision(result: Comparison, recorded: ForwardRunner) -> None:
    """The limit follows the coarser side, so it would widen itself for a model that lost bits."""
    before, now = precision_of(recorded.structure, recorded.calls), result.precision
    if result.verdict == "error" or now is None or rounding(now) <= rounding(before):
        return
    summary = say("outputs.lower_precision", now=now, before=before)
    hypothesis = Hypothesis(
        kind="lower_precision",
        domain="dtype",
        modules=[""],
        target_modules=[""],
        summary=summary,
        hint=say("outputs.name_dtype", now=now, before=before),
        values=[Values(name="dtype", baseline=before, target=now)],
    )
    result.verdict = "fail"
    result.symptoms.insert(0, Symptom(kind="wrong_output", evidence=[summary]))
    add_causes(result, suspected("weights", [hypothesis]))
    show_causes(result)
