"""A few numbers that stand for a tensor, from which its distance to another can be estimated."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pytest_accuracy.numerics.difference import Difference, masked_positions
from pytest_accuracy.numerics.dtypes import Array, dtype_named, widen
from pytest_accuracy.numerics.thresholds import MASKED
from pytest_accuracy.numerics.values import Value, raw_bytes

# These are part of the stored format: with others, no compact recording could be read.
BUCKETS = 32
COLUMNS = 4093  # A prime, so that an error in one channel spreads over all the columns.
STATISTICS = 5
ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the elements that are finite and not masked; the others count as 0."""

    largest: float
    smallest: float
    mean: float
    norm: float
    not_finite: float = 0
    sketch: Array | None = None
    """Sums under random signs. Two sketches are about as far apart as their tensors."""

    def as_array(self) -> Array:
        assert self.sketch is not None
        figures = [self.largest, self.smallest, self.mean, self.norm, self.not_finite]
        return np.concatenate([figures, self.sketch])

    @classmethod
    def from_array(cls, array: Array) -> Summary:
        largest, smallest, mean, norm, not_finite = array[:STATISTICS].tolist()
        return cls(largest, smallest, mean, norm, not_finite, array[STATISTICS:])


@dataclass(frozen=True, eq=False)
class Summarised(Value):
    """`read` gives one typical value throughout, which serves to pair tensors and for no more."""

    summary: Summary
    digest: str | None = None

    @classmethod
    def standing_for(
        cls, shape: tuple[int, ...], dtype: str, summary: Summary, digest: str | None = None
    ) -> Summarised:
        spread = summary.norm / math.sqrt(math.prod(shape) or 1)
        typical = spread + abs(summary.mean) + (summary.largest - summary.smallest) / 8
        with np.errstate(all="ignore"):
            element = np.asarray(typical).astype(dtype_named(dtype))
        return cls(shape, dtype, lambda: np.broadcast_to(element, shape), summary, digest)


def digest_of(array: Array) -> str:
    return hashlib.sha256(raw_bytes(array)).hexdigest()[:16]


def summarised(value: Value) -> Summarised:
    if isinstance(value, Summarised):
        return value
    array = value.read()
    return Summarised.standing_for(value.shape, value.dtype, _summary(array), digest_of(array))


def _summary(array: Array) -> Summary:
    flat = (widen(array) if array.dtype.kind == "c" else array).reshape(-1)
    with np.errstate(all="ignore"):
        if flat.size and float(flat.min()) <= MASKED:
            flat = np.where(masked_positions(exact := widen(flat)), 0, exact)
        signs = _signs(b"rows", flat.size // COLUMNS + 1)
        columns, parts = np.zeros(COLUMNS), []
        for start in range(0, flat.size or 1, ROWS_AT_ONCE * COLUMNS):
            part = widen(flat[start : start + ROWS_AT_ONCE * COLUMNS])
            is_finite = np.isfinite(part)
            part = np.where(is_finite, part, 0) if part.size else np.zeros(1)
            parts.append((part.max(), part.min(), part.sum(), (part**2).sum(), (~is_finite).sum()))
            rows = _in_rows(part, COLUMNS)
            columns += np.einsum("i,ij->j", signs[start // COLUMNS :][: len(rows)], rows)
    highs, lows, sums, squares, not_finite = np.array(parts).T
    return Summary(
        float(highs.max()),
        float(lows.min()),
        float(sums.sum()) / (flat.size or 1),
        math.sqrt(squares.sum()),
        float(not_finite.sum()),
        _in_rows(columns * _signs(b"columns", COLUMNS), BUCKETS).sum(0),
    )


def _in_rows(flat: Array, width: int) -> Array:
    return np.concatenate([flat, np.zeros(-flat.size % width)]).reshape(-1, width)


@lru_cache(64)
def _signs(seed: bytes, count: int) -> Array:
    """From a hash, since NumPy does not promise that its generators stay as they are."""
    return 1.0 - 2.0 * (np.frombuffer(hashlib.shake_256(seed).digest(count), np.uint8) & 1)


def estimated_difference(expected: Summarised, actual: Summarised, in_order: bool) -> Difference:
    """`in_order`: both hold their elements in one order. If not, only the statistics compare."""
    if math.prod(expected.shape) != math.prod(actual.shape):
        return Difference(math.inf, problem="shape")
    one, other = expected.summary, actual.summary
    if one.not_finite != other.not_finite:
        return Difference(math.inf, problem="nan")
    if expected.digest and (expected.digest, expected.dtype) == (actual.digest, actual.dtype):
        return Difference(0.0)
    if not one.norm:
        return Difference(float(other.norm > 0))
    if in_order and one.sketch is not None and other.sketch is not None:
        return Difference(float(np.linalg.norm(one.sketch - other.sketch)) / one.norm)
    extreme = max(abs(one.largest), abs(one.smallest)) or 1.0
    shares = (
        abs(one.norm - other.norm) / one.norm,
        abs(one.mean - other.mean) * math.sqrt(math.prod(expected.shape)) / one.norm,
        abs(one.largest - other.largest) / extreme,
        abs(one.smallest - other.smallest) / extreme,
    )
    return Difference(max(shares))
