"""From a streamed dataset to a verdict, and from a fallen metric to its causes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.checks.around_models import adopt, set_causes
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.definitions.metric import Metric
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import Measurement
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.streaming.stream import Stream
from pytest_accuracy.checks.metrics.tracing.blame import Blame
from pytest_accuracy.engine.conclude import conclude, suspected
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import SCORE_ROUNDING
from pytest_accuracy.results.causes import RootCause, Values
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.metrics import number
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.functions import place_in
from pytest_accuracy.traces.changes import Change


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
    context: Context,
    seconds: float,
) -> Evaluation:
    measurements = [stream.measure(metric) for metric in metrics]
    _require_trusted_baseline(stream, metrics, measurements)
    result = scored_result(Evaluation, gate.judge(measurements))
    result.confusion = stream.confusion()
    result.target = stream.pipelines["target"].model.environment()
    if "baseline" in stream.pipelines:
        result.baseline = stream.pipelines["baseline"].model.environment()
    if spoilt := stream.not_finite["target"]:
        said = say("metrics.target_not_finite", samples=count(spoilt, "sample"))
        _fail(result, Symptom(kind="nan_inf", evidence=[said]))
    fallen = (
        m for m, score in zip(metrics, result.scores, strict=True) if score.outcome in _FALLEN
    )
    metric = (
        next(fallen, metrics[0] if spoilt else None) if "baseline" in stream.pipelines else None
    )
    if metric is None and stream.other_labels:
        result.notes.append(
            say("metrics.labels_differ", samples=count(stream.other_labels, "sample"))
        )
    different = [each for each in rivals if _gap(stream, each, each.metric).is_fault]
    for rival in different:
        said = say("metrics.other_definition", name=rival.metric.name)
        _fail(result, Symptom(kind="metric_regression", evidence=[said]))

    def explain(lab: Lab) -> None:
        causes = _diagnose(result, lab, Blame(stream, metric, context), seconds) if metric else []
        findings = (each for rival in different for each in _other_definition(lab, stream, rival))
        set_causes(result, causes + conclude(findings))

    if metric or different:
        diagnose(result, context.settings, explain, seconds)
    return result


_FALLEN = ("regressed", "not_finite")


def _require_trusted_baseline(
    stream: Stream, metrics: Sequence[Metric], measurements: Sequence[Measurement]
) -> None:
    if spoilt := stream.not_finite.get("baseline"):
        raise CannotCheck(say("metrics.baseline_not_finite", samples=count(spoilt, "sample")))
    for metric, measured in zip(metrics, measurements, strict=True):
        if metric.samples_rise_when_better and measured.baseline == 0 == measured.target:
            raise CannotCheck(say("metrics.both_zero", name=metric.name))


def _fail(result: Evaluation, symptom: Symptom) -> None:
    if result.verdict != "fail":
        result.verdict, result.headline, result.problem = "fail", symptom.evidence[0], None
    result.symptoms.append(symptom)


def _diagnose(result: Evaluation, lab: Lab, blame: Blame, seconds: float) -> list[RootCause]:
    result.flips, result.next_actions = blame.flips(), []
    around = conclude(blame.around_the_model(lab, seconds))
    causes = [each for each in around if each.stage == "input"]
    with lab.contained() as obstacle:
        lab.require_time()
        result.comparison = blame.model(same_inputs=any(c.status != "refuted" for c in causes))
        causes += adopt(result, result.comparison) if result.comparison else []
    if obstacle.reason:
        result.notes.append(say("metrics.no_layerwise_diagnosis", reason=obstacle.reason))
    causes += [each for each in around if each.stage != "input"]
    if result.comparison and result.comparison.verdict == "pass":
        result.notes.append(say("metrics.layers_agree"))
        causes += suspected("forward", blame.precision())
    if all(each.status == "refuted" for each in causes):
        result.next_actions.append(say("metrics.drop_unexplained"))
    return causes


def _score(stream: Stream, metric: Metric) -> float:
    return metric.measure([], stream.kept(metric, "target"), stream.size).target


def _gap(stream: Stream, rival: Rival, used: Metric) -> Gap:
    """Both definitions score the target's predictions, so any gap is theirs alone."""
    expected, actual = _score(stream, rival.truth), _score(stream, used)
    size = max(abs(expected), abs(actual))
    return Gap(
        rival.metric.name,
        0.0 if expected == actual else abs(actual - expected) / size,
        SCORE_ROUNDING,
    )


@dataclass(eq=False, kw_only=True)
class _Definition(Fault):
    stream: Stream
    rival: Rival

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        return _gap(self.stream, self.rival, self.rival.truth)


def _other_definition(lab: Lab, stream: Stream, rival: Rival) -> list[Finding]:
    name = rival.metric.name
    expected, actual = (number(_score(stream, each)) for each in (rival.truth, rival.metric))
    hypothesis = Hypothesis(
        kind="metric_definition",
        domain="config",
        summary=say("metrics.definitions_differ", name=name, actual=actual, expected=expected),
        hint=say("metrics.use_baselines_definition"),
        changes=[Change(label=say("metrics.baselines_definition"))],
        is_certain=True,
        places=list(filter(None, [place_in(rival.definition)])),
        values=[Values(name=name, baseline=expected, target=actual)],
        evidence=[
            say("metrics.both_definitions_scored", predictions=count(stream.size, "prediction"))
        ],
    )
    gap = _gap(stream, rival, rival.metric)
    return prove(
        _Definition(lab=lab, stage="metric", gap=gap, subject=name, stream=stream, rival=rival),
        [hypothesis],
    )
