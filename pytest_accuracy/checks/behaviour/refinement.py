"""Chooses a remedy on one half of the cases, and measures it on the other."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.remedies import Means, Remedy
from pytest_accuracy.checks.behaviour.responder import Speaker
from pytest_accuracy.checks.behaviour.scoring import Scorer
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import of_values
from pytest_accuracy.results.behaviour import Refinement, Trial


def halves(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Even in each tag, the same in any order of the file, and with equal prompts together."""
    shuffled = sorted(cases, key=_fingerprint)
    prompts = dict.fromkeys(case.prompt for case in sorted(shuffled, key=lambda case: case.tags))
    choosing = set(list(prompts)[::2])
    return (
        [case for case in shuffled if case.prompt in choosing],
        [case for case in shuffled if case.prompt not in choosing],
    )


def _fingerprint(case: Case) -> bytes:
    return hashlib.sha256(case.prompt.encode(errors="replace")).digest()


@dataclass
class Refiner:
    speaker: Speaker
    scorer: Scorer
    responses: Mapping[Case, str]

    def refine(self, remedies: Mapping[str, Remedy]) -> Refinement | None:
        choosing, held_out = halves(list(self.responses))
        if not held_out:
            return None
        answers = {case: self.scorer.model_answer(case) for case in choosing}
        examples = {case: answer for case, answer in answers.items() if answer is not None}
        means = Means(self.speaker, self.responses, examples)
        trials = [
            self._trial(name, choosing, replies)
            for name, remedy in remedies.items()
            if (replies := remedy(choosing, means)) is not None
        ]
        if not trials:
            return None
        best = max(trials, key=lambda trial: trial.after)
        if best.after <= best.before:
            return Refinement(trials=trials)
        unchanged = [self.responses[case] for case in held_out]
        replies = remedies[best.remedy](held_out, means) or unchanged
        passes = (self._passes(held_out, texts) for texts in (unchanged, replies))
        (gain,) = Gate(higher_is_better=True).judge([of_values("held-out pass rate", *passes)])
        trial = self._trial(best.remedy, held_out, replies)
        gain.worse_samples, gain.better_samples = trial.broken, trial.mended
        return Refinement(trials=trials, held_out=trial, gain=gain)

    def _passes(self, cases: Sequence[Case], responses: Sequence[str]) -> list[bool]:
        return [not self.scorer.fault(*answered) for answered in zip(cases, responses, strict=True)]

    def _trial(self, remedy: str, cases: Sequence[Case], replies: Sequence[str]) -> Trial:
        before = self._passes(cases, [self.responses[case] for case in cases])
        after = self._passes(cases, replies)
        moves = {case: new - old for case, old, new in zip(cases, before, after, strict=True)}
        by_tag: Counter[str] = Counter()
        for case, move in moves.items():
            by_tag.update(dict.fromkeys(case.tags, move))
        return Trial(
            remedy=remedy,
            cases=len(cases),
            before=sum(before),
            after=sum(after),
            mended=[case.id for case, move in moves.items() if move > 0],
            broken=[case.id for case, move in moves.items() if move < 0],
            worse_tags=sorted(tag for tag, move in by_tag.items() if move < 0),
        )


def still_failing(failed: Sequence[str], refinement: Refinement | None) -> set[str]:
    """The ids that fail with the remedy in use, if it was shown to help."""
    remaining = set(failed)
    if refinement and refinement.held_out and refinement.helps:
        chosen = refinement.held_out.remedy
        for trial in (refinement.held_out, *(t for t in refinement.trials if t.remedy == chosen)):
            remaining = remaining.difference(trial.mended).union(trial.broken)
    return remaining
