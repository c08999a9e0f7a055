"""One failing rung under investigation, and the experiments on it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.diagnosis.case import BudgetSpent, mended
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.sides import Sides
from pytest_accuracy.results.causes import Status
from pytest_accuracy.results.text import name_modules, source_text
from pytest_accuracy.results.training import RungName
from pytest_accuracy.training.lockstep import Bench, Stride, follow
from pytest_accuracy.training.rungs import Gap, Judge
from pytest_accuracy.training.step import Floor, Rule, Step

Measure = Callable[[Judge, Stride], list[Gap]]
SidesAt = Callable[[Stride, int], AbstractContextManager[Sides | None]]
Rules = tuple[dict[str, Rule], dict[str, Rule]]


@dataclass(eq=False, kw_only=True)
class Suspect(Hypothesis):
    modules: list[str] = field(default_factory=lambda: [""])
    target_modules: list[str] = field(default_factory=lambda: [""])


@dataclass
class Finding:
    suspect: Suspect
    status: Status
    fault: Fault
    after: Gap | None = None


@dataclass
class Inquiry:
    """What all the faults of one check share."""

    bench: Bench
    steps: list[Step]
    """The baseline's, as far as the last fault and a little beyond."""
    sources: Sources
    sides_at: SidesAt
    spent: int = 0
    """In steps of the target."""
    history: list[Rules] = field(default_factory=list)
    """For each step, the baseline's rules and the target's."""
    floors: dict[int, dict[str, Floor]] = field(default_factory=dict)

    def spend(self, steps: int) -> None:
        if self.spent + steps > self.bench.settings.experiments:
            raise BudgetSpent
        self.spent += steps

    def strides(self, last: int | None = None) -> closing[Any]:
        return closing(follow(self.bench, self.steps[:last]))

    def window(self, number: int) -> list[Step]:
        """The baseline's steps whose gradients go into the same update as this one's."""
        ends = [step.number for step in self.steps if step.raw]
        start = max((end for end in ends if end < number), default=0)
        return self.steps[start : min((end for end in ends if end >= number), default=number)]

    def judge(self) -> Judge:
        return Judge(self.bench, self.floors)


def on_rung(*names: RungName, only: Callable[[str], bool] = lambda _: True) -> Measure:
    def measure(judge: Judge, stride: Stride) -> list[Gap]:
        gaps = judge.judge(stride, names)
        return [gap for name in names for gap in gaps[name] if only(gap.name)]

    return measure


def worst(gaps: Iterable[Gap]) -> Gap | None:
    return max(gaps, key=lambda gap: gap.excess, default=None)


@dataclass
class Fault:
    inquiry: Inquiry
    subject: str
    """Completes "the error of ..."."""
    stride: Stride
    gaps: list[Gap]
    measure: Measure
    replay: Callable[[], list[Gap]] | None = None
    """Measures it without the user's step, where that can be done."""

    def __post_init__(self) -> None:
        self.bench, self.sources = self.inquiry.bench, self.inquiry.sources
        self.theirs, self.ours = self.stride.theirs, self.stride.ours
        self.number = self.ours.number
        self.gap = worst(self.gaps) or Gap("", 0.0, 0.0)
        self.paths = [gap.name for gap in self.gaps if gap.is_fault]

    @property
    def cost(self) -> int:
        return 1 if self.replay else self.number

    def measured_by(self, subject: str, measure: Measure, number: int | None = None) -> Fault:
        """The same fault as another measure shows it, in this step or a later one."""
        stride = self.stride
        if number not in (None, self.number):
            with self.inquiry.strides(number) as strides:
                (stride,) = deque(strides, 1)
        gaps = measure(self.inquiry.judge(), stride)
        return Fault(self.inquiry, subject, stride, gaps, measure)

    def attempt(self, suspects: Sequence[Suspect]) -> Gap | None:
        """The worst gap up to this step with these changes made; None if the target cannot run."""
        self.inquiry.spend(self.cost)
        try:
            with mended(suspects):
                return worst(self.replay() if self.replay else self._rerun())
        except Exception:  # A guess may be nonsense to the user's code, in any way.
            return None

    def _rerun(self) -> list[Gap]:
        judge, gaps = self.inquiry.judge(), []
        with self.inquiry.strides(self.number) as strides:
            for stride in strides:
                gaps = self.measure(judge, stride)
                if any(gap.is_fault for gap in gaps):
                    return gaps
        # A change that leaves less to compare has closed nothing.
        return gaps if {gap.name for gap in gaps} >= set(self.paths) else []

    def about(self, paths: Iterable[str]) -> dict[str, Any]:
        """A suspect's modules: the owners of these weights, or the model if that is all of them."""
        paths = list(paths)
        links, trained = self.bench.twins.links, self.theirs.gradients or self.theirs.raw
        if not paths or "" in paths or (len(paths) > 1 and set(paths) >= trained.keys() > set()):
            return {}
        theirs = [source.owner.path for path in paths for source in links[path].sources]
        ours = [links[path].target.owner.path for path in paths]
        return {"modules": list(dict.fromkeys(theirs)), "target_modules": list(dict.fromkeys(ours))}

    def prove(
        self, known: Sequence[Suspect] = (), guesses: Iterable[Suspect] = ()
    ) -> list[Finding]:
        """`known` really differ between the sides; `guesses` are forgotten unless they close it."""
        if not self.gap.is_fault:
            return []
        try:
            return list(self._prove(list(known), guesses))
        except BudgetSpent:
            return [Finding(each, "suspected", self) for each in known]

    def _prove(self, known: list[Suspect], guesses: Iterable[Suspect]) -> Iterator[Finding]:
        if known and closes(together := self.attempt(known)):
            yield from self._needed(known, together)
            return
        alone = {each: self.attempt([each]) if known[1:] else together for each in known}
        found = next((each for each in known if closes(alone[each])), None)
        for guess in () if found else guesses:
            if closes(after := self.attempt([guess])):
                found, alone = guess, {guess: after} | alone
                break
        for suspect, after in alone.items():
            helped = after is None or after.error < self.gap.error / 2
            stands: Status = "suspected" if helped and not found else "refuted"
            yield Finding(suspect, "validated" if suspect is found else stands, self, after)

    def _needed(self, known: list[Suspect], after: Gap | None) -> Iterator[Finding]:
        kept = list(known)
        for suspect in known:
            others = [each for each in kept if each is not suspect]
            if others and closes(without := self.attempt(others)):
                kept, after = others, without
        for each in known:
            if each in kept:
                yield Finding(each, "validated", self, after)
            else:
                yield Finding(each, "refuted", self, self.attempt([each]))

    def or_else(self, findings: list[Finding], suspect: Suspect) -> list[Finding]:
        """With what was measured, where no cause stands."""
        if any(each.status != "refuted" for each in findings):
            return findings
        return [Finding(suspect, "suspected", self), *findings]


def closes(gap: Gap | None) -> bool:
    return gap is not None and not gap.is_fault


def is_proven(findings: Iterable[Finding]) -> bool:
    return any(each.status == "validated" for each in findings)


def name_weights(paths: Iterable[str]) -> str:
    return name_modules(paths, 2).replace(" layers)", " tensors)")


def spelled(value: Any) -> str:
    """As source text, without the digits that keeping it in float32 has added."""
    return source_text(float(f"{value:.6g}") if isinstance(value, float) else value)


def differs(one: Any, other: Any) -> bool:
    """Beyond what keeping a number in float32 does to it."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) > 2e-6 * max(abs(one), abs(other))
    return bool(one != other)
