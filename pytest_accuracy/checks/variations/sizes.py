"""Learns from the model which axes are free, and which of them move together.

Axes of equal size may be one size, or equal by chance. The largest group is tried first, since a
model may accept a mask that is too long, and such an input would mean nothing.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product

from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.inputs import FOLLOWERS, Input
from pytest_accuracy.checks.variations.variation import BATCH, Axis, Size, Variation
from pytest_accuracy.messages import say

MOST_GROUPS = 6
ABOUT_SIZES = re.compile(
    r"window|chunk|block_?(size|len)|position|seq|len(gth)?$|context|ctx|bucket|local|span|segment"
    r"|cache|distance|radius|frames|longest|limit|tile|table$",
    re.IGNORECASE,
)
"""The names of numbers at which a model's code may take another path."""


def free_sizes(example: Example, accepts: Callable[[Variation], bool]) -> list[Size]:
    left = [(each, axis) for each in example.inputs for axis in _movable(each)]
    found: list[Size] = []
    for anchor in sorted(left, key=lambda at: at[0].role in FOLLOWERS):
        if anchor not in left or anchor[0].role in FOLLOWERS:
            continue
        left.remove(anchor)
        groups = (_size(axes, len(found)) for axes in islice(_groups(anchor, left), MOST_GROUPS))
        if size := next((each for each in groups if _is_free(each, accepts)), None):
            left = [each for each in left if each not in size.axes]
            found.append(size)
    # As with a cache, where the mask is longer than the ids: those cannot change alone.
    loose = [e for e, axis in left if e.role == "mask" and axis == e.array.ndim - 1 > 0]
    found = [each for each in found if not any(_is_shorter(each, mask) for mask in loose)]
    for size in found:
        size.name = size.name or _name(size, found, example)
    return found


def batch_of(sizes: list[Size]) -> Size | None:
    return next((each for each in sizes if each.name in (BATCH, "b")), None)


def telling_numbers(example: Example) -> dict[int, str]:
    """Windows, chunks and maximum positions, smallest first, each with a name that it has."""
    named = ((n, name) for name, all_ in example.numbers.items() for n in all_)
    return dict(sorted(each for each in named if each[0] > 1 and ABOUT_SIZES.search(each[1])))


def _movable(given: Input) -> list[int]:
    if given.role == "fixed":
        return []
    if given.spec:
        return [at for at, axis in enumerate(given.spec.axes()) if axis.name]
    return list(range(given.array.ndim))


def _spec_name(at: Axis) -> str | None:
    return at[0].spec.axes()[at[1]].name if at[0].spec else None


def _length(at: Axis) -> int:
    return at[0].array.shape[at[1]]


def _groups(anchor: Axis, left: list[Axis]) -> Iterator[list[Axis]]:
    given, name = anchor[0], _spec_name(anchor)
    declared = [at for at in left if name and _spec_name(at) == name]
    equal = [at for at in left if _length(at) == _length(anchor) and not (name and at[0].spec)]
    own = [at for at in equal if at[0] is given]
    others = list(dict.fromkeys(each for each, _ in equal if each is not given))
    # A decoder's length is its own, even where it equals the encoder's.
    alike = [each for each in others if each.is_decoders == given.is_decoders or not anchor[1]]
    seen = []
    for inputs in (alike, others):
        choices = [_choices(anchor, [at for at in equal if at[0] is each]) for each in inputs]
        combinations = islice(product(*choices), MOST_GROUPS // 2)
        for parts, also in product(combinations, [[], own] if own else [[]]):
            if (group := [anchor, *declared, *also, *(at for p in parts for at in p)]) not in seen:
                seen.append(group)
                yield group


def _choices(anchor: Axis, axes: list[Axis]) -> list[list[Axis]]:
    """Which of one input's axes may follow the anchor, the likeliest first."""
    given, last = axes[0][0], axes[0][0].array.ndim - 1
    square = [at for at in axes if at[1] >= last - 1]
    if given.role == "triangle" and square[1:] and (anchor[1] or not axes[2:]):
        return [square]
    from_end = anchor[0].array.ndim - 1 - anchor[1]
    same = last - from_end if anchor[1] > 1 else anchor[1]
    if given.role in ("mask", "positions") and anchor[1]:
        same = last
    single = [[at] for at in sorted(axes, key=lambda at: at[1] != same)]
    both = [square] * (len(square) == 2 and bool(anchor[1]))
    is_bound = given.role in ("mask", "positions", "lengths") and _length(anchor) > 1
    return [
        *both * (given.role == "filled" and anchor[1] == 1),
        *single,
        *both,
        *[[]] * (not is_bound),
    ]


def _size(axes: list[Axis], order: int) -> Size:
    anchor = axes[0]
    size = Size(_spec_name(anchor) or "", _length(anchor), axes, order)
    if spec := anchor[0].spec:
        own = spec.axes()[anchor[1]]
        steps = {at: (at[0].spec or spec).axes()[at[1] if at[0].spec else anchor[1]] for at in axes}
        usual = (size.usual - own.plus) // own.times
        return replace(size, usual=usual, steps={at: each.times for at, each in steps.items()})
    return size


def _is_free(size: Size, accepts: Callable[[Variation], bool]) -> bool:
    """Never tried at 1, where broadcasting accepts anything."""
    numbers = [n for n in (size.usual // 2, 2 * size.usual) if n > 1]
    return any(accepts(Variation().at(size, number)) for number in numbers)


def _is_shorter(size: Size, mask: Input) -> bool:
    given, axis = size.axes[0]
    is_sequence = axis == 1 and given.role != "values" and given.is_decoders == mask.is_decoders
    return is_sequence and size.usual < mask.array.shape[-1]


def _name(size: Size, sizes: list[Size], example: Example) -> str:
    """The first axis is the batch, unless a mask shows that it holds the positions."""
    given, axis = size.axes[0]
    masked = {at for each, at in size.axes if each.role == "mask"}
    is_batch = 0 in masked if masked else not axis and given.array.ndim > 1
    taken = {each.name for each in sizes}
    name = say("variations.length")
    if is_batch:
        name = BATCH
    elif given.is_decoders and not example.inputs[0].is_decoders:
        name = say("variations.decoder_length")
    elif given.array.ndim == 4 and not masked:
        own = [at for each in sizes for owner, at in each.axes if owner is given and at]
        if (given, axis + 1) in size.axes:
            name = say("variations.side")
        elif len(own) == 2:
            name = say("variations.height" if axis == min(own) else "variations.width")
    is_clear = name not in taken and (is_batch or axis or given.array.ndim == 1 or masked)
    return name if is_clear else say("variations.axis", name=given.name, axis=axis)
