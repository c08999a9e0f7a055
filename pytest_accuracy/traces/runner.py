"""The interface of whatever makes a trace, for either side: a live model, a recording or a dump.

The engine asks a runner what it `can` do. It never asks for its class.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from pytest_accuracy.errors import CannotChange, ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.choices import Choice
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.slices import SliceFloors
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.results.causes import CorrectedCheckpoint, Edit
from pytest_accuracy.results.check import Environment
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.building import Build
from pytest_accuracy.traces.calls import SELECTS, Call, End, Operation, Slot, Trace
from pytest_accuracy.traces.changes import BreakTies, Change, EditConstruction, LoadWeights
from pytest_accuracy.traces.code import Callee, Definition, ModuleCode, Place, ScriptWords
from pytest_accuracy.traces.expressions import Computation, Site
from pytest_accuracy.traces.structure import Module, Structure, Weight
from pytest_accuracy.traces.switches import Platform, Switch

SEED = 0


class Ability(Enum):
    TENSORS = auto()
    """It has whole tensors, not only summaries of them."""
    FLOORS = auto()
    """It knows how far rounding alone moves each tensor."""
    OPERATIONS = auto()
    """It can list the tensor operations between two calls."""
    RERUN = auto()
    """It can run again, as a whole or one call alone."""
    ISOLATE = auto()
    """It can go on with the other side's value in the place of its own."""
    CHANGE = auto()
    BREAK_TIES = auto()
    """It can apply `BreakTies`, even if no other change."""
    WIDEN = auto()
    """It can run in another dtype."""


class Seen(Protocol):
    """One tensor, while a run shows it to an observer."""

    @property
    def array(self) -> Array:
        """It may share the tensor's memory, so never write to it."""

    @property
    def identity(self) -> int:
        """Equal for one tensor in two places, for as long as either `Seen` is held."""

    def keep(self, store: Store) -> Value: ...


@dataclass(frozen=True, eq=False)
class Replacement:
    """What to go on with in the place of a tensor. One object for two names gives one tensor."""

    array: Array
    dtype: str | None = None
    """By default the tensor's own."""
    in_place: bool = False
    """Whoever else holds the tensor, as a residual connection does, gets the new values too."""


class Stop(BaseException):
    """Ends a run early. It is no Exception, so that the model's own handlers let it through."""


class Observer:
    """Is shown the tensors that go into each module call, and those that come out."""

    only_operations: re.Pattern[str] | None = None
    """If it is set, an operation is listed only if this matches its `word`."""

    def __init__(self, operations_in: Store | None = None) -> None:
        self.operations_in = operations_in
        self.operations: list[Operation] = []
        """Filled only if there is a store for their values, since tracing them is slow."""

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        """Returns the tensors to replace. To keep tensors, it puts them into `call.values(end)`."""
        return {}

    def skips(self, call: Call) -> bool:
        """In a repeat: whether to hand back the call's earlier result instead of running it."""
        return False


class Capture(Observer):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        call.values(end).update((name, each.keep(self._store)) for name, each in tensors.items())
        return {}


def as_first_run(call: Call, end: End, tensors: Mapping[str, Seen]) -> dict[str, Replacement]:
    """Keeps a traced run on course. Expanded, a fused operator rounds in another way."""
    return {
        name: Replacement(value.read())
        for name, value in call.values(end).items()
        if name in tensors and not np.array_equal(value.read(), tensors[name].array)
    }


@dataclass
class Run:
    calls: list[Call] = field(default_factory=list)
    """Empty in a repeat, which makes no new calls."""
    crash: ModelCrashed | None = None
    seconds: float = 0.0
    kernel_errors: list[float] = field(default_factory=list)
    """Under `WidenOperator`, how far each plain result was from the one in float64."""
    ties: list[Module] = field(default_factory=list)
    """Under `BreakTies`, the module of each choice that it changed."""

    def without_crash(self) -> Run:
        if self.crash:
            raise self.crash
        return self


class CompiledCall(NamedTuple):
    """A call that runs as compiled code, or that enters some."""

    compiler: str
    entered_at: Place | None


@dataclass(eq=False)
class Detour:
    """Data that left the model's device at one line."""

    module: Module
    place: Place | None
    device: str
    operations: list[str]
    matters: bool = False
    """What was computed there came back or is an output, so it is more than a figure to log."""


class Scope(Protocol):
    """What the names in one statement of the user's code stand for when it runs."""

    def value(self, node: ast.expr) -> Any:
        """The expression's plain value; `...` if it has none, or evaluating it may have effects."""

    def is_tensor(self, node: ast.expr) -> bool: ...

    def is_method(self, call: ast.Call) -> bool:
        """Whether it calls a method of a tensor."""

    def is_global(self, node: ast.expr) -> bool: ...

    def members(self, node: ast.expr) -> tuple[str, list[str]]:
        """The name of a Python module, and its attributes; for anything else, a tensor's."""

    def tensor_variables(self) -> list[str]: ...

    def alike(self, name: str) -> list[str]:
        """The other variables that could stand in this one's place."""

    def siblings(self, node: ast.Attribute) -> list[str]:
        """For one of a module's layers or weights, the others of its type or shape."""

    def signature(self, call: ast.Call) -> Mapping[str, Any] | None:
        """For a framework's function or tensor method, each parameter's default."""

    def arguments(self, call: ast.Call) -> tuple[str, tuple[Any, ...], dict[str, Any]] | None:
        """A framework function's public name and its real arguments, with arrays for tensors."""


class Runner:
    """What every runner has, whether it makes forward passes or training steps."""

    abilities: frozenset[Ability] = frozenset()
    device: str | None = None
    seconds: float = 0.0
    """How long its first run took."""
    unreplayed: Collection[str] = ()
    """The collectives at which an experiment had to end, since only the other ranks know more."""

    def __init__(self, side: Side, structure: Structure) -> None:
        self.side, self.structure = side, structure
        self.files: set[str] = set()
        """The source files that build or run it. A fix must leave the baseline's alone."""
        self.left_out: dict[str, None] = {}
        """Sentences on what a live model would have measured or tried, and a recording cannot."""

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        raise NotImplementedError

    def sites_run(self, function: Definition) -> set[Site]:
        """The expressions of this function that a forward pass of the whole model evaluates."""
        return set()

    def files_run(self) -> set[str]:
        """`files`, and those of plain functions, which it may take another run to find."""
        return self.files

    @property
    def changes(self) -> Sequence[Change]:
        """Those that are applied now."""
        return ()

    def changed(self, changes: Sequence[Change]) -> AbstractContextManager[None]:
        """Applies the changes for a block, on top of those that hold already."""
        if changes:
            raise CannotChange(say("traces.cannot_change", side=self.side))
        return nullcontext()

    def code_of(self, module: Module) -> ModuleCode:
        return ModuleCode()

    def build_of(self, module: Module, alone: bool = False) -> Build | None:
        """Builds the module again, with as much around it as it can, or else `alone`."""
        return None

    def history_of(self, weight: Weight) -> Build | None:
        """Runs the factory again, to see on which lines this weight gets its values."""
        return None

    def rebuilt(
        self, build: Build, file: str = "", edit: Edit | None = None, only: Module | None = None
    ) -> EditConstruction:
        """Repeats a build, or `only` one of its smaller parts, with an edit in this file."""
        raise CannotChange(say("traces.cannot_change", side=self.side))

    def save_corrected(
        self, changes: Sequence[LoadWeights], folder: Path, root: Path
    ) -> CorrectedCheckpoint | None:
        """Saves the draft of a checkpoint with these changes made, if it is able to."""
        return None

    def find(self, name: str) -> Callee | None:
        """The class or function with this dotted name below the framework, such as "nn.ReLU"."""
        return None

    def scope(
        self, function: Definition, statement: ast.stmt, run: Callable[[], object]
    ) -> Scope | None:
        """None if the function cannot be edited in memory. `run` must reach the statement."""
        return None

    def computation(self, run: Callable[[], object], sources: Any) -> Computation | None:
        """The expressions that `run` evaluates in the user's code. Their nodes are of `sources`."""
        return None

    def platform(self) -> Platform:
        return Platform.of([], {})

    def switches(self) -> list[Switch]:
        """Of a live model, the TF32, HF32 and similar switches that are on."""
        return []

    def mode_call(self, training: bool) -> str:
        """Source text for the method call that sets a model's mode."""
        return "train()" if training else "eval()"

    def script_words(self) -> ScriptWords | None:
        return None


class ForwardRunner(Runner):
    """One side of a comparison, with its inputs.

    A segment is the code between two tensors that the other side has too. `fixed` holds the
    tensors at which the target is given the baseline's values, so it says where segments begin.
    """

    is_compiled = False
    has_collectives = False

    @property
    def trace(self) -> Trace:
        """A plain run, with every tensor kept."""
        raise NotImplementedError

    @property
    def calls(self) -> list[Call]:
        return self.trace.calls

    @property
    def whole(self) -> ForwardRunner:
        """Where it shows summaries of another runner's tensors, that runner."""
        return self

    def run(self, observer: Observer) -> Run:
        raise NotImplementedError

    def repeat(self, call: Call, observer: Observer, seed: int = SEED) -> Run:
        """Makes one call of an earlier run again, on the same inputs."""
        raise CannotChange(say("traces.cannot_rerun", side=self.side))

    def survey(self) -> list[Call]:
        """The calls of a trial run, up to any crash. They serve only to pair weights."""
        return self.calls

    def operations(
        self, call: Call, skipped: Callable[[Call], bool], only: re.Pattern[str] | None = None
    ) -> list[Operation]:
        """Those of the call and its descendants in `trace`, except for the skipped calls.

        With `only`, just those whose `word` it matches.
        """
        return []

    @cached_property
    def choices(self) -> list[tuple[Value, Value]]:
        """The scores of each top-k, sort and argmax, with their ranks as it chose."""
        return [(scores, Value.of(c.ranks(scores.read(), at))) for c, scores, at in self.chosen()]

    def chosen(self) -> Iterator[tuple[Choice, Value, Array]]:
        """Each top-k, sort and argmax, with its scores and the indices that it gave."""
        for operation in self.operations(self.calls[0], lambda _call: False, only=SELECTS):
            scores = next(iter(operation.inputs.values()), None)
            indices = next((v for v in operation.outputs.values() if "int" in v.dtype), None)
            if not (scores and indices and scores.dtype in ("float32", "float64")):
                continue
            if choice := Choice.of(scores.read(), indices.read()):
                yield choice, scores, indices.read()

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        """The relative error that rounding alone leaves in the segment that ends at this slot."""
        raise NotImplementedError

    def slice_floors(self, slot: Slot, fixed: Set[Slot]) -> SliceFloors | None:
        """The same for each row and each channel of the tensor; None if unknown."""
        return None

    def low_precision_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        """How far that segment moves if all of it is rounded to a 16-bit type; None if unknown."""
        raise NotImplementedError

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        """How far that segment is from itself in another run."""
        raise NotImplementedError

    def value_again(self, slot: Slot, fixed: Set[Slot]) -> Array | None:
        """The tensor from another run of that segment, under the changes that hold now."""
        return None

    def in_dtype(self, dtype: str | None, store: Store) -> AbstractContextManager[ForwardRunner]:
        """A new runner of the same model and inputs. In float32, 16-bit casts are ignored."""
        raise CannotChange(say("traces.cannot_cast", side=self.side, dtype=dtype))

    def after_a_call(self) -> AbstractContextManager[ForwardRunner]:
        """A new runner of the same model and inputs, from the state that one call leaves."""
        raise CannotChange(say("traces.cannot_rerun", side=self.side))

    def keep_ties(self, change: BreakTies) -> None:
        """The call that advances its state must choose as the run that was judged did."""

    def unrestored(self) -> list[str]:
        """The weights that a run has written, and that could not be put back."""
        return []

    def compiled_calls(self) -> dict[Call, CompiledCall]:
        """Of `trace`, which is from an eager run."""
        return {}

    def run_compiled(self, call: Call) -> dict[str, Array]:
        """The outputs of one of those calls when it is compiled."""
        raise NotImplementedError

    def detours(self) -> tuple[Run, list[Detour]] | None:
        """None unless the model was asked to run on one of several devices."""
        return None
