"""`accuracy.evaluate`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from pytest_accuracy.checks.around_models import has_one_model, noted, ready, set_causes
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.definitions.base import Metric
from pytest_accuracy.checks.metrics.definitions.by_name import definitions, metric_of
from pytest_accuracy.checks.metrics.diagnosis import Drop, TwoDefinitions
from pytest_accuracy.checks.metrics.gate import Direction, Gate, Limit
from pytest_accuracy.checks.metrics.measurement import Measurement
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.streaming.batches import Batch, batches
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline
from pytest_accuracy.checks.metrics.streaming.stream import Stream
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.settings import SIDES, Pair, Side, pick, require_count, resolve


def evaluate(
    context: Context,
    /,
    dataset: Any,
    metrics: Any = "accuracy",
    *,
    preprocess: Any = None,
    predict: Any = None,
    slices: Sequence[str] = (),
    classes: Sequence[str] | Mapping[Any, str] | None = None,
    batch_size: int = 32,
    margin: Limit = None,
    goal: Limit = None,
    higher_is_better: Direction = None,
) -> Evaluation:
    """Streams both models over a dataset, and traces a fallen metric to its cause.

    `dataset` gives batches or single samples: `(inputs, labels)`, or a dictionary with `labels`.
    It, `preprocess`, `predict` and each metric's definition may be a Pair.
    """
    require_count("batch_size", batch_size)
    gate = Gate(margin=margin, goal=goal, higher_is_better=higher_is_better)
    wanted = definitions(metrics)
    gate.check_names(list(wanted))
    # Both sides are scored by the baseline's definition; the target's is compared with it.
    scored = [metric_of(name, pick(given, "baseline")) for name, given in wanted.items()]
    two_sided = [
        TwoDefinitions(metric, metric_of(metric.name, given.target), given.target)
        for metric, given in zip(scored, wanted.values(), strict=True)
        if isinstance(given, Pair)
    ]
    differs = any(isinstance(part, Pair) for part in (dataset, preprocess, predict))
    is_alone = has_one_model(context) and not differs and (goal is not None or bool(two_sided))
    if has_one_model(context) and not (differs or is_alone):
        context.model("target")  # Having no model at all is another error.
        raise CannotCheck(say("metrics.same_model"))
    sides: Sequence[Side] = ["target"] if is_alone else SIDES

    def pipeline(model: Any) -> Pipeline:
        stages = (resolve(pick(stage, model.side)) for stage in (preprocess, predict))
        return Pipeline(model, *stages)

    data = _batches(dataset, batch_size, [slices] if isinstance(slices, str) else slices)
    first = next(data, None)
    if first is None:
        raise CannotCheck(say("metrics.empty_dataset"))

    def sample(side: Side) -> Inputs:
        return pipeline(context.model(side)).inputs(first[side], seed=0)[0]

    with ready(context, (sample("baseline"), sample("target")), differs or is_alone) as models:
        pipelines = {model.side: pipeline(model) for model in models if model.side in sides}
        stream = Stream(pipelines, [*scored, *(each.target for each in two_sided)], gate, classes)
        began = time.monotonic()
        for each in chain([first], data):
            stream.add(each)
            context.settings.progress(say("metrics.evaluated", size=stream.size))
        seconds = time.monotonic() - began
        return noted(_judge(stream, scored, two_sided, gate, context, seconds), context)


def _batches(dataset: Any, size: int, slices: Sequence[str]) -> Iterator[Mapping[Side, Batch]]:
    if not isinstance(dataset, Pair):
        yield from (dict.fromkeys(SIDES, batch) for batch in batches(dataset, size, slices))
        return
    both = (batches(pick(dataset, side), size, slices) for side in SIDES)
    for done, (baseline, target) in enumerate(zip_longest(*both)):
        if baseline is None or target is None:
            side = "baseline" if baseline is None else "target"
            raise CannotCheck(say("metrics.dataset_ends_early", side=side, done=done))
        yield {"baseline": baseline, "target": target}


def _judge(
    stream: Stream,
    metrics: Sequence[Metric],
    two_sided: Sequence[TwoDefinitions],
    gate: Gate,
    context: Context,
    seconds: float,
) -> Evaluation:
    measurements = [stream.measure(metric) for metric in metrics]
    _require_trusted_baseline(stream, metrics, measurements)
    result = scored_result(Evaluation, gate.judge(measurements))
    result.confusion = stream.confusion()
    result.target = stream.pipelines["target"].model.environment()
    if not_finite := stream.not_finite["target"]:
        samples = count(not_finite, "sample")
        _fail(result, "nan_inf", say("metrics.target_not_finite", samples=samples))
    fallen = None
    if "baseline" in stream.pipelines:
        result.baseline = stream.pipelines["baseline"].model.environment()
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
            first = Drop(stream, fallen, context).causes(lab, result, seconds) if fallen else []
        set_causes(result, first + last)

    if fallen or different:
        diagnose(result, context.settings, explain, seconds)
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
