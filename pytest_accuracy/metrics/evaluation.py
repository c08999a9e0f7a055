"""From a streamed dataset to a verdict, and from a fallen metric to its causes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.metrics.conclusion import conclude
from pytest_accuracy.metrics.definitions.metric import Metric
from pytest_accuracy.metrics.gate import Gate
from pytest_accuracy.metrics.measurement import ROUNDING, Measurement
from pytest_accuracy.metrics.streaming.stream import Stream
from pytest_accuracy.metrics.tracing.blame import Blame
from pytest_accuracy.metrics.tracing.findings import Diagnoser, adopt, cause, place_in, set_causes
from pytest_accuracy.results.causes import RootCause, Values
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.metrics import number
from pytest_accuracy.results.text import count


@dataclass(frozen=True)
class Rival:
    """The target's own definition of a metric, and the baseline's."""

    metric: Metric
    truth: Metric
    definition: Any


def judge_stream(
    stream: Stream,
    metrics: Sequence[Metric],
    rivals: Sequence[Rival],
    gate: Gate,
    diagnoser: Diagnoser,
) -> Evaluation:
    measurements = [stream.measure(metric) for metric in metrics]
    _require_trusted_baseline(stream, metrics, measurements)
    result = conclude(Evaluation, gate.judge(measurements))
    result.confusion = stream.confusion()
    result.target = stream.pipelines["target"].model.environment()
    if "baseline" in stream.pipelines:
        result.baseline = stream.pipelines["baseline"].model.environment()
    if spoilt := stream.not_finite["target"]:
        said = f"The target's output has NaN or Inf for {count(spoilt, 'sample')}"
        _fail(result, Symptom(kind="nan_inf", evidence=[said]))
    causes = []
    fallen = (
        m for m, score in zip(metrics, result.scores, strict=True) if score.outcome in _FALLEN
    )
    if (metric := next(fallen, metrics[0] if spoilt else None)) and "baseline" in stream.pipelines:
        causes = _diagnose(result, Blame(stream, metric, diagnoser))
    elif stream.other_labels:
        result.notes.append(
            f"The two sides' labels differ for {count(stream.other_labels, 'sample')}."
        )
    for rival in rivals:
        if found := _other_definition(stream, rival, diagnoser):
            causes.append(found)
            said = f"{rival.metric.name} is defined in another way for the target"
            _fail(result, Symptom(kind="metric_regression", evidence=[said]))
    set_causes(result, causes)
    return result


_FALLEN = ("regressed", "not_finite")


def _require_trusted_baseline(
    stream: Stream, metrics: Sequence[Metric], measurements: Sequence[Measurement]
) -> None:
    if spoilt := stream.not_finite.get("baseline"):
        raise CannotCheck(
            f"The baseline's output has NaN or Inf for {count(spoilt, 'sample')}, so it cannot be "
            "trusted. Mend it first."
        )
    for metric, measured in zip(metrics, measurements, strict=True):
        if metric.samples_rise_when_better and measured.baseline == 0 == measured.target:
            raise CannotCheck(
                f"{metric.name} is 0 on both sides: they get no sample right, so no drop could "
                "show. Check that the labels and the predictions number the classes alike."
            )


def _fail(result: Evaluation, symptom: Symptom) -> None:
    if result.verdict != "fail":
        result.verdict, result.headline, result.problem = "fail", symptom.evidence[0], None
    result.symptoms.append(symptom)


def _diagnose(result: Evaluation, blame: Blame) -> list[RootCause]:
    result.flips, result.next_actions = blame.flips(), []
    inputs = blame.inputs()
    causes = [inputs]
    try:
        result.comparison = blame.model(same_inputs=bool(inputs and inputs.status != "refuted"))
        causes += adopt(result, result.comparison) if result.comparison else []
    except CannotCheck as error:  # The drop stands, whatever stops its diagnosis.
        result.notes.append(f"The layer-wise diagnosis could not run: {error}")
    found = [each for each in (*causes, blame.predictions(), blame.labels()) if each]
    if result.comparison and result.comparison.verdict == "pass":
        result.notes.append("On the worst samples the two models agree, layer by layer.")
        found += filter(None, [blame.precision()])
    if all(each.status == "refuted" for each in found):
        result.next_actions.append(
            "The drop is unexplained. Evaluate again with dtype='float32' and batch_size=1, to see "
            "whether precision or batching makes it."
        )
    return found


def _other_definition(stream: Stream, rival: Rival, diagnoser: Diagnoser) -> RootCause | None:
    """Both definitions score the target's predictions, so any gap is theirs alone."""
    expected, actual = (
        metric.measure([], stream.kept(metric, "target"), stream.size).target
        for metric in (rival.truth, rival.metric)
    )
    if math.isclose(expected, actual, rel_tol=ROUNDING):
        return None
    name, values = rival.metric.name, (number(expected), number(actual))
    found = cause(
        "validated",
        domain="config",
        stage="metric",
        kind="metric_definition",
        summary=f"On the same predictions the target's {name} gives {values[1]}, and the "
        f"baseline's gives {values[0]}.",
        values=[Values(name=name, baseline=values[0], target=values[1])],
        evidence=[f"Both definitions scored the target's {count(stream.size, 'prediction')}."],
        checks=[f"With the baseline's definition the target's {name} is {values[0]}."],
        hint="Compute it as the baseline does: the same averaging, classes and ignored labels.",
    )
    return diagnoser.locate(found, place_in(rival.definition))
