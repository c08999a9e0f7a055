"""Backward is right, but other gradients reach the optimizer: clipping, scaling, leftovers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.causes import gradient_fixes as fixes
from pytest_accuracy.checks.training.causes.call_arguments import other_argument, takes
from pytest_accuracy.checks.training.causes.raw_gradients import (
    Handling,
    handling_of,
    scale_of,
    times,
)
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results import causes
from pytest_accuracy.traces.steps import Step, Use, Values
from pytest_accuracy.traces.training import ReplaceGradients


def explain(fault: TrainingFault) -> list[Finding]:
    functions = edits.step_functions(fault, "clip|step")
    if located := fault.prove((), _in_another_order(fault)):
        return fault.with_fix(located, edits.edits(fault, functions, [fixes.optimizers_order]))
    baseline = _handling(fault, fault.baseline_step, fault.baseline_step.raw)
    target = _targets_handling(fault)
    hypothesis = _handled_differently(fault, baseline, target)
    is_other_norm = baseline.kind == "global" and hypothesis.stage == "update"
    if is_other_norm and (
        proven := fault.prove((), _other_norms(fault, baseline, hypothesis.summary))
    ):
        return proven
    context = hypothesis.summary
    fields: dict[str, Any] = {"domain": "config", "stage": "update"}
    guesses = chain(
        edits.reordered(fault, functions, context, **fields),
        fixes.missing_steps(fault, functions, baseline, target, context, **fields),
        edits.edits(fault, functions, [fixes.unscaled, edits.mutations], context, **fields),
        edits.derived(
            fault, fault.baseline_step.gradients, fault.target_step.gradients, context, **fields
        ),
    )
    if baseline.apply and is_proven(located := fault.prove([hypothesis])):
        return fault.with_fix(located, guesses)
    return fault.or_else(fault.prove((), guesses), hypothesis)


def _targets_handling(fault: TrainingFault) -> Handling:
    step = fault.target_step
    handling = _handling(fault, step, step.raw)
    if handling.kind != "other":
        return handling
    if step.last_raw and _handling(fault, step, step.raw | step.last_raw).kind != "other":
        return Handling("last_only")
    return Handling("leftovers") if _has_leftovers(fault) else handling


def _clips(step: Step) -> list[Use]:
    return [use for use in step.uses if use.name.startswith("clip")]


def _handling(fault: TrainingFault, step: Step, raw: Values) -> Handling:
    return handling_of(raw, step.gradients, fault.sides.fit_limit, bool(_clips(step)))


def _handled_differently(fault: TrainingFault, baseline: Handling, target: Handling) -> Hypothesis:
    scale = scale_of(fault.pair)

    def compute(step: Step) -> Values:
        assert baseline.apply is not None
        return baseline.apply(times(step.raw, 1 / scale))

    expected, actual = baseline.words(), target.words()
    in_full = target.words(say("training.its_gradients"))
    label = say("training.handled_as_baseline")
    hypothesis = Hypothesis(
        kind="gradient_handling",
        mistake=(target.kind, baseline.kind),
        domain="dtype" if target.kind == "rounded" else "config",
        stage="update",
        summary=say("training.handling_differs", target=in_full, baseline=expected),
        hint=say("training.handle_as_baseline", handling=expected),
        changes=[ReplaceGradients(compute, label=label, is_fix=False)],
        places=[use.place for use in _clips(fault.target_step)[:1]],
        values=[
            causes.Values(name=say("training.gradients_name"), baseline=expected, target=actual)
        ],
    )
    if target.kind == "last_only":
        hypothesis.summary = say("training.accumulation_lost")
        hypothesis.hint = say("training.clear_after_update")
        hypothesis.places = fixes.lines_that_clear(fault)
    elif target.kind == "leftovers":
        hypothesis.hint = say("training.clear_gradients")
    elif _is_left_scaled(scale, baseline, target):
        passes = len(fault.target_step.passes) * len(fault.diagnosis.window(fault.number))
        why = say("training.loss_scale")
        if passes > 1:
            why = say("training.accumulation", passes=passes)
        rest = say("training.not_unscaled") if actual == expected else hypothesis.summary
        hypothesis.summary = sentences(say("training.gradients_scaled", scale=scale, why=why), rest)
        hypothesis.stage = "backward"
        hypothesis.hint = say("training.look_for_scale")
    return hypothesis


def _is_left_scaled(scale: float, baseline: Handling, target: Handling) -> bool:
    """A right port may scale its loss, or average micro-batches late, and undo that in time."""
    if scale == 1:
        return False
    if target.kind == "global":  # Clipping hides a scale, unless that is undone afterwards.
        is_undone_late = math.isclose(target.size * scale, baseline.size, rel_tol=1e-3)
        return is_undone_late or baseline.kind in ("none", "scaled")
    if target.factor is None:
        return True
    return not math.isclose(scale * target.factor, baseline.factor or 1.0, rel_tol=1e-3)


def _other_norms(fault: TrainingFault, baseline: Handling, context: str) -> Iterator[Hypothesis]:
    for use in _clips(fault.target_step)[:1]:
        for name, value in use.settings.items():
            if name.endswith("_norm") and takes(use, name):
                guess = other_argument(fault, use, name, baseline.size, "update")
                found = say("training.has_argument", function=use.name, name=name, value=value)
                yield replace(guess, summary=sentences(found, context))


def _has_leftovers(fault: TrainingFault) -> bool:
    """Whether the last update's gradients were never cleared.

    torch keeps them as the optimizer got them, and a sum that is kept by hand has the raw ones.
    """
    earlier = [step for step in fault.diagnosis.steps[: fault.number - 1] if step.gradients]
    if not earlier:
        return False
    matches, raw, scale = fault.sides.matches, fault.target_step.raw, scale_of(fault.pair)
    for leftovers in (earlier[-1].gradients, times(earlier[-1].raw, scale)):
        total = {
            path: Value.of(value.read() + raw[path].read())
            for path, value in matches.values(leftovers).items()
            if path in raw
        }
        if total and _handling(fault, fault.target_step, total).kind != "other":
            return True
    return False


def _in_another_order(fault: TrainingFault) -> Iterator[Hypothesis]:
    """MindSpore's optimizers take gradients by position, so two lists may be in two orders."""
    baseline, target = fault.baseline_step.gradients, fault.target_step.gradients
    paths, owners = [path for path in fault.paths if path in baseline and path in target], {}
    for path in paths:
        actual = target[path].read()
        alike = (each for each in paths if each != path and baseline[each].shape == actual.shape)
        same = (each for each in alike if is_near(baseline[each].read(), actual, fault.sides.near))
        if (owner := next(same, None)) is None:
            return
        owners[path] = owner

    def reordered(step: Step) -> Values:
        return {owners[each]: step.gradients[each] for each in owners}

    if paths:
        label = say("training.gradients_reordered")
        yield Hypothesis(
            kind="gradient_order",
            mistake=(),
            domain="config",
            stage="update",
            summary=say("training.gradients_misordered", path=paths[0], owner=owners[paths[0]]),
            hint=say("training.differentiate_in_order"),
            changes=[ReplaceGradients(reordered, label=label, is_fix=False)],
            **fault.about(owners),
        )
