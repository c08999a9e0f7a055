"""Names the order in which one array holds the rows, or the columns, of another."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.relations import Relation

MOST_BLOCKS = 8


def row_order(expected: Array, actual: Array) -> Relation | None:
    """For whole blocks in another order, and for parts that are interleaved within groups."""
    if expected.shape != actual.shape:
        return None
    for axis in range(min(expected.ndim, 2)):
        order = _order(*(np.moveaxis(each, axis, 0) for each in (expected, actual)))
        rows = say("numerics.columns" if axis else "numerics.rows")
        for words, undo, back in _patterns(order, rows) if order is not None else ():
            if np.array_equal(order[back], np.arange(len(back))):  # type: ignore[index]
                return Relation(f"reordered_{axis}", words, undo, 0.0, actual.take(back, axis))
    return None


def _order(expected: Array, actual: Array) -> Array | None:
    """For each of the actual rows, the expected one that it is. None if they are in order."""
    places = {row.tobytes(): at for at, row in enumerate(expected.astype(actual.dtype))}
    order = [places.get(row.tobytes(), -1) for row in actual]
    is_whole = sorted(order) == list(range(len(order)))
    return np.array(order) if is_whole and order != sorted(order) else None


def _divisors(number: int) -> list[int]:
    return [each for each in range(2, number + 1) if number % each == 0]


def _patterns(order: Array, rows: str) -> Iterator[tuple[str, str, Array]]:
    """Each with its words, those for undoing it, and the indices that do so."""
    total, indices = len(order), np.arange(len(order))
    for size in _divisors(total):
        for parts in (2, size // 2) if size % 2 == 0 and size > 2 else ():
            # With halves that were interleaved, the even rows come first again, and the reverse.
            shape = total // size, size // parts, parts
            kind = "numerics.halves_interleaved" if parts == 2 else "numerics.pairs_separated"
            words = say(kind, rows=rows, groups=shape[0], size=size)
            undo = say("numerics.regroup", rows=rows, shape=shape)
            yield words, undo, indices.reshape(shape).swapaxes(1, 2).ravel()
    for blocks in (each for each in _divisors(total) if each <= MOST_BLOCKS):
        firsts = order[:: total // blocks] // (total // blocks)
        back = np.argsort(firsts)
        found, wanted = (", ".join(map(str, each)) for each in (firsts, back))
        words = say("numerics.blocks_permuted", rows=rows, blocks=blocks, order=found)
        undo = say("numerics.reorder_blocks", rows=rows, blocks=blocks, order=wanted)
        yield words, undo, indices.reshape(blocks, -1)[back].ravel()
    for parts in (each for each in _divisors(total) if each <= MOST_BLOCKS):
        for groups in _divisors(total // parts):
            for shape in ((groups, parts, -1), (parts, groups, -1)):
                kind = (
                    "numerics.parts_by_group" if shape[0] == groups else "numerics.groups_by_part"
                )
                words = say(kind, rows=rows, parts=parts, groups=groups)
                undo = say("numerics.regroup_parts", rows=rows, shape=shape)
                yield words, undo, indices.reshape(shape).swapaxes(0, 1).ravel()
