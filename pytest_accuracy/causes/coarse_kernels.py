"""A kernel of the framework that is coarser than rounding, under code that is right."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator

from pytest_accuracy.catalogue.operators import mint_function
from pytest_accuracy.causes import repro
from pytest_accuracy.causes.code.matching import MOVES, Result, matchings
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float, rounding, widen
from pytest_accuracy.numerics.thresholds import NEAR
from pytest_accuracy.results.causes import Edit, TriageStep
from pytest_accuracy.results.text import figure
from pytest_accuracy.source.files import Written
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import Change, ReplaceOperator, WidenOperator
from pytest_accuracy.traces.runner import Runner

COARSE_KERNEL = 8  # Roundings. A good kernel is within one or two.
LARGEST_KERNEL_GAP = 0.05


@register("guess", order=41, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.error > LARGEST_KERNEL_GAP or fault.sides.share_kernels:
        return
    for matching in matchings(fault):
        # A kernel's own result may be near enough to match, and the steps after it magnify that.
        others = (each for each in matching.target.results if each.operation.word not in MOVES)
        suspects: dict[str, Result] = {}
        for each in (*matching.suspects, *(others if fault.error <= NEAR else ())):
            suspects.setdefault(each.operation.name, each)
        for result in (each for each in suspects.values() if is_float(each.value.dtype)):
            operation, dtype = result.operation, result.value.dtype
            label = say("causes.in_float64", operation=operation.word)
            change = WidenOperator(operation.name, dtype, label=label)
            if closes(matching.fault.attempt([change])):
                error = max(matching.fault.rerun([change]).run.kernel_errors, default=0)
                if error > COARSE_KERNEL * rounding(dtype):
                    yield _hypothesis(matching.fault, result, error, change)


def _hypothesis(fault: LayerFault, result: Result, error: float, widened: Change) -> Hypothesis:
    framework, operation = fault.target.structure.framework, result.operation
    word, dtype = operation.word, result.value.dtype
    alike = (each.error for each in fault.measurement.faults if each.error < 10 * fault.error)
    worst = max(alike, default=fault.error)
    digit = 10.0 ** math.floor(math.log10(worst))
    allowed = f"{math.ceil(1.3 * worst / digit) * digit:.0e}"  # Some room for other inputs.
    mint, replaced = _mint_step(fault, operation)
    hint = say("causes.accept_kernel", operation=word, allowed=allowed.replace("e-0", "e-"))
    shown = say("causes.kernel_error", name=operation.name, error=figure(error))
    return Hypothesis(
        kind="coarse_kernel",
        mistake=(framework, word),
        domain="framework",
        summary=say(
            "causes.coarse_kernel",
            framework=framework,
            dtype=dtype,
            operation=word,
            error=figure(error),
            rounding=figure(rounding(dtype)),
        ),
        hint=say("causes.use_mint", function=mint_function(word))
        if mint.outcome == "closed"
        else hint,
        changes=[replaced or widened],
        seen_as=fault,
        places=operation.places[:1] or operation.module.built_at[:1],
        operator=word,
        evidence=[shown],
        triage=repro.of_kernel(shown, mint),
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
