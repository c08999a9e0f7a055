"""Words an explanation as a root cause."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_accuracy.catalogue import devices
from pytest_accuracy.checks.operators.comparing import switches
from pytest_accuracy.checks.operators.comparing.judging import Mismatch
from pytest_accuracy.checks.operators.comparing.pair import CaseResult
from pytest_accuracy.checks.operators.comparing.surveying import Deviation
from pytest_accuracy.checks.operators.explaining.triage import Explanation, gap_of, stage_of
from pytest_accuracy.checks.validation import only_located
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import proven
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP
from pytest_accuracy.results.causes import Domain, Experiment, TriageStep, Values
from pytest_accuracy.results.operators import agreed
from pytest_accuracy.results.text import count, figure

MOST_EVIDENCE = 12


def example(result: CaseResult, mismatch: Mismatch) -> str:
    """A sentence with both sides' values."""
    key, case = mismatch.key, result.case
    inputs = say("operators.for_inputs", description=case.describe(), dtype=case.dtype)
    baseline, target = mismatch.baseline, mismatch.target
    if mismatch.kind == "raises":
        kind = "operators.raises" if key.part == "output" else "operators.backward_raises"
        return say(kind, inputs=inputs, error=target)
    part, array, outputs = say("operators.the_result"), None, result.expected.outputs
    if key.part == "gradient":
        part = say("operators.gradient_of", name=key.name)
        array = result.expected.gradients.get(key.name)
    elif key.name in case.operands:
        part, array = say("operators.after_the_call", name=key.name), case.operands[key.name].array
    elif key.name:
        named = say("operators.output_named", name=key.name)
        part = named if outputs[1:] else say("common.the_output")
        array = outputs[int(key.name)]
    if mismatch.index and array is not None and array.size > 1:
        part += say("common.at_place", places=list(mismatch.index))
    if mismatch.kind == "varies":
        return say("operators.varies", inputs=inputs, part=part, first=baseline, second=target)
    truth = say("operators.float64_gives", truth=mismatch.truth) if mismatch.truth else ""
    kind = "operators.shape_differs" if mismatch.kind == "shape" else "operators.value_differs"
    return say(kind, inputs=inputs, part=part, target=target, baseline=baseline, truth=truth)


def accept_line(name: str, faults: Sequence[Deviation]) -> str:
    """The most specific single pattern that covers the faults, with their size rounded up."""
    labels = [f"{name}/{fault.dtype}/{fault.label}".split("/") for fault in faults]
    fields = [set(column) for column in zip(*labels, strict=False)]
    pattern = "/".join(field.pop() if len(field) == 1 else "*" for field in fields)
    return f"accept={{{pattern!r}: {_rounded_up(max(fault.size for fault in faults))}}}"


def _rounded_up(size: float) -> str:
    unit = 10.0 ** math.floor(math.log10(size or 1e-300))
    return f"{min(math.ceil(size * 1.2 / unit) * unit, 1):.2g}"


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
    result: CaseResult,
    mismatch: Mismatch,
    is_frameworks: bool,
    script: str | None,
    objection: str,
) -> Finding:
    """`objection` names a case that was right and is wrong with the remedy, if there is one."""
    shown, fix = explanation.shown, explanation.fix
    domain: Domain = "framework" if is_frameworks else "model"
    if fix and fix.remedy.target.without:
        domain = "config"
    elif fix and fix.remedy.step == "arguments":
        domain = "api_parameters"
    elif shown.kind == "dtype" or (domain == "model" and fix and fix.remedy.target.compute_in):
        domain = "dtype"
    sentence, gap = _where_seen(explanation, mismatch), gap_of(shown)
    alone = say("operators.shown_alone", description=result.case.describe())
    detail = alone if script else sentences(alone, say("operators.no_script"))
    hypothesis = Hypothesis(
        kind=f"operator_{shown.kind}",
        mistake=(name, fix.remedy.advice if fix else shown.label),
        domain=domain,
        summary=say("common.colon", first=name, second=example(result, mismatch)),
        hint=fix.remedy.advice if fix else "",
        changes=[fix.remedy] if fix else [],
        is_certain=True,
        operator=name,
        values=fix.remedy.values if fix and fix.remedy.values else _values(mismatch),
        evidence=_evidence(list(explanation.faults.values())),
        checks=[sentence],
        triage=[
            _step("arguments", explanation),
            TriageStep(step="repro", outcome="open" if script else "untested", detail=detail),
            _step("mint", explanation),
            _step("rewrite", explanation),
        ],
        repro=lambda: script,
    )
    if domain in ("config", "framework"):
        _add_what_the_device_does(hypothesis, explanation)
    failed = [
        Experiment(
            change=each.remedy.advice,
            before=gap.error,
            after=each.after.error,
            limit=gap.limit,
            unit=gap.unit,
        )
        for each in explanation.attempts
        if each.after and each is not fix
    ]
    fault = _Shown(lab=lab, stage=stage_of(shown), gap=gap, sentence=sentence)
    finding = proven(hypothesis, fault, fix.after) if fix else Finding(hypothesis, fault)
    # Another function in the place of the user's own shows where the fault is, and not its fix.
    if fix and (objection or domain == "model"):
        finding = only_located(finding, objection)
    return replace(finding, earlier=failed)


def _add_what_the_device_does(hypothesis: Hypothesis, explanation: Explanation) -> None:
    """A switch is named if it was proven, or if it may be the cause and cannot be turned off."""
    target, shown, fix = explanation.pair.target, explanation.shown, explanation.fix
    on = fix.remedy.target.without if fix else ()
    if not fix and shown.size <= LARGEST_TF32_GAP:
        on = [each for each in switches.affecting(target, shown) if not each.off]
        statements = joined("common.and", (each.source for each in on))
        hypothesis.hint = statements and say("devices.set_switches", statements=statements)
    allowed = _rounded_up(max(each.size for each in explanation.faults.values()))
    for switch in on[:1]:
        name, word = switch.name, switch.word
        is_on = say("devices.switch_is_on", switch=word.upper(), name=name, value=switch.value)
        hypothesis.summary = sentences(is_on, hypothesis.summary)
        hint = hypothesis.hint or say("devices.use_newer_card")
        hypothesis.hint = sentences(hint, say("devices.or_accept", name=word, allowed=allowed))
        hypothesis.accept = {each.word: float(allowed) for each in on}
    if (platform := target.runtime.platform()).is_card and shown.kind == "values":
        known = devices.known_of(platform, target.kernels(shown.worst()[0].case))
        hypothesis.hint = sentences(hypothesis.hint, *known)


def _values(mismatch: Mismatch) -> list[Values]:
    if mismatch.kind == "varies":
        return []
    return [Values(name=mismatch.key.part, baseline=mismatch.baseline, target=mismatch.target)]


def _where_seen(explanation: Explanation, mismatch: Mismatch) -> str:
    shown, faults = explanation.shown, explanation.faults
    families = list(dict.fromkeys(fault.family for fault in faults))
    named = ", ".join(families[:4])
    if families[4:]:
        named += say("common.and_more", number=len(families) - 4)
    dtypes = ", ".join(dict.fromkeys(fault.dtype for fault in faults))
    text = say("operators.seen_on", families=named, dtypes=dtypes)
    if shown.kind == "values" and (limit := shown.worst()[1].limit):
        text += say("operators.error_and_limit", error=figure(shown.size), limit=figure(limit))
        if (fix := explanation.fix) and fix.after:
            text += say("operators.error_with_fix", error=figure(fix.after.error))
    text = say("common.full_stop", text=text)
    side = agreed([mismatch.nearer, *(fault.worst()[1].nearer for fault in faults)])
    if side in ("baseline", "target"):
        return sentences(text, say("operators.nearer_the_truth", side=side))
    return text


def _evidence(faults: Sequence[Deviation]) -> list[str]:
    lines = []
    for fault in faults[:MOST_EVIDENCE]:
        label, cases = f"{fault.dtype}/{fault.label}", count(len(fault.results), "case")
        kind = "pages.share_differs" if fault.worst()[1].unit else "operators.evidence"
        lines.append(say(kind, label=label, size=figure(fault.size), cases=cases))
    rest = len(faults) - MOST_EVIDENCE
    return [*lines, say("operators.and_more", count=rest)] if rest > 0 else lines


def _step(step: str, explanation: Explanation) -> TriageStep:
    order, fix = ("arguments", "mint", "rewrite"), explanation.fix
    attempts = [each for each in explanation.attempts if each.remedy.step == step]
    ran = [each.remedy.advice for each in attempts if each.after]
    if fix and fix.remedy.step == step:
        outcome, detail = "closed", fix.remedy.advice
    elif fix and order.index(fix.remedy.step) < order.index(step):
        outcome, detail = "not_needed", say("operators.closed_earlier")
    elif ran:
        outcome, detail = "open", say("operators.gap_stays", remedies=sentences(*ran))
    elif attempts:
        outcome, detail = "untested", sentences(attempts[0].remedy.advice, attempts[0].obstacle)
    else:
        outcome, detail = "untested", say("operators.nothing_to_try")
    return TriageStep(step=step, outcome=outcome, detail=detail)  # type: ignore[arg-type]
