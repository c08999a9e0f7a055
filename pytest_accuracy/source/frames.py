"""Tells the user's frames, functions and classes from those of a framework or of this package."""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import entry_points
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType
from typing import Any

from pytest_accuracy.traces.code import Place

# A model from an installed library is the user's code too; only these are not.
FOREIGN_PACKAGES = (
    "pytest_accuracy", "torch", "torch_npu", "mindspore", "numpy", "_pytest", "pluggy", "xdist",
    "execnet", "accelerate",
)  # fmt: skip
HELPER_LIBRARIES = (
    "typing_extensions", "wrapt", "decorator", "deprecated", "six", "typeguard", "beartype",
    "jaxtyping", "einops", "opt_einsum", "scipy", "functorch", "tqdm",
)  # fmt: skip
"""A model's code runs through these, but they hold none of it."""
RUNTIMES = "pytest_accuracy.runtimes"
"""The entry point group of the adapters."""
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_framework_code: list[str] = []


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


@contextmanager
def framework_code(patterns: Sequence[str]) -> Iterator[None]:
    """For the block, files that match count as a framework's. A pattern may name a folder.

    It holds for the process, since models are built in fixtures, before any check has settings.
    """
    before = list(_framework_code)
    _framework_code[:] = [each.strip("/").removeprefix("./") for each in patterns]
    can_be_blamed.cache_clear()
    try:
        yield
    finally:
        _framework_code[:] = before
        can_be_blamed.cache_clear()


@cache
def can_be_blamed(file: str) -> bool:
    path = os.path.abspath(file).replace(os.sep, "/")
    package = path.rpartition("-packages/")[2].partition("/")[0].removesuffix(".py")
    patterns = (f"*/{each}{inside}" for each in _framework_code for inside in ("", "/*"))
    is_frameworks = any(fnmatchcase(f"/{path}", each) for each in patterns)
    return not (is_frameworks or is_foreign(package) or package in HELPER_LIBRARIES)


def _only_hands_on(code: CodeType) -> bool:
    """An installed library's decorator, or a `__call__` that passes all on to the real one."""
    takes_anything = code.co_flags & CO_VARARGS and code.co_flags & CO_VARKEYWORDS
    is_wrapper = code.co_name == "__call__" or not code.co_argcount or "wrap" in code.co_name
    return bool(takes_anything) and is_wrapper and "-packages" in code.co_filename


def is_model_code(frame: FrameType) -> bool:
    """Whether a cause may point at this frame's line."""
    code = frame.f_code
    return is_users(frame) and can_be_blamed(code.co_filename) and not _only_hands_on(code)


def user_frames(frame: FrameType | None = None, within: str | None = None) -> Iterator[FrameType]:
    """From the innermost outwards; with `within`, only as far as a function of that name."""
    frame = frame or sys._getframe(1)
    while frame is not None and frame.f_code.co_name != within:
        if is_model_code(frame):
            yield frame
        frame = frame.f_back


def place_of(frame: FrameType) -> Place:
    return Place(os.path.abspath(frame.f_code.co_filename), frame.f_lineno)


def is_standard(kind: type) -> bool:
    """Whether Python's standard library defines the class."""
    return kind.__module__.partition(".")[0] in sys.stdlib_module_names


@contextmanager
def traced_by(on_call: Callable[..., Any]) -> Iterator[None]:
    """Afterwards the earlier tracer is back, such as a debugger's or coverage.py's."""
    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
