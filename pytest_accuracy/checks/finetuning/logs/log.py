"""A training log as named series over one axis of steps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.checks.finetuning.logs.names import STEPS
from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.messages import say, sentences

Floats = NDArray[np.float64]
Record = tuple[int, Mapping[str, object]]
"""Its line in the file, and its values under the names that the file uses."""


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
    replaced: Floats = field(default_factory=lambda: np.empty(0))
    """The losses at steps that were run again, which are left out."""
    without_step: int = 0
    """How many losses were left out for having no step, where the others have one."""
    further_losses: list[str] = field(default_factory=list)
    """Training losses that are not known to be part of "loss", as a GAN has them."""
    sources: dict[str, str] = field(default_factory=dict)
    """What the file calls each series."""
    skipped: dict[str, Floats] = field(default_factory=dict)
    """The file's other names, with their numbers."""

    def __getitem__(self, name: str) -> Series:
        return self.series.get(name, Series())

    def when(self, step: float) -> str:
        """Such as "step 40 (epoch 2)"."""
        place = say(f"finetuning.common.{self.unit}", number=step)
        epochs = self["epoch"].finite()
        if not epochs or self.unit == "epoch":
            return place
        return say("finetuning.common.with_epoch", place=place, epoch=round(epochs.at(step), 2))

    def account(self) -> str:
        """How the file was read."""
        clock = self.sources.get(self.unit)
        axis = (
            say("finetuning.reading.by", name=clock)
            if clock
            else say("finetuning.reading.in_order")
        )
        parts = [say("finetuning.reading.axis", file=self.path.name, axis=axis)]
        for name in ("loss", "eval_loss"):
            if self[name]:
                source = self.sources.get(name, name)
                parts.append(say(f"finetuning.reading.{name}", name=source, count=len(self[name])))
        known = ("loss", "eval_loss", "epoch", *STEPS)
        if others := [key for name, key in self.sources.items() if name not in known]:
            parts.append(say("finetuning.reading.others", names=listing(others)))
        if self.skipped:
            parts.append(say("finetuning.reading.skipped", names=listing(self.skipped)))
        if self.without_step:
            parts.append(say("finetuning.reading.without_step", count=self.without_step))
        return sentences(*parts)
