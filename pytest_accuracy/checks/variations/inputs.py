"""What each array of an example stands for, which says how it may be varied."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from pytest_accuracy.catalogue.specs import Spec
from pytest_accuracy.engine.judging.padding import OF_DECODER
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.traces.calls import Call

Role = Literal[
    "values", "ids", "labels", "integers", "positions", "lengths", "mask", "triangle", "filled",
    "fixed",
]  # fmt: skip
FOLLOWERS = ("positions", "lengths", "mask", "triangle", "filled")
"""These describe another input, so their sizes move only with that one's."""
SPECIAL_ID = re.compile(r"token_(id|index)$|pad\w*_(id|idx|index)$")
SMALLEST_VOCABULARY = 16
"""A smaller table holds segments or classes, among which no id is special."""
ADDITIVE_MASK = -1e9


@dataclass(eq=False)
class Input:
    name: str
    array: Array
    spec: Spec | None = None
    role: Role = "fixed"
    low: float = 0
    high: float = 0
    """Integers stay below it. In a mask, `high` marks the real positions and `low` the others."""
    length_of: tuple[Input, int] | None = None
    """For lengths, the axis whose real positions they count."""
    is_added: bool = False
    """A mask that the example lacks, and that is passed only where there is padding."""

    @property
    def is_decoders(self) -> bool:
        return bool(OF_DECODER.search(self.name))

    def allows(self, family: str) -> bool:
        """Whether its values may be made large, tiny, negative or zero."""
        spec = self.spec or Spec()
        is_bounded = spec.low is not None or spec.high is not None
        return self.role == "values" and not is_bounded and family not in spec.without


def assign_roles(
    inputs: Sequence[Input], calls: list[Call], numbers: dict[str, set[int]], mask: str | None
) -> None:
    """`calls` are the model's on the example, and `mask` is the name that the user gave one."""
    special = {n for name, values in numbers.items() if SPECIAL_ID.search(name) for n in values}
    for each in inputs:
        array, name = each.array, each.name.rpartition(".")[2].lower()
        is_integer = array.dtype.kind in "iu"
        if not array.size or not array.ndim or array.dtype.kind in "cOSUMm":
            continue
        is_named_mask = "mask" in name or mask in (each.name, name)
        rows = min(_tables_read_by(array, calls), default=0) if is_integer else 0
        if is_named_mask or array.dtype == bool or (not rows and _looks_like_mask(each, inputs)):
            _as_mask(each, name, inputs)
        elif not is_integer:
            each.role = "values"
        elif "pos" in name and (np.diff(array) >= 0).all() and array.max() < 2**20:
            each.role, each.low = "positions", int(array.min())
        elif "len" in name and array.ndim == 1 and (axis := _axis_counted(each, inputs)):
            each.role, each.length_of = "lengths", axis
        else:
            _as_integers(each, name, rows, special)


def _tables_read_by(ids: Array, calls: list[Call]) -> Iterator[int]:
    """The number of rows of each embedding that was given these very ids."""
    for call in calls:
        tables = [w.value.shape for w in call.module.weights if len(w.value.shape) == 2]
        if tables and not call.children and "embed" in call.module.type.lower():
            given = (value.read() for value in call.inputs.values() if "int" in value.dtype)
            if any(np.array_equal(each.ravel(), ids.ravel()) for each in given):
                yield tables[0][0]


def _looks_like_mask(mask: Input, inputs: Sequence[Input]) -> bool:
    """Ones and zeros, for each position of the first input."""
    array, first = mask.array, inputs[0]
    is_alike = mask is not first and array.ndim == 2 and first.array.shape[:2] == array.shape
    is_binary = is_alike and bool(np.isin(array, (0, 1)).all() and array.any(1).all())
    return is_binary and not re.search("label|target|type|segment", mask.name.lower())


def _as_mask(mask: Input, name: str, inputs: Sequence[Input]) -> None:
    array = mask.array
    values = np.unique(array.astype(np.float64)).tolist()
    if len(values) > 2:
        return
    is_square = array.ndim > 1 and array.shape[-1] == array.shape[-2] > 1
    is_batch = array.ndim == 2 and len(array) == len(inputs[0].array) and "caus" not in name
    if is_square and values[1:] and not (is_batch and "attention_mask" in name):
        below, above = array[..., -1, 0].flat[0], array[..., 0, -1].flat[0]
        if (array == np.where(np.tri(array.shape[-1], dtype=bool), below, above)).all():
            mask.role, mask.high, mask.low = "triangle", float(below), float(above)
            return
    is_per_position = array.ndim > 1 and array.size == array.shape[0] * array.shape[-1]
    if not is_per_position or re.search("head|masked", name):
        mask.role, mask.high = "fixed" if values[1:] else "filled", values[0]
        return
    rows = array.reshape(len(array), -1).astype(np.float64)
    full = (row[0] for row in rows if (row == row[0]).all())
    # torch's key_padding_mask is True at the padding. Nearly every other mask is 0 or -inf there.
    usual = values[0] if "pad" in name and values[0] >= 0 else values[-1]
    mask.role, mask.high = "mask", float(next(full, usual))
    is_additive = is_float(array.dtype.name) and not mask.high
    lowest = -1e4 if array.dtype.itemsize == 2 else ADDITIVE_MASK
    others = (each for each in values if each != mask.high)
    mask.low = next(others, lowest if is_additive else float(not mask.high))


def _axis_counted(lengths: Input, inputs: Sequence[Input]) -> tuple[Input, int] | None:
    longest, batch = lengths.array.max(), len(lengths.array)
    alike = [each for each in inputs if each.is_decoders == lengths.is_decoders] or inputs
    axes = [
        (each, axis)
        for each in alike
        for axis, size in enumerate(each.array.shape)
        if size >= longest and batch in np.delete(each.array.shape, axis)
    ]
    return min(axes, key=lambda at: (at[0].array.shape[at[1]] != longest, not at[1]), default=None)


def _as_integers(given: Input, name: str, rows: int, special: set[int]) -> None:
    """Within the vocabulary if that is known, and else within the example's own range."""
    array, spec = given.array, given.spec or Spec()
    given.role = "labels" if "label" in name else "ids" if rows else "integers"
    used = array[array >= 0] if given.role == "labels" and array.max() >= 0 else array
    given.low, given.high = int(used.min()), int(used.max()) + 1
    if spec.high is not None and not isinstance(spec.high, str):
        given.low, given.high = int(spec.low or 0), int(spec.high)
    elif rows:
        marks = {each for each in special if 0 <= each < rows and rows >= SMALLEST_VOCABULARY}
        before, after = max(pairwise([-1, *sorted(marks), rows]), key=lambda at: at[1] - at[0])
        given.low, given.high = before + 1, after
