"""Against a compact recording, only a part of a tensor may count: its real positions, or as much
of a cache as the baseline has. A summary cannot be cut, so the target's tensor is summarised anew.
"""

from __future__ import annotations

from dataclasses import replace

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.limits import Limits
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.numerics.difference import Difference, zeroed_at
from pytest_accuracy.numerics.summaries import (
    estimated_difference,
    summarised,
    whole_of,
)
from pytest_accuracy.numerics.values import Value


def has_whole_target(found: Measurement) -> bool:
    return any(whole_of(each.slot.value) for each in found.finals)


def with_parts_summarised(found: Measurement) -> Measurement:
    return found.with_boundaries(_of_part(each, found.limits) for each in found.boundaries.values())


def _of_part(boundary: Boundary, limits: Limits) -> Boundary:
    match, (slot, *_) = boundary.match, boundary.match.slots
    whole, padded = whole_of(boundary.slot.value), limits.padded(match)
    if not (whole and boundary.error and (match.window or padded is not None)):
        return boundary
    if (actual := match.within(whole.read())).shape != match.shape:
        return boundary
    in_order = not (match.layout and match.layout.axes)

    def between(expected: Value, actual: Value) -> Difference:
        sides = summarised(expected), summarised(actual)
        return estimated_difference(*sides, in_order, masks=not slot.is_final)

    distance = boundary.distance
    if match.window:
        distance = replace(distance, difference=between(slot.value, Value.of(actual)))
    if limits.padding and padded is not None and slot.key in limits.padding.unpadded:
        real = between(limits.padding.unpadded[slot.key], Value.of(zeroed_at(actual, padded)))
        distance = replace(distance, difference=real, with_padding=distance.error)
    return replace(boundary, distance=distance)
