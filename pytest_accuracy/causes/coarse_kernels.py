"""A kernel of the framework that is coarser than rounding, under code that is right.

On a card it may also compute something else altogether. The proof is the same: the very operation,
with the same arguments and inputs, is computed on the host in float64.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pytest_accuracy.catalogue import devices
from pytest_accuracy.catalogue.operators import mint_function
from pytest_accuracy.causes import repro
from pytest_accuracy.causes.code.matching import MOVES, matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.moved_steps import repeats
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.numerics.thresholds import NEAR
from pytest_accuracy.results.causes import Edit, TriageStep
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Side
from pytest_accuracy.source.files import Written
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import Change, ReplaceOperator, WidenOperator
from pytest_accuracy.traces.runner import Ability, Runner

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
    """A baseline on a card may be the side that is off, and a port should not have to follow it."""
    if fault.boundary.has_other_shape:
        return
    for reach in [each.fault for each in matchings(fault)] or [fault]:
        coarse = list(_coarse_kernels(reach, "target"))
        can_rerun = fault.baseline.can(Ability.CHANGE) and len(fault.boundary.match.slots) == 1
        if can_rerun and fault.baseline.platform().is_card and not _closes(reach, coarse):
            coarse += _coarse_kernels(reach, "baseline")
        if _closes(reach, coarse):
            for kernel in sorted(coarse, key=lambda each: each.error):
                if _closes(reach, others := [k for k in coarse if k is not kernel]):
                    coarse = others
            yield _hypothesis(reach, coarse)


def _closes(fault: LayerFault, kernels: Sequence[Kernel]) -> bool:
    return bool(kernels) and closes(fault.attempt([each.widened for each in kernels]))


def _runner(fault: LayerFault, side: Side) -> Runner:
    return fault.target if side == "target" else fault.baseline


def _coarse_kernels(fault: LayerFault, side: Side) -> Iterator[Kernel]:
    """Every kernel is measured, since its own result may look right and a later step magnify it."""
    fine: set[str] = fault.lab.remembered.setdefault((_coarse_kernels, side), set())
    is_card = _runner(fault, side).platform().is_card
    operations = fault.traced().operations if side == "target" else fault.baseline_operations
    for name, operation in {op.name: op for op in operations[::-1]}.items():
        dtype = _dtype(operation)
        computes = (is_float(dtype) or is_card) and operation.inputs and operation.word not in MOVES
        # A kernel is seldom behind a gross fault, so those share one measurement of each.
        if not computes or (name in fine and not fault.error <= NEAR):
            continue
        wording = "devices.on_the_host" if is_card else "causes.in_float64"
        widened = WidenOperator(name, side=side, label=say(wording, operation=operation.word))
        measure = partial(_error_of, fault, widened)
        error = fault.lab.experiment(fault.subject, measure, fault.seconds) or 0.0
        if error > COARSE_KERNEL * rounding(dtype):
            yield Kernel(operation, error, widened)
        else:
            fine.add(name)


def _dtype(operation: Operation) -> str:
    return next(iter(operation.outputs.values())).dtype


def _error_of(fault: LayerFault, widened: WidenOperator) -> float:
    if widened.side == "target":
        runs = [fault.rerun([widened]).run]
    else:
        with fault.baseline.changed([*(c for c in fault.held if c.side == "baseline"), widened]):
            runs = fault.segment.rerun_baseline()
    return max((error for run in runs for error in run.kernel_errors), default=0.0)


def allowance(fault: LayerFault, changes: Sequence[Change]) -> str:
    """For `accept`: the largest error anywhere in the model that these changes do away with."""
    larger = (each for each in fault.measurement.faults if fault.error < each.error < math.inf)
    # Of the repeats of a block, the one with the largest error stands for all.
    worst = [max(group, key=lambda each: each.error) for group in set(repeats(larger).values())]
    worst.sort(key=lambda each: -each.error)
    segments = (Segment.ending_at(fault.measurement, each) for each in worst[:MOST_LAYERS_TRIED])
    others = (LayerFault.of(fault.lab, each) for each in segments)
    error = next((each.error for each in others if closes(each.attempt(changes))), fault.error)
    digit = 10.0 ** math.floor(math.log10(error))
    # With some room for other inputs.
    return f"{math.ceil(1.3 * error / digit) * digit:.0e}".replace("e-0", "e-")


def _hypothesis(fault: LayerFault, kernels: Sequence[Kernel]) -> Hypothesis:
    """It goes by the coarsest kernel."""
    kernels = sorted(kernels, key=lambda each: -each.error)
    operation, side = kernels[0].operation, kernels[0].widened.side
    runner, widened = _runner(fault, side), [each.widened for each in kernels]
    platform, words = runner.platform(), sorted({each.operation.word for each in kernels})
    mint, replaced = _mint_step(fault, kernels[0])
    allowed = allowance(fault, widened) if math.isfinite(fault.error) else None
    if replaced:
        hint = say("causes.use_mint", function=mint_function(operation.word))
    elif allowed:
        entries = ", ".join(f'"{word}": {allowed}' for word in words)
        hint = say("causes.accept_kernel", entries=entries)
    else:
        hint = say("causes.avoid_kernel", operation=operation.word)
    shown = [_evidence(_runner(fault, each.widened.side), each) for each in kernels]
    places = operation.places[:1] or operation.module.built_at[:1]
    return Hypothesis(
        kind="device_kernel" if platform.is_card else "coarse_kernel",
        mistake=(runner.structure.framework, *words),
        domain="framework",
        summary=_summary(runner, kernels[0], words),
        hint=sentences(hint, *devices.known_of(platform, words)),
        accept=dict.fromkeys(words, float(allowed)) if allowed else {},
        changes=[replaced] if replaced else widened,
        seen_as=fault,
        places=places if side == "target" else [],
        baseline_place=places[0] if places and side == "baseline" else None,
        operator=operation.word,
        evidence=shown,
        triage=repro.of_kernel(shown[0], mint),
        repro=lambda: _repro(runner, operation),
    )


def _summary(runner: Runner, coarsest: Kernel, words: list[str]) -> str:
    framework, operations = runner.structure.framework, joined("common.and", words)
    dtype, error = _dtype(coarsest.operation), figure(coarsest.error)
    if runner.platform().is_card:
        return say(
            "devices.device_kernel",
            number=len(words),
            device=runner.platform().device,
            framework=framework,
            operation=operations,
            error=error,
            side=runner.side,
        )
    return say(
        "causes.coarse_kernel",
        number=len(words),
        framework=framework,
        dtype=dtype,
        operation=operations,
        error=error,
        rounding=figure(rounding(dtype)),
    )


def _evidence(runner: Runner, kernel: Kernel) -> str:
    name, error, platform = kernel.operation.name, figure(kernel.error), runner.platform()
    if platform.is_card:
        return say("devices.host_error", name=name, device=platform.device, error=error)
    return say("causes.kernel_error", name=name, error=error)


def _mint_step(fault: LayerFault, kernel: Kernel) -> tuple[TriageStep, Change | None]:
    """Tries `mindspore.mint`'s function in the kernel's place. The change is given if it works."""
    operation, is_targets = kernel.operation, kernel.widened.side == "target"
    is_mindspore = is_targets and fault.target.structure.framework == "mindspore"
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


def _repro(runner: Runner, operation: Operation) -> str | None:
    if operation.spelling is None or len(operation.inputs) != 1:
        return None
    array, platform = next(iter(operation.inputs.values())).read(), runner.platform()
    if not platform.is_card:
        most = max(1, repro.MOST_ELEMENTS // array.shape[-1])
        rows = array.reshape(-1, array.shape[-1])[:most]
        return repro.of_call(runner, operation.spelling, [([rows], {}), ([widen(rows)], {})])
    if runner.structure.framework != "torch":  # MindSpore has one device in a process.
        return None
    on_the_host = widen(array) if is_float(array.dtype.name) else array
    calls = [([array], operation.scalars), ([on_the_host], operation.scalars)]
    return repro.of_call(runner, operation.spelling, calls, platform.device)
