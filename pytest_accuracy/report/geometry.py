"""Where a chart's marks go, in percent of its area, so that the page can stretch it freely."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytest_accuracy.report.blocks import HeatMap, Intervals, LineChart, Series, is_finite, show
from pytest_accuracy.results.causes import COUNTS, Experiment, Figure

TICKS = 5
LARGEST = 1e300
"""Differences between larger values would overflow."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    """Both are exponents of ten on a log axis, where zero sits at the very start."""
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    def at(self, value: float) -> float:
        if self.log and value <= 0:
            return 0.0
        position = math.log10(value) if self.log else value
        share = (position - self.low) / (self.high - self.low)
        return round(100 * min(max(share, 0.0), 1.0), 2)


def _finite(values: Iterable[Figure]) -> list[float]:
    return [min(max(value, -LARGEST), LARGEST) for value in values if is_finite(value)]


def linear_axis(values: Iterable[Figure], *, tight: bool = False) -> Axis:
    """Ends on round numbers, or with `tight` on the data, with whole numbers as ticks."""
    known = _finite(values) or [0]
    low, high = min(known), max(known)
    if high - low <= max(abs(high) * 1e-9, 1 / LARGEST):
        pad = abs(high) / 10 if abs(high) > 1 / LARGEST else 1
        low, high = low - pad, high + pad
    unit = 10.0 ** math.floor(math.log10((high - low) / TICKS))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times * TICKS >= high - low)
    if tight and all(value == int(value) for value in known):
        step = max(step, 1)
    if not tight:
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    steps = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return Axis(low, high, [(n * step, f"{n * step:.6g}".replace("e-0", "e-")) for n in steps])


def log_axis(values: Iterable[Figure]) -> Axis:
    known = _finite(values)
    powers = [math.log10(max(value, 1 / LARGEST)) for value in known if value > 0] or [0]
    low = math.floor(min(powers))
    high = max(math.ceil(max(powers)), low + 1)
    stride = math.ceil((high - low) / (TICKS + 2))
    ticks = [
        (10.0**power, f"1e{power}" if power else "1") for power in range(high, low - 1, -stride)
    ]
    if any(value <= 0 for value in known):
        return Axis(low - stride, high, [*ticks, (0, "0")], log=True)
    return Axis(low, high, ticks, log=True)


class Plot:
    """A line chart, laid out."""

    def __init__(self, chart: LineChart) -> None:
        self._chart = chart
        points = [point for series in chart.series for point in _points(series)]
        xs = [x for x, _ in points] + [mark.x for mark in chart.marks]
        self.x = linear_axis(xs, tight=True)
        self.y = (log_axis if chart.log else linear_axis)(y for _, y in points)

    def path(self, series: Series) -> str:
        """SVG's `d`. Each segment starts with a line of no length, so a lone point shows too."""
        parts, is_joined = [], False
        for x, y in _points(series):
            if is_finite(y):
                place = f"{self.x.at(x):g} {100 - self.y.at(y):.4g}"
                parts.append(f"L{place}" if is_joined else f"M{place}h0")
            is_joined = is_finite(y) and series.style != "dots"
        return "".join(parts)

    def crosses(self, series: Series) -> list[tuple[float, float]]:
        places = ((self.x.at(x), self.y.at(y) if is_finite(y) else 100) for x, y in _points(series))
        return list(dict.fromkeys(places))

    def readings(self) -> list[tuple[float, str]]:
        """For each x, from the left: its place, and its name and values with tabs between."""
        values: dict[float, list[str]] = defaultdict(lambda: [""] * len(self._chart.series))
        for column, series in enumerate(self._chart.series):
            for x, y in _points(series):
                if y is not None or series.style == "crosses":
                    values[x][column] = "NaN/Inf" if y is None else show(y)
        names = self._chart.names or {}
        return [
            (self.x.at(x), "\t".join([names.get(x, show(x)).replace("\t", " "), *values[x]]))
            for x in sorted(values)
        ]


def _points(series: Series) -> list[tuple[float, Figure]]:
    xs = range(len(series.y)) if series.x is None else series.x
    return [(x, y) for x, y in zip(xs, series.y, strict=True) if is_finite(x)]


def heat_axes(heat: HeatMap) -> list[Axis]:
    """The scale of its colour; with a limit, also that of the colour for what is over it."""
    values = _finite(cell for row in heat.cells for cell in row)
    if heat.limit is None:
        low, high = min([0, *values]), max([0, *values])
        return [Axis(low, high if high > low else low + 1, [(low, show(low)), (high, show(high))])]
    ends = (heat.limit / 1000, heat.limit, max([10 * heat.limit, *values]))
    return [
        Axis(math.log10(low), math.log10(high), [(low, show(low)), (high, show(high))], log=True)
        for low, high in pairwise(ends)
    ]


def bar_axis(values: Iterable[Figure]) -> Axis:
    return Axis(0, max(map(abs, _finite(values)), default=0) or 1, [])


def interval_axis(block: Intervals) -> Axis:
    ends = (end for row in block.rows for end in (row.low, row.value, row.high))
    return linear_axis([block.reference, *ends])


def experiment_axis(experiment: Experiment) -> Axis:
    """A log axis starts a power of ten early, so that the smallest bar still has a length."""
    values = [experiment.before, experiment.after, experiment.limit]
    if experiment.unit in COUNTS:
        return bar_axis(values)
    axis = log_axis(values)
    return Axis(axis.low - 1, axis.high, [], log=True)
