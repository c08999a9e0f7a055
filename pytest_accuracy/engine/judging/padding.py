"""Finds by experiment which elements of the baseline's tensors stand at padded positions.

The inputs are changed where the mask has one of its values, and then where it has the other. An
axis holds the positions only if what changed at the padding stayed there. Its length is no proof.
Where nothing changed, it is the axis that gets shorter with the inputs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import permutations

import numpy as np

from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import mask_pattern, masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import Shape
from pytest_accuracy.numerics.thresholds import PADDING_MOVES
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.calls import Call, End, Key, Padding, Slot, scopes_of, slots_in_order
from pytest_accuracy.traces.runner import Ability, ForwardRunner, Observer, Replacement, Seen

USUAL_NAME = "attention_mask"
MOST_AXES = 3
OF_DECODER = re.compile(r"decoder|tgt|target|label", re.IGNORECASE)
"""An encoder's mask says nothing of a decoder's tokens, even where they are as many. No experiment
on these inputs shows that, since a causal decoder keeps any change at its end to itself."""


def input_named(padding: str | None, root: Call) -> str | None:
    """The mask may be an item of a dictionary that is passed as one argument."""
    wanted = USUAL_NAME if padding == "auto" else padding
    return next((n for n in root.inputs if wanted in (n, n.rpartition(".")[2])), None)


def mask_named(padding: str | None, found: Measurement) -> str | None:
    """The baseline's name for the mask. The user may have given the target's."""
    baseline, target = found.sides.baseline.calls[0], found.calls[0]
    if name := input_named(padding, baseline):
        return name
    if own := input_named(padding, target):
        boundary = found.boundaries.get(Slot(target, "input", own))
        return boundary.match.slots[0].name if boundary else None
    if padding not in ("auto", USUAL_NAME, None):
        names = ", ".join(dict.fromkeys([*baseline.inputs, *target.inputs]))
        raise CannotCheck(say("engine.no_such_mask", name=padding, names=names))
    return None


def find_padding(baseline: ForwardRunner, name: str, settings: Settings) -> Padding | None:
    """None if the mask marks nothing, or if no tensor keeps its padding to itself."""
    if not baseline.can(Ability.ISOLATE):
        stored = baseline.trace.padding
        return stored if stored and stored.places and stored.mask == name else None
    mask = baseline.calls[0].inputs[name].read()
    high = mask_pattern(mask.reshape([size for size in mask.shape if size != 1] or [1]))
    if high is None or high.ndim > MOST_AXES:
        return None
    settings.progress(say("engine.finding_padding"))
    # torch's key_padding_mask is True at the padding. Nearly every other mask is 0 or -inf there.
    marks_padding = "pad" in name.lower() and not masked_positions(mask).any()
    padded = high if marks_padding else ~high
    moved = [_Moved(baseline, name, each) for each in (padded, ~padded)]
    if any(each.has_failed for each in moved):
        return None
    usual, inverted = _places(baseline, *moved), _places(baseline, *moved[::-1])
    # Real tokens reach padded positions, and padding reaches no real one.
    leaks = [
        len(each.elements.keys() - found.keys())
        for each, found in zip(moved, (usual, inverted), strict=True)
    ]
    places = usual
    if leaks[1] < leaks[0] and USUAL_NAME not in name:
        places, moved = inverted, moved[::-1]
    places = _behind_zeros(baseline, name, moved[0], moved[1], places.keys()) | places
    return Padding(name, places, {}) if places else None


def _places(baseline: ForwardRunner, by_padding: _Moved, by_the_rest: _Moved) -> dict[Key, Array]:
    found = {}
    for slot in slots_in_order(baseline.calls[0]):
        if slot.call.parent is None and slot.end == "input":
            continue
        options = (each for marks in by_padding.marks for each in _placed(marks, slot.value.shape))
        if (moved := by_padding.where(slot)) is not None:
            fitting = (each for each in options if not (moved & ~each).any())
        elif (others := by_the_rest.where(slot)) is not None:
            # A fused attention returns zeros at the padding, which then move with nothing.
            fitting = (each for each in options if not (others & each).any())
        else:
            continue
        if (place := next(fitting, None)) is not None:
            found[slot.key] = place
    return found


def _behind_zeros(
    baseline: ForwardRunner, mask: str, by_padding: _Moved, by_the_rest: _Moved, known: Set[Key]
) -> dict[Key, Array]:
    """Behind a layer that zeroes the padding nothing moves with it, and a convolution or a
    recurrence may then fill it from the real positions.
    """
    padded, found = by_padding.marks[0], {}
    settled = known | by_padding.elements.keys()
    slots = (s for s in slots_in_order(baseline.calls[0]) if scopes_of(s) and s.key not in settled)
    options = {slot: list(_placed(padded, slot.value.shape)) for slot in slots}
    if not any(options.values()) or padded.shape[-1] < 3:
        return {}
    shapes = _Shortened(baseline, mask, padded.shape).shapes
    for slot, places in options.items():
        shorter = list(_placed(padded[..., :-1], shapes.get(slot.key, ())))
        moved = by_the_rest.where(slot)
        fitting = [
            place
            for place in places
            if any(_is_cut_from(each, place) for each in shorter)
            and _holds_results(slot.value, place, moved)
        ]
        if len(fitting) == 1 or (fitting and not slot.is_final):
            found[slot.key] = fitting[0]
    return found


def _holds_results(value: Value, place: Array, moved: Array | None) -> bool:
    """Whether the real positions hold what is computed from the inputs, unlike a returned mask."""
    if is_float(value.dtype):
        # A position that depends on no real input is padding, which then stands elsewhere.
        return moved is not None and bool((place | moved.any(_ones(place), keepdims=True)).all())
    # An argmax need not move with its scores.
    is_set = value.read() != 0
    return moved is not None or len(np.unique(is_set == place)) > 1


def _ones(place: Array) -> tuple[int, ...]:
    return tuple(axis for axis, size in enumerate(place.shape) if size == 1)


def _is_cut_from(shorter: Array, place: Array) -> bool:
    if shorter.ndim != place.ndim or _ones(shorter) != _ones(place):
        return False
    is_merged = place.ndim - len(_ones(place)) == 1
    return is_merged or np.array_equal(place[tuple(map(slice, shorter.shape))], shorter)


def _inputs_under(mask: str, inputs: Iterable[str]) -> list[str]:
    names = [name for name in inputs if name != mask]
    is_decoders = bool(OF_DECODER.search(mask))
    return [name for name in names if bool(OF_DECODER.search(name)) == is_decoders] or names


def _placed(marks: Array, shape: Shape) -> Iterator[Array]:
    """Each way to lay the mask's axes along a tensor's, so that it broadcasts to the tensor."""

    def along(array: Array, axes: tuple[int, ...]) -> Array:
        sizes = dict(zip(axes, array.shape, strict=True))
        return array.transpose(np.argsort(axes)).reshape(
            [sizes.get(at, 1) for at in range(len(shape))]
        )

    forms = [marks]
    if marks.ndim > 1:  # The batch may be merged with the positions, or with the heads.
        forms += [marks.reshape(-1), marks.T.reshape(-1)]
        if len(shape) == 3 and shape[0] > len(marks) and shape[0] % len(marks) == 0:
            forms.append(marks.repeat(shape[0] // len(marks), 0))
    for form in forms:
        for axes in permutations(range(len(shape)), form.ndim):
            if tuple(shape[axis] for axis in axes) == form.shape:
                yield along(form, axes)


class _Shortened(Observer):
    """Making one runs the baseline without the last position, as far as it gets."""

    def __init__(self, baseline: ForwardRunner, mask: str, shape: Shape) -> None:
        super().__init__()
        self.shapes: dict[Key, Shape] = {}
        self._mask, self._is_last = mask, np.indices(shape)[-1] == shape[-1] - 1
        baseline.run(self)

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        if call.parent is None and end == "input":
            names = [self._mask, *_inputs_under(self._mask, tensors)]
            return {name: Replacement(self._cut(tensors[name].array)) for name in names}
        self.shapes |= {Slot(call, end, n).key: each.array.shape for n, each in tensors.items()}
        return {}

    def _cut(self, array: Array) -> Array:
        place = next(_placed(self._is_last, array.shape), np.zeros((), bool))
        for axis in range(place.ndim):
            is_last = np.moveaxis(place, axis, 0).reshape(place.shape[axis], -1).all(1)
            array = array.compress(~is_last, axis) if is_last.any() else array
        return array.copy()


class _Moved(Observer):
    """Making one runs the baseline with other inputs at the marked positions."""

    def __init__(self, baseline: ForwardRunner, mask: str, marks: Array) -> None:
        super().__init__()
        self.marks = [marks]
        """With a cache the mask is longer than the inputs, and then its end is here too."""
        self.elements: dict[Key, Array] = {}
        """Those that moved, as packed bits, for each tensor in which some did."""
        self._mask, self._is_changed = mask, False
        self._values = {slot.key: slot.value for slot in slots_in_order(baseline.calls[0])}
        self.has_failed = bool(baseline.run(self).crash) or not self._is_changed

    def where(self, slot: Slot) -> Array | None:
        if (bits := self.elements.get(slot.key)) is None:
            return None
        shape = slot.value.shape
        return np.unpackbits(bits, count=int(np.prod(shape))).astype(bool).reshape(shape)

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        if call.parent is None and end == "input":
            others = {n: self._other(tensors[n].array) for n in _inputs_under(self._mask, tensors)}
            return {name: Replacement(array) for name, array in others.items() if array is not None}
        for name, tensor in tensors.items():
            value = self._values.get(key := Slot(call, end, name).key)
            if (
                value
                and value.shape == tensor.array.shape
                and (moved := _moved(value.read(), tensor.array)).any()
            ):
                self.elements[key] = np.packbits(moved)
        return {}

    def _other(self, array: Array) -> Array | None:
        """Ids are exchanged among themselves, so that they stay within the vocabulary."""
        marks = self.marks[0]
        place = next(_placed(marks, array.shape), None)
        is_ids = array.dtype.kind in "iu" and array.ndim == marks.ndim == 2
        if place is None and is_ids and array.shape[1] < marks.shape[1]:
            self.marks.append(marks[:, -array.shape[1] :])
            place = next(_placed(self.marks[-1], array.shape), None)
        is_mask = mask_pattern(array) is not None and (array.dtype == bool or array.max() <= 1)
        if place is None or is_mask:
            return None
        self._is_changed = True
        if is_float(array.dtype.name):
            noise = np.random.default_rng(0).standard_normal(array.shape)
            finite = array[np.isfinite(array)].astype(complex)
            other = np.nan_to_num(array) + np.abs(noise) * (float(finite.std()) or 1.0) / 2
        else:
            ids = np.unique(array)[-2:]
            other = np.where(array == ids[-1], ids[0], ids[-1])
        return np.where(place, other, array).astype(array.dtype)


def _moved(before: Array, now: Array) -> Array:
    if not is_float(before.dtype.name):
        return np.asarray(before != now)
    with np.errstate(all="ignore"):
        sizes = np.abs(before[np.isfinite(before) & ~masked_positions(before.real)]).astype(
            np.float32
        )
        # A low quantile, since a large column must not hide that a small one has moved.
        typical = float(np.quantile(sizes[sizes > 0], 0.1)) if sizes.any() else 0.0
        is_near = np.abs(now - before) <= PADDING_MOVES * (typical + np.abs(before))
        return np.asarray(~(is_near | (now == before) | ((now != now) & (before != before))))
