"""The tensors of one recording, each stored once however often and in whatever shape it occurs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import prod
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.summaries import (
    FIGURES,
    Details,
    Summarised,
    Summary,
    digest_of,
    summarised,
)
from pytest_accuracy.numerics.values import Store, Value, raw_bytes

Index = Annotated[int, Meta(ge=0)]
SMALLEST_SWAPPED = 256
SHARD_BYTES = 90_000_000  # GitHub refuses a file of 100 MB.


class Reference(Struct, frozen=True, omit_defaults=True):
    """One value, as the index lists it."""

    data: str
    """The stored tensor that has its bytes, or its summary."""
    dtype: Annotated[str, Meta(pattern=r"^(bool|(u?int|b?float|complex)\d\w*)$")]
    shape: tuple[Index, ...]
    swap: tuple[Index, Index] | None = None
    """The bytes are those of the value with these two axes exchanged."""
    summary_of: str | None = None
    """In the compact form: the digest of the bytes that were left out."""
    details: Details | None = None
    """The rest of its summary, from format 2 on."""


class Pool(Store):
    """Collects values for writing. As a `Store` it copies only what it has not seen."""

    def __init__(self, budget_mb: float, is_compact: bool = False) -> None:
        super().__init__(budget_mb)
        self.is_compact = is_compact
        self.references: list[Reference] = []
        self._numbers: dict[Reference | Value, int] = {}
        self._data: dict[str, Value] = {}
        self._weights: set[str] = set()
        self._contents: set[tuple[int, int]] = set()

    def add(self, value: Value, is_weight: bool = False) -> int:
        """The value's number in the index. The value must stay readable until it is saved."""
        if value not in self._numbers:
            if self.is_compact:
                small = summarised(value)
                data = Value.of(small.summary.as_array())
                name, details = digest_of(data.read()), small.summary.details_to_store()
                reference = Reference(name, value.dtype, value.shape, None, small.digest, details)
            else:
                data, reference = value, self._refer(value.read())
            self._data.setdefault(reference.data, data)
            self._numbers[value] = self._number(reference)
            if is_weight and not self.is_compact:
                self._weights.add(reference.data)
        return self._numbers[value]

    def add_whole(self, array: Array) -> int:
        """Also in the compact form."""
        return self._numbers[self.keep(array)]

    def keep(self, array: Array) -> Value:
        reference = self._refer(array)
        if reference.data not in self._data:
            self._data[reference.data] = super().keep(array)
        data = self._data[reference.data]
        value = Value(reference.shape, reference.dtype, lambda: _unpack(reference, data.read()))
        self._numbers[value] = self._number(reference)
        return value

    def shards(self) -> Iterator[tuple[str, dict[str, Array]]]:
        """Weights go into files of their own, which the tests of one model then share."""
        others = [name for name in self._data if name not in self._weights]
        for kind, names in (("weights", sorted(self._weights)), ("values", others)):
            arrays: dict[str, Array] = {}
            size = 0
            for name in names:
                array = self._data[name].read()
                if arrays and size + array.nbytes > SHARD_BYTES:
                    yield kind, arrays
                    arrays, size = {}, 0
                arrays[name], size = array, size + array.nbytes
            if arrays:
                yield kind, arrays

    def _number(self, reference: Reference) -> int:
        if reference not in self._numbers:
            self._numbers[reference] = len(self.references)
            self.references.append(reference)
        return self._numbers[reference]

    def _refer(self, array: Array) -> Reference:
        """Refers to a stored transpose if there is one, since traces transpose every weight."""
        name, dtype = digest_of(array), array.dtype.name
        if name not in self._data and array.size >= SMALLEST_SWAPPED:
            content = array.nbytes, int(np.frombuffer(raw_bytes(array), np.uint8).sum(dtype="u8"))
            if content in self._contents:
                for axes in combinations(range(array.ndim), 2):
                    if (swapped := digest_of(array.swapaxes(*axes))) in self._data:
                        return Reference(swapped, dtype, array.shape, axes)
            self._contents.add(content)
        return Reference(name, dtype, array.shape)


def restore(reference: Reference, arrays: Mapping[str, Array]) -> Value:
    """Raises LookupError, TypeError or ValueError if the reference does not fit its data."""
    stored = arrays[reference.data]
    if reference.summary_of is None:
        return Value.of(_unpack(reference, stored))
    summary = Summary.from_array(stored.reshape(FIGURES), reference.details)
    np.broadcast_to(0, reference.shape)  # Refuses a shape that no array can have.
    return Summarised.standing_for(reference.shape, reference.dtype, summary, reference.summary_of)


def _unpack(reference: Reference, stored: Array) -> Array:
    dtype, shape = dtype_named(reference.dtype), list(reference.shape)
    if not prod(shape):
        return np.zeros(shape, dtype)
    flat = np.frombuffer(raw_bytes(stored), dtype)
    if reference.swap is None:
        return flat.reshape(shape)
    one, other = reference.swap
    shape[one], shape[other] = shape[other], shape[one]
    return flat.reshape(shape).swapaxes(one, other)
