"""MindSpore's part in running a bare function; ../functions.py says what each name is for."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import mindspore as ms
from mindspore.graph.api import _pynative_executor

IMPORT = "import mindspore"
TENSOR = "mindspore.Tensor({array}).astype(mindspore.{dtype})"
WEIGHTS = "{layer}.trainable_params()"
SET_WEIGHT = "{weight}.set_dtype({tensor}.dtype)\n{weight}.set_data({tensor})"
ARRAY = "{tensor}.asnumpy().astype(np.float64)"
GRADIENT = "mindspore.grad(loss)({argument})"
WEIGHT_GRADIENT = "mindspore.grad(loss, None, [{weight}])({argument})[0]"

KERNEL_REFUSES = re.compile(r"KernelMod Init Failed|does not support this kernel data type")
NAMES_A_DTYPE = re.compile(r"(?i)\b(b?float|int)(16|32|64)\b")
SMALLEST_BLOCK, LARGEST_BLOCK = 512, 2**19
MOST_BLOCKS = 500


def gradients(
    function: Callable[..., Sequence[Any]],
    inputs: Sequence[Any],
    weights: Sequence[Any],
    cotangents: Sequence[Any],
) -> list[Any]:
    # Not `grad` of a weighted sum: that would need kernels besides the one under test.
    backward = ms.ops.GradOperation(get_all=True, get_by_list=bool(weights), sens_param=True)
    if not weights:
        return list(backward(function)(*inputs, tuple(cotangents)))
    # Without any input, the gradients of the weights would come back in another form.
    given = inputs or [ms.Tensor(0.0)]
    of_inputs, of_weights = backward(lambda *values: function(*values[: len(inputs)]), weights)(
        *given, tuple(cotangents)
    )
    return [*of_inputs[: len(inputs)], *of_weights]


def set_mode(layer: Any, training: bool) -> None:
    layer.set_train(training)


def lacks_dtype(error: Exception) -> bool:
    """Many operators check the dtype before they look for a kernel, each in its own words."""
    words = NAMES_A_DTYPE if isinstance(error, TypeError) else KERNEL_REFUSES
    return words.search(str(error)) is not None


@contextmanager
def dirty_memory(is_repeat: bool) -> Iterator[None]:
    if ms.get_context("device_target") != "CPU":
        yield
        return
    _fill_free_memory(0xC9 if is_repeat else 0x4B)  # In float32, -1.7e6 and 1.3e7.
    # Not in the run that is judged: under a dispatch mode, float64 gradients lose digits.
    with _KeepingResults() if is_repeat else nullcontext():
        yield


def _fill_free_memory(byte: int) -> None:
    """The pool hands out the smallest free piece that fits, so take pieces of falling sizes."""
    held: list[Any] = []
    size = LARGEST_BLOCK
    while size >= SMALLEST_BLOCK and len(held) < MOST_BLOCKS:
        held.append(ms.mint.empty(size, dtype=ms.uint8))
        address = held[-1].data_ptr()
        ctypes.memset(address, byte, size)  # Through `asnumpy` it takes three times as long.
        if address >= held[0].data_ptr():  # No piece of this size is left before the largest.
            size //= 2


class _KeepingResults(ms.MsDispatchMode):
    """So that no kernel is handed the memory of an earlier one's result."""

    def __init__(self) -> None:
        super().__init__()
        self._results: list[Any] = []

    def __ms_dispatch__(self, func: Any, args: Any, kwargs: Any = None) -> Any:
        self._results.append(func(*args))
        return self._results[-1]


def stop_queueing() -> None:
    # Handing a small operation to the queue's threads takes 25 times as long as running it.
    ms.runtime.launch_blocking()


def recover() -> None:
    # A cached CPU kernel that has once seen an empty input may skip its work from then on.
    _pynative_executor.clear_res()
