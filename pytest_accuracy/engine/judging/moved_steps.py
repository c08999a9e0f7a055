"""Tells a fault from a step that a right port makes in another place, such as a folded scale."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import pairwise

from pytest_accuracy.engine.judging.free_run import Disturbance, FreeRun, amplify, scramble
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.thresholds import FAINT_CANCELS, GROSS_CANCELS
from pytest_accuracy.traces.calls import Call, Key
from pytest_accuracy.traces.structure import Module, role

MOST_SOLO_RUNS = 24


class MovedSteps:
    def __init__(self, found: Measurement) -> None:
        self._found = found
        self._peers: dict[Boundary, frozenset[Boundary]] = {}

    def find(self, settled: Set[Key]) -> list[Boundary]:
        """Differences, other than `settled` ones, that no enclosing call shows when left free."""
        faults, free = self._found.faults, self._found.free
        fresh = [b for b in faults if not (b.slot.key in settled or b.is_free or b.slot.is_written)]
        gross = list(filter(self._found.is_gross, fresh))
        harmless = [
            each for each, following in pairwise(fresh) if self._cancels(each, following, free)
        ]
        harmless += filter(self._found.is_absorbed, gross)
        harmless += filter(self._marks_the_other_places, gross)
        self._peers = repeats(gross)
        if harmless := harmless + [each for each in gross if self._dies_out(each, free)]:
            return harmless
        # A real fault nearby may hide that a step is harmless, so each group is tried on its own.
        reshaped = {each.order for each in gross if each.has_other_shape}
        firsts = (each for each in gross if not {each.order, each.order - 1} <= reshaped)
        for group in list(dict.fromkeys(repeats(firsts).values()))[:MOST_SOLO_RUNS]:
            run = self._found.free_run(set(faults) - group)
            harmless += [each for each in group if self._dies_out(each, run)]
        return harmless

    def _marks_the_other_places(self, boundary: Boundary) -> bool:
        """A mask that marks what to keep, where the baseline's marks what to hide.

        Replacing it then breaks the callee, whereas replacing a wrong mask would fix the callee.
        """
        call, end, _ = boundary.slot
        if end != "input" or boundary.match.dtype != "bool" or not 0.5 < boundary.error <= 1:
            return False
        later = (each for each in self._found.faults if each.order > boundary.order)
        return any(call in each.slot.call.lineage() for each in later)

    def _cancels(self, boundary: Boundary, following: Boundary, free: FreeRun) -> bool:
        """If the port does a step earlier than the baseline, we see two differences: the early
        step, and its absence later. Neither is a fault, and the second is gone in the free run.
        """
        gap = free.distances.get(following.slot.key)
        caller = boundary.slot.call.parent or boundary.slot.call
        is_nested = caller in following.slot.call.lineage()
        if not (gap and is_nested and boundary.replaced_as) or gap.error > self._found.limits.near:
            return False
        if self._found.is_gross(boundary):
            return gap.error < following.error / GROSS_CANCELS and math.isfinite(following.error)
        is_same_call = boundary.slot.call is following.slot.call
        return is_same_call and gap.error < following.error / FAINT_CANCELS

    def _dies_out(self, boundary: Boundary, run: FreeRun) -> bool:
        """Whether the outputs of an enclosing call are right in this run all the same."""
        for enclosing in list(boundary.slot.call.lineage())[boundary.slot.end == "output" :]:
            outputs = self._found.at(enclosing, "output")
            if not any(is_float(each.match.dtype) for each in outputs):
                continue  # An argmax that agrees proves nothing.
            if any(boundary.order < order <= outputs[-1].order for order in run.blocked):
                return False
            if all(self._found.holds(each, run) for each in outputs):
                return not self._is_only_damped(boundary, enclosing, run)
        return False

    def _is_only_damped(self, boundary: Boundary, enclosing: Call, run: FreeRun) -> bool:
        """A small layer scale or a saturated softmax hides a fault, until it is made larger.

        If the call has a second difference, later code makes up for the first: the step has moved.
        """
        outputs = self._found.at(enclosing, "output")
        differing = self._found.having("fault", "boundary")
        inside = (each for each in differing if enclosing in each.slot.call.lineage())
        shows_twice = any(each not in self._peers[boundary] for each in inside)
        is_number = is_float(boundary.match.dtype) and not boundary.distance.problem
        if shows_twice or not is_number or not boundary.replaced_as:
            return False

        def shows(disturb: Disturbance) -> bool:
            control = self._found.free_run(run.corrected, self._peers[boundary], disturb)
            return not all(self._found.holds(each, control) for each in outputs)

        # After a weight of zeros not even random values show, so the agreement proves nothing.
        gates = self._found.call_matches[enclosing].call.module
        return shows(amplify) or (_has_zero_weight(gates) and not shows(scramble))


def _has_zero_weight(module: Module) -> bool:
    weights = (weight for each in module.walk() for weight in each.weights)
    factors = (w for w in weights if w.kind == "parameter" and role(w)[1] == "weight")
    return any(not weight.value.read().any() for weight in factors)


def repeats(boundaries: Iterable[Boundary]) -> dict[Boundary, frozenset[Boundary]]:
    """For each, those at the same place in every repeat of a block."""
    groups = defaultdict(list)
    for boundary in boundaries:
        call, end, _ = boundary.slot
        groups[re.sub(r"\d+", "*", call.module.path), call.site, end].append(boundary)
    return {each: group for group in map(frozenset, groups.values()) for each in group}
