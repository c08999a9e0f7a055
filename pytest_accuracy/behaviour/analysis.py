"""Tells failures apart by asking again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from pytest_accuracy.behaviour.cases import Case
from pytest_accuracy.behaviour.judges import called_tools
from pytest_accuracy.behaviour.scoring import Scorer
from pytest_accuracy.behaviour.speaker import Speaker
from pytest_accuracy.behaviour.wrapping import readings
from pytest_accuracy.results.behaviour import Failure, FailureKind
from pytest_accuracy.results.causes import Domain, Fix, RootCause, Status, shorten


def classify(
    failures: Mapping[Case, Failure], speaker: Speaker, scorer: Scorer, resamples: int
) -> None:
    """Sets each failure's kind. Only those that their first response leaves open are resampled."""
    for case, failure in failures.items():
        failure.invented = _invented(case, failure.response)
        if failure.invented:
            failure.kind = "invented_tool"
        elif habit := scorer.habit(case, failure.response):
            failure.kind, failure.reason = "format_habit", f"right but for {habit}"
    undecided = {case: f for case, f in failures.items() if f.kind == "undetermined"}
    varied = False
    for seed in range(1, resamples + 1):
        responses = speaker.sample([case.prompt for case in undecided], seed)
        for (case, failure), response in zip(undecided.items(), responses, strict=True):
            failure.resamples += 1
            right = not scorer.fault(case, response) or scorer.habit(case, response)
            failure.right_resamples += bool(right)
            varied |= response != failure.response
    # The same text again proves nothing about a function that cannot be asked to sample.
    if varied or (resamples and speaker.takes("temperature")):
        for failure in undecided.values():
            failure.kind = "low_confidence" if failure.right_resamples else "knowledge_gap"


def _invented(case: Case, response: str) -> list[str]:
    if not case.tools:
        return []
    for text in (response, *(text for _, text in readings(response, case))):
        # A lone plain word, such as "Sure", is no attempt at a tool's name.
        names = [
            n for n in called_tools(text) if n != text.strip() or re.search(r"_|[a-z][A-Z]", n)
        ]
        if names:
            return [name for name in dict.fromkeys(names) if name not in case.tools]
    return []


_ADVICE: dict[FailureKind, tuple[Domain, str]] = {
    "knowledge_gap": ("model", "Fine-tune on such cases, or put the facts in the prompt."),
    "low_confidence": ("model", "Vote over several samples, or fine-tune on such cases."),
    "format_habit": ("config", "Unwrap the response, or show the format in worked examples."),
    "invented_tool": ("config", "List the allowed tools in the prompt, or constrain decoding."),
}


def explain(failures: list[Failure]) -> list[RootCause]:
    """One cause for each kind of failure, the commonest first."""
    causes = []
    kinds = Counter(failure.kind for failure in failures if failure.kind in _ADVICE)
    for rank, (kind, number) in enumerate(kinds.most_common(), 1):
        members = [failure for failure in failures if failure.kind == kind]
        status, finding, check = _finding(kind, members)
        domain, hint = _ADVICE[kind]
        causes.append(
            RootCause(
                rank=rank,
                status=status,
                confidence=0.9 if status == "validated" else 0.6,
                domain=domain,
                stage="decode",
                kind=kind,
                summary=shorten(
                    f"{kind.replace('_', ' ').capitalize()} in {number} of {len(failures)} "
                    f"failures: {finding}."
                ),
                evidence=[f"{f.id}: {f.response[:80]!r} {f.reason}" for f in members[:5]],
                checks=[check],
                fix=Fix(hint=hint),
            )
        )
    return causes


def _finding(kind: FailureKind, members: list[Failure]) -> tuple[Status, str, str]:
    draws = sum(failure.resamples for failure in members)
    right = sum(failure.right_resamples for failure in members)
    if kind == "format_habit":
        reason, times = Counter(failure.reason for failure in members).most_common(1)[0]
        return "validated", f"{times} are {reason}", "Each passes once that is taken off."
    if kind == "invented_tool":
        names = Counter(name for failure in members for name in failure.invented)
        commonest = ", ".join(name for name, _ in names.most_common(3))
        return "suspected", f"it calls {commonest}", "None of these is among its case's tools."
    if kind == "low_confidence":
        return "validated", "sometimes right", f"{right} of {draws} resamples were right."
    # No number of wrong draws proves that the next one would be wrong too.
    return "suspected", "never right", f"None of {draws} resamples was right."
