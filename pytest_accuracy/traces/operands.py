"""One set of inputs for an operator."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pytest_accuracy.messages import clauses, say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.strides import Strides

MOST_SHOWN = 8


class Axis(NamedTuple):
    """Its size is `times` the size called `name`, and `plus` more."""

    name: str | None
    times: int = 1
    plus: int = 0


def cast(array: Array, dtype: str) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(array).astype(dtype_named(dtype))


def is_real(array: Array) -> bool:
    return array.dtype.kind in "fV"  # NumPy files bfloat16 under "V".


@dataclass(frozen=True, eq=False)
class Operand:
    array: Array
    gradient: bool = True
    """Whether to compare its gradient, if it is floating."""
    layout: Strides | None = None
    axes: tuple[Axis, ...] | None = None
    """How a generated operand's sizes hang together with the others'."""
    below: str | None = None
    """It holds indices into the size of this name."""
    is_weight: bool = False


@dataclass(frozen=True, eq=False)
class Case:
    family: str
    dtype: str
    operands: dict[str, Operand]
    can_shrink: bool = True

    def with_floats(self, change: Callable[[Array], Array]) -> Case:
        operands = {
            name: replace(each, array=np.asarray(change(each.array)))
            for name, each in self.operands.items()
            if is_real(each.array)
        }
        return replace(self, operands=self.operands | operands)

    def describe(self) -> str:
        inputs = {name: each for name, each in self.operands.items() if not each.is_weight}
        if sum(each.array.size for each in inputs.values()) <= MOST_SHOWN:
            return clauses(f"{name}=" + _show(each) for name, each in inputs.items())
        return clauses(
            say("traces.operand_shape", name=name, shape=each.array.shape)
            for name, each in inputs.items()
        )


def _show(operand: Operand) -> str:
    array = operand.array
    if array.size == 0:
        return f"empty{array.shape}"
    show = ("{:.4g}" if array.itemsize == 2 else "{:.6g}").format
    text = np.array2string(array.astype(np.float64), 1000, separator=", ", formatter={"all": show})
    return " ".join(text.split()) + (say("traces.strided") if operand.layout else "")
