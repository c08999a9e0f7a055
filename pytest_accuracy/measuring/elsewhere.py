"""Tells a boundary that a right port draws elsewhere from a fault."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import pairwise
from typing import TYPE_CHECKING

from pytest_accuracy.measuring.carry import Carry, Disturbance, amplify, scramble
from pytest_accuracy.measuring.isolation import Boundary, Key
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.pairing.links import role
from pytest_accuracy.runtimes.structure import Module

if TYPE_CHECKING:
    from pytest_accuracy.measuring.measurement import Measurement

MOST_SOLO_RUNS = 24


class Elsewhere:
    def __init__(self, judged: Measurement) -> None:
        self._judged = judged

    def find(self, settled: Set[Key]) -> list[Boundary]:
        """Differences, other than `settled` ones, that no enclosing call shows when left free."""
        faults, free = self._judged.faults, self._judged.free
        fresh = [each for each in faults if each.slot.key not in settled and not each.is_free]
        gross = list(filter(self._judged.is_gross, fresh))
        harmless = [
            each for each, following in pairwise(fresh) if self._cancels(each, following, free)
        ]
        harmless += filter(self._judged.isolation.is_absorbed, gross)
        harmless += filter(self._marks_the_other_places, gross)
        self._peers = _alike(gross)
        if harmless := harmless + [each for each in gross if self._dies_out(each, free)]:
            return harmless
        parted = {each.order for each in gross if each.gap.difference.problem == "shape"}
        firsts = (each for each in gross if not {each.order, each.order - 1} <= parted)
        for group in list(dict.fromkeys(_alike(firsts).values()))[:MOST_SOLO_RUNS]:
            run = self._judged.carry(set(faults) - group)
            harmless += [each for each in group if self._dies_out(each, run)]
        return harmless

    def _marks_the_other_places(self, boundary: Boundary) -> bool:
        """A mask of what to keep for one of what to hide. Replacing a wrong one would mend it."""
        call, end, _ = boundary.slot
        if end != "input" or boundary.counterpart.dtype != "bool" or not 0.5 < boundary.error <= 1:
            return False
        later = (each for each in self._judged.faults if each.order > boundary.order)
        return any(call in each.slot.call.lineage() for each in later)

    def _cancels(self, boundary: Boundary, following: Boundary, free: Carry) -> bool:
        """A step that has only moved shows twice, the second time because it was replaced."""
        gap = free.gaps.get(following.slot.key)
        caller = boundary.slot.call.parent or boundary.slot.call
        is_nested = caller in following.slot.call.lineage()
        if (
            gap is None
            or not is_nested
            or not boundary.handed_as
            or gap.error > self._judged.limits.near
        ):
            return False
        if self._judged.is_gross(boundary):
            return gap.error < following.error / 100 and math.isfinite(following.error)
        return boundary.slot.call is following.slot.call and gap.error < following.error / 3

    def _dies_out(self, boundary: Boundary, run: Carry) -> bool:
        call = boundary.slot.call
        start = call if boundary.slot.end == "input" else call.parent
        for enclosing in start.lineage() if start else ():
            outputs = self._judged.isolation.at(enclosing, "output")
            if not any(is_float(each.counterpart.dtype) for each in outputs):
                continue  # An argmax that agrees proves nothing.
            if any(boundary.order < order <= outputs[-1].order for order in run.blocked):
                return False
            if all(self._judged.holds(each, run) for each in outputs):
                return not self._is_only_damped(boundary, enclosing, run)
        return False

    def _is_only_damped(self, boundary: Boundary, enclosing: Call, run: Carry) -> bool:
        """A small layer scale or a saturated softmax hides a fault, until it is made larger.

        A step that only moved shows twice, since replacing it upsets the code that makes up for it.
        """
        outputs = self._judged.isolation.at(enclosing, "output")
        differing = self._judged.having("fault", "boundary")
        inside = (each for each in differing if enclosing in each.slot.call.lineage())
        shows_twice = any(each not in self._peers[boundary] for each in inside)
        is_number = is_float(boundary.counterpart.dtype) and not boundary.gap.difference.problem
        if shows_twice or not is_number or not boundary.handed_as:
            return False

        def shows(disturb: Disturbance) -> bool:
            control = self._judged.carry(run.mended, self._peers[boundary], disturb)
            return not all(self._judged.holds(each, control) for each in outputs)

        # Behind a zero gate not even noise shows, so the agreement says nothing.
        gates = self._judged.isolation.partners[enclosing].call.module
        return shows(amplify) or (_has_zero_weight(gates) and not shows(scramble))


def _has_zero_weight(module: Module) -> bool:
    weights = (weight for each in module.walk() for weight in each.weights)
    factors = (w for w in weights if w.kind == "parameter" and role(w)[1] == "weight")
    return any(not weight.value.read().any() for weight in factors)


def _alike(boundaries: Iterable[Boundary]) -> dict[Boundary, frozenset[Boundary]]:
    """For each, those at the same place in every repeat of a block."""
    groups = defaultdict(list)
    for boundary in boundaries:
        call, end, _ = boundary.slot
        groups[re.sub(r"\d+", "*", call.module.path), call.site, end].append(boundary)
    return {each: group for group in map(frozenset, groups.values()) for each in group}
