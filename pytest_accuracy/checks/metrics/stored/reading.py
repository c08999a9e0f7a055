"""Two metric files as they were read: their scores, and the account that the user gets of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.stored.metric_file import MetricFile
from pytest_accuracy.engine.judging.patterns import is_ignored
from pytest_accuracy.files.roles import StatedRoles
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.text import some_of
from pytest_accuracy.settings import Settings

ROLES = ("id", "task", "label", "prediction", "metric", "slice", "skip")
MOST_NAMED = 40


@dataclass(frozen=True)
class Options:
    """All that the user has said about the files."""

    roles: StatedRoles
    gate: Gate
    settings: Settings

    def role(self, *names: str) -> str | None:
        if is_ignored(self.settings, names):
            return "skip"
        return next(filter(None, map(self.roles.of, names)), None) or (
            "metric" if any(map(self.gate.names_direction_of, names)) else None
        )


@dataclass
class Reading:
    baseline: MetricFile = field(default_factory=MetricFile)
    target: MetricFile = field(default_factory=MetricFile)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Other readings that might fail. A failure stands in spite of them, and a pass does not."""
    unjudged: list[str] = field(default_factory=list)
    """What differs between the files, and is no metric."""

    def describe(self, opening: str, **names: Iterable[str]) -> None:
        """Each keyword is a sentence of the account, such as `labels`."""
        kinds = {
            "labels": "metrics.read_labels",
            "predictions": "metrics.read_predictions",
            "metrics": "metrics.read_metrics",
            "slices": "metrics.read_slices",
            "skipped": "metrics.read_skipped",
        }
        listed = {kind: some_of(dict.fromkeys(each), MOST_NAMED) for kind, each in names.items()}
        parts = (say(kinds[kind], names=each) for kind, each in listed.items() if each)
        self.notes.append(sentences(opening, *parts))
