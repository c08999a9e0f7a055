"""Traces a fallen metric through the pipeline, on the batches where the target did worst."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.metrics.definitions.metric import Metric, Predicted
from pytest_accuracy.metrics.streaming.batches import Inputs
from pytest_accuracy.metrics.streaming.pipeline import Pipeline, labelled
from pytest_accuracy.metrics.streaming.stream import Stream, Witness, sample_losses
from pytest_accuracy.metrics.tracing.findings import Diagnoser, cause, differing_settings, place_in
from pytest_accuracy.metrics.tracing.lines import SAME_VALUE, parting_line
from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.causes import Experiment, RootCause, Status, Values
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Flip
from pytest_accuracy.results.metrics import number
from pytest_accuracy.results.text import count, figure

Borrowed = Literal["inputs", "predict", "labels"]
SAMPLES_DIAGNOSED = 4
MOST_FLIPS = 12


@dataclass
class Blame:
    """Each experiment gives the target one stage of the baseline's pipeline."""

    stream: Stream
    metric: Metric
    diagnoser: Diagnoser

    def __post_init__(self) -> None:
        self._baseline, self._target = self.stream.pipelines.values()
        self._witnesses = self.stream.witnesses[self.metric]
        self._expected = [
            _predicted(self._baseline, self._baseline, each.baseline.inputs, each.baseline.labels)
            for each in self._witnesses
        ]

    def _actual(self, witness: Witness, borrowed: Borrowed | None = None) -> Predicted:
        """The target's predictions, with one stage of its pipeline the baseline's."""
        inputs = (witness.baseline if borrowed == "inputs" else witness.target).inputs
        # A preprocess that makes the labels makes them to fit its own inputs.
        is_theirs = borrowed == "labels" or (
            borrowed == "inputs" and witness.target.batch.labels is None
        )
        labels = (witness.baseline if is_theirs else witness.target).labels
        reader = self._baseline if borrowed == "predict" else self._target
        return _predicted(self._target, reader, inputs, labels)

    def _experiment(self, stage: Borrowed, change: str) -> dict[str, Any]:
        """The fields of a cause, by how much of the lost score comes back."""
        before = np.concatenate([each.losses for each in self._witnesses]).clip(0)
        rises, parts = self.stream.rises[self.metric], []
        try:
            for witness, expected in zip(self._witnesses, self._expected, strict=True):
                both = [expected, self._actual(witness, stage)]
                kept = [self.metric.keep(each) for each in both]
                parts.append(sample_losses(self.metric, rises, both, kept))
        except CannotCheck as error:
            return {"status": "suspected", "checks": [f"{change} could not be tried: {error}"]}
        after = np.concatenate(parts).clip(0)
        old, new = float(before.sum()), float(after.sum())
        status: Status = "validated" if new < old / 2 else "suspected" if new < old else "refuted"
        check = (
            f"With {change}, the target is worse on {int((after > 0).sum())} of the "
            f"{count(len(after), 'sample')} in its worst batches, not {int((before > 0).sum())}."
        )
        experiment = Experiment(change=change, before=old, after=new, limit=old / 2)
        return {"status": status, "checks": [check], "experiments": [experiment]}

    def inputs(self) -> RootCause | None:
        for witness in self._witnesses:
            row = int(witness.losses.argmax())
            if gap := _input_gap(witness.baseline.inputs, witness.target.inputs, row):
                break
        else:
            return None
        before, after = self._baseline.preprocess, self._target.preprocess
        values = differing_settings(before, after)
        said = "".join(f" {v.name} is {v.target}, not {v.baseline}." for v in values[:2])
        stage = "dataset" if before is after else "preprocessing"
        found = cause(
            domain="data",
            stage="input",
            kind="preprocessing",
            summary=f"The target's {stage} gives other inputs.{said} {gap}",
            values=values,
            evidence=[f"In sample {witness.start + row}: {gap}"],
            hint=f"Make the target's {stage} give the baseline's inputs.",
            **self._experiment("inputs", "the baseline's inputs"),
        )
        if before is after:
            return found
        data = (witness.baseline.batch.data, witness.target.batch.data)
        with self._target.model.seeded(witness.start):
            place = parting_line(before, after, data, len(witness.losses))
        return self.diagnoser.locate(found, place)

    def model(self, same_inputs: bool) -> Comparison | None:
        """Layer by layer on the worst samples, and on their batch, whose company may matter."""
        if not self._witnesses or self._baseline.model.native is self._target.model.native:
            return None
        witness = self._witnesses[0]
        sides = (witness.baseline, witness.baseline if same_inputs else witness.target)
        size, rows = len(witness.losses), _worst_rows(witness)[:SAMPLES_DIAGNOSED]
        result = self.diagnoser.compare(*(side.inputs.only(rows, size) for side in sides))
        if result.verdict != "fail" and len(rows) < size and not same_inputs:
            return self.diagnoser.compare(*(side.inputs for side in sides))
        return result

    def precision(self) -> RootCause | None:
        """Layers that agree within a coarse type's rounding can still cost score."""
        before, after = (p.model.structure.main_dtype() for p in (self._baseline, self._target))
        if not before or not after or rounding(after) <= rounding(before):
            return None
        return cause(
            "suspected",
            domain="dtype",
            stage="forward",
            kind="precision",
            summary=f"The target computes in {after} and the baseline in {before}.",
            values=[Values(name="dtype", baseline=before, target=after)],
            evidence=[f"Every layer agrees within the rounding of {after}."],
            checks=[f"Evaluate again with dtype={before!r}, and see whether the drop goes."],
            hint=f"Keep more of the model in {before}, or allow the drop with a margin.",
        )

    def predictions(self) -> RootCause | None:
        before, after = self._baseline.predict, self._target.predict
        if before is after or not self._witnesses:
            return None
        found = cause(
            domain="config",
            stage="metric",
            kind="predict",
            summary="The target's predict turns the same output into other predictions.",
            values=differing_settings(before, after),
            evidence=["Each side has a predict function of its own."],
            hint="Use the baseline's threshold and class order in the target's predict.",
            **self._experiment("predict", "the baseline's predict"),
        )
        if found.status == "refuted":
            found.summary = "The two predict functions do not explain the drop."
        return self.diagnoser.locate(found, place_in(after))

    def labels(self) -> RootCause | None:
        if not self.stream.other_labels or not self._witnesses:
            return None
        summary = f"{self.stream.other_labels} of {self.stream.size} samples have other labels"
        return cause(
            domain="data",
            stage="metric",
            kind="labels",
            summary=f"{summary} in the target's dataset.",
            evidence=[f"{summary}."],
            hint="Number the classes, and order the samples, as the baseline's dataset does.",
            **self._experiment("labels", "the baseline's labels"),
        )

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
        return f"Only the {'baseline' if lacking[0] in before else 'target'} gets {lacking[0]}."
    for name, old in before.items():
        new = after[name]
        if old.dtype.kind in "OSU" or difference(old, new).error <= SAME_VALUE:
            continue
        if old.ndim == new.ndim == 2 and old.dtype.kind in "iu" and row < min(len(old), len(new)):
            pairs = enumerate(zip(old[row], new[row], strict=False))
            if (at := next((i for i, (a, b) in pairs if a != b), None)) is not None:
                shown = [side[row, at : at + 4].tolist() for side in (new, old)]
                return f"{name} has {shown[0]} for {shown[1]} from position {at}."
        if relation := relate(old, new, SAME_VALUE):
            return f"{name} is {relation.words}."
        if old.shape != new.shape:
            return f"{name} has the shape {new.shape}, not {old.shape}."
        return f"{name} differs by {figure(difference(old, new).error)}."
    return None
