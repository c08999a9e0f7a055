import random

import pytest

from pytest_accuracy.files.protobuf import fields

# Field 1 is the number 150, field 2 the text "hi", and field 3 four bytes.
MESSAGE = b"\x08\x96\x01\x12\x02hi\x1dabcd"


def read(message):
    return list(fields(memoryview(message)))


def test_each_wire_type_is_read():
    assert read(MESSAGE) == [(1, 150), (2, b"hi"), (3, b"abcd")]


@pytest.mark.parametrize(
    "message", [b"\x12\xff\xff\xff\xff\x7fshort", b"\x08" + b"\xff" * 11, b"\x00\x00", b"\x0b"]
)
def test_a_lying_length_an_endless_number_and_an_unknown_field_are_refused(message):
    with pytest.raises(ValueError, match=r"longer|does not end|no such"):
        read(message)


def test_a_cut_message_gives_its_first_fields_or_is_refused():
    rng, whole, refused = random.Random(0), read(MESSAGE * 20), 0
    for _ in range(200):
        try:
            found = read((MESSAGE * 20)[: rng.randrange(len(MESSAGE) * 20)])
        except ValueError:
            refused += 1
        else:
            assert found == whole[: len(found)]
    assert 0 < refused < 200
