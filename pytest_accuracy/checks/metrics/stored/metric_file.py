"""The contents of a metric file, and how one metric of two such files is paired."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from pytest_accuracy.checks.metrics.measurement import Measurement, of_values
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import count

MOST_ROWS = 1_000_000


@dataclass
class Samples:
    scores: dict[str, float] = field(default_factory=dict)
    """By the sample's id."""
    slices: dict[str, list[str]] = field(default_factory=dict)

    def add(self, sample: str, score: float, place: str) -> None:
        if sample in self.scores:
            raise CannotCheck(say("metrics.sample_repeated", place=place, name=sample))
        self.scores[sample] = score


@dataclass
class MetricFile:
    values: dict[str, float | Samples] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    directions: dict[str, bool] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    """How the run was set up. Where two runs differ here, they measured different things."""
    prompts: dict[tuple[str, str], str] = field(default_factory=dict)
    """The hash of the prompt, by task and sample."""
    skipped: dict[str, object] = field(default_factory=dict)
    """What the file gives as a metric, and cannot be judged as one."""


def side_by_side(name: str, baseline: MetricFile, target: MetricFile) -> Measurement:
    before, after = baseline.values[name], target.values[name]
    if isinstance(before, Samples) and isinstance(after, Samples):
        if unpaired := sorted(before.scores.keys() ^ after.scores.keys()):
            raise CannotCheck(
                say(
                    "metrics.sample_ids_differ",
                    name=name,
                    baseline=len(before.scores),
                    target=len(after.scores),
                    ids=count(len(unpaired), "id"),
                    example=unpaired[0],
                )
            )
        ids = list(before.scores)
        in_order = (np.array([side.scores[sample] for sample in ids]) for side in (before, after))
        measurement = of_values(name, *in_order)
        measurement.ids, measurement.slices = ids, before.slices
    else:
        measurement = of_values(name, _mean(before), _mean(after))
        measurement.size = target.sizes.get(name)
        if name in baseline.errors and name in target.errors:
            measurement.errors = (baseline.errors[name], target.errors[name])
    measurement.higher_is_better = baseline.directions.get(name)
    return measurement


def _mean(value: float | Samples) -> float:
    return float(np.mean(list(value.scores.values()))) if isinstance(value, Samples) else value
