"""Traces a fallen metric through the pipeline, on the batches where the target did worst."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np

from pytest_accuracy.checks.around_models import adopt, compare_layers
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.definitions.base import Metric, Predicted
from pytest_accuracy.checks.metrics.preprocessing import (
    diverging_line,
    input_difference,
    traced_values,
)
from pytest_accuracy.checks.metrics.stage_code import StageCode
from pytest_accuracy.checks.metrics.streaming.pipeline import labelled
from pytest_accuracy.checks.metrics.streaming.stream import BadBatch, Stream, sample_losses
from pytest_accuracy.checks.recorded_passes import RecordedPasses
from pytest_accuracy.checks.validation import with_code, with_edits_confirmed
from pytest_accuracy.engine.conclude import conclude, suspected
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.thresholds import SCORE_ROUNDING
from pytest_accuracy.results.causes import RootCause, Values
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Evaluation, Flip
from pytest_accuracy.results.metrics import number
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.runtimes.functions import differing_settings, place_in
from pytest_accuracy.runtimes.live.runner import Live
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Place

Borrowed = Literal["inputs", "predict", "labels"]
SAMPLES_DIAGNOSED = 4
MOST_FLIPS = 12
RECOVERED = 0.01
"""A stage is the located cause if no more than this share of the lost score remains."""


@dataclass(frozen=True, eq=False)
class Borrow(Change):
    """Gives the target one stage of the baseline's pipeline."""

    stage: Borrowed
    is_fix: bool = field(default=False, kw_only=True)


@dataclass(eq=False, kw_only=True)
class _LostScore(Fault):
    """Its error is the score that the target loses on its worst batches."""

    drop: Drop
    before: Array
    """Each sample's loss with nothing changed."""
    worse: dict[Gap, int] = field(default_factory=dict)
    """For each experiment's result, how many samples were still worse."""

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        losses = self.drop.losses({each.stage for each in changes if isinstance(each, Borrow)})
        after = replace(self.gap, error=float(losses.sum()))
        self.worse[after] = int((losses > 0).sum())
        return after

    def tested(self, change: str, after: Gap) -> str:
        return say(
            "metrics.worse_with",
            change=change,
            worse=self.worse[after],
            samples=count(len(self.before), "sample"),
            before=int((self.before > 0).sum()),
        )


@dataclass(frozen=True)
class RecordedSamples:
    """The dataset's first few, on which a recorded baseline has every layer."""

    passes: RecordedPasses
    baseline: Inputs | None
    target: Inputs
    """Each side's arguments for them."""

    def needs_live(self, step: str) -> None:
        self.passes.first.left_out[step] = None


@dataclass
class Drop:
    """A metric that fell, with the batches on which the target lost most."""

    stream: Stream
    metric: Metric
    context: Context
    recorded: RecordedSamples | None = None

    def __post_init__(self) -> None:
        self._baseline, target = self.stream.pipelines.values()
        assert target.live is not None
        self._target, worst = target.live, self.stream.worst_batches[self.metric]
        self._worst = [each for each in worst if each.baseline.has_inputs] or worst

    def causes(self, lab: Lab, result: Evaluation, seconds: float) -> list[RootCause]:
        """In the order of the data's flow: before the model, in it, and after it."""
        with lab.contained():
            lab.require_time()
            result.flips, result.next_actions = self._flips(), []
        around = conclude(self._around_the_model(lab, seconds))
        causes = [each for each in around if each.stage == "input"]
        with lab.contained() as obstacle:
            lab.require_time()
            result.comparison = self._compare_layers(any(c.status != "refuted" for c in causes))
            layerwise = adopt(result, result.comparison) if result.comparison else []
            if all(each.status == "refuted" for each in around):
                target = Live(self._target.model, lab.settings.memory_mb)
                layerwise = with_edits_confirmed(lab, layerwise, target, self._still_lost, seconds)
            causes += layerwise
        if obstacle.reason:
            result.notes.append(say("metrics.no_layerwise_diagnosis", reason=obstacle.reason))
        causes += [each for each in around if each.stage != "input"]
        if result.comparison and result.comparison.verdict == "pass":
            result.notes.append(
                say("upgrades.first_samples_agree" if self.recorded else "metrics.layers_agree")
            )
            # A located stage has brought the score back in the target's own dtype.
            if not any(each.proof for each in around):
                causes += suspected("forward", self._precision())
                causes += suspected("metric", self._unrecorded_predict())
        if all(each.status == "refuted" for each in causes):
            result.next_actions.append(say("metrics.drop_unexplained"))
        return causes

    @cached_property
    def _expected(self) -> list[Predicted]:
        return [self._baseline.again(each.baseline) for each in self._worst]

    def _actual(self, bad: BadBatch, borrowed: Container[Borrowed] = ()) -> Predicted:
        """The target's predictions, with some stages of its pipeline the baseline's."""
        inputs = (bad.baseline if "inputs" in borrowed else bad.target).inputs
        # A preprocess that makes the labels makes them to fit its own inputs.
        with_inputs = "inputs" in borrowed and bad.target.batch.labels is None
        fed = bad.baseline if "labels" in borrowed or with_inputs else bad.target
        predicting = ("predict" in borrowed and self._baseline.live) or self._target
        return labelled(predicting.predictions(self._target.run(inputs)), inputs, fed.labels)

    def losses(self, borrowed: Container[Borrowed]) -> Array:
        """What each sample of the worst batches loses against the baseline."""
        rises, parts = self.stream.rises[self.metric], []
        for bad, expected in zip(self._worst, self._expected, strict=True):
            both = [expected, self._actual(bad, borrowed)]
            kept = [self.metric.keep(each) for each in both]
            parts.append(sample_losses(self.metric, rises, both, kept))
        return np.concatenate(parts).clip(0)

    def _around_the_model(self, lab: Lab, seconds: float) -> list[Finding]:
        """Tests the stages before and after the model."""
        if not self._worst:
            return []
        before = np.concatenate([each.losses for each in self._worst]).clip(0)
        lost = float(before.sum())
        gap = Gap("", lost, RECOVERED * lost if math.isfinite(lost) else 0.0, "score")
        if self._counts_samples():
            gap = replace(gap, limit=math.floor(gap.limit), unit="samples")
        fault = _LostScore(
            lab=lab,
            stage="metric",
            gap=gap,
            subject=say("metrics.the_score"),
            seconds=seconds,
            drop=self,
            before=before,
        )
        findings = prove(fault, chain(self._inputs(), self._predictions(), self._labels()))
        for each in findings:
            if (each.hypothesis.kind, each.status) == ("predict", "refuted"):
                each.hypothesis.summary = say("metrics.predict_refuted")
        return [self._with_code(lab, each, seconds) for each in findings]

    def _counts_samples(self) -> bool:
        """Whether each sample is right or wrong, so that the lost score is a number of samples."""
        scores = [self.metric.sample_scores(self.metric.keep(each)) for each in self._expected]
        losses = (each.losses.clip(0) for each in self._worst)
        return all(each is not None and np.isin(each, (0, 1)).all() for each in (*scores, *losses))

    def _with_code(self, lab: Lab, finding: Finding, seconds: float) -> Finding:
        kind, code = finding.hypothesis.kind, StageCode(lab, self.stream, seconds)
        has_own = self._baseline.preprocess is not self._target.preprocess
        if self.recorded:
            if finding.status != "refuted" and kind == "preprocessing" and has_own:
                self.recorded.needs_live(say("upgrades.stage_not_recorded", stage="preprocess"))
            return finding
        with lab.contained():
            if finding.status != "refuted" and kind == "preprocessing" and has_own:
                return with_code(finding, code.preprocess(self._worst))
            if finding.status != "refuted" and kind == "predict":
                return with_code(finding, code.predict(self._worst))
        return finding

    def _still_lost(self) -> str:
        lost, losses = sum(each.losses.clip(0).sum() for each in self._worst), self.losses(())
        if losses.sum() <= RECOVERED * lost:
            return ""
        return say("metrics.still_worse", samples=count(int((losses > 0).sum()), "sample"))

    def _inputs(self) -> Iterator[Hypothesis]:
        if self.recorded and not self._worst[0].baseline.has_inputs:
            self.recorded.needs_live(say("upgrades.inputs_not_recorded"))
            return
        for bad in self._worst:
            row = int(bad.losses.argmax())
            if gap := input_difference(bad.baseline.inputs, bad.target.inputs, row):
                break
        else:
            return
        before, after = self._baseline.preprocess, self._target.preprocess
        place = None if before is after else place_in(after)
        if place and before and (live := self._baseline.live):
            expected = traced_values(live, bad.baseline.batch.data, bad.start)
            actual = traced_values(self._target, bad.target.batch.data, bad.start)
            if line := diverging_line(expected, actual, len(bad.losses)):
                place = Place(place.file, line)
        values = differing_settings(before, after)
        said = joined(
            "common.joined",
            (
                say("metrics.setting_differs", name=v.name, target=v.target, baseline=v.baseline)
                for v in values[:2]
            ),
        )
        stage = say("metrics.dataset" if before is after else "metrics.preprocessing")
        yield Hypothesis(
            kind="preprocessing",
            domain="data",
            stage="input",
            summary=say("metrics.other_inputs", stage=stage, settings=said, difference=gap),
            hint=say("metrics.fix_inputs", stage=stage),
            changes=[Borrow("inputs", label=say("metrics.baselines_inputs"))],
            places=[place] if place else [],
            values=values,
            evidence=[say("metrics.in_sample", sample=bad.start + row, difference=gap)],
        )

    def _predictions(self) -> Iterator[Hypothesis]:
        before, after = self._baseline.predict, self._target.predict
        if before is not after and not self.recorded:
            yield Hypothesis(
                kind="predict",
                domain="config",
                summary=say("metrics.other_predict"),
                hint=say("metrics.fix_predict"),
                changes=[Borrow("predict", label=say("metrics.baselines_predict"))],
                places=list(filter(None, [place_in(after)])),
                values=differing_settings(before, after),
                evidence=[say("metrics.two_predict_functions")],
            )

    def _unrecorded_predict(self) -> Iterator[Hypothesis]:
        """What is left to suspect, since a recording cannot lend the target its `predict`."""
        if self.recorded and self._baseline.predict is not self._target.predict:
            self.recorded.needs_live(say("upgrades.stage_not_recorded", stage="predict"))
            yield Hypothesis(
                kind="predict",
                domain="config",
                summary=say("upgrades.predict_may_differ"),
                hint=say("metrics.fix_predict"),
                places=list(filter(None, [place_in(self._target.predict)])),
                evidence=[say("metrics.two_predict_functions")],
            )

    def _labels(self) -> Iterator[Hypothesis]:
        if self.stream.other_labels:
            wrong, size = self.stream.other_labels, self.stream.size
            yield Hypothesis(
                kind="labels",
                domain="data",
                summary=say("metrics.dataset_has_other_labels", wrong=wrong, size=size),
                hint=say("metrics.fix_labels"),
                changes=[Borrow("labels", label=say("metrics.baselines_labels"))],
                evidence=[say("metrics.other_labels", wrong=wrong, size=size)],
            )

    def _precision(self) -> Iterator[Hypothesis]:
        """Layers that agree within a coarse dtype's rounding can still cost score."""
        live, recorded = self._baseline.live, self.recorded
        baseline = live.model if live else recorded.passes.first if recorded else None
        assert baseline is not None
        before, after = baseline.structure.main_dtype(), self._target.model.structure.main_dtype()
        if before and after and rounding(after) > rounding(before):
            yield Hypothesis(
                kind="precision",
                domain="dtype",
                summary=say("metrics.other_dtype", target=after, baseline=before),
                hint=say("metrics.keep_precision", dtype=before),
                values=[Values(name="dtype", baseline=before, target=after)],
                evidence=[say("metrics.layers_agree_within", dtype=after)],
                checks=[say("metrics.try_dtype", dtype=before)],
            )

    def _compare_layers(self, same_inputs: bool) -> Comparison | None:
        """On the worst samples, then on their whole batch, since samples may affect each other."""
        if self._worst and (recorded := self.recorded):
            result = recorded.passes.compare(
                0, (same_inputs and recorded.baseline) or recorded.target
            )
            if result.verdict == "pass" and not same_inputs:
                recorded.needs_live(say("upgrades.worst_samples_not_recorded"))
            return result
        live = self._baseline.live
        if not (self._worst and live) or live.model.is_same_object(self._target.model):
            return None
        bad = self._worst[0]
        sides = (bad.baseline, bad.baseline if same_inputs else bad.target)
        size, rows = len(bad.losses), _worst_rows(bad)[:SAMPLES_DIAGNOSED]
        result = compare_layers(self.context, *(side.inputs.only(rows, size) for side in sides))
        if result.verdict != "fail" and len(rows) < size and not same_inputs:
            return compare_layers(self.context, *(side.inputs for side in sides))
        return result

    def _flips(self) -> list[Flip]:
        flips = []
        for bad, expected in zip(self._worst, self._expected, strict=True):
            both = (expected, self._actual(bad))
            shown = [self._shown(each) for each in both]
            labels = [each.class_labels() for each in both]
            for row in _worst_rows(bad):
                label, own = (self._name(each[row]) if each.ndim == 1 else "" for each in labels)
                flip = Flip(
                    sample=bad.start + row,
                    input=_text_of(bad.baseline.batch.data, row)[:300],
                    label=label,
                    target_label=None if own == label else own,
                    baseline=self._name(shown[0][row]),
                    target=self._name(shown[1][row]),
                )
                flips.append((bad.losses[row], flip))
        return [flip for _, flip in sorted(flips, key=lambda entry: -entry[0])[:MOST_FLIPS]]

    def _shown(self, predicted: Predicted) -> Array:
        """For each sample its class or its one value, or else its score."""
        if self.metric.is_about_classes and predicted.class_labels().ndim == 1:
            return predicted.classes(self.metric.name)
        scores = self.metric.sample_scores(self.metric.keep(predicted))
        if predicted.values.size == predicted.size or scores is None:
            return predicted.values.reshape(predicted.size, -1)
        return scores

    def _name(self, value: Any) -> str:
        values = np.ravel(value)[:6].tolist()
        return " ".join(
            number(v) if isinstance(v, float) else self.stream.class_name(v) for v in values
        )


def _worst_rows(bad: BadBatch) -> list[int]:
    rows = np.argsort(-bad.losses, kind="stable")
    return list(rows[bad.losses[rows] > 0].tolist())


def _text_of(data: Any, row: int) -> str:
    columns = data.values() if isinstance(data, dict) else [data]
    texts = (column[row] for column in columns if isinstance(column, list | tuple) and column[row:])
    return " | ".join(text for text in texts if isinstance(text, str))


@dataclass(frozen=True)
class TwoDefinitions:
    """A metric that was given as a Pair."""

    baseline: Metric
    target: Metric
    given: Any
    """The target's definition as the user wrote it."""

    def gap(self, stream: Stream, used: Metric) -> Gap:
        """Both definitions score the target's predictions, so only they can cause a gap."""
        expected, actual = (_targets_score(stream, each) for each in (self.baseline, used))
        if np.array_equal(expected, actual, equal_nan=True):
            return Gap(used.name, 0.0, SCORE_ROUNDING)
        # With 0 on one side and NaN on the other, the larger may be 0.
        size = max(abs(expected), abs(actual)) or 1.0
        return Gap(used.name, abs(actual - expected) / size, SCORE_ROUNDING)

    def own_score(self, stream: Stream) -> float:
        return _targets_score(stream, self.target)

    def findings(self, lab: Lab, stream: Stream) -> list[Finding]:
        name = self.target.name
        expected, actual = (number(_targets_score(stream, m)) for m in (self.baseline, self.target))
        predictions = count(stream.size, "prediction")
        hypothesis = Hypothesis(
            kind="metric_definition",
            domain="config",
            summary=say("metrics.definitions_differ", name=name, actual=actual, expected=expected),
            hint=say("metrics.use_baselines_definition"),
            changes=[Change(label=say("metrics.baselines_definition"), is_fix=False)],
            is_certain=True,
            places=list(filter(None, [place_in(self.given)])),
            values=[Values(name=name, baseline=expected, target=actual)],
            evidence=[say("metrics.both_definitions_scored", predictions=predictions)],
        )
        gap = self.gap(stream, self.target)
        fault = _OtherDefinition(
            lab=lab, stage="metric", gap=gap, subject=name, stream=stream, definitions=self
        )
        findings = prove(fault, [hypothesis])
        with lab.contained():
            found = StageCode(lab, stream, 0.0).metric(self.baseline, self.target)
            return [with_code(each, found) for each in findings]
        return findings


@dataclass(eq=False, kw_only=True)
class _OtherDefinition(Fault):
    stream: Stream
    definitions: TwoDefinitions

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        return self.definitions.gap(self.stream, self.definitions.baseline)


def _targets_score(stream: Stream, metric: Metric) -> float:
    return metric.measure([], stream.kept(metric, "target"), stream.size).target
