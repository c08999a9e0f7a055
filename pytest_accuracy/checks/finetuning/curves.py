"""Measures of a loss curve's shape. Each comes with the curve's own noise, to be judged against."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_accuracy.checks.finetuning.logs.log import Floats, Log, Series
from pytest_accuracy.numerics.thresholds import (
    ABRUPT_ZERO,
    CLEAR_SIGMAS,
    FEWEST_LOSSES,
    LATE_START,
    LEAST_FALL,
    ONE_POINT,
    OPENING_SIGMAS,
    SPIKE_FACTOR,
    SPIKE_SIGMAS,
    STILL_FALLING,
    SWING,
)
from pytest_accuracy.results.finetuning import Curve

MOST_CHARTED = 600
# The median of |x| is this many standard deviations of a normal x.
MEDIAN_ABSOLUTE = 0.6745


def noise(values: Floats) -> float:
    """The standard deviation of one point about the trend; 0 where there are too few to tell.

    Second differences cancel a trend, and their median ignores a few spikes.
    """
    if len(values) < 5:
        return 0.0
    return float(np.median(np.abs(np.diff(values, 2)))) / (MEDIAN_ABSOLUTE * math.sqrt(6))


def running_median(values: Floats, reach: int) -> Floats:
    padded = np.pad(values, reach, mode="edge")
    return np.median(sliding_window_view(padded, 2 * reach + 1), axis=1)


def finite_losses(log: Log) -> Series:
    """The training loss, without what is not finite or was logged as 0 for being so."""
    loss = log["loss"]
    return loss.where(np.isfinite(loss.values) & ~masked_nans(log))


def masked_nans(log: Log) -> np.typing.NDArray[np.bool_]:
    """The Trainer logs a NaN loss as exactly 0. A loss that converges to 0 gets there slowly."""
    loss, norms = log["loss"], log["grad_norm"]
    zero = loss.values == 0
    real = loss.where(np.isfinite(loss.values) & ~zero)
    broken_norm = np.isin(loss.steps, norms.steps[~np.isfinite(norms.values)])
    if not real:
        return zero & broken_norm
    before = real.values[np.maximum(np.searchsorted(real.steps, loss.steps) - 1, 0)]
    abrupt = np.abs(before) > ABRUPT_ZERO * abs(real.values[0])
    stuck = (loss.steps > real.steps[-1]) & (zero[-2:].sum() == 2) & (not norms)
    return zero & abrupt & (broken_norm | stuck)


@dataclass(frozen=True)
class Descent:
    """How far a loss came down."""

    loss: Series
    start: float
    end: float
    error: float
    """The standard error of `start - end`."""
    halves: tuple[float, float]
    """The drop over each half of the run. The halves have equal sums of learning rates."""
    from_the_start: bool
    """The log begins where the run does, and not at a later resume."""

    @property
    def share(self) -> float:
        return (self.start - self.end) / self.start

    @property
    def still_falling(self) -> bool:
        """Whether the loss falls nearly as fast in the second half as in the first."""
        first, second = self.halves
        least = max(CLEAR_SIGMAS * self.error, LEAST_FALL * self.start)
        return second > max(STILL_FALLING * first, least)


def measure_descent(log: Log, loss: Series) -> Descent | None:
    values, size = loss.values, len(loss)
    # Shares of a loss mean nothing where it can be negative, as in reinforcement learning.
    if size < FEWEST_LOSSES or (values < 0).any() or not values[0]:
        return None
    spread, tail = noise(values), max(1, size // 5)
    end = float(values[-tail:].mean())
    # The mean of many opening points has less noise, but the loss may move fast within them.
    # If the mean of fewer points differs from it by more than noise, that one is the start.
    many = max(1, size // 10)
    openings = {w: float(values[:w].mean()) for w in (1, 3, 10, 30, many) if w <= many}
    noisy = OPENING_SIGMAS * spread
    distinct = (w for w, mean in openings.items() if abs(mean - openings[many]) > noisy / w**0.5)
    head = min(distinct, default=many)
    start = openings[head]
    middle = int(np.clip(np.searchsorted(rate_spent(log, loss.steps), 0.5), 1, size - 2))
    reach = min(size // 20, middle)
    halfway = float(values[middle - reach : middle + reach + 1].mean())
    # Steps that start again with each epoch do not show that a run was resumed.
    epochs = log["epoch"].finite().values
    is_resumed = bool(len(epochs) and epochs[0] > max(1.5, LATE_START * epochs[-1]))
    return Descent(
        loss=loss,
        start=start,
        end=end,
        error=spread * math.sqrt(1 / head + 1 / tail),
        halves=(start - halfway, halfway - end),
        from_the_start=bool(loss.steps[0] <= LATE_START * loss.steps[-1]) and not is_resumed,
    )


def rate_spent(log: Log, steps: Floats) -> Floats:
    """The share of all the run's learning rate that has been applied by each of these steps."""
    rates = log["learning_rate"].finite()
    if len(rates) < FEWEST_LOSSES or not (rates.values > 0).any():
        return steps / (steps[-1] or 1)
    total = np.cumsum(np.maximum(rates.values, 0) * np.gradient(rates.steps))
    return np.interp(steps, rates.steps, total / total[-1])


@dataclass(frozen=True)
class Turn:
    """A curve's lowest segment, and the higher level at which it ends."""

    step: float
    lowest: float
    end: float


def find_turn(curve: Series, least_share: float, least_rise: float) -> Turn | None:
    """A rise that lasts to the end and is more than the lowest of so many noisy points explains."""
    if len(curve) < 2:
        return None
    width = max(1, len(curve) // 20)
    smooth = running_median(curve.values, min(width // 2, 25))
    lowest = int(smooth.argmin())
    after = curve.values[lowest + 1 :]
    if not len(after):
        return None
    last = after[-max(1, min(len(after) // 3, 2 * width)) :]
    turn = Turn(float(curve.steps[lowest]), float(smooth[lowest]), float(np.median(last)))
    luck = math.sqrt(2 * math.log(len(curve)) / min(width, 51)) + CLEAR_SIGMAS / math.sqrt(
        len(last)
    )
    # One point, or a rise that is not steady, must show more.
    steady = len(after) > 1 and (len(curve) >= 8 or bool((np.diff(after) > 0).all()))
    limit = max(
        luck * noise(curve.values[len(curve) // 4 :]),
        least_share * (1 if steady else ONE_POINT) * abs(turn.lowest),
        least_rise,
    )
    return turn if turn.end - turn.lowest > limit else None


def find_spikes(descent: Descent) -> Series:
    """The peak of each excursion far above the loss around it.

    The losses of single batches vary by a factor and not by an amount, so this works in logs.
    """
    loss = descent.loss
    logs = np.log(np.maximum(loss.values, 1e-4 * descent.start))
    level = running_median(logs, int(np.clip(len(loss) // 10, 2, 10)))
    segments = np.array_split(logs, int(np.clip(len(loss) // 50, 1, 20)))
    local = np.concatenate([np.full(len(part), noise(part)) for part in segments])
    by_chance = SPIKE_SIGMAS * np.maximum(local, noise(logs))
    stands_out = logs - level > np.maximum(by_chance, math.log(SPIKE_FACTOR))
    high = np.flatnonzero(stands_out & (loss.values - np.exp(level) > SWING * descent.start))
    episodes = np.split(high, np.flatnonzero(np.diff(high) > 1) + 1)
    peaks = [episode[loss.values[episode].argmax()] for episode in episodes if len(episode)]
    return Series(loss.steps[peaks], loss.values[peaks])


def for_chart(name: str, curve: Series, side: str | None = None) -> Curve:
    """A long curve keeps each segment's extremes, so that a spike or a NaN survives."""
    if len(curve) > MOST_CHARTED:
        keep = np.zeros(len(curve), bool)
        for segment in np.array_split(np.arange(len(curve)), MOST_CHARTED // 2):
            values = curve.values[segment]
            keep[segment[[values.argmin(), values.argmax()]]] = True
        keep[[0, -1]] = True
        curve = curve.where(keep)
    return Curve(name=name, side=side, steps=curve.steps.tolist(), values=curve.values.tolist())
