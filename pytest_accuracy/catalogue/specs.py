"""What an operator's input may look like."""

from __future__ import annotations

import re

from msgspec import Struct

from pytest_accuracy.traces.operands import Axis

SHAPE_FAMILIES = ("broadcast", "scalar", "empty", "long", "strided")
VALUE_FAMILIES = ("tiny", "wide", "large", "offset", "ties", "kinks", "zeros", "nan", "inf")
FLOATS = ("float32", "float16", "bfloat16", "float64")
DTYPES = (*FLOATS, "int64", "int32", "int16", "int8", "uint8", "bool")
ANY_AXES = "..."
MOST_AXES = 8
_AXIS = re.compile(r"(?:([1-9]\d?)\*)?([A-Za-z_]\w*)(?:\+(\d{1,3}))?|(\d{1,6})", re.ASCII)


class Spec(Struct, frozen=True, forbid_unknown_fields=True):
    """Stands in for an array, and has `accuracy.operator` generate many."""

    shape: str | tuple[int, ...] = ANY_AXES
    """Such as "... n", "b 4*c h+2 3" or (2, 3). A name has one size in all inputs."""
    low: float | None = None
    high: float | str | None = None
    """Integers stay below it, and it may be the name of a size."""
    dtype: str | None = None
    """Left out, the input takes each floating type in turn."""
    broadcast: bool = False
    gradient: bool = True
    without: tuple[str, ...] = ()
    """The families of inputs to leave out, such as "nan"."""

    def __post_init__(self) -> None:
        self.axes()
        if self.dtype not in (None, *DTYPES):
            raise ValueError(f"dtype={self.dtype!r} is not one of {', '.join(DTYPES)}")
        families = (*SHAPE_FAMILIES, *VALUE_FAMILIES)
        if not set(self.without) <= set(families):
            raise ValueError(f"without={self.without!r} must list some of {', '.join(families)}")
        if not isinstance(self.low, int | float | None):
            raise ValueError(f"low={self.low!r} must be a number")
        bounds = [bound for bound in (self.low, self.high) if isinstance(bound, int | float)]
        if not all(abs(bound) < 1e18 for bound in bounds) or sorted(set(bounds)) != bounds:
            raise ValueError(f"low={self.low} and high={self.high} must be finite, and in order")

    def axes(self) -> list[Axis]:
        text = self.shape if isinstance(self.shape, str) else " ".join(map(str, self.shape))
        words = re.sub(r"\s*([*+])\s*", r"\1", text).replace(",", " ").split()
        if len(words) > MOST_AXES or words.count(ANY_AXES) > 1:
            raise ValueError(f"The shape {text!r} may have {MOST_AXES} axes, and one '...'")
        return [_axis(word, text) for word in words]


def _axis(word: str, shape: str) -> Axis:
    if word == ANY_AXES:
        return Axis(ANY_AXES)
    if not (match := _AXIS.fullmatch(word)):
        raise ValueError(f"{word!r} in the shape {shape!r} is not like 'n', '3', '2*n+1' or '...'")
    times, name, plus, fixed = match.groups()
    return Axis(name, int(times or 1), int(plus or fixed or 0))
