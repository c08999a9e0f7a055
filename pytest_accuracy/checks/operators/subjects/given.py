"""An operator and its arguments as the user gave them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from pytest_accuracy.catalogue.specs import FLOATS, Spec
from pytest_accuracy.checks.operators.comparing.pair import OperatorPair
from pytest_accuracy.checks.operators.examining import Examination, Subject
from pytest_accuracy.checks.operators.explaining.remedies import alternatives
from pytest_accuracy.checks.operators.inputs import generate
from pytest_accuracy.checks.operators.subjects.listed import crashing_families
from pytest_accuracy.errors import CannotCheck, NotApplicable
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, least_precise
from pytest_accuracy.numerics.strides import Strides
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.runtimes import functions, registry
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.operators import weights
from pytest_accuracy.runtimes.operators.calls import (
    Call,
    innermost,
    name_of,
    with_placeholders,
    written_at,
)
from pytest_accuracy.settings import SIDES, Pair, Settings, Side, pick, resolve
from pytest_accuracy.source.frames import is_foreign
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.operands import Case, Operand, cast, is_real


def examine(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings
) -> OperatorParity:
    sides = {side: resolve(pick(function, side)) for side in SIDES}
    if not all(map(callable, sides.values())):
        raise CannotCheck(say("operators.usage"))
    if isinstance(settings.dtype, Pair):
        raise CannotCheck(say("operators.one_dtype"))
    runtimes = _runtimes(sides, isinstance(function, Pair), settings)
    arguments = tree.rebuild((args, kwargs), _is_pair, lambda _, pair: _merged(pair))
    (args, kwargs), inputs = with_placeholders(*arguments)
    by_side = set(Call.inputs(list(tree.leaves((args, kwargs), _is_pair).values())))
    calls = {side: Call(sides[side], *_half((args, kwargs), side)) for side in SIDES}
    baseline, target = (calls[side].implement(runtimes[side]) for side in SIDES)
    target = replace(target, weights=weights.paired(baseline.weights, target.weights))
    if settings.weights == "check":
        weights.require_equal(baseline.weights, target.weights)
    numbers = tree.leaves((args, kwargs), lambda value: isinstance(value, float)).values()
    cases = _cases(inputs, by_side, list(numbers), settings.dtype, bool(baseline.weights))
    home = str(getattr(innermost(sides["target"]), "__module__", None) or "torch")
    name = name_of(sides["target"]) or name_of(sides["baseline"]) or "operator"
    is_generated = any(isinstance(value, Spec) for value in inputs.values())
    spared = crashing_families(name, target.runtime) if is_generated else set()
    examination = Examination(settings)
    notes = examination.result.notes
    notes += [say("operators.crashing_inputs_skipped", name=name, family=each) for each in spared]
    if any(is_real(as_array(inputs[each])) for each in by_side):
        examination.result.warnings.append(say("operators.sided_inputs_left_out"))

    def prepared(cases: Iterable[Case]) -> Iterator[Case]:
        for case in cases:
            if case.family not in spared:
                yield weights.with_weights(case, baseline.weights, settings.weights == "random")

    subject = Subject(
        name=name,
        pair=OperatorPair(baseline, target, settings.tolerance),
        cases={dtype: prepared(each) for dtype, each in cases.items()},
        remedies=lambda: alternatives(calls, baseline, target, list(inputs)),
        is_frameworks=is_foreign(home) or not isinstance(function, Pair),
        place=written_at(sides["target"]),
    )
    surveys = examination.add(subject)
    crashes = [survey.crash for survey in surveys if survey.crash]
    if crashes and all(survey.crash or not survey.results for survey in surveys):
        side, error = crashes[0]
        doing = say("operators.in_operator", name=name, runtime=runtimes[side].name)
        with crashes_reported(side, doing, runtimes[side]):
            raise error
    # Of the four dtypes that a Spec tries unasked, some usually lack a backward kernel.
    if not any(result.has_gradients for survey in surveys for result in survey.results):
        examination.result.warnings += [s.reason for s in surveys if s.lacks_backward and s.reason][
            :1
        ]
    title = say(
        "operators.title", subject=name, target=target.runtime.name, baseline=baseline.runtime.name
    )
    result = examination.conclude(title)
    if result.verdict == "skip":
        raise CannotCheck(say("operators.nothing_compared", headline=result.headline))
    return result


def _is_pair(value: Any) -> bool:
    return isinstance(value, Pair)


def _half(arguments: Any, side: Side) -> Any:
    return tree.rebuild(arguments, _is_pair, lambda _, pair: pick(pair, side))


def _merged(pair: Pair[Any]) -> Any:
    """A Pair of tensors with the same values counts as one input."""
    if is_array(pair.baseline) and is_array(pair.target):
        left, right = as_array(pair.baseline), as_array(pair.target)
        if (left.shape, left.dtype, left.tobytes()) == (right.shape, right.dtype, right.tobytes()):
            return pair.baseline
    return pair


def _runtimes(sides: Mapping[Side, Any], is_pair: bool, settings: Settings) -> dict[Side, Runtime]:
    asked = {"baseline": settings.baseline_runtime, "target": settings.target_runtime}
    if asked["baseline"] == "recorded":
        raise NotApplicable(say("operators.needs_live_baseline"))
    if not is_pair and not any(asked.values()):
        raise CannotCheck(say("operators.name_other_runtime"))
    runtimes: dict[Side, Runtime] = {}
    for side in SIDES:
        used, name = functions.frameworks_used(sides[side]), asked[side]
        if name and used and registry.split(name)[0] not in used:
            reason = say("operators.other_framework", side=side, used=min(used), asked=name)
            raise NotApplicable(reason)
        # Code such as `x.tanh()` belongs to no framework.
        usual = "mindspore" if side == "target" and is_pair and find_spec("mindspore") else "torch"
        runtimes[side] = registry.named(name or (usual if usual in used or not used else min(used)))
    devices = {runtime.device or runtime.devices()[0] for runtime in runtimes.values()}
    if not is_pair and {each.framework for each in runtimes.values()} == {"mindspore"}:
        raise CannotCheck(say("operators.one_device_a_process", devices=", ".join(devices)))
    return runtimes


def _own_dtype(arrays: list[Array], has_weights: bool) -> str:
    if floats := [each.dtype.name for each in arrays if each.dtype.kind in "fcV"]:
        return least_precise(*floats)
    return "float32" if has_weights else arrays[0].dtype.name


def _cases(
    inputs: Mapping[str, Any],
    by_side: set[str],
    numbers: list[float],
    dtype: str | None,
    has_weights: bool,
) -> dict[str, Iterable[Case]]:
    specs = {name: value for name, value in inputs.items() if isinstance(value, Spec)}
    if not inputs:
        raise CannotCheck(say("operators.no_input"))
    if by_side & specs.keys():
        raise CannotCheck(say("operators.spec_in_pair"))
    arrays = {name: as_array(value) for name, value in inputs.items() if name not in specs}
    fixed = {
        name: Operand(np.array(array, order="C"), name not in by_side, Strides.of(array))
        for name, array in arrays.items()
    }
    if not specs:
        own = _own_dtype(list(arrays.values()), has_weights)
        case = Case("given", dtype or own, fixed, can_shrink=not by_side)
        return {case.dtype: [case.with_floats(lambda a: cast(a, dtype)) if dtype else case]}

    def completed(case: Case) -> Case:
        operands = dict(case.operands)
        for name, each in fixed.items():
            array = cast(each.array, case.dtype) if is_real(each.array) else each.array
            operands[name] = replace(each, array=array, axes=())
        return replace(case, operands={name: operands[name] for name in inputs})

    named = [spec.dtype for spec in specs.values() if spec.dtype]
    is_fixed = len(named) == len(specs) and not has_weights
    dtypes = [least_precise(*named)] if is_fixed else [dtype] if dtype else FLOATS
    return {each: map(completed, generate(specs, each, numbers)) for each in dtypes}
