"""The result of `accuracy.finetune`, and of comparing two training logs."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import in_language, say
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.check import Check

Difficulty = Literal["low", "medium", "high"]
Shape = Literal["first_step", "drifting", "sudden"]
Setting = int | float | str | list[int] | dict[str, int | float]


class Text(Struct, frozen=True):
    """A sentence, in the form in which these fields were first released."""

    en: str
    """The message. Like any other, it reads as the reader's language while a report is drawn."""
    zh_tw: str

    @classmethod
    def of(cls, message: str) -> Text:
        return cls(message, in_language(message, "zh-TW"))

    def to(self, lang: str) -> str:
        return self.zh_tw if lang == "zh-TW" else self.en


class Finding(Struct, kw_only=True):
    """A symptom or a cause."""

    kind: str
    title: Text
    evidence: list[Text]


class Advice(Struct, kw_only=True):
    remedy: str
    cause: str
    title: Text
    steps: list[Text]
    difficulty: Difficulty
    gain: Figure = None
    """In the unit of `gain_metric`; None where the run's files give no basis for one."""
    gain_metric: str | None = None
    gain_basis: Text
    change: dict[str, Setting] = {}
    """The settings to train with next. Empty where the work is not one of configuration."""


class Curve(Struct, kw_only=True):
    """A long curve is thinned to the lowest and highest points of each segment."""

    name: str
    side: str | None = None
    """Whose it is, where two logs are compared."""
    steps: list[float]
    values: list[Figure]


class ClassScore(Struct, kw_only=True):
    label: str
    f1: Figure = None
    train_rows: int | None = None
    weak: bool = False


class Confusion(Struct, kw_only=True):
    labels: list[str]
    counts: list[list[int]]
    """Rows are true labels and columns are predictions."""


class SuspectRow(Struct, kw_only=True):
    file: str
    line: int
    text: str
    label: str
    likely: str


class VersionStep(Struct, kw_only=True):
    """One version in the lineage, with what changed from its parent."""

    version: str
    score: Figure = None
    changes: list[Text] = []


class Parting(Struct, kw_only=True):
    """Where and how two loss curves diverge."""

    shape: Shape
    curve: str
    step: float


class NextVersion(Struct, kw_only=True):
    """What `diagnose --fix` offered."""

    version: str
    summary: Text
    written: bool = False


class Finetuning(Check, kw_only=True, tag="finetune"):
    task: str = ""
    version: str | None = None
    metric: str | None = None
    score: Figure = None
    goal: Figure = None
    findings: list[Finding] = []
    causes: list[Finding] = []
    advice: list[Advice] = []
    remarks: list[Text] = []
    not_checked: list[Text] = []
    actions: list[Text] = []
    curves: list[Curve] = []
    step_unit: str = "step"
    turning_point: Figure = None
    classes: list[ClassScore] = []
    confusion: Confusion | None = None
    suspect_rows: list[SuspectRow] = []
    lineage: list[VersionStep] = []
    parting: Parting | None = None
    next_version: NextVersion | None = None

    @property
    def compares_logs(self) -> bool:
        return any(curve.side for curve in self.curves)

    def details(self) -> list[str]:
        lines = [
            f"{finding.kind}: {' '.join(text.en for text in finding.evidence)}"
            for finding in self.findings
            # Without a cause, the common text prints the symptoms itself.
            if self.root_causes
        ]
        for rank, advice in enumerate(self.advice[:3], 1):
            step = advice.steps[0].en
            lines.append(say("results.advice", rank=rank, difficulty=advice.difficulty, text=step))
            lines.append(say("results.expected_gain", text=advice.gain_basis.en))
        # The compare command prints the notes of every check itself.
        notes = [say("results.note", note=note) for note in self.notes]
        return lines if self.compares_logs else lines + notes
