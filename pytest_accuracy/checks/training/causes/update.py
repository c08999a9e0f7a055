"""The optimizer makes another update from the same weights and the same gradients."""

from __future__ import annotations

import math
from itertools import chain
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.causes import edits, rates
from pytest_accuracy.checks.training.causes.optimizer import Differences, built_at
from pytest_accuracy.checks.training.fault import TrainingFault, on_rung
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.steps import Step


def explain(fault: TrainingFault) -> list[Finding]:
    context, rules = _measured(fault), fault.ours.rules
    shared = [path for path in fault.ours.rules if path in fault.theirs.rules]
    kinds = dict.fromkeys(
        filter(None, (rules[path].callee for path in fault.paths if path in shared))
    )
    known: list[Hypothesis] = []
    classes: list[Hypothesis] = []
    for kind in kinds:
        paths = [path for path in shared if rules[path].callee == kind]
        found = Differences(fault, kind, paths)
        (known if found.is_other_rule else classes).extend(found.other_class(context))
        known += [*found.settings, *rates.differences(fault, kind, paths), *found.unused()]
    codes = edits.step_functions(fault, "step|construct|update|call|optim")
    about: dict[str, Any] = {"domain": "config", "stage": "update"} | fault.about(fault.paths)
    guesses = chain(classes, edits.edits(fault, codes, [edits.slips], context, **about))
    measured = Hypothesis(
        kind="unexplained",
        mistake=("update",),
        summary=f"Unexplained: {context}",
        hint=say("training.check_optimizer"),
        places=[place for kind in kinds for place in built_at(fault, kind)[:1]],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses, pairs=[]), measured)


def _update(step: Step, path: str) -> Array:
    return widen(step.after[path].read()) - widen(step.before[path].read())


def _measured(fault: TrainingFault) -> str:
    """What the two updates show, whatever either optimizer says of itself."""
    paths, theirs, ours = fault.paths, fault.theirs, fault.ours
    start = say("training.update_in_step", number=fault.number)
    if not any(_update(ours, path).any() for path in paths):
        return say("training.not_updated", start=start)
    if not all(np.isfinite(_update(ours, path)).all() for path in paths):
        return say("training.update_not_finite", start=start)
    apart = ((ours.before[p].read(), _update(ours, p) - _update(theirs, p)) for p in paths)
    shrink, left = fit(apart)
    if left < 0.1:
        return say(
            "training.decay_differs",
            start=start,
            which=say("training.more" if shrink < 0 else "training.less"),
        )
    factor, left = fit((_update(theirs, path), _update(ours, path)) for path in paths)
    if left > 0.2 or abs(factor - 1) < left:
        lost = say("training.state_differs") if _has_other_state(fault) else ""
        return say("training.update_off_by", start=start, error=figure(fault.gap.error), lost=lost)
    settings = theirs.rules[paths[0]].settings if paths[0] in theirs.rules else {}
    first, second = (1 - settings.get(n, 0) ** fault.number for n in ("beta1", "beta2"))
    is_uncorrected = second < 1 and math.isclose(factor, first / second**0.5, rel_tol=0.1)
    why = say("training.no_bias_correction") if is_uncorrected else ""
    return say("training.update_is_multiple", start=start, factor=factor, why=why)


def _has_other_state(fault: TrainingFault) -> bool:
    return fault.measured_by("", on_rung("state")).gap.is_fault
