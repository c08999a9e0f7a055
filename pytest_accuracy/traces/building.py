"""What ran while a model, or a part of it, was built."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.structure import Module


@dataclass(eq=False)
class FunctionRun:
    """One call of one of the user's functions."""

    function: Definition
    caller: FunctionRun | None
    called_at: int
    """The caller's line."""
    builds: Module | None = None
    """The module that is its `self`."""
    lines: set[int] = field(default_factory=set)
    numbers: dict[str, Any] = field(default_factory=dict)
    """As it returned, by their source text: `size`, `config.eps`, `options['eps']`."""
    config_files: list[str] = field(default_factory=list)
    """Where the classes of the objects that hold those numbers are defined."""
    callees: list[FunctionRun] = field(default_factory=list)

    def lineage(self) -> Iterator[FunctionRun]:
        yield self
        yield from self.caller.lineage() if self.caller else ()


class LineRun(NamedTuple):
    run: FunctionRun
    line: int

    @property
    def place(self) -> Place:
        return Place(self.run.function.file, self.line)


@dataclass(eq=False)
class Build:
    part: Module
    by_factory: bool
    """The user's factory built it. Otherwise its constructor did, from the recorded arguments."""
    runs: list[FunctionRun] = field(default_factory=list)
    smaller_parts: Set[Module] = frozenset()
    """Those inside it that can be built alone, which is faster."""
    made_at: LineRun | None = None
    loaded_at: LineRun | None = None
    """For a weight that was followed: where its values first were, and where its layer got them."""
