"""Scalars from TensorBoard's event files, which are framed protocol buffers."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path

from pytest_accuracy.checks.finetuning.logs.log import Record
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import protobuf
from pytest_accuracy.messages import say

LARGEST_SCALAR_EVENT = 2**20
"""Larger events hold images or graphs, and are passed over unread."""
HEADER = struct.Struct("<QI")
CHECKSUM_SIZE = 4

# Field numbers in event.proto, summary.proto and tensor.proto.
EVENT_STEP, EVENT_SUMMARY = 2, 5
VALUE_TAG, VALUE_SIMPLE, VALUE_TENSOR = 1, 2, 8
TENSOR_DTYPE, TENSOR_CONTENT, TENSOR_FLOATS, TENSOR_DOUBLES = 1, 4, 5, 6
DTYPES = {1: "<f", 2: "<d"}


def read_events(path: Path) -> Iterator[Record]:
    # Keras and others write the same tags to a folder for each split.
    prefix = "eval/" if path.parent.name in ("validation", "eval", "val") else ""
    try:
        for payload in _payloads(path):
            event = dict(_fields(payload))
            for _, value in _fields(_bytes(event.get(EVENT_SUMMARY))):
                fields = dict(_fields(_bytes(value)))
                if (scalar := _scalar(fields)) is not None:
                    tag = _bytes(fields.get(VALUE_TAG)).decode(errors="replace")
                    yield 0, {prefix + tag: scalar, "step": event.get(EVENT_STEP, 0)}
    except OSError as error:
        raise CannotCheck(say("common.cannot_read", path=path, reason=error.strerror)) from None
    except ValueError:
        raise CannotCheck(say("finetuning.bad_event_file", path=path)) from None


def _payloads(path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    with path.open("rb") as file:
        while len(header := file.read(HEADER.size)) == HEADER.size:
            length, checksum = HEADER.unpack(header)
            if checksum != masked_crc(header[:8]):
                raise ValueError
            end = file.tell() + length + CHECKSUM_SIZE
            # A run that is still going, or was killed, ends in half a record.
            if end > size:
                return
            if length <= LARGEST_SCALAR_EVENT:
                yield file.read(length)
            file.seek(end)


def masked_crc(data: bytes) -> int:
    """CRC-32C, masked as the format has it."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _fields(message: bytes) -> Iterator[tuple[int, int | memoryview]]:
    return protobuf.fields(memoryview(message))


def _bytes(value: int | memoryview | None) -> bytes:
    return bytes(value) if isinstance(value, memoryview) else b""


def _scalar(value: dict[int, int | memoryview]) -> float | None:
    layout, raw = "<f", _bytes(value.get(VALUE_SIMPLE))
    if VALUE_TENSOR in value:
        tensor = dict(_fields(_bytes(value[VALUE_TENSOR])))
        dtype = tensor.get(TENSOR_DTYPE)
        if not isinstance(dtype, int) or dtype not in DTYPES:
            return None
        layout = DTYPES[dtype]
        raw = b"".join(
            _bytes(tensor.get(field)) for field in (TENSOR_CONTENT, TENSOR_FLOATS, TENSOR_DOUBLES)
        )
    return struct.unpack(layout, raw)[0] if len(raw) == struct.calcsize(layout) else None
