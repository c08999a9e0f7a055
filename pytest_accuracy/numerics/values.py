"""Captured arrays, held in memory up to a budget and on disk beyond it."""

from __future__ import annotations

import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO

import numpy as np
import xxhash

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array


@dataclass(frozen=True, eq=False)
class Value:
    """An array that is read when it is needed. Never write to what `read` returns."""

    shape: tuple[int, ...]
    dtype: str
    read: Callable[[], Array]

    @classmethod
    def of(cls, array: Array) -> Value:
        return cls(array.shape, array.dtype.name, lambda: array)


def raw_bytes(array: Array) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def digest(values: Iterable[Value]) -> str:
    """Of the contents alone, in any order, so that a port's weights hash as the baseline's."""
    parts = sorted(xxhash.xxh3_128_digest(raw_bytes(value.read())) for value in values)
    return xxhash.xxh3_64_hexdigest(b"".join(parts))


class Store:
    """Copies arrays. Its file has no name, so not even a kill leaves it behind."""

    def __init__(self, budget_mb: float) -> None:
        self.budget_mb, self._room = budget_mb, budget_mb * 2**20
        self._file: IO[bytes] | None = None

    def keep(self, array: Array) -> Value:
        if array.nbytes <= self._room or array.size == 0:
            self._room -= array.nbytes
            return Value.of(np.array(array, order="C"))
        try:
            return self._spill(array)
        except OSError as error:
            raise CannotCheck(
                say("numerics.cannot_spill", folder=tempfile.gettempdir(), reason=error.strerror)
            ) from error

    def _spill(self, array: Array) -> Value:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        offset, shape, dtype = self._file.seek(0, 2), array.shape, array.dtype
        self._file.write(raw_bytes(array))
        self._file.flush()
        size = array.nbytes

        def read() -> Array:
            assert self._file is not None
            self._file.seek(offset)
            return np.frombuffer(self._file.read(size), dtype).reshape(shape)

        return Value(shape, dtype.name, read)


MOST_ELEMENTS_IN_A_SCRIPT = 50_000


def array_source(array: Array) -> str:
    """For a script that has `np`, `inf` and `nan`. bfloat16 is written as float32."""
    array = array.astype(np.float32) if array.dtype.name == "bfloat16" else array
    # NumPy prints the fewest digits that read back as the same number.
    values = ", ".join(str(value) for value in array.flat)
    return f"np.array([{values}], {array.dtype.name!r}).reshape({array.shape})"
