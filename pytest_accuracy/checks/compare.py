"""`accuracy.compare`: one forward pass of both models, layer by layer."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.layerwise.judging import judge
from pytest_accuracy.checks.recorded import forward
from pytest_accuracy.results.comparison import Comparison


def compare(context: Context, /, *args: Any, **kwargs: Any) -> Comparison:
    """Runs both models on these inputs. Every argument goes to the model; any may be a Pair."""
    context.before_compare(context, args, kwargs)
    if context.uses_recording("compare"):
        return forward.compare(context, args, kwargs)
    with context.sides(args, kwargs) as sides:
        return judge(sides)
