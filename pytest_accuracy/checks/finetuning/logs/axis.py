"""Puts a log's points on one axis, whatever it counts and however often it starts again."""

from __future__ import annotations

import numpy as np

from pytest_accuracy.checks.finetuning.logs.blanks import EPOCH, RECORD, STEP, VALUE, Points


class Axis:
    def __init__(self, losses: Points) -> None:
        """`losses` are the points of the leading loss, in the order of the file."""
        has_step, epochs = np.isfinite(losses[:, STEP]), losses[:, EPOCH]
        self.unit = "entry"
        if 2 * has_step.sum() >= max(len(losses), 1):
            self.unit, losses = "step", losses[has_step]
        elif np.isfinite(epochs).all() and _is_one_each(epochs):
            self.unit = "epoch"
        self._records = losses[:, RECORD]
        self._offsets, self._period, self._first_epoch = np.zeros(len(losses)), 0.0, 0.0
        if self.unit == "step":
            self._unroll(losses)
            self._places = losses[:, STEP] + self._offsets
        else:
            self._places = epochs if self.unit == "epoch" else np.arange(1.0, len(losses) + 1)

    def _unroll(self, losses: Points) -> None:
        """For steps that start again with each epoch."""
        steps, epochs = losses[:, STEP], losses[:, EPOCH]
        period = steps.max() + (steps.min() == 0)
        if np.isfinite(epochs).any():
            # A line that closes an epoch names it only after its steps.
            epochs = np.nan_to_num(epochs, nan=np.nanmin(epochs) - 1)
            if ((np.diff(steps) <= 0) & (np.diff(epochs) == 1)).any():
                self._period, self._first_epoch = period, epochs.min()
                self._offsets = (epochs - epochs.min()) * period
            return
        starts = np.flatnonzero((np.diff(steps) < 0) & (steps[1:] <= steps[0])) + 1
        for start in () if _is_one_each(steps) else starts:
            if _goes_on(losses[:, VALUE], start):
                self._offsets[start:] += period

    def of(self, points: Points) -> Points:
        """A point that does not say where it is belongs to the last loss before it."""
        before = np.searchsorted(self._records, points[:, RECORD], "right")
        inherited = np.append(0.0, self._places)[before]
        if self.unit == "entry":
            return inherited
        own = points[:, STEP if self.unit == "step" else EPOCH]
        offsets = np.append(0.0, self._offsets)[before]
        if self._period:
            by_epoch = (points[:, EPOCH] - self._first_epoch) * self._period
            offsets = np.where(np.isfinite(by_epoch), by_epoch, offsets)
        return np.where(np.isfinite(own), own + offsets, inherited)


def _is_one_each(epochs: Points) -> bool:
    return len(np.unique(epochs)) == len(epochs)


def _goes_on(values: Points, start: int) -> bool:
    """In a new epoch the loss goes on from where it was. In a new run it is back at its start."""
    first, before, after = (
        np.median(part)
        for part in (
            values[: min(3, start)],
            values[max(start - 3, 0) : start],
            values[start : start + 3],
        )
    )
    with np.errstate(invalid="ignore"):
        return bool(abs(after - before) < abs(after - first))


def in_order(steps: Points, values: Points, is_loss: bool) -> tuple[Points, Points, Points]:
    """One value for each step, and the values that a restart has replaced."""
    if is_loss and len(steps):
        # Ranks or accumulated batches share a step, in any order, and any of them may be a NaN.
        starts = np.flatnonzero(np.append(True, np.diff(steps) != 0))
        with np.errstate(invalid="ignore"):
            values = np.add.reduceat(values, starts) / np.diff(starts, append=len(steps))
        steps = steps[starts]
    if _is_one_each(steps):  # Someone may have sorted the table.
        order = np.argsort(steps)
        return steps[order], values[order], np.empty(0)
    later = np.minimum.accumulate(np.append(steps, np.inf)[::-1])[::-1][1:]
    return steps[steps < later], values[steps < later], values[steps >= later]
