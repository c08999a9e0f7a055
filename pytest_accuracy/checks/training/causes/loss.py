"""The loss, or its gradient, differs although the model's outputs are the baseline's."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pytest_accuracy.checks.training.causes import edits, labels
from pytest_accuracy.checks.training.causes.calls import other_arguments
from pytest_accuracy.checks.training.causes.loss_gradient import Account, accounts
from pytest_accuracy.checks.training.causes.raw_gradients import raw_gaps
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.lockstep import ReweighOutputs
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.traces.steps import Use


def explain(fault: TrainingFault, stage: Stage = "loss") -> list[Finding]:
    """The stage is "backward" where the loss has the right value and a wrong gradient."""
    theirs, ours = labels.losses(fault.theirs), labels.losses(fault.ours)
    known: dict[object, Hypothesis] = {}
    for pair in labels.paired_losses(theirs, ours):
        uses = theirs[pair[0]], ours[pair[1]]
        for each in (*other_arguments(fault, *uses, "loss"), *labels.differences(fault, *pair)):
            known.setdefault(each.key, each)
    findings = fault.prove(known.values(), pairs=[])
    if is_proven(findings):
        return findings
    found = list(accounts(fault))
    context = (
        say("common.full_stop", text=found[0].words)
        if found
        else say("training.only_gradient_wrong")
    )
    if stage == "loss" and not found:
        context = say(
            "training.loss_differs", target_loss=fault.ours.loss, baseline_loss=fault.theirs.loss
        )
    # An edit is the better answer, as it is the fix too. But no small one mends these.
    structural = [each for each in found if each.kind in ("accumulation", "summed_outputs")]
    proven = _by_gradients(fault, structural, stage)
    proven = proven or _by_edit(fault, found, context, stage) or _by_gradients(fault, found, stage)
    if proven:
        findings = [replace(each, status="refuted") for each in findings]
    calls = say("training.loss_functions", target_names=_names(ours), baseline_names=_names(theirs))
    measured = Hypothesis(
        kind="unexplained",
        mistake=("loss",),
        domain=found[0].domain if found else "model",
        stage=stage,
        summary=sentences(context, calls)
        if found
        else say("training.unexplained", text=sentences(context, calls)),
        hint=say("training.compare_losses"),
        places=[use.place for use in ours[:1]],
    )
    return fault.or_else([*proven, *findings], measured)


def _names(uses: list[Use]) -> str:
    def name(use: Use) -> str:
        smoothing = use.settings.get("label_smoothing")
        return (
            say("training.with_smoothing", name=use.name, smoothing=smoothing)
            if smoothing
            else use.name
        )

    return ", ".join(dict.fromkeys(map(name, uses))) or say("training.no_builtin_loss")


def _by_edit(
    fault: TrainingFault, found: list[Account], context: str, stage: Stage
) -> list[Finding]:
    sources = [edits.stops_removed, edits.guards, edits.slips]
    codes = edits.step_functions(fault, "loss|step")
    guesses = edits.edits(fault, codes, sources, context, domain="model", stage=stage)
    proven = fault.prove((), guesses)
    for each in proven:
        is_argument = each.hypothesis.kind in (
            "function_argument",
            "code_argument",
            "code_constant",
        )
        if each.hypothesis.domain == "model" and (found or is_argument):
            each.hypothesis.domain = found[0].domain if found else "api_parameters"
    return proven


def _by_gradients(fault: TrainingFault, found: list[Account], stage: Stage) -> list[Finding]:
    """The returned loss cannot be changed from outside, but its gradient can."""
    last = fault.inquiry.window(fault.number)[-1].number
    for account in found:
        suspect = Hypothesis(
            kind=account.kind,
            mistake=(),
            domain=account.domain,
            stage="loss" if account.kind == "accumulation" else stage,
            summary=say("common.full_stop", text=account.words),
            hint=account.hint,
            changes=[ReweighOutputs(account.law, account.output, label=account.change)],
            places=[use.place for use in labels.losses(fault.ours)[:1]],
        )
        # A wrong scale of the whole loss is the one fault that no other scale may excuse.
        measure = partial(raw_gaps, up_to_scale=account.kind != "loss_scale")
        if proven := fault.measured_by(say("training.the_gradients"), measure, last).prove(
            (), [suspect]
        ):
            return proven
    return []
