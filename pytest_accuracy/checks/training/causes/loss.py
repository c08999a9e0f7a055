"""The loss, or its gradient, differs although the model's outputs are the baseline's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from pytest_accuracy.causes.code.search import Search
from pytest_accuracy.checks.training.causes import edits, labels
from pytest_accuracy.checks.training.causes.loss_gradient import Relation, agrees, relations
from pytest_accuracy.checks.training.causes.raw_gradients import raw_gaps
from pytest_accuracy.checks.training.fault import Survey, TrainingFault
from pytest_accuracy.checks.training.lockstep import ReweighOutputs
from pytest_accuracy.checks.validation import with_code
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis, once_per_fault
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.steps import Use

ARGUMENT_KINDS = ("function_argument", "code_argument", "code_constant")


def explain(fault: TrainingFault, stage: Stage = "loss") -> list[Finding]:
    """The stage is "backward" where the loss has the right value and a wrong gradient."""
    baseline, target = labels.losses(fault.baseline_step), labels.losses(fault.target_step)
    known: dict[object, Hypothesis] = {}
    for baseline_index, index in labels.paired_losses(baseline, target):
        for each in labels.differences(fault, baseline[baseline_index], target[index]):
            known.setdefault(each.key, each)
    fault.objects_to = partial(_has_wrong_gradient, fault)
    findings = fault.prove(known.values(), pairs=[])
    if is_proven(findings):
        places = [p for each in findings if each.proof == "place" for p in each.hypothesis.places]
        shifts = edits.edits(fault, _functions(fault), [edits.shifted_slices], at=places)
        return fault.with_fix(findings, chain(shifts, _derived(fault)))
    found = list(relations(fault))
    if found:
        context = found[0].summary
    elif stage == "loss":
        actual, expected = fault.target_step.loss, fault.baseline_step.loss
        context = say("training.loss_differs", target=actual, baseline=expected)
    else:
        context = say("training.only_gradient_wrong")
    # An edit is the better answer, since it is also the fix. But no small edit fixes this one.
    structural = [each for each in found if each.kind == "accumulation"]
    proven = _by_gradients(fault, structural, stage)
    proven = proven or _by_edit(fault, found, context, stage) or _located(fault, found, stage)
    if is_proven(proven):
        findings = [replace(each, status="refuted") for each in findings]
    calls = say("training.loss_functions", target=_names(target), baseline=_names(baseline))
    summary = sentences(context, calls)
    measured = Hypothesis(
        kind="unexplained",
        mistake=("loss",),
        domain=found[0].domain if found else "model",
        stage=stage,
        summary=summary if found else say("training.unexplained", text=summary),
        hint=say("training.compare_losses"),
        places=[use.place for use in target[:1]],
    )
    return fault.or_else([*proven, *findings], measured)


def _functions(fault: TrainingFault) -> list[Definition]:
    return edits.step_functions(fault, "loss|step")


def _names(uses: list[Use]) -> str:
    def name(use: Use) -> str:
        if smoothing := use.settings.get("label_smoothing"):
            return say("training.with_smoothing", name=use.name, smoothing=smoothing)
        return use.name

    return ", ".join(dict.fromkeys(map(name, uses))) or say("training.no_builtin_loss")


def _has_wrong_gradient(fault: TrainingFault, after: Survey) -> bool:
    """The loss is one number, which a wrong edit can match. Its gradient is many."""
    failure = after.failures.get("gradients")
    return failure is not None and not agrees(replace(fault, pair=failure.pair))


@once_per_fault
def _search(fault: TrainingFault) -> Search | None:
    """None where the loss has the right value, since only values are traced."""
    wrong, right = np.array(fault.target_step.loss), np.array(fault.baseline_step.loss)
    return fault.search_in(wrong, right) if fault.stage == "loss" else None


def _derived(fault: TrainingFault) -> Iterator[Hypothesis]:
    if search := _search(fault):
        yield from islice(search.edits(), edits.STEPS_TO_SPEND // fault.cost)


def _located(fault: TrainingFault, found: list[Relation], stage: Stage) -> list[Finding]:
    """A relation says how the loss is wrong, and the trace says where."""

    def places() -> Iterator[Hypothesis]:
        if search := _search(fault):
            yield from search.places()

    lines = fault.prove((), places())
    related = _by_gradients(fault, found, stage)
    return [with_code(each, next(iter(lines), None)) for each in related] or lines


def _by_edit(
    fault: TrainingFault, found: list[Relation], context: str, stage: Stage
) -> list[Finding]:
    def blind(*sources: edits.Source) -> Iterator[Hypothesis]:
        return edits.edits(fault, _functions(fault), sources, context, domain="model", stage=stage)

    def guesses() -> Iterator[Hypothesis]:
        yield from blind(edits.shifted_slices, edits.stops_removed)
        yield from (replace(h, summary=sentences(h.summary, context)) for h in _derived(fault))
        yield from blind(edits.guards, *([] if _search(fault) else [edits.mutations]))

    proven = fault.prove((), guesses())
    for hypothesis in (each.hypothesis for each in proven):
        if hypothesis.domain == "model" and (found or hypothesis.kind in ARGUMENT_KINDS):
            hypothesis.domain = found[0].domain if found else "api_parameters"
    return proven


def _by_gradients(fault: TrainingFault, found: list[Relation], stage: Stage) -> list[Finding]:
    """The returned loss cannot be changed from outside, but its gradient can."""
    last = fault.diagnosis.window(fault.number)[-1].number
    for relation in found:
        hypothesis = Hypothesis(
            kind=relation.kind,
            mistake=(),
            domain=relation.domain,
            stage="loss" if relation.kind == "accumulation" else stage,
            summary=relation.summary,
            hint=relation.hint,
            changes=[ReweighOutputs(relation.corrected, relation.output, label=relation.label)],
            places=[use.place for use in labels.losses(fault.target_step)[:1]],
        )
        # Gradients may differ by a constant factor, unless that factor is the fault in question.
        measure = partial(raw_gaps, up_to_scale=relation.kind != "loss_scale")
        in_gradients = fault.measured_by(say("training.the_gradients"), measure, last)
        if proven := in_gradients.prove((), [hypothesis]):
            return proven
    return []
