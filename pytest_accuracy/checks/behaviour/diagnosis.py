"""Sorts failures into kinds, and makes a cause of each kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.behaviour.built_in_checks import called_tools
from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.responder import Responder
from pytest_accuracy.checks.behaviour.scoring import Scorer
from pytest_accuracy.checks.behaviour.wrapping import readings, unwrap
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Failure, FailureKind
from pytest_accuracy.results.causes import Domain, RootCause
from pytest_accuracy.traces.changes import Change


def classify(failures: Mapping[Case, Failure], scorer: Scorer) -> None:
    """Sets the kind of each failure that its first response is enough to explain."""
    for case, failure in failures.items():
        failure.invented = _invented(case, failure.response)
        if failure.invented:
            failure.kind = "invented_tool"
        elif habit := scorer.habit(case, failure.response):
            failure.kind = "format_habit"
            failure.reason = say("behaviour.right_but_for", habit=habit)


def resample(
    failures: Mapping[Case, Failure], responder: Responder, scorer: Scorer, draws: int
) -> None:
    """Sets the kind of the other failures, by whether the model is ever right when asked again."""
    undecided = {case: f for case, f in failures.items() if f.kind == "undetermined"}
    varied = False
    for seed in range(1, draws + 1):
        responses = responder.sample([case.prompt for case in undecided], seed)
        for (case, failure), response in zip(undecided.items(), responses, strict=True):
            failure.resamples += 1
            right = not scorer.fault(case, response) or scorer.habit(case, response)
            failure.right_resamples += bool(right)
            varied |= response != failure.response
    # The same text again proves nothing about a function that cannot be asked to sample.
    if varied or (draws and responder.takes("temperature")):
        for failure in undecided.values():
            failure.kind = "low_confidence" if failure.right_resamples else "knowledge_gap"


def _invented(case: Case, response: str) -> list[str]:
    if not case.tools:
        return []
    for text in (response, *(text for _, text in readings(response, case))):
        # A lone plain word, such as "Sure", is not an attempt at a tool's name.
        names = [
            n for n in called_tools(text) if n != text.strip() or re.search(r"_|[a-z][A-Z]", n)
        ]
        if names:
            return [name for name in dict.fromkeys(names) if name not in case.tools]
    return []


_ADVICE: dict[FailureKind, tuple[Domain, str, str]] = {
    "knowledge_gap": ("model", say("behaviour.knowledge_gap"), say("behaviour.teach_facts")),
    "low_confidence": ("model", say("behaviour.low_confidence"), say("behaviour.vote")),
    "format_habit": ("config", say("behaviour.format_habit"), say("behaviour.unwrap")),
    "invented_tool": ("config", say("behaviour.invented_tool"), say("behaviour.list_tools")),
}


@dataclass(eq=False, kw_only=True)
class _Wrapped(Fault):
    """Its error is the number of these responses that fail."""

    scorer: Scorer
    failures: Mapping[Case, Failure]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        # Unlike `Scorer.habit`, a fix cannot know the expected answer.
        bare = {case: unwrap(each.response, case.prompt) for case, each in self.failures.items()}
        return Gap("", sum(bool(self.scorer.fault(*each)) for each in bare.items()), 0)

    def tested(self, change: str, after: Gap) -> str:
        total = self.gap.error
        return say("behaviour.passes_with", change=change, passing=total - after.error, total=total)


def explain(lab: Lab, failures: Mapping[Case, Failure], scorer: Scorer) -> list[RootCause]:
    """One cause for each kind of failure, the commonest first."""
    findings = []
    kinds = Counter(failure.kind for failure in failures.values() if failure.kind in _ADVICE)
    for kind, number in kinds.most_common():
        members = {case: each for case, each in failures.items() if each.kind == kind}
        seen, checks = _observed(kind, list(members.values()))
        domain, title, hint = _ADVICE[kind]
        total = len(failures)
        hypothesis = Hypothesis(
            kind=kind,
            domain=domain,
            summary=say(
                "behaviour.failure_kind", kind=title, number=number, total=total, seen=seen
            ),
            hint=hint,
            is_certain=True,
            evidence=[f"{f.id}: {f.response[:80]!r} {f.reason}" for f in members.values()][:5],
            checks=checks,
        )
        # No other kind has a fix that can be made here. The remedies are tried on their own.
        if kind == "format_habit":
            hypothesis.changes = [Change(label=say("behaviour.wrapping_removed"))]
        fault = _Wrapped(
            lab=lab,
            stage="decode",
            gap=Gap("", number, 0),
            seconds=number / 10,
            scorer=scorer,
            failures=members,
        )
        # If resampling used up the time, what was observed until then still stands.
        findings += prove(fault, [hypothesis]) or [Finding(hypothesis, fault)]
    return conclude(findings)


def _observed(kind: FailureKind, members: list[Failure]) -> tuple[str, list[str]]:
    draws = sum(failure.resamples for failure in members)
    right = sum(failure.right_resamples for failure in members)
    if kind == "format_habit":
        reason, times = Counter(failure.reason for failure in members).most_common(1)[0]
        return say("behaviour.failures_are", times=times, reason=reason), []
    if kind == "invented_tool":
        names = Counter(name for failure in members for name in failure.invented)
        commonest = ", ".join(name for name, _ in names.most_common(3))
        return say("behaviour.calls_tool", tools=commonest), [say("behaviour.unknown_tools")]
    if kind == "low_confidence":
        check = say("behaviour.some_resamples_right", right=right, draws=draws)
        return say("behaviour.sometimes_right"), [check]
    return say("behaviour.never_right"), [say("behaviour.no_resample_right", draws=draws)]
