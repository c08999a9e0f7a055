"""The same numbers in another arrangement: reshaped, permuted, fused or cut."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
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


def arrangements(array: Array, shape: Shape, interleaves: bool = True) -> Iterator[Array]:
    """Reshaped, or with its axes in another order before or after a reshape.

    Without `interleaves`, axes that share one in the other shape must keep their order.
    """
    if regroups(array.shape, shape):
        yield array.reshape(shape)
    array, wanted = array.squeeze(), squeezed(shape)
    split, merged = sorted((wanted, array.shape), key=len, reverse=True)
    if array.ndim == len(wanted):
        split, merged = array.shape, wanted
    for axes in orders(len(split))[1:]:
        moved = tuple(split[axis] for axis in axes)
        ends = {*accumulate(merged, mul)}
        inside = (at for at, end in enumerate(accumulate(moved[:-1], mul)) if end not in ends)
        fits = moved == merged or (len(moved) > len(merged) and regroups(moved, merged))
        if fits and (interleaves or all(axes[at] < axes[at + 1] for at in inside)):
            if array.ndim >= len(wanted):
                yield array.transpose(axes).reshape(shape)
            else:
                yield array.reshape(moved).transpose(np.argsort(axes)).reshape(shape)


@cache
def orders(rank: int) -> list[Shape]:
    """Of the axes. Those that move the fewest come first."""
    found = permutations(range(rank)) if rank < HIGHEST_RANK else [tuple(range(rank))]
    return sorted(found, key=lambda axes: sum(at != axis for at, axis in enumerate(axes)))


def without_repeats(array: Array, only_broadcasts: bool = False) -> Array:
    """With one copy of what is repeated along an axis, as a rotary table repeats its angles."""
    for axis, size in enumerate(array.shape):
        parts = np.moveaxis(array, axis, 0)
        options = [(parts[:1], parts)]
        if size % 2 == 0 and size > 2 and not only_broadcasts:
            options += [(parts[: size // 2], parts[size // 2 :]), (parts[::2], parts[1::2])]
        for one, rest in options if array.size else ():
            if one.flat[-1] == rest.flat[-1] and (one == rest).all():
                array = np.moveaxis(one, 0, axis)
                break
    return array
