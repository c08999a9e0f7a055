"""`--accuracy-missing-kernels=borrow`: when stand-ins are in place, and which of them have run.

It holds for the process, since models are built in fixtures, before any check has settings.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from pytest_accuracy.runtimes.frameworks import for_each_framework


@dataclass
class _State:
    is_on: bool = False
    is_paused: bool = False
    used: dict[str, bool] = field(default_factory=dict)


_state = _State()


@contextmanager
def borrowing() -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(setattr, _state, "is_on", _state.is_on)
        if not _state.is_on:
            _state.is_on = True
            stack.enter_context(for_each_framework(lambda adapter: adapter.with_stand_ins()))
        yield


@contextmanager
def paused() -> Iterator[None]:
    """For an experiment on a kernel itself, which a stand-in would pass without meaning."""
    before, _state.is_paused = _state.is_paused, True
    try:
        yield
    finally:
        _state.is_paused = before


def is_on() -> bool:
    return _state.is_on


def is_paused() -> bool:
    return _state.is_paused


def note(name: str, is_absent: bool) -> None:
    _state.used[name] = is_absent


def take_used() -> dict[str, bool]:
    """Those that have run since this was last asked, and whether each exists on no device."""
    used, _state.used = _state.used, {}
    return used
