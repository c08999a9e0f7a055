"""`accuracy.train`: a short run of both sides' own training steps, stage by stage."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.training import recorded
from pytest_accuracy.checks.training.arguments import Arguments
from pytest_accuracy.checks.training.judging import judge_live
from pytest_accuracy.results.training import Training


def train(
    context: Context,
    /,
    batches: Any,
    *,
    optimizer: Any,
    step: Any = None,
    loss: Any = None,
    steps: int | None = None,
) -> Training:
    """Trains both models on these batches, one step for each. Any argument may be a Pair.

    `optimizer(model)` builds what `step(model, optimizer, batch) -> loss` is given. With
    `loss(model, batch)` in place of `step`, the usual step is supplied.
    """
    arguments = Arguments(batches, optimizer, step, loss, steps)
    if context.uses_recording("train"):
        return recorded.train(context, arguments)
    return judge_live(context, arguments)
