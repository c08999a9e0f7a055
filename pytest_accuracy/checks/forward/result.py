"""A measurement as the result of a comparison: its verdict, its symptoms and its tables."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.checks.forward import rows
from pytest_accuracy.checks.forward.notes import notes
from pytest_accuracy.checks.forward.warnings import warnings
from pytest_accuracy.engine.conclude import divergence_of, with_count
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.messages import edited, say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.summaries import Summarised, is_all_nan, is_all_zeros
from pytest_accuracy.results.check import AcceptedGap, Divergence, Problem, Symptom
from pytest_accuracy.results.comparison import Comparison, TensorDetail
from pytest_accuracy.results.text import count, figure, name_modules

BESIDE_THE_LAYERS = ("compiled", "off_device", "narrow_step", "narrow_angles", "overflow")
"""Causes that may be found in a layer whose own error is within its limit."""


def verdict_of(measurement: Measurement) -> Comparison:
    sides, call_matches = measurement.sides, measurement.call_matches
    compared = measurement.having("ok", "fault", "accepted", "inherited")
    judged = [call_matches.get(each.slot.call) for each in compared]
    result = Comparison(
        verdict="pass",
        layers=rows.layers(measurement),
        compared=len({call for call_match in judged if call_match for call in call_match.calls}),
        # A dump has no entry for the model itself.
        total=sum(bool(sides.isolates or c.inputs or c.outputs) for c in sides.baseline.calls),
        only_outputs=any(s.structure.root.hides_layers for s in (sides.baseline, sides.target)),
        precision=measurement.limits.precision,
        outputs=list(rows.outputs(measurement)),
        accepted=list(_accepted(measurement)),
        warnings=list(warnings(measurement)),
        notes=list(notes(measurement)),
        baseline=sides.baseline.environment(sides.baseline.calls[0].inputs.values()),
        target=sides.target.environment(measurement.calls[0].inputs.values()),
        experiment_budget=sides.settings.experiments * sides.isolates,
    )
    if measurement.fails:
        result.verdict = "fail"
        result.symptoms = list(_symptoms(result, measurement))
        result.tensors = list(_tensors(measurement))
        for first in (measurement.faults or measurement.finals)[:1]:
            module, scope = measurement.blamed(first)[0], measurement.scope_of(first).module
            result.first_divergence = Divergence(
                stage="forward", module=module.path, target_module=scope.path
            )
    show_causes(result)
    if doubt := _doubt_in_baseline(measurement):
        result.notes.insert(0, doubt)
        if not (measurement.faults or measurement.mismatches):
            result.verdict, result.headline = "error", doubt
            result.problem = Problem(message=doubt, side="baseline")
    return result


def show_causes(result: Comparison) -> None:
    """Brings the headline, the rows and the first divergence up to date with the causes."""
    coverage = say("forward.compared", compared=result.compared, total=count(result.total, "layer"))
    if result.only_outputs:
        coverage = say("exports.only_outputs_compared")
    result.headline = with_count(result, coverage) if result.verdict == "fail" else coverage
    standing = [cause for cause in result.root_causes if cause.status != "refuted"]
    if first := result.first_divergence:
        for cause in [each for each in standing if first.target_module in each.target_modules][:1]:
            first.stage, first.source = cause.stage, cause.source
    elif standing:
        result.first_divergence = divergence_of(standing[0])
    beside = (each for each in standing if each.kind in BESIDE_THE_LAYERS)
    guilty = {path for cause in beside for path in cause.target_modules}
    for row in result.layers:
        if row.target_module in guilty and row.status == "ok":
            row.status = "fault"


def _symptoms(result: Comparison, measurement: Measurement) -> Iterator[Symptom]:
    wrong = (each for each in result.outputs if not each.within_limit and each.error is not None)
    evidence = [
        say(
            "forward.output_off", name=each.name, error=figure(each.error), limit=figure(each.limit)
        )
        for each in wrong
    ]
    for boundary in measurement.finals:
        if part := boundary.limit.worst_slice:
            name, error = boundary.slot.name or say("forward.output"), figure(part.error)
            limit = figure(part.limit)
            evidence.insert(
                0, say("forward.slice_off", name=name, index=part.name, error=error, limit=limit)
            )
    evidence += [each.summary for each in measurement.mismatches]
    if faults := measurement.faults:
        kind = "forward.over_in_isolation" if measurement.sides.isolates else "forward.over_limit"
        evidence.append(say(kind, modules=name_modules(measurement.blamed_paths(faults))))
    yield Symptom(kind="wrong_output", evidence=evidence)
    if first := next((each for each in faults if each.distance.problem == "nan"), None):
        path = measurement.blamed(first)[0].path or say("common.the_model")
        found = say("forward.first_not_finite", path=path, index=first.distance.difference.index)
        yield Symptom(kind="nan_inf", evidence=[found])
    assert result.baseline and result.target
    baseline, target = (", ".join(side.devices) for side in (result.baseline, result.target))
    if baseline and target and baseline.lower() != target.lower():
        devices = say("forward.other_devices", baseline=baseline, target=target)
        yield Symptom(kind="cross_platform", evidence=[devices])


def _tensors(measurement: Measurement) -> Iterator[TensorDetail]:
    """For the first fault in each sort of module."""
    firsts = {b.slot.call.module.type: b for b in reversed(measurement.faults)}
    for boundary in sorted(firsts.values(), key=lambda each: each.order)[:8]:
        slot, actual = boundary.slot, boundary.actual
        if actual and not (boundary.has_other_shape or isinstance(actual, Summarised)):
            name = edited(say("forward.slot", end=slot.end, name=slot.name), str.strip)
            if slot.end == "input":
                name += say("common.of_name", path=slot.call.module.path or say("common.the_model"))
            module = measurement.blamed(boundary)[0].path
            match = boundary.match
            yield rows.tensor_detail(module, name, match.read(), match.within(actual.read()))


def _accepted(measurement: Measurement) -> Iterator[AcceptedGap]:
    for pattern, allowed in measurement.sides.settings.accept.items():
        if found := [b for b in measurement.having("accepted") if b.accepted_as == pattern]:
            paths, error = measurement.blamed_paths(found), max(each.error for each in found)
            yield AcceptedGap(pattern=pattern, modules=paths, error=error, allowed=allowed)


def _doubt_in_baseline(measurement: Measurement) -> str | None:
    if untrusted := measurement.having("untrusted"):
        modules = name_modules(measurement.blamed_paths(untrusted))
        spread = figure(untrusted[0].limit.spread)
        return say("forward.baseline_unrepeatable", spread=spread, modules=modules)
    values = [each.match.slots[0].value for each in measurement.finals]
    if values and all(map(is_all_nan, values)):
        return say("forward.baseline_all_nan")
    if values and all(is_float(each.dtype) and is_all_zeros(each) for each in values):
        return say("forward.baseline_all_zeros")
    return None
