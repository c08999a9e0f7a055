"""The optimizer makes another update from the same weights and the same gradients."""

from __future__ import annotations

import math
from itertools import chain
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.causes import edits, learning_rate
from pytest_accuracy.checks.training.causes.optimizer import Differences, built_at
from pytest_accuracy.checks.training.fault import TrainingFault, at_stages
from pytest_accuracy.checks.training.stages import update_of
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure
from pytest_accuracy.source.frames import is_foreign


def explain(fault: TrainingFault) -> list[Finding]:
    context = say("training.update_differs", number=fault.number, how=_how_it_differs(fault))
    rules = fault.target_step.rules
    shared = [path for path in rules if path in fault.baseline_step.rules]
    kinds = dict.fromkeys(filter(None, (rules[p].callee for p in fault.paths if p in shared)))
    known: list[Hypothesis] = []
    classes: list[Hypothesis] = []
    for kind in kinds:
        paths = [path for path in shared if rules[path].callee == kind]
        found = Differences(fault, kind, paths)
        (known if found.is_other_rule else classes).extend(found.other_class(context))
        known += [*found.settings, *learning_rate.differences(fault, kind, paths), *found.unused()]
    about: dict[str, Any] = {"domain": "config"} | fault.about(fault.paths)
    is_own = not all(is_foreign(kind.module) for kind in kinds)
    functions = edits.step_functions(fault, "" if is_own else "step|construct|update|call|optim")
    swaps = edits.reordered(fault, functions, context, **about)
    mutations = edits.edits(fault, functions, [edits.mutations], context, **about)
    derived = edits.derived(
        fault, fault.baseline_step.after, fault.target_step.after, context, **about
    )
    # An optimizer of the user's own is better mended than replaced.
    guesses = (
        chain(mutations, derived, swaps, classes) if is_own else chain(classes, swaps, mutations)
    )
    measured = Hypothesis(
        kind="unexplained",
        mistake=("update",),
        summary=say("training.unexplained", text=context),
        hint=say("training.check_optimizer"),
        places=[place for kind in kinds for place in built_at(fault, kind)[:1]],
        **about,
    )
    findings = fault.prove(known, guesses, pairs=[])
    places = [p for each in findings if each.proof == "place" for p in each.hypothesis.places]
    in_schedule = edits.edits(fault, functions, [edits.mutations], at=places)
    return fault.or_else(fault.with_fix(findings, chain(swaps, in_schedule)), measured)


def _how_it_differs(fault: TrainingFault) -> str:
    """What the two updates show, whatever either optimizer says of itself."""
    paths, baseline, target = fault.paths, fault.baseline_step, fault.target_step
    if not any(update_of(target, path).any() for path in paths):
        return say("training.not_updated")
    if not all(np.isfinite(update_of(target, path)).all() for path in paths):
        return say("training.has_first_nan")
    apart = (update_of(target, path) - update_of(baseline, path) for path in paths)
    shrink, residual = fit(zip((target.before[p].read() for p in paths), apart, strict=True))
    if residual < 0.1:
        return say("training.more_decay" if shrink < 0 else "training.less_decay")
    factor, residual = fit((update_of(baseline, path), update_of(target, path)) for path in paths)
    if residual > 0.2 or abs(factor - 1) < residual:
        if fault.measured_by("", at_stages("state")).gap.is_fault:
            return say("training.state_differs", error=figure(fault.gap.error))
        return say("training.is_off_by", error=figure(fault.gap.error))
    settings = baseline.rules[paths[0]].settings if paths[0] in baseline.rules else {}
    first, second = (1 - settings.get(n, 0) ** fault.number for n in ("beta1", "beta2"))
    is_uncorrected = second < 1 and math.isclose(factor, first / second**0.5, rel_tol=0.1)
    return say("training.uncorrected" if is_uncorrected else "training.is_multiple", factor=factor)
