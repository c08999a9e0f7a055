"""Every distinct operator call of a model, as a parity test on its real inputs."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any

from pytest_accuracy.checks.operators.comparing.pair import OperatorPair
from pytest_accuracy.checks.operators.examining import Examination, Subject
from pytest_accuracy.checks.operators.explaining.remedies import mint_replacement
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.operators.from_model import distinct_calls
from pytest_accuracy.settings import Settings


def examine(
    model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings
) -> OperatorParity:
    """Against the same framework on another device, or else against float64."""
    calls = distinct_calls(model, args, kwargs, settings)
    runtime = type(model.runtime)(model.device) if model.runtime.in_float64() else model.runtime
    trusted = _trusted(runtime, settings.baseline_runtime)
    examination = Examination(settings)
    for seen in calls:
        case, target = seen.case(), seen.call.implement(runtime)
        form = ", ".join(str(value.shape) for value, _ in seen.inputs.values())
        if trusted:
            baseline = seen.call.implement(trusted)
        elif len(seen.floats) == 1 and case.dtype != "float64":
            baseline = replace(target.in_float64(), output_casts={"float64": case.dtype})
        else:
            examination.skip(seen.name, form, case.dtype, say("operators.one_float_type"))
            continue
        subject = Subject(
            name=seen.name,
            form=form,
            pair=OperatorPair(baseline, target, settings.tolerance),
            cases={case.dtype: [case]},
            remedies=functools.partial(mint_replacement, seen.name, seen.call, target),
            place=seen.place,
        )
        examination.add(subject)
    tested = count(len(calls), "distinct operator call")
    against = trusted.name if trusted else "float64"
    title = say("operators.title", subject=tested, target=runtime.name, baseline=against)
    result = examination.conclude(title)
    if result.verdict == "skip":
        raise CannotCheck(say("operators.no_call_compared", headline=result.headline))
    return result


def _trusted(runtime: Runtime, asked: str | None) -> Runtime | None:
    if runtime.framework != "torch":
        return None  # MindSpore has one device in a process.
    is_torch = asked and registry.split(asked)[0] == "torch"
    trusted = registry.named(asked if asked and is_torch else "torch:cpu")
    return None if (trusted.device or "cpu") == (runtime.device or "cpu") else trusted
