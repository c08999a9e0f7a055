"""Searches the code of `preprocess`, `predict` or a metric for an edit that makes it agree."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions.base import Metric, Predicted
from pytest_accuracy.checks.metrics.definitions.custom import Custom
from pytest_accuracy.checks.metrics.preprocessing import SAME_VALUE
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline, SideBatch
from pytest_accuracy.checks.metrics.streaming.stream import BadBatch, Stream
from pytest_accuracy.checks.user_functions import search_in_function
from pytest_accuracy.checks.validation import with_evidence
from pytest_accuracy.engine.hypothesis import Fault, Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.statistics import SEED
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.live.runner import Live

MOST_BATCHES_ALONE = 8
Trial = tuple[Array, Callable[[], Array], Callable[[], Array]]
"""What the baseline gave before any edit, and how to run each side again."""


@dataclass
class StageCode:
    lab: Lab
    stream: Stream
    seconds: float

    def __post_init__(self) -> None:
        pipelines = self.stream.pipelines
        target = pipelines["target"].live
        assert target is not None
        # Where there is no live baseline, only a metric's two definitions are searched.
        self._baseline, self._target = pipelines.get("baseline", target).live or target, target

    def preprocess(self, worst: list[BadBatch]) -> Finding | None:
        def made(pipeline: Pipeline, fed: SideBatch, start: int, name: str) -> Array:
            return pipeline.inputs(fed.batch, start)[0].arrays().get(name, np.empty(0))

        batches = self._batches(worst)
        trials: list[Trial] = [
            (
                array,
                partial(made, self._baseline, baseline, start, name),
                partial(made, self._target, target, start, name),
            )
            for start, (baseline, target) in batches.items()
            for name, array in baseline.inputs.arrays().items()
            if array.dtype.kind not in "OSU"
        ]
        return self._search("input", say("metrics.the_inputs"), trials, self._size(batches, worst))

    def predict(self, worst: list[BadBatch]) -> Finding | None:
        def made(pipeline: Pipeline, output: Any) -> Array:
            return pipeline.predictions(copy.deepcopy(output))

        batches, trials = self._batches(worst), []
        for _, target in batches.values():
            output = self._target.run(target.inputs)
            runs = partial(made, self._baseline, output), partial(made, self._target, output)
            trials.append((runs[0](), *runs))
        size = self._size(batches, worst)
        return self._search("metric", say("metrics.the_predictions"), trials, size)

    def metric(self, baseline: Metric, target: Metric) -> Finding | None:
        batches = [each.predicted for each in self.stream.first_batches]
        shapes = {(each.labels.shape[1:], each.values.shape[1:]) for each in batches}
        if not isinstance(target, Custom) or len(shapes) != 1:
            return None
        labels, values = zip(*((each.labels, each.values) for each in batches), strict=True)
        whole, trials = Predicted(np.concatenate(values), np.concatenate(labels)), []
        for each in (whole, *batches[:MOST_BATCHES_ALONE], *_scrambled(whole)):
            runs = partial(_scores, baseline, each), partial(_scores, target, each)
            with suppress(CannotCheck):  # A part of the data may lack a class.
                trials.append((runs[0](), *runs))
        return self._search("metric", target.name, trials, whole.size)

    def _batches(self, worst: list[BadBatch]) -> dict[int, tuple[SideBatch, SideBatch]]:
        """By their first sample, the worst first."""
        kept = {b.start: (b.fed["baseline"], b.fed["target"]) for b in self.stream.first_batches}
        return {each.start: (each.baseline, each.target) for each in worst} | kept

    def _size(self, starts: Iterable[int], worst: list[BadBatch]) -> int:
        sizes = {each.start: each.predicted.size for each in self.stream.first_batches}
        sizes |= {each.start: len(each.losses) for each in worst}
        return sum(sizes[start] for start in starts)

    def _search(
        self, stage: Stage, subject: str, trials: Sequence[Trial], size: int
    ) -> Finding | None:
        def objection() -> str:
            runs = ((right, run) for right, *both in trials for run in both)
            is_right = all(is_near(right, run(), SAME_VALUE) for right, run in runs)
            return "" if is_right else subject

        wrong = (each for each in trials if not is_near(each[0], each[2](), SAME_VALUE))
        if (trial := next(wrong, None)) is None:
            return None
        memory = self.lab.settings.memory_mb
        like = Fault(
            lab=self.lab,
            stage=stage,
            gap=Gap("", 0.0, SAME_VALUE),
            subject=subject,
            baseline=Live(self._baseline.model, memory),
            target=Live(self._target.model, memory),
            seconds=self.seconds,
        )
        found = search_in_function(like, *trial[1:], objection)
        if found is None or found.proof != "fix":
            return found
        return with_evidence(found, say("metrics.sides_agree_on", samples=count(size, "sample")))


def _scores(metric: Metric, predicted: Predicted) -> Array:
    if isinstance(metric, Custom):
        return metric.apply(predicted.labels.copy(), predicted.values.copy())
    return np.array(metric.measure([], [metric.keep(predicted)], predicted.size).target)


def _scrambled(predicted: Predicted) -> Iterator[Predicted]:
    """A metric is one number, which many a wrong edit can match on one set of predictions."""
    values = predicted.values
    yield Predicted(np.random.default_rng(SEED).permutation(values), predicted.labels)
    if values.ndim > 1:
        yield Predicted(np.roll(values, 1, -1), predicted.labels)
