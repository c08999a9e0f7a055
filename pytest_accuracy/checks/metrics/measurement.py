"""One metric on both sides, before anything is judged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics import statistics
from pytest_accuracy.numerics.thresholds import SCORE_ROUNDING

Values = NDArray[np.float64]


@dataclass(kw_only=True)
class Measurement:
    name: str
    target: float
    baseline: float | None = None
    higher_is_better: bool | None = None
    """Where the source of the numbers says so."""
    size: int | None = None
    samples: tuple[Values, Values] | None = None
    """The baseline's and the target's score for each sample."""
    samples_rise_when_better: bool | None = None
    """Set where the samples' scores are not in the metric's own terms."""
    statistic: statistics.Statistic | None = None
    """The metric of chosen samples, where it is not the mean of their scores."""
    step: float | None = None
    """The least by which one sample's score can move, where the scores do not show it."""
    errors: tuple[float, float] | None = None
    """Standard errors, where the samples are not at hand."""
    ids: Sequence[str] | None = None
    slices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """For each way of slicing: every sample's slice, or its list of slices."""

    def change(self, tests: int) -> statistics.Change | None:
        """The test that fits what is known; None for bare numbers."""
        if self.baseline is None or not np.isfinite([self.baseline, self.target]).all():
            return None
        if self.statistic is not None and self.size is not None:
            step = self.step or (_step(np.concatenate(self.samples)) if self.samples else 0.0)
            return statistics.bootstrap(self.statistic, self.size, step=step, tests=tests)
        if self.samples is not None:
            return _change_of_mean(*self.samples, tests)
        if self.errors is not None and any(self.errors):
            return statistics.unpaired(self.target - self.baseline, self.errors, self.size)
        return None

    def scale(self, higher_is_better: bool | None) -> float:
        """What a drop is large against. The baseline's value alone may lie near zero."""
        value = abs(self.baseline or 0)
        if self.samples is not None and self.statistic is None:
            if not np.isin(np.concatenate(self.samples), (0, 1)).all():
                return float(np.abs(self.samples[0]).mean())
        elif not higher_is_better:
            return value
        # A share that is right or wrong: from 2 errors in 100 to 3 is a small step.
        return max(value, 1 - value)

    def losses(self, higher_is_better: bool) -> Values:
        """How much worse the target is on each sample, with rounding left out."""
        if self.samples is None:
            return np.zeros(0)
        if self.samples_rise_when_better is not None:
            higher_is_better = self.samples_rise_when_better
        return losses(*self.samples, higher_is_better)


def losses(baseline: Values, target: Values, higher_is_better: bool) -> Values:
    with np.errstate(invalid="ignore"):
        loss = baseline - target if higher_is_better else target - baseline
        loss[np.abs(loss) <= SCORE_ROUNDING * np.abs(baseline)] = 0.0
    return np.where(np.isfinite(target), loss, np.inf)


def _change_of_mean(baseline: Values, target: Values, tests: int) -> statistics.Change:
    both = np.concatenate([baseline, target])
    if np.isin(both, (0, 1)).all():
        down, up = int((target < baseline).sum()), int((target > baseline).sum())
        return statistics.mcnemar(down, up, len(target))
    return statistics.bootstrap(
        lambda rows: float(both[rows].sum()) / len(rows), len(target), step=_step(both), tests=tests
    )


def _step(scores: Values) -> float:
    """The least gap between two scores, which is the least by which a sample can move."""
    gaps = np.diff(np.unique(scores))
    return float(gaps.min() if gaps.size else abs(scores[0]))


def of_values(name: str, baseline: Any, target: Any) -> Measurement:
    """From two numbers, or two arrays of per-sample scores. The baseline may be None."""
    after = as_scores(target, say("metrics.targets_metric", name=name))
    if baseline is None:
        return Measurement(name=name, target=_mean(after), size=after.size if after.ndim else None)
    before = as_scores(baseline, say("metrics.baselines_metric", name=name))
    measurement = Measurement(name=name, baseline=_mean(before), target=_mean(after))
    if before.ndim and after.ndim:
        if len(before) != len(after):
            raise CannotCheck(
                say(
                    "metrics.score_counts_differ",
                    name=name,
                    baseline=len(before),
                    target=len(after),
                )
            )
        measurement.size, measurement.samples = len(after), (before, after)
    return measurement


def as_scores(value: Any, subject: str) -> Values:
    """One number, or a flat array of them. Every framework's tensors have `tolist`."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, list | tuple):
        plain = [item.tolist() if hasattr(item, "tolist") else item for item in plain]
    try:
        scores = np.asarray(plain)
    except ValueError:
        scores = np.asarray(None)
    if scores.dtype.kind not in "biuf":
        raise CannotCheck(say("metrics.not_scores", subject=subject, value=repr(value)[:60]))
    if scores.size == 0:
        raise CannotCheck(say("metrics.no_samples", subject=subject))
    if scores.ndim > 1 and scores.size != len(scores):
        raise CannotCheck(say("metrics.scores_not_flat", subject=subject, shape=scores.shape))
    return scores.astype(np.float64).reshape(-1 if scores.size > 1 else ())


def _mean(scores: Values) -> float:
    with np.errstate(invalid="ignore"):
        return float(scores.mean())
