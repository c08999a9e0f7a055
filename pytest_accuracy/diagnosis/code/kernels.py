"""A kernel of the framework that is coarser than rounding, under code that is right."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from typing import Any

from pytest_accuracy.catalogue.operators import mint_twin
from pytest_accuracy.diagnosis import repro, triage
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.code.twins import Result, Twins
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.diagnosis.sources import Written
from pytest_accuracy.measuring.operations import Intervention, Operation
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.results.causes import Edit, TriageStep
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes import tree, widening
from pytest_accuracy.runtimes.base import Kernel, Runtime

COARSE_KERNEL = 8  # Roundings. A good kernel is within one or two.
LARGEST_KERNEL_GAP = 0.05


def _widening(
    runtime: Runtime, name: str, dtype: str, note: Callable[[Kernel, Any, Any], None]
) -> Intervention:
    """Runs each operation of this name in float64, and rounds its result once."""

    def intervene(_position: int, kernel: Kernel) -> Any:
        if kernel.name != name:
            return kernel.run(kernel.arguments)
        wide = kernel.run(widening.cast_all(runtime, kernel.arguments, "float64"))
        note(kernel, kernel.run(kernel.arguments), wide)
        return widening.cast_all(runtime, wide, dtype)

    return intervene


def coarse(case: Case, twins: Twins) -> Hypothesis | None:
    """The port's code is right, and one of the framework's kernels is coarser than rounding."""
    if case.error > LARGEST_KERNEL_GAP or case.sides.share_kernels:
        return None
    runtime = case.target.runtime
    suspects = {each.operation.name: each for each in reversed(twins.suspects)}
    for result in (each for each in reversed(suspects.values()) if is_float(each.value.dtype)):
        errors: list[float] = []

        def note(_kernel: Kernel, plain: Any, wide: Any, errors: list[float] = errors) -> None:
            first = (next(iter(tree.leaves(x, runtime.is_tensor).values())) for x in (wide, plain))
            errors.append(relative_error(*map(runtime.to_array, first)))

        intervention = _widening(runtime, result.operation.name, result.value.dtype, note)
        closes = case.closes(case.attempt(intervention=intervention))
        if closes and max(errors, default=0) > COARSE_KERNEL * rounding(result.value.dtype):
            found = _hypothesis(case, result, max(errors), intervention)
            if any(each.step == "mint" and each.outcome == "closed" for each in found.triage):
                uses = [op for op in twins.ours.operations if op.name == result.operation.name]
                found.edits = _twin_edits(case, uses)
            return found
    return None


def _hypothesis(case: Case, result: Result, error: float, intervention: Intervention) -> Hypothesis:
    runtime, operation = case.target.runtime, result.operation
    word, dtype = operation.word, result.value.dtype
    worst = max(each.error for each in case.lab.measurement.faults if each.error < 10 * case.error)
    digit = 10.0 ** math.floor(math.log10(worst))
    allowed = f"{math.ceil(1.3 * worst / digit) * digit:.0e}"  # Some room for other inputs.
    mint = _mint_step(case, operation)
    hint = f'To allow it, add accept={{"{word}": {allowed.replace("e-0", "e-")}}} to the marker.'
    shown = f"{operation.name} alone is {figure(error)} from its own float64 result."
    return Hypothesis(
        kind="coarse_kernel",
        mistake=(runtime.framework, word),
        domain="framework",
        summary=f"{runtime.framework}'s {dtype} {word} kernel is coarser than rounding: "
        f"{figure(error)} from float64, where one rounding is {figure(rounding(dtype))}. "
        "The port's code is right.",
        hint=f"Use mindspore.{mint_twin(word)} instead." if mint.outcome == "closed" else hint,
        change=f"{word} in float64",
        intervention=intervention,
        places=operation.places[:1] or operation.module.built_at[:1],
        operator=word,
        evidence=[shown],
        triage=triage.of_kernel(shown, mint),
        repro=lambda: _repro(runtime, operation),
    )


def _mint_step(case: Case, operation: Operation) -> TriageStep:
    runtime = case.target.runtime
    twin = mint_twin(operation.word) if runtime.framework == "mindspore" else None
    if twin is None:
        return TriageStep(step="mint", outcome="not_needed", detail="It has no `mint` twin.")

    def intervene(_position: int, kernel: Kernel) -> Any:
        if kernel.name != operation.name:
            return kernel.run(kernel.arguments)
        return runtime.find(twin)(*kernel.arguments.values())

    error = case.attempt(intervention=intervene)
    if error is None:
        detail = f"{twin} did not run in its place on this device; try it where it has a kernel."
        return TriageStep(step="mint", outcome="untested", detail=detail)
    detail = f"With {twin} the error is {figure(error)}."
    return TriageStep(
        step="mint", outcome="closed" if case.closes(error) else "open", detail=detail
    )


def _twin_edits(case: Case, uses: list[Operation]) -> list[Edit]:
    """None unless every use is a plain `ops.name(x)`: a twin may name other arguments otherwise."""
    edits = []
    for use in uses:
        twin = mint_twin(use.word)
        if not (twin and use.place and (file := case.sources.file(use.place.file))):
            return []
        name = twin.rpartition(".")[2]
        calls = file.calls_at(use.place.line, name)
        if not calls or not all(_is_plain_call(call, name) for call in calls):
            return []
        edits += [
            case.sources.replacement(Written(file, call.func), twin, ["from mindspore import mint"])
            for call in calls
        ]
    return edits


def _is_plain_call(call: ast.Call, name: str) -> bool:
    is_of_ops = ast.unparse(call.func).split(".")[-2:] == ["ops", name]
    return is_of_ops and len(call.args) == 1 and not call.keywords


def _repro(runtime: Runtime, operation: Operation) -> str | None:
    if operation.spelling is None or len(operation.inputs) != 1:
        return None
    array = next(iter(operation.inputs.values())).read()
    rows = array.reshape(-1, array.shape[-1])[: max(1, repro.MOST_ELEMENTS // array.shape[-1])]
    return repro.of_call(runtime, operation.spelling, [([rows], {}), ([widen(rows)], {})])
