"""Seeded inputs, in families that each aim at one way for a kernel to go wrong."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pytest_accuracy.catalogue.specs import ANY_AXES, SHAPE_FAMILIES, VALUE_FAMILIES, Spec
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.strides import Strides
from pytest_accuracy.traces.operands import Axis, Case, Operand, cast

ELEMENTS = 256  # Enough for every kink to occur, and for a vector loop to have a tail.
LONG = 2051
MOST_ELEMENTS = 2**24
KINKS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 6, 20)
SCALES = {"tiny": (1e-3, 1e-7), "wide": (4.0, 10.0), "large": (100.0, 1e4)}


class Recipe(NamedTuple):
    family: str
    variant: int = 0
    """Of a family of values, variant 0 touches only the first input."""


COUNTS = {
    "ordinary": 4, "broadcast": 3, "scalar": 1, "empty": 2, "long": 1, "strided": 2, "tiny": 2,
    "wide": 2, "large": 2, "offset": 1, "ties": 2, "kinks": 2, "zeros": 2, "nan": 2, "inf": 3,
}  # fmt: skip


def generate(
    specs: Mapping[str, Spec], dtype: str, constants: Sequence[float] = ()
) -> Iterator[Case]:
    """`constants` are the numbers among the operator's arguments, which is where its kinks are."""
    for family, variants in COUNTS.items():
        for variant in range(variants):
            recipe = Recipe(family, variant)
            touched = _touched(specs, dtype, recipe)
            if not touched:
                continue
            random = np.random.default_rng(zlib.crc32(repr(tuple(recipe)).encode()))
            axes = _axes(specs, recipe, random)
            sizes = _sizes(axes, recipe, random)
            operands = {}
            for name, spec in specs.items():
                own = recipe if name in touched else Recipe("ordinary")
                shape = tuple(a.times * sizes.get(a.name, 0) + a.plus for a in axes[name])
                if math.prod(shape) > MOST_ELEMENTS:
                    raise CannotCheck(
                        say("operators.too_large", name=name, shape=shape, most=MOST_ELEMENTS)
                    )
                own_dtype = spec.dtype or dtype
                values = _values(name, spec, own_dtype, shape, sizes, own, random, constants)
                operands[name] = Operand(
                    cast(values, own_dtype),
                    spec.gradient,
                    _layout(shape, own),
                    axes[name],
                    spec.high if isinstance(spec.high, str) else None,
                )
            yield Case(family, dtype, operands)


def _touched(specs: Mapping[str, Spec], dtype: str, recipe: Recipe) -> list[str]:
    """The inputs that this recipe applies to. The others get ordinary values."""
    family = recipe.family
    willing = [name for name, spec in specs.items() if family not in spec.without]
    if family in VALUE_FAMILIES:
        floats = [name for name in willing if is_float(specs[name].dtype or dtype)]
        return floats if recipe.variant else floats[:1]
    names = {axis.name for spec in specs.values() for axis in spec.axes()} - {None}
    applies = bool(names) or family not in ("scalar", "empty", "long")
    if family == "broadcast":
        applies = any(spec.broadcast for spec in specs.values())
    refused = family in SHAPE_FAMILIES and len(willing) < len(specs)
    return willing if applies and not refused else []


def _axes(
    specs: Mapping[str, Spec], recipe: Recipe, random: np.random.Generator
) -> dict[str, tuple[Axis, ...]]:
    """With "..." written out, and broadcast axes as 1 or left off."""
    ranks = {"ordinary": (1, 2, 3, 1)[recipe.variant], "scalar": 0, "long": 1, "broadcast": 3}
    free = [Axis(f"...{place}") for place in range(ranks.get(recipe.family, 2))]
    axes = {
        name: [each for axis in spec.axes() for each in (free if axis.name == ANY_AXES else [axis])]
        for name, spec in specs.items()
    }
    if recipe.family == "broadcast":
        names = [name for name, spec in specs.items() if spec.broadcast]
        if recipe.variant == 0:
            axes[names[-1]] = axes[names[-1]][1:]
        elif recipe.variant == 1:
            axes[names[0]] = []
        else:
            for turn, name in enumerate(names):
                axes[name] = [
                    Axis(None, 1, 1) if (place + turn) % 2 else axis
                    for place, axis in enumerate(axes[name])
                ]
    return {name: tuple(each) for name, each in axes.items()}


def _sizes(
    axes: Mapping[str, Sequence[Axis]], recipe: Recipe, random: np.random.Generator
) -> dict[str | None, int]:
    names = list(dict.fromkeys(a.name for each in axes.values() for a in each if a.name))
    # The first input's last size is the one that most operators work along.
    leading = next((own for each in axes.values() if (own := [a.name for a in each if a.name])), [])
    if recipe.family == "scalar" or not names:
        return dict.fromkeys(names, 1)
    if recipe.family == "long":
        return {name: LONG if name == leading[-1] else 2 for name in names}
    if recipe.family == "empty":
        return {name: 0 if name == leading[-recipe.variant] else 3 for name in names}
    least = min(max(2, round(ELEMENTS ** (1 / len(leading)))), 16 if len(names) > 1 else ELEMENTS)
    if recipe == Recipe("ordinary", 3):
        least = 2
    # The variants alternate between odd and even sizes.
    return {
        name: least + (least + recipe.variant + 1) % 2 + 2 * int(random.integers(2))
        for name in names
    }


def _layout(shape: tuple[int, ...], recipe: Recipe) -> Strides | None:
    if recipe.family != "strided" or not shape:
        return None
    order = tuple(range(len(shape)))
    return Strides(order, 2) if recipe.variant or len(shape) == 1 else Strides(order[::-1])


def _values(
    name: str,
    spec: Spec,
    dtype: str,
    shape: tuple[int, ...],
    sizes: Mapping[str | None, int],
    recipe: Recipe,
    random: np.random.Generator,
    constants: Sequence[float],
) -> Array:
    if isinstance(spec.high, str) and spec.high not in sizes:
        raise CannotCheck(say("operators.unknown_size", name=name, high=spec.high))
    low, high = spec.low, sizes[spec.high] if isinstance(spec.high, str) else spec.high
    if dtype == "bool":
        return random.random(shape) < (0.6, 0.97, 0.6, 0.1)[recipe.variant]
    if not is_float(dtype):
        if low is None:
            low = 0 if dtype == "uint8" or (high is not None and high > 0) else (high or 10) - 19
        end = max(low + 1, low + 19 if high is None else high)
        values = random.integers(int(low), int(end), shape)
        # A zero among unbounded integers would make the baseline refuse every division.
        has_zeros = spec.low is not None or spec.high is not None or recipe.variant == 3
        return values if has_zeros else np.where(values == 0, 7, values)
    values = _floats(shape, recipe, random, dtype)
    if low is not None and high is not None:
        values = low + (high - low) * (np.abs(values) % 1)
    elif low is not None:
        values = low + np.abs(values)
    elif high is not None:
        values = high - np.abs(values)
    bounds = (-math.inf if low is None else low, math.inf if high is None else high)
    return _with_edges(np.array(values), recipe, random, bounds, constants)


def _floats(
    shape: tuple[int, ...], recipe: Recipe, random: np.random.Generator, dtype: str
) -> Array:
    values = random.standard_normal(shape)
    if recipe.family in SCALES:
        scale = SCALES[recipe.family][recipe.variant]
        # float16 spans only 6e-5 to 65504.
        return values * (float(np.clip(scale, 2e-4, 1e3)) if dtype == "float16" else scale)
    if recipe.family == "offset":
        return values + 100
    if recipe.family == "ties":
        return random.choice([-1.25, 0.75, 1.75], shape)
    return values


def _with_edges(
    values: Array,
    recipe: Recipe,
    random: np.random.Generator,
    bounds: tuple[float, float],
    constants: Sequence[float],
) -> Array:
    kinks = [sign * kink for kink in (*KINKS, *constants) for sign in (1, -1)]
    pools = {
        "kinks": ([*kinks, *filter(math.isfinite, bounds)], 1.0),
        "zeros": ([0.0, -0.0], (1.0, 0.5)[recipe.variant % 2]),
        "nan": ([math.nan], 0.03),
        "inf": (([-math.inf], [math.inf, -math.inf], [-math.inf])[recipe.variant % 3], 0.1),
    }
    pool, share = pools.get(recipe.family, ([], 0.0))
    pool = [edge for edge in pool if not (edge < bounds[0] or edge > bounds[1])]
    if pool and values.size:
        if recipe == Recipe("inf", 2):
            values[(0,) * (values.ndim - 1)] = -math.inf  # A row that is masked out entirely.
        else:
            places = random.permutation(values.size)[: math.ceil(share * values.size)]
            values.flat[places] = np.resize(random.permutation(pool), len(places))
    return values
