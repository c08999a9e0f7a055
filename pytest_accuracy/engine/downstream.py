"""Holds a fix to a run of the whole model, since one layer can be made right by a wrong change."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from pytest_accuracy.engine.judging.free_run import FreeRun
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.traces.changes import Change, EditSource

ROOM = 3
"""A tensor may be this many times as far off as with the baseline's values in the fix's place."""


def left_wrong(
    measurement: Measurement,
    changes: Sequence[Change],
    mended: Collection[Boundary],
    keeps_pairs: bool = True,
) -> Boundary | None:
    """The first tensor that these changes leave wrong or make wrong, in a free run.

    Each fault that they are not meant to mend is given the baseline's value, so that it hides
    nothing. What is off even with all faults treated so is not held against them.
    Changes that pair the weights in another way can be judged only by the model's outputs.
    """
    slots = {each.slot for each in mended}
    others = [each for each in measurement.faults if each.slot not in slots]
    waived = measurement.having("accepted", "ignored", "untrusted")
    run = FreeRun(measurement.boundaries.values(), measurement.limits, (), [*others, *waived])
    with measurement.sides.target.changed(changes):
        run.of(measurement.sides.target)
    best = measurement.with_faults_replaced
    has_unreplaced_faults = not all(each.replaced_as or each.is_final for each in others)
    if any(isinstance(each, EditSource) for each in changes):
        # A line that runs several times must be mended each time, not by one number for each.
        for boundary in others:
            was, now = (each.before_correction.get(boundary.slot.key, 0) for each in (best, run))
            if now > measurement.limits.near and not math.isclose(was, now, rel_tol=0.01):
                return boundary
    for boundary in measurement.boundaries.values() if keeps_pairs else measurement.finals:
        key, is_output = boundary.slot.key, boundary.is_final and boundary.state != "ignored"
        if key in best.distances and (
            is_output or boundary.slot in slots or boundary.state == "ok"
        ):
            error = run.distances[key].error if key in run.distances else math.inf
            # An inner tensor carries the rounding of all before it, which its limit leaves out.
            is_over = (
                not measurement.holds(boundary, run)
                if is_output
                else error > measurement.limits.near
            )
            usual = best.distances[key].error
            if is_output and usual > measurement.limits.near and not has_unreplaced_faults:
                usual = 0  # Nothing but these faults can be behind that error.
            if is_over and not error <= ROOM * usual:
                return boundary
    return None
