"""One forward pass: the calls of its modules, their tensors, and the operations between them."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.slices import SliceFloors
from pytest_accuracy.numerics.summaries import Summarised, summarised
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.effects import Effect
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.structure import Module, Structure

End = Literal["input", "output"]
Key = tuple[str, int, End, str]
"""Names a slot by its module's path, the call's index, the end and the tensor's name."""


@dataclass(eq=False)
class Call:
    module: Module
    index: int
    """Among the calls of this module."""
    position: int
    """Among all calls, as they began."""
    parent: Call | None
    site: Place | None = None
    """The user's line that made the call."""
    inputs: dict[str, Value] = field(default_factory=dict)
    outputs: dict[str, Value] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """The arguments that are not tensors, with defaults filled in."""
    mixed_precision: str | None = None
    writes_inputs: bool = False
    """It changes a tensor that it is given, in place."""
    sets_attributes: bool = False
    children: list[Call] = field(default_factory=list)
    copy_of: Call | None = None
    """For an extra call of a layer on other inputs, the call that the model made."""
    passed: tuple[str, ...] = ()
    """The names of the arguments that the caller gave."""
    effects: list[Effect] = field(default_factory=list)
    """Only for the model's own call: what it returns, and then all that it writes."""
    maps_layers: bool = False
    """It calls layers under `vmap` or its like, where their tensors cannot be read."""

    def __repr__(self) -> str:
        return f"Call({self.module.path}#{self.index})"

    def values(self, end: End) -> dict[str, Value]:
        return self.inputs if end == "input" else self.outputs

    def lineage(self) -> Iterator[Call]:
        """This call, and each one that encloses it."""
        call: Call | None = self
        while call is not None:
            yield call
            call = call.parent

    def walk(self) -> Iterator[Call]:
        yield self
        for child in self.children:
            yield from child.walk()


class Slot(NamedTuple):
    """One tensor that goes into a call or comes out of it."""

    call: Call
    end: End
    name: str

    @property
    def value(self) -> Value:
        return self.call.values(self.end)[self.name]

    @property
    def is_final(self) -> bool:
        """Whether the model itself returns or writes it."""
        return self.call.parent is None and self.end == "output"

    @property
    def effect(self) -> Effect | None:
        effects = self.call.effects if self.is_final else ()
        return next((each for each in effects if self.name in each.parts), None)

    @property
    def is_written(self) -> bool:
        return self.effect is not None and self.effect.kind != "output"

    @property
    def key(self) -> Key:
        """The same in every run."""
        return self.call.module.path, self.call.index, self.end, self.name


def slots_of(call: Call, end: End) -> list[Slot]:
    return [Slot(call, end, name) for name in call.values(end)]


def slots_in_order(call: Call) -> Iterator[Slot]:
    """Those of the call and its descendants, as they came to be."""
    yield from slots_of(call, "input")
    for child in call.children:
        yield from slots_in_order(child)
    yield from slots_of(call, "output")


def scopes_of(slot: Slot) -> list[Call]:
    """The calls in which the tensor was made, innermost first; none for the model's input."""
    return list(slot.call.lineage())[slot.end == "input" :]


@dataclass(eq=False)
class Operation:
    name: str
    position: int
    module: Module
    inputs: dict[str, Value]
    outputs: dict[str, Value]
    scalars: dict[str, Any]
    """The arguments that are plain values."""
    places: list[Place]
    """The user's line that ran it, then the lines that called that one."""
    functions: list[Definition] = field(default_factory=list)
    """The function that holds each of those lines; empty in a recording."""
    device: str = ""
    spelling: str | None = None
    node: Node | None = None
    """In an exported graph, the node that ran it."""

    def __repr__(self) -> str:
        return f"Operation({self.position} {self.name} at {self.place and self.place.line})"

    @property
    def place(self) -> Place | None:
        return self.places[0] if self.places else None

    @property
    def word(self) -> str:
        return word_of(self.name)


def word_of(operation: str) -> str:
    """The name without a framework's decoration: "_softmax" and "Softmax" are "softmax"."""
    name = operation.lower().replace("_", "").removeprefix("unsafe")
    for suffix in ("view", "ext", "v2", "v3"):
        name = name.removesuffix(suffix) or name
    return name.removeprefix("native").removeprefix("safe").removeprefix("reduce")


class Padding(NamedTuple):
    """Which elements of a side's tensors stand at padded positions."""

    mask: str
    """The name of the input."""
    places: dict[Key, Array]
    """Each is boolean, and broadcasts to its tensor's shape."""
    unpadded: dict[Key, Value]
    """In a compact recording: the summary of each of those tensors with zeros at these places."""


class Floors(NamedTuple):
    """How far a tensor moved when its code ran again: by rounding, by chance, and in 16 bits.

    Each list starts with the distance when all other tensors keep their recorded values. It goes on
    with the distance in a free run of each enclosing call, from the innermost outwards.
    """

    rounding: Sequence[float] = ()
    spread: Sequence[float] = ()
    float16: Sequence[float] = ()
    bfloat16: Sequence[float] = ()
    slices: Sequence[SliceFloors] = ()
    """By rounding, for each row and channel: with the recorded values, and in a free run."""


@dataclass
class Trace:
    structure: Structure
    calls: list[Call]
    """In the order in which they began, so the model's own call is first."""
    floors: dict[Key, Floors] = field(default_factory=dict)
    """Only a recording has them, since a live model measures each one when it is needed."""
    padding: Padding | None = None
    """Likewise."""
    ties: list[tuple[Value, Value]] = field(default_factory=list)
    """A compact recording has no operations. It has those of their `choices` that hold a tie."""

    @property
    def has_summaries(self) -> bool:
        return any(isinstance(slot.value, Summarised) for slot in slots_in_order(self.calls[0]))

    def summarised(self, structure: Structure | None = None) -> Trace:
        """A copy with a summary in the place of each tensor and each weight. `structure` is that
        of an earlier copy, which this one then shares.
        """
        values = [slot.value for slot in slots_in_order(self.calls[0])]
        # The memo of a deep copy says what stands for an object that is copied already.
        memo: dict[int, object] = {}
        if structure:
            memo = dict(zip(map(id, self.structure.modules), structure.modules, strict=True))
            memo[id(self.structure)] = structure
        else:
            values += [weight.value for weight in self.structure.weights]
        memo |= {id(value): summarised(value) for value in dict.fromkeys(values)}
        structure, calls = copy.deepcopy((self.structure, self.calls), memo)
        return replace(self, structure=structure, calls=calls)


CASTS = ("_to_copy", "npu_dtype_cast", "_npu_dtype_cast", "Cast")
"""The names of the operation that changes a tensor's dtype, in torch, torch_npu and MindSpore."""


MOST_OPERATIONS = 5000
"""Of one segment. Those after that are not traced."""


SELECTS = re.compile(r"^(topk|(arg)?(sort|max|min)(dim|withvalue)?)$")
"""Matches the `word` of the operations that choose by comparing scores."""


INDEXES = re.compile(r"index|gather|scatter|embedding$", re.IGNORECASE)
"""Matches the names of the operations that take indices."""
