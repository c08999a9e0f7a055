"""Changes to the target that may close a gap. Each is tried before it is advised."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pytest_accuracy.checks.operators.comparing.surveying import Deviation
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.operators import expressions
from pytest_accuracy.runtimes.operators.implementation import Implementation
from pytest_accuracy.traces.changes import Change

WIDER = {"float16": "float32", "bfloat16": "float32", "float32": "float64"}
# For a MindSpore result `y` that lost the NaNs of the input `x`.
NAN_RESTORED = (
    "ops.where(ops.isnan(x), x, y)",
    "ops.where(ops.isnan(x).any(-1), ops.sum(x, -1), y)",
    "ops.where(ops.isnan(x).any(-1, True), ops.sum(x, -1, True), y)",
)


@dataclass(frozen=True, eq=False)
class Remedy(Change):
    """Runs another implementation in the place of the target."""

    step: Literal["arguments", "mint", "rewrite"]
    advice: str
    """Completes "Fix: ...", and tells one remedy from another."""
    target: Implementation
    values: list[Values] = field(default_factory=list)

    def __str__(self) -> str:
        return self.advice


def general(target: Implementation, fault: Deviation) -> Iterator[Remedy]:
    """Those that need no knowledge of the operator."""
    finding, mismatch = fault.worst()
    if fault.kind == "dtype":
        casts = {mismatch.target: mismatch.baseline}
        advice = say("operators.cast_result", target=mismatch.target, baseline=mismatch.baseline)
        yield Remedy("rewrite", advice, replace(target, output_casts=casts))
        return
    if any(operand.layout for operand in finding.case.operands.values()):
        yield Remedy("rewrite", say("operators.make_contiguous"), replace(target, contiguous=True))
    if fault.kind in ("values", "nan_inf", "varies") and (wider := WIDER.get(fault.dtype)):
        widened = replace(target, compute_in=wider, output_casts={wider: fault.dtype})
        yield Remedy("rewrite", say("operators.compute_wider", wider=wider), widened)
    is_mindspore = target.runtime.framework == "mindspore"
    if (
        is_mindspore
        and fault.kind == "nan_inf"
        and mismatch.baseline == "nan"
        and is_float(fault.dtype)
    ):
        first = next(iter(finding.case.operands))
        for form in NAN_RESTORED:
            yield Remedy(
                "rewrite", say("operators.follow_with", form=form), _followed(target, first, form)
            )


def _followed(target: Implementation, first: str, form: str) -> Implementation:
    then = expressions.implement(form, ("x", "y"), target.runtime).call

    def call(tensors: Mapping[str, Any]) -> Any:
        return then({"x": tensors[first], "y": target.call(tensors)})

    return replace(target, call=call)
