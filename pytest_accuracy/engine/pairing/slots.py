"""Pairs the tensors of two calls. Zipping them would compare unrelated ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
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
    window: tuple[slice, ...] | None = None
    """Where the target's tensor is a longer cache: the part of it that the baseline has too."""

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
        return self.arranged([slot.value.read() for slot in self.slots])

    def arranged(self, arrays: Sequence[Array]) -> Array:
        """One array for each of the slots, laid out as the target's tensor."""
        array = self.fusion.apply(arrays, self.axis) if self.fusion else arrays[0]
        return self.layout.apply(array) if self.layout else array

    def as_baselines(self, actual: Array) -> list[Array]:
        """The reverse of `arranged`. What the target's tensor lacks keeps the baseline's value."""
        if not (self.fusion or self.layout):
            return [actual]
        arrays = [slot.value.read() for slot in self.slots]
        ends = list(accumulate(each.size for each in arrays))
        numbers = [
            np.arange(end - a.size, end).reshape(a.shape)
            for a, end in zip(arrays, ends, strict=True)
        ]
        flat = np.concatenate([each.reshape(-1) for each in arrays])
        flat[self.arranged(numbers)] = actual
        return [flat[each] for each in numbers]

    def within(self, actual: Array) -> Array:
        return actual[self.window] if self.window and actual.ndim >= len(self.window) else actual


def tensor_matches(
    calls: list[Call], end: End, fusion: Fusion | None = None
) -> dict[str, TensorMatch]:
    if fusion is None or end == "input":
        call = calls[0 if end == "input" else -1]
        return {name: TensorMatch((Slot(call, end, name),)) for name in call.values(end)}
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
    """Pairs by name, then by value, then by shape. What is left may get a match of another shape,
    which marks the place where the shapes diverge.

    The model's own outputs (`is_final`) are held to their layout and order.
    """
    matched: dict[str, TensorMatch] = {}
    left = dict(expected)
    if bool(_packed(actual)) != bool(_packed(expected)) and not is_final:
        actual, left = _without_sequence(actual), _without_sequence(expected)

    def fitted(target: str, baseline: str) -> TensorMatch | None:
        if not is_final:
            return arrange(left[baseline], actual[target], near)
        return left[baseline] if left[baseline].shape == actual[target].shape else None

    def take(accepts: Callable[[str, str], object], any_shape: bool = False) -> None:
        for target in (name for name in actual if name not in matched):
            for baseline in left:
                if accepts(target, baseline) and ((found := fitted(target, baseline)) or any_shape):
                    matched[target] = found or left[baseline]
                    del left[baseline]
                    break

    def same_kind(target: str, baseline: str) -> bool:
        return is_float(actual[target].dtype.name) == is_float(left[baseline].dtype)

    def same_name(target: str, baseline: str) -> bool:
        # Positions shift when one side returns more, so they count only in equal containers.
        return target == baseline and (not target[:1].isdigit() or actual.keys() == expected.keys())

    def same_value(target: str, baseline: str) -> bool:
        return bool(fitted(target, baseline)) and agrees(left[baseline], actual[target], near)

    def in_order(target: str, baseline: str) -> bool:
        """Two results in each other's place in a tuple are a fault, not another order."""
        if not (is_final and target[:1].isdigit() and baseline[:1].isdigit()):
            return True
        actual_at, expected_at = list(actual).index, list(expected).index
        return all(
            (actual_at(name) < actual_at(target))
            == (expected_at(found.slots[0].name) < expected_at(baseline))
            for name, found in matched.items()
            if actual[name].shape == actual[target].shape
        )

    take(lambda *pair: same_name(*pair) and (same_kind(*pair) or is_final))
    take(lambda *pair: same_value(*pair) and in_order(*pair))
    take(lambda *pair: same_kind(*pair) and in_order(*pair))
    if is_final:
        take(same_name, any_shape=True)
        if not matched or len(actual) - len(matched) == len(left):
            take(in_order, any_shape=True)
    else:
        firsts = (*list(actual)[:1], *list(expected)[:1])
        take(lambda *pair: pair == firsts and same_kind(*pair), any_shape=True)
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

    An additive mask and a mask of 0 and 1 always count as that, whichever places they mark.
    """
    for added, factor in ((expected, actual), (actual, expected)):
        if _is_additive_mask(added) and factor.any() and np.isin(factor, (0, 1)).all():
            return True
    marked = mask_pattern(actual)
    wanted = None if marked is None or expected.shape != actual.shape else mask_pattern(expected)
    if marked is None or wanted is None:
        return False
    other_values = (expected.min(), expected.max()) != (actual.min(), actual.max())
    return other_values and (np.array_equal(marked, wanted) or np.array_equal(marked, ~wanted))


def _is_additive_mask(array: Array) -> bool:
    return (
        mask_pattern(array) is not None and not array.max() and bool(masked_positions(array).any())
    )
