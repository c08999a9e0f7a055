"""Tells the user's frames, functions and classes from those of a framework or of this package."""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from types import FrameType

from pytest_accuracy.traces.code import Place

# A model from an installed library is the user's code too; only these are not.
FOREIGN_PACKAGES = (
    "pytest_accuracy", "torch", "torch_npu", "mindspore", "numpy", "_pytest", "pluggy", "xdist",
    "execnet",
)  # fmt: skip
RUNTIMES = "pytest_accuracy.runtimes"
"""The entry point group of the adapters."""
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


@cache
def _adapters() -> set[str]:
    """Each registered framework's package, and the module of its adapter."""
    points = entry_points(group=RUNTIMES)
    return {name for point in points for name in (point.name, point.module)}


def is_foreign(module: str) -> bool:
    package = module.partition(".")[0]
    return package in FOREIGN_PACKAGES or not _adapters().isdisjoint((package, module))


@cache
def _is_users(module: str, file: str) -> bool:
    standard = file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    return not (is_foreign(module) or standard or file.startswith("<"))


def is_users(frame: FrameType) -> bool:
    return _is_users(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)


def is_users_class(kind: type) -> bool:
    return not is_foreign(kind.__module__)


def user_frames(frame: FrameType | None = None, within: str | None = None) -> Iterator[FrameType]:
    """From the innermost outwards; with `within`, only as far as a function of that name."""
    frame = frame or sys._getframe(1)
    while frame is not None and frame.f_code.co_name != within:
        if is_users(frame):
            yield frame
        frame = frame.f_back


def place_of(frame: FrameType) -> Place:
    return Place(os.path.abspath(frame.f_code.co_filename), frame.f_lineno)


def is_standard(kind: type) -> bool:
    """Whether Python's standard library defines the class."""
    return kind.__module__.partition(".")[0] in sys.stdlib_module_names
