"""Each derived array is written as NumPy source text, and that text is then evaluated.

So the call that is printed for a failure makes the very inputs that failed.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.catalogue.specs import ANY_AXES, Spec
from pytest_accuracy.checks.variations.inputs import Input
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_float
from pytest_accuracy.numerics.layouts import Shape

BATCH, LENGTH = 2, 8
"""The sizes that a Spec's names start from."""
IGNORED_LABEL = -100
MOST_WRITTEN_OUT = 48


@dataclass(frozen=True)
class Padding:
    """How many positions of each sample are padding."""

    counts: Sequence[int]
    length: int
    is_left: bool
    pad_id: int

    @property
    def is_real(self) -> str:
        if self.is_left:
            return f"np.arange({self.length}) >= np.c_[{list(self.counts)}]"
        return f"np.arange({self.length}) < np.c_[{self.lengths}]"

    @property
    def lengths(self) -> list[int]:
        return [self.length - each for each in self.counts]


def evaluated(text: str, names: Mapping[str, Array]) -> Array:
    """The text is ours, and holds nothing of the user's but numbers and these names."""
    with np.errstate(all="ignore"):
        return np.array(eval(text, {"np": np, "inf": np.inf, **names}), order="C")


def variable(given: Input) -> str:
    """Stands for the example's own array."""
    return "example_" + re.sub(r"\W", "_", given.name)


def drawn(given: Input, shape: Shape, seed: int, padding: Padding | None = None) -> str:
    """New values of the same kind as the example's."""
    dtype, rng = given.array.dtype.name, f"np.random.default_rng({seed})"
    low, high = _number(given.low), _number(given.high)
    match given.role:
        case "values":
            text = f"{rng}.{_distribution(given, shape)}"
        case "ids" | "integers" | "labels":
            text = f"{rng}.integers({low}, {high}, {shape})"
            if padding and given.role == "labels":
                # A shifted loss predicts the first real token from the last padded position.
                counts = [n + (n > 0 and padding.is_left) for n in padding.counts]
                kept = Padding(counts, padding.length, padding.is_left, 0).is_real
                text = f"np.where({kept}, {text}, {IGNORED_LABEL})"
            elif padding:
                text = f"np.where({padding.is_real}, {text}, {padding.pad_id})"
        case "positions":
            text = f"np.broadcast_to(np.arange({low}, {low} + {shape[-1]}), {shape})"
        case "mask" if padding:
            text = f"np.where({padding.is_real}, {high}, {low})"
            text += f".reshape{shape}" * (len(shape) > 2)
        case "triangle":
            text = f"np.broadcast_to(np.where(np.tri({shape[-1]}), {high}, {low}), {shape})"
        case "mask" | "filled":
            return f"np.full({shape}, {high}, {dtype!r})"
        case _:
            return variable(given)
    return f"{text}.astype({dtype!r})"


def scaled(text: str, given: Input, shape: Shape, factor: float) -> str:
    """A factor of -1 makes every value negative."""
    if not given.allows(family_of(factor)) or factor == 1:
        return text
    if factor == 0:
        return f"np.zeros({shape}, {given.array.dtype.name!r})"
    text = f"-abs({text})" if factor < 0 else f"{factor:g} * {text}"
    # NumPy does not keep bfloat16 in a product with a Python number.
    return f"({text}).astype('bfloat16')" if given.array.dtype.name == "bfloat16" else text


def family_of(factor: float) -> str:
    """As `Spec.without` names it."""
    return "large" if factor > 1 else "tiny" if factor > 0 else "negative" if factor else "zeros"


def shortest(text: str, array: Array) -> str:
    """A few integers read better as they are."""
    if array.dtype.kind not in "iub" or array.size > MOST_WRITTEN_OUT:
        return text
    dtype = "" if array.dtype in (np.int64, bool) else f", {array.dtype.name!r}"
    literal = f"np.array({array.tolist()}{dtype})"
    return literal if len(literal) <= len(text) or "example_" in text else text


def _distribution(given: Input, shape: Shape) -> str:
    """Values that are never negative, such as pixels or probabilities, keep their range."""
    spec = given.spec or Spec()
    if spec.low is not None or isinstance(spec.high, int | float):
        return "uniform({}, {}, {})".format(*_range_of(spec), shape)
    array = given.array.astype(np.float64)
    array = array[np.isfinite(array)]
    if not array.size or array.min() == array.max():
        return f"normal({_number(array.mean() if array.size else 0)}, 1, {shape})"
    if (array == array.round()).all():
        return f"integers({int(array.min())}, {int(array.max()) + 1}, {shape})"
    if array.min() >= 0:
        return f"uniform({array.min():.4g}, {array.max():.4g}, {shape})"
    return f"normal({array.mean():.2g}, {array.std():.2g}, {shape})"


def _number(value: float) -> str:
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.7g}"


def _range_of(spec: Spec) -> tuple[float, float]:
    high = spec.high if isinstance(spec.high, int | float) else None
    low = spec.low if spec.low is not None else min(0, (high or 0) - 1)
    return low, low + 1 if high is None else high


def described(specs: Mapping[str, Spec]) -> dict[str, Array]:
    """An example for each Spec."""
    sizes: dict[str | None, int] = {None: 0}
    arrays = {}
    for seed, (name, spec) in enumerate(specs.items()):
        axes = spec.axes()
        if any(axis.name == ANY_AXES for axis in axes) or isinstance(spec.high, str):
            raise CannotCheck(say("variations.vague_spec", name=name))
        for at, axis in enumerate(axes):
            is_batch = axis.name in ("b", "batch") or (not at and len(axes) > 1 and len(sizes) == 1)
            is_batch &= not any(each.name in ("b", "batch") for each in axes if each != axis)
            sizes.setdefault(axis.name, BATCH if is_batch else LENGTH)
        shape = tuple(axis.times * sizes[axis.name] + axis.plus for axis in axes)
        dtype = spec.dtype or "float32"
        arrays[name] = _first_values(name, spec, shape, dtype, seed).astype(dtype_named(dtype))
    return arrays


def _first_values(name: str, spec: Spec, shape: Shape, dtype: str, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    if "mask" in name.lower():
        return np.full(shape, "pad" not in name.lower())
    if not is_float(dtype):
        if "pos" in name.lower():
            return np.broadcast_to(np.arange(shape[-1]), shape)
        low = int(spec.low or 0)
        return rng.integers(low, int(spec.high or low + 2), shape)
    if spec.low is None and spec.high is None:
        return rng.standard_normal(shape)
    return rng.uniform(*_range_of(spec), shape)
