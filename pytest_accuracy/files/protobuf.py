"""The wire format of protocol buffers, for files whose schema is a few field numbers."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.messages import say

VARINT, DELIMITED, FIXED_SIZES = 0, 2, {1: 8, 5: 4}


def fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Each field's number and value, without copying. Raises ValueError for a damaged message."""
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        number, wire_type = divmod(key, 8)
        if not number or wire_type not in (VARINT, DELIMITED, *FIXED_SIZES):
            raise ValueError(say("files.no_such_field"))
        if wire_type in FIXED_SIZES:
            size = FIXED_SIZES[wire_type]
        else:
            size, position = _varint(message, position)
        if wire_type == VARINT:
            yield number, size
        elif (position := position + size) > len(message):
            raise ValueError(say("files.field_too_long"))
        else:
            yield number, message[position - size : position]


def _varint(message: memoryview, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[position : position + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError(say("files.endless_number"))
