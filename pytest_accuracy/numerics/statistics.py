"""Paired tests: did a score move by more than chance, and how small a drop could have been seen?

Every change is the target's value minus the baseline's, and each test gives a one-sided p-value
for both directions, so nothing here knows which direction is better.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.numerics.thresholds import ALPHA, POWER

RESAMPLES = 1000
SEED = 0

Rows = NDArray[np.intp]
Statistic = Callable[[Rows], float]
"""A metric of chosen samples. Of n samples, row i is the baseline's and row n + i the target's."""

_quantile = NormalDist().inv_cdf
_Z95 = _quantile(0.975)


class Sensitivity(Protocol):
    def smallest_drop(self, alpha: float) -> float:
        """The smallest true drop that the test finds with probability POWER; inf if none."""

    def samples_needed(self, drop: float, alpha: float) -> int | None:
        """How many samples like these would show that drop."""


@dataclass(frozen=True, kw_only=True)
class Change:
    method: str
    interval: tuple[float, float]
    """Two-sided, 95%."""
    p_down: float
    p_up: float
    sensitivity: Sensitivity


def sign_test(against: int, in_favour: int) -> float:
    """The chance of so many `against` or more, were each as likely to fall the other way."""
    from scipy.special import betainc

    return float(betainc(against, in_favour + 1, 0.5)) if against else 1.0


def mcnemar(down: int, up: int, size: int) -> Change:
    """The exact test for scores of 0 or 1, from the counts of samples that flipped each way."""
    # Bonett and Price's interval keeps its coverage, and a width, when few samples flip.
    fell, rose = (down + 1) / (size + 2), (up + 1) / (size + 2)
    half = _Z95 * math.sqrt((fell + rose - (rose - fell) ** 2) / (size + 2))
    return Change(
        method="exact McNemar",
        interval=(max(rose - fell - half, -1.0), min(rose - fell + half, 1.0)),
        p_down=sign_test(down, up),
        p_up=sign_test(up, down),
        sensitivity=_Flips(size, churn=min(down, up) / size),
    )


def bootstrap(statistic: Statistic, size: int, *, step: float = 0.0, tests: int = 1) -> Change:
    """A seeded paired bootstrap of any metric. `step` is the least by which one sample's score
    can move, and `tests` is how many p-values will be corrected together."""
    random = np.random.default_rng(SEED)
    # The smallest p-value must stay well below what the correction asks of it.
    resamples = max(RESAMPLES, math.ceil(10 * tests / ALPHA))
    draws = _draws(random, size, size, resamples)
    changes = _finite([statistic(rows + size) - statistic(rows) for rows in draws])
    p_down, p_up = _share(changes >= 0), _share(changes <= 0)
    if min(p_down, p_up) <= ALPHA:
        # Alone, a bootstrap rejects far too often when few samples differ. Swapping the sides
        # at random is exact at any size, so it has to agree.
        rows = np.arange(size)
        seen = statistic(rows + size) - statistic(rows)
        swaps = (size * sides for sides in _draws(random, 2, size, resamples))
        by_chance = _finite([statistic(rows + size - s) - statistic(rows + s) for s in swaps])
        slack = 1e-9 * abs(seen)  # The same sum in another order.
        p_down = max(p_down, _share(by_chance <= seen + slack))
        p_up = max(p_up, _share(by_chance >= seen - slack))
    low, high = np.quantile(changes, [0.025, 0.975]) if changes.size else (-math.inf, math.inf)
    return Change(
        method="seeded bootstrap",
        interval=(float(low), float(high)),
        p_down=p_down,
        p_up=p_up,
        sensitivity=_Spread(size, float(changes.std()) if changes.size else math.inf, step),
    )


def unpaired(change: float, errors: tuple[float, float], size: int | None) -> Change:
    """A z-test for two summaries with standard errors, where the samples are not at hand."""
    error = math.hypot(*errors)
    p_down = NormalDist().cdf(change / error)
    return Change(
        method="unpaired z-test",
        interval=(change - _Z95 * error, change + _Z95 * error),
        p_down=p_down,
        p_up=1 - p_down,
        sensitivity=_Spread(size, error, step=0.0),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrects for several tests, so that the chance of any false alarm stays at ALPHA."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return corrected.tolist()


def enrichment(hits: int, members: int, all_hits: int, size: int) -> float:
    """Fisher's exact test: the chance that a group holds so many of the hits, or more."""
    from scipy.stats import hypergeom

    return float(hypergeom.sf(hits - 1, size, all_hits, members))


def _draws(random: np.random.Generator, below: int, size: int, count: int) -> Iterator[Rows]:
    block = max(2**18 // size, 1)  # Few calls of the generator, in bounded memory.
    for done in range(0, count, block):
        yield from random.integers(below, size=(min(block, count - done), size), dtype=np.intp)


def _finite(values: list[float]) -> NDArray[np.float64]:
    """A resample can lack a class, and then some metrics have no value."""
    array = np.array(values, float)
    return array[np.isfinite(array)]


def _share(hits: NDArray[Any]) -> float:
    """A p-value from resamples, plus its standard error, so that their luck raises no alarm."""
    share = (int(hits.sum()) + 1) / (hits.size + 1)
    return min(share + math.sqrt(share * (1 - share) / (hits.size + 1)), 1.0)


@dataclass(frozen=True)
class _Flips:
    size: int
    churn: float
    """The share of samples that flip each way without moving the score."""

    def smallest_drop(self, alpha: float) -> float:
        return _smallest_flip_drop(self.size, self.churn, alpha)

    def samples_needed(self, drop: float, alpha: float) -> int | None:
        size = _least(lambda n: _power(math.ceil(n), self.churn, drop, alpha) >= POWER, 1, 1e12)
        return math.ceil(size) if math.isfinite(size) else None


@dataclass(frozen=True)
class _Spread:
    size: int | None
    error: float
    step: float

    def smallest_drop(self, alpha: float) -> float:
        if self.size is not None and self.size < _fewest_flips(alpha):
            return math.inf
        return max(self._through_noise(alpha), self._through_steps(alpha))

    def samples_needed(self, drop: float, alpha: float) -> int | None:
        factor = max((self._through_noise(alpha) / drop) ** 2, self._through_steps(alpha) / drop)
        if self.size is None or not math.isfinite(factor):
            return None
        return max(math.ceil(self.size * factor), _fewest_flips(alpha))

    def _through_noise(self, alpha: float) -> float:
        return (_quantile(1 - alpha) + _quantile(POWER)) * self.error

    def _through_steps(self, alpha: float) -> float:
        """Two sides that agree everywhere show no noise, yet a drop needs samples that differ."""
        return self.step * _smallest_flip_drop(self.size, 0.0, alpha) if self.step else 0.0


def _fewest_flips(alpha: float) -> int:
    return math.ceil(-math.log2(alpha))


@functools.lru_cache(maxsize=1024)
def _smallest_flip_drop(size: int, churn: float, alpha: float) -> float:
    return _least(lambda drop: _power(size, churn, drop, alpha) >= POWER, 1 / size, 1.0)


def _power(size: int, churn: float, drop: float, alpha: float) -> float:
    """How often the exact test rejects, averaged over the number of samples that flip."""
    from scipy.stats import binom

    flipping = min(2 * churn + drop, 1.0)
    quantiles = binom.ppf((np.arange(200) + 0.5) / 200, size, flipping)
    flips, weights = np.unique(quantiles, return_counts=True)
    share_down = min((flipping + drop) / (2 * flipping), 1.0)
    rejects = binom.sf(binom.isf(alpha, flips, 0.5), flips, share_down)
    return float(np.average(rejects, weights=weights))


def _least(enough: Callable[[float], bool], low: float, high: float) -> float:
    """The least value that is enough, to one part in a thousand; inf if `high` is not."""
    if not enough(high):
        return math.inf
    while high > low * 1.001:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
