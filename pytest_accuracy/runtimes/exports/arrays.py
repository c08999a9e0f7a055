"""The runtime of whatever computes on NumPy arrays: a function, or an ONNX graph."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.traces.structure import WeightKind

_handlers: list[Callable[[Kernel], Any]] = []


class Layer:
    training = False

    def __init__(self) -> None:
        self._layers: dict[str, Layer] = {}
        self._weights: dict[str, tuple[Any, WeightKind]] = {}
        self._stored_as: dict[str, tuple[str, str]] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def forward(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


def run_kernel(kernel: Kernel) -> Any:
    return _handlers[-1](kernel) if _handlers else kernel.run(kernel.arguments)


class ArrayRuntime(Runtime):
    framework = "numpy"
    module_class = Layer
    tensor_class = np.ndarray
    forward_method = "forward"
    checks_indices = True

    def to_array(self, tensor: Any) -> Array:
        return tensor

    def to_tensor(self, array: Array, dtype: str | None = None, device: str | None = None) -> Any:
        with np.errstate(over="ignore"):  # What float16 cannot hold is Inf, as in any cast.
            return np.array(array, dtype_named(dtype) if dtype else None, order="C")

    def dtype_of(self, tensor: Any) -> str:
        return tensor.dtype.name

    def version_of(self, tensor: Any) -> object:
        return None  # No node writes to its inputs, and a function's are compared by digest.

    def swap(self, tensor: Any, content: Any) -> Any:
        if tensor.dtype != content.dtype:
            raise CannotChange(say("exports.cannot_cast", dtype=content.dtype.name))
        old = tensor.copy()
        tensor[...] = content
        return old

    def assign(self, weight: Any, array: Array) -> None:
        weight[...] = array

    def children(self, module: Any) -> Mapping[str, Any]:
        return module._layers

    def own_weights(self, module: Any) -> Iterator[tuple[str, Any, WeightKind]]:
        return ((name, *each) for name, each in module._weights.items())

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """A function may call any framework."""
        with ExitStack() as stack:
            for adapter in registry.imported():
                stack.enter_context(adapter().seeded(seed))
            yield

    @contextmanager
    def intercept_kernels(self, handler: Callable[[Kernel], Any]) -> Iterator[None]:
        _handlers.append(handler)
        try:
            yield
        finally:
            _handlers.pop()


class OnnxRuntime(ArrayRuntime):
    framework = "onnx"

    def stored_as(self, module: Any, name: str) -> tuple[str, str] | None:
        return module._stored_as[name]

    def seeded(self, seed: int) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()

    def versions(self) -> dict[str, str]:
        return {"onnxruntime": sys.modules["onnxruntime"].__version__}
