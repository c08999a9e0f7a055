"""Backward is right, but other gradients reach the optimizer: clipping, scaling, leftovers."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.causes.calls import other_argument, takes
from pytest_accuracy.checks.training.causes.clipping import UNKNOWN, Treatment, treatment_of
from pytest_accuracy.checks.training.causes.raw_gradients import scale_of, times
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.lockstep import TreatGradients
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results import causes
from pytest_accuracy.traces.steps import Step, Use, Values

LEFTOVERS = Treatment("leftovers", say("training.accumulates_gradients"))


def explain(fault: TrainingFault) -> list[Finding]:
    if proven := fault.prove((), _misdelivered(fault)):
        return proven
    theirs, ours = (_treatment(fault, step, step.raw) for step in (fault.theirs, fault.ours))
    if ours is UNKNOWN and _has_leftovers(fault):
        ours = LEFTOVERS
    suspect = _treated_otherwise(fault, theirs, ours)
    is_other_norm = theirs.kind == "global" and suspect.stage == "update"
    if is_other_norm and (proven := fault.prove((), _other_norms(fault, theirs, suspect.summary))):
        return proven
    findings = fault.prove([suspect]) if theirs.apply else []
    if not is_proven(findings):
        codes, context = edits.step_functions(fault, "clip|step"), suspect.summary
        guesses = edits.edits(fault, codes, [edits.slips], context, domain="config", stage="update")
        findings = fault.prove((), guesses)
    return findings if is_proven(findings) else fault.or_else([], suspect)


def _clips(step: Step) -> list[Use]:
    return [use for use in step.uses if use.name.startswith("clip")]


def _treatment(fault: TrainingFault, step: Step, raw: Values) -> Treatment:
    return treatment_of(raw, step.gradients, fault.bench.faint, bool(_clips(step)))


def _treated_otherwise(fault: TrainingFault, theirs: Treatment, ours: Treatment) -> Hypothesis:
    scale = scale_of(fault.stride)

    def treat(our_step: Step) -> Values:
        assert theirs.apply is not None
        return theirs.apply(times(our_step.raw, 1 / scale))

    summary = say("training.handling_differs", words=ours.words.replace("them", "its gradients"))
    suspect = Hypothesis(
        kind="gradient_handling",
        mistake=(ours.kind, theirs.kind),
        domain="dtype" if ours.kind == "rounded" else "config",
        stage="update",
        summary=summary + say("common.full_stop", text=theirs.words),
        hint=say("training.handle_as_baseline", words=theirs.words),
        changes=[TreatGradients(treat, label=say("training.handled_as_baseline"))],
        places=[use.place for use in _clips(fault.ours)[:1]],
        values=[causes.Values(name="gradients", baseline=theirs.words, target=ours.words)],
    )
    if ours is LEFTOVERS:
        suspect.hint = say("training.clear_gradients")
    elif _is_left_scaled(scale, theirs, ours):
        passes = len(fault.ours.passes) * len(fault.inquiry.window(fault.number))
        why = (
            say("training.accumulation", passes=passes)
            if passes > 1
            else say("training.loss_scale")
        )
        if ours.words == theirs.words:
            suspect.summary = say("training.not_unscaled")
        suspect.summary = say("training.gradients_scaled", scale=scale, why=why) + suspect.summary
        suspect.stage = "backward"
        suspect.hint = say("training.divide_gradients", scale=scale)
    return suspect


def _is_left_scaled(scale: float, theirs: Treatment, ours: Treatment) -> bool:
    """A right port may scale its loss, or average micro-batches late, and undo that in time."""
    if scale == 1:
        return False
    if ours.kind == "global":  # It hides any factor, unless that is undone after the clipping.
        is_undone_late = math.isclose(ours.size * scale, theirs.size, rel_tol=1e-3)
        return is_undone_late or theirs.kind in ("none", "scaled")
    if ours.factor is None:
        return True
    return not math.isclose(scale * ours.factor, theirs.factor or 1.0, rel_tol=1e-3)


def _other_norms(fault: TrainingFault, theirs: Treatment, context: str) -> Iterator[Hypothesis]:
    for use in _clips(fault.ours)[:1]:
        for name in (each for each in use.settings if each.endswith("_norm") and takes(use, each)):
            guess = other_argument(fault, use, name, theirs.size, "update")
            guess.summary = say(
                "training.optimizer_scale",
                use_name=use.name,
                name=name,
                settings=use.settings[name],
                context=context,
            )
            yield guess


def _has_leftovers(fault: TrainingFault) -> bool:
    """torch leaves the gradients as the optimizer got them; a sum kept by hand has the raw ones."""
    earlier = [step for step in fault.inquiry.steps[: fault.number - 1] if step.gradients]
    if not earlier:
        return False
    twins, raw, scale = fault.bench.twins, fault.ours.raw, scale_of(fault.stride)
    for left in (earlier[-1].gradients, times(earlier[-1].raw, scale)):
        total = {
            path: Value.of(value.read() + raw[path].read())
            for path, value in twins.values(left).items()
            if path in raw
        }
        if total and _treatment(fault, fault.ours, total) is not UNKNOWN:
            return True
    return False


def _misdelivered(fault: TrainingFault) -> Iterator[Hypothesis]:
    """MindSpore's optimizers take gradients by position, so two lists may be in two orders."""
    theirs, ours = fault.theirs.gradients, fault.ours.gradients
    paths, owners = [path for path in fault.paths if path in theirs and path in ours], {}
    for path in paths:
        alike = (each for each in paths if each != path and theirs[each].shape == ours[path].shape)
        same = (p for p in alike if is_near(theirs[p].read(), ours[path].read(), fault.bench.near))
        if (owner := next(same, None)) is None:
            return
        owners[path] = owner
    for path, owner in list(owners.items())[:1]:
        yield Hypothesis(
            kind="gradient_order",
            mistake=(),
            domain="config",
            stage="update",
            summary=say("training.gradients_misordered", path=path, owner=owner),
            hint=say("training.differentiate_in_order"),
            changes=[
                TreatGradients(
                    lambda step: {owners[each]: step.gradients[each] for each in owners},
                    label=say("training.gradients_reordered"),
                )
            ],
            **fault.about(owners),
        )
