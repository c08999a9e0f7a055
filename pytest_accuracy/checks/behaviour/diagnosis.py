"""Sorts failures into kinds, and makes a cause of each kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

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
from pytest_accuracy.messages import capitalized, joined, say
from pytest_accuracy.results.behaviour import Failure, FailureKind, Refinement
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


# The domain, the title, and each piece of advice under the remedy that tries it, if one does.
_ADVICE: dict[FailureKind, tuple[Domain, str, dict[str, str]]] = {
    "knowledge_gap": ("model", say("behaviour.knowledge_gap"), {"": say("behaviour.teach_facts")}),
    "low_confidence": (
        "model",
        say("behaviour.low_confidence"),
        {"majority_vote": say("behaviour.vote"), "": say("behaviour.fine_tune")},
    ),
    "format_habit": (
        "config",
        say("behaviour.format_habit"),
        {"unwrap": say("behaviour.unwrap"), "worked_examples": say("behaviour.show_format")},
    ),
    "invented_tool": (
        "config",
        say("behaviour.invented_tool"),
        {"list_tools": say("behaviour.list_tools"), "": say("behaviour.constrain")},
    ),
}


def _hint(kind: FailureKind, useless: Collection[str] = ()) -> str:
    advice = [text for remedy, text in _ADVICE[kind][2].items() if remedy not in useless]
    either = joined("behaviour.either", advice or [say("behaviour.fine_tune")])
    return say("common.full_stop", text=capitalized(either))


def reconcile(causes: Sequence[RootCause], refinement: Refinement) -> None:
    """The causes advise nothing that was tried in vain, and the trials deny no validated fix."""
    trials = [*refinement.trials, *filter(None, [refinement.held_out])]
    useless = {trial.remedy for trial in trials if trial.after <= trial.before}
    kinds = {str(kind): kind for kind in _ADVICE}
    for cause in causes:
        is_validated = cause.status == "validated"
        if is_validated:
            refinement.validated = "unwrap"
        if cause.fix and cause.kind in kinds:
            hint = _hint(kinds[cause.kind], useless - {"unwrap"} if is_validated else useless)
            cause.fix = replace(cause.fix, hint=hint)


@dataclass(eq=False, kw_only=True)
class _Wrapped(Fault):
    """Its error counts these failures, and the right responses that a fix breaks."""

    scorer: Scorer
    failures: Mapping[Case, Failure]
    right: Mapping[Case, str]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        # Unlike `Scorer.habit`, a fix cannot know the expected answer.
        responses = {case: each.response for case, each in self.failures.items()} | dict(self.right)
        bare = {case: unwrap(response, case.prompt) for case, response in responses.items()}
        return Gap("", sum(bool(self.scorer.fault(*each)) for each in bare.items()), 0)

    def tested(self, change: str, after: Gap) -> str:
        total = self.gap.error
        return say(
            "behaviour.passes_with", change=change, passing=max(total - after.error, 0), total=total
        )


def explain(
    lab: Lab, failures: Mapping[Case, Failure], responses: Mapping[Case, str], scorer: Scorer
) -> list[RootCause]:
    """One cause for each kind of failure, the commonest first."""
    findings = []
    kinds = Counter(failure.kind for failure in failures.values() if failure.kind in _ADVICE)
    for kind, number in kinds.most_common():
        members = {case: each for case, each in failures.items() if each.kind == kind}
        seen, checks = _observed(kind, list(members.values()))
        domain, title, _ = _ADVICE[kind]
        total = len(failures)
        hypothesis = Hypothesis(
            kind=kind,
            domain=domain,
            summary=say(
                "behaviour.failure_kind", kind=title, number=number, total=total, seen=seen
            ),
            hint=_hint(kind),
            is_certain=True,
            evidence=[f"{f.id}: {f.response[:80]!r} " + f.reason for f in members.values()][:5],
            checks=checks,
        )
        # No other kind has a fix that can be made here. The remedies are tried on their own.
        if kind == "format_habit":
            hypothesis.changes = [Change(label=say("behaviour.wrapping_removed"))]
        fault = _Wrapped(
            lab=lab,
            stage="decode",
            gap=Gap("", number, 0, "cases"),
            seconds=number / 10,
            scorer=scorer,
            failures=members,
            right={case: text for case, text in responses.items() if case not in failures},
        )
        # If resampling used up the time, what was observed until then still stands.
        findings += prove(fault, [hypothesis]) or [Finding(hypothesis, fault)]
    return conclude(sorted(findings, key=lambda each: each.status != "validated"))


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
