"""Which inputs to try. Every kind comes early, so that a few cases still cover them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

from pytest_accuracy.checks.variations.drawing import family_of
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.sizes import batch_of, telling_numbers
from pytest_accuracy.checks.variations.variation import LARGEST_FACTOR, Size, Variation, padded_axis
from pytest_accuracy.traces.calls import Call

LONG, LONGEST, LARGEST_SIDE = 261, 1100, 96
"""The first is past the whole numbers that bfloat16 holds. A larger example raises the others."""
MOST_ELEMENTS = 5e7
"""In all that the layers return for one input."""
SHORTEST_PADDED = 8
EXAMPLE = Variation()
Choices = list[Variation]
"""The first of these that the baseline accepts is one case."""


class Plan:
    def __init__(
        self, example: Example, sizes: list[Size], calls: list[Call], passed: Sequence[Variation]
    ) -> None:
        """`passed` grows while the plan is read."""
        self._example, self._passed, self._batch = example, passed, batch_of(sizes)
        self._lengths = [each for each in sizes if each is not self._batch]
        self._numbers = telling_numbers(example)
        elements = sum(prod(value.shape) for call in calls for value in call.outputs.values())
        self._growth = MOST_ELEMENTS / (elements + 1) * (self._batch.usual if self._batch else 1)
        self._single = EXAMPLE.at(self._batch, 1)

    def __iter__(self) -> Iterator[Choices]:
        batch = self._batch
        several = EXAMPLE.at(batch, 2 if batch and batch.usual == 3 else 3)
        yield [self._single]
        yield [several]
        yield from self._nearby(1)
        yield from map(self._long, self._lengths)
        yield from self._padded(several)
        yield self._scaled(100)
        yield [replace(EXAMPLE, earlier=each) for each in self._largest()]
        yield from self._not_square()
        yield from self._padded(self._single)
        yield from self._past_numbers()
        yield from map(self._scaled, (-1, 0, 0.01))
        yield [replace(EXAMPLE, earlier=EXAMPLE)]
        yield [Variation(seed=1, earlier=EXAMPLE)]
        yield from self._other_orders()
        yield from self._short()
        yield from map(self._scaled, (10, LARGEST_FACTOR))
        yield from self._nearby(2)
        yield [EXAMPLE.at(batch, number) for number in (9, 4)]
        yield from self._nearby(3)
        yield from self._mixed()

    def out_of_reach(self) -> dict[int, str]:
        """The models' numbers that no input was large enough to pass, for want of memory."""
        most = max(map(self._most, self._lengths), default=0)
        reached = max((v.size(s) for v in self._passed for s in self._lengths), default=0)
        is_capped = bool(most) and reached >= min(most, LONG)
        return {n: name for n, name in self._numbers.items() if n >= most and is_capped}

    def _sides_of(self, size: Size) -> list[Size]:
        """The height and the width of one image, or a length alone."""
        return [each for each in self._lengths if each.axes[0][0] is size.axes[0][0]]

    def _most(self, size: Size) -> int:
        anchor = size.axes[0][0]
        is_side = len(self._sides_of(size)) > 1 or sum(e is anchor for e, _ in size.axes) > 1
        most = max(LARGEST_SIDE if is_side else LONGEST, 4 * size.usual + 1)
        affordable = size.usual * self._growth ** (0.5 if is_side else 1)
        return max(int(min(most, affordable)), 2 * size.usual + 1)

    def _nearby(self, step: int) -> Iterator[Choices]:
        for sides in dict.fromkeys(tuple(self._sides_of(each)) for each in self._lengths):
            choices = [EXAMPLE, EXAMPLE]
            for size in sides:
                numbers = size.usual + step, max(size.usual - step, 1)
                choices = [each.at(size, n) for each, n in zip(choices, numbers, strict=True)]
            yield choices

    def _long(self, size: Size) -> Choices:
        most, usual = self._most(size), size.usual
        numbers = {n + step for n in self._numbers for step in (0, 1) if n > usual}
        numbers |= {min(LONG, most), 67, 33, 16, 4 * usual + 1, 4 * usual, 2 * usual + 1, 2 * usual}
        fitting = sorted((n for n in numbers if usual < n <= most), reverse=True)
        return [self._single.at(size, number) for number in fitting]

    def _past_numbers(self) -> Iterator[Choices]:
        """Just past a window or a chunk, and at a whole number of them."""
        for size in self._lengths[:2]:
            numbers = [n for n in self._numbers if n < min(self._most(size), LONG)]
            for number in numbers[: 3 if size is self._lengths[0] else 1]:
                yield [self._single.at(size, number + 1), self._single.at(size, number)]
            if size is self._lengths[0]:
                multiples = (n * (size.usual // n + 1) for n in numbers[:1])
                yield [self._single.at(size, n) for n in (*multiples, 2 * size.usual)]

    def _short(self) -> Iterator[Choices]:
        for size in self._lengths:
            numbers = (1, 2, size.usual // 4, size.usual // 2)
            yield [EXAMPLE.at(size, n) for n in numbers if 0 < n < size.usual]

    def _not_square(self) -> Iterator[Choices]:
        for size in (each for each in self._lengths if self._sides_of(each)[1:]):
            numbers = (3 * size.usual // 2, 2 * size.usual, size.usual // 2)
            yield [EXAMPLE.at(size, number) for number in numbers if number]

    def _padded(self, start: Variation) -> Iterator[Choices]:
        if not (axis := padded_axis(self._example)):
            return
        length = next((each for each in self._lengths if axis in each.axes), None)
        longer = start.at(length, max(length.usual, SHORTEST_PADDED)) if length else start
        choices = [longer, start] if axis[0].array.shape[axis[1]] > 1 else [longer] * bool(length)
        yield [replace(each, padding="right") for each in choices]
        if not any(each.role == "lengths" for each in self._example.inputs):
            yield [replace(each, padding="left") for each in choices]

    def _scaled(self, factor: float) -> Choices:
        data = [each.array for each in self._example.inputs if each.allows(family_of(factor))]
        # An example of zeros or ones has nothing to scale.
        return [Variation(factor=factor, seed=int(a.min() == a.max())) for a in data[:1]]

    def _largest(self) -> Choices:
        plain = [v for v in self._passed if v.sizes and v == Variation(v.sizes)]
        plain.sort(key=lambda v: [prod(map(v.size, self._lengths)), prod(n for _, n in v.sizes)])
        return plain[-1:]

    def _other_orders(self) -> Iterator[Choices]:
        """What is kept from a call may fit the next one by its size alone."""
        yield [replace(each, earlier=EXAMPLE) for each in self._largest()]
        padded = [each for each in self._passed if each.padding and not each.earlier]
        yield [replace(each, padding=None, earlier=each) for each in padded[:1]]
        oblong = (choices[0] for choices in self._not_square())
        if len(both := [each for each in oblong if each in self._passed]) == 2:
            yield [replace(both[1], earlier=both[0])]

    def _mixed(self) -> Iterator[Choices]:
        """Two variations at once, for as many cases as are asked for."""
        single = [each for each in self._passed if not each.earlier and each != EXAMPLE]
        for gap in range(1, len(single)):
            for one, other in zip(single, single[gap:], strict=False):
                factor = other.factor if one.factor == 1 else one.factor
                mixed = Variation(other.sizes, one.padding or other.padding, factor, seed=gap)
                for size, number in one.sizes:
                    mixed = mixed.at(size, number)
                if prod(mixed.size(each) / each.usual for each in self._lengths) <= 4:
                    yield [mixed]
