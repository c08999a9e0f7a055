"""A measurement as the rows of a report."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.numerics.difference import Difference
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.results.comparison import Element, HeatMap, Layer, Output, TensorDetail
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.runner import Ability

WORST_FIRST = ("fault", "untrusted", "inherited", "accepted", "boundary", "ignored", "ok")
GRID = 24


def layers(measurement: Measurement) -> list[Layer]:
    made: dict[Call, list[Boundary]] = {call: [] for call in measurement.calls}
    for boundary in measurement.boundaries.values():
        made[measurement.scope_of(boundary)].append(boundary)
    rows = [_row(measurement, call, made[call]) for call in measurement.calls]
    matches = measurement.call_matches.items()
    row_of = {baseline: target.position for target, match in matches for baseline in match.calls}
    for call in measurement.sides.baseline.calls:
        if call not in row_of:
            row_of[call] = len(rows)
            row = Layer(module=call.module.path, target_module=None, status="unpaired")
            row.call, row.type = call.index, call.module.type
            row.parent = row_of[call.parent] if call.parent else None
            rows.append(row)
    return rows


def _row(measurement: Measurement, call: Call, made: list[Boundary]) -> Layer:
    """A module's own error is the worst of all the tensors that its code made."""
    row = Layer(
        module=None,
        target_module=call.module.path,
        status="unpaired",
        call=call.index,
        parent=call.parent.position if call.parent else None,
        target_type=call.module.type,
        shape=next((list(value.shape) for value in call.outputs.values()), []),
    )
    if call_match := measurement.call_matches.get(call):
        baseline = call_match.call.module
        row.module, row.type, row.paired_by = baseline.path, baseline.type, call_match.method
    if made:
        worst = min(made, key=lambda b: (WORST_FIRST.index(b.state), -b.error, -b.limit.value))
        found = worst.distance.difference
        # Behind a fault in a stored run, a layer's own error cannot be told from what it inherits.
        row.status = "untrusted" if worst.state == "inherited" else worst.state
        is_own = measurement.sides.isolates or worst.state == "fault"
        row.own_error, row.limit = _finite(found.error) if is_own else None, worst.limit.value
        row.cosine, row.worst = found.cosine, _element(found)
        gaps = (measurement.free.distances.get(b.slot.key) for b in measurement.at(call, "output"))
        row.inherited_error = _finite(max((gap.error for gap in gaps if gap), default=math.inf))
    return row


def outputs(measurement: Measurement) -> Iterator[Output]:
    """The error is the plain run's. The verdict leaves out what `accept` and `ignore` allow."""
    free, has_tensors = measurement.free, measurement.sides.baseline.can(Ability.TENSORS)
    for name in (name for each in measurement.outputs.mismatches for name in each.names):
        yield Output(name=name or "output", error=None, limit=None, within_limit=False)
    for boundary in measurement.finals:
        real = measurement.plain.distances.get(boundary.slot.key)
        is_judged = boundary.state != "ignored"
        yield Output(
            name=boundary.match.slots[0].name or "output",
            error=_finite(real.error) if real else None,
            limit=measurement.free_gap(boundary, free).limit if real and is_judged else None,
            within_limit=not is_judged or measurement.holds(boundary, free),
            bit_exact=real is not None
            and not real.differs
            and has_tensors
            and not boundary.match.window,
        )


def tensor_detail(module: str, slot: str, expected: Array, actual: Array) -> TensorDetail:
    left, right = widen(expected), widen(actual)
    with np.errstate(all="ignore"):
        is_equal = (left == right) | (np.isnan(left) & np.isnan(right))
        errors = np.nan_to_num(np.abs(right - left), nan=np.inf, posinf=np.inf)
        errors = np.where(is_equal, 0, errors)
    sized = errors[np.isfinite(errors) & (errors > 0)]
    powers, counts = np.unique(np.floor(np.log10(sized)), return_counts=True)
    flat = errors.reshape(-1)
    top = np.argpartition(-flat, min(8, flat.size) - 1)[:8]
    places = (np.unravel_index(at, errors.shape) for at in sorted(top, key=lambda at: -flat[at]))
    return TensorDetail(
        module=module,
        slot=slot,
        shape=list(expected.shape),
        heat_maps=list(_heat_maps(errors)),
        histogram=[(int(power), int(count)) for power, count in zip(powers, counts, strict=True)],
        equal=int(is_equal.sum()),
        not_finite=int(np.isinf(errors).sum()),
        worst=[
            Element(index=list(map(int, at)), baseline=f"{left[at]:.8g}", target=f"{right[at]:.8g}")
            for at in places
            if errors[at]
        ],
    )


def _heat_maps(errors: Array) -> Iterator[HeatMap]:
    axes = [axis for axis, size in enumerate(errors.shape) if size > 1][-4:]
    groups = [axes[:2], axes[-2:]] if len(axes) > 2 else [axes]
    for kept in filter(None, groups):
        grid = np.atleast_2d(errors.max(tuple(set(range(errors.ndim)) - set(kept))))
        for axis, size in enumerate(grid.shape):
            starts = np.unique(np.arange(GRID) * size // GRID)
            grid = np.maximum.reduceat(grid, starts, axis)
        cells = [[_finite(float(f"{cell:.2g}")) for cell in row] for row in grid]
        yield HeatMap(axes=kept, cells=cells)


def _element(found: Difference) -> Element | None:
    if found.index is None or not found.error:
        return None
    baseline, target = f"{found.expected:.8g}", f"{found.actual:.8g}"
    return Element(index=list(found.index), baseline=baseline, target=target)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
