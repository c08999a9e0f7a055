"""Keeps an index that is out of range from its kernel.

There it raises nothing: MindSpore's CPU kernels end the process, and a card's spoil the device.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Kernel, Runtime

INDEXES = re.compile(r"index|gather|scatter|embedding$", re.IGNORECASE)


def require_range(runtime: Runtime, kernel: Kernel) -> None:
    """Raises IndexError where the kernel is about to be given such an index."""

    def is_index(value: Any) -> bool:
        return runtime.is_tensor(value) and "int" in runtime.dtype_of(value)

    if not INDEXES.search(kernel.name):
        return
    arguments = list(kernel.arguments.values())
    if kernel.name == "Embedding":  # MindSpore's takes the ids first.
        arguments[:2] = arguments[1::-1]
    table, rest = arguments[0], arguments[1:]
    indices: list[Array] = [runtime.to_array(each) for each in tree.leaves(rest, is_index).values()]
    if not (indices and runtime.is_tensor(table)):
        return
    key: Any
    if kernel.name == "Index":
        key = tree.rebuild(rest[0], runtime.is_tensor, lambda _, each: runtime.to_array(each))
    elif isinstance(rest[0], list | tuple):  # torch's form: None for an axis that is kept whole.
        key = tuple(slice(None) if each is None else runtime.to_array(each) for each in rest[0])
    elif re.search("Nd|^TensorScatter", kernel.name):
        key = tuple(np.moveaxis(indices[0], -1, 0))
    else:
        axes = [each for each in rest if type(each) is int and "mbedding" not in kernel.name]
        key = (slice(None),) * (axes[0] % len(table.shape) if axes else 0) + (
            np.unique(indices[0]),
        )
    np.broadcast_to(False, tuple(table.shape))[key]
