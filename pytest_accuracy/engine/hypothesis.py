"""A fault, a possible cause of it, and what an experiment said of that cause."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, TypeVar

from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import joined, say
from pytest_accuracy.results.causes import (
    Domain,
    Edit,
    Experiment,
    Expressions,
    Proof,
    Stage,
    Status,
    TriageStep,
    Values,
)
from pytest_accuracy.results.text import figure
from pytest_accuracy.source.frames import can_be_blamed
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import Runner
from pytest_accuracy.traces.structure import Module, Structure, Weight

T = TypeVar("T")
AnyFault = TypeVar("AnyFault", bound="Fault")
NOT_MEASURED = Gap("", math.inf, 0.0)
NO_RUNNER = Runner("target", Structure("", []))
"""For a fault that is not a model's, such as one in a log."""


@dataclass(eq=False, kw_only=True)
class Hypothesis:
    """A possible cause, with the changes that would prove it.

    One without changes is an observation, which can only be suspected.
    """

    kind: str
    """The sort of mistake, such as "argument"."""
    mistake: tuple[object, ...] | None = None
    """Hypotheses with the same `kind` and `mistake` are one cause. The default is the summary."""
    domain: Domain
    summary: str
    """One sentence, with both sides' values."""
    hint: str = ""
    """What the user should do."""
    alternative: str = ""
    """Another way out, which follows all of a cause's hints."""
    accept: Mapping[str, float] = field(default_factory=dict)
    """The entries of `accept` that would allow it."""
    changes: Sequence[Change] = ()
    stage: Stage | None = None
    """By default the fault's."""
    module: Module | None = None
    """The target's module that it is about, if that is not simply the fault's."""
    modules: Sequence[str] | None = None
    target_modules: Sequence[str] | None = None
    """Or the paths of the modules that it is about, on each side."""
    weights: Mapping[Weight, str] = field(default_factory=dict)
    """The target's weights that must be loaded anew, each with how to convert it, if at all."""
    places: Sequence[Place] = ()
    baseline_place: Place | None = None
    computation: Expressions | None = None
    operator: str | None = None
    values: Sequence[Values] = ()
    evidence: Sequence[str] = ()
    checks: Sequence[str] = ()
    """What was tried, or should be, where no experiment of `prove` says so."""
    triage: Sequence[TriageStep] = ()
    repro: Callable[[], str | None] | None = None
    """Writes a standalone script."""
    is_unaffected: Callable[[Module], bool] = lambda _module: True
    """For a module outside the cause: whether the edits leave it as it is."""
    is_certain: bool = False
    """It is wrong whatever else is, so an experiment that fails does not refute it."""
    confidence: float | None = None
    """For a cause that is weighed from evidence and cannot be tested."""
    seen_as: Fault | None = None
    """The same fault in a larger segment, if the changes act outside the fault's own."""

    def __post_init__(self) -> None:
        self.places = [each for each in self.places if can_be_blamed(each.file)]

    @property
    def key(self) -> tuple[object, ...]:
        return self.kind, *((self.summary,) if self.mistake is None else self.mistake)

    @property
    def change(self) -> str:
        """Completes "With ..., the error falls"."""
        return joined("common.and", map(str, self.changes))

    @property
    def edits(self) -> list[Edit]:
        return [edit for change in self.changes if change.is_fix for edit in change.edits]


@dataclass(eq=False, kw_only=True)
class Fault:
    """Something that was measured over its limit. A check's subclass says how to measure again."""

    lab: Lab
    stage: Stage
    gap: Gap = NOT_MEASURED
    subject: str = say("common.the_model")
    """Completes "the error of ..."."""
    baseline: Runner = NO_RUNNER
    target: Runner = NO_RUNNER
    pairs: Sequence[tuple[Module, Module]] = ()
    """The baseline's and the target's module, for each module that may be to blame."""
    held: Sequence[Change] = ()
    """Changes that are added to every experiment on this fault, such as the fix of another bug."""
    seconds: float = 0.0
    """How long measuring it takes."""

    def __post_init__(self) -> None:
        self.tried: dict[tuple[Change, ...], Gap | None] = {}
        self.remembered: dict[object, Any] = {}
        self.sources = self.lab.sources

    @property
    def matches(self) -> Mapping[Module, Module]:
        """For a module of the target, the baseline's, as far as that is known."""
        return {target: baseline for baseline, target in self.pairs}

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """Measures it again with these changes made. It may raise CannotCheck."""
        return None

    @property
    def can_experiment(self) -> bool:
        return type(self).measure is not Fault.measure

    @property
    def cost(self) -> int:
        """Of one experiment, against `accuracy_experiments`."""
        return 1

    def guards(self, changes: Sequence[Change]) -> Sequence[Change]:
        """More changes, which keep a guess that is nonsense from doing harm."""
        return ()

    def spoils_others(self, changes: Sequence[Change]) -> bool:
        """Whether changes that close this gap make something else wrong."""
        return False

    @property
    def is_reproducible(self) -> bool:
        """Whether `measure` still shows the gap when nothing is changed."""
        return True

    def attempt(self, changes: Sequence[Change], is_guess: bool = False) -> Gap | None:
        """One experiment; None if it could not run. Raises CannotCheck if it can prove nothing."""
        key = (*self.held, *changes)
        if key not in self.tried and self.can_experiment:
            guarded = (*key, *(self.guards(changes) if is_guess else ()))
            run = partial(self.measure, guarded)
            after = self.lab.experiment(self.subject, run, self.seconds, self.cost)
            if after and not after.is_fault and not self.is_reproducible:
                raise CannotCheck(say("engine.not_reproducible"))
            self.tried[key] = after
        return self.tried.get(key)

    def located(self, hypothesis: Hypothesis) -> tuple[list[str], list[str]]:
        """The baseline's and the target's paths for a hypothesis that gives none."""
        pairs = [pair for pair in self.pairs if pair[1] is hypothesis.module]
        return [each.path for each, _ in pairs], [each.path for _, each in pairs]

    def running_modules(self) -> Iterable[Module]:
        """The target's modules that an edit could break."""
        return self.target.structure.modules

    def measured(self) -> list[str]:
        """Evidence: what was measured, in a sentence."""
        return []

    def error_in_words(self) -> str:
        return figure(self.gap.error)

    def tested(self, change: str, after: Gap) -> str:
        """What one experiment showed, in a sentence."""
        before, now, limit = self.error_in_words(), figure(after.error), figure(after.limit)
        name = self.subject
        if self.gap.unit:
            kind = "pages.still_differs" if after.is_fault else "pages.then_agrees"
            return say(kind, change=change, subject=name)
        if now == figure(self.gap.error):
            return say("engine.error_stays", change=change, subject=name, before=before)
        return say(
            "engine.error_falls", change=change, subject=name, before=before, now=now, limit=limit
        )


@dataclass(frozen=True, eq=False)
class Finding:
    hypothesis: Hypothesis
    fault: Fault
    status: Status = "suspected"
    after: Gap | None = None
    """In the experiment; None where none ran."""
    earlier: Sequence[Experiment] = ()
    """Guesses that were tried before it, where they are worth showing."""
    proof: Proof | None = None
    """Set if its changes closed the gap."""

    @property
    def standing(self) -> str:
        return "located" if self.proof == "place" else self.status


def once_per_fault(compute: Callable[[AnyFault], T]) -> Callable[[AnyFault], T]:
    """For work that several kinds of cause share."""

    @wraps(compute)
    def remembered(fault: AnyFault) -> T:
        if compute not in fault.remembered:
            fault.remembered[compute] = compute(fault)
        return fault.remembered[compute]

    return remembered
