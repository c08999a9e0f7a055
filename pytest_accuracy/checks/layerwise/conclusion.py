"""A measurement and its diagnosis as the result of a comparison."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pytest_accuracy.diagnosis.causes.findings import Findings
from pytest_accuracy.diagnosis.notes import notes
from pytest_accuracy.diagnosis.ranking import Diagnosis
from pytest_accuracy.measuring import layers
from pytest_accuracy.measuring.isolation import Boundary
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.numerics.dtypes import is_float, widen
from pytest_accuracy.results.check import AcceptedGap, Divergence, Problem, Symptom
from pytest_accuracy.results.comparison import Comparison, TensorDetail
from pytest_accuracy.results.text import count, figure, name_modules


def conclude(measurement: Measurement, diagnosis: Diagnosis) -> Comparison:
    sides = measurement.sides
    rows, isolation = layers.layers(measurement), measurement.isolation
    boundaries = measurement.having("ok", "fault", "accepted")
    judged = [isolation.partners.get(each.slot.call) for each in boundaries]
    result = Comparison(
        verdict="pass",
        layers=rows,
        compared=len({call for partner in judged if partner for call in partner.calls}),
        total=len(sides.baseline.calls),
        outputs=list(layers.outputs(measurement)),
        root_causes=diagnosis.causes,
        accepted=list(_accepted(measurement, diagnosis)),
        notes=list(notes(measurement)),
        baseline=sides.baseline.environment(),
        target=sides.target.environment(isolation.calls[0].inputs.values()),
        files=diagnosis.files,
        remaining_gap=diagnosis.remaining_gap,
        experiments_run=diagnosis.experiments,
        experiment_budget=sides.settings.experiments,
    )
    result.headline = _coverage(result)
    if measurement.faults or not all(output.within_limit for output in result.outputs):
        _fail(result, measurement)
    if doubt := _doubt_in_baseline(measurement):
        result.notes.insert(0, doubt)
        if not measurement.faults:
            result.verdict, result.headline = "error", doubt
            result.problem = Problem(message=doubt, side="baseline")
    return result


def add(result: Comparison, findings: Findings) -> None:
    """Its causes go after those that the result has, but before the refuted ones."""
    result.notes += findings.notes
    result.accepted += findings.accepted
    known = {each.signature for each in result.root_causes if each.status != "refuted"}
    causes = [each for each in findings.causes if each.signature not in known]
    if not causes:
        return
    result.root_causes = sorted(result.root_causes + causes, key=lambda c: c.status == "refuted")
    for rank, cause in enumerate(result.root_causes, 1):
        cause.rank = rank
    guilty = {path for cause in causes for path in cause.target_modules}
    for row in result.layers:
        if row.target_module in guilty and row.status == "ok":
            row.status = "fault"
    evidence = [cause.summary for cause in causes]
    result.symptoms += findings.symptoms or [Symptom(kind="wrong_output", evidence=evidence)]
    result.first_divergence = result.first_divergence or Divergence(
        stage="forward",
        module=causes[0].modules[0],
        target_module=causes[0].target_modules[0],
        source=causes[0].source,
    )
    result.problem = None
    _mark_failed(result)


def _coverage(result: Comparison) -> str:
    return f"{result.compared} of {count(result.total, 'layer')} compared"


def _mark_failed(result: Comparison) -> None:
    standing = [cause for cause in result.root_causes if cause.status != "refuted"]
    result.verdict = "fail"
    result.headline = f"{count(len(standing), 'cause')}, {_coverage(result)}"
    result.next_actions = [cause.fix.hint for cause in standing if cause.fix]


def _fail(result: Comparison, measurement: Measurement) -> None:
    standing = [cause for cause in result.root_causes if cause.status != "refuted"]
    _mark_failed(result)
    result.symptoms = list(_symptoms(result, measurement))
    result.tensors = list(_tensors(measurement))
    for first in (measurement.faults or measurement.finals)[:1]:
        scope = measurement.isolation.scope_of(first).module
        cause = next((each for each in standing if scope.path in each.target_modules), None)
        result.first_divergence = Divergence(
            stage=cause.stage if cause else "forward",
            module=measurement.blamed(first)[0].path,
            target_module=scope.path,
            source=cause.source if cause else None,
        )


def _symptoms(result: Comparison, measurement: Measurement) -> Iterator[Symptom]:
    evidence = [
        f"The {output.name} is off by {figure(output.error)} (limit {figure(output.limit)})."
        for output in result.outputs
        if not output.within_limit and output.error is not None
    ]
    if faults := measurement.faults:
        guilty = name_modules(module.path for each in faults for module in measurement.blamed(each))
        evidence.append(f"Over the limit on equal inputs: {guilty}.")
    yield Symptom(kind="wrong_output", evidence=evidence)
    for first in [each for each in faults if each.gap.difference.problem == "nan"][:1]:
        path = measurement.blamed(first)[0].path or "the model"
        found = f"The first NaN or Inf that only one side has is made in {path}"
        yield Symptom(kind="nan_inf", evidence=[f"{found}, at {first.gap.difference.index}."])
    assert result.baseline and result.target
    theirs, ours = (", ".join(side.devices) for side in (result.baseline, result.target))
    if theirs.lower() != ours.lower():
        devices = f"The baseline ran on {theirs} and the target on {ours}."
        yield Symptom(kind="cross_platform", evidence=[devices])


def _tensors(measurement: Measurement) -> Iterator[TensorDetail]:
    """For the first fault in each sort of module."""
    firsts = {b.slot.call.module.type: b for b in reversed(measurement.faults)}
    for boundary in sorted(firsts.values(), key=lambda each: each.order)[:8]:
        slot = boundary.slot
        if boundary.actual and boundary.gap.difference.problem != "shape":
            name = f"{slot.end} {slot.name}".strip()
            if slot.end == "input":
                name += f" of {slot.call.module.path or 'the model'}"
            module = measurement.blamed(boundary)[0].path
            yield layers.tensor_detail(
                module, name, boundary.counterpart.read(), boundary.actual.read()
            )


def _accepted(measurement: Measurement, diagnosis: Diagnosis) -> Iterator[AcceptedGap]:
    for pattern, allowed in measurement.sides.settings.accept.items():
        found: list[Boundary] = [case.boundary for case in diagnosis.accepted[pattern]]
        found += [b for b in measurement.having("accepted") if measurement.matches(pattern, b)]
        if found:
            paths = (module.path for each in found for module in measurement.blamed(each))
            error = max(each.error for each in found)
            yield AcceptedGap(
                pattern=pattern, modules=list(dict.fromkeys(paths)), error=error, allowed=allowed
            )


def _doubt_in_baseline(measurement: Measurement) -> str | None:
    if untrusted := measurement.having("untrusted"):
        paths = name_modules(
            module.path for each in untrusted for module in measurement.blamed(each)
        )
        return (
            f"The baseline is not repeatable: two of its runs differ by "
            f"{figure(untrusted[0].limit.spread)} in {paths}, so that part was not judged. "
            "Put it in eval mode, or pass its random values in as inputs."
        )
    if all(np.isnan(widen(each.counterpart.read())).all() for each in measurement.finals):
        return "The baseline's output is all NaN, so there is nothing to hold the target to."
    finals = [each.counterpart for each in measurement.finals]
    if all(is_float(each.dtype) and not widen(each.read()).any() for each in finals):
        return (
            "The baseline's output is all zeros, which hides any fault before it. "
            "Use weights='random' or trained weights."
        )
    return None
