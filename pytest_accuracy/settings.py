"""What the user declares: the two sides, and how strictly to compare them."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

Side = Literal["baseline", "target"]
SIDES: tuple[Side, Side] = ("baseline", "target")
T = TypeVar("T")

CHOICES = {
    "weights": ("check", "copy", "random"),
    "dtype": (None, "float64", "float32", "float16", "bfloat16"),
}
KEYWORDS = (
    "baseline", "target", "weights", "dtype", "tolerance", "mapping", "ignore", "accept",
    "padding", "stateful", "layers", "cases", "rules",
)  # fmt: skip
RULES = ("batch", "padding", "earlier_call", "cache", "causal", "left_padding")
"""Those of `invariants`. The last two hold only for some models, so they must be asked for."""


@dataclass(frozen=True)
class Pair(Generic[T]):
    """Whatever differs by side: an input, an optimizer, a step function."""

    baseline: T
    target: T


def pick(value: Any, side: Side) -> Any:
    """One side's half of a Pair; any other value serves both sides."""
    return getattr(value, side) if isinstance(value, Pair) else value


def resolve(value: Any) -> Any:
    """Imports a "package.module:name" string; any other value is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        return pkgutil.resolve_name(value)
    except (ImportError, AttributeError, ValueError) as error:
        raise CannotCheck(say("settings.cannot_import", value=value, error=error)) from error


def _is_size(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e300


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """A limit of the user's own: `rtol` with `atol` for each element, a number of `floors`, or for
    a lossy target a budget on the relative error of each `output`.
    """

    rtol: float | None = None
    atol: float | None = None
    floors: float | None = None
    output: float | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        # With only one of rtol and atol, a default for the other could let a real gap pass.
        if set(given) not in ({"rtol", "atol"}, {"floors"}, {"output"}):
            raise ValueError(say("settings.tolerance_fields"))
        for name, value in given.items():
            if not _is_size(value):
                raise ValueError(say("settings.tolerance_value", name=name, value=value))


@dataclass
class DiagnosisState:
    """What the diagnoses of one check share. A check may be diagnosed in several parts."""

    seconds_spent: float = 0.0
    deadline: Any = None
    """Set while a diagnosis runs."""
    stopped: str | None = None
    """Why a diagnosis did not finish."""
    files: dict[str, str] = field(default_factory=dict)
    """The tracebacks of our own bugs."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The marker's keywords come first. The rest is set for the whole run."""

    baseline: Any = None
    target: Any = None
    weights: str = "check"
    dtype: str | Pair[str | None] | None = None
    tolerance: str | Tolerance = "auto"
    mapping: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    accept: Mapping[str, float] = field(default_factory=dict)
    padding: str | None = "auto"
    stateful: bool = False
    layers: bool = True
    cases: int = 28
    rules: Sequence[str] | None = None

    output_budget: float | None = None
    """From `Tolerance(output=...)`, which leaves the tolerance of all else at "auto"."""
    strict: bool = False
    baseline_runtime: str | None = None
    target_runtime: str | None = None
    root: Path = field(default_factory=Path.cwd)
    """Sources are named relative to this folder."""
    test_id: str = ""
    experiments: int = 2000
    """The most reruns that one diagnosis may make."""
    memory_mb: int = 1024
    """Captured tensors beyond this go to disk."""
    diagnosis_seconds: float | None = None
    """The most that diagnosing one check may take. None stands for the default, 0 for none."""
    corrected_checkpoints: Path | None = None
    """In fix mode, the folder for a copy of the target's weights with the wrong ones mended."""
    progress: Callable[[str], None] = lambda _step: None
    store_verdict: Callable[[Any], None] = lambda _result: None
    """Is given a failing result before it is diagnosed, in case the process then ends."""
    diagnosis: DiagnosisState = field(default_factory=DiagnosisState)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if any(pick(value, side) not in choices for side in SIDES):
                allowed = ", ".join(repr(choice) for choice in choices if choice)
                raise CannotCheck(
                    say("settings.not_a_choice", name=name, value=value, allowed=allowed)
                )
        if isinstance(self.weights, Pair):
            raise CannotCheck(say("settings.weights_pair"))
        if self.tolerance not in ("auto", "exact") and not isinstance(self.tolerance, Tolerance):
            raise CannotCheck(say("settings.bad_tolerance", tolerance=self.tolerance))
        if isinstance(self.tolerance, Tolerance) and self.tolerance.output is not None:
            vars(self).update(output_budget=self.tolerance.output, tolerance="auto")
        if not isinstance(self.ignore, list | tuple) or not _all_text(self.ignore):
            raise CannotCheck(say("settings.bad_ignore", ignore=self.ignore))
        if not isinstance(self.mapping, Mapping) or not _all_text(
            [*self.mapping, *self.mapping.values()]
        ):
            raise CannotCheck(say("settings.bad_mapping", mapping=self.mapping))
        if not isinstance(self.accept, Mapping) or not all(map(_is_size, self.accept.values())):
            raise CannotCheck(say("settings.bad_accept", accept=self.accept))
        if not isinstance(self.padding, str | None) or self.padding == "":
            raise CannotCheck(say("settings.bad_padding", padding=self.padding))
        for name in ("stateful", "layers"):
            if not isinstance(value := getattr(self, name), bool):
                raise CannotCheck(say("settings.not_a_switch", name=name, value=value))
        require_count("cases", self.cases)
        rules = self.rules
        is_list = isinstance(rules, list | tuple) and rules and all(each in RULES for each in rules)
        if rules is not None and not is_list:
            raise CannotCheck(say("settings.bad_rules", rules=rules, known=", ".join(RULES)))

    def using(self, **keywords: Any) -> Settings:
        """A copy with other values for the marker's keywords."""
        for name in keywords:
            if name not in KEYWORDS:
                advice = say("settings.use_one_of", keywords=", ".join(KEYWORDS))
                if near := get_close_matches(name, KEYWORDS, 1):
                    advice = say("settings.did_you_mean", near=near[0])
                raise CannotCheck(say("settings.unknown_keyword", name=name, advice=advice))
        budget = None if "tolerance" in keywords else self.output_budget
        return replace(self, **keywords, output_budget=budget)


def _all_text(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def require_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise CannotCheck(say("settings.bad_count", name=name, value=value, least=least))
