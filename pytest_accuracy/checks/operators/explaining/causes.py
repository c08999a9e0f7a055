"""Words an explanation as a root cause."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.operators.comparing.judging import Mismatch
from pytest_accuracy.checks.operators.comparing.surveying import Deviation
from pytest_accuracy.checks.operators.comparing.trial import CaseResult
from pytest_accuracy.checks.operators.explaining.triage import (
    Attempt,
    Explanation,
    gap_of,
    stage_of,
)
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import (
    Domain,
    Experiment,
    TriageStep,
    Values,
)
from pytest_accuracy.results.text import count, figure

MOST_EVIDENCE = 12


def example(finding: CaseResult, mismatch: Mismatch) -> str:
    """A sentence with both sides' values."""
    slot, case = mismatch.slot, finding.case
    inputs = say("operators.for_inputs", description=case.describe(), dtype=case.dtype)
    if mismatch.kind == "raises":
        doing = (
            say("operators.the_target")
            if slot.part == "output"
            else say("operators.targets_backward")
        )
        return say("operators.raises", inputs=inputs, doing=doing, target=mismatch.target)
    if slot.part == "gradient":
        what, array = (
            say("operators.gradient_of", name=slot.name),
            finding.expected.gradients.get(slot.name),
        )
    elif slot.name:
        outputs = finding.expected.outputs
        what, array = (
            say("operators.output_named", name=slot.name)
            if outputs[1:]
            else say("common.the_output"),
            outputs[int(slot.name)],
        )
    else:
        what, array = say("operators.the_result"), None
    if mismatch.index and array is not None and array.size > 1:
        what += say("common.at_place", places=list(mismatch.index))
    if mismatch.kind == "varies":
        return say(
            "operators.reads_unwritten_memory",
            inputs=inputs,
            what=what,
            baseline=mismatch.baseline,
            target=mismatch.target,
        )
    verb = "has" if mismatch.kind == "shape" else "is"
    truth = say("operators.float64_gives", truth=mismatch.truth) if mismatch.truth else ""
    return say(
        "operators.result_differs",
        inputs=inputs,
        what=what,
        verb=verb,
        target=mismatch.target,
        baseline=mismatch.baseline,
        truth=truth,
    )


def accept_line(name: str, faults: Sequence[Deviation]) -> str:
    """The narrowest single pattern that covers the faults, with their size rounded up."""
    labels = [f"{name}/{fault.dtype}/{fault.label}".split("/") for fault in faults]
    fields = [set(column) for column in zip(*labels, strict=False)]
    pattern = "/".join(field.pop() if len(field) == 1 else "*" for field in fields)
    size = max(fault.size for fault in faults)
    unit = 10.0 ** math.floor(math.log10(size or 1e-300))
    return f"accept={{{pattern!r}: {min(math.ceil(size * 1.2 / unit) * unit, 1):.2g}}}"


@dataclass(eq=False, kw_only=True)
class _Shown(Fault):
    """The fault that stands for a whole explanation."""

    sentence: str

    def tested(self, change: str, after: Gap) -> str:
        return self.sentence


def finding_of(
    lab: Lab,
    name: str,
    explanation: Explanation,
    finding: CaseResult,
    mismatch: Mismatch,
    is_frameworks: bool,
    script: str | None,
) -> Finding:
    shown, cure = explanation.shown, explanation.cure
    domain: Domain = "framework" if is_frameworks else "model"
    if cure and cure.remedy.step == "arguments":
        domain = "api_parameters"
    elif shown.kind == "dtype":
        domain = "dtype"
    sentence, gap = _finding(explanation, mismatch), gap_of(shown)
    hypothesis = Hypothesis(
        kind=f"operator_{shown.kind}",
        mistake=(name, cure.remedy.advice if cure else shown.label),
        domain=domain,
        summary=say("common.colon", first=name, second=example(finding, mismatch)),
        hint=cure.remedy.advice if cure else "",
        changes=[cure.remedy] if cure else [],
        is_certain=True,
        operator=name,
        values=cure.remedy.values if cure and cure.remedy.values else _values(mismatch),
        evidence=_evidence(list(explanation.faults.values())),
        checks=[sentence],
        triage=[
            _step("arguments", explanation),
            TriageStep(
                step="repro",
                outcome="open" if script else "untested",
                detail=say("operators.shown_alone", description=finding.case.describe())
                + ("" if script else say("operators.no_script")),
            ),
            _step("mint", explanation),
            _step("rewrite", explanation),
        ],
        repro=lambda: script,
    )
    failed = [
        Experiment(
            change=each.remedy.advice, before=gap.error, after=each.after.error, limit=gap.limit
        )
        for each in explanation.attempts
        if each.after and each is not cure
    ]
    fault = _Shown(lab=lab, stage=stage_of(shown), gap=gap, sentence=sentence)
    return Finding(
        hypothesis, fault, "validated" if cure else "suspected", cure and cure.after, failed
    )


def _values(mismatch: Mismatch) -> list[Values]:
    if mismatch.kind == "varies":
        return []
    return [Values(name=mismatch.slot.part, baseline=mismatch.baseline, target=mismatch.target)]


def _finding(explanation: Explanation, mismatch: Mismatch) -> str:
    shown, faults = explanation.shown, explanation.faults
    families = list(dict.fromkeys(fault.family for fault in faults))
    where = ", ".join(families[:4]) + (
        say("common.and_more", family_count=len(families) - 4) if families[4:] else ""
    )
    dtypes = ", ".join(dict.fromkeys(fault.dtype for fault in faults))
    text = say("operators.seen_on", where=where, dtypes=dtypes)
    if shown.kind == "values" and (limit := shown.worst()[1].limit):
        text += say("operators.error_and_limit", size=figure(shown.size), limit=figure(limit))
        if cure := explanation.cure:
            text += say(
                "operators.error_with_fix", error=figure(cure.after.error if cure.after else None)
            )
    if mismatch.nearer in ("baseline", "target"):
        text += say("operators.nearer_the_truth", nearer=mismatch.nearer)
    return say("common.full_stop", text=text)


def _evidence(faults: Sequence[Deviation]) -> list[str]:
    lines = [
        f"{f.dtype}/{f.label}: {figure(f.size)} on {count(len(f.findings), 'case')}" for f in faults
    ]
    rest = (
        [say("operators.more", line_count=len(lines) - MOST_EVIDENCE)]
        if lines[MOST_EVIDENCE:]
        else []
    )
    return [*lines[:MOST_EVIDENCE], *rest]


def _step(step: str, explanation: Explanation) -> TriageStep:
    order, cure = ("arguments", "mint", "rewrite"), explanation.cure
    attempts: list[Attempt] = [each for each in explanation.attempts if each.remedy.step == step]
    ran = [each.remedy.advice for each in attempts if each.after]
    if cure and cure.remedy.step == step:
        outcome, detail = "closed", cure.remedy.advice
    elif cure and order.index(cure.remedy.step) < order.index(step):
        outcome, detail = "not_needed", say("operators.closed_earlier")
    elif ran:
        outcome, detail = "open", say("operators.gap_stays", ran=sentences(*ran))
    elif attempts:
        outcome, detail = "untested", sentences(attempts[0].remedy.advice, attempts[0].obstacle)
    else:
        outcome, detail = "untested", say("operators.nothing_to_try")
    return TriageStep(step=step, outcome=outcome, detail=detail)  # type: ignore[arg-type]
