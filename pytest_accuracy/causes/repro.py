"""The triage of a wrong operator, and a script that runs it as it is and as it should be."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pytest_accuracy.catalogue.layers import class_name, kind_of
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.values import MOST_ELEMENTS_IN_A_SCRIPT, array_source
from pytest_accuracy.results.causes import TriageStep
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import ScriptWords
from pytest_accuracy.traces.runner import Runner
from pytest_accuracy.traces.structure import Module

MOST_ELEMENTS = 8192
SCRIPT = '''\
"""One operator, run in two ways on the same input. It needs only NumPy and the framework."""

from math import inf, nan

{imports}
import numpy as np

{body}

got, wanted = ({read} for each in (got, wanted))
if got.shape != wanted.shape:
    print("shapes differ:", got.shape, "and", wanted.shape)
else:
    print(f"relative error {{np.linalg.norm(got - wanted) / np.linalg.norm(wanted):.1e}}")
'''


def of_layer(fault: LayerFault, module: Module, changes: Mapping[str, Any]) -> str | None:
    """The layer as the port builds it, and with the argument fixed."""
    call = next((call for call in fault.segment.scope.walk() if call.module is module), None)
    target = fault.target
    if call is None or len(call.inputs) != 1 or (words := target.script_words()) is None:
        return None
    defaults = target.code_of(module).callee.defaults
    settings = {n: v for n, v in module.settings.items() if n in defaults and defaults[n] != v}
    name = f"{target.structure.framework}.{class_name(kind_of(module), module)}"
    sample = next(iter(call.inputs.values())).read()
    sample = _fewer_rows(sample, keep=1 if sample.ndim < 4 else sample.ndim - 1)
    dtype = sample.dtype.name
    noise = "np.random.default_rng(0).normal(0, 0.5, tuple(weight.shape))"
    body = f"""\

def run(x, **arguments):
    layer = {name}(**arguments).{target.mode_call(module.training)}
    for weight in {words.weights.format(layer="layer")}:
        values = {_tensor(words, noise, dtype if is_float(dtype) else "float32")}
{textwrap.indent(words.set_weight.format(weight="weight", tensor="values"), " " * 8)}
    result = layer(x)
    return result[0] if isinstance(result, tuple) else result


x = {_tensor(words, _array(sample), dtype)}
got = run(x, {_keywords(settings)})  # As the port has it.
wanted = run(x, {_keywords(settings | dict(changes))})  # As the baseline computes."""
    return _script(words, body)


def of_call(
    target: Runner,
    callee: str,
    calls: Sequence[tuple[Sequence[Any], Mapping[str, Any]]],
    device: str = "cpu",
) -> str | None:
    """A function with the port's arguments, and with the fixed ones. Tensors are arrays here.

    The first call is made on `device`, and the second on the host.
    """
    if (words := target.script_words()) is None:
        return None
    names: dict[tuple[bytes, str], str] = {}
    lines = ["import torch_npu"] if device.startswith("npu") else []

    def text(value: Any) -> str:
        if not isinstance(value, np.ndarray):
            return repr(value)
        if (key := (value.tobytes(), device)) not in names:
            names[key] = f"x{len(names)}"
            tensor = _tensor(words, _array(value), value.dtype.name, device)
            lines.append(f"{names[key]} = {tensor}")
        return names[key]

    for variable, (args, kwargs) in zip(("got", "wanted"), calls, strict=True):
        given = (*args, *kwargs.values())
        if not all(isinstance(each, np.ndarray) or tree.is_plain(each) for each in given):
            return None
        parts = [*map(text, args), *(f"{name}={text(value)}" for name, value in kwargs.items())]
        lines.append(f"{variable} = {callee}({', '.join(parts)})")
        device = "cpu"
    return _script(words, "\n".join(lines))


def _fewer_rows(array: Array, keep: int) -> Array:
    """Cuts the leading axes, which a layer treats alike."""
    for axis in range(array.ndim - keep):
        if array.size > MOST_ELEMENTS:
            size = max(1, MOST_ELEMENTS * array.shape[axis] // array.size)
            array = array.take(range(size), axis)
    return array


def _array(array: Array) -> str:
    if array.size <= MOST_ELEMENTS_IN_A_SCRIPT:
        return array_source(array)
    real = widen(array)  # It is too large for a script, which gets a similar random one.
    return f"np.random.default_rng(0).normal({real.mean():.3g}, {real.std():.3g}, {array.shape})"


def _tensor(words: ScriptWords, array: str, dtype: str, device: str = "cpu") -> str:
    return words.tensor.format(array=array, dtype=dtype, device=device)


def _keywords(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


def _script(words: ScriptWords, body: str) -> str:
    return SCRIPT.format(imports=words.imports, read=words.array.format(tensor="each"), body=body)


def closed_by_arguments(change: str) -> list[TriageStep]:
    closes, enough = say("causes.closes_gap", change=change), say("causes.argument_is_enough")
    return [
        TriageStep(step="arguments", outcome="closed", detail=closes),
        TriageStep(step="repro", outcome="not_needed", detail=enough),
        TriageStep(step="mint", outcome="not_needed", detail=enough),
        TriageStep(step="rewrite", outcome="not_needed", detail=enough),
    ]


def of_kernel(repro: str, mint: TriageStep) -> list[TriageStep]:
    rewrite = TriageStep(step="rewrite", outcome="untested", detail=say("causes.rewrite_if_needed"))
    if mint.outcome == "closed":
        rewrite = TriageStep(
            step="rewrite", outcome="not_needed", detail=say("causes.mint_will_do")
        )
    return [
        TriageStep(step="arguments", outcome="open", detail=say("causes.no_argument_helps")),
        TriageStep(step="repro", outcome="closed", detail=repro),
        mint,
        rewrite,
    ]
