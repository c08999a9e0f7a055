"""What the checks of training and of operators need from a framework, beyond running a model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar
from unittest.mock import patch

GradientHook = Callable[[Any], Any]
"""Is shown a gradient, and may return another to pass on."""
OnDropout = Callable[[float, Any, Callable[[], Any]], Any]
"""Stands in for a dropout. It is given the rate, the input (None inside a kernel), and a function
that draws a mask from the generator that the dropout would use."""
Around = Callable[[], AbstractContextManager[Any]]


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


class Autograd(ABC):
    """A parameter is trained if its tensor has a true `requires_grad` attribute."""

    stop_gradient: ClassVar[str] = "({}).detach()"
    """A template of source text that stops the gradient, and needs no import."""

    @abstractmethod
    def gradients(
        self,
        function: Callable[..., Sequence[Any]],
        inputs: Sequence[Any],
        weights: Sequence[Any],
        cotangents: Sequence[Any],
    ) -> list[Any]:
        """For each input and then each weight; zeros for one that is unused."""

    @abstractmethod
    def needs_gradient(self, tensor: Any) -> bool: ...

    @abstractmethod
    def tap(self, tensor: Any, hook: GradientHook, value: Any = None) -> Any:
        """A tensor that passes its gradient on to this one; with `value`, it has that value."""

    @abstractmethod
    def hooked(self, parameter: Any, hook: GradientHook) -> AbstractContextManager[None]: ...

    @abstractmethod
    def intercept_updates(self, made: Any, handler: OnUpdate) -> AbstractContextManager[None]:
        """Calls `handler` before any optimizer runs. `made` is what the user's factory gave."""

    @abstractmethod
    def usual_step(self, loss: Callable[..., Any], model: Any, optimizer: Any, batch: Any) -> Any:
        """One training step, for a test that gives only the loss. It returns the loss."""

    def differentiating(self) -> AbstractContextManager[Any]:
        """Around code that takes gradients. An exception in it leaves the framework usable."""
        return nullcontext()

    def without_old_gradients(self, parameters: Sequence[Any]) -> AbstractContextManager[None]:
        """Afterwards the parameters hold the gradients that they held before, if they store any."""
        return nullcontext()

    def clear_gradients(self, parameters: Sequence[Any]) -> None:
        """Drops the gradients that the parameters store, if they store any."""
        return

    def around_backward(self, around: Around) -> AbstractContextManager[Any]:
        """Each backward pass that starts in the block runs inside `around()`."""
        return nullcontext()

    def without_dropout(self, stand_in: OnDropout) -> AbstractContextManager[None]:
        return nullcontext()

    def hand_written_backward(self, module: Any) -> list[Any]:
        """The user's backward functions that this module's own code may run."""
        return []

    def without_hand_written_backward(self, module: Any) -> AbstractContextManager[None]:
        return nullcontext()


def run_inside(around: Around, owner: Any, name: str) -> AbstractContextManager[Any]:
    function = getattr(owner, name)

    def wrapped(*args: Any, **kwargs: Any) -> Any:
        with around():
            return function(*args, **kwargs)

    return patch.object(owner, name, wrapped)
