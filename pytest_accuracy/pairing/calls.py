"""The calls that one forward pass made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module

End = Literal["input", "output"]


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
    arguments: Any = None
    result: Any = None
    """These two hold the containers around the tensors, to repeat or to skip the call."""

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
    def key(self) -> tuple[str, int, End, str]:
        """The same in every run."""
        return self.call.module.path, self.call.index, self.end, self.name
