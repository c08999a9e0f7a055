"""One failing stage of a training step, as something to experiment on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pytest_accuracy.causes import registry
from pytest_accuracy.checks.training.lockstep import Bench, Stride, follow
from pytest_accuracy.checks.training.stages import Judge
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.text import figure, name_modules, source_text
from pytest_accuracy.results.training import RungName
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.steps import Floor, Rule, Step
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import TrainingRunner

Measure = Callable[[Judge, Stride], list[Gap]]
SidesAt = Callable[[Stride, int], AbstractContextManager[Sides | None]]
Rules = tuple[dict[str, Rule], dict[str, Rule]]


@dataclass
class Inquiry:
    """What all the faults of one check share."""

    lab: Lab
    bench: Bench
    steps: list[Step]
    """The baseline's, as far as the last fault and a little beyond."""
    sides_at: SidesAt
    seconds_a_step: float
    history: list[Rules] = field(default_factory=list)
    """For each step, the baseline's rules and the target's."""
    floors: dict[int, dict[str, Floor]] = field(default_factory=dict)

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


@dataclass(eq=False, kw_only=True)
class TrainingFault(Fault):
    inquiry: Inquiry
    target: TrainingRunner
    stride: Stride
    gaps: list[Gap]
    judge: Measure
    replay: Callable[[], list[Gap]] | None = None
    """Measures it without the user's step, where that can be done."""

    @classmethod
    def of(
        cls,
        inquiry: Inquiry,
        stage: Stage,
        subject: str,
        stride: Stride,
        gaps: list[Gap],
        judge: Measure,
    ) -> TrainingFault:
        return cls(
            lab=inquiry.lab,
            stage=stage,
            subject=subject,
            baseline=inquiry.bench.baseline,
            target=inquiry.bench.target,
            seconds=inquiry.seconds_a_step * stride.ours.number,
            inquiry=inquiry,
            stride=stride,
            gaps=gaps,
            judge=judge,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.bench, self.theirs, self.ours = (
            self.inquiry.bench,
            self.stride.theirs,
            self.stride.ours,
        )
        self.number = self.ours.number
        self.gap = worst(self.gaps) or Gap("", 0.0, 0.0)
        self.paths = [gap.name for gap in self.gaps if gap.is_fault]

    @property
    def cost(self) -> int:
        return 1 if self.replay else self.number

    def measured_by(self, subject: str, judge: Measure, number: int | None = None) -> TrainingFault:
        """The same fault as another measure shows it, in this step or a later one."""
        stride = self.stride
        if number not in (None, self.number):
            with self.inquiry.strides(number) as strides:
                (stride,) = deque(strides, 1)
        gaps = judge(self.inquiry.judge(), stride)
        return TrainingFault.of(self.inquiry, self.stage, subject, stride, gaps, judge)

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """The worst gap up to this step."""
        with self.target.changed(changes):
            return worst(self.replay() if self.replay else self._rerun())

    def _rerun(self) -> list[Gap]:
        judge, gaps = self.inquiry.judge(), []
        with self.inquiry.strides(self.number) as strides:
            for stride in strides:
                gaps = self.judge(judge, stride)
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

    def owners(self) -> list[tuple[Module, Module]]:
        """Of the weights that are over their limit."""
        links = (self.bench.twins.links[path] for path in self.paths)
        return list(dict.fromkeys((link.sources[0].owner, link.target.owner) for link in links))

    def located(self, hypothesis: Hypothesis) -> tuple[list[str], list[str]]:
        return super().located(hypothesis) if hypothesis.module else ([""], [""])

    def measured(self) -> list[str]:
        gap = self.gap
        where = say("common.of_name", path=gap.name) if gap.name and not self.replay else ""
        return [
            say(
                "training.error_in_step",
                number=self.number,
                subject=self.subject,
                where=where,
                error=figure(gap.error),
                limit=figure(gap.limit),
            )
        ]

    def prove(
        self,
        differences: Iterable[Hypothesis] = (),
        guesses: Iterable[Hypothesis] = (),
        pairs: Sequence[tuple[Module, Module]] | None = None,
    ) -> list[Finding]:
        """With the `pairs` of modules that may be to blame, registered causes are tried too."""
        if not self.gap.is_fault:
            return []
        if pairs is not None:
            self.pairs = pairs
            differences = chain(registry.differences(self), differences)
            guesses = chain(registry.guesses(self), guesses)
        return prove(self, differences, guesses)

    def or_else(self, findings: list[Finding], observation: Hypothesis) -> list[Finding]:
        """With what was measured, where no cause stands."""
        if any(each.status != "refuted" for each in findings):
            return findings
        return [Finding(observation, self), *findings]


def name_weights(paths: Iterable[str]) -> str:
    return name_modules(paths, 2).replace(" layers)", " tensors)")


def as_written(value: Any) -> Any:
    """Without the digits that keeping a number in float32 has added."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def spelled(value: Any) -> str:
    return source_text(as_written(value))


def differs(one: Any, other: Any) -> bool:
    """Beyond what keeping a number in float32 does to it."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) > 2e-6 * max(abs(one), abs(other))
    return bool(one != other)
