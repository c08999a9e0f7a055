"""Chooses a remedy on one half of the cases, and measures it on the other."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.remedies import Remedy, Resources
from pytest_accuracy.checks.behaviour.scoring import Scorer
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import of_values
from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Refinement, Trial


def halves(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Splits each tag evenly, whatever the order of the file. Equal prompts stay together."""
    shuffled = sorted(cases, key=_fingerprint)
    prompts = dict.fromkeys(case.prompt for case in sorted(shuffled, key=lambda case: case.tags))
    choosing = set(list(prompts)[::2])
    return (
        [case for case in shuffled if case.prompt in choosing],
        [case for case in shuffled if case.prompt not in choosing],
    )


def _fingerprint(case: Case) -> bytes:
    return hashlib.sha256(case.prompt.encode(errors="replace")).digest()


def refine(
    remedies: Mapping[str, Remedy], resources: Resources, scorer: Scorer
) -> Refinement | None:
    choosing, held_out = halves(list(resources.responses))
    if not held_out:
        return None
    # A worked example must never show a held-out answer.
    resources = replace(resources, answers={case: resources.answers.get(case) for case in choosing})

    def passes(cases: Sequence[Case], replies: Sequence[str] | None = None) -> list[bool]:
        replies = replies or [resources.responses[case] for case in cases]
        return [not scorer.fault(*answered) for answered in zip(cases, replies, strict=True)]

    trials = [
        _trial(name, choosing, passes(choosing), passes(choosing, replies))
        for name, remedy in remedies.items()
        if (replies := remedy(choosing, resources)) is not None
    ]
    if not trials:
        return None
    best = max(trials, key=lambda trial: trial.after)
    if best.after <= best.before:
        return Refinement(trials=trials)
    before, after = passes(held_out), passes(held_out, remedies[best.remedy](held_out, resources))
    (gain,) = Gate(higher_is_better=True).judge(
        [of_values(say("behaviour.held_out_pass_rate"), before, after)]
    )
    trial = _trial(best.remedy, held_out, before, after)
    gain.worse_samples, gain.better_samples = trial.broken, trial.mended
    return Refinement(trials=trials, held_out=trial, gain=gain)


def _trial(remedy: str, cases: Sequence[Case], before: list[bool], after: list[bool]) -> Trial:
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
