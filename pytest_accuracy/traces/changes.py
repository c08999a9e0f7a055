"""Changes to a model, as data. A runner applies any number of them together, and undoes them.

An experiment is a rerun with some changes. The same objects say what was changed, and hold the
edits that fix mode writes, so a report cannot advise anything other than what was tried.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.results.text import source_text
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.code import Callee, Definition, Place
from pytest_accuracy.traces.expressions import Step
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.structure import Module, Weight


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    label: str = ""
    """Completes "With ..., the error falls"."""
    edits: Sequence[Edit] = ()
    """The same change in the user's source, where it can be written there."""

    side: Side = "target"
    """The baseline is changed only to show what it has that the target lacks, such as a switch."""

    is_fix: bool = True
    """It is what the user is told to do. Otherwise it only locates a fault, as when it puts the
    baseline's values or the baseline's function in the place of the target's."""

    is_local: ClassVar[bool] = False
    """It has a meaning only in a rerun of one segment, not in a run of the whole model."""

    def __str__(self) -> str:
        return self.label


def spell_arguments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={source_text(value)}" for name, value in values.items())


# Modules and weights


@dataclass(frozen=True, eq=False)
class SetAttributes(Change):
    module: Module
    values: Mapping[str, Any]
    config: str | None = None
    """The attribute that holds a config object, to set the values on that object instead."""

    def __str__(self) -> str:
        return self.label or spell_arguments(self.values)


@dataclass(frozen=True, eq=False)
class SetArguments(Change):
    """Builds a framework's layer again with other arguments. It keeps its weights."""

    module: Module
    values: Mapping[str, Any]
    other_class: Callee | None = None
    """Builds this class instead, from `values` alone."""
    spare_weights: Module | None = None
    """Lends the weights that the new layer has and the old one lacks."""

    def __str__(self) -> str:
        return self.label or spell_arguments(self.values)


@dataclass(frozen=True, eq=False)
class SetModes(Change):
    training: Mapping[Module, bool]


@dataclass(frozen=True, eq=False)
class LoadWeights(Change):
    values: Mapping[Weight, Value]
    with_dtype: bool = False
    """Each weight takes the dtype of its new value too."""


@dataclass(frozen=True, eq=False)
class EditSource(Change):
    """Runs a function as it would be with `edits` written. The file is not touched."""

    function: Definition


@dataclass(frozen=True, eq=False)
class EditConstruction(Change):
    """The model as it is built with its one edit written. `Runner.rebuilt` makes these."""

    file: str
    effects: Sequence[Change]
    """All that is otherwise in the model that was built so: attributes, buffers, arguments."""


@dataclass(frozen=True, eq=False)
class BypassLayer(Change):
    """Makes a layer return its first input."""

    module: Module
    is_fix: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class SubstituteValues(Change):
    """Each of these expressions gives another value, the time that it made this step."""

    values: Mapping[Step, Value]
    is_fix: bool = field(default=False, kw_only=True)
    is_local = True


@dataclass(frozen=True, eq=False)
class EditNodes(Change):
    """Gives nodes of an exported graph other settings, another operator or other inputs."""

    nodes: Mapping[Node, Mapping[str, Any]]
    """The new value of each field that changes."""


LayerFunction = Callable[[Mapping[str, Array]], Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class KeepInFloat(Change):
    """Quantised layers give the results of the baseline's float layers, on their own inputs."""

    layers: Mapping[tuple[str, int], LayerFunction]
    """By the module's path and the call's index."""


# Settings of the process


@dataclass(frozen=True, eq=False)
class SwitchOff(Change):
    """Turns off TF32 or HF32."""

    names: Sequence[str]


class UseDeterministicKernels(Change):
    pass


class IgnoreMixedPrecision(Change):
    is_local = True


@dataclass(frozen=True, eq=False)
class KeepOnDevice(Change):
    """Undoes each move to another device that this line makes."""

    place: Place | None


# One call


@dataclass(frozen=True, eq=False)
class PassArguments(Change):
    call: Call
    values: Mapping[str, Any]
    """Each is a plain value, or a Value for a tensor."""
    is_local = True

    def __str__(self) -> str:
        return self.label or spell_arguments(self.values)


@dataclass(frozen=True, eq=False)
class SwapOutputs(Change):
    names: tuple[str, str]
    is_fix: bool = field(default=False, kw_only=True)
    is_local = True


# Operations. A position counts the operations of one rerun from 0.


class OperationChange(Change):
    is_local = True


class CheckIndices(OperationChange):
    """Raises an error for an index that is out of range, which could otherwise end the process."""


@dataclass(frozen=True, eq=False)
class SkipOperations(OperationChange):
    positions: Set[int]


@dataclass(frozen=True, eq=False)
class WidenOperations(OperationChange):
    """Runs every operation from a position on in float32 or float64."""

    dtype: str
    start: int = 0
    rounded: Sequence[Value] = ()
    """16-bit values of the baseline. A result that equals one of them is rounded to its type."""


@dataclass(frozen=True, eq=False)
class WidenOperator(OperationChange):
    """Runs each operation of this name in float64 on the host, and rounds its result once."""

    name: str


class ExpandFusedKernels(OperationChange):
    """Runs a fused attention step by step, as every run whose operations are watched does."""


@dataclass(frozen=True, eq=False)
class ReplaceOperator(OperationChange):
    name: str
    function: str
    """Its dotted name below the framework, such as "mint.tanh"."""


class ZeroUnwrittenMemory(OperationChange):
    """Fills the result of `empty` with zeros, so that nothing from memory gets into a recording."""


@dataclass(frozen=True, eq=False)
class BreakTies(OperationChange):
    """Where the scores of a top-k, a sort or an argmax are tied, it chooses as the baseline did."""

    scores: Sequence[tuple[Value, Value]]
    """The baseline's scores, each with their ranks in the order in which it chose."""
    limit: float
    is_local = False
