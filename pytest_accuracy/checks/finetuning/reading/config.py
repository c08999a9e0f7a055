"""The training settings that a diagnosis weighs, wherever a file keeps them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from pytest_accuracy.checks.finetuning.logs.log import Log, Series
from pytest_accuracy.checks.finetuning.reading.fields import Fields
from pytest_accuracy.numerics.thresholds import STRAIGHT_DECAY

# Only these are ever read, so a token or a password beside them can't reach a report.
SPELLINGS = {
    "base_model": ("base_model", "base_model_name_or_path", "model_name_or_path"),
    "method": ("method", "stage"),
    "epochs": ("epochs", "num_train_epochs", "num_epochs"),
    "learning_rate": ("learning_rate", "lr"),
    "batch_size": ("batch_size", "per_device_train_batch_size", "train_batch_size"),
    "gradient_accumulation_steps": ("gradient_accumulation_steps",),
    "warmup_ratio": ("warmup_ratio",),
    "weight_decay": ("weight_decay",),
    "max_seq_length": ("max_seq_length", "max_length", "cutoff_len"),
    "lora_r": ("lora.r", "lora_r", "lora_rank", "lora.rank", "r"),
    "lora_alpha": ("lora.alpha", "lora_alpha", "lora.lora_alpha"),
    "lora_dropout": ("lora.dropout", "lora_dropout", "lora.lora_dropout"),
    "seed": ("seed", "random_seed"),
    "class_weights": ("class_weights",),
    "oversample": ("oversample",),
    "exclude_rows": ("exclude_rows",),
    "early_stopping_patience": ("early_stopping_patience",),
}
NAMES = ("base_model", "method")
COLLECTIONS = ("class_weights", "oversample", "exclude_rows")
# Off where a version does not state them.
ADDITIONS = (*COLLECTIONS, "early_stopping_patience")


def keys_of(setting: str) -> list[str]:
    return [prefix + key for prefix in ("", "training.") for key in SPELLINGS[setting]]


@dataclass
class Config:
    values: dict[str, object] = field(default_factory=dict)
    inferred: dict[str, str] = field(default_factory=dict)
    """How a setting was worked out that no file states, as a key of finetuning/causes.yaml."""

    def number(self, setting: str) -> float | None:
        value = self.values.get(setting)
        return value if isinstance(value, float) else None

    @property
    def batch(self) -> float | None:
        """Rows in one update."""
        size = self.number("batch_size")
        return size and size * (self.number("gradient_accumulation_steps") or 1)

    @property
    def excluded_lines(self) -> set[int]:
        lines = self.values.get("exclude_rows")
        return {n for n in lines if isinstance(n, int)} if isinstance(lines, list) else set()

    def completed_by(self, log: Log | None) -> Config:
        """With what only the log tells: how long the run was, its peak rate and its batch."""
        logged = {"epochs": "epoch", "learning_rate": "learning_rate", "batch_size": "batch_size"}
        peaks: dict[str, object] = {
            setting: float(f"{series.values.max():.3g}")
            for setting, name in logged.items()
            if log and (series := log[name].finite())
        }
        inferred = {}
        if log and "learning_rate" in peaks and "learning_rate" not in self.values:
            rate, how = _rate_as_set(log["learning_rate"].finite())
            peaks["learning_rate"] = float(f"{rate:.3g}")
            inferred = {"learning_rate": how} if how else {}
        return Config(peaks | self.values, inferred)


def _rate_as_set(rates: Series) -> tuple[float, str | None]:
    """A log shows the schedule only at its logged steps, and the peak may lie before them."""
    steps, values = rates.steps, rates.values
    top = float(values.max())
    if (values == top).sum() > 1:
        return top, None
    if values.argmax() > 0 or len(values) < 2:
        return top, "highest"
    slopes = np.diff(values) / np.diff(steps)
    if len(values) > 2 and np.allclose(slopes, slopes[0], rtol=STRAIGHT_DECAY, atol=0):
        return float(f"{top - slopes[0] * steps[0]:.2g}"), "extrapolated"
    return top, "at_least"


def read_config(sources: Iterable[Fields]) -> Config:
    """For each setting, the first source that has it wins."""
    values: dict[str, object] = {}
    for source in sources:
        for setting in SPELLINGS:
            if setting in COLLECTIONS:
                value = source.get(*keys_of(setting)) or None
            else:
                value = (source.text if setting in NAMES else source.number)(*keys_of(setting))
            if value is not None:
                values.setdefault(setting, value)
    return Config(values)
