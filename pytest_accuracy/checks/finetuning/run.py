"""Everything that is known of one run, and what follows directly from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_accuracy.checks.finetuning.curves import Descent, finite_losses, measure_descent
from pytest_accuracy.checks.finetuning.logs.log import Log, Series
from pytest_accuracy.checks.finetuning.metric_names import (
    OVERLAPS,
    USUAL,
    as_share,
    direction,
    words,
)
from pytest_accuracy.checks.finetuning.reading.config import Config
from pytest_accuracy.checks.finetuning.reading.rows import Split
from pytest_accuracy.checks.finetuning.reading.scores import Scores
from pytest_accuracy.checks.finetuning.reading.task import Task
from pytest_accuracy.checks.finetuning.word_model import WordModel, fit_word_model
from pytest_accuracy.numerics.thresholds import AVERAGE_ROUNDING


@dataclass
class Version:
    name: str | None = None
    parent: str | None = None
    config: Config = field(default_factory=Config)
    scores: Scores = field(default_factory=Scores)
    train_rows: int | None = None
    class_rows: dict[str, int] = field(default_factory=dict)
    data_hash: str | None = None
    stated_changes: list[str] = field(default_factory=list)


@dataclass
class Run:
    path: Path
    task: Task
    version: Version
    versions: dict[str, Version] = field(default_factory=dict)
    fallback_config: Config = field(default_factory=Config)
    """Settings from files that are not the version's own."""
    log: Log | None = None
    train: Split | None = None
    held_out: list[Split] = field(default_factory=list)
    """The validation split, then the test split."""
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def config(self) -> Config:
        stated = Config(self.fallback_config.values | self.version.config.values)
        return stated.completed_by(self.log)

    @property
    def scores(self) -> Scores:
        return self.version.scores

    @property
    def parent(self) -> Version | None:
        return self.versions.get(self.version.parent or "")

    def series(self, name: str) -> Series:
        return self.log[name].finite() if self.log else Series()

    @property
    def metric_names(self) -> list[str]:
        names = list(self.scores.metrics)
        if self.log:
            names += [n.removeprefix("eval_") for n in self.log.series if n.startswith("eval_")]
        return list(dict.fromkeys(names))

    @cached_property
    def metric(self) -> str | None:
        known = (n for n in USUAL if n in self.scores.metrics or self.series(f"eval_{n}"))
        return self.task.metric or next(known, None)

    @cached_property
    def score(self) -> float | None:
        if self.metric in self.scores.metrics:
            return self.scores.metrics[self.metric]
        logged = self.series(f"eval_{self.metric}")
        return float(logged.values[-1]) if logged else None

    @property
    def goal(self) -> float | None:
        """In the unit of the score."""
        goal, metric = self.task.goal, self.metric or ""
        if goal and OVERLAPS.intersection(words(metric)) and goal <= 1 < (self.score or 0):
            return 100 * goal
        return goal and as_share(metric, goal)

    def lead(self, score: float, over: float) -> float:
        """How much better one value of the run's metric is than another."""
        return direction(self.metric or "") * (score - over)

    @property
    def meets_goal(self) -> bool | None:
        if self.score is None or self.goal is None:
            return None
        return self.lead(self.score, self.goal) >= -AVERAGE_ROUNDING

    @property
    def class_count(self) -> int:
        return len(self.class_rows or self.task.labels or self.scores.class_f1)

    @property
    def train_rows(self) -> int | None:
        return (
            self.version.train_rows
            or sum(self.class_rows.values())
            or (self.train.size if self.train else None)
        )

    @cached_property
    def class_rows(self) -> dict[str, int]:
        """Training rows by label. The lineage says what was trained on; data/ may have moved on."""
        if self.version.class_rows or not (self.train and self.train.labels):
            return self.version.class_rows
        return dict.fromkeys(self.task.labels, 0) | dict(self.train.labels)

    @cached_property
    def descent(self) -> Descent | None:
        return measure_descent(self.log, finite_losses(self.log)) if self.log else None

    @cached_property
    def word_model(self) -> WordModel | None:
        return fit_word_model(self.train, self.held_out) if self.train else None
