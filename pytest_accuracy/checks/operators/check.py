"""`accuracy.operator`."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.context import Args, Context, Kwargs, for_side
from pytest_accuracy.checks.operators.subjects import given
from pytest_accuracy.results.operators import OperatorParity


def operator(context: Context, function: Any, /, *args: Any, **kwargs: Any) -> OperatorParity:
    """Compares one operator's outputs, shapes, dtypes and gradients on two sides.

    `function` is a Pair of functions or layers, or one function to run on two runtimes. Every
    other argument goes to it. With a Spec in place of each array, many inputs are generated.
    """
    from pytest_accuracy.checks.operators.subjects import listed

    if isinstance(function, listed.Listed):
        return listed.examine(function, context.settings)
    return given.examine(function, args, kwargs, context.settings)


def each_operator(context: Context, args: Args, kwargs: Kwargs) -> OperatorParity:
    """Checks every distinct operator call that the target makes on these inputs."""
    from pytest_accuracy.checks.operators.subjects import from_model

    model = context.model("target")
    with context.placed(model):
        args, kwargs = for_side((args, kwargs), "target")
        return from_model.examine(model, args, kwargs, context.settings)
