"""Any callable as a model with no layers. It gets NumPy arrays, and only its results are seen."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pytest_accuracy.runtimes.exports.arrays import Layer


class Function(Layer):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self._function = function

    def forward(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)


def as_layer(function: Callable[..., Any], name: str) -> Layer:
    """A report calls a model by the name of its class."""
    return type(name, (Function,), {"__module__": __name__})(function)
