"""Places in the user's code."""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from types import FrameType
from typing import NamedTuple

# A model from an installed library is the user's code too; only these are not.
FOREIGN_PACKAGES = (
    "pytest_accuracy", "torch", "torch_npu", "mindspore", "numpy", "_pytest", "pluggy", "xdist",
    "execnet",
)  # fmt: skip
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Place(NamedTuple):
    file: str
    line: int


@cache
def _is_users(package: str, file: str) -> bool:
    standard = file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    return not (package in FOREIGN_PACKAGES or standard or file.startswith("<"))


def is_users(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return _is_users(package, frame.f_code.co_filename)


def is_users_class(kind: type) -> bool:
    return kind.__module__.partition(".")[0] not in FOREIGN_PACKAGES


def user_frames(frame: FrameType | None = None, within: str | None = None) -> Iterator[FrameType]:
    """From the innermost outwards; with `within`, only as far as a function of that name."""
    frame = frame or sys._getframe(1)
    while frame is not None and frame.f_code.co_name != within:
        if is_users(frame):
            yield frame
        frame = frame.f_back


def place_of(frame: FrameType) -> Place:
    return Place(os.path.abspath(frame.f_code.co_filename), frame.f_lineno)
