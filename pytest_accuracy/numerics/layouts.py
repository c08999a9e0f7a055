"""The same numbers in another arrangement: reshaped, permuted, fused or cut."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, permutations
from math import prod
from operator import mul

import numpy as np

from pytest_accuracy.numerics.dtypes import Array

Shape = tuple[int, ...]
HIGHEST_RANK = 6


@dataclass(frozen=True)
class Layout:
    """A permutation of the axes, if any, and then a reshape."""

    shape: Shape
    axes: Shape | None = None

    def apply(self, array: Array) -> Array:
        return (array if self.axes is None else array.transpose(self.axes)).reshape(self.shape)


def squeezed(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def regroups(one: Shape, other: Shape) -> bool:
    """Whether one shape only merges neighbouring axes of the other, as (B*L, H) and (B, L, H)."""
    ends, other_ends = ({1, *accumulate(shape, mul)} for shape in (one, other))
    return prod(one) == prod(other) and (ends <= other_ends or other_ends <= ends)


def layouts(source: Shape, wanted: Shape) -> Iterator[Layout]:
    """The plain ways to arrange one shape as another, likeliest first."""
    if regroups(source, wanted):
        yield Layout(wanted)
    if source != wanted and prod(source) == prod(wanted) and len(source) <= HIGHEST_RANK:
        for axes in list(permutations(range(len(source))))[1:]:
            if squeezed(tuple(source[axis] for axis in axes)) == squeezed(wanted):
                yield Layout(wanted, axes)


@dataclass(frozen=True)
class Fusion:
    """How several layers' rows sit in one fused layer."""

    sizes: Shape
    groups: int = 1
    """With 12, the rows run q, k, v of the first head, then of the second, and so on."""
    part: int | None = None
    """None where the target is the fused one; else which part of the baseline's it is."""

    def apply(self, arrays: Sequence[Array], axis: int) -> Array:
        if self.part is None:
            return np.concatenate(arrays, axis).take(np.argsort(self._rows()), axis)
        start = sum(self.sizes[: self.part])
        return arrays[0].take(self._rows()[start : start + self.sizes[self.part]], axis)

    def _rows(self) -> Array:
        """For each row of the plain concatenation, its place in the fused layer."""
        group = np.concatenate([np.arange(size) * self.groups // size for size in self.sizes])
        return np.argsort(np.argsort(group, kind="stable"))
