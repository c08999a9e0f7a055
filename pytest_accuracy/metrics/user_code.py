"""The user's functions and arguments, with clear errors when they are faulty."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.runtimes.model import crashes_reported
from pytest_accuracy.settings import Side


def call(
    what: str, side: Side | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """A crash is reported with the user's traceback, in a sentence that starts with `what`."""
    try:
        with crashes_reported(side or "target", ""):
            return function(*args, **kwargs)
    except ModelCrashed as crash:
        error = crash.__cause__
        message = f"{what} raised {type(error).__name__}: {str(error).strip()[:300]}"
        raise ModelCrashed(
            message.partition("\n")[0], side=side or "", module=None, traceback=crash.traceback
        ) from error


def require_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise CannotCheck(f"{name}={value!r} must be a whole number, {least} or more.")
