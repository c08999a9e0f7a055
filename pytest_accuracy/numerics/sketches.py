"""Sums of a tensor's elements under random factors. They differ about as much as two tensors do.

All of this is part of the stored format: with other numbers, no compact recording could be read.
"""

from __future__ import annotations

import hashlib
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.layouts import squeezed

BUCKETS, FEW_BUCKETS, PARTS = 32, 16, 16
COLUMNS = 4093  # A prime, so that an error in one channel spreads over all the columns.
ROWS_AT_ONCE = 256
SCRAMBLERS = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB  # SplitMix64's.


class Part(NamedTuple):
    """Neighbouring rows or channels: one of up to PARTS along one axis."""

    number: int
    nonzero: int
    level: float
    """The root mean square."""
    sum: float
    """Under random factors, over the root of the number of elements."""


def figures(array: Array) -> tuple[Array, float]:
    """The statistics and the sums under signs, as one array; and one sum under real factors."""
    flat = array.reshape(-1)
    signs = _signs(b"rows", flat.size // COLUMNS + 1)
    columns, chunks = np.zeros(COLUMNS), []
    for start in range(0, flat.size or 1, ROWS_AT_ONCE * COLUMNS):
        chunk = widen(flat[start : start + ROWS_AT_ONCE * COLUMNS])
        is_finite = np.isfinite(chunk)
        chunk = np.where(is_finite, chunk, 0) if chunk.size else np.zeros(1)
        chunks.append((chunk.max(), chunk.min(), chunk.sum(), (chunk**2).sum(), (~is_finite).sum()))
        rows = _in_rows(chunk, COLUMNS)
        columns += np.einsum("i,ij->j", signs[start // COLUMNS :][: len(rows)], rows)
    highs, lows, sums, squares, not_finite = np.array(chunks).T
    mean, norm = sums.sum() / (flat.size or 1), math.sqrt(squares.sum())
    sketch = _in_rows(columns * _signs(b"columns", COLUMNS), BUCKETS).sum(0)
    check = float((columns * _factors(b"check", COLUMNS)).sum())
    return np.concatenate([[highs.max(), lows.min(), mean, norm, not_finite.sum()], sketch]), check


def small(flat: Array) -> tuple[float, ...]:
    return tuple(_in_rows(flat * _factors(b"small", flat.size), FEW_BUCKETS).sum(0).tolist())


def of_labels(integers: Array) -> tuple[float, ...]:
    """Each value stands for a random number, so that all wrong values are equally far off."""
    bits = integers.view(np.uint64) + np.uint64(1)
    for scrambler in SCRAMBLERS:
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(scrambler)
    return tuple(round(each, 1) for each in small((bits / 2.0**64 - 0.5) * math.sqrt(12)))


def parts(array: Array) -> tuple[Part, ...]:
    found, shape, is_set = [], squeezed(array.shape) if array.size else (), array != 0
    for axis, length in enumerate(shape):
        block = array.reshape(math.prod(shape[:axis]), length, -1)
        before, after = _factors(b"before", len(block)), _factors(b"after", block.shape[2])
        slices = (
            np.full(length, array.size // length),
            is_set.reshape(block.shape).sum((0, 2)),
            np.einsum("ijk,ijk->j", block, block, dtype=np.float64),
            np.einsum("ijk,i,k->j", block, before, after) * _factors(b"along", length),
        )
        group = np.arange(length) * min(PARTS, length) // length
        totals = zip(*(np.bincount(group, each) for each in slices), strict=True)
        for number, (size, count, squares, total) in enumerate(totals, axis * PARTS):
            level, total = math.sqrt(squares / size), total / math.sqrt(size)
            found.append(Part(number, int(count), float(f"{level:.2g}"), float(f"{total:.6g}")))
    return tuple(found)


def _in_rows(flat: Array, width: int) -> Array:
    return np.concatenate([flat, np.zeros(-flat.size % width)]).reshape(-1, width)


@lru_cache(64)
def _signs(seed: bytes, count: int) -> Array:
    """From a hash, since NumPy does not promise that its generators stay as they are."""
    return 1.0 - 2.0 * (np.frombuffer(hashlib.shake_256(seed).digest(count), np.uint8) & 1)


def _factors(seed: bytes, count: int) -> Array:
    """Of either sign, and from 0.5 to 1.5 in size. They repeat after COLUMNS."""
    length = min(count, COLUMNS)
    shares = np.frombuffer(hashlib.shake_256(seed).digest(4 * length), "<i4") / 2.0**31
    return np.resize(shares + np.copysign(0.5, shares), count)
