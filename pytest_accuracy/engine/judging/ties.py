"""A top-k, a sort or an argmax may go either way where its scores are within a rounding of a tie.

The experiment gives the target the baseline's choice at each such tie, and nowhere else. All of the
target is then judged as usual, and its own scores too.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.dtypes import is_16_bit, rounding
from pytest_accuracy.numerics.thresholds import FLOORS, TIE
from pytest_accuracy.traces.changes import BreakTies
from pytest_accuracy.traces.runner import Ability


@contextmanager
def ties_broken(found: Measurement) -> Iterator[Measurement]:
    """The measurement with the baseline's choices, if any tie went the other way; else `found`."""
    if _may_have_ties(found) and (choices := found.sides.baseline.choices):
        plain = found.plain
        with found.sides.target.changed([change := BreakTies(choices, _limit(found))]):
            try:
                again = measure(found.sides)
            except CannotCheck:  # A kernel may not run when it is watched.
                again = found
            if ties := [*again.ties, *again.free.ties]:
                found.sides.target.keep_ties(change)
                yield replace(again, ties=ties, own_choices=plain)
                return
    yield found


def _may_have_ties(found: Measurement) -> bool:
    """In 16 bits the floors allow for ties, and the logic is judged in float32."""
    sides = found.sides
    if not sides.target.can(Ability.BREAK_TIES):
        return False
    is_strict = sides.settings.tolerance == "exact" or is_16_bit(found.limits.precision)
    return not is_strict and found.fails


def _limit(found: Measurement) -> float:
    """Deep in a free run the scores carry the rounding of all the right layers before them."""
    right = (found.free.distances.get(each.slot.key) for each in found.having("ok"))
    carried = (each.error for each in right if each and each.error <= found.limits.near / FLOORS)
    return TIE * max(FLOORS * rounding(found.limits.precision), *carried, 0.0)
