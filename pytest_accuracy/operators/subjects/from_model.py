"""Every distinct operator call of a model, as a parity test on its real inputs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.dtypes import is_float, narrowest
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.operators.comparing.trial import Trial
from pytest_accuracy.operators.examining import Examination, Locate, Subject
from pytest_accuracy.operators.explaining.alternatives import twins
from pytest_accuracy.operators.inputs.cases import Case, Operand
from pytest_accuracy.operators.sides.calls import Call, with_placeholders
from pytest_accuracy.results.operators import Cell, OperatorParity
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes import registry, tree
from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.functions import Layout
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Settings

# These return memory as they found it, or nothing but their argument.
NOT_ARITHMETIC = ("empty", "detach", "alias", "lift_fresh")


@dataclass
class Seen:
    name: str
    call: Call
    inputs: dict[str, tuple[Value, Layout | None]]
    floats: set[str]
    """The floating types among its inputs and results."""
    place: Place | None

    def case(self) -> Case:
        operands = {
            # torch refuses a gradient for batch normalisation's running statistics.
            name: Operand(value.read(), not name.startswith("running"), layout)
            for name, (value, layout) in self.inputs.items()
        }
        dtypes = self.floats or {value.dtype for value, _ in self.inputs.values()}
        return Case("given", narrowest(*sorted(dtypes)), operands)


def examine(
    model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings, locate: Locate
) -> OperatorParity:
    """Against the same framework on another device, or else against float64."""
    calls = _distinct_calls(model, args, kwargs, settings)
    runtime = type(model.runtime)(model.device) if model.runtime.in_float64() else model.runtime
    trusted = _trusted(runtime, settings.baseline_runtime)
    examination = Examination(settings, locate)
    for seen in calls:
        case, target = seen.case(), seen.call.implement(runtime)
        form = ", ".join(str(value.shape) for value, _ in seen.inputs.values())
        if trusted:
            baseline = seen.call.implement(trusted)
        elif len(seen.floats) == 1 and case.dtype != "float64":
            baseline = replace(target.in_float64(), output_casts={"float64": case.dtype})
        else:
            reason = (
                "Only a call in one floating type, narrower than float64, can be held to float64."
            )
            skip = Cell(
                operator=seen.name, form=form, dtype=case.dtype, status="skip", reason=reason
            )
            examination.result.cells.append(skip)
            continue
        examination.add(
            Subject(
                name=seen.name,
                form=form,
                trial=Trial(baseline, target, settings.tolerance),
                cases={case.dtype: [case]},
                remedies=functools.partial(twins, seen.name, seen.call, target),
                place=seen.place,
            )
        )
    against = trusted.name if trusted else "float64"
    title = f"{count(len(calls), 'distinct operator call')} on {runtime.name} against {against}"
    result = examination.conclude(title)
    if result.verdict == "skip":
        raise CannotCheck(
            f"None of the model's operator calls could be compared. {result.headline}"
        )
    return result


def _trusted(runtime: Runtime, asked: str | None) -> Runtime | None:
    if runtime.framework != "torch":
        return None  # MindSpore has one device in a process.
    trusted = registry.named(
        asked if asked and registry.split(asked)[0] == "torch" else "torch:cpu"
    )
    return None if (trusted.device or "cpu") == (runtime.device or "cpu") else trusted


def _distinct_calls(
    model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings
) -> list[Seen]:
    runtime, store = model.runtime, Store(settings.memory_mb)
    found: dict[str, Seen] = {}

    def handle(kernel: Kernel) -> Any:
        by_position = all(name.isdigit() for name in kernel.arguments)
        given = (tuple(kernel.arguments.values()), {}) if by_position else ((), kernel.arguments)
        template, tensors = with_placeholders(*given)
        types = [(tuple(each.shape), str(each.dtype)) for each in tensors.values()]
        key = repr((kernel.name, template, types))
        is_trivial = kernel.is_view or any(word in kernel.name.lower() for word in NOT_ARITHMETIC)
        if (
            is_trivial
            or key in found
            or not tensors
            or not all(map(runtime.is_tensor, tensors.values()))
        ):
            return kernel.run(kernel.arguments)
        inputs = {}
        for name, tensor in tensors.items():  # Before the call, which may work in place.
            array = np.asarray(runtime.to_array(tensor))
            inputs[name] = store.keep(array), Layout.of(array)
        result = kernel.run(kernel.arguments)
        outputs = tree.leaves(result, runtime.is_tensor).values()
        dtypes = {runtime.dtype_of(each) for each in (*tensors.values(), *outputs)}
        found[key] = Seen(
            kernel.name,
            Call(_function(kernel), *template, spelt=kernel.spelling),
            inputs,
            set(filter(is_float, dtypes)),
            next(map(place_of, user_frames()), None),
        )
        return result

    with model.running(), runtime.eagerly():
        args, kwargs = model.to_native((args, kwargs))
        with runtime.intercept_kernels(handle):
            model.native(*args, **kwargs)
    return list(found.values())


def _function(kernel: Kernel) -> Callable[..., Any]:
    run, names = kernel.run, list(kernel.arguments)
    return lambda *args, **kwargs: run(kwargs or dict(zip(names, args, strict=True)))
