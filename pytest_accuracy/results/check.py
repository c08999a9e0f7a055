"""What the result of every check has."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.results.causes import Figure, RootCause, Stage
from pytest_accuracy.results.recording import RecordingUse

Verdict = Literal["pass", "fail", "error", "skip"]


class Symptom(Struct, kw_only=True):
    kind: str
    evidence: list[str] = []


class Divergence(Struct, kw_only=True):
    stage: Stage
    module: str | None = None
    target_module: str | None = None
    source: str | None = None
    step: int | None = None
    rank: int | None = None
    """Under torchrun or msrun, the first rank that diverges in this test."""


class Problem(Struct, kw_only=True):
    """Why a check could not run."""

    message: str
    side: str | None = None
    module: str | None = None
    traceback: str | None = None


class AcceptedGap(Struct, kw_only=True):
    pattern: str
    modules: list[str]
    error: Figure
    allowed: float


class Environment(Struct, kw_only=True):
    """One side as it really ran."""

    runtime: str
    model: str = ""
    versions: dict[str, str] = {}
    devices: list[str] = []
    dtypes: list[str] = []
    seed: int | None = None
    switches: dict[str, str] = {}
    """Settings that change arithmetic: determinism, TF32, threads, execution mode."""
    weights_hash: str | None = None
    inputs_hash: str | None = None


class Check(Struct, kw_only=True, tag_field="kind"):
    """Each kind of check is a subclass, whose tag is the `kind` in report.json."""

    verdict: Verdict
    headline: str = ""
    """One line, such as "2 causes, 211 of 213 layers compared"."""
    symptoms: list[Symptom] = []
    first_divergence: Divergence | None = None
    root_causes: list[RootCause] = []
    accepted: list[AcceptedGap] = []
    warnings: list[str] = []
    """What qualifies a pass, such as a part that could not be compared. Each is a note too."""
    borrowed: list[str] = []
    """The operators that lack a kernel on this device, and for which stand-ins ran."""
    notes: list[str] = []
    next_actions: list[str] = []
    problem: Problem | None = None
    diagnosis_stopped: str | None = None
    """Why the causes may be incomplete. The verdict does not depend on them."""
    baseline: Environment | None = None
    target: Environment | None = None
    recording: RecordingUse | None = None
    files: dict[str, str] = {}
    """Text to write under the output folder, by relative path. It travels with the result,
    since a worker may share no disk with the controller."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def details(self) -> list[str]:
        """Lines that this kind of check adds to a failure's text."""
        return []
