"""Searches the target's decoding for an edit, which must then make every prompt right."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pytest_accuracy.checks.generation.prompt_run import Baseline, PromptRun, run_prompt, worst
from pytest_accuracy.checks.generation.prompts import Vocabulary
from pytest_accuracy.checks.user_functions import Code, WrongCode
from pytest_accuracy.checks.validation import with_edits_confirmed, with_evidence
from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import HARMLESS
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import logit_error, relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.runtimes.decoding.decoder import Decoder
from pytest_accuracy.runtimes.live.runner import Live
from pytest_accuracy.source.syntax import callee_name
from pytest_accuracy.traces.runner import Runner

CHOOSERS = ("argmax", "topk", "max", "argsort")
MOST_BLIND_EDITS = 40
"""With no right run to trace, every line is suspect, and each try decodes a prompt."""


@dataclass
class LoopCode:
    lab: Lab
    runs: Sequence[PromptRun]
    decoders: tuple[Baseline, Decoder]
    vocabularies: tuple[Vocabulary, Vocabulary]
    limit: float
    """Of logits."""

    def __post_init__(self) -> None:
        memory, (baseline, target) = self.lab.settings.memory_mb, self.decoders
        self._baseline = baseline.runner if baseline.live is None else Live(baseline.model, memory)
        self._target = Live(target.model, memory)
        self._seconds = 2 * sum(run.seconds for run in self.runs)

    def live_baseline(self, step: str) -> Decoder | None:
        """None for a recorded one. The report then lists this step as left out."""
        if (live := self.decoders[0].live) is None:
            self._baseline.left_out[step] = None
        return live

    def confirmed(self, causes: list[RootCause], is_of_cache: bool) -> list[RootCause]:
        """For the causes from comparing one pass or one step layer by layer."""
        objection = partial(self._objection, "cache" if is_of_cache else "logits")
        return with_edits_confirmed(self.lab, causes, self._target, objection, self._seconds)

    def in_step(self, gap: Gap, error: Callable[[], float], code: Code) -> Finding | None:
        """For a cached step whose logits have this error."""
        return self._search("cache", say("generation.that_step"), gap, error, code)

    def in_choice(self) -> Finding | None:
        """For a loop that chooses another token from the same logits."""
        if (live := self.live_baseline(say("upgrades.loop_not_recorded"))) is None:
            return None
        run, step = next((r, r.fork.step) for r in self.runs if r.fork and r.fork.kind == "fault")
        baseline, target = (
            partial(replace(each, max_new_tokens=step + 1).decode, run.prompt)
            for each in (live, self.decoders[1])
        )
        right, wrong = self._scores(self._baseline, baseline), self._scores(self._target, target)
        if right is None or wrong is None or right.size != wrong.size:
            return None
        code = Code(wrong, right.reshape(wrong.shape), target, baseline)
        gap = Gap("", relative_error(code.right, wrong), self.limit)

        def error() -> float:
            return 0.0 if target().tokens == run.tokens[: step + 1] else gap.error

        return self._search("tokens", say("generation.that_choice"), gap, error, code)

    def _scores(self, runner: Runner, run: Callable[[], object]) -> Array | None:
        """What the last token was chosen from: the largest array that went into a late argmax."""
        computation = runner.computation(run, self.lab.sources)
        given = [
            operand.value
            for step in (computation.steps if computation else ())
            if isinstance(step.node, ast.Call) and callee_name(step.node) in CHOOSERS
            for operand in step.arguments()
            if operand.value
        ]
        return max(given[::-1], key=lambda each: math.prod(each.shape)).read() if given else None

    def _search(
        self, mended: str, subject: str, gap: Gap, error: Callable[[], float], code: Code
    ) -> Finding | None:
        fault = WrongCode(
            lab=self.lab,
            stage="decode",
            gap=gap,
            subject=subject,
            baseline=self._baseline,
            target=self._target,
            seconds=max(run.seconds for run in self.runs),
            whole_seconds=self._seconds,
            error=error,
            objection=partial(self._objection, mended),
        )
        found = fault.search(code, None if code.run_baseline else MOST_BLIND_EDITS)
        if found is None or found.proof != "fix":
            return found
        prompts = count(len(self.runs), "prompt")
        return with_evidence(found, say("generation.holds_on_prompts", prompts=prompts))

    def _objection(self, mended: str) -> str:
        """What is wrong of the stage that should be `mended`, or worse of any other."""
        for number, before in enumerate(self.runs):
            now = run_prompt(self.decoders, self.vocabularies, (before.prompt, before.prompt))
            objections = (
                _of_logits(self.limit, mended, before, now),
                self._of_text(mended, before, now),
            )
            if objection := next(filter(None, objections), None):
                return say("generation.in_prompt", number=number, objection=objection)
        return ""

    def _of_text(self, mended: str, before: PromptRun, now: PromptRun) -> str:
        is_near_tie = before.fork is not None and before.fork.kind != "fault"
        must_agree = not is_near_tie if mended == "tokens" else before.fork is None
        if now.tokens != before.tokens or (now.fork and must_agree and mended != "logits"):
            return say("generation.text_still_differs")
        if mended == "tokens" and must_agree and not self._have_same_scores(before.prompt):
            return say("generation.scores_still_differ")
        return ""

    def _have_same_scores(self, prompt: list[int]) -> bool:
        """Equal text proves little: an edit may only move a penalty to a token that never comes.

        The logits are centred, since a wrong penalty may be right for logits of one sign.
        """
        if (live := self.decoders[0].live) is None:
            return False
        both = (replace(each, centres_logits=True) for each in (live, self.decoders[1]))
        right, own = (each.scores(prompt) for each in both)
        errors = map(logit_error, right, own)
        return len(right) == len(own) > 0 and all(error <= self.limit for error in errors)


def _of_logits(limit: float, mended: str, before: PromptRun, now: PromptRun) -> str:
    def is_off(stage: str, old: float, new: float) -> bool:
        return not new <= max(limit, 0 if stage == mended else HARMLESS * old)

    if is_off("logits", before.forced_error, now.forced_error):
        return say("generation.logits_still_off", error=figure(now.forced_error))
    old, new = (each.shown.target_cache_errors for each in (before, now))
    error = math.inf if old and not new else worst(new)
    is_wrong = is_off("cache", worst(old), error)
    return say("generation.cache_still_off", error=figure(error)) if is_wrong else ""
