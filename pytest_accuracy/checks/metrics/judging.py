"""Streams the two sides over a dataset, judges their scores, and has a drop diagnosed."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from itertools import chain

from pytest_accuracy.checks.around_models import has_one_model, noted, ready, set_causes
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.arguments import Arguments, Batches
from pytest_accuracy.checks.metrics.definitions.base import Metric
from pytest_accuracy.checks.metrics.diagnosis import Drop, RecordedSamples, TwoDefinitions
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import Measurement
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.streaming.stream import Stream
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.settings import SIDES, Side


def judge_live(context: Context, arguments: Arguments) -> Evaluation:
    differs, gate, two_sided = arguments.pipelines_differ, arguments.gate, arguments.two_sided()
    is_alone = has_one_model(context) and not differs and (gate.goal is not None or bool(two_sided))
    if has_one_model(context) and not (differs or is_alone):
        context.model("target")  # Having no model at all is another error.
        raise CannotCheck(say("metrics.same_model"))
    sides: Sequence[Side] = ["target"] if is_alone else SIDES
    first, batches = arguments.batches()

    def sample(side: Side) -> Inputs:
        return arguments.pipeline(context.model(side)).inputs(first[side], seed=0)[0]

    with ready(context, (sample("baseline"), sample("target")), differs or is_alone) as models:
        pipelines = {each.side: arguments.pipeline(each) for each in models if each.side in sides}
        metrics = [*arguments.metrics, *(each.target for each in two_sided)]
        stream = Stream(pipelines, metrics, gate, arguments.classes)
        seconds = stream_all(stream, batches, context)
        return noted(judge(stream, arguments.metrics, two_sided, gate, context, seconds), context)


def stream_all(stream: Stream, batches: Iterable[Batches], context: Context) -> float:
    """Returns the seconds that it took."""
    began = time.monotonic()
    for each in batches:
        stream.add(each)
        context.settings.progress(say("metrics.evaluated", size=stream.size))
    return time.monotonic() - began


def judge(
    stream: Stream,
    metrics: Sequence[Metric],
    two_sided: Sequence[TwoDefinitions],
    gate: Gate,
    context: Context,
    seconds: float,
    recorded: RecordedSamples | None = None,
) -> Evaluation:
    measurements = [stream.measure(metric) for metric in metrics]
    _require_trusted_baseline(stream, metrics, measurements)
    result = scored_result(Evaluation, gate.judge(measurements))
    result.confusion = stream.confusion()
    result.target = stream.pipelines["target"].environment()
    if not_finite := stream.not_finite["target"]:
        samples = count(not_finite, "sample")
        _fail(result, "nan_inf", say("metrics.target_not_finite", samples=samples))
    fallen = None
    if "baseline" in stream.pipelines:
        result.baseline = stream.pipelines["baseline"].environment()
        outcomes = zip(metrics, result.scores, strict=True)
        worse = (m for m, score in outcomes if score.outcome in ("regressed", "not_finite"))
        fallen = next(worse, metrics[0] if not_finite else None)
    if fallen is None and stream.other_labels:
        result.warnings.append(
            say("metrics.labels_differ", samples=count(stream.other_labels, "sample"))
        )
    different = [each for each in two_sided if each.gap(stream, each.target).is_fault]
    for each in different:
        score = result.score(each.target.name)
        score.is_defined_otherwise, score.target_by_own_definition = True, each.own_score(stream)
        _fail(result, "metric_regression", say("metrics.other_definition", name=each.target.name))

    def explain(lab: Lab) -> None:
        # A metric's definition comes last in the data's flow, and needs no run of a model.
        last = conclude(chain.from_iterable(each.findings(lab, stream) for each in different))
        first = []
        with lab.catching():
            if fallen:
                first = Drop(stream, fallen, context, recorded).causes(lab, result, seconds)
        set_causes(result, first + last)

    if fallen or different:
        environments = result.baseline, result.target
        diagnose(result, context.settings, explain, seconds)
        for before, now in zip(environments, (result.baseline, result.target), strict=True):
            if (
                before and now
            ):  # A layer-wise comparison does not know the preprocessing's packages.
                now.versions |= before.versions
    return result


def _require_trusted_baseline(
    stream: Stream, metrics: Sequence[Metric], measurements: Sequence[Measurement]
) -> None:
    if not_finite := stream.not_finite.get("baseline"):
        raise CannotCheck(say("metrics.baseline_not_finite", samples=count(not_finite, "sample")))
    for metric, measured in zip(metrics, measurements, strict=True):
        if metric.samples_rise_when_better and measured.baseline == 0 == measured.target:
            raise CannotCheck(say("metrics.both_zero", name=metric.name))


def _fail(result: Evaluation, symptom: str, evidence: str) -> None:
    if result.verdict != "fail":
        result.verdict, result.headline, result.problem = "fail", evidence, None
    result.symptoms.append(Symptom(kind=symptom, evidence=[evidence]))
