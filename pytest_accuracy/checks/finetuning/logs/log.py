"""A training log as named series over one axis of steps."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.checks.finetuning.metric_names import HELD_OUT, as_share, metric_name, words
from pytest_accuracy.checks.finetuning.phrases import bilingual
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import parse_number
from pytest_accuracy.results.finetuning import Text

Floats = NDArray[np.float64]
Record = tuple[str, Mapping[str, object]]
"""Its place in the file, and its values under the names that the file uses."""

MOST_SERIES = 200
SPELLINGS = {
    "step": ("step", "steps", "global_step", "current_steps", "iteration", "iter"),
    "epoch": ("epoch", "epochs"),
    "loss": ("loss", "lm_loss", "loss_step"),
    "learning_rate": ("learning_rate", "lr"),
    "grad_norm": ("grad_norm", "global_norm", "gradient_norm"),
    "batch_size": ("batch_size", "global_batch_size"),
    "overflow": ("overflow_cond", "number_of_skipped_iterations"),
    "nan_steps": ("nan_steps", "number_of_nan_iterations"),
}
NAMES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}


@dataclass(frozen=True)
class Series:
    steps: Floats = field(default_factory=lambda: np.empty(0))
    values: Floats = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.steps)

    def where(self, keep: NDArray[np.bool_]) -> Series:
        return Series(self.steps[keep], self.values[keep])

    def finite(self) -> Series:
        return self.where(np.isfinite(self.values))

    def at(self, step: float) -> float:
        return float(np.interp(step, self.steps, self.values))


@dataclass
class Log:
    path: Path
    series: dict[str, Series]
    unit: str
    """What the axis counts: "step", "epoch", or "entry" where the log has neither."""
    restarted: bool = False
    """Steps went backwards, and the points that were run again are left out."""

    def __getitem__(self, name: str) -> Series:
        return self.series.get(name, Series())

    def when(self, step: float) -> Text:
        """Such as "step 40 (epoch 2)"."""
        place = bilingual(f"common.{self.unit}", number=step)
        epochs = self["epoch"].finite()
        if not epochs or self.unit == "epoch":
            return place
        return bilingual("common.with_epoch", place=place, epoch=round(epochs.at(step), 2))


@lru_cache(maxsize=1024)
def series_name(key: str) -> str | None:
    """Our name for a column, key or tag; None for one that says nothing about learning."""
    parts = words(key)
    if {"runtime", "second", "time"}.intersection(parts):
        return None
    if HELD_OUT.intersection(parts) or "test" in parts:
        name = metric_name("_".join(part for part in parts if part not in ("lm", "value")))
        return f"eval_{name}" if HELD_OUT.intersection(parts) else f"test_{name}"
    # Only once: the Trainer's tag "train/train_loss" is the mean of the whole run.
    if prefix := next((part for part in parts if part in ("train", "training")), None):
        parts.remove(prefix)
    return NAMES.get("_".join(parts))


def build_log(path: Path, records: Iterable[Record]) -> Log:
    points: dict[str, array[float]] = defaultdict(lambda: array("d"))
    entry = 0
    for place, record in records:
        values = _numbers(record, place)
        entry += "loss" in values
        step, epoch = values.pop("step", math.nan), values.get("epoch", math.nan)
        for name, value in values.items():
            if name in points or len(points) < MOST_SERIES:
                points[name].extend((step, epoch, entry, as_share(name, value)))
    tables = {name: np.array(flat).reshape(-1, 4) for name, flat in points.items()}
    # Scores on the test split serve where there is no validation split.
    prefix = "eval_" if any(name.startswith("eval_") for name in tables) else "test_"
    tables = {name.replace(prefix, "eval_", 1): table for name, table in tables.items()}
    # With several evaluation sets, each loss carries its set's name.
    if losses := [name for name in tables if name.startswith("eval_") and name.endswith("_loss")]:
        tables.setdefault("eval_loss", tables[losses[0]])
    return _on_one_axis(path, tables)


def _numbers(record: Mapping[str, object], place: str) -> dict[str, float]:
    # The Trainer's closing row holds the mean loss of the whole run, not a point on the curve.
    if "train_runtime" in record:
        return {}
    numbers = {}
    for key, value in record.items():
        name = series_name(key)
        if not name or isinstance(value, list | dict):
            continue
        if isinstance(value, float | bool):
            numbers[name] = float(value)
            continue
        try:
            if (number := parse_number(value, f"{place}, {key}")) is not None:
                numbers[name] = number
        except CannotCheck:
            # Any key may start with "eval", such as one that names the data set.
            if name in SPELLINGS or name.endswith("loss"):
                raise
    return numbers


def _on_one_axis(path: Path, tables: dict[str, Floats]) -> Log:
    """Each table's columns are step, epoch, entry and value."""
    leading = tables.get("loss", tables.get("eval_loss", np.empty((0, 4))))
    step, epoch = leading[:, 0], leading[:, 1]
    if np.isfinite(step).any():
        unit = "step"
    elif np.isfinite(epoch).all() and (np.diff(epoch) > 0).all():
        unit = "epoch"
    else:
        unit = "entry"
    per_epoch = bool(((np.diff(step) <= 0) & (np.diff(epoch) == 1)).any())

    log = Log(path, {}, unit)
    for name, table in tables.items():
        axis = table[:, ("step", "epoch", "entry").index(unit)]
        if unit == "step" and per_epoch:
            axis = axis + (table[:, 1] - np.nanmin(epoch)) * np.nanmax(step)
        series = Series(axis, table[:, 3]).where(np.isfinite(axis))
        # A table that someone sorted newest first.
        if len(leading) > 2 and (np.diff(step) < 0).all():
            series = Series(series.steps[::-1], series.values[::-1])
        log.restarted |= name == "loss" and bool((np.diff(series.steps) < 0).any())
        # A rerun or a second rank repeats steps. The last value for each step is kept.
        later = np.minimum.accumulate(np.append(series.steps, np.inf)[::-1])[::-1][1:]
        log.series[name] = series.where(series.steps < later)
    return log
