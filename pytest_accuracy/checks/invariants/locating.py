"""Finds the first module that breaks a claim, and the expression in it that does."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from pytest_accuracy.causes.code.edits import brief
from pytest_accuracy.checks.invariants.claims import Judge, Measured
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import is_proven, prove
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import is_near, relative_error
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.traces.calls import Call, End, Slot, slots_of
from pytest_accuracy.traces.changes import Change, SetModes
from pytest_accuracy.traces.expressions import Step
from pytest_accuracy.traces.runner import Observer

HINTS = {
    "batch": "invariants.fix_batch",
    "padding": "invariants.fix_padding",
    "left_padding": "invariants.fix_left_padding",
    "earlier_call": "invariants.fix_earlier_call",
    "cache": "invariants.fix_cache",
    "causal": "invariants.fix_causal",
}


@dataclass(eq=False, kw_only=True)
class BrokenRule(Fault):
    rule: str
    judge: Judge
    found: Measured

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        with self.target.changed(changes):
            return self.judge.measure(self.found.claim).gap


def findings(lab: Lab, judge: Judge, rule: str, found: Measured) -> list[Finding]:
    again = judge.measure(found.claim)  # This time with the layers.
    found = again if again.fails else found
    assert found.gap is not None
    small, name = found.small, found.gap.name or say("common.the_output")
    fault = BrokenRule(
        lab=lab, stage="forward", gap=found.gap, subject=name, target=small, seconds=small.seconds,
        rule=rule, judge=judge, found=found,
    )  # fmt: skip
    search = _Search(fault)
    proven = prove(fault, guesses=search.training_mode())
    return proven if is_proven(proven) else [Finding(search.observation(), fault)]


class _Search:
    def __init__(self, fault: BrokenRule) -> None:
        self._fault, self._found, gap = fault, fault.found, fault.gap
        self._tolerance = max(min(10 * gap.limit, gap.error / 3), 1e-6)
        self._large = {(call.module.path, call.index): call for call in self._found.large}
        root = self._found.small.calls[0]
        self.call, self.slot = self._descend(root, Slot(root, "output", gap.name))

    def training_mode(self) -> Iterator[Hypothesis]:
        module, target = self.call.module, self._fault.target
        if module.training:
            modes = dict.fromkeys(target.structure.modules, False)
            yield Hypothesis(
                kind="mode",
                mistake=(True,),
                domain="config",
                summary=say("invariants.in_training", type=module.type, rule=self._fault.rule),
                hint=say("invariants.set_mode", call=target.mode_call(training=False)),
                changes=[SetModes(modes, label=say("causes.mode_name", mode="eval"))],
                modules=[module.path],
                target_modules=[module.path],
                places=module.built_at[:1],
            )

    def observation(self) -> Hypothesis:
        fault, call, step = self._fault, self.call, None
        with fault.lab.contained():
            fault.lab.require_time()
            step = None if call.module.builtin else self._first_wrong_step()
        error = self._error_of(self.slot) or fault.gap.error
        what = say("invariants.its_result", type=call.module.type)
        places = [each.site for each in self.slot.call.lineage() if each.site][:1]
        if step and step.place:
            what, places = f"`{brief(ast.unparse(step.node), 80)}`", [step.place]
        elif self.slot.end == "input":
            what = say("invariants.input_of", path=self.slot.call.module.path)
        return Hypothesis(
            kind=f"broken_{fault.rule}",
            mistake=(call.module.type, *places),
            domain="model",
            summary=say("invariants.first_to_differ", words=self._found.claim.words, what=what),
            hint=say(HINTS[fault.rule]),
            checks=[sentences(say("invariants.inputs_agree", error=figure(error)), self._state())],
            modules=[call.module.path],
            target_modules=[call.module.path],
            places=places,
        )

    def _state(self) -> str | None:
        if not (earlier := self._found.claim.earlier):
            return None
        effects = self._fault.judge.runner(earlier).calls[0].effects
        written = [each.name for each in effects if each.kind == "state"]
        return say("invariants.state_written", names=name_modules(written)) if written else None

    def _error(self, small: Value | None, large: Value | None) -> float | None:
        """None if the two cannot be compared."""
        if small is None or large is None:
            return None
        cut = self._found.claim.cut(small.read(), large.read())
        return None if cut is None else relative_error(small.read(), cut(large.read()))

    def _error_of(self, slot: Slot) -> float | None:
        other = self._large.get((slot.call.module.path, slot.call.index))
        return self._error(slot.value, other.values(slot.end).get(slot.name) if other else None)

    def _wrong(self, call: Call, end: End, most: int | None = None) -> Slot | None:
        slots = slots_of(call, end)[:most]
        return next((s for s in slots if (self._error_of(s) or 0) > self._tolerance), None)

    def _descend(self, call: Call, wrong: Slot) -> tuple[Call, Slot]:
        """The call whose own code makes the first wrong tensor, and that tensor."""
        # Main outputs first, since a cache or a bias beside them may rightly differ.
        for most, child in product((1, None), call.children):
            if output := self._wrong(child, "output", most):
                given = self._wrong(child, "input")
                return (call, given) if given else self._descend(child, output)
        return call, wrong

    def _first_wrong_step(self) -> Step | None:
        """Walks back from the wrong tensor, to an expression whose operands are all right."""
        own, wrong = self._steps(self._found.small), self.slot.value.read()
        with self._fault.judge.large(self._found.claim) as large:
            others = {_key(step): step.value for step in self._steps(large) if step.site}

        def wrong_before(step: Step, seen: set[Step]) -> Step | None:
            for each in (each for each in step.inputs() if each not in seen):
                seen.add(each)
                error = self._error(each.value, others.get(_key(each)))
                if error is None and (found := wrong_before(each, seen)):
                    return found
                if (error or 0) > self._tolerance:
                    return each
            return None

        alike = (s for s in reversed(own) if s.value and s.value.shape == wrong.shape)
        step = next((s for s in alike if s.value and is_near(wrong, s.value.read(), 0)), None)
        while step and (before := wrong_before(step, set())):
            step = before
        return step

    def _steps(self, runner: LiveRunner) -> Sequence[Step]:
        wanted = self.call.module.path, self.call.index
        calls = [each for each in runner.calls if (each.module.path, each.index) == wanted]
        run = partial(runner.repeat, calls[0], Observer()) if calls else None
        traced = run and runner.computation(run, self._fault.sources)
        return traced.steps if traced else []


def _key(step: Step) -> object:
    return step.site and (step.site.function, step.site.number, step.occurrence)
