"""Whether two curves diverge, at which point, and in what way."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.checks.finetuning.curves import noise, running_median
from pytest_accuracy.checks.finetuning.logs.log import Floats
from pytest_accuracy.checks.finetuning.metric_names import UNBOUNDED, words
from pytest_accuracy.numerics.thresholds import (
    EVALUATION_LOSS_SHARES,
    FIRST_LOSS_SHARE,
    LOSS_SHARE,
    LOWEST_LOSS_LEVEL,
    ONE_POINT,
    SAME_START,
    SCATTER_OVER_NOISE,
    SCATTER_SIGMAS,
    SCORE_GAP,
    SCORE_GAP_ON_OTHER_BATCHES,
)
from pytest_accuracy.results.finetuning import Shape
from pytest_accuracy.settings import Tolerance


class Onset(NamedTuple):
    """How and where two curves start to differ."""

    shape: Shape
    point: int
    """An index into the aligned steps."""


@dataclass
class Aligned:
    """One series of both logs, at the steps that they have in common."""

    name: str
    steps: Floats
    baseline: Floats
    target: Floats

    @cached_property
    def gap(self) -> Floats:
        """Infinite where the target's value is not finite."""
        return np.where(np.isfinite(self.target), self.target - self.baseline, np.inf)

    @cached_property
    def finite_gap(self) -> Floats:
        return np.where(np.isfinite(self.gap), self.gap, 0)

    @cached_property
    def level(self) -> Floats:
        """The size that limits are a share of. It has a floor, for a loss that nears zero."""
        size = np.abs(self.baseline)
        return np.asarray(np.maximum(size, LOWEST_LOSS_LEVEL * size.max() or 1e-12))

    @cached_property
    def limit(self) -> Floats:
        return np.append(FIRST_LOSS_SHARE * self.level[0], LOSS_SHARE * self.level[1:])

    @cached_property
    def scatter(self) -> Floats:
        """The gap's noise at each point: zero where both runs saw the same batches.

        It is never more than the baseline's own noise explains, so a target that alone is noisy
        fails.
        """
        gap, size, most = self.finite_gap, len(self.steps), SCATTER_OVER_NOISE
        segments = np.array_split(np.arange(size), max(1, min(size // 40, 10)))
        local = np.concatenate([
            np.full(len(part), min(noise(gap[part]), most * noise(self.baseline[part])))
            for part in segments
        ])  # fmt: skip
        # Noise may be a share of the loss, and so largest at the start.
        trend = running_median(self.level, 2)
        share = min(noise(gap / trend), most * noise(np.log(self.level)))
        scatter = np.maximum(local, share * trend)
        # Where the first steps agree, the batches are the same, and later scatter is a real gap.
        same_start = (np.abs(self.gap[:5]) < SAME_START * scatter[:5]).all()
        is_small = (SCATTER_SIGMAS * scatter < self.limit).all()
        return np.zeros(size) if same_start or is_small else scatter

    @property
    def scatter_share(self) -> float:
        return float(np.median(self.scatter / self.level))

    @property
    def window(self) -> int:
        """How many points are averaged to see through the scatter."""
        return int(np.clip(len(self.steps) // 20, 1, 25)) * 2 + 1 if self.scatter.any() else 1


def gap_beyond(pair: Aligned, tolerance: str | Tolerance) -> Onset | None:
    """For a stated tolerance, or "exact"."""
    rtol, atol = (0, 0) if isinstance(tolerance, str) else (tolerance.rtol, tolerance.atol)
    return _shape(pair, np.abs(pair.gap) > (atol or 0) + (rtol or 0) * np.abs(pair.baseline))


def loss_gap(pair: Aligned) -> Onset | None:
    allowed, width = SCATTER_SIGMAS * pair.scatter, pair.window
    mean = np.convolve(pair.finite_gap, np.ones(width) / width, "same")
    lasting = np.abs(mean) > np.maximum(pair.limit, allowed / math.sqrt(width))
    alone = np.abs(pair.gap) > np.maximum(pair.limit, ONE_POINT * allowed)
    return _shape(pair, lasting | alone, width, float(np.median(pair.scatter)))


def evaluation_gap(pair: Aligned, scatter_share: float) -> Onset | None:
    """`scatter_share` is the training loss's: the noisier its batches, the more two runs differ."""
    if pair.name == "eval_loss" and not scatter_share:
        return loss_gap(pair)
    if "loss" in words(pair.name) and scatter_share:
        limit = np.clip(scatter_share, *EVALUATION_LOSS_SHARES) * pair.level
    else:
        scale = pair.level if UNBOUNDED & set(words(pair.name)) else np.maximum(pair.level, 1)
        limit = scale * (SCORE_GAP_ON_OTHER_BATCHES if scatter_share else SCORE_GAP)
    # Early scores move fast and by chance. What counts is where the runs end up.
    closing = slice(-max(1, len(pair.steps) // 3), None)
    # A score on the training batches is as noisy as they are.
    by_chance = SCATTER_SIGMAS * noise(pair.baseline) * pair.name.startswith("train_")
    ends_near = abs(pair.gap[-1]) <= max(ONE_POINT * limit[-1], ONE_POINT * by_chance)
    most = max(limit[closing].mean(), by_chance / math.sqrt(len(limit[closing])))
    if ends_near and abs(pair.gap[closing].mean()) <= most:
        return None
    return _shape(pair, np.abs(pair.gap) > limit)


def _shape(
    pair: Aligned, outside: NDArray[np.bool_], width: int = 1, scatter: float = 0.0
) -> Onset | None:
    if not outside.any():
        return None
    first = int(outside.argmax())
    if not np.isfinite(pair.gap[first]):
        return Onset("sudden" if first else "first_step", first)
    gap = np.where(np.isfinite(pair.gap), pair.gap, pair.gap[first])

    def before(index: int) -> float:
        return float(gap[max(0, index - width) : index].mean())

    def after(index: int) -> float:
        return float(gap[index : index + width].mean())

    # Noise may hide an offset at first. The mean of the opening points still shows it.
    if first == 0 or (scatter and first < 2 * width and after(0) / (after(first) or 1) > 0.7):
        return Onset("first_step", 0)
    # With noise the step lies within a window of where it was noticed: take the sharpest.
    near = range(max(1, first - width + 1), min(len(gap), first + width))
    jump = max(near, key=lambda index: abs(after(index) - before(index)))
    ahead = np.abs(running_median(gap, width // 2)[jump : jump + 4 * width]).max()
    # A jump is most of the gap that follows, clear of the noise, and dwarfs what had built up.
    least = max(0.6 * ahead, 4 * scatter / math.sqrt(width), 2 * abs(before(jump)))
    is_sudden = abs(after(jump) - before(jump)) > least
    return Onset("sudden", jump) if is_sudden else Onset("drifting", first)
