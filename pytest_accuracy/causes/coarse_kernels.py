"""A kernel of the framework that is coarser than rounding, under code that is right."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pytest_accuracy.catalogue.operators import mint_function
from pytest_accuracy.causes import repro
from pytest_accuracy.causes.code.matching import MOVES, matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.moved_steps import repeats
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.numerics.thresholds import NEAR
from pytest_accuracy.results.causes import Edit, TriageStep
from pytest_accuracy.results.text import figure
from pytest_accuracy.source.files import Written
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import Change, ReplaceOperator, WidenOperator
from pytest_accuracy.traces.runner import Runner

COARSE_KERNEL = 8  # Roundings. A good kernel is within one or two.
MOST_LAYERS_TRIED = 8


class Kernel(NamedTuple):
    operation: Operation
    error: float
    """Its own distance from its result in float64."""
    widened: WidenOperator


# Before any guess at the port, since a number or a clip may make up for a kernel by chance.
@register("guess", order=25, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.sides.share_kernels or fault.boundary.has_other_shape:
        return
    for reach in [each.fault for each in matchings(fault)] or [fault]:
        coarse = list(_coarse_kernels(reach))
        if coarse and _closes(reach, coarse):
            for kernel in sorted(coarse, key=lambda each: each.error):
                if (others := [k for k in coarse if k is not kernel]) and _closes(reach, others):
                    coarse = others
            yield _hypothesis(reach, coarse)


def _closes(fault: LayerFault, kernels: Sequence[Kernel]) -> bool:
    return closes(fault.attempt([each.widened for each in kernels]))


def _coarse_kernels(fault: LayerFault) -> Iterator[Kernel]:
    """Every kernel is measured, since its own result may look right and a later step magnify it."""
    fine: set[str] = fault.lab.remembered.setdefault(_coarse_kernels, set())
    for name, operation in {op.name: op for op in fault.traced().operations[::-1]}.items():
        dtype = next(iter(operation.outputs.values())).dtype
        computes = is_float(dtype) and operation.inputs and operation.word not in MOVES
        # A kernel is seldom behind a gross fault, so those share one measurement of each.
        if not computes or (name in fine and not fault.error <= NEAR):
            continue
        widened = WidenOperator(
            name, dtype, label=say("causes.in_float64", operation=operation.word)
        )
        rerun = fault.lab.experiment(fault.subject, partial(fault.rerun, [widened]), fault.seconds)
        error = max(rerun.run.kernel_errors, default=0.0) if rerun else 0.0
        if error > COARSE_KERNEL * rounding(dtype):
            yield Kernel(operation, error, widened)
        else:
            fine.add(name)


def _allowance(fault: LayerFault, kernels: Sequence[Kernel]) -> str:
    """For `accept`: the largest error that these kernels cause anywhere in the model."""
    larger = (each for each in fault.measurement.faults if fault.error < each.error < math.inf)
    # Of the repeats of a block, the one with the largest error stands for all.
    worst = [max(group, key=lambda each: each.error) for group in set(repeats(larger).values())]
    worst.sort(key=lambda each: -each.error)
    segments = (Segment.ending_at(fault.measurement, each) for each in worst[:MOST_LAYERS_TRIED])
    others = (LayerFault.of(fault.lab, each) for each in segments)
    error = next((each.error for each in others if _closes(each, kernels)), fault.error)
    digit = 10.0 ** math.floor(math.log10(error))
    # With some room for other inputs.
    return f"{math.ceil(1.3 * error / digit) * digit:.0e}".replace("e-0", "e-")


def _hypothesis(fault: LayerFault, kernels: Sequence[Kernel]) -> Hypothesis:
    """It goes by the coarsest kernel."""
    framework, first = fault.target.structure.framework, max(kernels, key=lambda each: each.error)
    operation, dtype = first.operation, first.widened.dtype
    words = sorted({each.operation.word for each in kernels})
    mint, replaced = _mint_step(fault, operation)
    shown = [
        say("causes.kernel_error", name=each.operation.name, error=figure(each.error))
        for each in sorted(kernels, key=lambda each: -each.error)
    ]
    allowed = _allowance(fault, kernels) if math.isfinite(fault.error) else None
    if replaced:
        hint = say("causes.use_mint", function=mint_function(operation.word))
    elif allowed:
        entries = ", ".join(f'"{word}": {allowed}' for word in words)
        hint = say("causes.accept_kernel", entries=entries)
    else:
        hint = say("causes.avoid_kernel", operation=operation.word)
    return Hypothesis(
        kind="coarse_kernel",
        mistake=(framework, *words),
        domain="framework",
        summary=say(
            "causes.coarse_kernel",
            number=len(words),
            framework=framework,
            dtype=dtype,
            operation=joined("common.and", words),
            error=figure(first.error),
            rounding=figure(rounding(dtype)),
        ),
        hint=hint,
        accept=dict.fromkeys(words, float(allowed)) if allowed else {},
        changes=[replaced] if replaced else [each.widened for each in kernels],
        seen_as=fault,
        places=operation.places[:1] or operation.module.built_at[:1],
        operator=operation.word,
        evidence=shown,
        triage=repro.of_kernel(shown[0], mint),
        repro=lambda: _repro(fault.target, operation),
    )


def _mint_step(fault: LayerFault, operation: Operation) -> tuple[TriageStep, Change | None]:
    """Tries `mindspore.mint`'s function in the kernel's place. The change is given if it works."""
    is_mindspore = fault.target.structure.framework == "mindspore"
    if not (function := mint_function(operation.word) if is_mindspore else None):
        detail = say("causes.no_mint_function")
        return TriageStep(step="mint", outcome="not_needed", detail=detail), None
    uses = [each for each in fault.traced().operations if each.name == operation.name]
    edits = _mint_edits(fault, uses)
    change = ReplaceOperator(operation.name, function, label=function, edits=edits)
    if (after := fault.attempt([change])) is None:
        detail = say("causes.mint_did_not_run", function=function)
        return TriageStep(step="mint", outcome="untested", detail=detail), None
    detail = say("causes.error_with", function=function, error=figure(after.error))
    if after.is_fault:
        return TriageStep(step="mint", outcome="open", detail=detail), None
    return TriageStep(step="mint", outcome="closed", detail=detail), change


def _mint_edits(fault: LayerFault, uses: list[Operation]) -> list[Edit]:
    """Empty unless every use is a plain `ops.name(x)`, since `mint` renames other arguments."""
    edits = []
    for use in uses:
        function = mint_function(use.word)
        if not (function and use.place and (file := fault.sources.file(use.place.file))):
            return []
        name = function.rpartition(".")[2]
        calls = file.calls_at(use.place.line, name)
        if not calls or not all(_is_plain_call(call, name) for call in calls):
            return []
        imports = ["from mindspore import mint"]
        edits += [
            fault.sources.replacement(Written(file, c.func), function, imports) for c in calls
        ]
    return edits


def _is_plain_call(call: ast.Call, name: str) -> bool:
    is_of_ops = ast.unparse(call.func).split(".")[-2:] == ["ops", name]
    return is_of_ops and len(call.args) == 1 and not call.keywords


def _repro(target: Runner, operation: Operation) -> str | None:
    if operation.spelling is None or len(operation.inputs) != 1:
        return None
    array = next(iter(operation.inputs.values())).read()
    rows = array.reshape(-1, array.shape[-1])[: max(1, repro.MOST_ELEMENTS // array.shape[-1])]
    return repro.of_call(target, operation.spelling, [([rows], {}), ([widen(rows)], {})])
