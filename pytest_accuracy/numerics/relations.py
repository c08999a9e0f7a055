"""Finds a simple law by which a wrong array follows from the right one.

Each law has few parameters, or none, so one that fits every element is evidence.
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
    """Completes "To mend it, ..."."""
    error: float
    """What is left when the law is taken into account."""
    undone: Array | None = field(default=None, compare=False)
    """The wrong array with the relation undone, where that can be computed."""


Law = tuple[str, str, str, Array]
"""A kind, its words, how to undo it, and the wrong array with the law undone."""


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
        for kind, words, undo, mended in _laws(right, wrong, known or {}):
            if is_near(right, mended, limit):
                return Relation(kind, words, undo, relative_error(right, mended), mended)
        return _reordered(right, wrong, limit) or _displaced(right, wrong, limit)


def _rounded(expected: Array, actual: Array, limit: float) -> Relation | None:
    if expected.shape != actual.shape or not is_float(expected.dtype.name):
        return None
    for name in ("bfloat16", "float16", "float32"):
        if rounding(name) > rounding(expected.dtype.name):
            narrow = dtype_named(name)
            is_on_grid = np.array_equal(widen(actual.astype(narrow)), widen(actual))
            error = relative_error(widen(expected.astype(narrow)), widen(actual))
            if is_on_grid and error <= max(limit, rounding(name) / 4):
                words = say("numerics.rounded_through", name=name)
                return Relation(
                    f"rounded_{name}",
                    words,
                    say("numerics.keep_dtype", dtype=expected.dtype),
                    error,
                )
    return None


def _laws(right: Array, wrong: Array, known: Mapping[str, Array]) -> Iterator[Law]:
    if right.shape == wrong.shape:
        yield from _affine(right, wrong)
    yield from _moved(right, wrong)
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
        words = say("numerics.scaled_by_row")
        yield (
            "per_row",
            words,
            say("numerics.normalise_rows"),
            wrong * np.nan_to_num(factors),
        )
    yield from _per_channel(right, wrong)


def _suits(function: Callable[[Array], Array], source: Array, result: Array) -> bool:
    """Tries a few rows first, since most functions will not fit."""
    few, wanted = (each.reshape(-1, each.shape[-1])[:8] for each in (source, result))
    # On a mask's two values, many functions fit by chance.
    return np.unique(few).size >= FEWEST_ELEMENTS and relative_error(wanted, function(few)) < 1e-2


def _affine(right: Array, wrong: Array) -> Iterator[Law]:
    usable = np.isfinite(right) & np.isfinite(wrong)
    usable &= ~(masked_positions(right) & masked_positions(wrong))
    x, y = right[usable], wrong[usable]
    if x.size < FEWEST_ELEMENTS or not x.any():
        return
    scale, shift = float((x * y).sum() / (x * x).sum()), float((y - x).mean())
    if scale:
        words = say(
            "numerics.scaled", format=format(scale, ".4g" if abs(scale - 1) > 0.01 else ".7g")
        )
        yield (
            "scaled",
            words,
            say("numerics.multiply_by", scale=1 / scale),
            np.where(usable, wrong / scale, wrong),
        )
    words = say("numerics.shifted", shift=shift)
    yield (
        "shifted",
        words,
        say("numerics.subtract_number" if shift > 0 else "numerics.add_number", amount=abs(shift)),
        wrong - shift,
    )
    if x.var() and (slope := float(((x - x.mean()) * y).mean() / x.var())):
        offset = float(y.mean() - slope * x.mean())
        words = say("numerics.scaled_and_shifted", slope=slope, offset=offset)
        undo = say("numerics.subtract_and_divide", offset=offset, slope=slope)
        yield "affine", words, undo, (wrong - offset) / slope


def _clipped(right: Array, wrong: Array) -> Iterator[Law]:
    low, high = right.min(), right.max()
    bounds = [f"min={low:.6g}"] * bool(wrong.min() < low < high)
    bounds += [f"max={high:.6g}"] * bool(wrong.max() > high > low)
    is_inside = (low < right) & (right < high)
    if bounds and bounds != ["min=0"] and is_inside.sum() >= FEWEST_ELEMENTS:
        words = say("numerics.not_clipped", bounds=", ".join(bounds))
        yield (
            "clip_missing",
            words,
            say("numerics.clip", bounds=", ".join(bounds)),
            wrong.clip(low, high),
        )


def _displaced(right: Array, wrong: Array, limit: float) -> Relation | None:
    """Slid along an axis, with other values coming in at the edge."""
    for axis, size in enumerate(right.shape if right.shape == wrong.shape else ()):
        x, y = (np.moveaxis(each, axis, 0) for each in (right, wrong))
        for step in (each for each in (1, -1, 2, -2, 3, -3) if 2 * abs(each) < size):
            kept, moved = (x[:-step], y[step:]) if step > 0 else (x[-step:], y[:step])
            if np.unique(kept.flat[:256]).size >= FEWEST_ELEMENTS and is_near(kept, moved, limit):
                way = "later" if step > 0 else "earlier"
                words = say("numerics.displaced", step=abs(step), way=way, axis=axis)
                undo = say("numerics.shift_back", back=-step, axis=axis)
                return Relation(f"displaced_{axis}", words, undo, relative_error(kept, moved))
    return None


def _moved(right: Array, wrong: Array) -> Iterator[Law]:
    if not _same_values(right, wrong, 1e-3):
        return
    for axis, size in enumerate(wrong.shape if right.shape == wrong.shape else ()):
        words = say("numerics.flipped", axis=axis)
        words += say("numerics.like_bgr") if size == 3 else ""
        yield "flipped", words, say("numerics.do_not_flip", axis=axis), np.flip(wrong, axis)
        for shift in {1, -1, 2, -2, size // 2} if size > 2 else ():
            words = say("numerics.rolled", shift=shift, axis=axis)
            yield (
                "rolled",
                words,
                say("numerics.roll", back=-shift),
                np.roll(wrong, -shift, axis),
            )
    for pair in combinations(range(wrong.ndim), 2) if right.shape == wrong.shape else ():
        words = say("numerics.flipped_twice", pair=pair)
        yield "flipped", words, say("numerics.flip_axes", pair=pair), np.flip(wrong, pair)
        for shift in (1, -1, 2, -2, 3, -3, 4, -4) if pair[1] == pair[0] + 1 else ():
            words = say("numerics.rolled_twice", shift=shift, pair=pair)
            yield (
                "rolled",
                words,
                say("numerics.roll", back=-shift),
                np.roll(wrong, (-shift, -shift), pair),
            )
    for axes in list(permutations(range(wrong.ndim)))[1:] if wrong.ndim <= HIGHEST_RANK else ():
        if tuple(wrong.shape[axis] for axis in axes) == right.shape:
            moved = [axis for axis, source in enumerate(axes) if axis != source]
            how = (
                say("numerics.axes_swapped", moved=moved[0], other_moved=moved[1])
                if len(moved) == 2
                else say("numerics.axes", axes=axes)
            )
            words = say("numerics.transposed", how=how)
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
    for axis in range(right.ndim) if right.shape == wrong.shape else ():
        if is_near(np.sort(right, axis), np.sort(wrong, axis), limit):
            words = say("numerics.permuted_along", axis=axis)
            return Relation(
                f"reordered_{axis}", words, say("numerics.restore_order", axis=axis), error
            )
    words = say("numerics.permuted")
    return Relation("reordered", words, say("numerics.transpose_before_reshape"), error)


def _broadcasts(other: Array, like: Array) -> bool:
    sizes = zip(other.shape[::-1], like.shape[::-1], strict=False)
    return other.size > 1 and other.ndim <= like.ndim and all(a in (1, b) for a, b in sizes)


def _with_other(wrong: Array, name: str, other: Array) -> Iterator[Law]:
    words = say("numerics.term_missing", name=name)
    yield "term_missing", words, say("numerics.add", name=name), wrong + other
    words = say("numerics.term_extra", name=name)
    yield "term_extra", words, say("numerics.do_not_add", name=name), wrong - other
    words = say("numerics.factor_missing", name=name)
    yield "factor_missing", words, say("numerics.multiply_with", name=name), wrong * other


def _per_channel(right: Array, wrong: Array) -> Iterator[Law]:
    for axis, size in enumerate(right.shape):
        if 1 < size <= right.size // 16:
            others = tuple(each for each in range(right.ndim) if each != axis)
            x, y = (each - each.mean(others, keepdims=True) for each in (right, wrong))
            slope = (x * y).sum(others, keepdims=True) / (x * x).sum(others, keepdims=True)
            how = "shifted" if np.allclose(slope, 1, 1e-4) else say("numerics.both_ways")
            how = "scaled" if np.allclose(slope * right, wrong, 1e-4, 1e-6) else how
            words = say("numerics.per_channel", how=how, axis=axis)
            undo = say("numerics.use_baselines_scale")
            yield "per_channel", words, undo, y / slope + right.mean(others, keepdims=True)


def function_between(source: Array, result: Array, limit: float) -> str | None:
    """The name of a known function that turns one array into the other."""
    if source.shape != result.shape or source.size < FEWEST_ELEMENTS:
        return None
    x, y = widen(source), widen(result)
    with np.errstate(all="ignore"):
        fits = (n for n, f in FUNCTIONS.items() if _suits(f, x, y) and is_near(y, f(x), limit))
        return next(fits, None)
