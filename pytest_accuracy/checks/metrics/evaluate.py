"""`accuracy.evaluate`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from pytest_accuracy.checks.around_models import has_one_model, noted, ready
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.definitions.by_name import definitions, metric_of
from pytest_accuracy.checks.metrics.evaluation import Rival, judge_stream
from pytest_accuracy.checks.metrics.gate import Direction, Gate, Limit
from pytest_accuracy.checks.metrics.streaming.batches import Batch, batches
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline
from pytest_accuracy.checks.metrics.streaming.stream import Stream
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.evaluation import Evaluation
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
    # Both sides are scored by the baseline's definition; the target's is held against that.
    scored = [metric_of(name, pick(given, "baseline")) for name, given in wanted.items()]
    rivals = [
        Rival(metric_of(metric.name, given.target), metric, given.target)
        for metric, given in zip(scored, wanted.values(), strict=True)
        if isinstance(given, Pair)
    ]
    differs = any(isinstance(part, Pair) for part in (dataset, preprocess, predict))
    is_alone = has_one_model(context) and not differs and (goal is not None or bool(rivals))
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
        stream = Stream(pipelines, [*scored, *(rival.metric for rival in rivals)], gate, classes)
        began = time.monotonic()
        for each in chain([first], data):
            stream.add(each)
            context.settings.progress(say("metrics.evaluated", size=stream.size))
        return noted(
            judge_stream(stream, scored, rivals, gate, context, time.monotonic() - began), context
        )


def _batches(dataset: Any, size: int, slices: Sequence[str]) -> Iterator[Mapping[Side, Batch]]:
    if not isinstance(dataset, Pair):
        yield from (dict.fromkeys(SIDES, batch) for batch in batches(dataset, size, slices))
        return
    target = batches(dataset.target, size, slices)
    done = 0
    for done, batch in enumerate(batches(dataset.baseline, size, slices), 1):
        if (twin := next(target, None)) is None:
            raise _unequal("target", done - 1)
        yield {"baseline": batch, "target": twin}
    if next(target, None) is not None:
        raise _unequal("baseline", done)


def _unequal(side: Side, done: int) -> CannotCheck:
    return CannotCheck(say("metrics.dataset_ends_early", side=side, done=done))
