"""Changes to the target that may close a gap. Each is tried before it is advised."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pytest_accuracy.catalogue import devices, forms, layers
from pytest_accuracy.catalogue.operators import (
    OperatorEntry,
    entries_calling,
    mint_function,
    shipped,
)
from pytest_accuracy.checks.operators.comparing import switches
from pytest_accuracy.checks.operators.comparing.surveying import Deviation
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.operators import expressions, weights
from pytest_accuracy.runtimes.operators.calls import Call, innermost, name_of
from pytest_accuracy.runtimes.operators.implementation import Implementation
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.structure import Module

HIGHER_PRECISION = {"float16": "float32", "bfloat16": "float32", "float32": "float64"}
# For a MindSpore result `y` that lost the NaNs of the input `x`.
NAN_RESTORED = (
    "ops.where(ops.isnan(x), x, y)",
    "ops.where(ops.isnan(x).any(-1), ops.sum(x, -1), y)",
    "ops.where(ops.isnan(x).any(-1, True), ops.sum(x, -1, True), y)",
)

MOST_ARGUMENTS = 24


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


def switched_off(target: Implementation, fault: Deviation) -> Iterator[Remedy]:
    if on := [each for each in switches.affecting(target, fault) if each.off]:
        statements = joined("common.and", dict.fromkeys(each.source for each in on))
        advice = say("devices.set_switches", statements=statements)
        values = [Values(name=each.word, baseline="off", target=each.value) for each in on]
        yield Remedy("arguments", advice, replace(target, without=on), values)


def general(target: Implementation, fault: Deviation) -> Iterator[Remedy]:
    """The remedies that need no knowledge of the operator."""
    result, mismatch = fault.worst()
    if fault.kind == "dtype":
        casts = {mismatch.target: mismatch.baseline}
        advice = say("operators.cast_result", target=mismatch.target, baseline=mismatch.baseline)
        yield Remedy("rewrite", advice, replace(target, output_casts=casts))
        return
    if any(operand.layout for operand in result.case.operands.values()):
        yield Remedy("rewrite", say("operators.make_contiguous"), replace(target, contiguous=True))
    higher = HIGHER_PRECISION.get(fault.dtype)
    can_widen = higher and not devices.lacks(target.runtime.platform(), higher)
    if higher and can_widen and fault.kind in ("values", "nan_inf", "varies"):
        precise = replace(target, compute_in=higher, output_casts={higher: fault.dtype})
        yield Remedy("rewrite", say("operators.compute_in", dtype=higher), precise)
    has_lost_nan = fault.kind == "nan_inf" and mismatch.baseline == "nan" and is_float(fault.dtype)
    if has_lost_nan and target.runtime.framework == "mindspore":
        first = next(iter(result.case.operands))
        for form in NAN_RESTORED:
            advice = say("operators.follow_with", form=form)
            yield Remedy("rewrite", advice, _followed(target, first, form))


def _followed(target: Implementation, first: str, form: str) -> Implementation:
    then = expressions.implement(form, ("x", "y"), target.runtime).call

    def call(tensors: Mapping[str, Any]) -> Any:
        return then({"x": tensors[first], "y": target.call(tensors)})

    return replace(target, call=call)


def alternatives(
    calls: Mapping[Side, Call],
    baseline: Implementation,
    target: Implementation,
    inputs: Sequence[str],
) -> list[Remedy]:
    """For an operator that the user gave: other arguments, `mindspore.mint`, a known rewrite."""
    baseline_call, call = calls["baseline"], calls["target"]
    if target.layer is not None:
        return list(_for_layers(call, baseline, target)) if baseline.layer is not None else []
    entries = _entries(baseline_call, call) if target.runtime.framework == "mindspore" else []
    remedies = []
    for change in _argument_changes(baseline_call, call, entries)[:MOST_ARGUMENTS]:
        changed = replace(call, kwargs=call.kwargs | change).implement(target.runtime)
        remedies.append(_setting(change, _defaults(call), changed))
    for name in dict.fromkeys(forms.callee(entry.mindspore or "") or "" for entry in entries):
        remedies += mint_replacement(name, baseline_call, target, besides=innermost(call.function))
    for entry in entries:
        if entry.rewrite and len(entry.inputs) == len(inputs):
            advice = say("common.use_code", code=entry.rewrite)
            remedies.append(Remedy("rewrite", advice, _rewritten(entry, target, inputs)))
    return remedies


def mint_replacement(
    name: str, call: Call, target: Implementation, besides: Any = None
) -> list[Remedy]:
    """The `mindspore.mint` function for the one with this name, on the arguments of `call`."""
    replacement = mint_function(name) if target.runtime.framework == "mindspore" else None
    if replacement is None or (function := target.runtime.find(replacement)) in (None, besides):
        return []
    keywords = getattr(call.function, "keywords", {}) | call.kwargs
    other = Call(function, call.args, keywords).implement(target.runtime)
    return [Remedy("mint", say("common.use_code", code=replacement), other)]


def _entries(baseline_call: Call, call: Call) -> list[OperatorEntry]:
    torch_name = name_of(baseline_call.function)
    return entries_calling(name_of(call.function) or "") or [
        entry
        for entry in shipped().values()
        if (forms.callee(entry.torch) or "").rpartition(".")[2] == torch_name
    ]


def _rewritten(
    entry: OperatorEntry, target: Implementation, inputs: Sequence[str]
) -> Implementation:
    rewrite = expressions.implement(entry.rewrite or "", entry.inputs, target.runtime)
    names = dict(zip(entry.inputs, inputs, strict=True))
    return replace(
        rewrite, call=lambda tensors: rewrite.call({n: tensors[names[n]] for n in names})
    )


def _setting(change: dict[str, Any], before: dict[str, Any], target: Implementation) -> Remedy:
    values = [
        Values(name=n, baseline=repr(v), target=repr(before.get(n))) for n, v in change.items()
    ]
    new = ", ".join(f"{name}={value!r}" for name, value in change.items())
    advice = say("operators.pass_arguments", new=new)
    if old := ", ".join(f"{name}={before[name]!r}" for name in change if name in before):
        advice = say("operators.pass_in_place_of", new=new, old=old)
    return Remedy("arguments", advice, target, values)


def _defaults(call: Call) -> dict[str, Any]:
    """The value of each parameter that a keyword could still set."""
    try:
        parameters = list(inspect.signature(call.function).parameters.values())[len(call.args) :]
    except (TypeError, ValueError):  # Compiled functions have no signature.
        return {}
    found = {each.name: each.default for each in parameters if each.default is not each.empty}
    return {n: v for n, v in (found | call.kwargs).items() if not Call.inputs(v)}


def _argument_changes(
    baseline_call: Call, call: Call, entries: Sequence[OperatorEntry]
) -> list[dict[str, Any]]:
    own, wanted = _defaults(call), _defaults(baseline_call)
    singles = [(name, wanted[name]) for name in own if wanted.get(name) is not None]
    together = []
    for entry in entries:
        aligned = forms.parse(entry.mindspore or "")
        keywords = aligned.keywords if isinstance(aligned, ast.Call) else []
        constants = {
            str(k.arg): k.value.value for k in keywords if isinstance(k.value, ast.Constant)
        }
        singles += constants.items()
        together.append(constants)
    # The same parameter may have another name, as `negative_slope` and `alpha` do.
    numbers = [*wanted.values(), *baseline_call.args]
    for name, value in own.items():
        if isinstance(value, bool) or (value in (0, 1) and isinstance(value, int)):
            singles.append((name, type(value)(not value)))
        singles += [(name, other) for other in numbers if type(other) is type(value) is not bool]
    changes = []
    for change in [*({name: value} for name, value in singles), *together]:
        change = {n: v for n, v in change.items() if v != own.get(n, v)}
        if change and change not in changes:
            changes.append(change)
    return changes


def _for_layers(call: Call, baseline: Implementation, target: Implementation) -> Iterator[Remedy]:
    assert baseline.layer and target.layer
    match, layer = baseline.layer.structure.root, target.layer.structure.root
    kind = layers.kind_of(layer)

    def built(name: str | None, settings: dict[str, Any], like: Module) -> Implementation | None:
        return paired(call.with_layer(target.runtime, name, settings, like.training))

    def paired(other: Call | None) -> Implementation | None:
        if other is None:
            return None
        new = other.implement(target.runtime)
        with suppress(CannotCheck):  # It may have other weights now.
            return replace(new, weights=weights.paired(baseline.weights, new.weights))
        return None

    differing = layers.differing_arguments(match, layer) if layer.builtin else {}
    changes = [layers.spell(kind, layer, name, value) for name, (value, _) in differing.items()]
    if len(changes) > 1:
        changes.append({name: value for change in changes for name, value in change.items()})
    for change in changes:
        if new := built(None, layer.settings | change, layer):
            yield _setting(change, layer.settings, new)
    is_other_mode = match.training != layer.training
    if is_other_mode and (new := paired(call.in_mode(target.runtime, match.training))):
        modes = ("eval", "training")
        advice = say(
            "operators.one_mode", baseline=modes[match.training], target=modes[layer.training]
        )
        yield Remedy("arguments", advice, new)
    if layers.is_legacy(layer) and (new := built(f"mint.nn.{kind}", match.settings, layer)):
        yield Remedy("mint", say("operators.use_mint_layer", kind=kind), new)
