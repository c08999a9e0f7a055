"""Fits a simple relation between a wrong array and the right one, such as a scale or a flip.

Each relation has few parameters, or none, so one that fits every element is evidence.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, permutations

import numpy as np

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_near, masked_positions, relative_error
from pytest_accuracy.numerics.dtypes import Array, dtype_named, is_float, rounding, widen
from pytest_accuracy.numerics.layouts import HIGHEST_RANK

FEWEST_ELEMENTS = 4


@dataclass(frozen=True)
class Relation:
    kind: str
    words: str
    """Completes "The value is ..."."""
    undo: str
    """How a converter of weights would undo it. It is empty where that is no advice."""
    error: float
    """What is left when the relation is undone."""
    undone: Array | None = field(default=None, compare=False)
    """The wrong array with the relation undone, where that can be computed."""


Candidate = tuple[str, str, str, Array]
"""A relation to test: its `kind`, `words`, `undo` and `undone`."""


def _normal_cdf(x: Array) -> Array:
    from scipy.special import ndtr  # SciPy is slow to import.

    return ndtr(x)


FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "gelu": lambda x: x * _normal_cdf(x),
    "gelu (tanh form)": lambda x: x / 2 * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x**3))),
    "quick gelu": lambda x: x / (1 + np.exp(-1.702 * x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "reciprocal": np.reciprocal,
    "softmax": lambda x: (e := np.exp(x - x.max(-1, keepdims=True))) / e.sum(-1, keepdims=True),
    "L2 normalisation": lambda x: x / np.linalg.norm(x, axis=-1, keepdims=True),
}


def relate(
    expected: Array, actual: Array, limit: float, known: Mapping[str, Array] | None = None
) -> Relation | None:
    """`known` holds other values of the same code, by a name for a sentence."""
    if (
        expected.size != actual.size
        or expected.size < FEWEST_ELEMENTS
        or "c" in (expected.dtype.kind, actual.dtype.kind)
    ):
        return None
    limit = limit if is_float(expected.dtype.name) else 0
    with np.errstate(all="ignore"):
        if rounded := _rounded(expected, actual, limit):
            return rounded
        right, wrong = widen(expected), widen(actual)
        for kind, words, undo, undone in _candidates(right, wrong, known or {}):
            if is_near(right, undone, limit):
                return Relation(kind, words, undo, relative_error(right, undone), undone)
        return _reordered(right, wrong, limit) or _displaced(right, wrong, limit)


def _rounded(expected: Array, actual: Array, limit: float) -> Relation | None:
    if expected.shape != actual.shape or not is_float(expected.dtype.name):
        return None
    for name in ("bfloat16", "float16", "float32"):
        if rounding(name) > rounding(expected.dtype.name):
            low = dtype_named(name)
            is_on_grid = np.array_equal(widen(actual.astype(low)), widen(actual))
            error = relative_error(widen(expected.astype(low)), widen(actual))
            if is_on_grid and error <= max(limit, rounding(name) / 4):
                words = say("numerics.rounded_through", name=name)
                return Relation(f"rounded_{name}", words, "", error)
    return None


def _candidates(right: Array, wrong: Array, known: Mapping[str, Array]) -> Iterator[Candidate]:
    if right.shape == wrong.shape:
        yield from _affine(right, wrong)
    if _same_values(right, wrong, 1e-3):
        if right.shape == wrong.shape:
            yield from _flipped_or_rolled(wrong)
        yield from _transposed(right, wrong)
    if right.shape != wrong.shape:
        return
    yield from _clipped(right, wrong)
    for name, function in FUNCTIONS.items():
        if _suits(function, wrong, right):
            words = say("numerics.function_missing", name=name)
            yield "step_missing", words, say("numerics.apply_function", name=name), function(wrong)
    for name, other in known.items():
        if _broadcasts(other, right):
            yield from _with_other(wrong, name, widen(other))
    if right.shape[-1] > 1:
        factors = (right * wrong).sum(-1, keepdims=True) / (wrong * wrong).sum(-1, keepdims=True)
        if factors.all():  # A row that should be 0 is not scaled, but should be masked.
            yield "per_row", say("numerics.scaled_by_row"), "", wrong * np.nan_to_num(factors)
    yield from _per_channel(right, wrong)


def _suits(function: Callable[[Array], Array], source: Array, result: Array) -> bool:
    """Tries a few rows first, since most functions will not fit."""
    few, wanted = (each.reshape(-1, each.shape[-1])[:8] for each in (source, result))
    # On a mask's two values, many functions fit by chance.
    return np.unique(few).size >= FEWEST_ELEMENTS and relative_error(wanted, function(few)) < 1e-2


def _affine(right: Array, wrong: Array) -> Iterator[Candidate]:
    usable = np.isfinite(right) & np.isfinite(wrong)
    usable &= ~(masked_positions(right) & masked_positions(wrong))
    x, y = right[usable], wrong[usable]
    if x.size < FEWEST_ELEMENTS or not x.any():
        return
    scale, shift = float((x * y).sum() / (x * x).sum()), float((y - x).mean())
    if scale:
        factor = format(scale, ".4g" if abs(scale - 1) > 0.01 else ".7g")
        words = say("numerics.scaled", factor=factor)
        undo = say("numerics.multiply_by", scale=1 / scale)
        yield "scaled", words, undo, np.where(usable, wrong / scale, wrong)
    undo = say("numerics.subtract_number" if shift > 0 else "numerics.add_number", size=abs(shift))
    yield "shifted", say("numerics.shifted", shift=shift), undo, wrong - shift
    if x.var() and (slope := float(((x - x.mean()) * y).mean() / x.var())):
        offset = float(y.mean() - slope * x.mean())
        words = say("numerics.scaled_and_shifted", slope=slope, offset=offset)
        undo = say("numerics.subtract_and_divide", offset=offset, slope=slope)
        yield "affine", words, undo, (wrong - offset) / slope


def _clipped(right: Array, wrong: Array) -> Iterator[Candidate]:
    low, high = right.min(), right.max()
    bounds = [f"min={low:.6g}"] * bool(wrong.min() < low < high)
    bounds += [f"max={high:.6g}"] * bool(wrong.max() > high > low)
    is_inside = (low < right) & (right < high)
    if bounds and bounds != ["min=0"] and is_inside.sum() >= FEWEST_ELEMENTS:
        words = say("numerics.not_clipped", bounds=", ".join(bounds))
        undo = say("numerics.clip", bounds=", ".join(bounds))
        yield "clip_missing", words, undo, wrong.clip(low, high)


def _displaced(right: Array, wrong: Array, limit: float) -> Relation | None:
    """Shifted along an axis, with other values coming in at the edge."""
    if right.shape != wrong.shape:
        return None
    for axis, size in enumerate(right.shape):
        x, y = (np.moveaxis(each, axis, 0) for each in (right, wrong))
        for step in (each for each in (1, -1, 2, -2, 3, -3) if 2 * abs(each) < size):
            kept, moved = (x[:-step], y[step:]) if step > 0 else (x[-step:], y[:step])
            if np.unique(kept.flat[:256]).size >= FEWEST_ELEMENTS and is_near(kept, moved, limit):
                kind = "numerics.shifted_later" if step > 0 else "numerics.shifted_earlier"
                words = say(kind, step=abs(step), axis=axis)
                return Relation(f"displaced_{axis}", words, "", relative_error(kept, moved))
    return None


def _flipped_or_rolled(wrong: Array) -> Iterator[Candidate]:
    for axis, size in enumerate(wrong.shape):
        words = say("numerics.flipped_like_bgr" if size == 3 else "numerics.flipped", axis=axis)
        yield "flipped", words, say("numerics.do_not_flip", axis=axis), np.flip(wrong, axis)
        if size > 2:
            for shift in {1, -1, 2, -2, size // 2}:
                words = say("numerics.rolled", shift=shift, axis=axis)
                undo = say("numerics.roll", back=-shift)
                yield "rolled", words, undo, np.roll(wrong, -shift, axis)
    for pair in combinations(range(wrong.ndim), 2):
        words = say("numerics.flipped_twice", pair=pair)
        yield "flipped", words, say("numerics.flip_axes", pair=pair), np.flip(wrong, pair)
        if pair[1] == pair[0] + 1:
            for shift in (1, -1, 2, -2, 3, -3, 4, -4):
                words = say("numerics.rolled_twice", shift=shift, pair=pair)
                undo = say("numerics.roll", back=-shift)
                yield "rolled", words, undo, np.roll(wrong, (-shift, -shift), pair)


def _transposed(right: Array, wrong: Array) -> Iterator[Candidate]:
    if wrong.ndim > HIGHEST_RANK:
        return
    for axes in list(permutations(range(wrong.ndim)))[1:]:
        if tuple(wrong.shape[axis] for axis in axes) == right.shape:
            moved = [axis for axis, source in enumerate(axes) if axis != source]
            words = say("numerics.transposed", axes=axes)
            if len(moved) == 2:
                words = say("numerics.axes_swapped", first=moved[0], second=moved[1])
            yield "transposed", words, say("numerics.transpose", axes=axes), wrong.transpose(axes)


def _same_values(right: Array, wrong: Array, limit: float) -> bool:
    norms = [np.abs(np.nan_to_num(each)).sum() for each in (right, wrong)]
    if not np.isclose(norms[0], norms[1], rtol=1e-3):
        return False
    return is_near(np.sort(right, None), np.sort(wrong, None), limit)


def _reordered(right: Array, wrong: Array, limit: float) -> Relation | None:
    if not _same_values(right, wrong, limit):
        return None
    error = relative_error(np.sort(right, None), np.sort(wrong, None))
    if right.shape == wrong.shape:
        for axis in range(right.ndim):
            if is_near(np.sort(right, axis), np.sort(wrong, axis), limit):
                words = say("numerics.permuted_along", axis=axis)
                return Relation(f"reordered_{axis}", words, "", error)
    words = say("numerics.permuted")
    return Relation("reordered", words, "", error)


def _broadcasts(other: Array, like: Array) -> bool:
    sizes = zip(other.shape[::-1], like.shape[::-1], strict=False)
    return other.size > 1 and other.ndim <= like.ndim and all(a in (1, b) for a, b in sizes)


def _with_other(wrong: Array, name: str, other: Array) -> Iterator[Candidate]:
    words = say("numerics.term_missing", name=name)
    yield "term_missing", words, "", wrong + other
    words = say("numerics.term_extra", name=name)
    yield "term_extra", words, "", wrong - other
    words = say("numerics.factor_missing", name=name)
    yield "factor_missing", words, "", wrong * other


def _per_channel(right: Array, wrong: Array) -> Iterator[Candidate]:
    for axis, size in enumerate(right.shape):
        if 1 < size <= right.size // 16:
            others = tuple(each for each in range(right.ndim) if each != axis)
            x, y = (each - each.mean(others, keepdims=True) for each in (right, wrong))
            slope = (x * y).sum(others, keepdims=True) / (x * x).sum(others, keepdims=True)
            if np.allclose(slope * right, wrong, 1e-4, 1e-6):
                words = say("numerics.channels_scaled", axis=axis)
            elif np.allclose(slope, 1, 1e-4):
                words = say("numerics.channels_shifted", axis=axis)
            else:
                words = say("numerics.channels_scaled_and_shifted", axis=axis)
            yield "per_channel", words, "", y / slope + right.mean(others, keepdims=True)


def function_between(source: Array, result: Array, limit: float) -> str | None:
    """The name of a known function that turns one array into the other."""
    if source.shape != result.shape or source.size < FEWEST_ELEMENTS:
        return None
    x, y = widen(source), widen(result)
    with np.errstate(all="ignore"):
        fits = (n for n, f in FUNCTIONS.items() if _suits(f, x, y) and is_near(y, f(x), limit))
        return next(fits, None)
