"""Fills MindSpore's free memory with garbage, so that a kernel which reads it is caught."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import mindspore as ms

from pytest_accuracy.runtimes.mindspore import kernels

SMALLEST_BLOCK, LARGEST_BLOCK = 512, 2**19
MOST_BLOCKS = 500


@contextmanager
def dirty(is_repeat: bool) -> Iterator[None]:
    if ms.get_context("device_target") != "CPU":
        yield
        return
    _fill_free_memory(0xC9 if is_repeat else 0x4B)  # In float32, -1.7e6 and 1.3e7.
    # Not in the run that is judged: under a dispatch mode, float64 gradients lose digits.
    with _keeping_results() if is_repeat else nullcontext():
        yield


def _fill_free_memory(byte: int) -> None:
    """The pool hands out the smallest free piece that fits, so take pieces of falling sizes."""
    held: list[Any] = []
    size = LARGEST_BLOCK
    while size >= SMALLEST_BLOCK and len(held) < MOST_BLOCKS:
        held.append(ms.mint.empty(size, dtype=ms.uint8, device="CPU"))
        address = held[-1].data_ptr()
        ctypes.memset(address, byte, size)  # Through `asnumpy` it takes three times as long.
        if address >= held[0].data_ptr():  # No piece of this size is left before the largest.
            size //= 2


def _keeping_results() -> AbstractContextManager[Any]:
    """So that no kernel is handed the memory of an earlier one's result."""
    results: list[Any] = []

    def run(_name: str, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        results.append(result := function(*args, **kwargs))
        return result

    return kernels.watched(run)
