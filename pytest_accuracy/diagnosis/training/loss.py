"""The loss, or its gradient, differs although the model's outputs are the baseline's."""

from __future__ import annotations

from functools import partial

from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training import edits, labels
from pytest_accuracy.diagnosis.training.accounts import Account, accounts
from pytest_accuracy.diagnosis.training.calls import other_arguments
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect, is_proven
from pytest_accuracy.diagnosis.training.raw_gradients import raw_gaps
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.training.step import Use


def explain(fault: Fault, stage: Stage = "loss") -> list[Finding]:
    """The stage is "backward" where the loss has the right value and a wrong gradient."""
    theirs, ours = labels.losses(fault.theirs), labels.losses(fault.ours)
    known: dict[object, Suspect] = {}
    for pair in labels.paired_losses(theirs, ours):
        uses = theirs[pair[0]], ours[pair[1]]
        for each in (*other_arguments(fault, *uses, "loss"), *labels.differences(fault, *pair)):
            known.setdefault(each.key, each)
    findings = fault.prove(list(known.values()))
    if is_proven(findings):
        return findings
    found = list(accounts(fault))
    context = f"{found[0].words}." if found else "The loss is right, but not its gradient."
    if stage == "loss" and not found:
        context = f"The loss is {fault.ours.loss:.6g} for the baseline's {fault.theirs.loss:.6g}."
    # An edit is the better answer, as it is the fix too. But no small one mends these.
    structural = [each for each in found if each.kind in ("accumulation", "summed_outputs")]
    proven = _by_gradients(fault, structural, stage)
    proven = proven or _by_edit(fault, found, context, stage) or _by_gradients(fault, found, stage)
    for finding in findings if proven else ():
        finding.status = "refuted"
    calls = f"It calls {_names(ours)}; the baseline {_names(theirs)}."
    measured = Suspect(
        kind="unexplained",
        mistake=("loss",),
        domain=found[0].domain if found else "model",
        stage=stage,
        summary=f"{context} {calls}" if found else f"Unexplained: {context} {calls}",
        hint="Next, make the loss a module on each side and `compare` those on the same logits.",
        places=[use.place for use in ours[:1]],
    )
    return fault.or_else([*proven, *findings], measured)


def _names(uses: list[Use]) -> str:
    def name(use: Use) -> str:
        smoothing = use.settings.get("label_smoothing")
        return f"{use.name} with label_smoothing={smoothing}" if smoothing else use.name

    return ", ".join(dict.fromkeys(map(name, uses))) or "no built-in loss"


def _by_edit(fault: Fault, found: list[Account], context: str, stage: Stage) -> list[Finding]:
    sources = [edits.stops_removed, edits.guards, edits.slips]
    codes = edits.step_codes(fault, "loss|step")
    guesses = edits.edits(fault, codes, sources, context, domain="model", stage=stage)
    proven = fault.prove((), guesses)
    for each in proven:
        is_argument = each.suspect.kind in ("function_argument", "code_argument", "code_constant")
        if each.suspect.domain == "model" and (found or is_argument):
            each.suspect.domain = found[0].domain if found else "api_parameters"
    return proven


def _by_gradients(fault: Fault, found: list[Account], stage: Stage) -> list[Finding]:
    """The returned loss cannot be changed from outside, but its gradient can."""
    last = fault.inquiry.window(fault.number)[-1].number
    for account in found:
        suspect = Suspect(
            kind=account.kind,
            domain=account.domain,
            stage="loss" if account.kind == "accumulation" else stage,
            summary=f"{account.words}.",
            hint=account.hint,
            change=account.change,
            mend=partial(attributes_set, fault.bench, reweigh=account.reweigh),
            places=[use.place for use in labels.losses(fault.ours)[:1]],
        )
        # A wrong scale of the whole loss is the one fault that no other scale may excuse.
        measure = partial(raw_gaps, up_to_scale=account.kind != "loss_scale")
        if proven := fault.measured_by("the gradients", measure, last).prove((), [suspect]):
            return proven
    return []
