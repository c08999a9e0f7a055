"""Collects every distinct operator call that a model makes, with its real inputs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.numerics.dtypes import is_float, least_precise
from pytest_accuracy.numerics.strides import Strides
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.operators.calls import Call, with_placeholders
from pytest_accuracy.settings import Settings
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.operands import Case, Operand

# These return memory as they found it, or nothing but their argument.
NOT_ARITHMETIC = ("empty", "detach", "alias", "lift_fresh")


@dataclass
class OperatorCall:
    name: str
    call: Call
    inputs: dict[str, tuple[Value, Strides | None]]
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
        return Case("given", least_precise(*sorted(dtypes)), operands)


def distinct_calls(
    model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings
) -> list[OperatorCall]:
    runtime, store = model.runtime, Store(settings.memory_mb)
    found: dict[str, OperatorCall] = {}

    def handle(kernel: Kernel) -> Any:
        by_position = all(name.isdigit() for name in kernel.arguments)
        given = (tuple(kernel.arguments.values()), {}) if by_position else ((), kernel.arguments)
        template, tensors = with_placeholders(*given)
        types = [(tuple(each.shape), str(each.dtype)) for each in tensors.values()]
        key = repr((kernel.name, template, types))
        is_trivial = kernel.is_view or any(word in kernel.name.lower() for word in NOT_ARITHMETIC)
        is_native = tensors and all(map(runtime.is_tensor, tensors.values()))
        if is_trivial or key in found or not is_native:
            return kernel.run(kernel.arguments)
        with our_own_code():  # The inputs are kept before the call, which may work in place.
            arrays = {name: np.asarray(runtime.to_array(each)) for name, each in tensors.items()}
            inputs = {name: (store.keep(each), Strides.of(each)) for name, each in arrays.items()}
        result = kernel.run(kernel.arguments)
        outputs = tree.leaves(result, runtime.is_tensor).values()
        dtypes = {runtime.dtype_of(each) for each in (*tensors.values(), *outputs)}
        found[key] = OperatorCall(
            kernel.name,
            Call(_function(kernel), *template, function_source=kernel.spelling),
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
