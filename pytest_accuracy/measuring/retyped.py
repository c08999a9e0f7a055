"""The same two models, measured again in another type."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.baseline import Baseline, LiveBaseline
from pytest_accuracy.measuring.isolation import Boundary
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.sides import Sides, paired
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.links import Link
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.widening import cast, is_narrow


@contextmanager
def in_float32(narrow: Measurement) -> Iterator[Measurement]:
    """With every weight that is the baseline's but for rounding made the baseline's exactly."""
    sides, baseline = narrow.sides, narrow.sides.baseline
    store = Store(sides.settings.memory_mb)
    exact = {link.target.path: store.keep(array) for link, array in _only_rounded(sides)}
    with ExitStack() as stack:
        if is_narrow(narrow.limits.baseline_precision):
            assert isinstance(baseline, LiveBaseline)
            stack.enter_context(_widened(baseline.model))
            baseline = LiveBaseline(baseline.model, *baseline.inputs, store)
        stack.enter_context(_widened(sides.target))
        weights = [each for each in sides.target.structure.weights if each.path in exact]
        arrays = ((each, exact[each.path].read()) for each in weights)
        stack.enter_context(sides.target.with_weights(arrays, store))
        wide = stack.enter_context(_measured(sides, baseline, store))
        for boundary in wide.faults:
            if boundary.error <= narrow.limits.near and _is_still_narrow(narrow, wide, boundary):
                boundary.state = "ignored"
        yield wide


@contextmanager
def with_narrow_baseline(measurement: Measurement) -> Iterator[Measurement]:
    """The baseline cast to the target's type, which shows the steps that its code keeps wide."""
    sides, baseline = measurement.sides, measurement.sides.baseline
    assert isinstance(baseline, LiveBaseline)
    if baseline.exchanges:  # The other ranks may not come this way.
        raise CannotCheck("For a model that talks to other ranks, give both sides the same dtype.")
    store = Store(sides.settings.memory_mb)
    with baseline.model.as_dtype(measurement.limits.precision):
        narrow = LiveBaseline(baseline.model, *baseline.inputs, store)
        with _measured(sides, narrow, store) as again:
            yield again


@contextmanager
def _measured(sides: Sides, baseline: Baseline, store: Store) -> Iterator[Measurement]:
    tolerance = "auto" if sides.settings.tolerance == "exact" else sides.settings.tolerance
    settings = replace(sides.settings, weights="check", tolerance=tolerance)
    with (
        paired(baseline, sides.target, sides.args, sides.kwargs, settings, store) as again,
        sides.target.runtime.on_its_own(),
    ):
        yield Measurement(again)


def _only_rounded(sides: Sides) -> Iterator[tuple[Link, Array]]:
    for link in sides.links.by_target.values():
        expected, actual = link.expected(), link.target.value.read()
        if expected.dtype != actual.dtype or link.target.kind == "constant":
            limit = max(rounding(expected.dtype.name), rounding(actual.dtype.name))
            if limit > rounding("float32") and is_near(expected, actual, limit):
                yield link, expected


@contextmanager
def _widened(model: Model) -> Iterator[None]:
    runtime = model.runtime
    with ExitStack() as stack:
        for weight in model.structure.weights:
            if weight.kind == "constant" and is_narrow(runtime.dtype_of(weight.tensor)):
                old = runtime.swap(weight.tensor, cast(runtime, weight.tensor, "float32"))
                stack.callback(runtime.swap, weight.tensor, old)
        stack.enter_context(model.as_dtype("float32"))
        stack.enter_context(runtime.in_float32())
        yield


def _is_still_narrow(narrow: Measurement, wide: Measurement, boundary: Boundary) -> bool:
    """Whether the stretch uses a 16-bit value for which there is no exact one to be had."""
    if boundary.slot.call.parent is None and boundary.slot.end == "input":
        return boundary.error <= rounding(narrow.limits.precision)
    stretch, sides = Stretch.ending_at(wide, boundary), narrow.sides
    used = (
        (sides.target.structure, {module.path for module in stretch.modules()}),
        (sides.baseline.structure, {call.module.path for call in stretch.partners}),
    )
    has_own_table = any(
        is_narrow(weight.value.dtype) and weight not in sides.links and not weight.tied_to
        for structure, paths in used
        for weight in structure.weights
        if weight.owner.path in paths
    )
    return has_own_table or any(
        is_narrow(value.dtype)
        for operation in stretch.trace()
        for value in (*operation.inputs.values(), *operation.outputs.values())
    )
