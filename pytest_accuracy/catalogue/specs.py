"""What an operator's input may look like."""

from __future__ import annotations

import re

from msgspec import Struct

from pytest_accuracy.messages import say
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
            raise ValueError(say("catalogue.bad_dtype", dtype=self.dtype, dtypes=", ".join(DTYPES)))
        families = (*SHAPE_FAMILIES, *VALUE_FAMILIES)
        if not set(self.without) <= set(families):
            listed = ", ".join(families)
            raise ValueError(say("catalogue.bad_without", without=self.without, families=listed))
        if not isinstance(self.low, int | float | None):
            raise ValueError(say("catalogue.low_not_a_number", low=self.low))
        bounds = [bound for bound in (self.low, self.high) if isinstance(bound, int | float)]
        if not all(abs(bound) < 1e18 for bound in bounds) or sorted(set(bounds)) != bounds:
            raise ValueError(say("catalogue.bad_range", low=self.low, high=self.high))

    def axes(self) -> list[Axis]:
        text = self.shape if isinstance(self.shape, str) else " ".join(map(str, self.shape))
        words = re.sub(r"\s*([*+])\s*", r"\1", text).replace(",", " ").split()
        if len(words) > MOST_AXES or words.count(ANY_AXES) > 1:
            raise ValueError(say("catalogue.too_many_axes", text=text, most_axes=MOST_AXES))
        return [_axis(word, text) for word in words]


def _axis(word: str, shape: str) -> Axis:
    if word == ANY_AXES:
        return Axis(ANY_AXES)
    if not (match := _AXIS.fullmatch(word)):
        raise ValueError(say("catalogue.bad_axis", word=word, shape=shape))
    times, name, plus, fixed = match.groups()
    return Axis(name, int(times or 1), int(plus or fixed or 0))
