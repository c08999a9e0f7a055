"""What watching a training step takes, beyond what running a model does."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol

from pytest_accuracy.errors import CannotCheck

GradientHook = Callable[[Any], Any]
"""Is shown a gradient, and may return another to pass on."""
OnDropout = Callable[[float, Any], Any]
"""Stands in for a dropout: is given its rate and its input, which is None inside a kernel."""


@dataclass
class Held:
    """One parameter, as an optimizer that is about to update it sees it."""

    parameter: Any
    gradient: Any
    """None where there is none. A handler may put another in its place."""
    settings: dict[str, Any]
    """Under the optimizer's own names, but for `lr`, which a handler may change."""
    scale: float = 1.0
    """What the optimizer will divide the gradient by."""
    state: Callable[[], dict[str, Any]] = field(default=dict)


OnUpdate = Callable[[Any, list[Held]], None]


class Learning(Protocol):
    """Each framework has a module `<framework>/learning.py` with these names."""

    STOP_GRADIENT: str
    """A template of source text, which needs no import."""

    def differentiating(self) -> AbstractContextManager[Any]:
        """Around code that takes gradients. An exception in it leaves the framework usable."""

    def needs_gradient(self, tensor: Any) -> bool: ...

    def tap(self, tensor: Any, hook: GradientHook, value: Any = None) -> Any:
        """A tensor that passes its gradient on to this one; with `value`, it has that value."""

    def hooked(self, parameter: Any, hook: GradientHook) -> AbstractContextManager[None]: ...

    def without_old_gradients(self, parameters: Sequence[Any]) -> AbstractContextManager[None]:
        """Afterwards the parameters hold what gradients they held before."""

    def intercept_updates(self, made: Any, handler: OnUpdate) -> AbstractContextManager[None]:
        """Calls `handler` before any optimizer runs. `made` is what the user's factory gave."""

    def without_dropout(self, stand_in: OnDropout) -> AbstractContextManager[None]: ...

    def mixed_precision(self, dtype: str | None, device: str | None) -> AbstractContextManager[Any]:
        """Puts a call under the automatic mixed precision that the user's step gave it."""

    def hand_written_backward(self, module: Any) -> list[Any]:
        """The user's backward functions that this module's own code may run."""

    def without_hand_written_backward(self, module: Any) -> AbstractContextManager[None]: ...

    def usual_step(
        self, loss: Callable[..., Any], model: Any, optimizer: Any, batch: Any
    ) -> Any: ...


@functools.cache
def learning(framework: str) -> Learning:
    try:
        return import_module(f"{__package__}.{framework}.learning")  # type: ignore[return-value,unused-ignore]
    except ModuleNotFoundError:
        raise CannotCheck(f"Training cannot be checked in {framework}. Use compare.") from None
