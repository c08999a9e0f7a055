"""Runs a model on an input that nobody has tried on it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.runtimes.live.state import attributes_set
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.changes import CheckIndices
from pytest_accuracy.traces.runner import Observer


@contextmanager
def quietly() -> Iterator[None]:
    """A warning would be about an input that the user never gave, and may be raised as an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@contextmanager
def layers_shown(*models: Model, shown: bool) -> Iterator[None]:
    with ExitStack() as stack:
        for model in models:
            stack.enter_context(attributes_set(model, {"shows_layers": shown}))
        yield


def require_indices_in_range(runner: LiveRunner) -> None:
    """Raises ModelCrashed for one that is out of range. Only torch on the CPU says so itself:
    elsewhere it can end the process or spoil the device.
    """
    if runner.structure.framework == "torch" and runner.device in (None, "cpu"):
        return
    with runner.changed([CheckIndices()]):
        crash = runner.run(Observer()).crash
    # Any other crash may be the watch's doing, and is left to the plain run.
    if crash and isinstance(crash.__cause__, IndexError):
        raise crash


def not_finite(root: Call) -> set[str]:
    """The names of the outputs with a NaN or a positive infinity. A mask may be -inf."""
    floats = (item for item in root.outputs.items() if is_float(item[1].dtype))
    with np.errstate(invalid="ignore"):
        return {name for name, value in floats if not (value.read().real < np.inf).all()}


def forget_tensors(calls: list[Call]) -> None:
    """Calls refer to each other, so their tensors would wait for Python's collector."""
    for call in calls:
        call.inputs.clear()
        call.outputs.clear()
