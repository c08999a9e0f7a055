"""Remedies for an operator that the user gave: other arguments, its twin, a known rewrite."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_accuracy.catalogue import forms
from pytest_accuracy.catalogue import layers as layer_catalogue
from pytest_accuracy.catalogue.operators import Entry, entries_calling, mint_twin, shipped
from pytest_accuracy.checks.operators.explaining.remedies import Remedy
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.operators import expressions, weights
from pytest_accuracy.runtimes.operators.calls import Call, innermost, name_of
from pytest_accuracy.runtimes.operators.implementation import Implementation
from pytest_accuracy.traces.structure import Module

MOST_ARGUMENTS = 24


def alternatives(
    baseline_call: Call,
    call: Call,
    baseline: Implementation,
    target: Implementation,
    inputs: Sequence[str],
) -> list[Remedy]:
    if target.layer is not None:
        return list(_for_layers(call, baseline, target)) if baseline.layer is not None else []
    entries = _entries(baseline_call, call) if target.runtime.framework == "mindspore" else []
    remedies = [
        _setting(
            change, before, replace(call, kwargs=call.kwargs | change).implement(target.runtime)
        )
        for change, before in _argument_changes(baseline_call, call, entries)
    ][:MOST_ARGUMENTS]
    for name in dict.fromkeys(forms.callee(entry.mindspore or "") or "" for entry in entries):
        remedies += twins(name, baseline_call, target, besides=innermost(call.function))
    for entry in entries:
        if entry.rewrite and len(entry.inputs) == len(inputs):
            remedies.append(
                Remedy(
                    "rewrite",
                    say("common.use_code", code=entry.rewrite),
                    _rewritten(entry, target, inputs),
                )
            )
    return remedies


def twins(name: str, call: Call, target: Implementation, besides: Any = None) -> list[Remedy]:
    """The mint twin of the function with this name, on the arguments of `call`."""
    twin = mint_twin(name) if target.runtime.framework == "mindspore" else None
    if twin is None or (function := target.runtime.find(twin)) in (None, besides):
        return []
    keywords = getattr(call.function, "keywords", {}) | call.kwargs
    return [
        Remedy(
            "mint",
            say("common.use_code", code=twin),
            Call(function, call.args, keywords).implement(target.runtime),
        )
    ]


def _entries(baseline_call: Call, call: Call) -> list[Entry]:
    torch_name = name_of(baseline_call.function)
    return entries_calling(name_of(call.function) or "") or [
        entry
        for entry in shipped().values()
        if (forms.callee(entry.torch) or "").rpartition(".")[2] == torch_name
    ]


def _rewritten(entry: Entry, target: Implementation, inputs: Sequence[str]) -> Implementation:
    rewrite = expressions.implement(entry.rewrite or "", entry.inputs, target.runtime)
    names = dict(zip(entry.inputs, inputs, strict=True))
    return replace(
        rewrite, call=lambda tensors: rewrite.call({n: tensors[names[n]] for n in names})
    )


def _setting(change: dict[str, Any], before: dict[str, Any], target: Implementation) -> Remedy:
    values = [
        Values(name=n, baseline=repr(v), target=repr(before.get(n))) for n, v in change.items()
    ]
    settings = ", ".join(f"{name}={value!r}" for name, value in change.items())
    olds = ", ".join(f"{name}={before[name]!r}" for name in change if name in before)
    return Remedy(
        "arguments",
        say(
            "operators.pass_arguments",
            settings=settings,
            arguments=say("operators.in_place_of", arguments=olds) if olds else "",
        ),
        target,
        values,
    )


def _defaults(call: Call) -> dict[str, Any]:
    """The value of each parameter that a keyword could still set."""
    try:
        parameters = list(inspect.signature(call.function).parameters.values())[len(call.args) :]
    except (TypeError, ValueError):  # Compiled functions have no signature.
        return {}
    found = {each.name: each.default for each in parameters if each.default is not each.empty}
    return {n: v for n, v in (found | call.kwargs).items() if not Call.inputs(v)}


def _argument_changes(
    baseline_call: Call, call: Call, entries: Sequence[Entry]
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    ours, theirs = _defaults(call), _defaults(baseline_call)
    singles = [(name, theirs[name]) for name in ours if theirs.get(name) is not None]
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
    numbers = [*theirs.values(), *baseline_call.args]
    for name, value in ours.items():
        if isinstance(value, bool) or (value in (0, 1) and isinstance(value, int)):
            singles.append((name, type(value)(not value)))
        singles += [(name, other) for other in numbers if type(other) is type(value) is not bool]
    seen = []
    for change in [*({name: value} for name, value in singles), *together]:
        change = {n: v for n, v in change.items() if n in ours and v != ours[n]}
        if change and change not in seen:
            seen.append(change)
            yield change, ours


def _for_layers(call: Call, baseline: Implementation, target: Implementation) -> Iterator[Remedy]:
    assert baseline.layer and target.layer
    theirs, ours = baseline.layer.structure.root, target.layer.structure.root
    kind = layer_catalogue.kind_of(ours)

    def built(name: str | None, settings: dict[str, Any], like: Module) -> Implementation | None:
        if (other := call.with_layer(target.runtime, name, settings, like.training)) is None:
            return None
        made = other.implement(target.runtime)
        with suppress(CannotCheck):  # It may have other weights now.
            return replace(made, weights=weights.paired(baseline.weights, made.weights))
        return None

    changes = [
        layer_catalogue.spell(kind, ours, name, value)
        for name, (value, _) in layer_catalogue.differing_arguments(theirs, ours).items()
    ]
    if len(changes) > 1:
        changes.append({name: value for change in changes for name, value in change.items()})
    for change in changes if ours.builtin else ():
        if made := built(None, ours.settings | change, ours):
            yield _setting(change, ours.settings, made)
    if theirs.training != ours.training and (made := built(None, ours.settings, theirs)):
        modes = ("eval", "training")
        advice = say(
            "operators.one_mode", modes=modes[theirs.training], other_modes=modes[ours.training]
        )
        yield Remedy("arguments", advice, made)
    if layer_catalogue.is_legacy(ours) and (
        made := built(f"mint.nn.{kind}", theirs.settings, ours)
    ):
        yield Remedy("mint", say("operators.use_mint_layer", kind=kind), made)
