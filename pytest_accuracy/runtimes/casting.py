"""Casts tensors, and runs an operation in float32 where the code asks for 16 bits."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from pytest_accuracy.numerics.dtypes import is_16_bit
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import CASTS

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.base import Kernel, Runtime


def cast(runtime: Runtime, tensor: Any, dtype: str, device: str | None = None) -> Any:
    return runtime.to_tensor(runtime.to_array(tensor), dtype, device or runtime.device_of(tensor))


def is_float_tensor(runtime: Runtime, value: Any) -> bool:
    return runtime.is_tensor(value) and "float" in runtime.dtype_of(value)


def cast_all(runtime: Runtime, values: Any, dtype: str) -> Any:
    is_float = partial(is_float_tensor, runtime)
    return tree.rebuild(values, is_float, lambda _, tensor: cast(runtime, tensor, dtype))


def run_in_float32(runtime: Runtime, kernel: Kernel) -> Any:
    def upcast(_name: str, value: Any) -> Any:
        if not runtime.is_tensor(value):
            return runtime.find("float32")
        return cast(runtime, value, "float32")

    def is_low_precision(value: Any) -> bool:
        if runtime.is_tensor(value):
            return is_16_bit(runtime.dtype_of(value))
        return any(value is each for each in low_precision_types)

    low_precision_types = runtime.find("float16"), runtime.find("bfloat16")
    if kernel.is_view:
        return kernel.run(kernel.arguments)
    result = kernel.run(tree.rebuild(kernel.arguments, is_low_precision, upcast))
    if kernel.name in CASTS and is_low_precision(result):  # MindSpore gives the type as a number.
        operand = next(iter(kernel.arguments.values()))
        if runtime.is_tensor(operand):
            return cast(runtime, operand, "float32", runtime.device_of(result))
    return result
