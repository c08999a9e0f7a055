"""What a top-k, a sort or an argmax chose from its scores."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.thresholds import MASKED


@dataclass(frozen=True)
class Choice:
    axis: int | None
    """None for a choice from all the scores at once."""
    sign: int
    """1 where the largest are chosen or come first, and -1 for the smallest."""

    @classmethod
    def of(cls, scores: Array, indices: Array) -> Choice | None:
        """Read from the values, since each framework passes the axis in its own way."""
        for axis in (*reversed(range(scores.ndim)), None):
            rows, chosen = cls(axis, 1)._rows(scores, indices)
            if (
                chosen is None
                or not chosen.size
                or not 0 <= chosen.min() <= chosen.max() < rows.shape[1]
            ):
                continue
            taken = np.take_along_axis(rows, chosen, 1)
            for sign in (1, -1):
                best = np.sort(sign * rows)[:, ::-1][:, : chosen.shape[1]]
                is_sort = chosen.shape == rows.shape
                if np.array_equal(
                    best, sign * taken if is_sort else np.sort(sign * taken)[:, ::-1]
                ):
                    return cls(axis, sign)
        return None

    def taken(self, scores: Array, indices: Array) -> Array:
        """The chosen scores, in the shape of the indices."""
        if self.axis is None:
            return np.asarray(scores.reshape(-1)[indices])
        kept = indices if indices.ndim == scores.ndim else np.expand_dims(indices, self.axis)
        return np.take_along_axis(scores, kept.astype(np.int64), self.axis).reshape(indices.shape)

    def tied_rows(self, scores: Array, indices: Array, others: Array, limit: float) -> Array:
        """Where two choices take the same values, but for rounding. It broadcasts to the scores."""
        one, other = self.taken(scores, indices), self.taken(scores, others)
        is_near = _are_near(one, other, scores, limit)
        if self.axis is not None and indices.ndim < scores.ndim:
            return np.expand_dims(is_near, self.axis)
        return np.asarray(is_near.all(self.axis, keepdims=self.axis is not None))

    def has_tie(self, scores: Array, indices: Array, limit: float) -> bool:
        """Whether another rounding of these scores could give another choice."""
        rows, chosen = self._rows(scores, indices)
        assert chosen is not None
        best = self.sign * np.sort(self.sign * rows)[:, ::-1][:, : chosen.shape[1] + 1]
        return bool(_are_near(best[:, :-1], best[:, 1:], scores, limit).any())

    def ranks(self, scores: Array, indices: Array) -> Array:
        """One for each score, without ties. The first that was chosen has the highest."""
        rows, chosen = self._rows(scores, indices)
        assert chosen is not None
        priority = np.zeros(rows.shape, np.int64)
        np.put_along_axis(priority, chosen, np.arange(chosen.shape[1], 0, -1), 1)
        ranks = np.argsort(np.lexsort((priority, self.sign * rows)))
        if self.axis is None:
            return ranks.reshape(scores.shape)
        return np.moveaxis(ranks.reshape(np.moveaxis(scores, self.axis, -1).shape), -1, self.axis)

    def _rows(self, scores: Array, indices: Array) -> tuple[Array, Array | None]:
        """Both with one row for each choice; None for indices that do not fit this axis."""
        if self.axis is None:
            return scores.reshape(1, -1), indices.reshape(1, 1).astype(
                np.int64
            ) if indices.size == 1 else None
        rows = np.moveaxis(scores, self.axis, -1)
        if indices.ndim == scores.ndim - 1:
            indices = np.expand_dims(indices, self.axis)
        if indices.ndim != scores.ndim or not scores.size or not indices.size:
            return rows, None
        chosen = np.moveaxis(indices, self.axis, -1).astype(np.int64)
        if chosen.shape[:-1] != rows.shape[:-1]:
            return rows, None
        return rows.reshape(-1, rows.shape[-1]), chosen.reshape(-1, chosen.shape[-1])


def _are_near(one: Array, other: Array, scores: Array, limit: float) -> Array:
    finite = np.abs(scores[np.isfinite(scores) & (scores > MASKED)])
    typical = float(np.median(finite)) if finite.size else 0.0
    with np.errstate(invalid="ignore"):
        return np.asarray((np.abs(one - other) <= limit * (np.abs(one) + typical)) | (one == other))
