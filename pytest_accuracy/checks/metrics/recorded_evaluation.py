"""`accuracy.evaluate` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_accuracy.checks import recorded_passes
from pytest_accuracy.checks.around_models import noted
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.recording import AGAINST_ITSELF
from pytest_accuracy.checks.metrics.arguments import Arguments
from pytest_accuracy.checks.metrics.definitions.by_name import reads_only_the_best
from pytest_accuracy.checks.metrics.diagnosis import SAMPLES_DIAGNOSED, RecordedSamples
from pytest_accuracy.checks.metrics.judging import judge, judge_live, stream_all
from pytest_accuracy.checks.metrics.streaming.batches import Batch
from pytest_accuracy.checks.metrics.streaming.recorded import RecordedPipeline, RecordingPipeline
from pytest_accuracy.checks.metrics.streaming.stream import Stream
from pytest_accuracy.checks.recorded_passes import RecordedPasses
from pytest_accuracy.messages import say
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.evaluation import BEST_SCORES, Predictions, restore_arguments
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.runtimes.functions import Absent, settings_of
from pytest_accuracy.settings import SIDES, Pair, pick


def evaluate(context: Context, arguments: Arguments) -> Evaluation:
    entry = context.recordings.take("evaluate")
    if not context.recordings.is_recording:
        return _against(context, entry, recorded_passes.load(entry, Predictions), arguments)
    has_target = recorded_passes.has_live_target(context, arguments.has_pairs)
    if has_target:
        arguments = replace(arguments, dataset=_readable_twice(arguments.dataset))
    recording, use = _record(context, entry, arguments)
    if has_target:
        result = judge_live(context, arguments)
    else:
        result = _against_itself(context, entry, recording, arguments)
    result.recording = use
    return result


def _readable_twice(dataset: Any) -> Any:
    if isinstance(dataset, Pair):
        return Pair(_readable_twice(dataset.baseline), dataset.target)
    return list(dataset) if isinstance(dataset, Iterator) else dataset


def _needs_all_scores(arguments: Arguments) -> bool:
    definitions = (pick(each, side) for each in arguments.definitions.values() for side in SIDES)
    return not all(reads_only_the_best(each, BEST_SCORES) for each in definitions)


def _record(
    context: Context, entry: Entry, arguments: Arguments
) -> tuple[Recording[Predictions], RecordingUse]:
    pool = Pool(context.settings.memory_mb / 4, is_compact=True)
    with context.baseline() as model:
        stages = vars(arguments.pipeline(model))
        taken = RecordingPipeline(
            **stages, pool=pool, needs_all_scores=_needs_all_scores(arguments)
        )
        # A stream scores its target, so here the baseline takes that place.
        stream = Stream({"target": taken}, arguments.metrics, arguments.gate, arguments.classes)
        stream_all(stream, arguments.batches("baseline")[1], context)
        call = _first_samples(*taken.first[0])
        passes = recorded_passes.record_passes(context, entry, model, [call])
        content = Predictions(
            taken.batches, passes, plain.encode_all(settings_of(taken.preprocess))
        )
        environment = taken.environment()
    scores = {metric.name: float(stream.measure(metric).target) for metric in arguments.metrics}
    manifest = entry.manifest(
        (content.batches, content.passes, pool.references, repr(scores)),
        environment=environment,
        about={"samples": stream.size, "batches": len(taken.batches)},
        scores=scores,
    )
    return entry.record(manifest, Predictions, lambda: (content, pool), _moved)


def _first_samples(inputs: Inputs, size: int) -> Inputs:
    return inputs.only(range(min(size, SAMPLES_DIAGNOSED)), size)


def _moved(old: Recording[Predictions], new: Recording[Predictions]) -> list[str]:
    before, now = old.manifest.scores, new.manifest.scores
    changes = (
        say("metrics.value_changed", name=name, old=before[name], new=now[name])
        for name in now
        if before.get(name, now[name]) != now[name]
    )
    return [say("common.full_stop", text=each) for each in changes]


def _against_itself(
    context: Context, entry: Entry, recording: Recording[Predictions], arguments: Arguments
) -> Evaluation:
    """No model runs again. A goal is for the target, so it counts only where that was recorded."""
    gate = (
        replace(arguments.gate, goal=None) if context.recordings.absent_target else arguments.gate
    )
    pipelines = {side: RecordedPipeline(entry, recording, checks_data=False) for side in SIDES}
    stream = Stream(pipelines, arguments.metrics, gate, arguments.classes)
    batches = (dict.fromkeys(SIDES, Batch(None, None, {})) for _ in recording.content.batches)
    result = judge(
        stream, arguments.metrics, [], gate, context, stream_all(stream, batches, context)
    )
    result.headline = say("common.colon", first=AGAINST_ITSELF, second=result.headline)
    return result


def _against(
    context: Context, entry: Entry, recording: Recording[Predictions], arguments: Arguments
) -> Evaluation:
    stored = recording.content.batches
    if _needs_all_scores(arguments) and any(each.best for each in stored):
        raise entry.stale(say("upgrades.only_best_scores", best=BEST_SCORES))
    model, two_sided = context.model("target"), arguments.two_sided()
    passes = RecordedPasses(context, entry, recording.content.passes, model)
    target, (first, batches) = arguments.pipeline(model), arguments.batches("target")
    with decoding(recording.path):
        preprocess = Absent(plain.decode_all(recording.content.preprocess))
    baseline = RecordedPipeline(
        entry,
        recording,
        checks_data=not isinstance(arguments.dataset, Pair),
        # One function may do otherwise under another version of its library.
        preprocess=preprocess if pick(arguments.preprocess, "baseline") else None,
        predict=Absent({}) if isinstance(arguments.predict, Pair) else target.predict,
    )
    with decoding(recording.path):
        size = len(baseline.labels_of(stored[0]))
        given = restore_arguments(stored[0], recording.values)
    with context.placed(model):
        own = _first_samples(target.inputs(first["target"], seed=0)[0], size)
        samples = RecordedSamples(passes, given and _first_samples(given, size), own)
        with passes.prepared(own):
            metrics = [*arguments.metrics, *(each.target for each in two_sided)]
            stream = Stream(
                {"baseline": baseline, "target": target}, metrics, arguments.gate, arguments.classes
            )
            seconds = stream_all(stream, batches, context)
            baseline.require_no_batch_left()
            result = judge(
                stream, arguments.metrics, two_sided, arguments.gate, context, seconds, samples
            )
            passes.add_history(result)
    return noted(result, context)
