"""A quantised weight of any framework, which is read and written as floats."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.traces.structure import Grid


@dataclass(frozen=True, eq=False)
class QuantisedWeight:
    shape: tuple[int, ...]
    grid: Grid
    read: Callable[[], Array]
    """The dequantised values, in float32."""
    set_levels: Callable[[Array], object] | None = None
    device: str = "cpu"

    def write(self, array: Array) -> None:
        """Rounds to the scale and the zero point that the weight has."""
        grid = self.grid
        if self.set_levels is None or grid.scale is None or not grid.scale.all():
            raise CannotChange(say("quantisation.cannot_write", format=grid.format))
        levels = np.rint(array.astype(np.float32) / grid.scale + grid.zero_point)
        self.set_levels(np.clip(levels, *grid.levels))


def dequantised(levels: Array, grid: Grid) -> Array:
    assert grid.scale is not None
    return np.asarray((levels.astype(np.float32) - grid.zero_point) * grid.scale, np.float32)


def spread(values: Array, shape: tuple[int, ...], axis: int = 0) -> Array:
    """A scale or a zero point, for a whole weight, a channel or a block, so that it broadcasts."""
    values = np.asarray(values, np.float32)
    if values.ndim < len(shape):
        return values.reshape([-1 if at == axis % len(shape) else 1 for at in range(len(shape))])
    for at, size in enumerate(shape):
        if 1 < values.shape[at] < size:
            values = np.repeat(values, -(-size // values.shape[at]), at).take(range(size), at)
    return values


def levels_of(dtype: str) -> tuple[int, int]:
    """The range of an integer type, also of one with fewer than 8 bits, such as "int4"."""
    is_unsigned, _, bits = dtype.partition("int")
    count = 2 ** int(bits)
    return (0, count - 1) if is_unsigned else (-count // 2, count // 2 - 1)
