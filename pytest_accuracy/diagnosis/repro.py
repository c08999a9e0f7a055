"""Standalone scripts that show one operator's gap, with their small inputs inside."""

from __future__ import annotations

import base64
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pytest_accuracy.catalogue.layers import class_name, kind_of
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.structure import Module, constructor_defaults

MOST_ELEMENTS = 8192
SCRIPT = '''\
"""One operator, run in two ways on the same input. It needs only NumPy and {framework}."""

import base64

import {framework}
import numpy as np


def tensor(dtype, shape, data):
    return {make}(np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy())


{body}

got, wanted = (np.asarray(each{read}, np.float64) for each in (got, wanted))
if got.shape != wanted.shape:
    print("shapes differ:", got.shape, "and", wanted.shape)
else:
    print(f"relative error {{np.linalg.norm(got - wanted) / np.linalg.norm(wanted):.1e}}")
'''


def of_layer(case: Case, module: Module, changes: Mapping[str, Any]) -> str | None:
    """The layer as the port builds it, and with the argument mended."""
    call = next((call for call in case.stretch.scope.walk() if call.module is module), None)
    if call is None or len(call.inputs) != 1:
        return None
    runtime = case.target.runtime
    defaults = constructor_defaults(type(module.native))
    settings = {n: v for n, v in module.settings.items() if n in defaults and defaults[n] != v}
    name = f"{runtime.framework}.{class_name(kind_of(module), module)}"
    sample = next(iter(call.inputs.values())).read()
    body = f"""\
def run(x, **arguments):
    layer = {name}(**arguments).{runtime.mode_call(module.training)}
    for weight in layer.{runtime.script.parameters}:
        values = np.random.default_rng(0).normal(0, 0.5, tuple(weight.shape)).astype("float32")
        {runtime.script.assign}({runtime.script.make}(values))
    result = layer(x)
    return result[0] if isinstance(result, tuple) else result


x = {_literal(_fewer_rows(sample, keep=1 if sample.ndim < 4 else sample.ndim - 1))}
got = run(x, {_keywords(settings)})  # As the port has it.
wanted = run(x, {_keywords(settings | dict(changes))})  # As the baseline computes."""
    return _script(runtime, body)


def of_call(
    runtime: Runtime, callee: str, calls: Sequence[tuple[Sequence[Any], Mapping[str, Any]]]
) -> str | None:
    """A function with the port's arguments, and with the mended ones. Tensors are arrays here."""
    names: dict[bytes, str] = {}
    lines = []

    def text(value: Any) -> str:
        if not isinstance(value, np.ndarray):
            return repr(value)
        if (key := value.tobytes()) not in names:
            names[key] = f"x{len(names)}"
            lines.append(f"{names[key]} = {_literal(value)}")
        return names[key]

    for variable, (args, kwargs) in zip(("got", "wanted"), calls, strict=True):
        if not all(
            isinstance(v, np.ndarray) or tree.is_plain(v) for v in (*args, *kwargs.values())
        ):
            return None
        parts = [*map(text, args), *(f"{name}={text(value)}" for name, value in kwargs.items())]
        lines.append(f"{variable} = {callee}({', '.join(parts)})")
    return _script(runtime, "\n".join(lines))


def _fewer_rows(array: Array, keep: int) -> Array:
    """Cuts the leading axes, which a layer treats alike."""
    for axis in range(array.ndim - keep):
        if array.size > MOST_ELEMENTS:
            size = max(1, MOST_ELEMENTS * array.shape[axis] // array.size)
            array = array.take(range(size), axis)
    return array


def _literal(array: Array) -> str:
    if is_float(array.dtype.name) and array.dtype.kind == "V":
        array = array.astype(np.float32)
    if array.size > 8 * MOST_ELEMENTS:  # Too large to carry, so one like it.
        noise = (
            f"np.random.default_rng(0).normal({array.mean():.3g}, {array.std():.3g}, {array.shape})"
        )
        data = f'base64.b64encode({noise}.astype("{array.dtype}"))'
    else:
        lines = textwrap.wrap(base64.b64encode(array.tobytes()).decode(), 96)
        data = '"""\n' + "\n".join(lines) + '\n"""'
    return f'tensor("{array.dtype}", {array.shape}, {data})'


def _keywords(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


def _script(runtime: Runtime, body: str) -> str:
    words = runtime.script
    return SCRIPT.format(framework=runtime.framework, make=words.make, read=words.read, body=body)
