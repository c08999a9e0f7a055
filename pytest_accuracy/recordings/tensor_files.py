"""safetensors files, mapped into memory so that their size does not matter."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.values import raw_bytes

LFS_POINTER = b"version https://git-lfs"
DTYPES = {
    "BOOL": "bool", "U8": "uint8", "I8": "int8", "U16": "uint16", "I16": "int16", "U32": "uint32",
    "I32": "int32", "U64": "uint64", "I64": "int64", "F16": "float16", "BF16": "bfloat16",
    "F32": "float32", "F64": "float64",
}  # fmt: skip
READ_ONLY_DTYPES = {"F8_E4M3": "float8_e4m3fn", "F8_E5M2": "float8_e5m2", "C64": "complex64"}
"""Older releases of safetensors lack these, so a recording stores them as bytes."""


@dataclass(frozen=True)
class TensorFile:
    arrays: dict[str, Array]
    metadata: dict[str, str]


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """Around the reading of a binary file. Yields its first bytes."""
    try:
        if path.exists() and not path.is_file():
            raise CannotCheck(say("common.not_a_file", path=path))
        with path.open("rb") as file:
            start = file.read(64)
        if start.startswith(LFS_POINTER):
            raise CannotCheck(say("recordings.lfs_pointer", path=path))
        if not start:
            raise CannotCheck(say("recordings.empty_file", path=path))
        yield start
    except OSError as error:
        raise CannotCheck(
            say("recordings.cannot_read", path=path, reason=error.strerror or error)
        ) from None


def read_tensors(path: Path) -> TensorFile:
    with reading(path):
        try:
            # The library holds the header to the file's size. It would copy at every read,
            # though, and has no 8-bit floats for NumPy.
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
        except SafetensorError as error:
            raise CannotCheck(say("recordings.bad_safetensors", path=path, error=error)) from None
        content = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:start].tobytes())
    header.pop("__metadata__", None)
    arrays = {}
    for name, entry in header.items():
        if (dtype := (DTYPES | READ_ONLY_DTYPES).get(entry["dtype"])) is None:
            raise CannotCheck(
                say("recordings.unsupported_dtype", path=path, name=name, dtype=entry["dtype"])
            )
        first, last = (start + offset for offset in entry["data_offsets"])
        try:
            arrays[name] = content[first:last].view(dtype_named(dtype)).reshape(entry["shape"])
        except ValueError:
            raise CannotCheck(say("recordings.impossible_shape", path=path, name=name)) from None
    return TensorFile(arrays, metadata)


def encode_tensors(arrays: Mapping[str, Array], metadata: dict[str, str] | None) -> bytes:
    stored = {
        name: np.asarray(array, order="C")
        if array.dtype.name in DTYPES.values()
        else np.frombuffer(raw_bytes(array), np.uint8)
        for name, array in arrays.items()
    }
    return safetensors.numpy.save(stored, metadata)
