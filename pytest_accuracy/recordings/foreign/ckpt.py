"""MindSpore's .ckpt files, read without MindSpore."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import prod
from pathlib import Path

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.protobuf import fields
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings.tensor_files import DTYPES

# Field numbers in MindSpore's checkpoint.proto.
VALUE_TAG, VALUE_TENSOR = 1, 2
TENSOR_DIMS, TENSOR_TYPE, TENSOR_CONTENT = 1, 2, 3
CHECKSUM_MARK, CHECKSUM_SIZE = b"crc_num", 10
Header = tuple[tuple[int, ...], str]
# What MindSpore's optimizers keep for each weight, and what a run keeps once.
OPTIMIZER_SLOT = re.compile(
    r"moments?[12]?|(adam|lamb)_[mv]|vhat|accum(_update)?|accu_grads|stat|prev|step_size|ax_?|"
    r"mean_(grad|square)|(max_)?exp_(avg|inf)\w*|momentum_buf\w*"
)
RUN_STATE = re.compile(
    r"global_step|(epoch|step)_num|learning_rate(_group_\d+)?|momentum|beta[12]_power|\w+_step|"
    r"scale_sense|loss_scale"
)


def training_state(values: Mapping[str, Value]) -> set[str]:
    """ModelCheckpoint saves it among the weights: "moment1.fc.weight" beside "fc.weight"."""

    def is_slot(name: str) -> bool:
        slot, _, weight = name.partition(".")
        has_weight = weight in values and values[weight].shape == values[name].shape
        return has_weight and bool(OPTIMIZER_SLOT.fullmatch(slot))

    once = {name for name in values if RUN_STATE.fullmatch(name) and len(values[name].shape) < 2}
    return once.union(filter(is_slot, values))


def read_ckpt(path: Path) -> dict[str, Value]:
    """A large tensor comes in several slices of one name."""
    headers: dict[str, Header] = {}
    slices = defaultdict(list)
    try:
        for name, header, content in _entries(_without_checksum(np.memmap(path, "u1", "r").data)):
            headers[name] = header
            slices[name].append(content)
        return {name: _value(name, *headers[name], slices[name]) for name in headers}
    except (ValueError, KeyError, TypeError) as error:
        raise CannotCheck(say("recordings.bad_ckpt", path=path, error=error)) from None


def _without_checksum(content: memoryview) -> memoryview:
    start = len(content) - len(CHECKSUM_MARK) - CHECKSUM_SIZE
    if content[start:-CHECKSUM_SIZE] != CHECKSUM_MARK:
        return content
    if zlib.crc32(content[:start]) != int.from_bytes(content[-CHECKSUM_SIZE:], "big"):
        raise ValueError(say("recordings.wrong_checksum"))
    return content[:start]


def _entries(content: memoryview) -> Iterator[tuple[str, Header, memoryview]]:
    for _, entry in fields(content):
        value = dict(fields(_view(entry)))
        tensor = list(fields(_view(value[VALUE_TENSOR])))
        shape = tuple(int(size) for number, size in tensor if number == TENSOR_DIMS)
        name, dtype = value[VALUE_TAG], dict(tensor)[TENSOR_TYPE]
        if bytes(_view(dtype)) != b"str":  # Text that was saved beside the weights.
            header = shape, str(_view(dtype), "utf-8").lower()
            yield str(_view(name), "utf-8"), header, _view(dict(tensor)[TENSOR_CONTENT])


def _view(value: int | memoryview) -> memoryview:
    if isinstance(value, int):
        raise ValueError(say("recordings.number_for_message"))
    return value


def _value(name: str, shape: tuple[int, ...], dtype: str, slices: list[memoryview]) -> Value:
    if dtype not in DTYPES.values():
        raise ValueError(say("recordings.unread_type", name=name, dtype=dtype))
    size, kind = sum(map(len, slices)), dtype_named(dtype)
    if shape == (0,) and size == kind.itemsize:
        shape = ()  # As older releases write a scalar.
    if size != prod(shape) * kind.itemsize:
        raise ValueError(say("recordings.wrong_size", name=name, size=size, shape=shape))

    def read() -> Array:
        return np.frombuffer(b"".join(slices) if slices[1:] else slices[0], kind).reshape(shape)

    return Value(shape, dtype, read)
