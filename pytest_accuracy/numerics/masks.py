"""Attention masks by their meaning, whatever their values, polarity, rank or width."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pytest_accuracy.numerics.difference import mask_pattern, masked_positions
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import Shape, squeezed


def marked(array: Array) -> Array | None:
    """Where a mask has its larger value; None for an array that is no mask."""
    if array.dtype.kind not in "biuc" and array.size and array.max() == 0:
        hidden = masked_positions(array)  # Two masks that are added give several depths.
        if hidden.any() and not array[~hidden].any():
            return ~hidden
    return mask_pattern(array)


def fitted(pattern: Array, shape: Shape) -> Iterator[Array]:
    """The pattern for a mask of this shape, which may have other axes, or columns to spare."""
    if squeezed(pattern.shape) == squeezed(shape):
        yield pattern.reshape(shape)
        return
    if not (pattern.ndim and shape):
        return
    rank = max(pattern.ndim, len(shape))
    for own in _with_rank(pattern.shape, rank):
        for wanted in _with_rank(shape, rank):
            if all(a == b or 1 in (a, b) for a, b in zip(own[:-1], wanted, strict=False)):
                yield from (
                    each.reshape(shape) for each in _stretched(pattern.reshape(own), wanted)
                )


def _with_rank(shape: Shape, rank: int) -> list[Shape]:
    """Axes of size 1 go first, or after the batch."""
    ones = (1,) * (rank - len(shape))
    return list(dict.fromkeys([ones + shape, shape[:1] + ones + shape[1:]]))


def _stretched(pattern: Array, shape: Shape) -> Iterator[Array]:
    columns, wanted = pattern.shape[-1], shape[-1]
    if 1 in (columns, wanted) and columns != wanted:
        return
    merged = tuple(axis for axis, size in enumerate(shape) if size == 1)
    for value, merge in ((True, np.all), (False, np.any)):  # Either may mean "hidden".
        sizes = [(0, 0)] * (pattern.ndim - 1) + [(0, max(wanted - columns, 0))]
        padded = np.pad(pattern[..., :wanted], sizes, constant_values=value)
        yield np.broadcast_to(merge(padded, merged, keepdims=True), shape)


def is_same_mask(one: Array, other: Array) -> bool:
    """For two results of `marked`. Either may have the other polarity."""
    smaller, larger = sorted((one, other), key=np.size)
    forms = fitted(smaller, larger.shape)
    return any((each == larger).all() or (each != larger).all() for each in forms)
