"""Pairs the tensors of two calls. Zipping them would compare unrelated ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from pytest_accuracy.numerics.difference import mask_pattern, masked_positions, sampled_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import Fusion, Layout, Shape, layouts
from pytest_accuracy.traces.calls import Call, End, Slot

T = TypeVar("T")


@dataclass(frozen=True)
class TensorMatch:
    """What the baseline has in the place of one of the target's tensors."""

    slots: tuple[Slot, ...]
    fusion: Fusion | None = None
    axis: int = -1
    layout: Layout | None = None

    @property
    def dtype(self) -> str:
        return self.slots[0].value.dtype

    @property
    def shape(self) -> Shape:
        if self.layout:
            return self.layout.shape
        shape = list(self.slots[0].value.shape)
        if self.fusion:
            sizes, part = self.fusion.sizes, self.fusion.part
            shape[self.axis] = sum(sizes) if part is None else sizes[part]
        return tuple(shape)

    def read(self) -> Array:
        arrays = [slot.value.read() for slot in self.slots]
        array = self.fusion.apply(arrays, self.axis) if self.fusion else arrays[0]
        return self.layout.apply(array) if self.layout else array


def tensor_matches(
    calls: list[Call], end: End, fusion: Fusion | None = None
) -> dict[str, TensorMatch]:
    if fusion is None or end == "input":
        return {name: TensorMatch((Slot(calls[0], end, name),)) for name in calls[0].values(end)}
    slots = tuple(Slot(call, end, name) for call in calls for name in list(call.outputs)[:1])
    sizes = fusion.sizes if fusion.part is None else (sum(fusion.sizes),)
    for axis in (-1, 1):  # A dense layer's features, or a convolution's channels.
        shapes = [list(slot.value.shape) for slot in slots]
        found = tuple(shape.pop(axis) for shape in shapes if len(shape) > max(axis, 0))
        if found == sizes and all(shape == shapes[0] for shape in shapes):
            return {"": TensorMatch(slots, fusion, axis)}
    return {}


def arrange(match: TensorMatch, actual: Array, near: float) -> TensorMatch | None:
    """In the target's layout: the one in which the values agree, or else the only likely one."""
    if match.shape == actual.shape:
        return match
    options = list(layouts(match.shape, actual.shape))
    if len(options) > 1:
        expected = match.read()
        fitting = [each for each in options if sampled_error(each.apply(expected), actual) <= near]
        options = fitting or (options if options[0].axes is None else [])
    return replace(match, layout=options[0]) if options else None


def agrees(match: TensorMatch, actual: Array, near: float) -> bool:
    arranged = arrange(match, actual, near)
    return arranged is not None and sampled_error(arranged.read(), actual) <= near


def match_slots(
    actual: Mapping[str, Array], expected: Mapping[str, TensorMatch], near: float, is_final: bool
) -> dict[str, TensorMatch]:
    """By name, value, then shape. A counterpart of another shape marks where shapes part.

    The model's own outputs (`is_final`) are held to their layout and order.
    """
    matched: dict[str, TensorMatch] = {}
    left = dict(expected)
    if bool(_packed(actual)) != bool(_packed(expected)) and not is_final:
        actual, left = _without_sequence(actual), _without_sequence(expected)

    def fitted(ours: str, theirs: str) -> TensorMatch | None:
        if not is_final:
            return arrange(left[theirs], actual[ours], near)
        return left[theirs] if left[theirs].shape == actual[ours].shape else None

    def take(accepts: Callable[[str, str], object], any_shape: bool = False) -> None:
        for ours in (name for name in actual if name not in matched):
            for theirs in left:
                if accepts(ours, theirs) and ((found := fitted(ours, theirs)) or any_shape):
                    matched[ours] = found or left[theirs]
                    del left[theirs]
                    break

    def same_kind(ours: str, theirs: str) -> bool:
        return is_float(actual[ours].dtype.name) == is_float(left[theirs].dtype)

    def same_name(ours: str, theirs: str) -> bool:
        # Positions shift when one side returns more, so they count only in equal containers.
        return ours == theirs and (not ours[:1].isdigit() or actual.keys() == expected.keys())

    def same_value(ours: str, theirs: str) -> bool:
        return bool(fitted(ours, theirs)) and agrees(left[theirs], actual[ours], near)

    def in_order(ours: str, theirs: str) -> bool:
        """Two results in each other's place in a tuple are a fault, not another order."""
        if not (is_final and ours[:1].isdigit() and theirs[:1].isdigit()):
            return True
        mine, others = list(actual), list(expected)
        return all(
            (mine.index(name) < mine.index(ours))
            == (others.index(found.slots[0].name) < others.index(theirs))
            for name, found in matched.items()
            if actual[name].shape == actual[ours].shape
        )

    take(lambda ours, theirs: same_name(ours, theirs) and (same_kind(ours, theirs) or is_final))
    take(lambda ours, theirs: same_value(ours, theirs) and in_order(ours, theirs))
    take(lambda ours, theirs: same_kind(ours, theirs) and in_order(ours, theirs))
    if is_final:
        take(same_name, any_shape=True)
        if not matched or len(actual) - len(matched) == len(left):
            take(in_order, any_shape=True)
    else:
        firsts = (*list(actual)[:1], *list(expected)[:1])
        take(
            lambda ours, theirs: (ours, theirs) == firsts and same_kind(ours, theirs),
            any_shape=True,
        )
    return matched


def _packed(tensors: Mapping[str, object]) -> set[str]:
    """The parts of torch's PackedSequence, whose rows are in an order of their own."""
    stems = tuple(
        name.removesuffix("batch_sizes") for name in tensors if name.endswith(".batch_sizes")
    )
    return {name for name in tensors if name.startswith(stems)}


def _without_sequence(tensors: Mapping[str, T]) -> dict[str, T]:
    """On the side that does not pack it, the sequence stands first."""
    sequence = _packed(tensors) or list(tensors)[:1]
    return {name: tensor for name, tensor in tensors.items() if name not in sequence}


def is_other_form_of_mask(expected: Array, actual: Array) -> bool:
    """The same places marked with other values, as 1 and 0 against 0 and -1e4.

    A mask to multiply by is never one to add, whichever places it marks.
    """
    for added, factor in ((expected, actual), (actual, expected)):
        if _is_additive_mask(added) and factor.any() and np.isin(factor, (0, 1)).all():
            return True
    ours = mask_pattern(actual)
    theirs = None if ours is None or expected.shape != actual.shape else mask_pattern(expected)
    if ours is None or theirs is None:
        return False
    other_values = (expected.min(), expected.max()) != (actual.min(), actual.max())
    return other_values and (np.array_equal(ours, theirs) or np.array_equal(ours, ~theirs))


def _is_additive_mask(array: Array) -> bool:
    return (
        mask_pattern(array) is not None and not array.max() and bool(masked_positions(array).any())
    )
