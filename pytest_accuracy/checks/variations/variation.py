"""A way to differ from the example, as data, and the inputs that it gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from pytest_accuracy.checks.variations import drawing
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.inputs import Input
from pytest_accuracy.messages import listed, say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import Shape

Axis = tuple[Input, int]
BATCH = "batch"
LARGEST_FACTOR = 1000


@dataclass(eq=False)
class Size:
    """Axes that move together. The first is the one that the others follow."""

    name: str
    usual: int
    """In the example."""
    axes: list[Axis]
    order: int = 0
    steps: Mapping[Axis, int] = field(default_factory=dict)
    """Where a Spec says that an axis is a multiple of the size."""


@dataclass(frozen=True)
class Variation:
    """The defaults give the example itself."""

    sizes: tuple[tuple[Size, int], ...] = ()
    padding: Literal["left", "right"] | None = None
    factor: float = 1
    seed: int = 0
    """With 0, an array keeps the example's values wherever it can."""
    earlier: Variation | None = None
    """A call that is made first, and whose state stays."""

    def size(self, size: Size) -> int:
        return dict(self.sizes).get(size, size.usual)

    def at(self, size: Size | None, number: int) -> Variation:
        if size is None:
            return self
        sizes = (dict(self.sizes) | {size: number}).items()
        changed = sorted((s for s in sizes if s[1] != s[0].usual), key=lambda s: s[0].order)
        return replace(self, sizes=tuple(changed))

    def __str__(self) -> str:
        parts = [size.name + f" {number}" for size, number in self.sizes]
        if self.padding:
            parts.append(say("variations.left" if self.padding == "left" else "variations.right"))
        if self.factor > 0 and self.factor != 1:
            parts.append(say("variations.times", factor=self.factor))
        elif self.factor <= 0:
            parts.append(say("variations.negative" if self.factor else "variations.zeros"))
        text = listed(parts) or say("variations.other" if self.seed else "variations.example")
        if self.earlier is None:
            return text
        if self.earlier == replace(self, earlier=None):
            return say("variations.twice", inputs=text)
        return say("variations.after", inputs=text, earlier=str(self.earlier))


def shapes_of(example: Example, variation: Variation) -> dict[Input, Shape]:
    shapes = {each: list(each.array.shape) for each in example.inputs}
    for size, number in variation.sizes:
        for given, axis in size.axes:
            shapes[given][axis] += (number - size.usual) * size.steps.get((given, axis), 1)
    return {given: tuple(shape) for given, shape in shapes.items()}


def padded_axis(example: Example) -> Axis | None:
    """The positions that padding fills. Without a mask, the pad id alone marks it."""
    marker = example.mask or next((each for each in example.inputs if each.role == "ids"), None)
    if marker is None or (marker.array.ndim < 2 and not marker.length_of):
        return None
    return marker.length_of or (marker, marker.array.ndim - 1)


def texts_of(example: Example, variation: Variation) -> dict[str, str]:
    """Source text for each array of the call."""
    shapes = shapes_of(example, variation)
    padding, texts = padding_of(example, variation), {}
    data = [each for each in example.inputs if each.role == "values"]
    # A time step or a temperature beside the data could undo its scale, so it is scaled only once.
    scaled = [e for e in data if e.array.ndim > 1 or variation.factor == LARGEST_FACTOR] or data
    for number, given in enumerate(example.inputs):
        shape, own = shapes[given], padding if _is_padded(given, example) else None
        is_new = variation.seed and given.role in ("values", "ids", "labels", "mask")
        if given.is_added and not own:
            continue
        if given.length_of and (own or variation.sizes or variation.seed):
            full = [shapes[given.length_of[0]][given.length_of[1]]] * shape[0]
            text = f"np.array({own.lengths if own else full}, {given.array.dtype.name!r})"
        elif own or is_new or shape != given.array.shape:
            text = drawing.drawn(given, shape, variation.seed * len(shapes) + number, own)
        else:
            text = drawing.variable(given)
        is_scaled = given in scaled
        texts[given.name] = drawing.scaled(text, given, shape, variation.factor if is_scaled else 1)
    return texts


def arrays_of(example: Example, variation: Variation) -> dict[str, Array]:
    own = {drawing.variable(each): each.array for each in example.inputs}
    return {n: drawing.evaluated(text, own) for n, text in texts_of(example, variation).items()}


def padding_of(example: Example, variation: Variation) -> drawing.Padding | None:
    if not (variation.padding and (padded := padded_axis(example))):
        return None
    shapes = shapes_of(example, variation)
    length, batch = shapes[padded[0]][padded[1]], shapes[example.mask or padded[0]][0]
    some = min(max(3 * length // 8, 1), length - 1)
    counts = np.resize([some, 0, min(2 * some, length - 1)], batch).tolist()
    return drawing.Padding(counts, length, variation.padding == "left", example.pad_id)


def _is_padded(given: Input, example: Example) -> bool:
    if not (padded := padded_axis(example)):
        return False
    marker = example.mask or padded[0]
    if given is marker or given.length_of:
        return given.length_of in (None, padded)
    shape, wanted = given.array.shape, (len(marker.array), padded[0].array.shape[padded[1]])
    if given.role == "labels":  # They belong to the decoder, if there is one.
        has_decoder = any(e.is_decoders and e.role != "labels" for e in example.inputs)
        return shape == wanted and not has_decoder
    first = next((each for each in example.inputs if each.role in ("ids", "integers")), None)
    is_mask = given.role == "mask" and (shape[0], shape[-1]) == wanted
    return (is_mask or (given is first and shape == wanted)) and (
        given.is_decoders == marker.is_decoders
    )
