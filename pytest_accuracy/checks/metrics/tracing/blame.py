"""Traces a fallen metric through the pipeline, on the batches where the target did worst."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from pytest_accuracy.checks.around_models import compare_layers
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.definitions.metric import Metric, Predicted
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline, labelled
from pytest_accuracy.checks.metrics.streaming.stream import Stream, Witness, sample_losses
from pytest_accuracy.checks.metrics.tracing.lines import SAME_VALUE, parting_line
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Flip
from pytest_accuracy.results.metrics import number
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.runtimes.functions import differing_settings, place_in
from pytest_accuracy.traces.changes import Change

Borrowed = Literal["inputs", "predict", "labels"]
SAMPLES_DIAGNOSED = 4
MOST_FLIPS = 12


RECOVERED = 0.01
"""A drop is closed once no more than this share of it is left."""


@dataclass(frozen=True, eq=False)
class Borrow(Change):
    """Gives the target one stage of the baseline's pipeline."""

    stage: Borrowed


@dataclass(eq=False, kw_only=True)
class _LostScore(Fault):
    """Its error is the score that the target loses on its worst batches."""

    blame: Blame
    before: Array
    worse: dict[Gap, int] = field(default_factory=dict)

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        losses = self.blame.losses({each.stage for each in changes if isinstance(each, Borrow)})
        after = replace(self.gap, error=float(losses.sum()))
        self.worse[after] = int((losses > 0).sum())
        return after

    def tested(self, change: str, after: Gap) -> str:
        return say(
            "metrics.worse_with",
            change=change,
            worse=self.worse[after],
            samples=count(len(self.before), "sample"),
            value=int((self.before > 0).sum()),
        )


@dataclass
class Blame:
    stream: Stream
    metric: Metric
    context: Context

    def __post_init__(self) -> None:
        self._baseline, self._target = self.stream.pipelines.values()
        self._witnesses = self.stream.witnesses[self.metric]
        self._expected = [
            _predicted(self._baseline, self._baseline, each.baseline.inputs, each.baseline.labels)
            for each in self._witnesses
        ]

    def _actual(self, witness: Witness, borrowed: Container[Borrowed] = ()) -> Predicted:
        """The target's predictions, with some stages of its pipeline the baseline's."""
        inputs = (witness.baseline if "inputs" in borrowed else witness.target).inputs
        # A preprocess that makes the labels makes them to fit its own inputs.
        with_inputs = "inputs" in borrowed and witness.target.batch.labels is None
        labels = (
            witness.baseline if "labels" in borrowed or with_inputs else witness.target
        ).labels
        reader = self._baseline if "predict" in borrowed else self._target
        return _predicted(self._target, reader, inputs, labels)

    def losses(self, borrowed: Container[Borrowed]) -> Array:
        """What each sample of the worst batches loses against the baseline."""
        rises, parts = self.stream.rises[self.metric], []
        for witness, expected in zip(self._witnesses, self._expected, strict=True):
            both = [expected, self._actual(witness, borrowed)]
            parts.append(
                sample_losses(self.metric, rises, both, [self.metric.keep(each) for each in both])
            )
        return np.concatenate(parts).clip(0)

    def around_the_model(self, lab: Lab, seconds: float) -> list[Finding]:
        """Tests the stages before and after the model."""
        if not self._witnesses:
            return []
        before = np.concatenate([each.losses for each in self._witnesses]).clip(0)
        lost = float(before.sum())
        gap = Gap("", lost, RECOVERED * lost if math.isfinite(lost) else 0.0)
        fault = _LostScore(
            lab=lab,
            stage="metric",
            gap=gap,
            subject=say("metrics.the_score"),
            seconds=seconds,
            blame=self,
            before=before,
        )
        findings = prove(fault, chain(self._inputs(), self._predictions(), self._labels()))
        for each in findings:
            if (each.hypothesis.kind, each.status) == ("predict", "refuted"):
                each.hypothesis.summary = say("metrics.predict_is_not_it")
        return findings

    def _inputs(self) -> Iterator[Hypothesis]:
        for witness in self._witnesses:
            row = int(witness.losses.argmax())
            if gap := _input_gap(witness.baseline.inputs, witness.target.inputs, row):
                break
        else:
            return
        before, after, place = self._baseline.preprocess, self._target.preprocess, None
        if before is not after:
            data = (witness.baseline.batch.data, witness.target.batch.data)
            with self._target.model.seeded(witness.start):
                place = parting_line(before, after, data, len(witness.losses))
        values = differing_settings(before, after)
        said = "".join(
            say("metrics.setting_differs", name=v.name, target=v.target, baseline=v.baseline)
            for v in values[:2]
        )
        stage = "dataset" if before is after else "preprocessing"
        yield Hypothesis(
            kind="preprocessing",
            domain="data",
            stage="input",
            summary=say("metrics.other_inputs", stage=stage, words=said, gap=gap),
            hint=say("metrics.fix_inputs", stage=stage),
            changes=[Borrow("inputs", label=say("metrics.baselines_inputs"))],
            places=[place] if place else [],
            values=values,
            evidence=[say("metrics.in_sample", start=witness.start + row, gap=gap)],
        )

    def _predictions(self) -> Iterator[Hypothesis]:
        before, after = self._baseline.predict, self._target.predict
        if before is not after:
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

    def _labels(self) -> Iterator[Hypothesis]:
        if self.stream.other_labels:
            summary = say(
                "metrics.other_labels", other_labels=self.stream.other_labels, size=self.stream.size
            )
            yield Hypothesis(
                kind="labels",
                domain="data",
                summary=say("metrics.in_targets_dataset", summary=summary),
                hint=say("metrics.fix_labels"),
                changes=[Borrow("labels", label=say("metrics.baselines_labels"))],
                evidence=[say("common.full_stop", text=summary)],
            )

    def precision(self) -> Iterator[Hypothesis]:
        """Layers that agree within a coarse dtype's rounding can still cost score."""
        before, after = (p.model.structure.main_dtype() for p in (self._baseline, self._target))
        if before and after and rounding(after) > rounding(before):
            yield Hypothesis(
                kind="precision",
                domain="dtype",
                summary=say("metrics.other_dtype", after=after, before=before),
                hint=say("metrics.keep_precision", before=before),
                values=[Values(name="dtype", baseline=before, target=after)],
                evidence=[say("metrics.layers_agree_within", after=after)],
                checks=[say("metrics.try_dtype", before=before)],
            )

    def model(self, same_inputs: bool) -> Comparison | None:
        """Layer by layer on the worst samples, and on their batch, whose company may matter."""
        if not self._witnesses or self._baseline.model.is_same_object(self._target.model):
            return None
        witness = self._witnesses[0]
        sides = (witness.baseline, witness.baseline if same_inputs else witness.target)
        size, rows = len(witness.losses), _worst_rows(witness)[:SAMPLES_DIAGNOSED]
        result = compare_layers(self.context, *(side.inputs.only(rows, size) for side in sides))
        if result.verdict != "fail" and len(rows) < size and not same_inputs:
            return compare_layers(self.context, *(side.inputs for side in sides))
        return result

    def flips(self) -> list[Flip]:
        flips = []
        for witness, expected in zip(self._witnesses, self._expected, strict=True):
            both = (expected, self._actual(witness))
            shown = [self._shown(each) for each in both]
            for row in _worst_rows(witness):
                labels = expected.class_labels()
                label = self._name(labels[row]) if labels.ndim == 1 else ""
                flip = Flip(
                    sample=witness.start + row,
                    input=_text_of(witness.baseline.batch.data, row)[:300],
                    label=label,
                    baseline=self._name(shown[0][row]),
                    target=self._name(shown[1][row]),
                )
                flips.append((witness.losses[row], flip))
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


def _predicted(
    runner: Pipeline, reader: Pipeline, inputs: Inputs, labels: Array | None
) -> Predicted:
    return labelled(reader.predictions(runner.run(inputs)), inputs, labels)


def _worst_rows(witness: Witness) -> list[int]:
    rows = np.argsort(-witness.losses, kind="stable")
    return list(rows[witness.losses[rows] > 0].tolist())


def _text_of(data: Any, row: int) -> str:
    columns = data.values() if isinstance(data, dict) else [data]
    texts = (column[row] for column in columns if isinstance(column, list | tuple) and column[row:])
    return " | ".join(text for text in texts if isinstance(text, str))


def _input_gap(baseline: Inputs, target: Inputs, row: int) -> str | None:
    """How the first argument that differs does so."""
    before, after = baseline.arrays(), target.arrays()
    if lacking := sorted(before.keys() ^ after.keys()):
        return say(
            "metrics.one_sided_input",
            which="baseline" if lacking[0] in before else "target",
            lacking=lacking[0],
        )
    for name, old in before.items():
        new = after[name]
        if old.dtype.kind in "OSU" or difference(old, new).error <= SAME_VALUE:
            continue
        if old.ndim == new.ndim == 2 and old.dtype.kind in "iu" and row < min(len(old), len(new)):
            pairs = enumerate(zip(old[row], new[row], strict=False))
            if (at := next((i for i, (a, b) in pairs if a != b), None)) is not None:
                shown = [side[row, at : at + 4].tolist() for side in (new, old)]
                return say(
                    "metrics.input_value_differs",
                    name=name,
                    shown=shown[0],
                    other_shown=shown[1],
                    at=at,
                )
        if relation := relate(old, new, SAME_VALUE):
            return say("metrics.input_is", name=name, words=relation.words)
        if old.shape != new.shape:
            return say(
                "metrics.input_shape_differs", name=name, new_shape=new.shape, old_shape=old.shape
            )
        return say("metrics.input_differs_by", name=name, error=figure(difference(old, new).error))
    return None
