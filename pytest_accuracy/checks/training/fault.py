"""One failing stage of a training step, as something to experiment on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.causes import registry
from pytest_accuracy.causes.code.difference import WrongValue
from pytest_accuracy.causes.code.search import Search
from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides, follow
from pytest_accuracy.checks.training.stages import Judge, update_of
from pytest_accuracy.checks.validation import with_code
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import changes_of, prove
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.text import figure, name_modules, source_text
from pytest_accuracy.results.training import RungName
from pytest_accuracy.traces.changes import Change, EditSource
from pytest_accuracy.traces.runner import Ability
from pytest_accuracy.traces.steps import Floor, Rule, Step
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import TrainingRunner

Measure = Callable[[Judge, StepPair], list[Gap]]
ForwardSidesAt = Callable[[StepPair, int], AbstractContextManager[Sides | None]]
Rules = tuple[dict[str, Rule], dict[str, Rule]]
TRACED_RUNS = 4
"""Tracing runs each side twice."""


class Failure(NamedTuple):
    """The first step in which a stage fails."""

    pair: StepPair
    gaps: list[Gap]


class Survey(NamedTuple):
    failures: dict[RungName, Failure]
    """In the order of the stages."""
    history: list[Rules]
    """For each step, the baseline's rules and the target's."""


@dataclass
class Diagnosis:
    """What all the faults of one check share."""

    lab: Lab
    sides: TrainingSides
    steps: list[Step]
    """The baseline's steps, up to the last fault and beyond."""
    forward_sides_at: ForwardSidesAt
    seconds_a_step: float
    stages: list[RungName]
    """Those that can still be judged."""
    now: Survey = field(default_factory=lambda: Survey({}, []))
    """With every change that has been proven so far."""
    floors: dict[int, dict[str, Floor]] = field(default_factory=dict)
    _latest: tuple[object, Survey] | None = None

    @property
    def history(self) -> list[Rules]:
        return self.now.history

    def survey(self, stages: Sequence[RungName]) -> Survey:
        """Runs the target through all the kept steps, with the changes that hold now."""
        key = frozenset(self.sides.target.changes), frozenset(stages)
        if self._latest is None or self._latest[0] != key:
            judge, failures, history = self.judge(), {}, []
            with self.step_pairs() as pairs:
                for pair in pairs:
                    history.append((pair.baseline.rules, pair.target.rules))
                    judged = judge.judge(pair, [each for each in stages if each not in failures])
                    for stage, gaps in judged.items():
                        if any(gap.is_fault for gap in gaps):
                            failures[stage] = Failure(pair, gaps)
            self._latest = key, Survey({s: failures[s] for s in stages if s in failures}, history)
        return self._latest[1]

    def is_baseline_unchanged(self) -> bool:
        """Whether it still makes the kept steps, as far as it ever repeats itself."""
        near = self.sides.near
        with closing(self.sides.baseline.steps()) as steps:
            return all(
                is_near(np.array(old.loss), np.array(new.loss), near)
                and all(is_near(update_of(old, p), update_of(new, p), near) for p in old.raw)
                for old, new in zip(self.steps, steps, strict=False)
            )

    def step_pairs(self, last: int | None = None) -> closing[Any]:
        """A new run of the target in lockstep with the kept steps."""
        return closing(follow(self.sides, self.steps[:last]))

    def window(self, number: int) -> list[Step]:
        """The baseline's steps whose gradients go into the same update as this one's."""
        ends = [step.number for step in self.steps if step.raw]
        start = max((end for end in ends if end < number), default=0)
        return self.steps[start : min((end for end in ends if end >= number), default=number)]

    def judge(self) -> Judge:
        return Judge(self.sides, self.floors)

    def fault(
        self, stage: Stage, subject: str, pair: StepPair, gaps: list[Gap], judge: Measure
    ) -> TrainingFault:
        return TrainingFault(
            lab=self.lab,
            stage=stage,
            subject=subject,
            baseline=self.sides.baseline,
            target=self.sides.target,
            seconds=self.seconds_a_step * pair.target.number,
            diagnosis=self,
            pair=pair,
            gaps=gaps,
            judge=judge,
        )


def at_stages(*names: RungName, only: Callable[[str], bool] = lambda _: True) -> Measure:
    def measure(judge: Judge, pair: StepPair) -> list[Gap]:
        gaps = judge.judge(pair, names)
        return [gap for name in names for gap in gaps[name] if only(gap.name)]

    return measure


@dataclass(eq=False, kw_only=True)
class TrainingFault(Fault):
    diagnosis: Diagnosis
    target: TrainingRunner
    pair: StepPair
    gaps: list[Gap]
    judge: Measure
    replay: Callable[[], list[Gap]] | None = None
    """Measures the fault without running the user's step, where that is possible."""
    objects_to: Callable[[Survey], bool] = lambda _after: False
    """Whether a guess that closes the gap is wrong in a way that only this fault knows."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sides, self.number = self.diagnosis.sides, self.pair.target.number
        self.baseline_step, self.target_step = self.pair.baseline, self.pair.target
        self.gap = worst(self.gaps) or Gap("", 0.0, 0.0)
        self.paths = [gap.name for gap in self.gaps if gap.is_fault]

    @property
    def cost(self) -> int:
        return 1 if self.replay else self.number

    def measured_by(self, subject: str, judge: Measure, number: int | None = None) -> TrainingFault:
        """The same fault as another measure shows it, in this step or a later one."""
        pair = self.pair
        if number not in (None, self.number):
            with self.diagnosis.step_pairs(number) as pairs:
                (pair,) = deque(pairs, 1)
        gaps = judge(self.diagnosis.judge(), pair)
        return self.diagnosis.fault(self.stage, subject, pair, gaps, judge)

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """The worst gap up to this step."""
        with self.target.changed(changes):
            return worst(self.replay() if self.replay else self._rerun())

    def _rerun(self) -> list[Gap]:
        judge, gaps = self.diagnosis.judge(), []
        with self.diagnosis.step_pairs(self.number) as pairs:
            for pair in pairs:
                gaps = self.judge(judge, pair)
                if any(gap.is_fault for gap in gaps):
                    return gaps
        # A change that leaves less to compare has closed nothing.
        return gaps if {gap.name for gap in gaps} >= set(self.paths) - {""} else []

    def spoils_others(self, changes: Sequence[Change]) -> bool:
        """Whether a stage that held fails with them, or this one does in a later step.

        An edit of code that both sides run must not change the baseline either.
        """
        diagnosis, before = self.diagnosis, self.diagnosis.now.failures

        files = {each.function.file for each in changes if isinstance(each, EditSource)}

        def survey() -> Survey | None:
            with self.target.changed([*self.held, *changes]):
                after = diagnosis.survey(diagnosis.stages)
            if files & self.baseline.files and self.baseline.can(Ability.RERUN):
                with self.target.changed([c for c in changes if isinstance(c, EditSource)]):
                    return after if diagnosis.is_baseline_unchanged() else None
            return after

        if not all(change.is_fix for change in changes):
            return False
        seconds = diagnosis.seconds_a_step * len(diagnosis.steps)
        if (after := self.lab.experiment(self.subject, survey, seconds)) is None:
            return True
        own = after.failures.get(next(iter(before)))
        is_only_delayed = own is not None and own.pair.target.number > self.number
        return (
            is_only_delayed or self.objects_to(after) or not after.failures.keys() <= before.keys()
        )

    def search_in(self, wrong: Array, right: Array) -> Search | None:
        """For a value that the target's step makes outside the model."""

        def run_target() -> None:
            with self.diagnosis.step_pairs(self.number) as pairs:
                deque(pairs, 0)

        def run_baseline() -> None:
            with closing(self.sides.baseline.steps()) as steps:
                deque(islice(steps, self.number), 0)

        can_rerun = self.baseline.can(Ability.RERUN)
        code = WrongValue(
            fault=self,
            wrong=wrong,
            right=right,
            run_target=run_target,
            run_baseline=run_baseline if can_rerun else None,
        )
        seconds = TRACED_RUNS * self.seconds
        return self.lab.experiment(self.subject, partial(Search.of, code), seconds, self.cost)

    def about(self, paths: Iterable[str]) -> dict[str, Any]:
        """Fields for a hypothesis: the modules that own these weights, unless that is all."""
        paths, links = list(paths), self.sides.matches.links
        trained = self.baseline_step.gradients or self.baseline_step.raw
        if not paths or "" in paths or (len(paths) > 1 and set(paths) >= trained.keys() > set()):
            return {}
        baseline = dict.fromkeys(each.owner.path for path in paths for each in links[path].sources)
        target = dict.fromkeys(links[path].target.owner.path for path in paths)
        return {"modules": list(baseline), "target_modules": list(target)}

    def owners(self) -> list[tuple[Module, Module]]:
        """Each side's module, for the weights that are over their limit."""
        links = (self.sides.matches.links[path] for path in self.paths)
        return list(dict.fromkeys((link.sources[0].owner, link.target.owner) for link in links))

    def located(self, hypothesis: Hypothesis) -> tuple[list[str], list[str]]:
        return super().located(hypothesis) if hypothesis.module else ([""], [""])

    def measured(self) -> list[str]:
        gap = self.gap
        where = say("common.of_name", path=gap.name) if gap.name and not self.replay else ""
        step, subject = self.number, self.subject + where
        if gap.unit:
            return [say("pages.differs_in_step", step=step, subject=subject)]
        error, limit = figure(gap.error), figure(gap.limit)
        return [say("training.error_in_step", step=step, subject=subject, error=error, limit=limit)]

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

    def with_fix(self, findings: list[Finding], guesses: Iterable[Hypothesis]) -> list[Finding]:
        """A cause that is only located keeps its words, and gets the first guess that fixes it."""
        located = [each for each in findings if each.proof == "place"]
        if len(located) != 1:
            return findings
        before = self.held
        self.held = (*before, *changes_of(f.hypothesis for f in findings if f.proof == "fix"))
        try:
            fixes = [each for each in prove(self, (), guesses) if each.proof == "fix"]
        finally:
            self.held = before
        return [with_code(f, next(iter(fixes), None)) if f is located[0] else f for f in findings]

    def or_else(self, findings: list[Finding], observation: Hypothesis) -> list[Finding]:
        """Puts the observation first if every finding was refuted, or there is none."""
        if any(each.status != "refuted" for each in findings):
            return findings
        return [Finding(observation, self), *findings]


def name_weights(paths: Iterable[str]) -> str:
    return name_modules(paths, 2, "tensor")


def as_written(value: Any) -> Any:
    """Drops the digits that a number has gained from being kept in float32."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def spelled(value: Any) -> str:
    return source_text(as_written(value))


def differs(one: Any, other: Any) -> bool:
    """Numbers differ only if they are further apart than float32's rounding explains."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) > 2e-6 * max(abs(one), abs(other))
    return bool(one != other)
