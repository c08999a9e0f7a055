"""The interface of a runner that makes training steps, and the changes that only it can apply."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Protocol

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, least_precise
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.traces.calls import Key
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Callee, Definition
from pytest_accuracy.traces.runner import ForwardRunner, Runner
from pytest_accuracy.traces.steps import Draw, Floor, Pass, Shares, Step, Values
from pytest_accuracy.traces.structure import Module, Weight


class Guide:
    """What may be replaced while a step runs. This one replaces nothing."""

    weights: Mapping[str, Value] = MappingProxyType({})
    """To start the step from."""
    draws_masks = False
    """Each dropout draws a mask, and the step's `redraws` are only those with a new one."""

    def outputs(self, index: int, arrays: dict[str, Array]) -> Mapping[str, Array]:
        """Values to put in the place of the outputs of the step's pass with this index."""
        return {}

    def cotangent(self, index: int, name: str, array: Array) -> Array | None:
        """Another gradient to send back into that output."""
        return None

    def raw(self, path: str, array: Array, so_far: Array | None) -> Array | None:
        """Another gradient for backward to give a parameter, which has `so_far` already."""
        return None

    def gradients(self, step: Step) -> Mapping[str, Array]:
        """Gradients for the optimizer, in place of those in `step`."""
        return {}

    def rates(self) -> Mapping[str, float]:
        return {}


class Training(Protocol):
    def step(self, number: int, guide: Guide | None = None) -> Step: ...


class TrainingRunner(Runner):
    """One side's training, live or recorded."""

    opening: Pass
    """How the first step calls the model. It has no outputs."""
    batches: Sequence[Any] = ()
    """With a Value in the place of each array; empty in a recording."""

    @property
    def precision(self) -> str:
        """The least precise type that it computes in."""
        own = self.structure.main_dtype() or "float32"
        return least_precise(own, self.opening.mixed_precision or own)

    def steps(self, store: Store | None = None) -> Generator[Step]:
        """From the first, each time. With a store, the arrays of all steps share its budget."""
        raise NotImplementedError

    def training(self) -> AbstractContextManager[Training]:
        """A run from the first step with a new optimizer, which leaves the model as it was."""
        raise CannotChange(say("traces.cannot_rerun", side=self.side))

    def follow_as_buffers(self, paths: Iterable[str]) -> None:
        """Plain tensors that stand for the other side's parameters."""

    def floors(self, step: Step, precision: str, blur: float = 0.0) -> Mapping[str, Floor]:
        """For the gradients that reach the optimizer, if the sides compute in that dtype.

        `blur` is how far their forward passes may be apart beyond rounding.
        """
        raise NotImplementedError

    def forward(
        self, step: Step | None, index: int, store: Store, arguments: Any = None
    ) -> AbstractContextManager[ForwardRunner | None]:
        """One pass of the step, where it can be had layer by layer. Without a step, `opening`."""
        raise NotImplementedError

    def flow(
        self,
        step: Step,
        index: int,
        instead: Pass | None = None,
        given: Mapping[Key, Value] | None = None,
    ) -> Mapping[Key, Value]:
        """The gradients at the layers of that pass, or of another one; empty if they cannot be had.

        Each gradient that is `given` is passed on in the place of the runner's own.
        """
        raise NotImplementedError

    def with_scaled_dropout(self, step: Step) -> Values:
        """The first step's outputs when each dropout halves its input; empty if unknown."""
        raise NotImplementedError

    def gradients_with_scaled_dropout(self, step: Step) -> Shares:
        """For the first step's first pass; empty if unknown."""
        raise NotImplementedError

    def fresh_masks(self, step: Step) -> list[Draw] | None:
        """The dropouts in backward that draw a mask which forward did not; None if unknown."""
        raise NotImplementedError

    def gradient_noise(self, step: Step, paths: Iterable[str]) -> Mapping[str, Array]:
        """What rounding does to each element of these gradients."""
        raise NotImplementedError

    def drift(self) -> list[float]:
        """The losses of a run whose weights are moved by one rounding before each step."""
        raise NotImplementedError

    def hand_written_backward(self, module: Module) -> dict[str, Definition]:
        """The user's backward functions that this module's own code may run, by name."""
        return {}

    def stop_gradient(self, expression: str) -> str:
        """Source text that stops the gradient at an expression."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class UseBatches(Change):
    batches: Sequence[Any]
    is_fix: bool = field(default=False, kw_only=True)


class TrainInTrainingMode(Change):
    """Sets the model to training mode before each step."""


class ClearGradients(Change):
    """Drops the gradients that the parameters hold, after each update."""


@dataclass(frozen=True, eq=False)
class ReplaceGradients(Change):
    """Gives the optimizer other gradients, made from the target's step."""

    compute: Callable[[Step], Values]


@dataclass(frozen=True, eq=False)
class CallWith(Change):
    """Other arguments for a function, or for the constructor of a loss layer or a schedule."""

    callee: Callee
    values: Mapping[str, Any]
    """Each is a plain value, or a Value for a tensor."""


@dataclass(frozen=True, eq=False)
class PassLabels(Change):
    callee: Callee
    argument: str
    labels: Sequence[Sequence[Value | None]]
    """For each step, and in it for each call of the loss function."""
    rows: int = 0
    """If it is set, the scores of the last position in each of so many rows are dropped."""
    is_fix: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class RebuildOptimizer(Change):
    """Makes the user's factory build its optimizer with other settings, parameters or class."""

    callee: Callee
    settings: Mapping[str, Mapping[str, Any]]
    """What each parameter has now, in torch's terms. One that is added has the baseline's."""
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For a setting in torch's terms, its new value for each parameter."""
    members: Mapping[str, bool] = field(default_factory=dict)
    """Parameters to add (True) or to leave out."""
    other_class: Callee | None = None


@dataclass(frozen=True, eq=False)
class ChangeGradients(Change):
    """Each gradient becomes `times * gradient + plus_weight * weight`."""

    weights: Sequence[Weight]
    times: Any = 1.0
    plus_weight: float = 0.0


@dataclass(frozen=True, eq=False)
class IgnoreHandWrittenBackward(Change):
    modules: Sequence[Module]
    is_fix: bool = field(default=False, kw_only=True)
