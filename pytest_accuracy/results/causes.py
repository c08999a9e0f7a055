"""A root cause, with its evidence, its experiments and its fix."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import edited

# JSON has no NaN or Inf, so a figure that is not finite is read back as None.
Figure = float | None
Status = Literal["validated", "suspected", "refuted"]
Proof = Literal["fix", "place"]
Domain = Literal[
    "data", "config", "model", "checkpoint", "dtype", "api_parameters", "device_placement",
    "framework",
]  # fmt: skip
Stage = Literal["input", "weights", "forward", "loss", "backward", "update", "decode", "metric"]
Unit = Literal["samples", "score", "tokens", "cases", "transfers", "share", "flag"]
"""What a gap is, if not a relative error. A flag is 1 where the sides differ, and else 0."""
COUNTS: tuple[Unit, ...] = ("samples", "tokens", "cases", "transfers", "flag")
SWITCHES = ("nondeterministic", "reduced_precision_switch")
LONGEST_SUMMARY = 240
BEST_FIRST = ("validated", "located", "suspected", "refuted")


class Excerpt(Struct, kw_only=True):
    """The lines around the one at fault, so that a report needs no access to the file."""

    file: str
    line: int
    first_line: int
    lines: list[str]


class Experiment(Struct, kw_only=True):
    """One change made in memory on the target, and the error before and after it."""

    change: str
    before: Figure
    after: Figure
    limit: Figure
    unit: Unit | None = None


class Values(Struct, kw_only=True):
    """One thing that differs, as each side has it."""

    name: str
    baseline: str
    target: str
    is_default: bool = False
    """The target's value is one that the user never wrote."""


class Expressions(Struct, kw_only=True):
    """Source text for one value, as each side computes it."""

    baseline: str
    target: str


class TriageStep(Struct, kw_only=True):
    step: Literal["arguments", "repro", "mint", "rewrite"]
    outcome: Literal["closed", "open", "untested", "not_needed"]
    detail: str


class Edit(Struct, kw_only=True):
    """One change to the target's source, said in terms that a fixer can find again."""

    action: Literal["set_arguments", "replace_expression", "set_eval_mode"]
    file: str
    line: int
    sha256: str
    """Of the file's bytes at the time of the diagnosis."""
    span: tuple[int, int, int, int] | None = None
    """The call or expression, as `ast` counts: line, column, end line, end column."""
    arguments: dict[str, str] = {}
    """For set_arguments: each parameter's new value, as source text."""
    parameters: list[str] = []
    """For set_arguments: the callee's parameters in order, to find one given by position."""
    old: str = ""
    new: str = ""
    imports: list[str] = []
    """Import statements that `new` needs."""
    also_builds: list[str] = []
    """Target modules that this line builds or runs and that are right as they are."""
    baseline_runs_file: bool = False
    is_installed: bool = False
    """The file is in an installed package, and `file` is its path from there."""


class CorrectedCheckpoint(Struct, kw_only=True):
    """All of the target's weights, with those mended that a diagnosis has proven wrong."""

    path: str
    """Relative to the project's root. Its name holds a digest of its values."""
    weights: list[str]
    """The target's paths of those that were mended."""
    replaces: str
    """The `weights_hash` of the target as it was."""
    loading: str
    """Source text that loads it into `model`."""

    @staticmethod
    def draft_of(path: Path) -> Path:
        """Where it lies until it is verified."""
        return path.with_name(f".unverified-{path.name}")


class Fix(Struct, kw_only=True):
    hint: str
    edits: list[Edit] = []
    """Empty where no edit is known to be safe."""
    checkpoint: CorrectedCheckpoint | None = None
    """Only in fix mode, for a fault in the weights."""


class RootCause(Struct, kw_only=True):
    rank: int = 0
    status: Status
    proof: Proof | None = None
    """What an experiment showed: that the fix works, or only where the fault is."""
    confidence: float
    domain: Domain
    stage: Stage
    kind: str = ""
    """The sort of mistake, such as "argument" or "weight_transposed"."""
    signature: str = ""
    """Equal for the same mistake in any test."""
    modules: list[str] = []
    target_modules: list[str] = []
    operator: str | None = None
    source: str | None = None
    sources: list[str] = []
    baseline_source: str | None = None
    excerpt: Excerpt | None = None
    summary: str
    computation: Expressions | None = None
    """What each side computes from the last values that agree, in the users' own names."""
    values: list[Values] = []
    evidence: list[str] = []
    checks: list[str] = []
    experiments: list[Experiment] = []
    triage: list[TriageStep] = []
    output_gap: Figure = None
    """The error at the model's output when this cause alone is left unfixed."""
    repro: str | None = None
    """A key of the check's `files`."""
    fix: Fix | None = None
    accept: dict[str, float] = {}
    """For a coarse kernel: the entries of `accept` that would allow it."""

    @property
    def standing(self) -> str:
        """The status as it is shown: one of `BEST_FIRST`."""
        return "located" if self.proof == "place" else self.status

    @property
    def key(self) -> str:
        """Equal for the same mistake, in another check, test or run."""
        return self.signature or self.summary

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.source, *self.sources])))

    @property
    def is_global(self) -> bool:
        """It lies in the framework or its settings, whichever line of a model shows it."""
        return self.domain == "framework" or self.kind in SWITCHES

    def has_other_fix_than(self, other: RootCause) -> bool:
        """For one mistake: whether the fix that was proven here is no part of `other`'s."""
        if self.is_global or self.status != "validated" or not (self.fix and other.fix):
            return False
        own, others = (
            [(edit.file, edit.span, edit.arguments, edit.new) for edit in fix.edits]
            for fix in (self.fix, other.fix)
        )
        has_same_edits = own and all(edit in others for edit in own)
        return not (has_same_edits or other.fix.hint.startswith(self.fix.hint))

    def is_fixed_with(self, other: RootCause, *, is_same_model: bool) -> bool:
        """Whether doing what `other` says removes this cause too."""
        if self.key != other.key or self.has_other_fix_than(other):
            return False
        # Fix mode makes the same edit of several lines as one patch.
        if self.is_global or all(each.fix and each.fix.edits for each in (self, other)):
            return True
        if self.places:
            return set(self.places) <= set(other.places)
        return is_same_model and set(self.target_modules) <= set(other.target_modules)


def largest_entries(accepts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """One `accept` that allows all that any of these allows."""
    entries = sorted((entry for each in accepts for entry in each.items()), key=lambda e: e[1])
    return dict(sorted(dict(entries).items()))


def shorten(summary: str) -> str:
    return edited(
        summary, lambda s: s if len(s) <= LONGEST_SUMMARY else s[: LONGEST_SUMMARY - 1] + "…"
    )
