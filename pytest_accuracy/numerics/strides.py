"""How the elements of an array that is a view lie in memory."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.numerics.dtypes import Array


class Strides(NamedTuple):
    """A tensor that is a view: its axes from the outermost in memory, and the innermost's step."""

    order: tuple[int, ...]
    step: int = 1

    @classmethod
    def of(cls, array: Array) -> Strides | None:
        if array.flags.c_contiguous:
            return None
        order = tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))
        return cls(order, 1 if array.transpose(order).flags.c_contiguous else 2)

    @property
    def inverse(self) -> tuple[int, ...]:
        return tuple(map(self.order.index, range(len(self.order))))

    def storage(self, array: Array) -> Array:
        """The gaps hold other values, so that a kernel which reads them is caught."""
        stored = array.transpose(self.order)
        if self.step == 1:
            return stored
        return np.stack([stored, np.flip(stored)], -1).reshape(*stored.shape[:-1], -1)

    def view(self, tensor: Any) -> Any:
        return (tensor if self.step == 1 else tensor[..., :: self.step]).permute(self.inverse)

    def spelt(self) -> str:
        return f"{'' if self.step == 1 else '[..., ::2]'}.permute({self.inverse})"
