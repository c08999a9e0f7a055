"""Holds the plugin's verdict to the truth, and shrinks a pair on which they disagree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.generated.edits import advice
from benchmarks.generated.judge import Judgement, judge
from benchmarks.generated.pairs import Pair, written
from benchmarks.generated.programs import Program
from benchmarks.generated.truth import truth_of

Judge = Callable[[Pair], Judgement]
FINDINGS = ("false pass", "false alarm", "exception", "altered", "wrong edit")


@dataclass(frozen=True)
class Outcome:
    program: Program
    truth: str
    judgement: Judgement
    advice: str | None = None
    """For a material fault that was diagnosed."""

    @property
    def finding(self) -> str | None:
        verdict = self.judgement.verdict
        if verdict in ("exception", "altered"):
            return verdict
        if self.advice == "not mended":
            return "wrong edit"
        if self.truth == "material" and verdict in ("pass", "skip"):
            return "false pass"
        return "false alarm" if self.truth == "right" and verdict != "pass" else None


def score(program: Program, judge: Judge = judge) -> Outcome:
    with written(program) as pair:
        truth = truth_of(program, pair.builder)
        judgement = Judgement("not judged") if truth.startswith("dropped") else judge(pair)
        has_advice = program.diagnosed and (truth, judgement.verdict) == ("material", "fail")
        return Outcome(
            program, truth, judgement, advice(pair, judgement.causes) if has_advice else None
        )


def shrink(outcome: Outcome, judge: Judge = judge) -> Outcome:
    """Takes simpler programs for as long as one has the same finding and the same verdict."""
    wanted, refused = (outcome.finding, outcome.judgement.verdict), 0
    while True:
        # The steps that were just refused go last, since most of them would be refused again.
        programs = list(outcome.program.simpler())
        for index in [*range(refused, len(programs)), *range(min(refused, len(programs)))]:
            simpler = score(programs[index], judge)
            if (simpler.finding, simpler.judgement.verdict) == wanted:
                outcome, refused = simpler, index
                break
        else:
            return outcome
