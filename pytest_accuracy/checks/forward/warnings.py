"""What qualifies the pass of a forward comparison."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.checks.forward.notes import blamed_modules
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.summaries import has_nan
from pytest_accuracy.results.text import figure, name_modules


def warnings(measurement: Measurement) -> Iterator[str]:
    sides = measurement.sides
    yield from _outputs(measurement)
    yield from measurement.outputs.warnings
    yield from _weights(measurement)
    if measurement.ties:
        modules = name_modules(measurement.baseline_paths(measurement.ties))
        error = figure(measurement.output_error(measurement.plain))
        yield say("warnings.ties", modules=modules, error=error)
    both = (*sides.baseline.calls, *measurement.calls)
    if sides.settings.layers and (paths := [call.module.path for call in both if call.maps_layers]):
        yield say("warnings.mapped_layers", modules=name_modules(paths))
    near = measurement.limits.near
    if doubted := [b for b in measurement.having("ok") if b.limit.unjudged_slice > near]:
        error = figure(max(each.limit.unjudged_slice for each in doubted))
        modules = name_modules(measurement.blamed_paths(doubted))
        yield say("warnings.slices_unjudged", modules=modules, error=error)
    if written := [*sides.baseline.unrestored(), *sides.target.unrestored()]:
        yield say("warnings.not_restored", weights=name_modules(written))


def _outputs(measurement: Measurement) -> Iterator[str]:
    is_allowed = bool(measurement.having("accepted", "ignored")) and not measurement.fails
    real = []
    for boundary in measurement.finals:
        slot = boundary.match.slots[0]
        name = slot.name or say("forward.output")
        if boundary.state == "ignored":
            if slot.effect and not is_ignored(
                measurement.sides.settings, measurement.names(boundary)
            ):
                is_input = slot.effect.kind == "argument"
                kind = "warnings.overwritten_unalike" if is_input else "warnings.varies"
                yield say(kind, names=slot.effect.name if is_input else name)
            continue
        # Without isolation, what is allowed has widened the limits after it.
        is_widened = not measurement.sides.isolates and boundary.error > measurement.limits.cheap(
            boundary.match
        )
        if is_allowed and (is_widened or not measurement.holds(boundary, measurement.plain)):
            real.append((measurement.free_gap(boundary, measurement.plain).error, name))
        gap = measurement.free.distances.get(boundary.slot.key)
        if gap and not (gap.problem or gap.with_padding) and has_nan(slot.value):
            yield say("warnings.nan_on_both_sides", name=name)
    for error, name in sorted(real)[-1:]:
        yield say("warnings.allowed_output_error", name=name, error=figure(error))


def _weights(measurement: Measurement) -> Iterator[str]:
    sides, blamed = measurement.sides, blamed_modules(measurement)
    told = {name for each in measurement.mismatches for name in each.names}
    weights = (link.target for link in sides.differing_weights)
    if paths := [w.path for w in weights if w.owner not in blamed and w.path not in told]:
        yield say("warnings.weights_differ", weights=name_modules(paths))
    if sides.has_function or sides.has_graph:
        return
    for runner, calls in (
        (sides.baseline, sides.baseline.calls),
        (sides.target, measurement.calls),
    ):
        called = {call.module for call in calls}
        alone = (
            w for w in sides.links.unpaired(runner.structure) if w.owner in called and not w.tied_to
        )
        if paths := [w.path for w in alone if not is_ignored(sides.settings, enclosing(w.path))]:
            found = say("warnings.one_sided_weights", side=runner.side, weights=name_modules(paths))
            is_hidden = runner.side == "baseline" and sides.settings.weights == "copy"
            yield sentences(found, say("warnings.try_random_weights") if is_hidden else None)
