"""Holds the plugin's verdict to the truth, and shrinks a pair on which they disagree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.generated.judge import Judgement, judge
from benchmarks.generated.pairs import Pair, written
from benchmarks.generated.programs import Program
from benchmarks.generated.truth import truth_of

Judge = Callable[[Pair], Judgement]
FINDINGS = ("false pass", "false alarm", "exception", "altered")


@dataclass(frozen=True)
class Outcome:
    program: Program
    truth: str
    judgement: Judgement

    @property
    def finding(self) -> str | None:
        verdict = self.judgement.verdict
        if verdict in ("exception", "altered"):
            return verdict
        if self.truth == "material" and verdict in ("pass", "skip"):
            return "false pass"
        return "false alarm" if self.truth == "right" and verdict != "pass" else None


def score(program: Program, judge: Judge = judge) -> Outcome:
    with written(program) as pair:
        truth = truth_of(program, pair.builder)
        is_dropped = truth.startswith("dropped")
        return Outcome(program, truth, Judgement("not judged") if is_dropped else judge(pair))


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
