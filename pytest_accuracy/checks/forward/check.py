"""`accuracy.compare` with a live baseline or a recorded one."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward import recorded
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.results.comparison import Comparison


def compare(context: Context, /, *args: Any, **kwargs: Any) -> Comparison:
    """Runs both models on these inputs. Every argument goes to the model; any may be a Pair."""
    context.before_compare(context, args, kwargs)
    if context.uses_recording("compare"):
        return recorded.compare(context, args, kwargs)
    with context.sides(args, kwargs) as sides:
        return compare_sides(sides)
