"""One training step of one side, as plain data. Weights go by that side's own paths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.code import Callee, Definition, Place

Values = dict[str, Value]
Shares = dict[str, tuple[float, float]]
"""The norm of each parameter's gradient without dropout, and with each dropout halving its input.
Both are shares of the whole gradient without dropout."""


@dataclass(frozen=True)
class Draw:
    """A dropout that was asked for, and left out."""

    rate: float
    module: str
    place: Place | None = None


@dataclass
class Pass:
    """One call of the model, or of a part of it, that the step function made."""

    module: str
    training: list[str]
    """The modules that were in training mode."""
    mixed_precision: str | None = None
    outputs: Values = field(default_factory=dict)
    cotangents: Values = field(default_factory=dict)
    """The gradient that came back to each output."""
    draws: list[Draw] = field(default_factory=list)
    arguments: Any = None
    """(args, kwargs) with arrays for tensors, to make the call again."""


@dataclass
class Use:
    """A framework's loss, clipping, optimizer or schedule that the user's code called."""

    name: str
    place: Place
    settings: dict[str, Any]
    """The arguments that are not tensors, with defaults filled in."""
    tensors: Values = field(default_factory=dict)
    """The tensor arguments after the first: labels, and weights of classes."""
    callee: Callee | None = None
    """The function, or the class of the layer or the optimizer; None in a recording."""


@dataclass
class Rule:
    """How an optimizer treated one parameter. The names in both dicts are torch's."""

    optimizer: str
    settings: dict[str, Any]
    state: dict[str, float] = field(default_factory=dict)
    """The norm of each running average after the update."""
    callee: Callee | None = None
    built_at: Sequence[Place] = ()
    """Its class and the line that built it. A recording has neither."""


@dataclass
class Step:
    number: int
    """From 1."""
    batch: Values
    before: Values
    after: Values = field(default_factory=dict)
    """Every saved weight and buffer. One that has not changed is the same Value as before."""
    loss: float = float("nan")
    passes: list[Pass] = field(default_factory=list)
    raw: Values = field(default_factory=dict)
    """The gradients as backward made them, summed since the last update."""
    gradients: Values = field(default_factory=dict)
    """Those that reached an optimizer. Empty in a step that only accumulates."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """For each parameter that an optimizer was to update."""
    updates: int = 0
    """The most times that one parameter was updated."""
    uses: list[Use] = field(default_factory=list)
    functions: list[Definition] = field(default_factory=list)
    """The user's functions that have run outside the model; empty in a recording."""
    redraws: list[Draw] = field(default_factory=list)
    """The dropouts that backward asked for, as under checkpointing; empty in a recording."""
    last_raw: Values = field(default_factory=dict)
    """Where `raw` is a sum over several backward passes, its last term; empty in a recording."""


@dataclass(frozen=True)
class Floor:
    """What rounding alone does to one parameter's gradient, as absolute L2 distances."""

    noise: float
    kink: float
    """Larger than `noise` where a ReLU or a maximum is so near its kink that it may flip."""


def is_value(value: Any) -> bool:
    return isinstance(value, Value)


CLASS_WEIGHTS = ("weight", "pos_weight")
