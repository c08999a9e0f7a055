"""A script that shows one mismatch, and needs only NumPy and the frameworks."""

from __future__ import annotations

import textwrap

from pytest_accuracy.catalogue.specs import FLOATS
from pytest_accuracy.checks.operators.comparing.judging import Mismatch
from pytest_accuracy.checks.operators.comparing.pair import CaseResult, OperatorPair
from pytest_accuracy.numerics.values import MOST_ELEMENTS_IN_A_SCRIPT, array_source
from pytest_accuracy.runtimes.operators.implementation import Implementation, Source
from pytest_accuracy.traces.operands import Operand, is_real

SCRIPT = """\
{summary}
# This script fails for as long as the two sides differ.
from math import inf, nan

import numpy as np

inputs = {{
{inputs}
}}


def flat(result):
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result, key=str)]
    if isinstance(result, (tuple, list)):
        return [leaf for each in result for leaf in flat(each)]
    return [] if isinstance(result, (str, type(None))) else [result]


def weighting(shape):
    return np.cos(np.arange(float(np.prod(shape))) ** 2).reshape(shape)


def baseline():
{baseline}


def target():
{target}


expected, actual = baseline(), target()
print("baseline:", expected)
print("target:  ", actual)
{check}
"""


def script(pair: OperatorPair, result: CaseResult, mismatch: Mismatch, summary: str) -> str | None:
    """None where a side cannot be written as source, or the inputs are too large to."""
    operands = result.case.operands
    baseline, target = pair.baseline.source(), pair.target.source()
    size = sum(operand.array.size for operand in operands.values())
    has_words = pair.baseline.runtime.script_words and pair.target.runtime.script_words
    if not (baseline and target and has_words) or size > MOST_ELEMENTS_IN_A_SCRIPT:
        return None
    if not _can_show(result, mismatch):
        return None
    return SCRIPT.format(
        summary=textwrap.fill(
            " ".join(summary.split()), 98, initial_indent="# ", subsequent_indent="# "
        ),
        inputs="\n".join(f"    {name!r}: {_literal(o)}," for name, o in operands.items()),
        baseline=_side(pair.baseline, baseline, result, mismatch),
        target=_side(pair.target, target, result, mismatch),
        check=_check(mismatch),
    )


def _can_show(result: CaseResult, mismatch: Mismatch) -> bool:
    """A script looks only at the tensors that are returned, and at their gradients."""
    sides = [each for each in (result.expected, result.actual) if each and each.returned]
    if not all(each.returned and each.returned.is_plain for each in sides):
        return False
    if mismatch.key.part == "gradient" or mismatch.kind == "raises":
        return True
    return mismatch.key.name.isdigit() or len({len(each.outputs) for each in sides}) > 1


def _literal(operand: Operand) -> str:
    stored = operand.layout.storage(operand.array) if operand.layout else operand.array
    return array_source(stored)


def _side(side: Implementation, source: Source, result: CaseResult, mismatch: Mismatch) -> str:
    words, device = side.runtime.script_words, side.runtime.device or "cpu"
    assert words is not None
    key, operands = mismatch.key, result.case.operands

    def tensor(array: str, dtype: str) -> str:
        if side.compute_in and dtype in FLOATS:
            dtype = side.compute_in
        return words.tensor.format(array=array, dtype=dtype, device=device)

    lines, weights = [*dict.fromkeys([words.imports, *source.setup])], {}
    if side.layer is not None:
        lines.append(f"layer.{side.runtime.mode_call(side.layer.structure.root.training)}")
    for name, operand in operands.items():
        array, dtype = f"inputs[{name!r}]", operand.array.dtype.name
        if weight := side.weights.get(name):
            parts = (
                f"[{part}]" if part.isdigit() else f".{part}" for part in weight.path.split(".")
            )
            weights[name] = "layer" + "".join(parts)
            value = tensor(f"{array}.reshape({weight.value.shape})", dtype)
            lines.append(words.set_weight.format(weight=weights[name], tensor=value))
        elif not operand.is_weight:
            view = operand.layout.spelt() if operand.layout else ""
            lines.append(f"{name} = {tensor(array, dtype)}{view}")
    if key.part == "output":
        lines.append(f"outputs = flat({source.expression})")
        if not key.name:
            return textwrap.indent("\n".join([*lines, "return len(outputs)"]), "    ")
        lines.append(f"result = outputs[{key.name}]")
    else:
        name = key.name or next(iter(result.expected.gradients))
        argument = next(iter(operands)) if name in weights else name
        precise, cast = (
            ("float64", "") if result.case.dtype == "float64" else ("float32", ".float()")
        )
        terms = (
            f"(outputs[{place}]{cast} * {tensor(f'weighting({output.shape})', precise)}).sum()"
            for place, output in enumerate(result.expected.outputs)
            if is_real(output)
        )
        gradient = words.weight_gradient if name in weights else words.gradient
        lines += [
            f"\ndef loss({argument}):\n    outputs = flat({source.expression})",
            f"    return {' + '.join(terms)}\n",
            f"result = {gradient.format(argument=argument, weight=weights.get(name))}",
        ]
    if mismatch.kind == "dtype":
        lines.append("return str(result.dtype).lower().rpartition('.')[2]")
    else:
        shape = f".reshape({operands[key.name].array.shape})" if key.name in weights else ""
        lines.append(f"return {words.array.format(tensor='result')}{shape}")
    return textwrap.indent("\n".join(lines), "    ")


def _check(mismatch: Mismatch) -> str:
    if mismatch.kind == "dtype" or (mismatch.key.part == "output" and not mismatch.key.name):
        return "assert actual == expected"
    if mismatch.kind in ("shape", "raises"):
        return "assert actual.shape == expected.shape"
    at = f"[{mismatch.index}]"
    if mismatch.kind in ("nan_inf", "varies"):
        return f"np.testing.assert_allclose(actual{at}, expected{at}, rtol=0.1)"
    gap = abs(float(mismatch.baseline) - float(mismatch.target))
    if not gap:  # They differ in the sign of a zero.
        return f"np.testing.assert_equal(actual{at}, expected{at})"
    return f"np.testing.assert_allclose(actual{at}, expected{at}, rtol=0, atol={gap / 4:.1e})"
