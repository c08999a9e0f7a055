"""Tells whether one side's value is among the other side's, in any layout."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pytest_accuracy.causes.code.matching import Fingerprint, fingerprint
from pytest_accuracy.numerics.difference import is_near, masked_positions
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.layouts import arrangements, regroups, squeezed, without_repeats
from pytest_accuracy.numerics.masks import is_same_mask, marked
from pytest_accuracy.numerics.values import Value

LARGEST_MASK = 1 << 22
QUANTILES = np.linspace(0.02, 0.98, 25)


class Contents:
    """What an array holds, apart from the order."""

    def __init__(self, value: Value) -> None:
        self.value, self.size = value, math.prod(value.shape)

    def unmasked(self) -> Array:
        """With 0 for each value that would swamp the others."""
        array = self.value.read()
        array = widen(array.real + array.imag if array.dtype.kind == "c" else array)
        return np.where(np.isfinite(array) & ~masked_positions(array), array, 0)

    @cached_property
    def core(self) -> Value:
        """The other side may hold only this much, and broadcast it or use it twice."""
        array = without_repeats(self.value.read())
        return self.value if array.size == self.size else Value.of(array)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.value.read())

    @cached_property
    def total(self) -> float:
        return float(np.abs(self.unmasked()).sum())

    @cached_property
    def quantiles(self) -> Array:
        array = self.unmasked().reshape(-1)
        return np.quantile(array[:: max(array.size // 4099, 1)], QUANTILES)

    @cached_property
    def mask(self) -> Array | None:
        return marked(self.value.read()) if 2 < self.size <= LARGEST_MASK else None

    @cached_property
    def constant(self) -> float | None:
        array = self.value.read()
        is_constant = (
            array.size and array.flat[0] == array.flat[-1] and (array == array.flat[0]).all()
        )
        return float(widen(array.flat[:1])[0]) if is_constant else None


class Agreement:
    """Two values agree if they are nearly equal once rearranged, or are masks of one meaning."""

    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self._contents: dict[Value, Contents] = {}

    def contents(self, value: Value) -> Contents:
        if value not in self._contents:
            self._contents[value] = Contents(value)
        return self._contents[value]

    def is_equal(self, expected: Value, actual: object) -> bool:
        """In shape and in order too."""
        if not isinstance(actual, Value) or expected.shape != actual.shape:
            return False
        return expected is actual or is_near(expected.read(), actual.read(), self.tolerance)

    def is_in_order(self, expected: Value, actual: Value) -> bool:
        """Equal, but for axes of size 1 or neighbouring axes that are merged."""
        if not regroups(expected.shape, actual.shape):
            return False
        return is_near(expected.read().reshape(actual.shape), actual.read(), self.tolerance)

    def is_rearranged(self, expected: Value, actual: Value) -> bool:
        """Equal after a transpose and a reshape."""
        if expected is actual or not self._may_be_shuffled(expected, actual):
            return expected is actual
        own, contents = actual.read(), self.contents(actual)
        if contents.mask is not None:  # The transpose of a causal mask is another mask.
            return self.is_in_order(expected, actual)
        forms = arrangements(expected.read(), own.shape, interleaves=False)
        return any(is_near(each, own, self.tolerance) for each in forms)

    def is_shuffled(self, expected: Value, actual: Value) -> bool:
        """The same numbers, in any order."""
        if not self._may_be_shuffled(expected, actual):
            return False
        one, other = (np.sort(widen(each.read()), None) for each in (expected, actual))
        return is_near(one, other, self.tolerance)

    def is_mask(self, value: Value | None) -> bool:
        return value is not None and self.contents(value).mask is not None

    def _may_be_shuffled(self, expected: Value, actual: Value) -> bool:
        one, other = self.contents(expected), self.contents(actual)
        if one.size != other.size or not one.size:
            return False
        return math.isclose(one.total, other.total, rel_tol=max(10 * self.tolerance, 1e-4))


class Known:
    """One side's values."""

    def __init__(self, agreement: Agreement, values: Iterable[Value]) -> None:
        self._agreement = agreement
        self._all = [agreement.contents(each) for each in dict.fromkeys(values)]
        self._by_size: dict[int, list[Value]] = defaultdict(list)
        for each in self._all:
            self._by_size[each.size].append(each.value)
        self._has: dict[Value, bool] = {}

    def has(self, value: Value) -> bool:
        if value not in self._has:
            self._has[value] = self._search(self._agreement.contents(value))
        return self._has[value]

    def has_exactly(self, value: Value) -> bool:
        alike = self._by_size[math.prod(value.shape)]
        shaped = (each for each in alike if squeezed(each.shape) == squeezed(value.shape))
        return any(self._agreement.is_in_order(each, value) for each in shaped)

    def _search(self, own: Contents) -> bool:
        if any(self._agreement.is_rearranged(each, own.value) for each in self._by_size[own.size]):
            return True
        array = without_repeats(own.value.read(), only_broadcasts=True)
        if 1 < array.size < own.size and self.has(Value.of(array)):
            return True
        small = (each for each in self._all if each.size <= LARGEST_MASK)
        if own.constant is not None:
            return any(each.constant == own.constant for each in small)
        if own.mask is None:
            return not own.size
        return any(each.mask is not None and is_same_mask(each.mask, own.mask) for each in small)
