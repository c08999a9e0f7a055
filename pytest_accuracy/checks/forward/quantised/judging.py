"""Reaches the verdict on a quantised target."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pytest_accuracy.checks.forward import compiled
from pytest_accuracy.checks.forward.diagnosis import add_diagnosis, causes_of_mismatches
from pytest_accuracy.checks.forward.quantised import bugs, costs
from pytest_accuracy.checks.forward.quantised.layers import LayerCall, keeping_in_float, layer_calls
from pytest_accuracy.checks.forward.result import show_causes, verdict_of
from pytest_accuracy.engine.conclude import add_causes, conclude
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.limits import Limit
from pytest_accuracy.engine.judging.measure import isolated_once
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.measurement import judge as judge_boundary
from pytest_accuracy.engine.judging.padding import find_padding, mask_named
from pytest_accuracy.engine.judging.patterns import is_ignored
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.messages import say
from pytest_accuracy.results.comparison import Comparison, QuantisedLayer
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.traces.runner import Ability


def judge(sides: Sides, compare: Callable[[Sides], Comparison]) -> Comparison:
    """`compare` is the usual comparison, which is made with the quantised layers in float."""
    settings = sides.settings
    sides.settings = replace(settings, layers=False)
    found = isolated_once(sides)
    layers = list(layer_calls(found))
    judged = [each for each in layers if settings.layers and not _is_ignored(each)]
    obstacle = _why_not_in_float(layers) if settings.layers else None
    if settings.layers:
        # Summaries cannot tell a wrong weight from one with a batch norm folded into it.
        with_floats = bool(obstacle) and sides.isolates
        found.outputs.mismatches += bugs.unseen_faults(found, layers, with_floats)
    found = _real_run(found.with_boundaries([*map(_unjudged(found), found.boundaries.values())]))
    found = found.with_boundaries(b for each in judged for b in bugs.judged_outputs(each))
    result = verdict_of(found)
    result.quantised = _rows(found, layers)
    if result.verdict == "error":
        return result
    rest = None
    if settings.layers and (unjudged := bugs.unjudged_weights(sides)):
        result.warnings.append(say("quantisation.weights_unjudged", weights=name_modules(unjudged)))
    if obstacle:
        result.warnings.append(obstacle)
    elif settings.layers:
        change = keeping_in_float(layers, say("quantisation.all_in_float"))
        with sides.target.changed([change]):
            rest = compare(replace(sides, settings=replace(settings, output_budget=None)))
        _add_rest(result, rest)

    def explain(lab: Lab) -> None:
        findings = [each for layer in judged for each in bugs.findings(lab, found, layer)]
        add_causes(
            result, [*conclude(findings), *causes_of_mismatches(lab, found, found.mismatches)]
        )
        if not (findings or found.mismatches or (rest and rest.verdict != "pass")):
            add_causes(result, costs.causes(lab, found, layers, result.quantised))
        elif settings.output_budget is None:
            result.next_actions.append(say("quantisation.then_set_budget"))

    if found.fails:
        add_diagnosis(result, found, explain)
    result.notes.append(costs.described(layers))
    show_causes(result)
    return result


def _is_ignored(layer: LayerCall) -> bool:
    found = layer.measurement
    paths = [call.module.path for call in layer.call.lineage()]
    return is_ignored(
        found.sides.settings, [*paths, *(n for b in layer.outputs for n in found.names(b))]
    )


def _unjudged(found: Measurement) -> Callable[[Boundary], Boundary]:
    """The outputs are judged by the real run, and the model's inputs as they always are."""

    def marked(boundary: Boundary) -> Boundary:
        if boundary.slot.call.parent is None and not boundary.is_final:
            return judge_boundary(found, boundary)
        limit = Limit(boundary.distance.allowed or found.limits.cheap(boundary.match))
        if boundary.is_final:
            is_left_out = is_ignored(found.sides.settings, found.names(boundary))
            return replace(boundary, limit=limit, state="ignored" if is_left_out else "ok")
        return replace(
            boundary, limit=limit, state="ok" if boundary.error <= limit.value else "boundary"
        )

    return marked


def _real_run(found: Measurement) -> Measurement:
    """An exported graph's is that of its own runtime. Padded positions are left out of it."""
    sides = found.sides
    mask = mask_named(sides.settings.padding, found)
    if mask and sides.isolates and (padding := find_padding(sides.baseline, mask, sides.settings)):
        found = replace(found, limits=replace(found.limits, padding=padding), _free_runs={})
    if sides.target.is_compiled and sides.isolates:
        found = compiled.with_compiled_run(found, sides.target.run_compiled(sides.target.calls[0]))
    if found.free.crash:
        raise found.free.crash
    return found


def _why_not_in_float(layers: list[LayerCall]) -> str | None:
    if any(each.grid.activations == "static" for each in layers):
        return say("quantisation.static_is_not_compared")
    if not (stuck := [each.call.module.path for each in layers if not each.can_run_in_float]):
        return None
    baseline = layers[0].measurement.sides.baseline
    if not baseline.can(Ability.RERUN):
        baseline.left_out[say("quantisation.needs_live_baseline")] = None
    return say("quantisation.rest_is_not_compared", modules=name_modules(stuck))


def _add_rest(result: Comparison, rest: Comparison) -> None:
    """Its rows stand for every layer that is not quantised, and its failure fails the check."""
    rows = {(row.target_module, row.call): row for row in rest.layers}
    quantised = {each.target_module for each in result.quantised}
    for row in (each for each in result.layers if each.target_module not in {*quantised, None}):
        if other := rows.get((row.target_module, row.call)):
            row.status, row.own_error, row.limit = other.status, other.own_error, other.limit
    result.compared, result.files = rest.compared, result.files | rest.files
    result.accepted += rest.accepted
    result.experiments_run += rest.experiments_run
    result.warnings += [each for each in rest.warnings if each not in result.warnings]
    if rest.verdict == "fail":
        result.verdict, result.first_divergence = "fail", rest.first_divergence
        result.symptoms, result.tensors = result.symptoms or rest.symptoms, rest.tensors
        result.notes.insert(0, say("quantisation.fails_in_float"))
        add_causes(result, rest.root_causes)
    elif rest.verdict == "error":
        result.warnings.append(rest.headline)


def _rows(found: Measurement, layers: list[LayerCall]) -> list[QuantisedLayer]:
    """One for each module, from the call in which its error is largest."""
    by_error = sorted(layers, key=lambda each: each.error or 0.0)
    worst = dict.fromkeys(each.call.module for each in layers) | {
        e.call.module: e for e in by_error
    }
    return [
        QuantisedLayer(
            module=found.called_matches[module].path if module in found.called_matches else None,
            target_module=module.path,
            format=each.grid.format,
            own_error=each.error,
            expected_error=each.expected_error,
        )
        for module, each in worst.items()
        if each
    ]
