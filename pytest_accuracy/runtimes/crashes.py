"""Tells an exception in the user's code from a bug in this package, and reports each."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pytest_accuracy.errors import CannotCheck, ModelCrashed, OurBug
from pytest_accuracy.messages import message_in, say
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.settings import Side
from pytest_accuracy.source.frames import is_users


@contextmanager
def crashes_reported(
    side: Side, doing: str, runtime: Runtime | None = None, where: Callable[[], str | None] = str
) -> Iterator[None]:
    """Turns an exception in the user's code into ModelCrashed, with only their traceback."""
    try:
        yield
        if runtime:
            runtime.synchronize()
    except CannotCheck:
        raise
    except Exception as error:
        if runtime:
            with suppress(Exception):
                runtime.synchronize()
        module = where() or None
        place = say("runtimes.in_module", module=module) if module else ""
        first_line = message_in(error) or str(error).strip().partition("\n")[0][:300]
        reason = _explain(error, runtime) or f"{type(error).__name__}: " + first_line
        raise ModelCrashed(
            say("runtimes.crashed", side=side, place=place, doing=doing, reason=reason),
            side=side,
            module=module,
            traceback=_users_traceback(error),
        ) from error


def _explain(error: Exception, runtime: Runtime | None) -> str | None:
    if isinstance(error, ModuleNotFoundError) and error.name in registry.frameworks():
        return say("runtimes.not_installed", name=error.name)
    # A factory may crash before it is known whose model it builds.
    runtimes = [runtime] if runtime else []
    for adapter in [] if runtime else registry.imported():
        with suppress(CannotCheck):  # Another framework's broken install is not this crash's cause.
            runtimes.append(adapter())
    return next(filter(None, (each.explain(error) for each in runtimes)), None)


def lacks_kernel(crash: ModelCrashed) -> bool:
    cause = crash.__cause__
    return isinstance(cause, Exception) and _explain(cause, None) is not None


def _users_traceback(error: Exception) -> str:
    frames = [pair for pair in traceback.walk_tb(error.__traceback__) if is_users(pair[0])]
    lines = traceback.StackSummary.extract(frames).format()
    message = "".join(traceback.format_exception_only(error)).partition("\n\n-----")[0]
    return "".join(["Traceback (most recent call last):\n", *lines, message])


@contextmanager
def our_own_code() -> Iterator[None]:
    """Around what this package does in the middle of the user's code, such as reading a tensor."""
    try:
        yield
    except CannotCheck:
        raise
    except Exception as error:
        raise OurBug from error


def call_users(
    subject: str, side: Side | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """A crash is reported with the user's traceback, in a sentence that starts with `subject`."""
    try:
        with crashes_reported(side or "target", ""):
            return function(*args, **kwargs)
    except ModelCrashed as crash:
        error = crash.__cause__
        kind, text = type(error).__name__, str(error).strip()[:300]
        message = say("runtimes.raised", subject=subject, type=kind, error=text)
        raise ModelCrashed(
            message.partition("\n")[0], side=side or "", module=None, traceback=crash.traceback
        ) from error


def is_our_bug(error: BaseException) -> bool:
    """For an exception that escaped a check. One from a fixture or a dataset is the user's, and so
    is a call with arguments that the check does not take.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = [str(frame.f_globals.get("__name__")) for frame in frames]
    is_in_a_check = any(
        each.startswith("pytest_accuracy.") and each != modules[0] for each in modules
    )
    is_pytests = any(each.startswith("_pytest.") for each in modules)
    return isinstance(error, OurBug) or (
        is_in_a_check and not is_pytests and not any(map(is_users, frames))
    )
