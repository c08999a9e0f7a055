"""`accuracy.evaluate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics import recorded_evaluation
from pytest_accuracy.checks.metrics.arguments import Arguments
from pytest_accuracy.checks.metrics.definitions.by_name import definitions
from pytest_accuracy.checks.metrics.gate import Direction, Gate, Limit
from pytest_accuracy.checks.metrics.judging import judge_live
from pytest_accuracy.checks.recorded_passes import uses_recording
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.settings import require_count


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
    slices = [slices] if isinstance(slices, str) else slices
    arguments = Arguments(
        dataset, definitions(metrics), preprocess, predict, slices, classes, batch_size, gate
    )
    if uses_recording(context, "evaluate", arguments.has_pairs, has_goal=goal is not None):
        return recorded_evaluation.evaluate(context, arguments)
    return judge_live(context, arguments)
