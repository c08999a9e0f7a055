"""Stops code that runs for too long, such as a loop that an experiment has made endless.

A timer thread sends the main thread a signal, whose handler raises `Expired`. It raises only where
no cleanup of ours can be cut short, and is sent again until then. Where signals cannot be used (on
Windows, or outside the main thread), `check` still stops a run at its next module call.
"""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import FrameType

from pytest_accuracy.source.frames import is_users

POLL_SECONDS = 0.05
# These restore what they change by `with` blocks of the runtimes, so they may stop at any point.
_INTERRUPTIBLE = ("pytest_accuracy.engine", "pytest_accuracy.causes", "pytest_accuracy.checks")
# These may be in the middle of restoring something, and so may any helper that they have called.
_CLEANS_UP = (
    "pytest_accuracy.runtimes", "pytest_accuracy.deadlines", "pytest_accuracy.plugin",
    "contextlib", "unittest.mock",
)  # fmt: skip
_local = threading.local()


@dataclass(eq=False)
class Deadline:
    at: float
    """On the clock of `time.monotonic`."""
    is_served = False
    """Set once it has stopped its block. From then on it raises nothing."""

    @property
    def has_passed(self) -> bool:
        return self.at <= time.monotonic()

    @classmethod
    def after(cls, seconds: float) -> Deadline:
        return cls(time.monotonic() + seconds)


class Expired(BaseException):
    """It does not derive from Exception, so that the model's own handlers let it through."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline


def _active() -> list[Deadline]:
    return vars(_local).setdefault("deadlines", [])


def _passed(deadlines: list[Deadline]) -> Deadline | None:
    return next((each for each in deadlines if each.has_passed and not each.is_served), None)


def check() -> None:
    if deadline := _passed(_active()):
        raise Expired(deadline)


@contextmanager
def enforced(deadline: Deadline) -> Iterator[None]:
    """Raises Expired in the block once the deadline has passed. Blocks may be nested."""
    active = _active()
    can_signal = (
        hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread()
    )
    with _timer(active) if can_signal and not active else nullcontext():
        active.append(deadline)
        try:
            yield
        finally:
            active.pop()


@contextmanager
def _timer(active: list[Deadline]) -> Iterator[None]:
    done, thread = threading.Event(), threading.get_ident()

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if _passed(list(active)):
                signal.pthread_kill(thread, signal.SIGURG)

    # pytest-timeout uses SIGALRM, and by default a process ignores SIGURG.
    before = signal.signal(signal.SIGURG, _interrupt)
    timer = threading.Thread(target=watch, name="pytest-accuracy timer", daemon=True)
    timer.start()
    try:
        yield
    finally:
        done.set()
        timer.join()
        signal.signal(signal.SIGURG, before or signal.SIG_DFL)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    """Searches the stack, from the inside out, for a frame that tells whether to raise now."""
    is_in_users_code = False
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        # An import that is cut short leaves a broken module behind.
        if module.startswith("importlib") or (
            module.startswith(_CLEANS_UP) and not is_in_users_code
        ):
            return
        if module.startswith(_INTERRUPTIBLE):
            check()
            return
        is_in_users_code |= is_users(frame)
        frame = frame.f_back
